#pragma once

#include "support/oracle.hpp"

#include <algorithm>
#include <array>

namespace lafem::test {

inline constexpr std::array all_ops{Op::none, Op::transpose, Op::conjugate_transpose, Op::conjugate};
inline constexpr std::array all_kernels{Kernels::automatic, Kernels::own, Kernels::vendor};

inline bool is_transposing(Op op) { return op == Op::transpose || op == Op::conjugate_transpose; }

/// A column-major matrix in the oracle's arithmetic.
struct ExactMatrix {
  Index rows;
  Index columns;
  std::vector<Exact> entries = std::vector<Exact>(rows * columns);

  template <class T>
  static ExactMatrix of(const DenseMatrix<T>& a) {
    const std::vector<T> values = a.to_vector();
    return {a.rows(), a.columns(), {values.begin(), values.end()}};
  }

  template <class Formula>
  static ExactMatrix from(Index rows, Index columns, const Formula& formula) {
    ExactMatrix a{rows, columns};
    for (Index k = 0; k < rows * columns; ++k) a.entries[k] = formula(k % rows, k / rows);
    return a;
  }

  const Exact& operator()(Index i, Index j) const { return entries[i + j * rows]; }

  ExactMatrix after(Op op) const {
    const bool turned = is_transposing(op);
    return from(turned ? columns : rows, turned ? rows : columns, [&](Index i, Index j) {
      const Exact& value = turned ? (*this)(j, i) : (*this)(i, j);
      return op == Op::conjugate || op == Op::conjugate_transpose ? value.conj() : value;
    });
  }

  friend ExactMatrix operator*(const ExactMatrix& a, const ExactMatrix& b) {
    return from(a.rows, b.columns, [&](Index i, Index j) {
      return sum_over(a.columns, [&](Index k) { return a(i, k) * b(k, j); });
    });
  }
  friend ExactMatrix operator*(const Exact& factor, const ExactMatrix& a) {
    return from(a.rows, a.columns, [&](Index i, Index j) { return factor * a(i, j); });
  }
  friend ExactMatrix operator+(const ExactMatrix& a, const ExactMatrix& b) {
    return from(a.rows, a.columns, [&](Index i, Index j) { return a(i, j) + b(i, j); });
  }
};

template <class T>
testing::AssertionResult matches(const DenseMatrix<T>& got, double roundings, const ExactMatrix& exact) {
  if (got.rows() != exact.rows || got.columns() != exact.columns)
    return testing::AssertionFailure() << "the shapes differ";
  return matches(got.to_vector(), roundings, [&](Index k) { return exact.entries[k]; });
}

/// Whether a product with a computed solution of type T gives the right-hand side back, up to so many
/// roundings of its terms and the solution's own last one.
template <class T>
testing::AssertionResult gives_back(const ExactMatrix& product, const ExactMatrix& rhs, double roundings) {
  for (std::size_t k = 0; k < rhs.entries.size(); ++k) {
    const Exact terms = product.entries[k] + rhs.entries[k];
    auto verdict = is_within(product.entries[k], rhs.entries[k],
                             error_bound<T>(terms, roundings) + storage_roundoff<T> * terms.scale);
    if (!verdict) return verdict << " (entry " << k << ")";
  }
  return testing::AssertionSuccess();
}

/// A matrix inside a larger one that is otherwise NaN.
template <class T>
struct Padded {
  Padded(const Context& context, Index rows, Index columns, const std::vector<T>& entries, Index margin)
      : room(context, rows + 2 * margin, columns + 2), matrix(room.block(margin, 1, rows, columns)) {
    room.fill(not_a_number);
    matrix.copy(DenseMatrix<T>(Context(Backend::generic), rows, columns, entries));
  }

  /// Random, and such that op(matrix) has the given shape.
  static Padded random(const Context& context, Index rows, Index columns, Index margin, Op op = Op::none) {
    if (is_transposing(op)) std::swap(rows, columns);
    return {context, rows, columns,
            random_entries<T>(rows * columns, unsigned(7 * rows + columns + 1000 * margin)), margin};
  }

  bool padding_stands() const {
    auto rest = room.clone(Context(Backend::generic));
    rest.block((room.rows() - matrix.rows()) / 2, 1, matrix.rows(), matrix.columns()).fill(not_a_number);
    return std::ranges::all_of(rest.span(), is_nan<T>);
  }

  DenseMatrix<T> room;
  DenseMatrix<T> matrix;
};

/// A well-conditioned triangle with NaN wherever nothing may be read, and what it stands for.
template <class T>
struct TriangleCase {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;

  static std::vector<TriangleCase> all() {
    std::vector<TriangleCase> cases;
    cases.reserve(32);
    for (int k = 0; k < 32; ++k)
      cases.push_back({Side(k % 2), Uplo(k / 2 % 2), all_ops[k / 4 % 4], Diag(k / 16)});
    return cases;
  }

  bool is_stored(Index i, Index j) const {
    return i == j ? diag == Diag::non_unit : (i > j) == (uplo == Uplo::lower);
  }

  Padded<T> make(const Context& context, Index order, Index margin) const {
    std::vector<T> entries = random_entries<T>(order * order, 5);
    for (Index k = 0; k < order * order; ++k) {
      const Z value = Number<T>(entries[k]);
      const bool on_diagonal = k % order == k / order;
      entries[k] = entry<T>(!is_stored(k % order, k / order) ? not_a_number
                            : on_diagonal                    ? 1.0 + value / 4.0
                                                             : value / double(order));
    }
    return {context, order, order, entries, margin};
  }

  Padded<T> make_other(const Context& context, Index order, Index length, Index margin) const {
    return side == Side::left ? Padded<T>::random(context, order, length, margin)
                              : Padded<T>::random(context, length, order, margin);
  }

  ExactMatrix times(const DenseMatrix<T>& t, const ExactMatrix& b) const {
    const auto stored = ExactMatrix::of(t);
    const auto full = ExactMatrix::from(t.rows(), t.rows(), [&](Index i, Index j) {
      return is_stored(i, j) ? stored(i, j) : Exact(i == j ? 1.0 : 0.0);
    });
    return side == Side::left ? full.after(op) * b : b * full.after(op);
  }

  friend std::ostream& operator<<(std::ostream& out, const TriangleCase& c) {
    return out << "side " << int(c.side) << ", uplo " << int(c.uplo) << ", op " << int(c.op) << ", diag "
               << int(c.diag);
  }
};

}  // namespace lafem::test
