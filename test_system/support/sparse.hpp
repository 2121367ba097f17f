#pragma once

#include "support/oracle.hpp"

namespace lafem::test {

template <class T>
std::vector<Exact> exact_product(Index rows, const std::vector<Triplet<T>>& a, const std::vector<T>& x) {
  std::vector<Exact> y(rows);
  for (const auto& [row, column, value] : a) y[row] += Exact(value) * x[column];
  return y;
}

/// |b - A x| / |b|
template <class T>
double exact_residual(const SparseMatrixCSR<T>& a, const DenseVector<T>& x, const DenseVector<T>& b) {
  const auto product = exact_product(a.rows(), a.to_triplets(), x.to_vector());
  const auto rhs = b.to_vector();
  const auto squared = [](const Exact& value) { return value.conj() * value; };
  const Exact r = sum_over(a.rows(), [&](Index i) { return squared(rhs[i] - product[i]); });
  return double(sqrt(r.re / sum_over(a.rows(), [&](Index i) { return squared(rhs[i]); }).re));
}

/// Column by column.
template <class T>
std::vector<T> dense_entries(const SparseMatrixCSR<T>& a) {
  std::vector<T> entries(a.rows() * a.columns());
  for (const auto& [row, column, value] : a.to_triplets()) entries[row + column * a.rows()] = value;
  return entries;
}

template <class T>
DenseVector<T> times_ones(const SparseMatrixCSR<T>& a) {
  DenseVector<T> ones(a.context(), a.columns());
  DenseVector<T> b(a.context(), a.rows());
  ones.fill(1.0);
  a.apply(b, ones);
  return b;
}

}  // namespace lafem::test
