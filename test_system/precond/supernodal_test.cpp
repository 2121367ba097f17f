// lafem's own sparse factors, which run on the host whatever the backend of the tests.
#include "support/dense_oracle.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

using Edges = std::vector<std::pair<Index, Index>>;

/// Seven points on a box. A flat one has small supernodes, and a cube some that take several panels.
Edges box_edges(Index nx, Index ny, Index nz) {
  Edges edges;
  for (Index i = 0; i < nx * ny * nz; ++i) {
    if (i % nx > 0) edges.emplace_back(i, i - 1);
    if (i / nx % ny > 0) edges.emplace_back(i, i - nx);
    if (i >= nx * ny) edges.emplace_back(i, i - nx * ny);
  }
  return edges;
}

/// With few edges it falls into many parts, and with more its factors are nearly full.
Edges random_edges(Index n, Index count, unsigned seed) {
  std::mt19937 generator(seed);
  Edges edges;
  while (std::ssize(edges) < count) {
    const auto i = Index(generator() % n);
    edges.emplace_back(i, (i + 1 + Index(generator() % (n - 1))) % n);
  }
  return edges;
}

/// Random couplings whose magnitudes sum to at most 1/2 in each row and column, and a diagonal of 1 and -1.
/// So the singular values lie between 1/2 and 3/2. Unless it is symmetric, a third of the couplings go one
/// way.
template <class T>
Triplets<T> dominant_matrix(Index n, const Edges& edges, bool symmetric) {
  std::vector<double> degrees(n);
  for (const auto& [i, j] : edges) ++degrees[i], ++degrees[j];
  const std::vector<T> values = random_entries<T>(2 * std::ssize(edges), 3);  // each part is below 2
  Triplets<T> entries;
  for (Index i = 0; i < n; ++i) entries.push_back({i, i, T(i % 3 == 0 ? -1 : 1)});
  for (Index k = 0; const auto& [i, j] : edges) {
    const auto share = T(std::exp2(-std::ceil(std::log2(6 * std::max(degrees[i], degrees[j])))));
    entries.push_back({i, j, share * values[2 * k]});
    if (symmetric || k % 3 != 0) entries.push_back({j, i, share * values[2 * k + (symmetric ? 0 : 1)]});
    ++k;
  }
  return entries;
}

template <class T>
class Supernodal : public SparseFixture<T> {
 protected:
  void SetUp() override {
    if (LAFEM_HAS_MUMPS == 0) GTEST_SKIP() << "lafem was built without a direct solver";
    SparseFixture<T>::SetUp();
  }

  SparseMatrixCSR<T> on_host(Index n, const Triplets<T>& entries) const {
    return this->make(n, n, entries).clone(this->host);
  }

  /// One substitution, with no refinement that could hide a wrong entry. The condition number is 3, and the
  /// roundings of b, of the factors and of two substitutions each add a few units.
  void expect_inverted(Index n, const Edges& edges) const {
    const DenseVector<T> exact(this->host, random_entries<T>(n, 5));
    for (const bool symmetric : {true, false}) {
      const auto a = on_host(n, dominant_matrix<T>(n, edges, symmetric));
      const auto inverse = precond::direct(a);
      EXPECT_EQ(inverse.cost().library, "lafem");
      if (!edges.empty()) {
        EXPECT_EQ(inverse.cost().factorization, symmetric ? "LDL^T" : "LU");
      }
      for (const Op op : {Op::none, Op::transpose}) {
        DenseVector<T> b(this->host, n);
        DenseVector<T> x(this->host, n);
        a.apply(b, exact, 1.0, 0.0, op);
        inverse.apply(x, b, 1.0, 0.0, op);
        EXPECT_LE(relative_error(x.to_vector(), exact.to_vector()), 3 * 8 * roundoff<T>)
            << n << " rows, " << edges.size() << " edges, symmetric: " << symmetric;
      }
    }
  }
};
TYPED_TEST_SUITE(Supernodal, ArithmeticFormats, FormatName);

TYPED_TEST(Supernodal, InvertsMatricesOnMeshes) {
  this->expect_inverted(500, box_edges(500, 1, 1));
  this->expect_inverted(70 * 50, box_edges(70, 50, 1));
  this->expect_inverted(16 * 15 * 14, box_edges(16, 15, 14));
}

TYPED_TEST(Supernodal, InvertsMatricesOnRandomGraphs) {
  this->expect_inverted(1, {});
  this->expect_inverted(300, {});
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Index n = 3 + seed * seed * 9;
    this->expect_inverted(n, random_edges(n, n * (1 + seed % 4 * 2) / 2, seed));
  }
}

TYPED_TEST(Supernodal, TakesFullRows) {
  Edges edges = box_edges(40, 40, 1);
  for (Index i = 1; i < 1600; ++i) edges.emplace_back(0, i);
  this->expect_inverted(1600, edges);
}

using SupernodalDoubles = Supernodal<double>;

TEST_F(SupernodalDoubles, GivesTheSameBitsOnAnyNumberOfThreads) {
  const auto a = on_host(18 * 18 * 18, dominant_matrix<double>(18 * 18 * 18, box_edges(18, 18, 18), false));
  const auto solution_on = [&](int count) {
    const Threads threads(count);
    DenseVector<double> x(host, a.rows());
    precond::direct(a).apply(x, a.row_sums());
    return x.to_vector();
  };
  const std::vector<double> alone = solution_on(1);
  EXPECT_LE(relative_error(alone, std::vector(a.rows(), 1.0)), 3 * 8 * double_roundoff);
  for (const int count : {2, 5}) EXPECT_TRUE(same_bits(solution_on(count), alone)) << count;
}

/// Each pair of unknowns has the block [e 1; 1 e], whose condition number is about 1, and whose factors grow
/// by 1 / e in either order.
TEST_F(SupernodalDoubles, LeavesUnstablePivotsToMumps) {
  const auto with_diagonal = [&](double e) {
    Triplets<double> entries;
    for (Index i = 0; i < 400; ++i) entries.insert(entries.end(), {{i, i, e}, {i, i ^ 1, 1}});
    return on_host(400, entries);
  };
  const DenseVector<double> exact(host, random_entries<double>(400, 5));
  for (const auto& [e, library] :
       {std::pair{0.1, "lafem"}, {1e-4, "MUMPS"}, {1e-14, "MUMPS"}, {0.0, "MUMPS"}}) {
    const auto a = with_diagonal(e);
    DenseVector<double> b(host, 400);
    DenseVector<double> x(host, 400);
    a.apply(b, exact);
    const auto inverse = precond::direct(a);
    inverse.apply(x, b);
    EXPECT_EQ(inverse.cost().library, library) << e;
    EXPECT_LE(relative_error(x.to_vector(), exact.to_vector()), 4 * 10 * double_roundoff) << e;

    x.fill(0);
    EXPECT_THAT(solve(a, x, b, {.preconditioner = Preconditioner::direct}).notes, without_fallback()) << e;
    EXPECT_LE(relative_error(x.to_vector(), exact.to_vector()), 4 * double_roundoff) << e;
  }

  auto inverse = precond::direct(with_diagonal(0.1));
  inverse.refresh(with_diagonal(0));
  DenseVector<double> x(host, 400);
  inverse.apply(x, exact);
  EXPECT_EQ(std::pair(inverse.cost().library, x.get(6)), std::pair(std::string("MUMPS"), exact.get(7)));
}

/// Nested dissection leaves 31/4 n log2(k) + O(n) entries for a grid of n = k x k nodes with nine points
/// (George, 1973), and five points need no more.
TEST_F(SupernodalDoubles, KeepsTheFactorOfAPlaneMeshSparse) {
  constexpr Index k = 128;
  const auto a = on_host(k * k, dominant_matrix<double>(k * k, box_edges(k, k, 1), true));
  EXPECT_LE(double(precond::direct_analysis(a).cost().factor_entries), 31.0 / 4 * k * k * std::log2(k));
}

}  // namespace
}  // namespace lafem::test
