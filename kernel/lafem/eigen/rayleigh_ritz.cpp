#include <lafem/eigen/eigenproblem.hpp>
#include <lafem/eigen/rayleigh_ritz.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// A combination of unit vectors with a smaller squared norm counts as zero. Normalising it would magnify
/// the rounding errors of its products by more than 1e5.
constexpr double least_squared_norm = 1e-10;

/// Of a Gram matrix with a unit diagonal, rounding explains no eigenvalue below this.
constexpr double most_negative = -1e-4;

/// The inverse of a shifted value belongs to a motion without mass if it is below this share of the largest.
constexpr double least_inverse_value = 1e-12;

/// Returns op(A) B.
template <class V>
DenseMatrix<V> dense_product(const DenseMatrix<V>& a, const DenseMatrix<V>& b, Op op = Op::none) {
  DenseMatrix<V> c(a.context(), op == Op::none ? a.rows() : a.columns(), b.columns());
  c.gemm(a, b, op);
  return c;
}

/// Returns S^H A S, for the basis S.
template <class V>
DenseMatrix<V> congruent(const DenseMatrix<V>& a, const DenseMatrix<V>& basis) {
  return dense_product(basis, dense_product(a, basis), Op::conjugate_transpose);
}

/// Coefficients that make some vectors orthonormal, as far as they are independent.
template <class V>
struct Orthonormaliser {
  /// By the eigenvectors of their Gram matrix, scaled to a unit diagonal (Stathopoulos and Wu, 2002).
  explicit Orthonormaliser(const DenseMatrix<V>& g) : coefficients(g.context(), 0, 0) {
    const Index n = g.rows();
    DenseMatrix<V> scales(g.context(), n, n);
    for (Index j = 0; j < n; ++j) {
      const double squares = std::abs(g.get(j, j));
      scales.set(j, j, squares > 0 ? 1 / std::sqrt(squares) : 0);
    }
    const auto [squares, axes] = dense_eigenpairs(congruent(g, scales));
    DenseMatrix<V> all = dense_product(scales, axes);
    const Index nullity = std::ranges::upper_bound(squares, least_squared_norm) - squares.begin();
    for (Index j = nullity; j < n; ++j) all.column(j).scale(all.column(j), 1 / std::sqrt(squares[j]));
    coefficients = all.block(0, nullity, n, n - nullity);

    is_indefinite = n > 0 && squares[0] < most_negative;
  }

  DenseMatrix<V> coefficients;

  bool is_indefinite = false;
};

/// Twice the largest magnitude among the vectors' `count` least Rayleigh quotients.
template <class V>
double distance_below(const DenseMatrix<V>& h, const DenseMatrix<V>& g, Index count) {
  std::vector<double> quotients;
  for (Index j = 0; j < g.rows(); ++j) {
    if (std::real(g.get(j, j)) > 0) quotients.push_back(std::real(h.get(j, j)) / std::real(g.get(j, j)));
  }
  if (quotients.empty()) return 0;
  std::ranges::sort(quotients);
  return 2 *
         larger(std::abs(quotients.front()), std::abs(quotients[smaller(count, std::ssize(quotients)) - 1]));
}

}  // namespace

template <class V>
DenseMatrix<V> columns_of(const DenseMatrix<V>& a, std::span<const Index> columns) {
  DenseMatrix<V> some(a.context(), a.rows(), std::ssize(columns), uninitialized);
  for (Index j = 0; const Index column : columns) some.column(j++).copy(a.column(column));
  return some;
}

template <class V>
DenseEigenpairs<V> ritz_pairs(const DenseMatrix<V>& h, const DenseMatrix<V>& g) {
  const Orthonormaliser<V> basis(g);
  if (basis.is_indefinite) refuse_indefinite_mass("x^H M x is negative for some x");
  auto [values, vectors] = dense_eigenpairs(congruent(h, basis.coefficients));
  return {std::move(values), dense_product(basis.coefficients, vectors)};
}

/// It solves G c = (H + d G) c / (w + d), for a d that makes the right side definite. The lowest values are
/// then the largest, and keep their digits however high the others are.
template <class V>
DenseEigenpairs<V> lowest_ritz_pairs(const DenseMatrix<V>& h, const DenseMatrix<V>& g, Index count,
                                     double typical_value) {
  const auto orthonormal_at = [&](double distance) {
    DenseMatrix<V> shifted = h.clone();
    shifted.axpy(g, distance);
    return Orthonormaliser<V>(shifted);
  };
  double distance = distance_below(h, g, count) + least_squared_norm * typical_value;
  Orthonormaliser<V> basis = orthonormal_at(distance);
  for (; basis.is_indefinite; basis = orthonormal_at(distance *= 4)) {
    if (distance * least_squared_norm > typical_value)
      refuse_indefinite_mass("no shift makes the problem definite");
  }
  const auto [inverses, vectors] = dense_eigenpairs(congruent(g, basis.coefficients));
  std::vector<Index> places;
  std::vector<double> values;
  for (Index j = std::ssize(inverses) - 1; j >= 0 && inverses[j] > least_inverse_value * inverses.back();
       --j) {
    places.push_back(j);
    values.push_back(1 / inverses[j] - distance);
  }
  DenseMatrix<V> found = dense_product(basis.coefficients, columns_of(vectors, places));
  for (Index k = 0; k < found.columns(); ++k)
    found.column(k).scale(found.column(k), 1 / std::sqrt(inverses[places[k]]));
  return {std::move(values), std::move(found)};
}

/// The second pass takes out what rounding has left of X, once the first has normalised the rest.
template <class V>
DenseMatrix<V> complement(DenseMatrix<V> c, const DenseMatrix<V>& x, const DenseMatrix<V>& g) {
  for (int pass = 0; pass < 2; ++pass) {
    c.gemm(x, dense_product(x, dense_product(g, c), Op::conjugate_transpose), Op::none, Op::none, -1, 1);
    c = dense_product(c, Orthonormaliser<V>(congruent(g, c)).coefficients);
  }
  return c;
}

#define LAFEM_INSTANTIATE_RITZ(V)                                                                    \
  template DenseMatrix<V> columns_of(const DenseMatrix<V>&, std::span<const Index>);                 \
  template DenseEigenpairs<V> ritz_pairs(const DenseMatrix<V>&, const DenseMatrix<V>&);              \
  template DenseEigenpairs<V> lowest_ritz_pairs(const DenseMatrix<V>&, const DenseMatrix<V>&, Index, \
                                                double);                                             \
  template DenseMatrix<V> complement(DenseMatrix<V>, const DenseMatrix<V>&, const DenseMatrix<V>&);
LAFEM_INSTANTIATE_RITZ(double)
LAFEM_INSTANTIATE_RITZ(std::complex<double>)

}  // namespace lafem::detail
