// What users' kernels can do with values. The CPU calls these directly; the source that is generated for a
// GPU calls them by name.
#pragma once

#include <lafem/scalar/complex.hpp>

namespace lafem::detail::op {

/// Complex if either is.
template <class A, class B>
using Both = Select<is_complex<A>, A, B>;

#define LAFEM_OPERATION(Name, parameters, ...)    \
  struct Name {                                   \
    static constexpr const char* name = #Name;    \
    template <class A, class B = A>               \
    static LAFEM_HOST_DEVICE auto of parameters { \
      return __VA_ARGS__;                         \
    }                                             \
  };

#ifdef __CUDA_ARCH__
#define LAFEM_MATH(function, x) ::function(x)
#else
#define LAFEM_MATH(function, x) \
  (is_same<A, float> ? A(__builtin_##function##f(float(x))) : A(__builtin_##function(x)))
#endif

template <class A, class B>
LAFEM_HOST_DEVICE auto product(A a, B b) {
  if constexpr (is_complex<A> && !is_complex<B>) return b * a;
  else return a * b;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
LAFEM_OPERATION(Add, (A a, B b), cast<Both<A, B>>(a) + cast<Both<A, B>>(b))
LAFEM_OPERATION(Subtract, (A a, B b), cast<Both<A, B>>(a) - cast<Both<A, B>>(b))
LAFEM_OPERATION(Multiply, (A a, B b), product(a, b))
LAFEM_OPERATION(Divide, (A a, B b), cast<Both<A, B>>(a) / cast<Both<A, B>>(b))
LAFEM_OPERATION(Negate, (A a), -a)
LAFEM_OPERATION(Conjugate, (A a), conj(a))
LAFEM_OPERATION(RealPart, (A a), real(a))
LAFEM_OPERATION(ImaginaryPart, (A a), imag(a))
LAFEM_OPERATION(AsComplex, (A a), cast<Complex<Real<A>>>(a))
LAFEM_OPERATION(Abs, (A a), static_cast<Real<A>>(magnitude(a)))
LAFEM_OPERATION(Abs2, (A a), abs2(a))
LAFEM_OPERATION(Sqrt, (A a), LAFEM_MATH(sqrt, a))
LAFEM_OPERATION(Exp, (A a), LAFEM_MATH(exp, a))
LAFEM_OPERATION(Log, (A a), LAFEM_MATH(log, a))
LAFEM_OPERATION(Sin, (A a), LAFEM_MATH(sin, a))
LAFEM_OPERATION(Cos, (A a), LAFEM_MATH(cos, a))
LAFEM_OPERATION(Min, (A a, B b), smaller(a, b))
LAFEM_OPERATION(Max, (A a, B b), larger(a, b))
LAFEM_OPERATION(Less, (A a, B b), a < b)
LAFEM_OPERATION(LessOrEqual, (A a, B b), a <= b)
LAFEM_OPERATION(Equal, (A a, B b), cast<Both<A, B>>(a) == cast<Both<A, B>>(b))
LAFEM_OPERATION(And, (A a, B b), a&& b)
LAFEM_OPERATION(Or, (A a, B b), a || b)
LAFEM_OPERATION(Not, (A a), !a)
LAFEM_OPERATION(Choose, (bool condition, A a, B b), condition ? cast<Both<A, B>>(a) : cast<Both<A, B>>(b))
// NOLINTEND(bugprone-macro-parentheses)

#undef LAFEM_OPERATION
#undef LAFEM_MATH

}  // namespace lafem::detail::op
