// How the CPU loop moves each kind of operand. A cursor's load() gives a block of entries, which has get()
// and put() around the functor, for each lane, and then store().
#pragma once

#include <lafem/arch/engine/signature.hpp>
#include <lafem/arch/generic/loop.hpp>
#include <lafem/arch/generic/planes.hpp>

#include <cstdint>
#include <type_traits>

namespace lafem::detail::generic {

/// Asks for the block that lies 2 KiB ahead.
template <class S>
void prefetch_ahead(const S* entries) {
  for (int byte = 0; byte < block * int{sizeof(S)}; byte += line_bytes)
    __builtin_prefetch(reinterpret_cast<const char*>(entries) + 2048 + byte);
}

/// The steps that a cursor or its block has no work in.
struct Idle {
  void prefetch(Index /*first*/) const {}
  template <class Value>
  void put(int /*lane*/, const Value& /*value*/) {}
  void store() {}
  void hand_in(double* /*partial*/, Index /*chunk_start*/) {}
  static void finish(const Argument* /*arguments*/, const double* /*partials*/, Index /*chunks*/,
                     Index /*stride*/) {}
};

/// A Shape has the loop's Target, its type T, `any_order` (see Planes) and `vector_arguments`.
template <class Shape, class PlacedOperand>
class Cursor;

template <class Shape, int argument, int word>
class Cursor<Shape, Placed<Given, argument, word>> : public Idle {
  using T = typename Shape::T;

 public:
  explicit Cursor(const Argument* arguments) : value_(arguments[argument].factor.template value<T>()) {}
  Cursor& load(Index /*first*/, int /*count*/) { return *this; }
  T get(int /*lane*/) const { return value_; }

 private:
  T value_;
};

template <class Shape, int argument, int word>
class Cursor<Shape, Placed<Position, argument, word>> : public Idle {
 public:
  struct Block : Idle {
    Index first;
    Index get(int lane) const { return first + lane; }
  };

  explicit Cursor(const Argument* arguments) : offset_(arguments[argument].offset) {}
  Block load(Index first, int /*count*/) const { return {{}, offset_ + first}; }

 private:
  Index offset_;
};

/// Floats, doubles and complex doubles that are read are used where they lie. Complex ones move part by part,
/// since a copy of the whole would not vectorise.
template <class Shape, class S, bool writes, int argument, int word>
  requires(is_same<S, float> || is_same<S, double> || is_same<S, Cell>)
class Cursor<Shape, Placed<Entries<S, true, writes>, argument, word>> : public Idle {
  using T = typename Shape::T;

 public:
  struct Block : Idle {
    S* entries;
    T get(int lane) const {
      if constexpr (is_complex<S>) return cast<T>(S{entries[lane].re, entries[lane].im});
      else return cast<T>(entries[lane]);
    }
    void put(int lane, const T& value) {
      if constexpr (writes && is_complex<S>) {
        entries[lane].re = real(value);
        entries[lane].im = imag(value);
      } else if constexpr (writes) {
        entries[lane] = cast<S>(value);
      }
    }
  };

  explicit Cursor(const Argument* arguments) : data_(static_cast<S*>(arguments[argument].at.data)) {}
  void prefetch(Index first) const { prefetch_ahead(data_ + first); }
  Block load(Index first, int /*count*/) const { return {{}, data_ + first}; }

 private:
  S* data_;
};

/// Whether an output should go past the caches, which saves reading what it overwrites.
template <class Shape, class S>
bool is_streamed(const Argument* arguments, int output) {
  constexpr Index least_bytes = Index{32} << 20;
  const Location& at = arguments[output].at;
  if (at.size * Index{sizeof(S)} < least_bytes || reinterpret_cast<std::uintptr_t>(at.data) % line_bytes != 0)
    return false;
  for (int i = 0; i < max_arguments; ++i) {
    if ((Shape::vector_arguments >> i & 1U) != 0 && i != output && arguments[i].at.data == at.data)
      return false;
  }
  return true;
}

/// All other entries pass through Planes. The blocks of block fixed point are the loop's.
template <class Shape, class S, bool reads, bool writes, int argument, int word>
class Cursor<Shape, Placed<Entries<S, reads, writes>, argument, word>> : public Idle {
  static_assert(block == fixed_block);
  using T = typename Shape::T;
  using Target = typename Shape::Target;

 public:
  class Block {
   public:
    Block(S* entries, float* scale, int count, bool streams)
        : entries_(entries), scale_(scale), count_(count), streams_(streams) {
      if constexpr (reads) planes_.unpack(entries, count, is_fixed<S> ? *scale : 0);
    }

    T get(int lane) const { return reads ? cast<T>(planes_.get(lane)) : T{}; }

    void put(int lane, const T& value) {
      if constexpr (writes) planes_.put(lane, value);
    }

    void store() const {
      if constexpr (writes) {
        float inverse = 0;
        if constexpr (is_fixed<S>) inverse = 1 / (*scale_ = fixed_scale(planes_.largest(count_)));
        if (reads || !streams_ || count_ < block) return planes_.pack(entries_, count_, inverse);
        alignas(line_bytes) S packed[block];
        planes_.pack(packed, block, inverse);
        Target::stream(entries_, packed, sizeof packed);
      }
    }

   private:
    S* entries_;
    float* scale_;
    int count_;
    bool streams_;
    Planes<S, Target, Shape::any_order> planes_;
  };

  explicit Cursor(const Argument* arguments)
      : data_(static_cast<S*>(arguments[argument].at.data)),
        scales_(arguments[argument].at.scales),
        streams_(!reads && is_streamed<Shape, S>(arguments, argument)) {}

  void prefetch(Index first) const {
    if (reads || !streams_) prefetch_ahead(data_ + first);
  }

  Block load(Index first, int count) const {
    return {data_ + first, is_fixed<S> ? scales_ + static_cast<std::size_t>(first) / block : nullptr, count,
            streams_};
  }

  void hand_in(double* /*partial*/, Index /*chunk_start*/) const {
    if (!reads && streams_) Target::finish_streaming();
  }

 private:
  S* data_;
  float* scales_;
  bool streams_;
};

/// Each lane has an accumulator of its own, so the order of the additions is the same for any vector width.
template <class Shape, class Accumulator, class Lane, int argument, int word>
class Cursor<Shape, Placed<Reduce<Accumulator, Lane>, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* /*arguments*/) {
    for (int lane = 0; lane < block; ++lane) put(lane, Lane{});
  }

  Cursor& load(Index /*first*/, int /*count*/) { return *this; }
  Lane get(int lane) const { return read_words<Lane>(words_ + lane, block); }
  void put(int lane, const Lane& accumulator) { write_words(words_ + lane, block, accumulator); }

  void hand_in(double* partial, Index chunk_start) {
    double converted[Accumulator::words * block];
    double* all = converted;
    if constexpr (is_same<Lane, Accumulator>) {
      all = words_;
    } else {
      for (int lane = 0; lane < block; ++lane)
        write_words(all + lane, block, get(lane).gathered(chunk_start));
    }
    fold<block / 2>(all);
    write_words(partial + word, 1, read_words<Accumulator>(all, block));
  }

  static void finish(const Argument* arguments, const double* partials, Index chunks, Index stride) {
    auto total = read_words<Accumulator>(partials + word, 1);
    for (Index chunk = 1; chunk < chunks; ++chunk) {
      total.merge(read_words<Accumulator>(partials + chunk * stride + word, 1));
    }
    *arguments[argument].result = total.result();
  }

 private:
  template <int half>
  static void fold(double* all) {
    for (int lane = 0; lane < half; ++lane) {
      auto both = read_words<Accumulator>(all + lane, block);
      both.merge(read_words<Accumulator>(all + lane + half, block));
      write_words(all + lane, block, both);
    }
    if constexpr (half > 1) fold<half / 2>(all);
  }

  std::remove_extent_t<decltype(Lane::word)> words_[Lane::words * block];
};

}  // namespace lafem::detail::generic
