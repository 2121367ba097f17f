// Small dense matrices in quadruple precision, as a reference for operators that are made of others.
#pragma once

#include "support/solving.hpp"

namespace lafem::test {

class DenseOracle {
 public:
  DenseOracle(Index row_count, Index column_count)
      : rows(row_count), columns(column_count), entries_(rows * columns) {}

  template <class T>
  explicit DenseOracle(const SparseMatrixCSR<T>& a) : DenseOracle(a.rows(), a.columns()) {
    for (const auto& [row, column, value] : a.to_triplets()) (*this)(row, column) = value;
  }

  static DenseOracle identity(Index size) {
    return by_formula(size, size, [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
  }

  template <class Formula>
  static DenseOracle by_formula(Index rows, Index columns, const Formula& formula) {
    DenseOracle a(rows, columns);
    for (Index k = 0; k < rows * columns; ++k) a.entries_[k] = formula(k / columns, k % columns);
    return a;
  }

  Exact& operator()(Index row, Index column) { return entries_[row * columns + column]; }
  const Exact& operator()(Index row, Index column) const { return entries_[row * columns + column]; }

  DenseOracle adjoint() const {
    return by_formula(columns, rows, [&](Index i, Index j) { return (*this)(j, i).conj(); });
  }

  friend DenseOracle operator+(const DenseOracle& a, const DenseOracle& b) {
    return by_formula(a.rows, a.columns, [&](Index i, Index j) { return a(i, j) + b(i, j); });
  }
  friend DenseOracle operator*(Z factor, const DenseOracle& a) {
    return by_formula(a.rows, a.columns, [&](Index i, Index j) { return Exact(factor) * a(i, j); });
  }
  friend DenseOracle operator-(const DenseOracle& a, const DenseOracle& b) { return a + -1.0 * b; }
  friend DenseOracle operator*(const DenseOracle& a, const DenseOracle& b) {
    return by_formula(a.rows, b.columns, [&](Index i, Index j) {
      return sum_over(a.columns, [&](Index k) { return a(i, k) * b(k, j); });
    });
  }

  /// [a b; c d]
  static DenseOracle of_blocks(const DenseOracle& a, const DenseOracle& b, const DenseOracle& c,
                               const DenseOracle& d) {
    return by_formula(a.rows + d.rows, a.columns + d.columns, [&](Index i, Index j) {
      if (i < a.rows) return j < a.columns ? a(i, j) : b(i, j - a.columns);
      return j < a.columns ? c(i - a.rows, j) : d(i - a.rows, j - a.columns);
    });
  }

  template <class T>
  std::vector<Exact> times(const std::vector<T>& x) const {
    std::vector<Exact> y(rows);
    for (Index i = 0; i < rows; ++i) y[i] = sum_over(columns, [&](Index j) { return (*this)(i, j) * x[j]; });
    return y;
  }

  Index rows;
  Index columns;

 private:
  std::vector<Exact> entries_;
};

/// |x - exact| / |exact|
template <class T>
double relative_error(const std::vector<T>& x, const std::vector<T>& exact) {
  double squares = 0;
  double exact_squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    squares += std::norm(Z(x[i]) - Z(exact[i]));
    exact_squares += std::norm(Z(exact[i]));
  }
  return std::sqrt(squares / exact_squares);
}

/// A x, rounded once.
template <class T>
std::vector<T> rounded_product(Index rows, const Triplets<T>& a, const std::vector<T>& x) {
  std::vector<T> b;
  for (const Exact& sum : exact_product(rows, a, x)) b.push_back(entry<T>({double(sum.re), double(sum.im)}));
  return b;
}

}  // namespace lafem::test
