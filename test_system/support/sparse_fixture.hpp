#pragma once

#include "support/sparse.hpp"

#include <algorithm>
#include <map>

namespace lafem::test {

template <class T>
using Triplets = std::vector<Triplet<T>>;

/// Distinct entries in no order. Rows are up to `longest` long; with `one_full`, one has every column.
template <class T>
Triplets<T> random_triplets(Index rows, Index columns, Index longest, bool one_full = false) {
  std::mt19937 generator(rows + longest);
  const std::vector<T> values = random_entries<T>(997, 4);
  Triplets<T> entries;
  for (Index row = 0; row < rows; ++row) {
    const Index length = one_full && row == rows / 2 ? columns : Index(generator() % (longest + 1));
    const Index start = Index(generator() % columns);
    for (Index k = 0; k < length; ++k)
      entries.push_back({row, (start + 7 * k) % columns, values[entries.size() % 997]});
  }
  std::ranges::shuffle(entries, generator);
  return entries;
}

using Place = std::pair<Index, Index>;
using ExactEntries = std::map<Place, Exact>;

template <class T>
ExactEntries exact_entries(const LinearOperator<T>& a) {
  ExactEntries entries;
  for (const auto& [row, column, value] : a.to_csr().to_triplets()) entries[{row, column}] = value;
  return entries;
}

/// Whether the matrix has just these entries, in order, up to so many roundings.
template <class T>
testing::AssertionResult has_entries(const SparseMatrixCSR<T>& a, double roundings,
                                     const ExactEntries& exact) {
  if (a.nonzeros() != std::ssize(exact))
    return testing::AssertionFailure() << a.nonzeros() << " entries, not " << exact.size();
  auto expected = exact.begin();
  for (const auto& [row, column, value] : a.to_triplets()) {
    const auto& [place, number] = *expected++;
    if (place != Place(row, column))
      return testing::AssertionFailure() << "an entry at " << row << ", " << column;
    if (auto verdict = is_within(value, number, error_bound<T>(number, roundings)); !verdict)
      return verdict << " at " << row << ", " << column;
  }
  return testing::AssertionSuccess();
}

/// For what is the same code in each type: one real and one complex, one narrow and one wide.
using TwoFormats = testing::Types<double, C>;

template <class T>
class SparseFixture : public OnBackend {
 protected:
  SparseMatrixCSR<T> make(Index rows, Index columns, const Triplets<T>& entries) const {
    return SparseMatrixCSR<T>::from_triplets(context, rows, columns, entries);
  }

  SparseMatrixCSR<T> random(Index rows, Index columns, Index longest, bool one_full = false) const {
    return make(rows, columns, random_triplets<T>(rows, columns, longest, one_full));
  }
};

/// Every kind of product against the oracle.
template <class T>
void expect_products(const LinearOperator<T>& a, const Triplets<T>& entries, bool transposes = true) {
  const Context& context = a.context();
  const auto alpha = entry<Number<T>>({0.7, 0.2});
  const auto beta = entry<Number<T>>({-1.1, 0.4});
  const auto xs = random_entries<T>(a.columns(), 1);
  const auto bs = random_entries<T>(a.rows(), 2);
  const DenseVector<T> x(context, xs);
  const DenseVector<T> b(context, bs);
  const auto exact = exact_product(a.rows(), entries, xs);
  std::vector<Exact> adjoint(a.columns());
  std::vector<double> in_row(a.rows(), 6);
  std::vector<double> in_column(a.columns(), 6);
  for (const auto& [row, column, value] : entries) {
    adjoint[column] += Exact(value).conj() * bs[row];
    ++in_row[row], ++in_column[column];
  }
  const auto expect = [](const char* what, const DenseVector<T>& got, const std::vector<double>& roundings,
                         const auto& formula) {
    for (Index i = 0; const T value : got.to_vector()) {
      ASSERT_TRUE(is_within(value, formula(i), error_bound<T>(formula(i), roundings[i])))
          << what << ", entry " << i;
      ++i;
    }
  };

  DenseVector<T> y = b.clone();
  a.apply(y, x, alpha, beta);
  expect("update", y, in_row, [&](Index i) { return alpha * exact[i] + Exact(beta) * bs[i]; });
  a.apply(y, x, 0.0, 0.0);
  y.axpy(b, 1);
  a.apply(y, x, alpha, 1.0);
  expect("addition", y, in_row, [&](Index i) { return alpha * exact[i] + bs[i]; });
  y.fill(not_a_number);
  const double squares = a.residual_norm2sqr(y, x, b);
  expect("residual", y, in_row, [&](Index i) { return bs[i] - exact[i]; });
  EXPECT_NEAR(squares, y.norm2sqr(), 2 * double(a.rows() + 4) * double_roundoff * squares);
  y.fill(not_a_number);
  if (a.rows() == a.columns()) {
    const Number<T> dot = a.apply_dot(y, x);
    EXPECT_LE(std::abs(dot - x.dot(y)), 2 * double(a.rows() + 4) * double_roundoff * x.norm2() * y.norm2());
  } else {
    a.apply(y, x);
  }
  expect("product", y, in_row, [&](Index i) { return exact[i]; });

  MultiVector<T> many_x(context, a.columns(), 5);
  MultiVector<T> many_y(context, a.rows(), 5);
  for (Index j = 0; j < 5; ++j) many_x.vector(j).scale(x, 1 << j), many_y.vector(j).scale(b, 1 << j);
  a.apply(many_y, many_x, 1.0, -1.0);
  for (Index j = 0; j < 5; ++j)
    expect("many", many_y.vector(j), in_row,
           [&](Index i) { return Exact(double(1 << j)) * (exact[i] - bs[i]); });

  if (!transposes) return;
  DenseVector<T> z = x.clone();
  a.apply(z, b, alpha, beta, Op::conjugate_transpose);
  expect("adjoint", z, in_column, [&](Index i) { return alpha * adjoint[i] + Exact(beta) * xs[i]; });
}

}  // namespace lafem::test
