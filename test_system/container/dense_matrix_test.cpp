// DenseMatrix apart from its products.
#include "support/dense.hpp"
#include "support/files.hpp"

namespace lafem::test {
namespace {

template <class T>
class Dense : public OnBackend {
 protected:
  /// Shapes with margins: no gaps, aligned gaps, unaligned ones, and columns shorter than a pack.
  template <class Check>
  void for_each_case(const Check& check) {
    for (const auto [rows, columns, margin] : {std::array<Index, 3>{0, 3, 1},
                                               {33, 5, 0},
                                               {136, 130, 8},
                                               {131, 70, 3},
                                               {1, 300, 2},
                                               {3, 3001, 1},
                                               {5000, 2, 1}}) {
      SCOPED_TRACE(testing::Message() << rows << " x " << columns << ", margin " << margin);
      auto x = Padded<T>::random(context, rows, columns, margin);
      auto y = Padded<T>::random(context, rows, columns, 2 * margin);
      check(x.matrix, y.matrix);
      EXPECT_TRUE(y.padding_stands());
    }
  }
};
TYPED_TEST_SUITE(Dense, AllFormats, FormatName);

TYPED_TEST(Dense, EntriesViewsAndCopies) {
  using T = TypeParam;
  const auto numbers = [](const auto& container) { return container.template convert<Z>().to_vector(); };
  auto a = DenseMatrix<double>(this->context, 2, 3, {1, 2, 3, 4, 5, 6}).convert<T>();
  EXPECT_EQ(Number<T>(a.get(0, 2)), 5.0);
  EXPECT_EQ(numbers(a.column(1)), (std::vector<Z>{3, 4}));
  EXPECT_EQ(numbers(a.transposed()), (std::vector<Z>{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(std::tuple(a.norm1(), a.norm_inf(), a.norm_max(), a.block(0, 1, 2, 1).norm_frobenius()),
            std::tuple(11, 12, 6, 5));

  const auto copy = a.block(1, 1, 1, 2).clone(this->host);
  a.block(1, 1, 1, 2).set(0, 1, T(9.0F));
  DenseMatrix<T>::view(this->context, a.data(), 1, 2, 4).fill(7);
  EXPECT_EQ(numbers(a), (std::vector<Z>{7, 2, 3, 4, 7, 9}));
  EXPECT_EQ(numbers(copy), (std::vector<Z>{4, 6}));
  EXPECT_EQ(copy.span().size(), 2);
  EXPECT_EQ(numbers(DenseMatrix<T>::identity(this->context, 2)), (std::vector<Z>{1, 0, 0, 1}));
}

TYPED_TEST(Dense, BadShapesThrowWithBoth) {
  using Matrix = DenseMatrix<TypeParam>;
  Matrix a(this->context, 4, 4);
  EXPECT_THAT([&] { a.axpy(Matrix(this->context, 2, 8), 1); }, fails_with("axpy", "4 x 4", "2 x 8"));
  EXPECT_THAT([&] { a.copy(Matrix(this->host, 4, 3)); }, fails_with("copy", "4 x 4", "4 x 3"));
  EXPECT_THAT([&] { a.copy(Matrix(this->context, 4, 3), Op::transpose); }, fails_with("4 x 4", "3 x 4"));
  EXPECT_THAT([&] { Matrix::view(this->context, a.data(), 4, 2, 3); },
              fails_with("4 x 2", "3 x 2", "leading dimension"));
  EXPECT_THAT([&] { a.block(2, 0, 3, 1); }, fails_with("3 x 1", "4 x 4"));
  EXPECT_THAT([&] { a.block(0, 0, 2, 2).scale(a.block(1, 1, 2, 2), 2); }, fails_with("overlaps"));
  EXPECT_THAT([&] { a.block(0, 0, 2, 2).copy(a.block(1, 1, 2, 2), Op::transpose); }, fails_with("overlaps"));
  EXPECT_THAT([&] { a.get(0, 4); }, fails_with("(0, 4)"));
  EXPECT_THAT([&] { a.column(4); }, fails_with("column"));
  EXPECT_THAT([&] { Matrix(this->context, 2, 2, std::vector<TypeParam>(3)); },
              fails_with("4 entries", "3 are given"));
  EXPECT_THAT([&] { Matrix(this->context, -1, -1); }, fails_with("-1 x -1"));
  EXPECT_THROW(Matrix(this->context, Index{1} << 32, Index{1} << 32), ResourceError);
}

TYPED_TEST(Dense, EntrywiseOperationsMatchTheOracle) {
  const auto a = entry<Number<TypeParam>>({0.7, -0.4});
  this->for_each_case([&](const auto& x, auto& y) {
    const auto exact_x = ExactMatrix::of(x);
    const ExactMatrix updated = ExactMatrix::of(y) + a * exact_x;
    y.axpy(x, a);
    EXPECT_TRUE(matches(y, 3, updated));
    y.scale(x, Scalar<Number<TypeParam>>(this->context, a));
    EXPECT_TRUE(matches(y, 2, a * exact_x));
    y.copy(x.template convert<Number<TypeParam>>());
    EXPECT_TRUE(same_bits(y.to_vector(), x.to_vector()));

    DenseVector<TypeParam> random(this->context, y.rows() * y.columns());
    random.fill_random(3);
    y.fill_random(3);
    EXPECT_TRUE(same_bits(y.to_vector(), random.to_vector()));
  });
}

TYPED_TEST(Dense, EveryOpIsExactInPlaceToo) {
  this->for_each_case([&](const auto& x, auto& y) {
    const Index order = std::min(y.rows(), y.columns());
    for (const Op op : all_ops) {
      auto result = Padded<TypeParam>::random(this->context, x.rows(), x.columns(), 1, op);
      result.matrix.copy(x, op);
      EXPECT_TRUE(matches(result.matrix, 0, ExactMatrix::of(x).after(op)));
      EXPECT_TRUE(result.padding_stands());

      auto square = y.block(0, 0, order, order);
      const ExactMatrix expected = ExactMatrix::of(square).after(op);
      square.copy(square, op);
      EXPECT_TRUE(matches(square, 0, expected));
    }
  });
}

TYPED_TEST(Dense, NormsMatchTheOracle) {
  this->for_each_case([&](const auto& x, auto& y) {
    const auto a = ExactMatrix::of(x);
    const auto largest_column_sum = [](const ExactMatrix& m) {
      double largest = 0;
      for (Index j = 0; j < m.columns; ++j)
        largest =
            std::max(largest, double(sum_over(m.rows, [&](Index i) { return m(i, j).magnitude(); }).re));
      return largest;
    };
    const Index size = a.rows * a.columns;
    const auto expect_near = [&](double got, double exact) {
      EXPECT_NEAR(got, exact, double(size + 4) * double_roundoff * exact);
    };
    expect_near(x.norm1(), largest_column_sum(a));
    expect_near(x.norm_inf(), largest_column_sum(a.after(Op::transpose)));
    expect_near(x.norm_max(), largest_column_sum({1, size, a.entries}));
    expect_near(x.norm_frobenius(),
                sum_over(size, [&](Index k) { return a.entries[k].conj() * a.entries[k]; }).root().scale);
    if (size == 0) return;
    y.set(0, 1, entry<TypeParam>(not_a_number));
    EXPECT_THAT((std::array{y.norm1(), y.norm_inf(), y.norm_max(), y.norm_frobenius()}),
                testing::Each(testing::IsNan()));
  });
}

TYPED_TEST(Dense, GoesThroughMatrixMarket) {
  using Matrix = DenseMatrix<TypeParam>;
  const TemporaryFolder folder;
  const auto a = Padded<TypeParam>::random(this->context, 7, 4, 2);
  for (const auto layout : {MatrixMarketHeader::Layout::array, MatrixMarketHeader::Layout::coordinate}) {
    write_matrix_market(folder / "a.mtx", a.matrix, {.layout = layout});
    EXPECT_TRUE(
        matches(read_matrix_market<Matrix>(this->context, folder / "a.mtx"), 0, ExactMatrix::of(a.matrix)));
  }
  const auto skew = read_matrix_market<Matrix>(
      this->context, folder.write("s.mtx", "%%MatrixMarket matrix array real skew-symmetric\n2 2\n3\n"));
  EXPECT_EQ(skew.template convert<Z>().to_vector(), (std::vector<Z>{0, 3, -3, 0}));
  const auto huge =
      folder.write("h.mtx", "%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 0\n");
  EXPECT_THAT([&] { read_matrix_market<Matrix>(this->context, huge); },
              fails_with<FileError>("h.mtx:2", "memory"));
}

using DenseFaults = OnBackend;

TEST_F(DenseFaults, TheFrobeniusNormDoesNotOverflow) {
  const DenseMatrix<double> a(context, 2, 2, {0x3p1000, 1, 0x4p1000, 1});
  EXPECT_EQ(a.block(0, 0, 1, 2).norm_frobenius(), 0x5p1000);
}

}  // namespace
}  // namespace lafem::test
