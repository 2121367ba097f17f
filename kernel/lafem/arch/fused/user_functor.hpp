// Makes a functor for the engine out of a user's lambda.
#pragma once

#include <lafem/arch/engine/run.hpp>
#include <lafem/arch/fused/value.hpp>
#include <lafem/arch/generic/sweep.hpp>

#include <utility>

namespace lafem::detail::symbolic {

/// An operand's kind in the engine, and whether the user's kernel sees it as complex.
template <class EngineKind, bool is_complex_operand, bool is_double = false>
struct Role {
  using Kind = EngineKind;
  static constexpr bool complex = is_complex_operand;
  static constexpr bool in_double = is_double;
};

/// One operand on its way through the kernel, in mode M.
template <class R, class M, class Kind = typename R::Kind>
struct Passage {
  using T = Select<R::complex, Complex<typename M::Real>, typename M::Real>;

  explicit Passage(const auto& raw)
    requires(!M::traced)
      : value{cast<T>(raw)} {}
  explicit Passage(Trace& trace)
    requires(M::traced)
  {
    if constexpr (Kind::entry_bytes > 0) value.held = trace.vector(Kind::format, Kind::reads, Kind::writes);
    else value.held = trace.coefficient(R::complex);
    first = value.held;
  }

  Select<Kind::writes, Value<T, M>&, const Value<T, M>&> seen() { return value; }

  template <class Raw>
  void finish(Raw& raw) const {
    if constexpr (Kind::writes) raw = cast<Raw>(value.held);
  }
  void finish(Trace& trace, int operand) const {
    if constexpr (Kind::writes) trace.store(operand, first, value.held);
  }

  Value<T, M> value;
  int first = 0;
};

template <class R, class M, class Accumulator>
struct Passage<R, M, Reduce<Accumulator>> {
  explicit Passage(Accumulator& raw) : total(&raw) {}
  explicit Passage(Trace& trace)
      : total(is_same<Accumulator, Greatest> ? trace.maximum() : trace.sum(R::complex)) {}

  auto& seen() { return total; }
  void finish(const auto&... /*nothing*/) const {}

  Total<Accumulator, Select<R::complex, Complex<typename M::Real>, typename M::Real>, M> total;
};

template <class Lambda, class... R>
struct UserFunctor {
  using Precision = Select<(R::in_double || ...), double, float>;
  using T = Select<(R::complex || ...), Complex<Precision>, Precision>;

  static constexpr About about{"fused", 0, 0};
  template <class...>
  using Signature = Computes<T, typename R::Kind...>;
  using Formats = List<List<>>;

  void operator()(auto&... raw) const {
    [&](auto&&... passage) {
      Lambda{}(passage.seen()...);
      (passage.finish(raw), ...);
    }(Passage<R, Mode<Precision, false>>(raw)...);
  }

  static std::string source() {
    Trace trace(tag_of<T>());
    const auto each = [&](auto) -> Trace& { return trace; };
    // Braces, so that the operands are declared in order.
    Passages<std::index_sequence_for<R...>> passages{{Passage<R, Symbols>(each(R{}))}...};
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      Lambda{}(static_cast<Slot<i, R>&>(passages).passage.seen()...);
      (static_cast<Slot<i, R>&>(passages).passage.finish(trace, int{i}), ...);
    }(std::index_sequence_for<R...>{});
    return trace.source();
  }

  /// Traced on every call, which takes microseconds, so that a changed global is never frozen in.
  static cuda::Kernel kernel_for(Device& device) {
    return cuda::Kernel::of<Signature<>>(cuda::load(device, source()));
  }

 private:
  using Symbols = Mode<Precision, true>;
  template <std::size_t i, class One>
  struct Slot {
    Passage<One, Symbols> passage;
  };
  template <class Indices>
  struct Passages;
  template <std::size_t... i>
  struct Passages<std::index_sequence<i...>> : Slot<i, R>... {};
};

}  // namespace lafem::detail::symbolic
