#include <lafem/arch/generic/blas_call.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <cblas.h>
#include <omp.h>

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void ilaver_(void* major, void* minor, void* patch);
extern "C" void dscal_(const void* size, const double* factor, double* x, const void* stride);
// NOLINTEND(readability-identifier-naming)

namespace lafem::detail::generic {
namespace {

thread_local int most_threads = 1;  // of the present call

/// Any core with SIMD is quicker than this.
constexpr double least_flops_per_second = 5e9;

/// Libraries such as libopenblas64 have the usual names, and whichever the program links first serves
/// everyone. So each of BLAS and LAPACK gets 64-bit integers whose upper halves show whether it uses them.
bool has_wide_integers() {
  std::int64_t version[] = {-1, -1, -1};
  ilaver_(&version[0], &version[1], &version[2]);

  const std::int64_t one_or_negative = INT64_MIN + 1;
  const std::int64_t stride = 1;
  const double factor = 2;
  double x = 1;
  dscal_(&one_or_negative, &factor, &x, &stride);
  return version[0] >= 0 || x == 1;
}

}  // namespace

/// OpenMP's threads would keep their traps, so with those it runs on the calling thread alone.
BlasCall::BlasCall()
    : threads_before_(omp_get_max_threads()),
      blas_threads_before_(openblas_get_num_threads()),
      dynamic_before_(omp_get_dynamic()) {
  static const bool is_wide = has_wide_integers();
  if (is_wide)
    fail<DeviceError>(
        "the program links a BLAS with 64-bit integers, such as libopenblas64, whose functions take the "
        "place of those with 32-bit integers that lafem calls; link one whose names have a suffix, or the "
        "32-bit one");
  most_threads = masked_.has_masked() ? 1 : thread_count();
  omp_set_num_threads(uncrowded(most_threads));
  omp_set_dynamic(0);
}

void BlasCall::after_product(double flops, double seconds) {
  if (omp_get_max_threads() > 1) note_stall(seconds - flops / least_flops_per_second);
  omp_set_num_threads(uncrowded(most_threads));
}

BlasCall::~BlasCall() {
  if (omp_in_parallel() == 0 && openblas_get_num_threads() != blas_threads_before_)
    openblas_set_num_threads(blas_threads_before_);
  omp_set_num_threads(threads_before_);
  omp_set_dynamic(dynamic_before_);
}

}  // namespace lafem::detail::generic
