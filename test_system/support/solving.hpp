#pragma once

#include "support/sparse_fixture.hpp"

namespace lafem::test {

inline constexpr Method all_methods[] = {Method::cg, Method::pipelined_cg, Method::minres, Method::bicgstab,
                                         Method::gmres};

inline bool has_direct_solver() {
  return LAFEM_HAS_MUMPS != 0 || (LAFEM_HAS_CUDSS != 0 && backend == Backend::cuda);
}

/// Matches the notes of a solve in which the first plan that the build has did all the work, in its first
/// precision.
inline auto without_fallback() {
  return testing::Each(
      testing::AnyOf(testing::Not(testing::ContainsRegex("^after |^stepped up| cannot be used")),
                     testing::ContainsRegex("lafem was built without it$")));
}

/// Solves from zero, and checks success and the reported residual against the oracle. It is for tests whose
/// subject is a fallback; the others use expect_solved.
template <class T>
SolveResult expect_solved_somehow(const SparseMatrixCSR<T>& a, const SolveOptions& options,
                                  const LinearOperator<std::type_identity_t<T>>* same = nullptr) {
  const DenseVector<T> b(a.context(), random_entries<T>(a.rows(), 1));
  DenseVector<T> x(a.context(), a.rows());
  SolveResult result = solve(same != nullptr ? *same : a, x, b, options);
  EXPECT_TRUE(result.converged()) << to_string(options.method) << ", " << to_string(options.preconditioner)
                                  << ": " << result.message;
  const double residual = exact_residual(a, x, b);
  EXPECT_LE(residual, 1.01 * options.tolerance);
  EXPECT_NEAR(result.relative_residual, residual, (same != nullptr ? 0.5 : 0.01) * options.tolerance);
  EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
  return result;
}

template <class T>
SolveResult expect_solved(const SparseMatrixCSR<T>& a, const SolveOptions& options,
                          const LinearOperator<std::type_identity_t<T>>* same = nullptr) {
  SolveResult result = expect_solved_somehow(a, options, same);
  EXPECT_THAT(result.notes, without_fallback())
      << to_string(options.method) << ", " << to_string(options.preconditioner) << ", "
      << to_string(options.precision);
  return result;
}

/// The same product as a function, with no entries.
template <class T>
LinearOperator<T> matrix_free(const LinearOperator<T>& a,
                              typename LinearOperator<T>::Abilities abilities = {}) {
  return {a.context(), a.rows(), a.columns(), [a](auto& y, const auto& x) { a.apply(y, x); },
          std::move(abilities)};
}

/// The same, and it gives its diagonal.
template <class T>
LinearOperator<T> with_diagonal_only(const LinearOperator<T>& a) {
  return matrix_free(a, {.diagonal = [a](DenseVector<T>& d) { d.copy(a.diagonal()); }});
}

/// Linear interpolation from n points to 2 n + 1, between fixed ends.
template <class T>
Triplets<T> interpolation(Index n) {
  Triplets<T> entries;
  for (Index i = 0; i < 3 * n; ++i) entries.push_back({2 * (i / 3) + i % 3, i / 3, T(i % 3 == 1 ? 1 : 0.5)});
  return entries;
}

/// factor times the second difference on n points.
template <class T>
Triplets<T> chain(Index n, double factor = 1) {
  Triplets<T> entries{{0, 0, T(2 * factor)}};
  for (Index i = 1; i < n; ++i)
    entries.insert(entries.end(), {{i, i, T(2 * factor)}, {i, i - 1, T(-factor)}, {i - 1, i, T(-factor)}});
  return entries;
}

/// Five points on an n x n grid, with upwinded flow along x and a shift. A phase on the couplings keeps it
/// Hermitian.
template <class T>
Triplets<T> grid_operator(Index n, double flow = 0, Z shift = 0, bool neumann = false) {
  Triplets<T> entries;
  const Z phase = detail::ComplexEntry<T> ? std::polar(1.0, 0.3) : 1.0;
  for (Index i = 0; i < n * n; ++i) {
    entries.push_back({i, i, entry<T>(neumann ? shift : 4 + flow + shift)});
    for (const Index j : {i % n > 0 ? i - 1 : -1, i - n}) {
      if (j < 0) continue;
      const double weight = neumann ? 1.5 + std::sin(double(i + j)) : 1;
      entries.insert(entries.end(), {{i, j, entry<T>(-weight * phase - (j == i - 1 ? flow : 0))},
                                     {j, i, entry<T>(-weight * std::conj(phase))}});
      if (neumann) entries.insert(entries.end(), {{i, i, entry<T>(weight)}, {j, j, entry<T>(weight)}});
    }
  }
  return entries;
}

class SolverFixture : public SparseFixture<double> {
 protected:
  using Matrix = SparseMatrixCSR<double>;
  using Vector = DenseVector<double>;

  Matrix matrix(Index n, const Triplets<double>& entries) const { return make(n, n, entries); }
  Vector random_rhs(const Matrix& a) const { return {context, random_entries<double>(a.rows(), 1)}; }

  Vector constant(Index size, double value) const {
    Vector v(context, size);
    v.fill(value);
    return v;
  }
};

}  // namespace lafem::test
