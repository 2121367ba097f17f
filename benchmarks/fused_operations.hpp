#pragma once

#include "contest.hpp"

#include <vector>

namespace lafem::bench {

template <class T>
struct FusedOperands {
  FusedOperands(const Context& context, Index n)
      : u(random_vector<T>(context, n, 1)),
        w(u.clone()),
        x(random_vector<T>(context, n, 2)),
        y(random_vector<T>(context, n, 3)),
        z(y.clone()),
        sum(context),
        real(context) {}

  double bytes_of(void (*run)(FusedOperands&)) {
    return bytes_moved(u.context(), [&] { run(*this); });
  }

  DenseVector<T> u, w, x, y, z;
  Scalar<Number<T>> sum;
  Scalar<double> real;
};

template <class T>
struct FusedOperation {
  const char* name;
  bool writes;
  void (*run)(FusedOperands<T>&);
};

/// The coefficients keep the entries random and in range over any number of repeats.
template <class T>
std::vector<FusedOperation<T>> fused_operations() {
  using V = FusedOperands<T>;
  static constexpr double small = 1e-3;
  std::vector<FusedOperation<T>> operations{
      {"axpby", true, [](V& v) { v.y.axpby(v.x, 0.5, 0.5); }},
      {"axpbypcz", true, [](V& v) { v.z.axpbypcz(v.x, v.y, 0.3, 0.3, 0.3); }},
      {"axpy_then_axpby", true, [](V& v) { v.y.axpy_then_axpby(v.x, v.z, small, 0.5, 0.5); }},
      {"two_axpys_then_axpy", true, [](V& v) { v.z.two_axpys_then_axpy(v.x, v.y, v.w, small, small); }},
      {"two_axpys_then_axpy_dot", true,
       [](V& v) { v.z.two_axpys_then_axpy_dot(v.sum, v.real, v.x, v.y, v.w, v.u, small, small); }},
      {"axpy_norm2sqr", true, [](V& v) { v.y.axpy_norm2sqr(v.real, v.x, small); }},
      {"axpby_norm2sqr", true, [](V& v) { v.y.axpby_norm2sqr(v.real, v.x, 0.5, 0.5); }},
      {"axpby_dot", true, [](V& v) { v.y.axpby_dot(v.sum, v.x, v.z, 0.5, 0.5); }},
      {"component_product", true, [](V& v) { v.z.component_product(v.x, v.y); }},
      {"component_inverse", true, [](V& v) { v.z.component_inverse(v.x); }},
      {"norm1", false, [](V& v) { (void)v.x.norm1(); }},
      {"max_abs", false, [](V& v) { (void)v.x.max_abs(); }},
      {"sum", false, [](V& v) { v.x.sum(v.sum); }},
      {"norm2sqr", false, [](V& v) { v.x.norm2sqr(v.real); }},
      {"real_dot", false, [](V& v) { v.x.real_dot(v.real, v.y); }},
      {"dot_with_own_norm2sqr", false, [](V& v) { v.x.dot_with_own_norm2sqr(v.sum, v.real, v.y); }},
      {"triple_dot", false, [](V& v) { v.u.triple_dot(v.sum, v.x, v.y); }},
  };
  if constexpr (std::same_as<Number<T>, double>)
    operations.push_back({"max", false, [](V& v) { (void)v.x.max(); }});
  return operations;
}

/// Calls enter_one(T{}, name) for every vector format.
void for_each_format(const auto& enter_one) {
  enter_one(Half{}, "half");
  enter_one(BFloat16{}, "bfloat16");
  enter_one(Fixed16{}, "fixed16");
  enter_one(float{}, "float");
  enter_one(double{}, "double");
  enter_one(ComplexFixed16{}, "complex_fixed16");
  enter_one(std::complex<float>{}, "complex_float");
  enter_one(std::complex<double>{}, "complex_double");
}

/// Two random blocks of doubles, small coefficients, and room for their products.
struct BlockOperands {
  BlockOperands(const Context& context, Index rows, Index columns)
      : x(context, rows, columns), y(context, rows, columns), a(context, columns, columns), g(a.clone()) {
    x.matrix().fill_random(1);
    y.matrix().fill_random(2);
    a.fill_random(3);
  }

  double bytes() const { return 8.0 * double(x.size() * x.count()); }

  MultiVector<double> x, y;
  DenseMatrix<double> a, g;
};

}  // namespace lafem::bench
