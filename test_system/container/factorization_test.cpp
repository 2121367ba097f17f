#include "support/dense.hpp"

namespace lafem::test {
namespace {

template <class T>
class Factoring : public OnBackend {
 protected:
  DenseMatrix<T> make(Index n, std::initializer_list<double> entries) const {
    return DenseMatrix<double>(context, n, n, entries).convert<T>();
  }

  /// Both methods are backward stable by columns: |A x - b| is a few n roundings of |A| |x|, in norms.
  static void expect_solution(const ExactMatrix& a, const DenseMatrix<T>& x, const ExactMatrix& b) {
    const ExactMatrix product = a * ExactMatrix::of(x);
    for (Index j = 0; j < b.columns; ++j) {
      double size = 0;
      for (Index i = 0; i < b.rows; ++i) size = std::max(size, product(i, j).scale);
      for (Index i = 0; i < b.rows; ++i)
        ASSERT_TRUE(is_within(product(i, j), b(i, j), double(3 * b.rows + 8) * roundoff<T> * size));
    }
  }

  void expect_solves(const auto& factors, const ExactMatrix& a) const {
    auto b = Padded<T>::random(context, a.rows, 3, 2);
    const auto rhs = ExactMatrix::of(b.matrix);
    auto first = b.matrix.column(0);
    auto rest = b.matrix.block(0, 1, a.rows, 2);
    factors.solve(first);
    factors.solve(rest);
    expect_solution(a, b.matrix, rhs);
    EXPECT_TRUE(b.padding_stands());
    expect_solution(a, factors.inverse(), ExactMatrix::from(a.rows, a.rows, [](Index i, Index j) {
                      return Exact(i == j ? 1.0 : 0.0);
                    }));
  }

  static auto names_pivot(Index pivot, const char* kind) {
    return testing::Throws<PivotError>(
        testing::AllOf(testing::Property(&PivotError::pivot, pivot),
                       testing::Property(&PivotError::what, testing::HasSubstr(kind))));
  }
};
TYPED_TEST_SUITE(Factoring, ArithmeticFormats, FormatName);

TYPED_TEST(Factoring, CholeskyFromEitherTriangle) {
  using T = TypeParam;
  for (const Index n : {0, 1, 70}) {
    const auto root = Padded<T>::random(this->context, n, n, 0);
    auto a = DenseMatrix<T>::identity(this->context, n);
    a.gemm(root.matrix, root.matrix, Op::none, Op::conjugate_transpose, 1, 1);
    a.axpy(a.conjugate_transposed(), 1);  // exactly Hermitian
    const auto exact = ExactMatrix::of(a);

    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      Padded<T> half(this->context, n, n, a.to_vector(), 1);
      for (Index j = 0; j < n; ++j)
        half.matrix.column(j)
            .range(uplo == Uplo::lower ? 0 : j + 1, uplo == Uplo::lower ? j : n - j - 1)
            .fill(not_a_number);
      const Cholesky<T> cholesky(half.matrix, uplo);
      const auto lower =
          ExactMatrix::of(cholesky.factor()).after(uplo == Uplo::lower ? Op::none : Op::conjugate_transpose);
      EXPECT_TRUE(gives_back<T>(lower * lower.after(Op::conjugate_transpose), exact, double(n) + 2));
      this->expect_solves(cholesky, exact);
    }
  }
}

TYPED_TEST(Factoring, LuWithPivotingAndEveryOp) {
  using T = TypeParam;
  for (const Index n : {0, 2, 70}) {
    auto a = Padded<T>::random(this->context, n, n, 1);
    if (n > 0) a.matrix.set(0, 0, T{});
    const auto exact = ExactMatrix::of(a.matrix);
    const Lu<T> lu(a.matrix);
    EXPECT_TRUE(matches(a.matrix, 0, exact));
    this->expect_solves(lu, exact);
    for (const Op op : all_ops) {
      auto b = Padded<T>::random(this->context, n, 2, 1);
      const auto rhs = ExactMatrix::of(b.matrix);
      lu.solve(b.matrix, op);
      this->expect_solution(exact.after(op), b.matrix, rhs);
    }
  }
}

TYPED_TEST(Factoring, BadPivotsAreNamed) {
  using T = TypeParam;
  EXPECT_THAT([&] { Cholesky<T>(this->make(3, {1, 2, 0, 2, 1, 0, 0, 0, 1})); },
              this->names_pivot(1, "not positive definite: pivot 1"));
  EXPECT_THAT([&] { Cholesky<T>(this->make(2, {2, 2, 2, 2})); },
              this->names_pivot(1, "not positive definite"));
  EXPECT_THAT([&] { Cholesky<T>(this->make(2, {1, 0, 0, not_a_number})); },
              this->names_pivot(1, "not finite"));
  EXPECT_THAT([&] { Lu<T>(this->make(3, {1, 2, 3, 0, 0, 0, 1, 1, 1})); },
              this->names_pivot(1, "singular: pivot 1"));
  EXPECT_THAT([&] { Lu<T>(this->make(3, {1, 2, 3, 4, 5, 6, 7, 8, 9})); }, this->names_pivot(2, "singular"));
  EXPECT_THAT([&] { Lu<T>(this->make(2, {1, 0, 0, infinity})); }, this->names_pivot(1, "not finite"));

  const Lu<T> unchecked(this->make(1, {0}), Check::later);
  EXPECT_THAT([&] { unchecked.check(); }, this->names_pivot(0, "singular"));
}

TYPED_TEST(Factoring, BadScalingIsNoSingularity) {
  const auto a = this->make(2, {0x1p40, 1, 1, 0x2p-40});
  for (const auto& inverse : {Cholesky<TypeParam>(a).inverse(), Lu<TypeParam>(a).inverse()}) {
    EXPECT_EQ(inverse.template convert<Z>().to_vector(), (std::vector<Z>{0x2p-40, -1, -1, 0x1p40}));
  }
}

TYPED_TEST(Factoring, BadShapesThrow) {
  DenseMatrix<TypeParam> b(this->context, 3, 2);
  EXPECT_THAT([&] { Lu<TypeParam>{b}; }, fails_with("3 x 2", "not square"));
  EXPECT_THAT([&] { Cholesky<TypeParam>(this->make(1, {1})).solve(b); }, fails_with("1 x 1", "3 x 2"));
}

}  // namespace
}  // namespace lafem::test
