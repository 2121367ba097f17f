// Dense and triangular matrices: a least-squares fit through the normal equations.
#include <lafem/lafem.hpp>

#include <cstdio>

using namespace lafem;

int main() try {
  const Context context;
  DenseMatrix<double> a(context, 2000, 50);
  DenseMatrix<double> truth(context, 50, 3);
  a.fill_random(1);
  truth.fill_random(2);
  DenseMatrix<double> b(context, 2000, 3);
  b.gemm(a, truth);

  // A^T A = L L^T, and then two triangular solves.
  DenseMatrix<double> normal(context, 50, 50);
  DenseMatrix<double> x(context, 50, 3);
  normal.gemm(a, a, Op::transpose);
  x.gemm(a, b, Op::transpose);
  const Cholesky<double> cholesky(normal);
  const DenseMatrix<double> l = cholesky.factor();
  x.trsm(l, Side::left, Uplo::lower);
  x.trsm(l, Side::left, Uplo::lower, Op::transpose);
  x.axpy(truth, -1);
  const double error = x.norm_frobenius() / truth.norm_frobenius();

  // Triangular products work in Half too, and sum in float.
  DenseMatrix<double> exact = truth.clone();
  DenseMatrix<Half> narrow = truth.convert<Half>();
  exact.trmm(l, Side::left, Uplo::lower);
  narrow.trmm(l.convert<Half>(), Side::left, Uplo::lower);
  DenseMatrix<double> difference = narrow.convert<double>();
  difference.axpy(exact, -1);
  const double half_error = difference.norm_frobenius() / exact.norm_frobenius();

  std::printf("the fit is off by %.1e, and L X in Half by %.1e\n", error, half_error);
  return error < 1e-13 && half_error < 2e-3 ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
