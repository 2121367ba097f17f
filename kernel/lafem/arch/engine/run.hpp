// The front of the engine: checks a functor's operands, counts its work and picks the backend.
#pragma once

#include <lafem/arch/cuda/kernel.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/signature.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/generic/loop.hpp>

#include <array>

namespace lafem::detail {

[[noreturn]] void fail_sizes(const char* operation, Index first, Index second);
[[noreturn]] void fail_overlap(const char* operation);
[[noreturn]] void fail_formats(const char* operation, FormatKey key);

inline Argument argument_for(const Factor& factor) { return {.factor = factor}; }
inline Argument argument_for(Index offset) { return {.offset = offset}; }
inline Argument argument_for(const VectorView& vector) { return {.at = {vector.data, 0}}; }
inline Argument argument_for(Cell* result) { return {.result = result}; }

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
        const Seen& other = seen_[i];
        const bool same = other.vector.data == value.data && other.vector.format == value.format;
        const bool harmless = same ? !(Kind::writes && other.written) : !(Kind::writes || other.written);
        if (!harmless && overlap(other.vector, value)) fail_overlap(operation_);
      }
      seen_[count_++] = {value, Kind::writes};
      key = append(key, value.format);
      bytes += value.bytes() * (int{Kind::reads} + int{Kind::writes});
      complex = complex || is_complex_format(value.format);
    }
  }

  Index size() const { return seen_[0].vector.size; }

  FormatKey key = 0;
  Index bytes = 0;
  bool complex = false;

 private:
  struct Seen {
    VectorView vector;
    bool written;
  };

  const char* operation_;
  std::array<Seen, capacity> seen_{};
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

/// Runs a functor over all entries. The values are its operands in order: a Factor for each Given, an
/// offset for a Position, a VectorView for each vector, and a Cell in the device's reach for each result.
///
/// If `try_cublas(Functor, queue, values...)` exists, a Context that prefers cuBLAS gets it first.
template <class Functor, class... Value>
void run(const Queue& queue, const Value&... value) {
  using Shape = SignatureOf<Functor, decltype(first_of(typename Functor::Formats{}))>;
  constexpr About about = Functor::about;

  Vectors<Shape::vectors> vectors(about.name);
  [&]<class... Kind>(List<Kind...>) { (vectors.template add<Kind>(value), ...); }(typename Shape::Kinds{});
  const Index size = vectors.size();
  if ((size == 0 && Shape::words == 0) || queue.has_halted()) return;

  const Argument arguments[] = {argument_for(value)...};
  if (queue.device.is_host()) {
    generic::run(built<generic::Built<Functor>>(about.name, vectors.key), arguments, size, vectors.bytes);
  } else if constexpr (has_cuda) {
    bool done = false;
    if constexpr (requires { try_cublas(Functor{}, queue, value...); }) {
      done = queue.prefers_vendor() && size > 0 && try_cublas(Functor{}, queue, value...);
    }
    if (!done)
      cuda::run(built<cuda::Built<Functor>>(about.name, vectors.key), about.name, queue, arguments, size);
  }
  queue.device.count({1, size * (vectors.complex ? about.complex_flops : about.real_flops), vectors.bytes});
}

}  // namespace lafem::detail
