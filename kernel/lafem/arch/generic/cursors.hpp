// How the CPU loop moves each kind of operand. For a block of entries it calls load(); then get() and put()
// around the functor, for each lane; then store(). Storage formats are known here and nowhere else.
#pragma once

#include <lafem/arch/engine/signature.hpp>
#include <lafem/arch/generic/targets.hpp>

namespace lafem::detail::generic {

/// Asks for the block that lies 2 KiB ahead.
template <class S>
void prefetch_ahead(const S* entries) {
  constexpr int line = 64;
  for (int byte = 0; byte < block * int{sizeof(S)}; byte += line)
    __builtin_prefetch(reinterpret_cast<const char*>(entries) + 2048 + byte);
}

/// The steps that a cursor has no work in.
struct Idle {
  void prefetch(Index /*first*/) const {}
  void load(Index /*first*/, int /*count*/) {}
  template <class Value>
  void put(int /*lane*/, const Value& /*value*/) {}
  void store(int /*count*/) {}
  void hand_in(double* /*partial*/) {}
  static void finish(const Argument* /*arguments*/, const double* /*partials*/, Index /*chunks*/,
                     Index /*stride*/) {}
};

template <class Target, class T, class PlacedOperand>
class Cursor;

template <class Target, class T, int argument, int word>
class Cursor<Target, T, Placed<Given, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* arguments) : value_(arguments[argument].factor.template value<T>()) {}
  T get(int /*lane*/) const { return value_; }

 private:
  T value_;
};

template <class Target, class T, int argument, int word>
class Cursor<Target, T, Placed<Position, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* arguments) : offset_(arguments[argument].offset) {}
  void load(Index first, int /*count*/) { first_ = offset_ + first; }
  Index get(int lane) const { return first_ + lane; }

 private:
  Index offset_;
  Index first_ = 0;
};

template <class Target, class T, class S, bool reads, bool writes, int argument, int word>
class Cursor<Target, T, Placed<Entries<S, reads, writes>, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* arguments) : data_(static_cast<S*>(arguments[argument].at.data)) {}
  void prefetch(Index first) const { prefetch_ahead(data_ + first); }
  void load(Index first, int /*count*/) { block_ = data_ + first; }

  // Complex entries move part by part, because the vectoriser does not split whole structures.
  T get(int lane) const {
    if constexpr (!reads) return T{};
    else if constexpr (is_complex<S>) return cast<T>(S{block_[lane].re, block_[lane].im});
    else if constexpr (is_same<S, BFloat16>) return cast<T>(BFloat16Encoding::decode(block_[lane].bits()));
    else return cast<T>(block_[lane]);
  }

  void put(int lane, const T& value) {
    if constexpr (writes && is_complex<S>) {
      block_[lane].re = cast<Real<S>>(real(value));
      block_[lane].im = cast<Real<S>>(imag(value));
    } else if constexpr (writes) {
      block_[lane] = cast<S>(value);
    }
  }

 private:
  S* data_;
  S* block_ = nullptr;
};

/// Halves pass through a block of floats, which the target converts at once.
template <class Target, class T, bool reads, bool writes, int argument, int word>
class Cursor<Target, T, Placed<Entries<Half, reads, writes>, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* arguments) : data_(static_cast<Half*>(arguments[argument].at.data)) {}
  void prefetch(Index first) const { prefetch_ahead(data_ + first); }

  void load(Index first, int count) {
    block_ = data_ + first;
    if (reads && count == block) Target::widen(floats_, block_);
    else if (reads) Baseline::widen(floats_, block_, count);
  }

  T get(int lane) const { return reads ? cast<T>(floats_[lane]) : T{}; }

  void put(int lane, const T& value) {
    if constexpr (writes && is_same<Real<T>, double>) floats_[lane] = round_to_odd(real(value));
    else if constexpr (writes) floats_[lane] = real(value);
  }

  void store(int count) {
    if (writes && count == block) Target::narrow(block_, floats_);
    else if (writes) Baseline::narrow(block_, floats_, count);
  }

 private:
  Half* data_;
  Half* block_ = nullptr;
  float floats_[block];
};

/// Block fixed point, whose blocks are the loop's.
template <class Target, class T, class S, bool reads, bool writes, int argument, int word>
  requires is_fixed<S>
class Cursor<Target, T, Placed<Entries<S, reads, writes>, argument, word>> : public Idle {
  static_assert(block == fixed_block);

 public:
  explicit Cursor(const Argument* arguments)
      : data_(static_cast<S*>(arguments[argument].at.data)), scales_(arguments[argument].at.scales) {}
  void prefetch(Index first) const { prefetch_ahead(data_ + first); }

  void load(Index first, int /*count*/) {
    first_ = first;
    if constexpr (reads) scale_ = scales_[first / block];
  }

  T get(int lane) const { return reads ? cast<T>(decode(data_[first_ + lane], scale_)) : T{}; }

  void put(int lane, const T& value) {
    if constexpr (writes) floats_[lane * parts] = cast<float>(real(value));
    if constexpr (writes && parts == 2) floats_[lane * parts + 1] = cast<float>(imag(value));
  }

  void store(int count) {
    if constexpr (writes) {
      for (int i = count * parts; i < block * parts; ++i) floats_[i] = 0;
      int largest = 0;
      for (const float part : floats_) largest = larger(largest, size_bits(part));
      const float inverse = 1 / (scales_[first_ / block] = fixed_scale(largest));
      auto* const steps = reinterpret_cast<short*>(data_ + first_);
      for (int i = 0; i < block * parts; ++i) steps[i] = to_steps(floats_[i], inverse);
    }
  }

 private:
  static constexpr int parts = is_complex<S> ? 2 : 1;

  S* data_;
  float* scales_;
  Index first_ = 0;
  float scale_ = 0;
  float floats_[block * parts];
};

/// Each lane has an accumulator of its own, so the order of the additions is the same for any vector width.
template <class Target, class T, class Accumulator, int argument, int word>
class Cursor<Target, T, Placed<Reduce<Accumulator>, argument, word>> : public Idle {
 public:
  explicit Cursor(const Argument* /*arguments*/) {
    for (int lane = 0; lane < block; ++lane) put(lane, Accumulator{});
  }

  Accumulator get(int lane) const { return read_words<Accumulator>(words_ + lane, block); }
  void put(int lane, const Accumulator& accumulator) { write_words(words_ + lane, block, accumulator); }

  void hand_in(double* partial) {
    fold<block / 2>();
    write_words(partial + word, 1, get(0));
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
  void fold() {
    for (int lane = 0; lane < half; ++lane) {
      Accumulator both = get(lane);
      both.merge(get(lane + half));
      put(lane, both);
    }
    if constexpr (half > 1) fold<half / 2>();
  }

  double words_[Accumulator::words * block];
};

}  // namespace lafem::detail::generic
