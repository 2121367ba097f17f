// OpenBLAS, and the LAPACK within it.
#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/arch/generic/blas_call.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <cblas.h>

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

// LAPACK's Fortran entry points. The last parameter is the length of the character argument.
extern "C" {
using Potrf = void(const char*, const int*, void*, const int*, int*, std::size_t);
using Getrf = void(const int*, const int*, void*, const int*, int*, int*);
using Getrs = void(const char*, const int*, const int*, const void*, const int*, const int*, void*,
                   const int*, int*, std::size_t);
using Syevd = void(const char*, const char*, const int*, void*, const int*, void*, void*, const int*, int*,
                   const int*, int*, std::size_t, std::size_t);
using Heevd = void(const char*, const char*, const int*, void*, const int*, void*, void*, const int*, void*,
                   const int*, int*, const int*, int*, std::size_t, std::size_t);
// NOLINTBEGIN(readability-identifier-naming)
Syevd ssyevd_, dsyevd_;
Heevd cheevd_, zheevd_;
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
// NOLINTEND(readability-identifier-naming)
}

namespace lafem::detail::generic {
namespace {

/// Picks by type from routines in BLAS's order: s, d, c, z.
template <class T, class... Routine>
auto routine_for(Routine... routine) {
  return std::get<(is_complex<T> ? 2 : 0) + (is_same<Real<T>, double> ? 1 : 0)>(std::tuple(routine...));
}

/// CBLAS takes real coefficients by value and complex ones by address.
template <class T>
auto pass(const T& coefficient) {
  if constexpr (is_complex<T>) return &coefficient;
  else return coefficient;
}

int narrow(Index n) {
  if (n > INT32_MAX) fail("OpenBLAS takes sizes and leading dimensions up to {}, not {}", INT32_MAX, n);
  return static_cast<int>(n);
}

int ld(const MatrixView& a) { return narrow(a.columns == 1 ? a.rows : a.ld); }

template <class T>
T* entries(const MatrixView& a) {
  return static_cast<T*>(a.data);
}

CBLAS_TRANSPOSE flag(Op op) {
  return op == Op::none ? CblasNoTrans : (op == Op::transpose ? CblasTrans : CblasConjTrans);
}

template <class T, class Routine>
void call_triangular(Routine routine, const MatrixView& b, const Triangle& t, const T& alpha) {
  routine(CblasColMajor, t.side == Side::left ? CblasLeft : CblasRight,
          t.uplo == Uplo::lower ? CblasLower : CblasUpper, flag(t.matrix.op),
          t.diag == Diag::unit ? CblasUnit : CblasNonUnit, narrow(b.rows), narrow(b.columns), pass(alpha),
          entries<T>(t.matrix.stored), ld(t.matrix.stored), entries<T>(b), ld(b));
}

template <class T>
void call_gemm(const MatrixView& c, const OpView& a, const OpView& b, const T& alpha, const T& beta) {
  if (c.columns == 1 && b.op == Op::none) {
    if (beta == T{})
      std::fill_n(entries<T>(c), c.rows, T{});  // some releases' gemv multiplies a NaN by the zero
    routine_for<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
        CblasColMajor, flag(a.op), narrow(a.stored.rows), narrow(a.stored.columns), pass(alpha),
        entries<T>(a.stored), ld(a.stored), entries<T>(b.stored), 1, pass(beta), entries<T>(c), 1);
  } else {
    routine_for<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
        CblasColMajor, flag(a.op), flag(b.op), narrow(c.rows), narrow(c.columns), narrow(a.columns()),
        pass(alpha), entries<T>(a.stored), ld(a.stored), entries<T>(b.stored), ld(b.stored), pass(beta),
        entries<T>(c), ld(c));
  }
}

/// The workspaces have the least sizes that LAPACK documents, and room for the blocks of the reduction.
template <class T>
void call_eigenpairs(const MatrixView& a, void* values, int* info) {
  const int n = narrow(a.rows);
  const int lda = ld(a);
  const int size = narrow(1 + (70 + 2 * a.rows) * a.rows);
  const int integer_size = 3 + 5 * n;
  std::vector<T> work(size);
  std::vector<int> integers(integer_size);
  const auto routine = routine_for<T>(ssyevd_, dsyevd_, cheevd_, zheevd_);
  if constexpr (is_complex<T>) {
    std::vector<Real<T>> reals(size);
    routine("V", "L", &n, a.data, &lda, values, work.data(), &size, reals.data(), &size, integers.data(),
            &integer_size, info, 1, 1);
  } else {
    routine("V", "L", &n, a.data, &lda, values, work.data(), &size, integers.data(), &integer_size, info, 1,
            1);
  }
}

/// Calls call(T{}) for the format's type.
template <class Call>
void in_blas(Format format, const Call& call) {
  const BlasCall surroundings;
  with_arithmetic_type(format, call);
}

class OpenBlas final : public DenseVendor {
 public:
  void gemm(const Queue& /*queue*/, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
            Cell beta, bool /*tf32*/) const override {
    in_blas(c.format, [&]<class T>(T) { call_gemm(c, a, b, cast<T>(alpha), cast<T>(beta)); });
  }

  void gemm_batch(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                  Cell beta, const BatchStrides& strides) const override {
    const auto shifted = [](MatrixView matrix, Index offset) {
      matrix.data = static_cast<char*>(matrix.data) + offset * bytes_of(matrix.format);
      return matrix;
    };
    parallel_for(strides.count, schedule_for(strides.count * c.bytes()), [&](Index i) {
      gemm(queue, shifted(c, i * strides.c), {shifted(a.stored, i * strides.a), a.op},
           {shifted(b.stored, i * strides.b), b.op}, alpha, beta, false);
    });
  }

  void trmm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b,
            Cell alpha) const override {
    arch::copy(queue, c, b);
    in_blas(c.format, [&]<class T>(T) {
      call_triangular(routine_for<T>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm), c, t,
                      cast<T>(alpha));
    });
  }

  void trsm(const Queue& /*queue*/, const MatrixView& b, const Triangle& t, Cell alpha) const override {
    in_blas(b.format, [&]<class T>(T) {
      call_triangular(routine_for<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm), b, t,
                      cast<T>(alpha));
    });
  }

  void cholesky(const Queue& /*queue*/, const MatrixView& a, Uplo uplo, int* info) const override {
    const int n = narrow(a.rows);
    const int lda = ld(a);
    in_blas(a.format, [&]<class T>(T) {
      routine_for<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)(uplo == Uplo::lower ? "L" : "U", &n, a.data, &lda,
                                                         info, 1);
    });
  }

  void lu(const Queue& /*queue*/, const MatrixView& a, void* swaps, int* info) const override {
    const int n = narrow(a.rows);
    const int lda = ld(a);
    in_blas(a.format, [&]<class T>(T) {
      routine_for<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&n, &n, a.data, &lda, static_cast<int*>(swaps),
                                                         info);
    });
  }

  void lu_solve(const Queue& /*queue*/, const MatrixView& b, const OpView& factors,
                const void* swaps) const override {
    const int n = narrow(b.rows);
    const int count = narrow(b.columns);
    const int lda = ld(factors.stored);
    const int ldb = ld(b);
    const char* const op = factors.op == Op::none ? "N" : (factors.op == Op::transpose ? "T" : "C");
    int info = 0;
    in_blas(b.format, [&]<class T>(T) {
      routine_for<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_)(
          op, &n, &count, factors.stored.data, &lda, static_cast<const int*>(swaps), b.data, &ldb, &info, 1);
    });
    if (info != 0) fail<Error>("LAPACK's getrs refused its argument {}", -info);
  }

  void eigenpairs(const Queue& /*queue*/, const MatrixView& a, const VectorView& values,
                  int* info) const override {
    in_blas(a.format, [&]<class T>(T) { call_eigenpairs<T>(a, values.data, info); });
  }
};

}  // namespace

const DenseVendor& dense_vendor() {
  static const OpenBlas vendor;
  return vendor;
}

}  // namespace lafem::detail::generic
