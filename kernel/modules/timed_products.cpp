// The linker's --wrap sends MUMPS's calls of gemm through these functions.
#include <lafem/precond/direct/mumps_module.hpp>

#include <chrono>

namespace {

using Any = const void*;
using Size = const int*;

/// Fortran passes the lengths of the two letters at the end.
using Gemm = void(Any op_a, Any op_b, Size m, Size n, Size k, Any alpha, Any a, Any lda, Any b, Any ldb,
                  Any beta, void* c, Any ldc, std::size_t, std::size_t);

template <class... Rest>
void timed(Gemm* gemm, double flops_per_term, Any op_a, Any op_b, Size m, Size n, Size k, Rest... rest) {
  constexpr double least_threaded_terms = 1 << 18;  // OpenBLAS's own bound
  const double terms = double(*m) * *n * *k;
  if (terms < least_threaded_terms) return gemm(op_a, op_b, m, n, k, rest...);
  const auto start = std::chrono::steady_clock::now();
  gemm(op_a, op_b, m, n, k, rest...);
  lafem_mumps_after_product(flops_per_term * terms,
                            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
#define LAFEM_WRAP(name, flops_per_term)                                                                  \
  extern "C" Gemm __real_##name;                                                                          \
  extern "C" [[gnu::visibility("hidden")]] void __wrap_##name(Any op_a, Any op_b, Size m, Size n, Size k, \
                                                              Any alpha, Any a, Any lda, Any b, Any ldb,  \
                                                              Any beta, void* c, Any ldc) {               \
    timed(__real_##name, flops_per_term, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, 1, 1); \
  }
LAFEM_WRAP(sgemm_, 2)
LAFEM_WRAP(dgemm_, 2)
LAFEM_WRAP(cgemm_, 8)
LAFEM_WRAP(zgemm_, 8)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
