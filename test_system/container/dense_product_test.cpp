// gemm, trmm, trsm and matrix times vector. Every operand has a leading dimension of its own, padded with
// NaN.
#include "support/dense.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

template <class T>
class Products : public OnBackend {
 protected:
  void expect_gemm(Index m, Index n, Index k, Op op_a, Op op_b) {
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << ", ops " << int(op_a) << int(op_b));
    const auto a = Padded<T>::random(context, m, k, 1, op_a);
    const auto b = Padded<T>::random(context, k, n, 8, op_b);
    auto c = Padded<T>::random(context, m, n, 3);
    const ExactMatrix product =
        alpha * (ExactMatrix::of(a.matrix).after(op_a) * ExactMatrix::of(b.matrix).after(op_b));
    const ExactMatrix updated = product + beta * ExactMatrix::of(c.matrix);
    c.matrix.gemm(a.matrix, b.matrix, op_a, op_b, alpha, beta);
    EXPECT_TRUE(matches(c.matrix, double(k) + 5, updated));
    c.matrix.fill(not_a_number);
    c.matrix.gemm(a.matrix, b.matrix, op_a, op_b, alpha);
    EXPECT_TRUE(matches(c.matrix, double(k) + 3, product));
    EXPECT_TRUE(c.padding_stands());
  }

  void expect_triangular(const TriangleCase<T>& mode, Index order, Index length, Index margin) {
    SCOPED_TRACE(testing::Message() << mode << ", order " << order);
    const auto [side, uplo, op, diag] = mode;
    const auto t = mode.make(context, order, margin);
    const auto b = mode.make_other(context, order, length, 2 * margin);
    const ExactMatrix rhs = alpha * ExactMatrix::of(b.matrix);
    const ExactMatrix product = mode.times(t.matrix, rhs);
    auto c = mode.make_other(context, order, length, 3 * margin);

    for (const Kernels kernels : all_kernels) {
      context.set_kernels(kernels);
      for (const bool in_place : {false, true}) {
        const auto input = [&]() -> const DenseMatrix<T>& {
          if (in_place) c.matrix.copy(b.matrix);
          else c.matrix.fill(not_a_number);
          return in_place ? c.matrix : b.matrix;
        };
        c.matrix.trmm(t.matrix, input(), side, uplo, op, diag, alpha);
        ASSERT_TRUE(matches(c.matrix, double(order) + 4, product))
            << "kernels " << int(kernels) << ", in place " << in_place;
        if (in_place == (kernels == Kernels::own)) continue;  // each solve's check costs a product in quads
        c.matrix.trsm(t.matrix, input(), side, uplo, op, diag, alpha);
        ASSERT_TRUE(gives_back<T>(mode.times(t.matrix, ExactMatrix::of(c.matrix)), rhs, double(order) + 8))
            << "kernels " << int(kernels);
      }
    }
    EXPECT_TRUE(c.padding_stands());
  }

  Number<T> alpha = entry<Number<T>>({0.7, -0.4});
  Number<T> beta = entry<Number<T>>({-1.3, 0.9});
};
TYPED_TEST_SUITE(Products, AllFormats, FormatName);

TYPED_TEST(Products, GemmWithEveryOp) {
  for (int ops = 0; ops < 16; ++ops) {
    for (const auto [m, n, k] :
         {std::array<Index, 3>{17, 9, 24}, {5, 1, 7}, {3, 4, 1100}, {3, 2, 0}, {0, 2, 3}}) {
      this->expect_gemm(m, n, k, all_ops[ops % 4], all_ops[ops / 4]);
    }
  }
}

TYPED_TEST(Products, TrmmAndTrsmInEveryMode) {
  for (const auto& mode : TriangleCase<TypeParam>::all()) {
    this->expect_triangular(mode, 72, 2, 8);
    this->expect_triangular(mode, 37, 3, 1);
    this->expect_triangular(mode, 0, 3, 1);
    this->expect_triangular(mode, 3, 0, 1);
  }
}

TYPED_TEST(Products, EverySizeUpTo64OnSeveralThreads) {
  const Threads threads(3);
  const auto modes = TriangleCase<TypeParam>::all();
  for (Index n = 1; n <= 64; ++n) {
    this->expect_gemm(n, n % 16 == 0 ? n : 3, n, all_ops[n % 4], all_ops[n / 4 % 4]);
    this->expect_triangular(modes[n % 32], n, 1 + n % 4, 1 + n % 3);
  }
}

TYPED_TEST(Products, MatrixTimesVector) {
  using T = TypeParam;
  for (const Op op : all_ops) {
    const auto a = Padded<T>::random(this->context, 40, 70, 1, op);
    const auto x = Padded<T>::random(this->context, 70, 1, 2);
    auto y = Padded<T>::random(this->context, 40, 1, 3);
    const ExactMatrix product = ExactMatrix::of(a.matrix).after(op) * ExactMatrix::of(x.matrix);
    const ExactMatrix updated = this->alpha * product + this->beta * ExactMatrix::of(y.matrix);
    auto output = y.matrix.column(0);
    a.matrix.apply(output, x.matrix.column(0), this->alpha, this->beta, op);
    EXPECT_TRUE(matches(y.matrix, 75, updated));
    output.fill(not_a_number);
    a.matrix.apply(output, x.matrix.column(0), 1, 0, op);
    EXPECT_TRUE(matches(y.matrix, 72, product));
  }
}

TYPED_TEST(Products, AUnitTriangleReadsNeitherDiagonalNorOtherHalf) {
  const auto t = DenseMatrix<double>(this->context, 2, 2, {0.4, 2, not_a_number, 0.4}).convert<TypeParam>();
  for (const Kernels kernels : all_kernels) {
    this->context.set_kernels(kernels);
    auto product = DenseMatrix<double>(this->context, 2, 1, {1, 3}).convert<TypeParam>();
    auto solution = product.clone();
    product.trmm(t, Side::left, Uplo::lower, Op::none, Diag::unit);
    solution.trsm(t, Side::left, Uplo::lower, Op::none, Diag::unit);
    EXPECT_EQ(product.template convert<Z>().to_vector(), (std::vector<Z>{1, 5}));
    EXPECT_EQ(solution.template convert<Z>().to_vector(), (std::vector<Z>{1, 1}));
  }
}

TYPED_TEST(Products, AZeroAlphaReadsNoFactor) {
  DenseMatrix<TypeParam> nans(this->context, 3, 3);
  nans.fill(not_a_number);
  auto c = DenseMatrix<TypeParam>::identity(this->context, 3);
  c.gemm(nans, nans, Op::none, Op::none, 0, 2);
  EXPECT_EQ(c.norm1(), 2);
  c.trsm(nans, nans, Side::left, Uplo::upper, Op::none, Diag::non_unit, 0);
  EXPECT_EQ(c.norm1(), 0);
}

TYPED_TEST(Products, OverlapAndBadShapesAreRefusedBeforeWriting) {
  using Matrix = DenseMatrix<TypeParam>;
  for (const Index n : {2, 200}) {
    auto a = Padded<TypeParam>::random(this->context, n, n, 0).matrix;
    const auto before = a.to_vector();
    const Matrix b = a.clone();
    auto column = a.column(0);
    EXPECT_THAT([&] { a.gemm(a, b); }, fails_with("gemm", "overlaps"));
    EXPECT_THAT([&] { a.gemm(b, a); }, fails_with("gemm", "overlaps"));
    EXPECT_THAT([&] { a.trmm(a, Side::left, Uplo::lower); }, fails_with("trmm", "overlaps"));
    EXPECT_THAT(
        [&] {
          a.block(0, 0, n - 1, 1)
              .trsm(b.block(0, 0, n - 1, n - 1), a.block(0, 0, n - 1, 2), Side::left, Uplo::lower);
        },
        fails_with("trsm"));
    EXPECT_THAT([&] { a.apply(column, b.column(0)); }, fails_with("apply", "overlaps"));
    EXPECT_THAT([&] { a.gemm(b, b.clone(this->host)); }, fails_with("different contexts"));
    EXPECT_TRUE(same_bits(a.to_vector(), before));
  }
  Matrix c(this->context, 2, 3);
  EXPECT_THAT([&] { c.gemm(Matrix(this->context, 2, 4), Matrix(this->context, 5, 3)); },
              fails_with("2 x 4", "5 x 3", "2 x 3"));
  EXPECT_THAT([&] { c.trmm(Matrix(this->context, 2, 2), Side::right, Uplo::lower); },
              fails_with("2 x 2", "right", "2 x 3"));
  EXPECT_THAT([&] { c.trsm(Matrix(this->context, 2, 3), Side::left, Uplo::lower); },
              fails_with("trsm", "2 x 3"));

  // Blocks of one matrix that interleave in memory do not overlap.
  auto tiles = DenseMatrix<double>(this->context, 2, 2, {2, 0, 3, 0}).convert<TypeParam>();
  tiles.block(1, 0, 1, 2).gemm(tiles.block(0, 0, 1, 1), tiles.block(0, 0, 1, 2));
  EXPECT_EQ(tiles.template convert<Z>().to_vector(), (std::vector<Z>{2, 4, 3, 6}));
}

template <class T>
class NarrowProducts : public OnBackend {};
using SixteenBits = testing::Types<Half, BFloat16>;
TYPED_TEST_SUITE(NarrowProducts, SixteenBits, FormatName);

TYPED_TEST(NarrowProducts, MayBeLeftInFloat) {
  using T = TypeParam;
  for (const Kernels kernels : all_kernels) {
    this->context.set_kernels(kernels);
    const TriangleCase<T> mode{Side::right, Uplo::upper, Op::transpose, Diag::non_unit};
    const auto t = mode.make(this->context, 100, 2);
    const auto b = mode.make_other(this->context, 100, 5, 1);
    const auto exact_b = ExactMatrix::of(b.matrix);
    DenseMatrix<float> c(this->context, 5, 100);
    c.trmm(t.matrix, b.matrix, mode.side, mode.uplo, mode.op);
    EXPECT_TRUE(matches(c, 100, mode.times(t.matrix, exact_b)));
    c.trsm(t.matrix, b.matrix, mode.side, mode.uplo, mode.op);
    EXPECT_TRUE(gives_back<float>(mode.times(t.matrix, ExactMatrix::of(c)), exact_b, 104));

    auto rounded = b.matrix.clone();
    rounded.trsm(t.matrix, mode.side, mode.uplo, mode.op);
    EXPECT_TRUE(same_bits(rounded.to_vector(), c.convert<T>().to_vector()));

    auto gram = c.block(0, 0, 5, 5);
    gram.gemm(b.matrix, b.matrix, Op::none, Op::transpose);
    EXPECT_TRUE(matches(gram, 100, exact_b * exact_b.after(Op::transpose)));
  }
}

TYPED_TEST(NarrowProducts, LongSumsAreRoundedOnce) {
  constexpr Index k =
      1 << 16;  // long enough to be split; the halves' sums are beyond Half, and cancel but for 4
  DenseMatrix<TypeParam> a(this->context, 8, k);
  DenseMatrix<TypeParam> b(this->context, k, 8);
  DenseMatrix<TypeParam> c(this->context, 8, 8);
  a.fill(4);
  b.fill(1);
  b.block(0, 0, k / 2, 8).fill(-1);
  b.block(0, 0, 1, 8).fill(0);
  c.gemm(a, b);
  for (const float value : c.to_vector()) EXPECT_EQ(value, 4);
}

using Tf32 = OnGpu;

TEST_F(Tf32, IsUsedOnlyWhenAskedFor) {
  constexpr Index n = 256;
  constexpr float fine = 1 + 0x1p-15F;  // which 11 bits cannot hold
  const auto identity = DenseMatrix<float>::identity(context, n);
  DenseMatrix<float> b(context, n, n);
  DenseMatrix<float> c(context, n, n);
  b.fill(fine);
  for (const bool tf32 : {false, true}) {
    c.gemm(identity, b, Op::none, Op::none, 1, 0, {.tf32 = tf32});
    EXPECT_EQ(c.norm_max(), tf32 ? 1 : fine);
    c.trmm(identity, b, Side::left, Uplo::lower, Op::none, Diag::non_unit, 1, {.tf32 = tf32});
    EXPECT_EQ(c.get(n - 1, 0), tf32 ? 1 : fine);
  }
}

using LargeProducts = OnGpu;

/// At the sizes where the automatic choice changes. Small integers keep every sum exact.
TEST_F(LargeProducts, TrmmAgreesWithTheVendorExactly) {
  constexpr Index n = 5800;
  const auto integers = [&](unsigned seed) {
    std::vector<double> entries = random_entries<double>(n * n, seed);
    for (double& value : entries) value = std::round(value);
    return DenseMatrix<double>(context, n, n, entries);
  };
  const auto t = integers(1);
  const auto b = integers(2);
  for (const auto [side, uplo, op, diag] : TriangleCase<double>::all()) {
    auto ours = b.clone();
    auto theirs = b.clone();
    DenseMatrix<float> from_halves(context, n, n);
    context.set_kernels(Kernels::automatic);
    ours.trmm(t, side, uplo, op, diag);
    from_halves.trmm(t.convert<Half>(), b.convert<Half>(), side, uplo, op, diag);
    context.set_kernels(Kernels::vendor);
    theirs.trmm(t, side, uplo, op, diag);
    ours.axpy(theirs, -1);
    theirs.axpy(from_halves.convert<double>(), -1);
    EXPECT_EQ(ours.norm_max(), 0);
    EXPECT_EQ(theirs.norm_max(), 0);
  }
}

}  // namespace
}  // namespace lafem::test
