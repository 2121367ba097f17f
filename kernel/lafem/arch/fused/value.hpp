// What a user's kernel receives: values that either compute at once, on the CPU, or write to a Trace.
#pragma once

#include <lafem/arch/fused/operations.hpp>
#include <lafem/arch/fused/trace.hpp>
#include <lafem/scalar/entry.hpp>

#include <type_traits>

namespace lafem::detail::symbolic {

/// What all values of one kernel share: float or double, and whether they are symbols.
template <class R, bool symbols>
struct Mode {
  using Real = R;
  static constexpr bool traced = symbols;
};

template <class T, class M>
struct Value;

template <class V>
inline constexpr bool is_value = false;
template <class T, class M>
inline constexpr bool is_value<Value<T, M>> = true;

template <class V>
concept Literal = std::is_arithmetic_v<V> || OneOf<V, std::complex<float>, std::complex<double>>;

/// Values and literals, with at least one value.
template <class... V>
concept Operands = (is_value<V> || ...) && ((is_value<V> || Literal<V>) && ...);

template <class First, class... Rest>
auto mode_of() {
  if constexpr (is_value<First>) return typename First::Mode{};
  else return mode_of<Rest...>();
}

template <class M, class V>
auto lift(const V& operand) {
  if constexpr (is_value<V>) {
    return operand;
  } else {
    constexpr bool complex = !std::is_arithmetic_v<V>;
    using T = Select<complex, Complex<typename M::Real>, typename M::Real>;
    const Cell number{double(std::real(operand)), double(std::imag(operand))};
    if constexpr (M::traced) return Value<T, M>{Trace::current().literal(number, complex)};
    else return Value<T, M>{cast<T>(number)};
  }
}

template <class Op, class... V>
auto apply(const V&... operand) {
  using M = decltype(mode_of<V...>());
  return []<class... T>(Value<T, M>... value) {
    using Result = Value<decltype(Op::of(T{}...)), M>;
    if constexpr (M::traced) return Result{Trace::current().apply(Op::name, {value.held...})};
    else return Result{Op::of(value.held...)};
  }(lift<M>(operand)...);
}

template <class Op, class... V>
auto apply_real(const V&... operand) {
  static_assert(
      (!is_complex<typename decltype(lift<decltype(mode_of<V...>())>(operand))::Type> && ...),
      "this function or comparison is for real values; take real(), imag() or abs() of a complex one first");
  return apply<Op>(operand...);
}

template <class T, class M>
struct Value {
  using Type = T;
  using Mode = M;
  Select<M::traced, int, T> held;

  /// As a value of this type.
  template <class V>
  static Value from(const V& operand) {
    const auto value = lift<M>(operand);
    using Given = typename decltype(value)::Type;
    static_assert(!is_same<Given, bool> || is_same<T, bool>,
                  "a condition is not a number; use select(condition, 1, 0)");
    static_assert(is_complex<T> || !is_complex<Given>,
                  "a complex value cannot go to a real operand; take its real()");
    if constexpr (is_complex<T> && !is_complex<Given>) return apply<op::AsComplex>(value);
    else return {value.held};
  }

  template <class V>
  Value& operator=(const V& operand) {
    return *this = from(operand);
  }
  Value& operator+=(const auto& operand) { return *this = *this + operand; }
  Value& operator-=(const auto& operand) { return *this = *this - operand; }
  Value& operator*=(const auto& operand) { return *this = *this * operand; }
  Value& operator/=(const auto& operand) { return *this = *this / operand; }

  template <Literal N>
  explicit operator N() const {
    static_assert(
        sizeof(N) == 0,
        "a fused kernel cannot branch on a value or turn it into a plain number, because it is traced once "
        "for the GPU; use select(condition, a, b), min or max, and call sqrt and the like without std::");
    return {};
  }
};

// clang-format off
template <class A, class B> requires Operands<A, B> auto operator+(const A& a, const B& b) { return apply<op::Add>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator-(const A& a, const B& b) { return apply<op::Subtract>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator*(const A& a, const B& b) { return apply<op::Multiply>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator/(const A& a, const B& b) { return apply<op::Divide>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator<(const A& a, const B& b) { return apply_real<op::Less>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator>(const A& a, const B& b) { return b < a; }
template <class A, class B> requires Operands<A, B> auto operator<=(const A& a, const B& b) { return apply_real<op::LessOrEqual>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator>=(const A& a, const B& b) { return b <= a; }
template <class A, class B> requires Operands<A, B> auto operator==(const A& a, const B& b) { return apply<op::Equal>(a, b); }
template <class A, class B> requires Operands<A, B> auto operator!=(const A& a, const B& b) { return !apply<op::Equal>(a, b); }
template <class A, class B> requires Operands<A, B> auto min(A a, B b) { return apply_real<op::Min>(a, b); }
template <class A, class B> requires Operands<A, B> auto max(A a, B b) { return apply_real<op::Max>(a, b); }

// As special as std::min and std::max, which may be in sight too.
template <class T, class M> auto min(Value<T, M> a, Value<T, M> b) { return apply_real<op::Min>(a, b); }
template <class T, class M> auto max(Value<T, M> a, Value<T, M> b) { return apply_real<op::Max>(a, b); }

template <class T, class M> auto operator-(Value<T, M> a) { return apply<op::Negate>(a); }
template <class T, class M> auto conj(Value<T, M> a) { return apply<op::Conjugate>(a); }
template <class T, class M> auto real(Value<T, M> a) { return apply<op::RealPart>(a); }
template <class T, class M> auto imag(Value<T, M> a) { return apply<op::ImaginaryPart>(a); }
template <class T, class M> auto abs(Value<T, M> a) { return apply<op::Abs>(a); }
template <class T, class M> auto abs2(Value<T, M> a) { return apply<op::Abs2>(a); }
template <class T, class M> auto sqrt(Value<T, M> a) { return apply_real<op::Sqrt>(a); }
template <class T, class M> auto exp(Value<T, M> a) { return apply_real<op::Exp>(a); }
template <class T, class M> auto log(Value<T, M> a) { return apply_real<op::Log>(a); }
template <class T, class M> auto sin(Value<T, M> a) { return apply_real<op::Sin>(a); }
template <class T, class M> auto cos(Value<T, M> a) { return apply_real<op::Cos>(a); }

template <class M> auto operator&&(Value<bool, M> a, Value<bool, M> b) { return apply<op::And>(a, b); }
template <class M> auto operator||(Value<bool, M> a, Value<bool, M> b) { return apply<op::Or>(a, b); }
template <class M> auto operator!(Value<bool, M> a) { return apply<op::Not>(a); }
template <class M> auto select(Value<bool, M> condition, const auto& a, const auto& b) { return apply<op::Choose>(condition, a, b); }
// clang-format on

/// A result as the kernel sees it. It cannot be copied, so that a kernel has to take it as auto&.
template <class Accumulator, class T, class M>
class Total {
 public:
  using Held = Select<M::traced, int, Accumulator*>;
  explicit Total(Held held) : held_(held) {}
  Total(const Total&) = delete;
  Total& operator=(const Total&) = delete;
  ~Total() = default;

  void operator+=(const auto& term)
    requires(!is_same<Accumulator, Greatest>)
  {
    add(term);
  }
  void take(const auto& candidate)
    requires is_same<Accumulator, Greatest>
  {
    add(candidate);
  }

 private:
  void add(const auto& operand) {
    const auto value = Value<T, M>::from(operand);
    if constexpr (M::traced) Trace::current().add_to(held_, value.held);
    else held_->add(widen(value.held));
  }

  Held held_;
};

}  // namespace lafem::detail::symbolic
