#include "support/dense.hpp"
#include "support/threads.hpp"
#include "support/vectors.hpp"

namespace lafem::test {
namespace {

template <class T>
MultiVector<T> random_block(const Context& context, Index size, Index count, unsigned seed) {
  MultiVector<T> x(context, size, count);
  for (Index j = 0; j < count; ++j) x.vector(j).fill_random(100 * seed + j);
  return x;
}

template <class T>
ExactMatrix exact_block(const MultiVector<T>& x) {
  ExactMatrix all{x.size(), x.count(), {}};
  for (Index j = 0; j < x.count(); ++j)
    std::ranges::copy(exact_values(x.vector(j)), std::back_inserter(all.entries));
  return all;
}

template <class T>
void expect_block(const MultiVector<T>& x, double roundings, const ExactMatrix& exact) {
  for (Index j = 0; j < x.count(); ++j)
    ASSERT_TRUE(holds(x.vector(j), roundings, [&](Index i) { return exact(i, j); })) << j;
}

template <class X, class Y>
void expect_block_operations(const Context& context, Index size, Index m, Index n) {
  using V = Number<Y>;
  SCOPED_TRACE(testing::Message() << size << " rows, " << m << " and " << n << " vectors");
  const auto x = random_block<X>(context, size, m, 1);
  auto y = random_block<Y>(context, size, n, 2);
  auto a = Padded<V>::random(context, m, n, 1);
  const auto exact_x = exact_block(x);
  const auto exact_y = exact_block(y);
  const auto exact_a = ExactMatrix::of(a.matrix);

  auto g = Padded<V>::random(context, m, n, 2);
  const ExactMatrix gram = exact_x.after(Op::conjugate_transpose) * exact_y;
  x.dot(g.matrix, y);
  EXPECT_TRUE(matches(g.matrix, double(size) + 2, gram));
  EXPECT_TRUE(g.padding_stands());
  DenseMatrix<V> turned(context, n, m);
  y.dot(turned, x);
  EXPECT_TRUE(matches(turned, double(size) + 2, gram.after(Op::conjugate_transpose)));
  DenseMatrix<V> hermitian(context, m, m);
  x.hermitian_dot(hermitian, x);
  EXPECT_TRUE(matches(hermitian, double(size) + 2, exact_x.after(Op::conjugate_transpose) * exact_x));
  EXPECT_EQ(hermitian.to_vector(), hermitian.conjugate_transposed().to_vector());

  MultiVector<Y> z(context, size, n);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto is_used = [&](Index i, Index j) { return uplo == Uplo::lower ? i >= j : i <= j; };
    auto half = a.matrix.clone(Context(Backend::generic));
    for (Index k = 0; k < m * n; ++k) half.data()[k] = is_used(k % m, k / m) ? half.data()[k] : not_a_number;
    z.axpy(y, x, half.clone(context), uplo);
    expect_block(z, double(m) + 2, exact_y + exact_x * ExactMatrix::from(m, n, [&](Index i, Index j) {
                                               return is_used(i, j) ? exact_a(i, j) : Exact();
                                             }));
  }
  const ExactMatrix product = exact_x * exact_a;
  z.combine(x, a.matrix);
  expect_block(z, double(m) + 2, product);
  y.axpy(x, a.matrix);
  expect_block(y, double(m) + 2, exact_y + product);

  auto directions = random_block<X>(context, size, n, 3);
  const Sample<X> shared(context, size, 4);
  const auto old_y = exact_block(y);
  const auto old_x = exact_block(directions);
  const std::array abc{random_entries<V>(n, 5), random_entries<V>(n, 6), random_entries<V>(n, 7)};
  y.axpy_then_axpby(directions, shared.v, abc[0], abc[1], abc[2]);
  expect_block(y, 3, ExactMatrix::from(size, n, [&](Index i, Index k) {
                 return old_y(i, k) + abc[0][k] * old_x(i, k);
               }));
  expect_block(directions, 3, ExactMatrix::from(size, n, [&](Index i, Index k) {
                 return abc[1][k] * shared[i] + abc[2][k] * old_x(i, k);
               }));
}

template <class T>
class Blocks : public OnBackend {};
TYPED_TEST_SUITE(Blocks, VectorFormats, FormatName);

TYPED_TEST(Blocks, MatchTheOracleForAnyNumberOfVectors) {
  for (const auto [size, m, n] : {std::array<Index, 3>{8300, 2, 3},
                                  {300, 9, 5},
                                  {1100, 9, 8},
                                  {70, 19, 37},
                                  {5, 0, 2},
                                  {5, 2, 0},
                                  {0, 2, 2}}) {
    expect_block_operations<TypeParam, TypeParam>(this->context, size, m, n);
  }
}

TYPED_TEST(Blocks, OrthonormaliseAndReportRankLoss) {
  using T = TypeParam;
  using V = Number<T>;
  constexpr Index size = 200;
  const double stored =
      detail::is_fixed<T> ? 0x1p-13 : std::max(storage_roundoff<T>, roundoff<T>);  // in a vector's norm
  for (const bool dependent : {false, true}) {
    auto x = random_block<T>(this->context, size, 6, 1);
    if (dependent) x.vector(4).axpbypcz(x.vector(0), x.vector(2), 0.3, -0.9, 0);
    else x.vector(4).axpby(x.vector(0), 1, std::is_same_v<T, V> ? 1e-5 : 0.2);
    const auto before = exact_block(x);
    const auto last = x.vector(5).to_vector();
    const auto [rank, r] = x.orthonormalize();
    ASSERT_EQ(rank, dependent ? 4 : 6);
    EXPECT_EQ(same_bits(x.vector(5).to_vector(), last), dependent);

    const auto q = exact_block(x.vectors(0, rank));
    const ExactMatrix gram = q.after(Op::conjugate_transpose) * q;
    const ExactMatrix again = q * ExactMatrix::of(r);
    const double bound = 3 * stored + 6 * size * double_roundoff;
    for (Index k = 0; k < rank * rank; ++k)
      ASSERT_TRUE(is_within(gram.entries[k], k % rank == k / rank ? 1.0 : 0.0, bound));
    for (Index k = 0; k < size * rank; ++k)
      ASSERT_TRUE(is_within(again.entries[k], before.entries[k], 2 * bound));
  }
}

using BlocksByHand = OnBackend;

TEST_F(BlocksByHand, MixedFormatsMatchTheOracle) {
  expect_block_operations<Half, double>(context, 300, 5, 6);
  expect_block_operations<Fixed16, double>(context, 300, 5, 6);
  expect_block_operations<Fixed16, float>(context, 300, 5, 6);
  expect_block_operations<C, Z>(context, 300, 5, 6);
}

TEST_F(BlocksByHand, SeparateVectorsAndMatrices) {
  DenseMatrix<double> columns(context, 3, 2, {1, 2, 3, 0, 1, 0});  // the second column is not aligned
  MultiVector<double> x(columns);
  DenseVector<double> y(context, {1, 1, 1});
  DenseVector<double> z(context, 3);
  MultiVector<double> both({y, z});
  both.axpy(x, DenseMatrix<double>(context, 2, 2, {1, 10, 2, 0}));  // y += X a and z += X b
  EXPECT_EQ(y.to_vector(), (std::vector<double>{2, 13, 4}));
  EXPECT_EQ(z.to_vector(), (std::vector<double>{2, 4, 6}));
  DenseMatrix<double> g(context, 2, 2);
  x.dot(g, both);
  EXPECT_EQ(g.to_vector(), (std::vector<double>{40, 13, 28, 4}));
  both.axpy_then_axpby(x, DenseVector<double>(context, {1, 0, 0}), std::array{-2.0, 1.0},
                       std::array{5.0, 7.0}, std::array{0.0, 2.0});
  EXPECT_EQ(both.clone().matrix().to_vector(), (std::vector<double>{0, 9, -2, 2, 5, 6}));
  EXPECT_EQ(x.matrix().to_vector(), (std::vector<double>{5, 0, 0, 7, 2, 0}));

  const auto [rank, r] = x.orthonormalize();
  EXPECT_EQ(r.to_vector(), (std::vector<double>{5, 0, 7, 2}));
  EXPECT_EQ(columns.to_vector(), (std::vector<double>{1, 0, 0, 0, 1, 0}));

  EXPECT_THAT([&] { both.matrix(); }, fails_with("separate vectors"));
  EXPECT_THAT([&] { x.axpy(x, g); }, fails_with("overlaps"));
  EXPECT_THAT([&] { MultiVector<double>({y, y}).axpy(x, g); }, fails_with("overlaps"));
  EXPECT_THAT([&] { both.axpy(x.vectors(0, 1), g); }, fails_with("2 x 2", "1 vectors"));
  EXPECT_THAT([&] { MultiVector<Half>(context, 3, 2).axpy(x, g); }, fails_with("double, Half"));
  EXPECT_THAT([&] { x.dot(g, MultiVector<double>(context, 4, 2)); }, fails_with("3 and 4"));
}

TEST_F(BlocksByHand, ProductsKeepTheirBitsOnAnyThreads) {
  const auto x = random_block<double>(context, 100003, 5, 1);
  const auto gram = [&](int count) {
    const Threads threads(count);
    DenseMatrix<double> g(context, 5, 5);
    x.dot(g, x);
    return g.to_vector();
  };
  EXPECT_EQ(gram(1), gram(3));
}

}  // namespace
}  // namespace lafem::test
