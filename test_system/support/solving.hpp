#pragma once

#include "support/sparse_fixture.hpp"

namespace lafem::test {

inline constexpr Method all_methods[] = {Method::cg, Method::pipelined_cg, Method::minres, Method::bicgstab,
                                         Method::gmres};

/// Solves from zero, and checks success and the reported residual against the oracle.
template <class T>
SolveResult expect_solved(const SparseMatrixCSR<T>& a, const SolveOptions& options,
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
