#include "support/sparse_fixture.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

ExactEntries operator*(const ExactEntries& a, const ExactEntries& b) {
  ExactEntries c;
  for (const auto& [place, left] : a) {
    for (auto right = b.lower_bound({place.second, 0});
         right != b.end() && right->first.first == place.second; ++right)
      c[{place.first, right->first.second}] += left * right->second;
  }
  return c;
}

template <class T>
class SparseAlgebra : public SparseFixture<T> {};
TYPED_TEST_SUITE(SparseAlgebra, TwoFormats, FormatName);

TYPED_TEST(SparseAlgebra, ProductsMatchTheOracleForAnyRowLength) {
  using T = TypeParam;
  for (const auto& [longest, other, one_full] : {std::tuple{3, 3, false},
                                                 {20, 9, false},
                                                 {70, 1, false},
                                                 {200, 3, false},
                                                 {6, 30, false},
                                                 {4, 40, true},
                                                 {0, 3, false}}) {
    const auto a = this->random(120, 601, longest, one_full);
    const auto b = this->random(601, 1003, other, one_full);
    const ExactEntries exact = exact_entries(a) * exact_entries(b);
    auto c = product(a, b);
    ASSERT_TRUE(has_entries(c, one_full ? 601 : longest, exact)) << longest;
    const std::vector<T> first = c.values().to_vector();
    const Threads threads(3);
    c.values().fill(not_a_number);
    assign_product(c, a, b);
    EXPECT_TRUE(same_bits(c.values().to_vector(), first));
  }
}

TYPED_TEST(SparseAlgebra, ProductsReachEveryRowAmongManyOfUnevenLength) {
  using Matrix = SparseMatrixCSR<TypeParam>;
  constexpr Index rows = 600'000;
  constexpr int columns = 300;
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> indices;
  for (Index row = 0; row < rows; ++row) {
    const Index length = row % 400 < 3 ? row % 293 : row % 4;
    for (int k = 0; k < length; ++k) indices.push_back(static_cast<int>(row % 7) + k);
    offsets.push_back(std::ssize(indices));
  }
  const auto values = random_entries<TypeParam>(std::ssize(indices), 1);
  Triplets<TypeParam> ones;
  for (Index k = 0; k < columns; ++k) ones.push_back({k, k, TypeParam(1)});
  const Matrix c = product(Matrix::from_arrays(this->context, rows, columns, offsets, indices, values),
                           Matrix::from_triplets(this->context, columns, columns, ones))
                       .clone(Context(Backend::generic));
  ASSERT_EQ(c.nonzeros(), std::ssize(indices));
  EXPECT_TRUE(std::equal(indices.begin(), indices.end(), c.column_indices()));
  EXPECT_EQ(c.values().to_vector(), values);
}

TYPED_TEST(SparseAlgebra, GalerkinProductsTakeNewValues) {
  auto a = make_problem(this->context, "rough:5").template convert<TypeParam>();
  const auto p = this->random(125, 20, 3);
  const auto r = p.conjugate_transposed();
  GalerkinProduct rap(r, a, p);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(
        has_entries(rap.matrix(), 27 + 125, exact_entries(r) * (exact_entries(a) * exact_entries(p))));
    a.values().fill_random(round);
    rap.update(r, a, p);
  }
}

TYPED_TEST(SparseAlgebra, SumsTransposesAndScalingsMatchTheOracle) {
  using T = TypeParam;
  auto a = this->random(3000, 211, 9, true);
  const auto b = this->random(3000, 211, 4);
  const auto alpha = entry<Number<T>>({0.7, 0.2});
  const auto left = random_entries<T>(3000, 5);
  const auto right = random_entries<T>(211, 6);
  ExactEntries total = exact_entries(b);
  ExactEntries turned;
  ExactEntries adjoint;
  ExactEntries scaled;
  std::vector<Exact> sums(3000);
  for (const auto& [place, value] : exact_entries(a)) {
    total[place] += alpha * value;
    adjoint[{place.second, place.first}] = (turned[{place.second, place.first}] = value).conj();
    scaled[place] = left[place.first] * value * right[place.second];
    sums[place.first] += value;
  }
  auto c = sum(a, b, alpha);
  EXPECT_TRUE(has_entries(c, 3, total));
  assign(c, b);
  assign_sum(c, a, c, alpha);
  EXPECT_TRUE(has_entries(c, 3, total));

  auto t = a.transposed();
  EXPECT_TRUE(has_entries(t, 0, turned));
  assign(t, a, Op::conjugate_transpose);
  EXPECT_TRUE(has_entries(t, 0, adjoint));
  EXPECT_TRUE(has_entries(a.conjugate_transposed(), 0, adjoint));
  EXPECT_TRUE(matches(a.row_sums().to_vector(), 211, [&](Index i) { return sums[i]; }));
  a.scale_rows(DenseVector<T>(this->context, left));
  a.scale_columns(DenseVector<T>(this->context, right));
  EXPECT_TRUE(has_entries(a, 5, scaled));
}

TYPED_TEST(SparseAlgebra, ARefusalLeavesTheResultAsItWas) {
  const auto a = this->make(2, 2, {{0, 0, 2}, {1, 0, 3}, {1, 1, 1}});
  auto c = this->make(2, 2, {{0, 0, 7}, {1, 1, 8}});
  EXPECT_THAT([&] { assign_product(c, a, a); }, fails_with("row 1", "outside"));
  EXPECT_THAT([&] { assign_sum(c, c, a); }, fails_with("row 1 of B", "outside"));
  EXPECT_THAT([&] { assign(c, a, Op::transpose); }, fails_with("row 1 of A", "outside"));
  EXPECT_THAT([&] { product(a, this->make(3, 2, {})); }, fails_with("2 x 2", "3 x 2"));
  EXPECT_THAT([&] { sum(a, this->make(3, 2, {})); }, fails_with("2 x 2", "3 x 2"));
  EXPECT_THAT([&] { sum(a, a.clone(this->host)); }, fails_with("different contexts"));
  EXPECT_THAT([&] { c.scale_rows(c.values()); }, fails_with("overlap"));
  EXPECT_THAT([&] { c.permuted(IndexMap(this->context, std::vector{0, 0}, 2)); },
              fails_with("not permutations"));
  EXPECT_EQ(c.values().to_vector(), (std::vector<TypeParam>{7, 8}));
}

TYPED_TEST(SparseAlgebra, PermutationsAgreeWithThoseOfVectors) {
  const auto a = this->make(2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const auto b = a.permuted(IndexMap(this->context, std::vector{1, 0}, 2),
                            IndexMap(this->context, std::vector{2, 0, 1}, 3));
  EXPECT_TRUE(has_entries(b, 0, {{{0, 2}, 3.0}, {{1, 0}, 2.0}, {{1, 1}, 1.0}}));
}

class Ordering : public SparseFixture<double> {};

TEST_F(Ordering, BringsEntriesNearTheDiagonal) {
  const auto bandwidth = [](const SparseMatrixCSR<double>& a) {
    Index widest = 0;
    for (const auto& entry : a.permuted(reverse_cuthill_mckee(a)).to_triplets())
      widest = std::max(widest, std::abs(entry.row - entry.column));
    return widest;
  };
  EXPECT_LE(bandwidth(make_problem(context, "tets:16")), 2 * 16 * 16);

  // Two paths, stored one way only, and lone nodes.
  Triplets<double> entries;
  for (Index i = 0; i < 90; ++i) {
    if (i != 40) entries.push_back({(i * 37 + 5) % 101, ((i + 1) * 37 + 5) % 101, 1});
  }
  EXPECT_EQ(bandwidth(make(101, 101, entries)), 1);
  EXPECT_EQ(bandwidth(make(0, 0, {})), 0);
}

template <class T>
class Coupled : public SparseFixture<T> {};
TYPED_TEST_SUITE(Coupled, TwoFormats, FormatName);

TYPED_TEST(Coupled, OperatorsNestAndTakeAnyFormat) {
  using T = TypeParam;
  const auto a = this->random(30, 30, 5);
  const auto b = this->random(60, 11, 3);
  const auto factor = entry<Number<T>>({-2, 4});
  const BlockOperator<T> velocity({{0, 0, SparseMatrixSELL<T>(a)}, {1, 1, SparseMatrixBCSR<T>(a, 3)}});
  const BlockOperator<T> saddle(
      {{1, 0, b, Op::conjugate_transpose, factor}, {0, 0, velocity}, {0, 1, SparseMatrixCSCR<T>(b)}});
  EXPECT_EQ(saddle.row_sizes(), (std::vector<Index>{60, 11}));

  Triplets<T> entries;
  for (const auto& [i, j, value] : a.to_triplets())
    entries.insert(entries.end(), {{i, j, value}, {i + 30, j + 30, value}});
  for (const auto& [i, j, value] : b.to_triplets())
    entries.insert(entries.end(),
                   {{i, j + 60, value}, {j + 60, i, T(factor) * entry<T>(std::conj(Z(value)))}});
  expect_products(saddle, entries);
  EXPECT_LE(sum(saddle.to_csr(), this->make(71, 71, entries), 1, -1).values().norm_max(), 40 * roundoff<T>);

  const LinearOperator<T> free(this->context, 71, 71,
                               [&](DenseVector<T>& y, const DenseVector<T>& x) { saddle.apply(y, x); });
  expect_products(BlockOperator<T>({{0, 0, free}}), entries, false);
  EXPECT_THAT([&] { free.diagonal(); }, fails_with("matrix-free"));

  EXPECT_THAT([&] { BlockOperator<T>({{0, 0, a}, {0, 1, b}}); }, fails_with("block (0, 1) has 60 rows"));
  EXPECT_THAT([&] { BlockOperator<T>({{0, 0, a}, {0, 0, a}}); }, fails_with("two blocks at (0, 0)"));
  EXPECT_THAT([&] { BlockOperator<T>({{1, 0, a}, {1, 1, a}}); }, fails_with("row 0", "no block"));
}

TYPED_TEST(Coupled, SolversTakeBlockOperatorsAndVectors) {
  using T = TypeParam;
  const auto a = make_problem(this->context, "rough:4").template convert<T>();
  const BlockOperator<T> system({{0, 0, a, Op::none, 3}, {0, 1, a}, {1, 0, a}, {1, 1, a}});
  BlockVector<T> x(this->context, system.column_sizes());
  BlockVector<T> b = x.clone();
  b.block(1).fill_random(1);
  ASSERT_TRUE(solve(system, x, b, {.tolerance = 1e-5}).converged());
  EXPECT_LE(exact_residual(system.to_csr(), x, b), 1e-5);
}

TYPED_TEST(Coupled, StructuredVectorsAreViewsOfOne) {
  using T = TypeParam;
  using Values = std::vector<T>;
  BlockVector<T> all(DenseVector<T>(this->context, {1, 2, 3, 4, 5}), {4, 0, 1});
  DenseVectorBlocked<T> velocity(all.block(0), 2);
  velocity.block(1).fill(7);
  EXPECT_EQ(velocity.component(1).to_vector(), (Values{2, 7}));
  EXPECT_EQ(all.to_vector(), (Values{1, 2, 7, 7, 5}));
  EXPECT_THAT([&] { all.block(3); }, fails_with("no number 3 among 3"));
  EXPECT_THAT([&] { DenseVectorBlocked<T>(all.block(0), 3); }, fails_with("cover 3 entries", "has 4"));

  SparseVector<T> loads(this->context, 5, std::vector{4, 1, 4}, Values{1, 2, 3});
  loads.set(1, entry<T>({2, 1}));
  EXPECT_EQ(loads.to_dense().to_vector(), (Values{0, entry<T>({2, 1}), 0, 0, 4}));
  EXPECT_EQ(loads.dot(all), entry<Number<T>>({24, -2}));
  loads.add_to(all, 2);
  EXPECT_EQ(std::pair(all.get(4), loads.get(2)), std::pair(T(13), T(0)));
  EXPECT_THAT([&] { loads.set(2, 1); }, fails_with("no entry at 2"));
  EXPECT_THAT([&] { SparseVector<T>(this->context, 5, std::vector{0, 5}, Values{1, 2}); },
              fails_with("index 5, at place 1"));
}

}  // namespace
}  // namespace lafem::test
