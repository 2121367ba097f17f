// Puts lafem in the place of BLAS's gemm, trmm and trsm, for Netlib's testers to load with LD_PRELOAD. Whole
// arrays travel to the backend and back, padding included, since the testers check that too. It counts the
// calls, because a routine that it failed to replace would pass as well.
#include <lafem/lafem.hpp>

#include <cstdlib>
#include <iostream>
#include <map>
#include <string>

namespace {

using namespace lafem;

struct Tally {
  Tally() = default;
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally() {
    for (const auto& [name, count] : calls) std::cerr << "shim " << name << ' ' << count << '\n';
  }

  std::map<std::string, long> calls;
} tally;

const Context& context() {
  static const Context chosen = [] {
    const Context made;
    if (std::getenv("SHIM_OWN_KERNELS") != nullptr) made.set_kernels(Kernels::own);
    return made;
  }();
  return chosen;
}

Op op_for(char flag) {
  return flag == 'N' ? Op::none : (flag == 'T' ? Op::transpose : Op::conjugate_transpose);
}

template <class T>
struct Array {
  Array(T* data, int rows, int columns, int ld)
      : home(DenseMatrix<T>::view(Context(Backend::generic), data, ld, columns, ld)),
        whole(home.clone(context())),
        matrix(whole.block(0, 0, rows, columns)) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { home.copy(whole); }

  DenseMatrix<T> home;
  DenseMatrix<T> whole;
  DenseMatrix<T> matrix;
};

template <class T>
void gemm(const char* op_a, const char* op_b, const int* m, const int* n, const int* k, const T* alpha, T* a,
          const int* lda, T* b, const int* ldb, const T* beta, T* c, const int* ldc) {
  ++tally.calls["GEMM"];
  const Array<T> left(a, *op_a == 'N' ? *m : *k, *op_a == 'N' ? *k : *m, *lda);
  const Array<T> right(b, *op_b == 'N' ? *k : *n, *op_b == 'N' ? *n : *k, *ldb);
  Array<T>(c, *m, *n, *ldc)
      .matrix.gemm(left.matrix, right.matrix, op_for(*op_a), op_for(*op_b), *alpha, *beta);
}

template <bool solves, class T>
void triangular(const char* side, const char* uplo, const char* op, const char* diag, const int* m,
                const int* n, const T* alpha, T* a, const int* lda, T* b, const int* ldb) {
  ++tally.calls[solves ? "TRSM" : "TRMM"];
  const int order = *side == 'L' ? *m : *n;
  const Array<T> t(a, order, order, *lda);
  Array<T> other(b, *m, *n, *ldb);
  const auto call = [&](auto... modes) {
    if constexpr (solves) other.matrix.trsm(t.matrix, modes...);
    else other.matrix.trmm(t.matrix, modes...);
  };
  call(*side == 'L' ? Side::left : Side::right, *uplo == 'L' ? Uplo::lower : Uplo::upper, op_for(*op),
       *diag == 'U' ? Diag::unit : Diag::non_unit, *alpha);
}

}  // namespace

// Each type needs its three Fortran names.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LAFEM_SHIM(letter, T)                                                                             \
  extern "C" void letter##gemm_(char* op_a, char* op_b, int* m, int* n, int* k, T* alpha, T* a, int* lda, \
                                T* b, int* ldb, T* beta, T* c, int* ldc) {                                \
    gemm(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                                       \
  }                                                                                                       \
  extern "C" void letter##trmm_(char* side, char* uplo, char* op, char* diag, int* m, int* n, T* alpha,   \
                                T* a, int* lda, T* b, int* ldb) {                                         \
    triangular<false>(side, uplo, op, diag, m, n, alpha, a, lda, b, ldb);                                 \
  }                                                                                                       \
  extern "C" void letter##trsm_(char* side, char* uplo, char* op, char* diag, int* m, int* n, T* alpha,   \
                                T* a, int* lda, T* b, int* ldb) {                                         \
    triangular<true>(side, uplo, op, diag, m, n, alpha, a, lda, b, ldb);                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

LAFEM_SHIM(s, float)
LAFEM_SHIM(d, double)
LAFEM_SHIM(c, std::complex<float>)
LAFEM_SHIM(z, std::complex<double>)
