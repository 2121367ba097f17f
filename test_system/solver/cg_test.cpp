// CG's iterates against the textbook's recurrence in quadruple precision.
#include "support/sparse.hpp"

namespace lafem::test {
namespace {

template <class T>
std::vector<Exact> textbook_cg(const std::vector<Triplet<T>>& a, const std::vector<T>& b, bool jacobi,
                               int iterations) {
  const Index n = std::ssize(b);
  std::vector<Exact> inverse(n, 1.0);
  for (const auto& [row, column, value] : a) {
    if (jacobi && row == column) inverse[row] = {1 / Exact(value).re, 0, 0};
  }
  std::vector<Exact> x(n);
  std::vector<Exact> p(n);
  std::vector<Exact> r(b.begin(), b.end());
  Quad previous_rho = 1;
  for (int k = 0; k < iterations; ++k) {
    const Quad rho = sum_over(n, [&](Index i) { return r[i].conj() * inverse[i] * r[i]; }).re;
    for (Index i = 0; i < n; ++i) p[i] = inverse[i] * r[i] + Exact(rho / previous_rho, 0, 0) * p[i];
    std::vector<Exact> q(n);
    for (const auto& [row, column, value] : a) q[row] += Exact(value) * p[column];
    const Exact alpha(rho / sum_over(n, [&](Index i) { return p[i].conj() * q[i]; }).re, 0, 0);
    for (Index i = 0; i < n; ++i) {
      x[i] += alpha * p[i];
      r[i] = r[i] - alpha * q[i];
    }
    previous_rho = rho;
  }
  return x;
}

template <class T>
class CgIterates : public OnBackend {};
using WideFormats = testing::Types<double, Z>;
TYPED_TEST_SUITE(CgIterates, WideFormats, FormatName);

TYPED_TEST(CgIterates, FollowTheTextbookAndStopAtTheLimit) {
  using T = TypeParam;
  constexpr Index n = 3000;
  const auto couplings = random_entries<T>(n, 1);
  std::vector<Triplet<T>> entries;
  for (Index i = 0; i < n; ++i) {  // Hermitian and diagonally dominant, with a condition number below 60
    entries.push_back({i, i, 6.0 + double(i % 9)});
    entries.push_back({i, (i + 17) % n, couplings[i]});
    entries.push_back({(i + 17) % n, i, entry<T>(std::conj(couplings[i]))});
  }
  const auto a = SparseMatrixCSR<T>::from_triplets(this->context, n, n, entries);
  const auto bs = random_entries<T>(n, 2);

  for (const auto& [method, preconditioner] : {std::pair{Method::cg, Preconditioner::none},
                                               {Method::cg, Preconditioner::jacobi},
                                               {Method::pipelined_cg, Preconditioner::jacobi}}) {
    for (const int limit : {0, 1, 3, 9}) {
      DenseVector<T> x(this->context, n);
      const SolveResult result = solve(a, x, DenseVector<T>(this->context, bs),
                                       {.tolerance = 1e-14,
                                        .max_iterations = limit,
                                        .method = method,
                                        .preconditioner = preconditioner,
                                        .precision = Precision::full});
      EXPECT_EQ(result.status, SolveStatus::max_iterations);
      EXPECT_EQ(result.iterations, limit);
      const auto expected = textbook_cg(entries, bs, preconditioner == Preconditioner::jacobi, limit);
      const auto got = x.to_vector();
      for (Index i = 0; i < n; ++i)
        ASSERT_TRUE(is_within(got[i], expected[i], limit * 60 * n * double_roundoff)) << i;
    }
  }
}

}  // namespace
}  // namespace lafem::test
