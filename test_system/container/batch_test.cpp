#include "support/dense.hpp"

namespace lafem::test {
namespace {

template <class T>
class Batches : public OnBackend {
 protected:
  /// Such that op(matrix) has the given shape. `offset` entries into an allocation, to be unaligned.
  MatrixBatch<T> random(Index count, Index rows, Index columns, Op op = Op::none, Index offset = 0) {
    if (is_transposing(op)) std::swap(rows, columns);
    DenseVector<T> entries(context, random_entries<T>(offset + count * rows * columns, ++seed));
    return {entries.range(offset, count * rows * columns), count, rows, columns};
  }

  void expect_gemm(Index count, Index m, Index n, Index k, Op op_a, Op op_b) {
    SCOPED_TRACE(testing::Message() << count << " of " << m << " x " << n << " x " << k << ", ops "
                                    << int(op_a) << int(op_b));
    const auto a = random(count, m, k, op_a);
    const auto b = random(count, k, n, op_b, m % 2);
    const auto c = random(count, m, n);
    std::vector<Exact> products;
    const auto host_a = a.clone(host);
    const auto host_b = b.clone(host);
    for (Index i = 0; i < count; ++i) {
      const ExactMatrix product =
          ExactMatrix::of(host_a.matrix(i)).after(op_a) * ExactMatrix::of(host_b.matrix(i)).after(op_b);
      products.insert(products.end(), product.entries.begin(), product.entries.end());
    }
    const std::vector<T> old = c.entries().to_vector();

    for (const Kernels kernels : all_kernels) {
      context.set_kernels(kernels);
      auto result = c.clone();
      auto y = result.entries();
      const bool as_vectors = n == 1 && op_b == Op::none;
      if (as_vectors) a.apply(y, b.entries(), alpha, beta, op_a);
      else result.gemm(a, b, op_a, op_b, alpha, beta);
      EXPECT_TRUE(matches(y.to_vector(), double(k) + 5, [&](Index i) {
        return alpha * products[i] + Exact(beta) * old[i];
      })) << int(kernels);
      y.fill(not_a_number);
      result.gemm(a, b, op_a, op_b);
      EXPECT_TRUE(matches(y.to_vector(), double(k), [&](Index i) { return products[i]; })) << int(kernels);
    }
  }

  unsigned seed = 0;
  Number<T> alpha = entry<Number<T>>({0.7, -0.4});
  Number<T> beta = entry<Number<T>>({-1.3, 0.9});
};
TYPED_TEST_SUITE(Batches, AllFormats, FormatName);

TYPED_TEST(Batches, ProductsMatchTheOracle) {
  for (int ops = 0; ops < 16; ++ops) this->expect_gemm(9, 3, 5, 4, all_ops[ops % 4], all_ops[ops / 4]);
  for (const Index n : {2, 3, 4, 6, 8, 10, 16, 20, 27, 64}) {
    this->expect_gemm(n > 10 ? 2 : 30000 / (n * n * n), n, n, n, Op::none, all_ops[n % 4]);
    this->expect_gemm(2 + 10000 / (n * n), n, 1, n, all_ops[n % 4], Op::none);
  }
  this->expect_gemm(0, 3, 3, 3, Op::none, Op::none);
  this->expect_gemm(2, 3, 3, 0, Op::none, Op::none);
}

TYPED_TEST(Batches, InversesOfPermutedDominantMatrices) {
  using T = TypeParam;
  for (const Index n : {1, 2, 3, 8, 13, 32, 33, 64}) {
    const Index count = n > 13 ? 2 : 3000 / (n * n * n) + 20;
    std::vector<T> entries = random_entries<T>(count * n * n, 1);
    for (Index column = 0; column < count * n;
         ++column) {  // the large entries lie off the diagonal, so it must pivot
      entries[column * n + (column + column / n + 1) % n] = entry<T>(6.0 * double(n));
    }
    const MatrixBatch<T> a(DenseVector<T>(this->context, entries), count, n, n);
    MatrixBatch<T> inverses(this->context, count, n, n);
    inverses.invert(a);
    auto in_place = a.clone();
    in_place.invert(in_place);
    EXPECT_TRUE(same_bits(in_place.entries().to_vector(), inverses.entries().to_vector()));

    // The condition number is below 3, and each row of |A| |X| sums to less than that.
    const double bound = 3 * ((3 * double(n) + 8) * roundoff<T> + storage_roundoff<T>);
    for (Index which = 0; which < count; ++which) {
      const ExactMatrix product = ExactMatrix::of(a.matrix(which)) * ExactMatrix::of(inverses.matrix(which));
      for (Index k = 0; k < n * n; ++k)
        ASSERT_TRUE(is_within(product.entries[k], k % n == k / n ? 1.0 : 0.0, bound)) << n << ' ' << which;
    }
  }
}

TYPED_TEST(Batches, ASingularMatrixIsNamedAndKept) {
  const std::vector<double> regular{0, 2, 0, 4, 0, 0, 0, 0, 1};
  const std::vector<double> singular{1, 2, 3, 4, 5, 6, 7, 8, 9};
  std::vector<double> entries;
  for (const auto* matrix : {&regular, &singular, &regular, &singular})
    entries.insert(entries.end(), matrix->begin(), matrix->end());
  MatrixBatch<TypeParam> a(DenseVector<double>(this->context, entries).convert<TypeParam>(), 4, 3, 3);
  EXPECT_THAT([&] { a.invert(a); },
              testing::Throws<PivotError>(testing::AllOf(testing::Property(&PivotError::matrix, 1),
                                                         testing::Property(&PivotError::pivot, 2))));
  EXPECT_EQ(a.matrix(1).template convert<Z>().to_vector(), std::vector<Z>(singular.begin(), singular.end()));
  EXPECT_EQ(a.matrix(2).template convert<Z>().to_vector(), (std::vector<Z>{0, 0.25, 0, 0.5, 0, 0, 0, 0, 1}));
}

TYPED_TEST(Batches, BadShapesThrow) {
  auto a = this->random(4, 2, 3);
  auto square = this->random(4, 2, 2);
  auto y = square.entries();
  EXPECT_THAT([&] { square.gemm(a, a); }, fails_with("2 x 3 times 2 x 3"));
  EXPECT_THAT([&] { square.gemm(a, this->random(5, 3, 2)); }, fails_with("4 and 5"));
  EXPECT_THAT([&] { square.gemm(square, square); }, fails_with("overlaps"));
  EXPECT_THAT([&] { a.apply(y, a.entries()); }, fails_with("2 x 3", "size 24", "size 16"));
  EXPECT_THAT([&] { a.invert(a); }, fails_with("2 x 3", "square"));
  EXPECT_THAT([&] { a.matrix(4); }, fails_with("batch of 4"));
  EXPECT_THAT([&] { this->random(1, 65, 2); }, fails_with("64 x 64", "65 x 2"));
  EXPECT_THAT([&] { MatrixBatch<TypeParam>(y.clone(), 3, 2, 2); }, fails_with("16 entries"));
}

}  // namespace
}  // namespace lafem::test
