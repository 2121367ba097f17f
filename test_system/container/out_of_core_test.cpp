#include "support/dense.hpp"

namespace lafem::test {
namespace {

template <class T>
class Streaming : public OnBackend {
 protected:
  /// Room for two tiles of about 32 x 16 with their slices.
  static constexpr Index budget = 2600 * std::max<Index>(sizeof(T), 4);

  Number<T> alpha = entry<Number<T>>({0.7, -0.4});
  Number<T> beta = entry<Number<T>>({-1.3, 0.9});
};
TYPED_TEST_SUITE(Streaming, AllFormats, FormatName);

TYPED_TEST(Streaming, GemmWithEveryOp) {
  using T = TypeParam;
  OutOfCore streamer(this->context, this->budget);
  for (int ops = 0; ops < 16; ops += detail::ComplexEntry<T> ? 3 : 1) {
    const Op op_a = all_ops[ops % 4];
    const Op op_b = all_ops[ops / 4];
    const auto a = Padded<T>::random(this->host, 50, 35, 1, op_a);
    const auto b = Padded<T>::random(this->host, 35, 40, 2, op_b);
    auto c = Padded<T>::random(this->host, 50, 40, 3);
    const ExactMatrix product = ExactMatrix::of(a.matrix).after(op_a) * ExactMatrix::of(b.matrix).after(op_b);
    const ExactMatrix updated = this->alpha * product + this->beta * ExactMatrix::of(c.matrix);
    const Traffic traffic = streamer.gemm(c.matrix, a.matrix, b.matrix, op_a, op_b, this->alpha, this->beta);
    EXPECT_TRUE(matches(c.matrix, 43, updated));
    EXPECT_LE(traffic.device_bytes, this->budget);
    EXPECT_EQ(traffic.downloaded_bytes, 50 * 40 * sizeof(T));
    c.matrix.fill(not_a_number);
    streamer.gemm(c.matrix, a.matrix, b.matrix, op_a, op_b);
    EXPECT_TRUE(matches(c.matrix, 38, product));
    EXPECT_TRUE(c.padding_stands());
  }
}

TYPED_TEST(Streaming, TrmmAndTrsmInEveryMode) {
  using T = TypeParam;
  OutOfCore streamer(this->context, this->budget);
  int turn = 0;
  for (const auto& mode : TriangleCase<T>::all()) {
    SCOPED_TRACE(mode);
    const auto [side, uplo, op, diag] = mode;
    const bool wide =
        ++turn % 5 == 0;  // a narrow one has a single tile across, so each tile needs the one before
    const Index order = wide ? 53 : 85;
    const auto t = mode.make(this->host, order, 1);
    const auto b = mode.make_other(this->host, order, wide ? 35 : 4, 2);
    const ExactMatrix rhs = this->alpha * ExactMatrix::of(b.matrix);
    auto c = mode.make_other(this->host, order, wide ? 35 : 4, 3);
    const DenseMatrix<T>& input = turn % 3 == 0 ? b.matrix : c.matrix;

    c.matrix.copy(b.matrix);
    streamer.trmm(c.matrix, t.matrix, input, side, uplo, op, diag, this->alpha);
    EXPECT_TRUE(matches(c.matrix, double(order) + 10, mode.times(t.matrix, rhs)));
    c.matrix.copy(b.matrix);
    const Traffic traffic = streamer.trsm(c.matrix, t.matrix, input, side, uplo, op, diag, this->alpha);
    EXPECT_TRUE(gives_back<T>(mode.times(t.matrix, ExactMatrix::of(c.matrix)), rhs, double(order) + 14));
    EXPECT_GT(traffic.uploaded_bytes, (order * order / 2) * Index{sizeof(T)});
    EXPECT_TRUE(c.padding_stands());
  }
}

using Streams = OnBackend;

TEST_F(Streams, PinnedOrNotTheyAgreeAndUploadLittleTwice) {
  constexpr Index n = 600;
  constexpr Index matrix_bytes = n * n * 8;
  auto t = DenseMatrix<double>::pinned(context, n, n);
  auto b = DenseMatrix<double>::pinned(context, n, n);
  t.fill_random(1);
  b.fill_random(2);
  auto pageable = b.clone();
  auto expected = b.clone();
  expected.trmm(t, Side::left, Uplo::lower);

  OutOfCore streamer(context, matrix_bytes / 3);
  const Traffic traffic = streamer.trmm(b, t, b, Side::left, Uplo::lower);
  streamer.trmm(pageable, t.clone(), pageable, Side::left, Uplo::lower);
  EXPECT_TRUE(same_bits(pageable.to_vector(), b.to_vector()));
  expected.axpy(b, -1);
  EXPECT_LE(expected.norm_max(), 2 * n * n * double_roundoff);
  // With 3 x 3 tiles, half of T passes three times and two thirds of B three times: 3.5 matrices.
  EXPECT_LE(traffic.uploaded_bytes, 3.7 * matrix_bytes);

  const Traffic roomy = OutOfCore(context, 2 * matrix_bytes).gemm(pageable, t, b);
  EXPECT_EQ(roomy.uploaded_bytes, 2 * matrix_bytes);
}

TEST_F(Streams, HalvesMayBeLeftInFloat) {
  const auto a = Padded<Half>::random(host, 40, 40, 1);
  DenseMatrix<float> c(host, 40, 40);
  OutOfCore(context, 6000).gemm(c, a.matrix, a.matrix);
  EXPECT_TRUE(matches(c, 43, ExactMatrix::of(a.matrix) * ExactMatrix::of(a.matrix)));
}

TEST_F(Streams, ATooSmallBudgetSaysWhatIsNeeded) {
  const auto t = DenseMatrix<double>::identity(host, 100);
  auto b = t.clone();
  EXPECT_THAT(
      [&] { OutOfCore(context, 1000).trmm(b, t, b, Side::left, Uplo::lower, Op::none, Diag::non_unit, 2); },
      fails_with<ResourceError>("1000 bytes is too small", "at least 12288 bytes"));
  EXPECT_EQ(b.norm_max(), 1);
  OutOfCore enough(context, 12288);
  enough.trmm(b, t, b, Side::left, Uplo::lower, Op::none, Diag::non_unit, 2);
  EXPECT_EQ(b.norm_frobenius(), 20);
  EXPECT_THAT([&] { enough.gemm(b, t, t.block(0, 0, 99, 100)); }, fails_with("99 x 100"));
  EXPECT_EQ(enough.gemm(b, t.block(0, 0, 100, 0), t.block(0, 0, 0, 100)).uploaded_bytes, 0);
  EXPECT_EQ(b.norm_max(), 0);
}

}  // namespace
}  // namespace lafem::test
