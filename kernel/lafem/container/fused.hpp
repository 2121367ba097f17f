// Your own operation on vectors, in one pass over memory, on either backend:
//
//     fused::run([](auto a, auto x, auto& y, auto& sum) { y += a * x; sum += abs2(y); },
//                2.0, fused::in(x), fused::inout(y), fused::sum(result));
//
// The kernel is a generic lambda without captures, and gets one entry of each operand. See docs/fused.md.
#pragma once

#include <lafem/arch/fused/user_functor.hpp>
#include <lafem/container/call.hpp>
#include <lafem/container/dense_vector.hpp>

namespace lafem {
namespace detail::symbolic {

/// An operand with its role. It refers to the operand, and is for passing straight to run().
template <class R, class Operand>
struct Tagged {
  using Role = R;
  const Operand& operand;
};

template <class T, bool reads, bool writes>
using TaggedVector =
    Tagged<Role<Entries<Storage<T>, reads, writes>, ComplexEntry<T>, is_same<T, Number<T>>>, DenseVector<T>>;

template <class V>
struct TaggedCoefficient {
  using Role = symbolic::Role<Given, ComplexEntry<V>>;
  Coefficient<V> operand;
};

template <class R, class Operand>
Tagged<R, Operand> tagged(const Tagged<R, Operand>& already) {
  return already;
}

template <class C>
auto tagged(const C& coefficient) {
  static_assert(std::convertible_to<const C&, AnyCoefficient>,
                "an operand is a coefficient, or is tagged by in, out, inout, sum or max");
  return TaggedCoefficient<
      Select<std::convertible_to<const C&, Coefficient<double>>, double, std::complex<double>>>{coefficient};
}

template <class First, class... Rest>
const Context& context_of(const First& first, const Rest&... rest) {
  if constexpr (First::Role::Kind::entry_bytes > 0) return first.operand.context();
  else return context_of(rest...);
}

}  // namespace detail::symbolic

namespace fused {

/// Marks a vector that the kernel only reads.
template <class T>
auto in(const DenseVector<T>& x) {
  return detail::symbolic::TaggedVector<T, true, false>{x};
}

/// Marks a vector that the kernel overwrites. Its entry is zero when the kernel starts.
template <class T>
auto out(DenseVector<T>& y) {
  return detail::symbolic::TaggedVector<T, false, true>{y};
}

/// Marks a vector that the kernel reads and then updates.
template <class T>
auto inout(DenseVector<T>& y) {
  return detail::symbolic::TaggedVector<T, true, true>{y};
}

/// Marks a sum, to which the kernel adds terms with `+=`. They are summed in double, in a fixed order.
template <class V>
auto sum(Scalar<V>& result) {
  using Role =
      detail::symbolic::Role<detail::Reduce<detail::Sum<detail::Storage<V>>>, detail::ComplexEntry<V>>;
  return detail::symbolic::Tagged<Role, Scalar<V>>{result};
}

/// Marks a maximum, to which the kernel offers real candidates with `take()`. It is NaN if a candidate is,
/// and -Inf if there is none.
inline auto max(Scalar<double>& result) {
  return detail::symbolic::Tagged<detail::symbolic::Role<detail::Reduce<detail::Greatest>, false>,
                                  Scalar<double>>{result};
}

/// Runs the kernel on every entry, without waiting. Coefficients are numbers, Scalars or their quotients. It
/// computes in double if any vector is stored so, else in float. Overlap follows DenseVector's rules.
template <class Kernel, class... Operand>
void run(Kernel /*kernel*/, const Operand&... operand) {
  static_assert(
      std::is_empty_v<Kernel> && std::is_default_constructible_v<Kernel>,
      "a fused kernel cannot capture, because it is traced once for the GPU; pass the value as an operand");
  [](const auto&... tagged) {
    using Functor =
        detail::symbolic::UserFunctor<Kernel, typename std::remove_cvref_t<decltype(tagged)>::Role...>;
    static_assert(detail::ShapeOf<Functor>::vectors > 0, "a fused kernel needs a vector among its operands");
    static_assert(sizeof...(tagged) <= detail::generic::max_arguments,
                  "a fused kernel takes at most 16 operands");
    [[maybe_unused]] static const bool checked =
        !Functor::source().empty();  // the same mistakes show on either backend
    detail::run_in<Functor>(detail::symbolic::context_of(tagged...), tagged.operand...);
  }(detail::symbolic::tagged(operand)...);
}

}  // namespace fused
}  // namespace lafem
