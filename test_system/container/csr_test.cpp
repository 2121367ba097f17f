#include "support/sparse_fixture.hpp"
#include "support/threads.hpp"

#include <lafem/runtime/buffer.hpp>

#include <algorithm>

namespace lafem::test {
namespace {

template <class T>
class Csr : public SparseFixture<T> {
 protected:
  template <class I>
  detail::Buffer resident(const std::vector<I>& indices) const {
    return detail::copy_to(this->context, this->host, indices.data(), std::ssize(indices) * Index{sizeof(I)});
  }
};
TYPED_TEST_SUITE(Csr, ArithmeticFormats, FormatName);

TYPED_TEST(Csr, ProductsMatchTheOracleForAnyRowLength) {
  using T = TypeParam;
  const auto alpha = entry<Number<T>>({0.7, 0.2});
  const auto beta = entry<Number<T>>({-1.1, 0.4});
  for (const auto& [rows, longest] : {std::pair{1, 3}, {9001, 3}, {700, 20}, {513, 60}, {130, 600}}) {
    constexpr Index columns = 2003;
    const auto entries = random_triplets<T>(rows, columns, longest, true);
    const auto xs = random_entries<T>(columns, 1);
    const auto ys = random_entries<T>(rows, 2);
    const auto exact = exact_product(rows, entries, xs);
    const auto a = this->make(rows, columns, entries);
    const DenseVector<T> x(this->context, xs);

    DenseVector<T> y(this->context, ys);
    a.apply(y, x, alpha, beta);
    const std::vector<T> updated = y.to_vector();
    y.fill(not_a_number);
    a.apply(y, x);
    const std::vector<T> product = y.to_vector();
    for (Index i = 0; i < rows; ++i) {
      const auto length = double(i == rows / 2 ? columns : longest);
      const Exact full = alpha * exact[i] + Exact(beta) * ys[i];
      ASSERT_TRUE(is_within(product[i], exact[i], error_bound<T>(exact[i], length))) << i << " of " << rows;
      ASSERT_TRUE(is_within(updated[i], full, error_bound<T>(full, length + 5))) << i << " of " << rows;
    }
  }
}

TYPED_TEST(Csr, TripletsAreSortedAndSummed) {
  using T = TypeParam;
  auto a = this->make(2, 3, {{1, 2, 4}, {0, 0, 2}, {1, 0, 3}, {0, 0, 3.5}});
  using testing::FieldsAre;
  EXPECT_THAT(a.to_triplets(),
              testing::ElementsAre(FieldsAre(0, 0, T(5.5)), FieldsAre(1, 0, T(3)), FieldsAre(1, 2, T(4))));
  EXPECT_EQ(a.get(1, 1), T(0));
  const auto copy = a.clone();
  a.set(1, 2, T(8));
  a.values().scale(a.values(), 2);
  EXPECT_EQ(a.get(1, 2), T(16));
  EXPECT_EQ(copy.template convert<Z>().get(1, 2), Z(4));
  EXPECT_THAT([&] { a.set(0, 1, T(1)); }, fails_with("no entry at (0, 1)"));
  EXPECT_THAT([&] { a.get(2, 0); }, fails_with("(2, 0)", "2 x 3"));
}

TYPED_TEST(Csr, RepeatsAreSummedInTheirOrderOnAnyThreads) {
  using T = TypeParam;
  constexpr Index n = 50;
  std::mt19937 generator(1);
  std::vector<Triplet<T>> entries;
  std::vector<T> expected(n * n);
  for (const T value : random_entries<T>(100000, 1)) {
    entries.push_back({Index(generator() % n), Index(generator() % n), value});
    expected[entries.back().row + n * entries.back().column] += value;
  }
  for (const int count : {1, 3}) {
    const Threads threads(count);
    EXPECT_EQ(dense_entries(this->make(n, n, entries)), expected);
  }
}

TYPED_TEST(Csr, ArraysOfAnyWidthAreCopiedAndSorted) {
  using T = TypeParam;
  const std::vector<T> values{1, 2, 3, 4};
  const auto a = SparseMatrixCSR<T>::from_arrays(this->context, 3, 2, std::vector<std::size_t>{0, 0, 3, 4},
                                                 std::vector<long long>{1, 0, 1, 0}, values);
  EXPECT_EQ(dense_entries(a), (std::vector<T>{0, 2, 4, 0, 4, 0}));
  EXPECT_EQ(a.nonzeros(), 3);
  EXPECT_EQ(a.row_offsets().entry_bytes(), 4);
}

TYPED_TEST(Csr, BadIndicesAreNamed) {
  using Ints = std::vector<int>;
  const std::vector<TypeParam> values{1, 2};
  const auto from = [&](const Ints& offsets, const std::vector<long>& columns) {
    return
        [=, this] { SparseMatrixCSR<TypeParam>::from_arrays(this->context, 2, 3, offsets, columns, values); };
  };
  EXPECT_THAT(from({0, 2}, {0, 1}), fails_with("3 row offsets"));
  EXPECT_THAT(from({1, 2, 3}, {0, 1}), fails_with("count from 0"));
  EXPECT_THAT(from({0, 5, 2}, {0, 1}), fails_with("fall from 5 to 2 in row 1"));
  EXPECT_THAT(from({0, 1, 3}, {0, 1}), fails_with("end at 3"));
  EXPECT_THAT(from({0, 1, 2}, {0, 1L << 32}), fails_with("column 4294967296 in row 1"));
  EXPECT_THAT([&] { this->make(2, 2, {{0, 0, 1}, {0, -1, 1}}); }, fails_with("entry 1", "(0, -1)"));
  EXPECT_THAT([&] { this->make(2, Index{1} << 31, {}); }, fails_with("2147483647"));
}

TYPED_TEST(Csr, ViewsShareTheCallersArraysAndCheckThem) {
  using T = TypeParam;
  DenseVector<T> values(this->context, {1, 2, 3});
  const DenseVector<T> x(this->context, {1, 10});
  DenseVector<T> y(this->context, 2);
  const auto product = [&]<class I>(const std::vector<I>& offsets, const std::vector<int>& columns) {
    const detail::Buffer o = this->resident(offsets);
    const detail::Buffer c = this->resident(columns);
    const auto a = SparseMatrixCSR<T>::view(this->context, 2, 2, {o.as<I>(), 3}, c.as<int>(), values.data());
    EXPECT_EQ(a.values().data(), values.data());
    a.apply(y, x);
    return y.to_vector();
  };
  EXPECT_EQ(product(std::vector{0, 2, 3}, {0, 1, 1}), (std::vector<T>{21, 30}));
  EXPECT_EQ(product(std::vector{0L, 1L, 3L}, {0, 0, 1}), (std::vector<T>{1, 32}));
  EXPECT_THAT([&] { product(std::vector{0, 1, 3}, {0, 1, 0}); }, fails_with("row 1", "unsorted"));
  EXPECT_THAT([&] { product(std::vector{0, 1, 3}, {2, 0, 1}); }, fails_with("row 0", "outside"));
  EXPECT_THAT([&] { product(std::vector{0, 9, 3}, {0, 0, 1}); }, fails_with("row 0", "offsets"));
}

TYPED_TEST(Csr, DebugModeFindsIndicesThatChanged) {
  using T = TypeParam;
  const auto a = this->make(1, 1, {{0, 0, 1}});
  DenseVector<float>::view(this->context, reinterpret_cast<float*>(const_cast<int*>(a.column_indices())), 1)
      .fill(1);
  DenseVector<T> y(this->context, 1);
  this->context.set_debug(true);
  EXPECT_THAT([&] { a.apply(y, y.clone()); }, fails_with("apply", "row 0", "outside"));
}

TYPED_TEST(Csr, TinyAlphaAndZeroBeta) {
  using T = TypeParam;
  const auto a = this->make(1, 1, {{0, 0, 2}});
  const DenseVector<T> x(this->context, {entry<T>(1e20)});
  DenseVector<T> y(this->context, {1});
  a.apply(y, x, 1e-17, 1);
  EXPECT_TRUE(matches(y.to_vector(), 5, [](Index) { return Exact(2001.0); }));
  y.fill(not_a_number);
  a.apply(y, x, 1, Scalar<double>(this->context, 0));
  EXPECT_EQ(y.get(0), entry<T>(2e20));
}

}  // namespace
}  // namespace lafem::test
