#pragma once

#include <lafem/container/dense_matrix.hpp>

#include <memory>

namespace lafem {

namespace detail {
class Conveyor;
}

/// What one out-of-core operation moved and took.
struct Traffic {
  Index uploaded_bytes = 0;    ///< The bytes that went from the host to the device.
  Index downloaded_bytes = 0;  ///< The bytes that came back to the host.
  Index device_bytes = 0;      ///< The bytes of the device's memory that the operation held.
};

/// Runs gemm, trmm and trsm on matrices of CPU Contexts, however large, within a budget of another Context's
/// memory. Uploads, arithmetic and downloads overlap; pinned matrices travel fastest. The operations take the
/// output first and are otherwise DenseMatrix's. They return when the result is on the host, and throw
/// ResourceError, with the least budget that would do, if the budget is too small.
///
/// One thread at a time may use it.
class OutOfCore {
 public:
  /// Computes in `context`, and takes at most `budget_bytes` of its memory. It cannot be copied.
  OutOfCore(const Context& context, Index budget_bytes);
  OutOfCore(const OutOfCore&) = delete;
  OutOfCore& operator=(const OutOfCore&) = delete;
  ~OutOfCore();

  /// C = alpha op(A) op(B) + beta C. C must not overlap A or B.
  template <class T, detail::MultipliesTo<T> U>
  Traffic gemm(DenseMatrix<T>& c, const DenseMatrix<U>& a, const DenseMatrix<U>& b, Op op_a = Op::none,
               Op op_b = Op::none, Number<T> alpha = 1, Number<T> beta = 0,
               const DenseOptions& options = {}) {
    return run_gemm(c, a, op_a, b, op_b, alpha, beta, options);
  }

  /// C = alpha op(T) B on the left, or alpha B op(T) on the right. C may be the very same as B.
  template <class T, detail::MultipliesTo<T> U>
  Traffic trmm(DenseMatrix<T>& c, const DenseMatrix<U>& t, const DenseMatrix<U>& b, Side side, Uplo uplo,
               Op op = Op::none, Diag diag = Diag::non_unit, Number<T> alpha = 1,
               const DenseOptions& options = {}) {
    return run_triangular(false, c, t, b, {side, uplo, op, diag}, alpha, options);
  }

  /// C = alpha op(T)^-1 B on the left, or alpha B op(T)^-1 on the right. C may be the very same as B. In a
  /// 16-bit format, the unknowns of one tile are rounded before later tiles use them.
  template <class T>
  Traffic trsm(DenseMatrix<T>& c, const DenseMatrix<T>& t, const DenseMatrix<T>& b, Side side, Uplo uplo,
               Op op = Op::none, Diag diag = Diag::non_unit, Number<T> alpha = 1,
               const DenseOptions& options = {}) {
    return run_triangular(true, c, t, b, {side, uplo, op, diag}, alpha, options);
  }

 private:
  using Any = detail::AnyMatrix;
  Traffic run_gemm(const Any& c, const Any& a, Op op_a, const Any& b, Op op_b, std::complex<double> alpha,
                   std::complex<double> beta, const DenseOptions& options);
  Traffic run_triangular(bool solves, const Any& c, const Any& t, const Any& b, detail::TriangleModes modes,
                         std::complex<double> alpha, const DenseOptions& options);

  Context context_;
  Index budget_;
  std::unique_ptr<detail::Conveyor> conveyor_;
};

}  // namespace lafem
