#include "global/ranks_fixture.hpp"
#include "support/dense_oracle.hpp"

namespace lafem::test {
namespace {

using testing::HasSubstr;

class GlobalAlgebra : public OnRanks {
 protected:
  template <class T>
  void expect_entries(const GlobalMatrix<T>& a, const DenseOracle& exact) const {
    const std::vector<T> got = comm.broadcast(dense_entries(a.gather()));
    ASSERT_EQ(std::ssize(got), exact.rows * exact.columns);
    EXPECT_TRUE(matches(got, 30, [&](Index k) { return exact(k % exact.rows, k / exact.rows); }));
  }

  template <class T>
  DenseOracle exact(Index rows, Index columns, const Triplets<T>& entries) const {
    return DenseOracle(SparseMatrixCSR<T>::from_triplets(host, rows, columns, entries));
  }
};

TEST_F(GlobalAlgebra, SumsProductsAndTransposes) {
  const auto each = [&]<class T>(T) {
    const Partition fine = uneven(30);
    const Partition coarse = Partition::even(context, 11);
    const auto as = random_triplets<T>(30, 30, 6);
    const auto bs = random_triplets<T>(30, 30, 3);
    const auto ps = random_triplets<T>(30, 11, 3);
    const auto a = spread(fine, fine, as);
    const auto p = spread(fine, coarse, ps);
    const DenseOracle ea = exact(30, 30, as);
    const DenseOracle ep = exact(30, 11, ps);
    expect_entries(sum(a, spread(fine, fine, bs), 2, -0.5), 2.0 * ea - 0.5 * exact(30, 30, bs));
    expect_entries(product(a, p), ea * ep);
    auto galerkin = product(p.conjugate_transposed(), a, p);
    expect_entries(galerkin, ep.adjoint() * ea * ep);
    galerkin.set_values(adjoint(p) * (3.0 * a) * p);
    expect_entries(galerkin, 3.0 * (ep.adjoint() * ea * ep));
    EXPECT_THAT([&] { product(p, a); }, fails_with("product"));
  };
  each(0.0);
  each(Z{});
}

TEST_F(GlobalAlgebra, NewValuesReachAllWhoShareTheMatrix) {
  const Partition rows = uneven(36);
  auto a = spread(rows, rows, grid_operator<double>(6));
  const LinearOperator<double> doubled = 2.0 * a;
  const auto entries = grid_operator<double>(6, 3);
  a.set_values(is_last() ? entries : Triplets<double>{});
  expect_entries(GlobalMatrix<double>::from_operator(doubled), 2.0 * exact(36, 36, entries));
  EXPECT_THAT([&] { a.set_values(is_last() ? Triplets<double>{{2, 35, 1}} : Triplets<double>{}); },
              fails_with("row 2"));
  expect_entries(a, exact(36, 36, entries));
}

TEST_F(GlobalAlgebra, SubmatricesKeepEachRanksOwn) {
  const Partition rows = uneven(40);
  const auto entries = random_triplets<double>(40, 40, 9);
  const auto every = [&](Index step) {
    std::vector<Index> own;
    for (Index i = 0; i < rows.size(); ++i) {
      if (rows.id(i) % step == 0) own.push_back(i);
    }
    return IndexMap(context, own, rows.size());
  };
  const DenseOracle all = exact(40, 40, entries);
  expect_entries(submatrix(spread(rows, rows, entries), every(2), every(5)),
                 DenseOracle::by_formula(20, 8, [&](Index i, Index j) { return all(2 * i, 5 * j); }));
}

class GlobalParts : public OnRanks {
 protected:
  /// Solves for a known x, and checks the error.
  template <class T>
  SolveResult expect_found(const LinearOperator<T>& a, const SolveOptions& options, double bound) const {
    DenseVector<T> known(context, a.rows());
    DenseVector<T> b(context, a.rows());
    DenseVector<T> x(context, a.rows());
    known.fill_random(3);
    a.apply(b, known);
    SolveResult result = solve(a, x, b, options);
    EXPECT_TRUE(result.converged()) << result.message;
    EXPECT_THAT(result.notes, without_fallback());
    EXPECT_LE(x.axpy_norm2(known, -1), bound * known.norm2());
    return result;
  }
};

TEST_F(GlobalParts, TakeTheIterationsOfTheirNames) {
  const auto a = make_global_problem(context, "rough:20");
  const auto serial = make_problem(host, "rough:20");
  using enum Preconditioner;
  for (const auto& [kind, part] : {std::pair{chebyshev, precond::chebyshev(a)},
                                   {ilu0, precond::ilu0(a)},
                                   {multigrid, precond::multigrid(a)}})
    EXPECT_NEAR(expect_solved(a, serial, {.user_preconditioner = part}),
                expect_solved(a, serial, {.preconditioner = kind}), 1);
}

TEST_F(GlobalParts, AGridOfDistributedBlocksHasEntries) {
  const Partition rows = uneven(900);
  const auto k = spread(rows, rows, grid_operator<double>(30));
  const auto one = identity_operator<double>(context, rows.size());
  const BlockOperator<double> coupled({{0, 0, k}, {0, 1, 0.01 * one}, {1, 0, 0.01 * one}, {1, 1, k}});
  const double bound = 800 * 1e-8;  // the eigenvalues lie between 0.01 and 8
  const SolveResult chosen = expect_found(coupled, {}, bound);
  EXPECT_EQ(chosen.preconditioner, Preconditioner::multigrid);
  EXPECT_LE(chosen.iterations, 30);
  const auto cycle = precond::multigrid(k);
  EXPECT_LE(
      expect_found(coupled, {.user_preconditioner = precond::block_diagonal(cycle, cycle)}, bound).iterations,
      25);
  const SolveOptions substituting{
      .method = Method::gmres,
      .user_preconditioner = precond::block_triangular(coupled, Uplo::lower, {cycle, cycle})};
  EXPECT_LE(expect_found(coupled, substituting, bound).iterations, 25);
  EXPECT_LE(expect_found(matrix_free(k), {.preconditioner_matrix = k}, bound).iterations, 20);
}

class GlobalDirect : public GlobalParts {
 protected:
  void SetUp() override {
    if (LAFEM_HAS_PARALLEL_MUMPS == 0) GTEST_SKIP() << "lafem was built without MUMPS's MPI build";
    GlobalParts::SetUp();
  }
};

TEST_F(GlobalDirect, FactorsEveryKindOfMatrix) {
  const auto each = [&]<class T>(T) {
    const Partition rows = uneven(400, std::is_same_v<T, Z> ? 0 : 1);
    for (const auto& entries : {grid_operator<T>(20), grid_operator<T>(20, 0, -1), grid_operator<T>(20, 3)}) {
      for (const auto& [precision, ordering] : {std::pair{Precision::full, Ordering::minimum_degree},
                                                {Precision::single, Ordering::nested_dissection}}) {
        // The condition numbers are below 470; b has up to 5 roundings, and the backward error 2.
        const SolveResult result = expect_found(
            spread(rows, rows, entries),
            {.preconditioner = Preconditioner::direct, .precision = precision, .direct = {ordering}},
            470 * 7 * double_roundoff);
        EXPECT_EQ(result.precision, precision);
      }
    }
  };
  each(0.0);
  each(Z{});
}

TEST_F(GlobalDirect, RefreshesAndTakesManyRightHandSides) {
  const Partition rows = uneven(400);
  auto a = spread(rows, rows, grid_operator<double>(20, 1));
  Solver<double> solver(a, {.preconditioner = Preconditioner::direct});
  a.set_values(is_last() ? grid_operator<double>(20, 3) : Triplets<double>{});
  solver.refresh(a);
  MultiVector<double> known(context, rows.size(), 3);
  MultiVector<double> b(context, rows.size(), 3);
  MultiVector<double> x(context, rows.size(), 3);
  for (int j = 0; j < 3; ++j) known.vector(j).fill_random(j);
  a.apply(b, known);
  for (const SolveResult& result : solver.solve(x, b)) EXPECT_LE(result.iterations, 3);
  for (int j = 0; j < 3; ++j)
    EXPECT_LE(x.vector(j).axpy_norm2(known.vector(j), -1),
              180 * 7 * double_roundoff * known.vector(j).norm2());
}

TEST_F(GlobalDirect, AllRanksLearnOfAFault) {
  const Partition rows = uneven(100);
  const auto floating = spread(rows, rows, grid_operator<double>(10, 0, 0, true));
  EXPECT_THAT([&] { precond::direct(floating); }, fails_with<PivotError>("null pivot"));
  const auto indefinite = spread(rows, rows, grid_operator<double>(10, 0, -1.03));
  const DirectOptions tight{.memory_limit = 1000};
  EXPECT_THAT([&] { precond::direct(indefinite, {.direct = tight}); },
              fails_with<ResourceError>("its limit is"));
  DenseVector<double> x(context, rows.size());
  const SolveResult result =
      solve(indefinite, x, indefinite.row_sums(), {.multigrid = {.coarse_rows = 5}, .direct = tight});
  EXPECT_TRUE(result.converged());
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("direct cannot be used")));
}

}  // namespace
}  // namespace lafem::test
