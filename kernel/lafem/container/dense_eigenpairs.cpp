#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/container/dense_eigenpairs.hpp>
#include <lafem/container/factorization.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using namespace detail;

namespace {

/// The Hermitian matrix that has A's lower triangle.
template <class T>
DenseMatrix<T> mirrored(const DenseMatrix<T>& a) {
  if (a.rows() != a.columns())
    fail("dense_eigenpairs: the matrix is {} x {}, not square", a.rows(), a.columns());
  DenseMatrix<T> whole(a.context(), a.rows(), a.rows(), uninitialized);
  const Range all{0, a.rows()};
  const auto lower_triangle = [&](Diag diagonal) {
    arch::pack_triangle(*device_of(a.context()), view_of(whole), view_of(a),
                        {{view_of(a)}, Side::left, Uplo::lower, diagonal}, all, all);
  };
  lower_triangle(Diag::unit);
  DenseMatrix<T> above = whole.conjugate_transposed();
  above.axpy(DenseMatrix<T>::identity(a.context(), a.rows()), -1.0);
  lower_triangle(Diag::non_unit);
  whole.axpy(above, 1.0);
  return whole;
}

/// The matrix becomes the vectors.
template <class T>
DenseEigenpairs<T> decompose(DenseMatrix<T> a) {
  const Context context = a.context().local();
  if (a.rows() == 0) return {{}, std::move(a)};
  if (!is_finite(a.norm_max())) fail("dense_eigenpairs: the matrix holds NaN or Inf");
  DenseVector<decltype(std::abs(T{}))> values(context, a.rows(), uninitialized);
  Device& device = *device_of(context);
  const Activity activity(device, "dense_eigenpairs");
  const int info = collect<int>(context, [&](int* place) {
    DenseVendor::of(device).eigenpairs(device, view_of(a), view_of(values), place);
  });
  if (info != 0) fail<Error>("dense_eigenpairs: the iteration did not converge (LAPACK's info is {})", info);
  return {values.template convert<double>().to_vector(), std::move(a)};
}

}  // namespace

template <ArithmeticEntry T>
DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>& a) {
  return decompose(mirrored(a));
}

/// With M = L L^H, the values are those of L^-1 A L^-H, and L^-H gives the vectors.
template <ArithmeticEntry T>
DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>& a, const DenseMatrix<T>& m) {
  DenseMatrix<T> reduced = mirrored(a);
  if (m.rows() != a.rows() || m.columns() != a.rows())
    fail("dense_eigenpairs: the matrix is {0} x {0}, and the mass matrix {1} x {2}", a.rows(), m.rows(),
         m.columns());
  const DenseMatrix<T> factor = Cholesky<T>(m).factor();
  reduced.trsm(factor, Side::left, Uplo::lower);
  reduced.trsm(factor, Side::right, Uplo::lower, Op::conjugate_transpose);
  DenseEigenpairs<T> pairs = decompose(std::move(reduced));
  pairs.vectors.trsm(factor, Side::left, Uplo::lower, Op::conjugate_transpose);
  return pairs;
}

#define LAFEM_INSTANTIATE_DENSE_EIGENPAIRS(T)                          \
  template DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>&); \
  template DenseEigenpairs<T> dense_eigenpairs(const DenseMatrix<T>&, const DenseMatrix<T>&);
LAFEM_INSTANTIATE_DENSE_EIGENPAIRS(float)
LAFEM_INSTANTIATE_DENSE_EIGENPAIRS(double)
LAFEM_INSTANTIATE_DENSE_EIGENPAIRS(std::complex<float>)
LAFEM_INSTANTIATE_DENSE_EIGENPAIRS(std::complex<double>)

}  // namespace lafem
