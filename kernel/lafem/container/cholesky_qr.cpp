#include <lafem/container/cholesky_qr.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// Factors G = R^H R on the host, column by column, and stops before a vector that keeps no more than `least`
/// of its squared norm once the earlier ones are taken out. LAPACK's would go on with rounding noise.
template <class V>
DenseMatrix<V> leading_factor(const DenseMatrix<V>& g, double least) {
  DenseMatrix<V> r(g.context(), g.rows(), g.rows());
  const auto at = [](auto& matrix, Index i, Index j) -> auto& {
    return matrix.data()[i + j * matrix.leading_dimension()];
  };
  for (Index j = 0; j < g.rows(); ++j) {
    for (Index i = 0; i <= j; ++i) {
      V rest = at(g, i, j);
      for (Index k = 0; k < i; ++k) rest -= from_cell<V>(conj(to_cell(at(r, k, i)))) * at(r, k, j);
      if (i == j && !(std::real(rest) > least * std::real(at(g, j, j)))) return r.block(0, 0, j, j);
      at(r, i, j) = i < j ? rest / std::real(at(r, i, i)) : std::sqrt(std::real(rest));
    }
  }
  return r;
}

}  // namespace

template <DoublePrecision V>
Orthonormalization<V> cholesky_qr(MultiVector<V>& x, double roundoff) {
  // Below this the remainder is the rounding of the Gram product, or that of the entries.
  const double least = double(x.count()) * std::max(64 * 0x1p-53, 4 * roundoff * roundoff);
  Index rank = x.count();
  auto r = DenseMatrix<V>::identity(x.context(), rank);

  // The first pass leaves an error of the condition number squared times the roundoff; the second removes it.
  for (int pass = 0; pass < 2; ++pass) {
    const MultiVector<V> leading = x.vectors(0, rank);
    DenseMatrix<V> g(x.context(), rank, rank, uninitialized);
    leading.hermitian_dot(g, leading);
    const DenseMatrix<V> step = leading_factor(g.clone(Context(Backend::generic)), least).clone(x.context());
    rank = step.rows();
    x.matrix().block(0, 0, x.size(), rank).trsm(step, Side::right, Uplo::upper);
    r = r.block(0, 0, rank, rank).clone();
    r.trmm(step, Side::left, Uplo::upper);
  }
  return {rank, std::move(r)};
}

template Orthonormalization<double> cholesky_qr(MultiVector<double>&, double);
template Orthonormalization<std::complex<double>> cholesky_qr(MultiVector<std::complex<double>>&, double);

}  // namespace lafem::detail
