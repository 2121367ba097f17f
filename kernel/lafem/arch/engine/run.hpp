// The front of the engine: checks a functor's operands, counts its work and picks the backend.
#pragma once

#include <lafem/arch/cuda/kernel.hpp>
#include <lafem/arch/engine/across_ranks.hpp>
#include <lafem/arch/engine/signature.hpp>
#include <lafem/arch/engine/tuning.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/generic/loop.hpp>

#include <array>
#include <type_traits>

namespace lafem::detail {

[[noreturn]] void fail_sizes(const char* operation, Index first, Index second);
[[noreturn]] void fail_overlap(const char* operation);
[[noreturn]] void fail_formats(const char* operation, FormatKey key);

inline Argument argument_for(const Factor& factor) { return {.factor = factor}; }
inline Argument argument_for(Index offset) { return {.offset = offset}; }
inline Argument argument_for(const VectorView& vector) {
  return {.at = {vector.data, 0, vector.scales, vector.size}};
}
inline Argument argument_for(Cell* result) { return {.result = result}; }

/// Between vectors of one size and format.
void copy_bits(Device& device, const VectorView& y, const VectorView& x);

/// The vectors of one call, which must be equally long. One that is written may be the very same as one
/// that is only read; any other overlap with it is refused.
template <int capacity>
class Vectors {
 public:
  explicit Vectors(const char* operation) : operation_(operation) {}

  template <class Kind, class Value>
  [[gnu::always_inline]] void add(const Value& value) {
    if constexpr (Kind::entry_bytes > 0) {
      if (count_ > 0 && value.size != size()) fail_sizes(operation_, size(), value.size);
      for (int i = 0; i < count_; ++i) {
        const bool same = views[i].data == value.data && views[i].format == value.format;
        const bool harmless = same ? !(Kind::writes && written_[i]) : !(Kind::writes || written_[i]);
        if (!harmless && overlap(views[i], value)) fail_overlap(operation_);
      }
      views[count_] = value;
      written_[count_++] = Kind::writes;
      key = append(key, value.format);
      bytes += value.bytes_with_scales() * (int{Kind::reads} + int{Kind::writes});
      complex = complex || is_complex_format(value.format);
    }
  }

  Index size() const { return views[0].size; }

  std::array<VectorView, capacity> views{};
  FormatKey key = 0;
  Index bytes = 0;
  bool complex = false;

 private:
  const char* operation_;
  std::array<bool, capacity> written_{};
  int count_ = 0;
};

/// A backend's loop for these formats.
template <class Built>
const auto& built(const char* operation, FormatKey key) {
  const auto* found = Built::find(key);
  if (found == nullptr) fail_formats(operation, key);
  return *found;
}

template <class First, class... Rest>
First first_of(List<First, Rest...>);

template <class Functor>
using ShapeOf = SignatureOf<Functor, decltype(first_of(typename Functor::Formats{}))>;

template <class Functor>
void launch(const Queue& queue, FormatKey key, const Argument* arguments, Index size, Index bytes,
            const LaunchShape& shape) {
  constexpr const char* name = Functor::about.name;
  if (queue.device.is_host()) {
    generic::run(built<generic::Built<Functor>>(name, key), arguments, size, bytes, shape.threads);
  } else if constexpr (has_cuda && requires { Functor::kernel_for(queue.device); }) {
    cuda::run(Functor::kernel_for(queue.device), name, queue, arguments, size, shape);
  } else if constexpr (has_cuda) {
    cuda::run(built<cuda::Built<Functor>>(name, key), name, queue, arguments, size, shape);
  }
}

/// `plainly` is the CPU with no profile and no tuning, whose code a short vector would feel even while
/// unused.
template <class Functor, bool plainly, class... Value>
void check_and_launch(const Queue& queue, const Value&... value) {
  using Shape = ShapeOf<Functor>;
  constexpr About about = Functor::about;

  Vectors<Shape::vectors> vectors(about.name);
  [&]<class... Kind>(List<Kind...>) { (vectors.template add<Kind>(value), ...); }(typename Shape::Kinds{});
  const Index size = vectors.size();
  if ((size == 0 && Shape::words == 0) || queue.has_halted()) return;

  const Argument arguments[] = {argument_for(value)...};
  if constexpr (plainly) {
    generic::run(built<generic::Built<Functor>>(about.name, vectors.key), arguments, size, vectors.bytes, 0);
  } else {
    bool done = false;
    if constexpr (has_cuda && requires { try_cublas(Functor{}, queue, value...); }) {
      done = !queue.device.is_host() && queue.prefers_vendor() && size > 0 &&
             try_cublas(Functor{}, queue, value...);
    }
    const auto with = [&](const Argument* these, Index count, const LaunchShape& shape) {
      launch<Functor>(queue, vectors.key, these, count, vectors.bytes, shape);
    };
    const auto shape = [&] {
      return tuned_shape(queue, {about.name, arguments, vectors.views, Shape::vector_arguments,
                                 Shape::result_arguments, with});
    };
    if (!done) with(arguments, size, queue.device.tuner.is_active() ? shape() : LaunchShape{});
  }
  queue.device.count({1, size * (vectors.complex ? about.complex_flops : about.real_flops), vectors.bytes});
}

/// A view without the owner that it may be part of.
template <class Value>
Select<std::is_base_of_v<VectorView, Value>, VectorView, Value> sliced(const Value& value) {
  return value;
}

template <class Functor, class... Value>
[[gnu::noinline]] void run_in_full(const Queue queue, const Value... value) {
  const Activity activity(queue.device, Functor::about.name);
  check_and_launch<Functor, false>(queue, value...);
}

template <class... Kind, class... Value>
[[gnu::noinline]] void merge_results(List<Kind...> /*kinds*/, const Queue queue, const Value... value) {
  std::array<Partial, sizeof...(Kind)> results{};
  std::size_t count = 0;
  Index entries = 0;
  const auto note = [&]<class One>(One, const auto& operand) {
    if constexpr (One::words > 0) results[count++] = {operand, One::across_ranks};
    else if constexpr (One::entry_bytes > 0) entries = operand.size;
  };
  (note(Kind{}, value), ...);
  if (!queue.has_halted()) reduce_across(queue, {results.data(), count}, entries);
}

/// Runs a functor over all entries. The values are its operands in order: a Factor for each Given, an
/// offset for a Position, a VectorView for each vector, and a Cell in the device's reach for each result.
///
/// If `try_cublas(Functor, queue, values...)` exists, a Context that prefers cuBLAS gets it first.
template <class Functor, class... Value>
void run(const Queue& queue, const Value&... value) {
  const Device& device = queue.device;
  if (device.is_host() && !device.profiler.is_on() && !device.tuner.is_active())
    check_and_launch<Functor, true>(queue, value...);
  else run_in_full<Functor>(queue, sliced(value)...);
  if constexpr (ShapeOf<Functor>::words > 0) {
    if (queue.ranks != nullptr) merge_results(typename ShapeOf<Functor>::Kinds{}, queue, sliced(value)...);
  }
}

}  // namespace lafem::detail
