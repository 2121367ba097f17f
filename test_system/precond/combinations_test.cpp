#include "support/dense_oracle.hpp"

#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/operator.hpp>

namespace lafem::test {
namespace {

template <class T>
class Combinations : public SparseFixture<T> {
 protected:
  using Vector = DenseVector<T>;

  /// No result passes through more than so many roundings: four products with rows of up to 6 entries, and
  /// the ending.
  static constexpr double roundings = 40;

  /// The operator against its matrix, in each kind of product that users and smoothers ask for.
  void expect_equal(const char* name, const LinearOperator<T>& a, const DenseOracle& exact,
                    bool has_adjoint = true) {
    SCOPED_TRACE(name);
    const auto alpha = entry<Number<T>>({0.7, 0.2});
    const auto xs = random_entries<T>(a.columns(), 1);
    const auto bs = random_entries<T>(a.rows(), 2);
    const Vector x(this->context, xs);
    const Vector b(this->context, bs);
    const std::vector<Exact> image = exact.times(xs);

    Vector y(this->context, a.rows());
    y.fill(not_a_number);
    a.apply(y, x);
    EXPECT_TRUE(matches(y.to_vector(), roundings, [&](Index i) { return image[i]; }));
    const double squares = a.residual_norm2sqr(y, x, b);
    EXPECT_TRUE(matches(y.to_vector(), roundings, [&](Index i) { return bs[i] - image[i]; }));
    EXPECT_NEAR(squares, y.norm2sqr(), 2 * double(a.rows() + 4) * double_roundoff * squares);

    MultiVector<T> many_x(this->context, a.columns(), 3);
    MultiVector<T> many_y(this->context, a.rows(), 3);
    for (Index j = 0; j < 3; ++j) many_x.vector(j).scale(x, 1 << j), many_y.vector(j).copy(b);
    a.apply(many_y, many_x, alpha, -2.0);
    for (Index j = 0; j < 3; ++j) {
      EXPECT_TRUE(matches(many_y.vector(j).to_vector(), roundings, [&](Index i) {
        return Exact(double(1 << j)) * alpha * image[i] - Exact(2.0) * bs[i];
      }));
    }
    if (a.rows() == a.columns()) expect_smoothing_step(a, xs, bs, image);
    if (!has_adjoint) return;

    const std::vector<Exact> back = exact.adjoint().times(bs);
    Vector z = x.clone();
    a.apply(z, b, alpha, 1.0, Op::conjugate_transpose);
    EXPECT_TRUE(matches(z.to_vector(), roundings, [&](Index i) { return alpha * back[i] + xs[i]; }));
  }

  /// y = w (b - A x) + 1.5 x - 0.25 y, and <b, y>.
  void expect_smoothing_step(const LinearOperator<T>& a, const std::vector<T>& xs, const std::vector<T>& bs,
                             const std::vector<Exact>& image) {
    const auto ws = random_entries<T>(a.rows(), 3);
    const auto ys = random_entries<T>(a.rows(), 4);
    const Vector x(this->context, xs);
    const Vector b(this->context, bs);
    const Vector w(this->context, ws);
    const Vector y(this->context, ys);
    auto step = detail::Product::residual(detail::view_of(y), detail::view_of(x), detail::view_of(b));
    step.weights = w.data();
    step.keep_x = 1.5;
    step.keep_y = -0.25;
    const detail::Cell dot = detail::device_of(this->context)->wait_for([&](detail::Cell* result) {
      detail::body_of(a).multiply(this->context, step.with_dot(result, detail::view_of(b)));
    });
    EXPECT_TRUE(matches(y.to_vector(), roundings, [&](Index i) {
      return Exact(ws[i]) * (bs[i] - image[i]) + Exact(1.5) * xs[i] - Exact(0.25) * ys[i];
    }));
    EXPECT_LE(std::abs(Z(dot.re, dot.im) - Z(b.dot(y))),
              2 * double(a.rows() + 4) * double_roundoff * b.norm2() * y.norm2());
  }
};
TYPED_TEST_SUITE(Combinations, TwoFormats, FormatName);

TYPED_TEST(Combinations, EveryFormatEndsItsProductsAlike) {
  using T = TypeParam;
  const auto a = this->random(24, 24, 5);
  const DenseOracle exact(a);
  this->expect_equal("CSR", a, exact);
  this->expect_equal("BCSR", SparseMatrixBCSR<T>(a, 3), exact);
  this->expect_equal("CSCR", SparseMatrixCSCR<T>(a), exact);
  this->expect_equal("banded", SparseMatrixBanded<T>(a), exact);
  this->expect_equal("sliced ELL", SparseMatrixSELL<T>(a), exact, false);
  this->expect_equal("function", matrix_free(a), exact, false);
  this->expect_equal(
      "grid", BlockOperator<T>({{0, 0, a}, {0, 1, matrix_free(a)}, {1, 1, a, Op::conjugate_transpose, -2}}),
      DenseOracle::of_blocks(exact, exact, {24, 24}, -2.0 * exact.adjoint()), false);
}

TYPED_TEST(Combinations, AFunctionMayOfferMoreThanItsProduct) {
  using T = TypeParam;
  const auto a = this->random(20, 20, 5);
  int block_calls = 0;
  const auto able = matrix_free(
      a, {.diagonal = [&](auto& d) { d.copy(a.diagonal()); },
          .adjoint = [&](auto& y, const auto& x) { a.apply(y, x, 1.0, 0.0, Op::conjugate_transpose); },
          .block_product =
              [&](DenseMatrix<T>& y, const DenseMatrix<T>& x) {
                ++block_calls;
                for (Index j = 0; j < x.columns(); ++j) {
                  DenseVector<T> column = y.column(j);
                  a.apply(column, x.column(j));
                }
              }});
  this->expect_equal("able", able, DenseOracle(a));
  EXPECT_EQ(block_calls, 1);
  EXPECT_EQ(able.diagonal().to_vector(), a.diagonal().to_vector());
  EXPECT_THAT([&] { matrix_free(a).diagonal(); }, fails_with("matrix-free", "no diagonal"));
}

TYPED_TEST(Combinations, SumsAndProductsFollowTheirFormulas) {
  using T = TypeParam;
  const auto a = this->random(21, 21, 5);
  const auto b = this->random(21, 21, 4);
  const auto p = this->random(21, 9, 3);
  const auto m = this->random(9, 9, 4);
  const DenseOracle ea(a), eb(b), ep(p), em(m);  // NOLINT(readability-isolate-declaration)
  const auto factor = entry<Number<T>>({-0.5, 2});
  const DenseOracle one = DenseOracle::identity(21);
  this->expect_equal("identity", identity_operator<T>(this->context, 21), one);
  this->expect_equal("sum", a + b, ea + eb);
  this->expect_equal("difference", a - factor * matrix_free(b), ea - factor * eb, false);
  this->expect_equal("product", factor * (a * p), factor * (ea * ep));
  this->expect_equal("adjoint", adjoint(factor * (a * p)), (factor * (ea * ep)).adjoint());
  this->expect_equal("subspace", b + precond::on_subspace(p, m), eb + ep * em * ep.adjoint());
  this->expect_equal("in turn", precond::in_turn(a, {b, a}), eb + ea * (one - ea * eb));
}

TYPED_TEST(Combinations, BlockPreconditionersFollowTheirFormulas) {
  using T = TypeParam;
  const auto m0 = this->random(21, 21, 5);
  const auto m1 = this->random(9, 9, 4);
  const auto right = this->random(21, 9, 3);
  const auto below = this->random(9, 21, 4);
  const BlockOperator<T> a({{0, 0, this->random(21, 21, 3)}, {0, 1, right}, {1, 0, below}});
  const DenseOracle e0(m0);
  const DenseOracle e1(m1);
  this->expect_equal("diagonal", precond::block_diagonal(m0, m1),
                     DenseOracle::of_blocks(e0, {21, 9}, {9, 21}, e1));
  this->expect_equal("lower", precond::block_triangular(a, Uplo::lower, {m0, m1}),
                     DenseOracle::of_blocks(e0, {21, 9}, -1.0 * (e1 * DenseOracle(below) * e0), e1), false);
  this->expect_equal("upper", precond::block_triangular(a, Uplo::upper, {m0, m1}),
                     DenseOracle::of_blocks(e0, -1.0 * (e0 * DenseOracle(right) * e1), {9, 21}, e1), false);
  EXPECT_THAT([&] { precond::block_triangular(a, Uplo::lower, {m0}); }, fails_with("2 blocks", "1 precond"));
  EXPECT_THAT([&] { precond::block_triangular(a, Uplo::lower, {m0, m0}); }, fails_with("21 x 21", "9 x 9"));
  EXPECT_THAT([&] { m0 + m1; }, fails_with("21 x 21 and 9 x 9"));
  EXPECT_THAT([&] { m1* m0; }, fails_with("9 x 9", "21 x 21"));
}

TYPED_TEST(Combinations, HaveEntriesAndSeeNewValues) {
  using T = TypeParam;
  auto a = this->make(16, 16, grid_operator<T>(4));
  const auto b = this->random(7, 16, 4);
  const LinearOperator<T> schur = b * precond::jacobi(a) * adjoint(b);
  const DenseOracle exact = 0.25 * (DenseOracle(b) * DenseOracle(b).adjoint());
  this->expect_equal("entries", schur.to_csr(), exact);
  const LinearOperator<T> doubled = a + a;
  a.values().scale(a.values(), 3);
  this->expect_equal("new values", doubled, 2.0 * DenseOracle(a));
  EXPECT_THAT([&] { (a + matrix_free(a)).to_csr(); }, fails_with("matrix-free"));
}

TYPED_TEST(Combinations, SubmatricesAndDiagonalsCopyTheirEntries) {
  using T = TypeParam;
  const auto a = this->random(20, 15, 8);
  const std::vector rows{19, 3, 3, 0, 7};
  const std::vector columns{2, 14, 1, 2};
  const auto part = submatrix(a, IndexMap(this->context, rows, 20), IndexMap(this->context, columns, 15));
  const std::vector<T> whole = dense_entries(a);
  const std::vector<T> got = dense_entries(part);
  for (Index k = 0; k < 20; ++k) EXPECT_EQ(got[k], whole[rows[k % 5] + 20 * columns[k / 5]]) << k;
  EXPECT_THAT(
      [&] { submatrix(a, IndexMap(this->context, columns, 15), IndexMap(this->context, columns, 15)); },
      fails_with("20 x 15"));

  const auto d = random_entries<T>(6, 1);
  const auto diagonal = diagonal_matrix(DenseVector<T>(this->context, d));
  EXPECT_EQ(std::pair(diagonal.nonzeros(), diagonal.diagonal().to_vector()), std::pair(Index{6}, d));
}

}  // namespace
}  // namespace lafem::test
