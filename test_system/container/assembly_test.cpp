#include "support/sparse_fixture.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

/// Elements of nearby nodes. One node is in every tenth, and the last five are in none.
std::vector<int> random_mesh(Index nodes, Index count, int per_element, bool repeats) {
  std::mt19937 generator(per_element);
  std::vector<int> list;
  for (Index e = 0; e < count; ++e) {
    const auto start = generator();
    for (int k = 0; k < per_element; ++k)
      list.push_back(int(1 + (start + (repeats ? generator() % 4 : 3UL * (per_element - k))) % (nodes - 6)));
    if (e % 10 == 0) list.back() = 0;
  }
  return list;
}

template <class T>
void add_exactly(ExactEntries& entries, const std::vector<int>& rows, int m, const std::vector<int>& columns,
                 int n, int side, const std::vector<T>& matrices) {
  for (Index k = 0; k < std::ssize(matrices); ++k) {
    const Index e = k / (m * n * side * side);
    const Index i = k % (m * side);
    const Index j = k / (m * side) % (n * side);
    entries[{rows[e * m + i / side] * side + i % side, columns[e * n + j / side] * side + j % side}] +=
        matrices[k];
  }
}

template <class T>
class Assembly : public SparseFixture<T> {};
TYPED_TEST_SUITE(Assembly, TwoFormats, FormatName);

TYPED_TEST(Assembly, MixedMeshesMatchTheOracleInSingleEntriesAndBlocks) {
  using T = TypeParam;
  constexpr Index nodes = 306;
  for (const int side : {1, 3}) {
    std::vector<Elements> batches;
    std::vector<DenseVector<T>> matrices;
    ExactEntries exact;
    for (const auto& [count, n, repeats] : {std::tuple{3000 / side / side, 3, false},
                                            {40, 8, false},
                                            {30, 4, true},
                                            {2, 23, false},
                                            {0, 2, false}}) {
      const auto list = random_mesh(nodes, count, n, repeats);
      const auto entries = random_entries<T>(count * n * n * side * side, n);
      batches.emplace_back(this->context, nodes, n, list);
      matrices.emplace_back(this->context, entries);
      add_exactly(exact, list, n, list, n, side, entries);
    }
    const auto assembled = [&](auto a) {
      for (std::size_t k = 0; k < batches.size(); ++k) Assembler<T>(a, batches[k]).add(matrices[k]);
      return a.to_csr();
    };
    EXPECT_TRUE(has_entries(side == 1 ? assembled(SparseMatrixCSR<T>::from_elements(batches))
                                      : assembled(SparseMatrixBCSR<T>::from_elements(batches, side)),
                            330, exact));
  }
}

TYPED_TEST(Assembly, RowsAndColumnsMayHaveSpacesOfTheirOwn) {
  using T = TypeParam;
  const auto pressure = random_mesh(50, 70, 3, false);
  const auto velocity = random_mesh(200, 70, 6, false);
  const Elements rows(this->context, 50, 3, pressure);
  const Elements columns(this->context, 200, 6, velocity);
  const auto entries = random_entries<T>(70 * 18, 1);
  auto a = SparseMatrixCSR<T>::from_elements({rows}, {columns});
  const Assembler<T> assembler(a, rows, columns);
  const MatrixBatch<T> batch(DenseVector<T>(this->context, entries), 70, 3, 6);
  assembler.add(batch, 5);
  a.values().fill(0);
  assembler.add(batch, -2);
  a.values().scale(a.values(), -0.5);
  ExactEntries exact;
  add_exactly(exact, pressure, 3, velocity, 6, 1, entries);
  EXPECT_TRUE(has_entries(a, 70, exact));
}

TYPED_TEST(Assembly, TheBitsDependOnNeitherThreadsNorBatches) {
  using T = TypeParam;
  constexpr Index nodes = 3006;
  constexpr Index count = 9000;
  const auto list = random_mesh(nodes, count, 4, false);
  const auto loads = random_entries<T>(count * 8, 2);
  const DenseVector<T> matrices(this->context, random_entries<T>(count * 16, 1));
  const DenseVector<T> vectors(this->context, loads);
  const auto assembled = [&](int threads, Index batch) {
    const Threads chosen(threads);
    auto a = SparseMatrixCSR<T>::from_elements({Elements(this->context, nodes, 4, list)});
    DenseVectorBlocked<T> b(this->context, nodes, 2);
    for (Index first = 0; first < count; first += batch) {
      const Elements some(this->context, nodes, 4, {list.data() + 4 * first, 4 * batch});
      Assembler<T>(a, some).add(matrices.range(16 * first, 16 * batch));
      add_element_vectors(b, some, vectors.range(8 * first, 8 * batch));
    }
    return std::pair(a.values().to_vector(), b.to_vector());
  };
  const auto whole = assembled(1, count);
  EXPECT_EQ(assembled(3, count / 3), whole);
  std::vector<Exact> exact(2 * nodes);
  for (Index k = 0; k < count * 8; ++k) exact[2 * list[k / 2] + k % 2] += loads[k];
  EXPECT_TRUE(matches(whole.second, 900, [&](Index i) { return exact[i]; }));
}

TYPED_TEST(Assembly, BadElementsAreNamedAndChangeNothing) {
  using T = TypeParam;
  using Ints = std::vector<int>;
  const Elements line(this->context, 3, 2, Ints{0, 1, 1, 2});
  auto a = SparseMatrixCSR<T>::from_elements({line});
  const Assembler<T> assembler(a, line);
  assembler.add(DenseVector<T>(this->context, {1, 2, 3, 4, 10, 20, 30, 40}));
  EXPECT_THAT([&] { Assembler<T>(a, Elements(this->context, 3, 2, Ints{0, 1, 2, 0})); },
              fails_with("element 1", "nodes 2 and 0", "outside"));
  EXPECT_THAT([&] { Assembler<T>(a, Elements(this->context, 4, 2, Ints{})); }, fails_with("4 x 4", "3 x 3"));
  EXPECT_THAT([&] { Elements(this->context, 3, 2, Ints{0, 1, 3, 0}); }, fails_with("element 1", "node 3"));
  EXPECT_THAT([&] { Elements(this->context, 3, 2, Ints{0, 1, 2}); }, fails_with("3 node numbers"));
  EXPECT_THAT([&] { assembler.add(MatrixBatch<T>(this->context, 2, 1, 4)); }, fails_with("2 x 2", "1 x 4"));
  EXPECT_THAT([&] { assembler.add(DenseVector<T>(this->context, 7)); }, fails_with("7 entries"));
  DenseVector<T> b(this->context, 3);
  EXPECT_THAT([&] { add_element_vectors(b, line, b.clone()); }, fails_with("3 entries"));
  EXPECT_EQ(dense_entries(a), (std::vector<T>{1, 2, 0, 3, 14, 20, 0, 30, 40}));
}

using Integrals = OnBackend;

TEST_F(Integrals, MatchThoseByHandOnALineAndATriangleInSpace) {
  const DenseVector<double> points(context, {1, 1, 1, 1, 4, 5, 3, 1, 1});  // legs of 5 and 2 at a right angle
  const DenseVector<double> six(context, std::vector{6.0});
  const auto near = [](const std::vector<double>& expected) {
    return testing::Pointwise(testing::DoubleNear(1e-14), expected);
  };
  const ReferenceElement trapezoid{1, {0.5, 0.5}, {1, 0, 0, 1}, {-1, 1, -1, 1}};
  const Integrator line(Elements(context, 3, 2, std::vector{1, 0}), points, trapezoid);
  EXPECT_THAT(line.mass(six).to_vector(), near({15, 0, 0, 15}));
  EXPECT_THAT(line.load(DenseVector<double>(context, {2, 4})).to_vector(), near({5, 10}));
  EXPECT_THAT(line.diffusion(six).to_vector(), near({1.2, -1.2, -1.2, 1.2}));

  const ReferenceElement centroid{2, {0.5}, {1 / 3.0, 1 / 3.0, 1 / 3.0}, {-1, -1, 1, 0, 0, 1}};
  const Elements triangle(context, 3, 3, std::vector{0, 2, 1});
  EXPECT_THAT(Integrator(triangle, points, centroid).diffusion(six).to_vector(),
              near({8.7, -7.5, -1.2, -7.5, 7.5, 0, -1.2, 0, 1.2}));
  EXPECT_THAT([&] { line.load(points); }, fails_with("9 values", "2 points"));
  EXPECT_THAT([&] { Integrator(triangle, points, trapezoid); }, fails_with("do not describe 3 nodes"));
}

}  // namespace
}  // namespace lafem::test
