#include "global/ranks_fixture.hpp"

#include <map>
#include <set>

namespace lafem::test {
namespace {

/// Bilinear cells on an n x n grid, dealt to the ranks in patches. Ids have wide gaps, and nodes come as they
/// are met.
class Gates : public OnRanks {
 protected:
  static constexpr Index n = 24;
  static constexpr Index id_step = Index{1} << 35;

  static std::array<Index, 4> corners(Index cell) {
    const Index first = cell / n * (n + 1) + cell % n;
    return {first + n + 2, first + n + 1, first, first + 1};
  }
  int rank_of(Index cell) const {
    return static_cast<int>((cell % n / 5 + 2 * (cell / n / 7)) % comm.size());
  }

  /// Of the nodes of a rank's cells; of all, with no rank.
  Triplets<double> stiffness(const std::function<Index(Index)>& number, std::optional<int> rank) const {
    Triplets<double> entries;
    for (Index cell = 0; cell < n * n; ++cell) {
      for (int k = 0; k < 16 && rank_of(cell) == rank.value_or(rank_of(cell)); ++k)
        entries.push_back({number(corners(cell)[k / 4]), number(corners(cell)[k % 4]),
                           k / 4 == k % 4 ? 4 : (k / 4 % 2 == k % 2 ? -2 : -1.0)});
    }
    return entries;
  }

  Gates() {
    for (Index cell = 0; cell < n * n; ++cell) {
      for (const Index node : corners(cell)) {
        if (rank_of(cell) == comm.rank() && local_of.emplace(node, nodes.size()).second)
          nodes.push_back(node);
      }
    }
    for (const Index node : nodes) ids.push_back(node * id_step);
  }

  GlobalMatrix<double> assembled(const Gate& gate) const {
    return gate.distributed(SparseMatrixCSR<double>::from_triplets(
        context.local(), gate.size(), gate.size(),
        stiffness([&](Index node) { return local_of.at(node); }, comm.rank())));
  }

  std::map<Index, Index> local_of;
  std::vector<Index> nodes;
  std::vector<Index> ids;
};

TEST_F(Gates, SumAndAverageTheCopiesWithTheSameBits) {
  const Gate gate(context, ids, 2);
  std::map<Index, std::set<int>> holders;
  for (Index k = 0; k < 4 * n * n; ++k) holders[corners(k / 4)[k % 4]].insert(rank_of(k / 4));
  const auto term = [&](Index i, int rank) {
    return float(std::sin(double(2 * nodes[i / 2] + i % 2 + 1000 * rank)));
  };
  const auto sum = [&](Index i) {
    Exact all;
    for (const int rank : holders[nodes[i / 2]]) all += term(i, rank);
    return all;
  };
  std::vector<float> own(gate.size());
  for (Index i = 0; i < gate.size(); ++i) own[i] = term(i, comm.rank());

  DenseVector<float> x(context.local(), own);
  gate.sync_0(x);
  const std::vector<float> summed = x.to_vector();
  EXPECT_TRUE(matches(summed, 3, sum));
  EXPECT_EQ(gate.local(gate.distributed(x)).to_vector(), summed);
  gate.sync_1(x);
  EXPECT_EQ(x.to_vector(), summed);

  DenseVector<float> y(context.local(), own);
  gate.sync_1(y);
  const std::vector<float> means = y.to_vector();
  for (Index i = 0; i < gate.size(); ++i)
    EXPECT_TRUE(is_within(means[i], sum(i) * (1.0 / double(holders[nodes[i / 2]].size())),
                          8 * 0x1p-24 * sum(i).scale));

  auto fixed = DenseVector<float>(context.local(), own).convert<Fixed16>();
  gate.sync_0(fixed);
  EXPECT_THAT(fixed.to_vector(), testing::Pointwise(testing::FloatNear(8 * 1.6e-5), summed));
  y.fill(1.0);
  EXPECT_EQ(gate.dot(y, y), 2 * (n + 1) * (n + 1));
  EXPECT_EQ(std::ssize(gate.mirrors()), comm.size() - 1);
}

TEST_F(Gates, LocalMatricesAddUpAndFiltersWorkAcrossRanks) {
  const Gate gate(context, ids);
  const auto a = assembled(gate);
  const auto serial = SparseMatrixCSR<double>::from_triplets(host, (n + 1) * (n + 1), (n + 1) * (n + 1),
                                                             stiffness(std::identity{}, {}));
  const auto gathered = a.gather();
  if (comm.rank() == 0) {
    EXPECT_EQ(dense_entries(gathered), dense_entries(serial));
  }

  // x + 2 y is harmonic, also on the grid.
  const auto linear = [](Index node) {
    const Index y = node / (n + 1);
    return double(node % (n + 1) + 2 * y);
  };
  std::vector<Index> places;
  std::vector<double> values;
  for (Index i = 0; i < gate.size(); ++i) {
    if (gate.own_place(i) < 0 || (nodes[i] % (n + 1) % n != 0 && nodes[i] / (n + 1) % n != 0)) continue;
    places.push_back(gate.own_place(i));
    values.push_back(linear(nodes[i]));
  }
  DenseVector<double> x(context, a.rows());
  DenseVector<double> b(context, a.rows());
  const SolveResult result =
      solve(a, x, b, {.tolerance = 1e-12, .filter = UnitFilter(context, a.rows(), places, values)});
  EXPECT_TRUE(result.converged() && result.iterations < 30) << result.iterations << result.message;
  for (Index i = 0; const double value : gate.local(x).to_vector())
    EXPECT_NEAR(value, linear(nodes[i++]), 1e-7);

  DenseVector<double> ones(context, a.rows());
  ones.fill(1.0);
  b.fill_random();
  EXPECT_TRUE(solve(a, x, b, {.filter = MeanFilter(ones, ones, 3)}).converged());
  EXPECT_NEAR(x.sum() / double(serial.rows()), 3, 1e-6);
  EXPECT_THAT(solve(a, x, b).message, testing::HasSubstr("non-zero mean"));
}

}  // namespace
}  // namespace lafem::test
