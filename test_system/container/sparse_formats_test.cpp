#include "support/sparse_fixture.hpp"
#include "support/threads.hpp"

#include <functional>

namespace lafem::test {
namespace {

template <class T>
using Conversion = std::function<LinearOperator<T>(const SparseMatrixCSR<T>&)>;

/// Every format that holds the values exactly.
template <class T>
std::vector<std::pair<const char*, Conversion<T>>> conversions() {
  using Csr = SparseMatrixCSR<T>;
  return {{"CSR", [](const Csr& a) { return a.clone(); }},
          {"SELL", [](const Csr& a) { return SparseMatrixSELL<T>(a).clone(); }},
          {"CSCR", [](const Csr& a) { return SparseMatrixCSCR<T>(a).clone(); }},
          {"banded", [](const Csr& a) { return SparseMatrixBanded<T>(a).clone(); }},
          {"BCSR", [](const Csr& a) { return SparseMatrixBCSR<T>(a, 2).clone(); }}};
}

template <class T>
class SparseFormats : public SparseFixture<T> {};
TYPED_TEST_SUITE(SparseFormats, ArithmeticFormats, FormatName);

TYPED_TEST(SparseFormats, MatchTheOracle) {
  using T = TypeParam;
  for (const auto& a :
       {make_problem(this->context, "rough:6").template convert<T>(), this->random(302, 302, 9, true),
        this->random(70, 200, 40), this->random(200, 2, 1)}) {
    for (const auto& [name, convert] : conversions<T>()) {
      SCOPED_TRACE(testing::Message() << name << ' ' << a.rows());
      const LinearOperator<T> converted = convert(a);
      expect_products(converted, a.to_triplets());
      EXPECT_EQ(dense_entries(converted.to_csr()), dense_entries(a));
      EXPECT_EQ(converted.diagonal().get(1), a.get(1, 1));
    }
  }
}

TYPED_TEST(SparseFormats, BlocksOfEverySideMatchTheOracle) {
  using T = TypeParam;
  for (const int side : {2, 3, 4, 5, 6}) {
    const auto a = this->random(41 * side, 83 * side, 12, true);
    const SparseMatrixBCSR<T> blocked(a, side);
    expect_products(blocked, a.to_triplets());
    EXPECT_EQ(blocked.to_csr().nonzeros(), blocked.block_count() * side * side);
  }
}

TYPED_TEST(SparseFormats, SlicesOfEveryKindAndLongRowsMatchTheOracle) {
  using T = TypeParam;
  for (const auto& a : {this->random(150, 70001, 20), this->random(333, 9001, 5, true),
                        make_problem(this->context, "laplace7:13").template convert<T>()}) {
    const SparseMatrixSELL<T> sell(a);
    expect_products(sell, a.to_triplets(), false);
    EXPECT_TRUE(has_entries(sell.to_csr(), 0, exact_entries(a)));
  }
}

template <class T>
class SparseFaults : public SparseFixture<T> {};
TYPED_TEST_SUITE(SparseFaults, TwoFormats, FormatName);

TYPED_TEST(SparseFaults, AreMetInEveryFormat) {
  using T = TypeParam;
  using Values = std::vector<T>;
  auto formats = conversions<T>();
  if constexpr (std::is_same_v<T, double>) {
    for (const Format values : {Format::float32, Format::half, Format::bfloat16, Format::fixed16})
      formats.emplace_back("narrow SELL",
                           [=](const SparseMatrixCSR<T>& a) { return SparseMatrixSELL<T>(a, values); });
  }
  for (const auto& format : formats) {
    SCOPED_TRACE(format.first);
    const auto times = [&](Index rows, Index columns, const Triplets<T>& entries, double x_value,
                           double y_value, double alpha, double beta) {
      DenseVector<T> x(this->context, columns);
      DenseVector<T> y(this->context, rows);
      x.fill(x_value);
      y.fill(y_value);
      format.second(this->make(rows, columns, entries)).apply(y, x, alpha, beta);
      return y.to_vector();
    };
    EXPECT_EQ(times(2, 0, {}, 1, 3, 5, 2), (Values{6, 6}));
    EXPECT_EQ(times(0, 2, {}, 1, 3, 5, 2), Values{});
    EXPECT_EQ(times(2, 2, {}, 1, 3, 5, 2), (Values{6, 6}));
    EXPECT_EQ(times(4, 2, {{1, 1, 1}}, 1, 3, 5, 2), (Values{6, 11, 6, 6}));
    EXPECT_EQ(times(2, 2, {{0, 1, 1}, {0, 0, 2}, {0, 0, 3.5}}, 1, not_a_number, 1, 0), (Values{6.5, 0}));
    EXPECT_TRUE(matches(times(2, 2, {{0, 0, 2}, {1, 0, 2}}, 1e20, 1, 1e-17, 1), 5,
                        [](Index) { return Exact(2001.0); }));

    const LinearOperator<T> a = format.second(this->make(2, 4, {{0, 1, 1}}));
    DenseVector<T> x(this->context, 4);
    auto y = x.range(0, 2);
    EXPECT_THAT([&] { a.apply(x, y); }, fails_with("2 x 4", "size 2"));
    EXPECT_THAT([&] { a.apply(y, x); }, fails_with("overlaps"));
    EXPECT_THAT([&] { a.apply(y, x.clone(this->host)); }, fails_with("different contexts"));
  }
}

TYPED_TEST(SparseFaults, BlocksAndBandsAreCheckedAndLaidOutAsDocumented) {
  using T = TypeParam;
  using Ints = std::vector<int>;
  const std::vector<T> values{1, 2, 3, 4, 5, 6, 7, 8, 10, 0, 0, 0};
  const auto blocks = [&](const Ints& offsets, const Ints& columns, int side = 2) {
    return SparseMatrixBCSR<T>::from_arrays(this->context, 2, 2, side, offsets, columns, values);
  };
  auto a = blocks({0, 3, 3}, {1, 0, 1});
  EXPECT_EQ(a.values().to_vector(), (std::vector<T>{5, 6, 7, 8, 11, 2, 3, 4}));
  a.set(1, 2, 9);
  a.scale_columns(DenseVector<T>(this->context, {1, 1, 2, 1}));
  EXPECT_EQ(std::tuple(a.get(0, 1), a.get(1, 2), a.get(3, 3)), std::tuple(T(6), T(18), T(0)));
  EXPECT_THAT([&] { a.set(2, 0, 1); }, fails_with("no entry at (2, 0)"));
  EXPECT_THAT([&] { blocks({0, 4, 3}, {1, 0, 1}); }, fails_with("fall from 4 to 3 in row 1"));
  EXPECT_THAT([&] { blocks({0, 1, 3}, {1, 0, 2}); }, fails_with("column 2 in row 1"));
  EXPECT_THAT([&] { blocks({0, 1, 3}, {1, 0, 1}, 3); }, fails_with("27 values"));
  EXPECT_THAT([&] { SparseMatrixBCSR<T>(this->make(7, 7, {}), 7); }, fails_with("between 2 and 6"));
  EXPECT_THAT([&] { SparseMatrixBCSR<T>(this->make(4, 6, {}), 3); }, fails_with("4 x 6"));

  SparseMatrixBanded<T> banded(this->context, 3, 3, {-1, 2});
  banded.values().fill(not_a_number);
  banded.band(0).range(1, 2).fill(2);
  banded.band(1).set(0, 5);
  EXPECT_EQ(banded.row_sums().to_vector(), (std::vector<T>{5, 2, 2}));
  EXPECT_THAT([&] { SparseMatrixBanded<T>(this->context, 3, 3, {0, 3}); }, fails_with("band 1", "outside"));
  EXPECT_THAT([&] { SparseMatrixBanded<T>(this->context, 3, 3, {1, 1}); }, fails_with("must rise"));
  EXPECT_EQ(SparseMatrixCSCR<T>(this->make(5, 2, {{3, 0, 1}, {1, 1, 1}})).stored_rows(),
            (std::vector<Index>{1, 3}));

  const auto taken = std::move(banded);
  EXPECT_EQ(std::pair(taken.rows(), banded.rows()), std::pair(3L, 0L));  // NOLINT(bugprone-use-after-move)
  EXPECT_THAT([&] { banded.row_sums(); }, fails_with("moved from"));
}

class Sell : public SparseFixture<double> {};

TEST_F(Sell, PaddingNeverSpreadsNaN) {
  const auto a = make_problem(context, "q1:11");
  DenseVector<double> x(context, a.rows());
  x.set(11 * 11 * 5 + 11 * 5,
        not_a_number);  // at the start of a line, which padded diagonals reach from the line before
  DenseVector<double> y(context, a.rows());
  for (const Format values : {Format::float64, Format::half}) {
    SparseMatrixSELL<double>(a, values).apply(y, x);
    EXPECT_EQ(std::ranges::count_if(y.to_vector(), is_nan<double>), 18);
  }
}

TEST_F(Sell, NarrowValuesKeepSymmetryAndRowSums) {
  for (const double spread : {0.0, 30.0}) {  // one scale for all, then one for each row and column
    auto a = make_problem(context, "rough:7");
    std::vector<double> scales(a.rows());
    for (Index i = 0; i < a.rows(); ++i) scales[i] = std::exp2(spread * double(i) / double(a.rows()));
    a.scale_rows(DenseVector<double>(context, scales));
    a.scale_columns(DenseVector<double>(context, scales));
    a = sum(a, a.transposed());
    const ExactEntries given = exact_entries(a);
    std::vector<double> largest(a.rows());
    for (const auto& [place, value] : given)
      largest[place.first] =
          std::max(largest[place.first], place.first != place.second ? value.magnitude() : 0);

    // Each error is relative to the entry, or to the largest of its row and column times up to 2^5 of slack
    // in the scale.
    for (const auto& [format, relative, absolute] : {std::tuple{Format::half, 0x1p-11, 0x1p-18},
                                                     {Format::bfloat16, 0x1p-8, 0.0},
                                                     {Format::fixed16, 0.0, 0x1p-10}}) {
      const SparseMatrixSELL<double> sell(a, format);
      ExactEntries stored = exact_entries(sell);
      std::vector<Exact> lost(a.rows());
      for (const auto& [place, value] : given) {
        const auto [i, j] = place;
        lost[i] += value - stored[place];
        ASSERT_EQ(stored[place].re, (stored[{j, i}].re));
        if (i == j) continue;
        ASSERT_TRUE(is_within(
            stored[place], value,
            (relative + 0x1p-24) * value.magnitude() + absolute * std::sqrt(largest[i] * largest[j])))
            << to_string(format);
      }
      for (Index i = 0; i < a.rows(); ++i)
        ASSERT_LE(lost[i].magnitude(), (0x1p-23 * stored[{i, i}].magnitude()));
      expect_products(sell, sell.to_csr().to_triplets());
      const SparseMatrixSELL<float> single(a.convert<float>(), format);
      expect_products(single, single.to_csr().to_triplets(), false);
    }
  }
}

TEST_F(Sell, NarrowValuesServeRectanglesLongRowsAndComplexMatrices) {
  const auto a = random(333, 9001, 5, true);
  for (const Format values : {Format::float32, Format::half}) {
    const SparseMatrixSELL<double> sell(a, values);
    expect_products(sell, sell.to_csr().to_triplets(), false);
    EXPECT_LE(sum(a, sell.to_csr(), 1, -1).values().norm_max(),
              2 * (values == Format::half ? 0x1p-11 : 0x1p-24));
  }
  const auto complex = SparseMatrixCSR<Z>::from_triplets(context, 90, 90, random_triplets<Z>(90, 90, 8));
  expect_products(SparseMatrixSELL<Z>(complex, Format::complex64),
                  complex.convert<C>().convert<Z>().to_triplets());
  EXPECT_THAT([&] { SparseMatrixSELL<Z>(complex, Format::half); }, fails_with("complex<double>", "Half"));
}

TEST_F(Sell, MovesFewerBytesThanCsr) {
  const auto per_entry = [](const SparseMatrixCSR<double>& a, Format values) {
    return double(SparseMatrixSELL<double>(a, values).bytes()) / double(a.nonzeros());
  };
  EXPECT_LT(per_entry(make_problem(context, "rough:32"), Format::float64), 9);
  EXPECT_LT(per_entry(make_problem(context, "rough:32"), Format::half), 3);
  const auto tets = make_problem(context, "tets:48");
  EXPECT_GT(per_entry(tets, Format::float64), 11);
  EXPECT_LT(per_entry(tets.permuted(reverse_cuthill_mckee(tets)), Format::float64), 11);
}

TEST_F(Sell, TakesNewValuesOrStaysAsItWas) {
  auto a = make(2, 2, {{0, 0, 1}, {1, 0, 2}});
  SparseMatrixSELL<double> sell(a, Format::float32);
  const LinearOperator<double> shared = sell;
  DenseVector<double> y(context, 2);
  const auto column_sums = [&] {
    shared.apply(y, DenseVector<double>(context, {1, 1}), 1, 0, Op::transpose);
    return y.to_vector();
  };
  EXPECT_EQ(column_sums(), (std::vector<double>{3, 0}));
  a.set(1, 0, 5);
  sell.set_values(a);
  EXPECT_THAT([&] { sell.set_values(make(2, 2, {{0, 0, 7}, {1, 1, 2}})); }, fails_with("differ in row 1"));
  a.set(1, 0, 1e39);
  EXPECT_THAT([&] { sell.set_values(a); }, fails_with("row 1", "float cannot hold"));
  EXPECT_THAT([&] { SparseMatrixSELL<double>(a, Format::half); }, fails_with("row 1", "Half cannot hold"));
  EXPECT_EQ(column_sums(), (std::vector<double>{6, 0}));
}

TEST_F(Sell, GivesTheSameBitsOnAnyThreads) {
  const auto a = random(20000, 20000, 12, true);
  const DenseVector<double> x(context, random_entries<double>(20000, 1));
  const auto product = [&](int count) {
    const Threads threads(count);
    DenseVector<double> y(context, 20000);
    const double dot = SparseMatrixSELL<double>(a, Format::half).apply_dot(y, x);
    return std::pair(dot, y.to_vector());
  };
  EXPECT_EQ(product(1), product(3));
}

class LargeSparse : public OnBackend {};

TEST_F(LargeSparse, MoreThanTwoToThe31EntriesWork) {
  constexpr Index n = (Index{1} << 26) + 3;
  if (context.available_memory() < Index{64} << 30) GTEST_SKIP() << "this needs 64 GiB";
  std::vector<Index> offsets(33);
  std::iota(offsets.begin(), offsets.end(), -16);
  DenseVector<float> x(context, n);
  x.range(n - 40, 40).fill(1);
  const auto expect_product = [&](const LinearOperator<float>& a) {
    DenseVector<float> y(context, n);
    a.apply(y, x);
    EXPECT_EQ(std::tuple(y.get(n - 1), y.get(n - 20), y.get(n - 56), y.sum()),
              std::tuple(17, 33, 1, 40 * 33 - 16 * 17 / 2));
  };
  const auto csr = [&] {
    SparseMatrixBanded<float> banded(context, n, n, offsets);
    banded.values().fill(1);
    expect_product(banded);
    return banded.to_csr();
  }();
  ASSERT_EQ(csr.nonzeros(), 33 * n - 272);
  EXPECT_EQ(csr.row_offsets().entry_bytes(), 8);
  expect_product(csr);
  expect_product(SparseMatrixSELL<float>(csr));
  expect_product(SparseMatrixSELL<float>(csr, Format::half));
  EXPECT_EQ(csr.diagonal().sum(), n);
}

}  // namespace
}  // namespace lafem::test
