#include "support/solving.hpp"

#include <numbers>

namespace lafem::test {
namespace {

template <class T>
class DenseEigen : public OnBackend {};
TYPED_TEST_SUITE(DenseEigen, ArithmeticFormats, FormatName);

/// The stiffness and mass matrix of linear elements on a line. A phase on the couplings changes no
/// eigenvalue.
TYPED_TEST(DenseEigen, LinearElementsHaveTheirKnownValuesWhateverLiesAboveTheDiagonal) {
  using T = TypeParam;
  constexpr Index n = 40;
  const Z phase = detail::ComplexEntry<T> ? std::polar(1.0, 0.7) : 1.0;
  const auto tridiagonal = [&](double diagonal, double beside, bool is_whole) {
    DenseMatrix<T> a(this->host, n, n);
    for (Index i = 0; i < n; ++i) a.set(i, i, T(diagonal));
    for (Index i = 1; i < n; ++i) {
      a.set(i, i - 1, entry<T>(beside * phase));
      a.set(i - 1, i, entry<T>(is_whole ? beside * std::conj(phase) : not_a_number));
    }
    return a.clone(this->context);
  };
  const double bound = 12 * n * double(std::numeric_limits<decltype(std::abs(T{}))>::epsilon());
  const auto plain = dense_eigenpairs(tridiagonal(2, -1, false));
  const auto [values, x] = dense_eigenpairs(tridiagonal(2, -1, false), tridiagonal(4, 1, false));
  DenseMatrix<T> mx(this->context, n, n);
  mx.gemm(tridiagonal(4, 1, true), x);
  DenseMatrix<T> residual(this->context, n, n);
  residual.gemm(tridiagonal(2, -1, true), x);
  for (Index k = 0; k < n; ++k) {
    const double cosine = std::cos(std::numbers::pi * double(k + 1) / (n + 1));
    EXPECT_NEAR(plain.values[k], 2 - 2 * cosine, bound);
    EXPECT_NEAR(values[k], (1 - cosine) / (2 + cosine), bound);
    residual.column(k).axpy(mx.column(k), -values[k]);
  }
  EXPECT_LE(residual.norm_max(), bound);
  auto defect = DenseMatrix<T>::identity(this->context, n);
  defect.gemm(x, mx, Op::conjugate_transpose, Op::none, 1, -1);
  EXPECT_LE(defect.norm_max(), bound);
}

TYPED_TEST(DenseEigen, BadInputIsNamed) {
  using Matrix = DenseMatrix<TypeParam>;
  const Matrix one = Matrix::identity(this->context, 2);
  Matrix bad = one.clone();
  EXPECT_TRUE(dense_eigenpairs(Matrix(this->context, 0, 0)).values.empty());
  EXPECT_THAT([&] { dense_eigenpairs(Matrix(this->context, 2, 3)); }, fails_with("2 x 3, not square"));
  EXPECT_THAT([&] { dense_eigenpairs(one, Matrix(this->context, 3, 3)); }, fails_with("mass matrix 3 x 3"));
  bad.set(1, 1, -1);
  EXPECT_THAT([&] { dense_eigenpairs(one, bad); }, fails_with<PivotError>("not positive definite"));
  bad.set(1, 0, entry<TypeParam>(not_a_number));
  EXPECT_THAT([&] { dense_eigenpairs(bad); }, fails_with("NaN or Inf"));
}

}  // namespace
}  // namespace lafem::test
