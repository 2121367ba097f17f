#pragma once

#include <lafem/util/float_traps.hpp>

namespace lafem::detail::generic {

/// Stands around each call of BLAS or LAPACK, also through MUMPS. OpenBLAS takes OpenMP's number of threads,
/// and spins for ever if it then gets fewer; so this gives it a number that it will get. All is put back
/// afterwards.
class BlasCall {
 public:
  /// Throws DeviceError if the program has put a BLAS with 64-bit integers in the place of ours.
  BlasCall();
  BlasCall(const BlasCall&) = delete;
  BlasCall& operator=(const BlasCall&) = delete;
  ~BlasCall();

  /// Within a long call, after each of its matrix products: one that took far too long was held up by another
  /// process, and the next ones get fewer threads.
  static void after_product(double flops, double seconds);

 private:
  WithoutTraps masked_;
  int threads_before_;
  int blas_threads_before_;
  int dynamic_before_;
};

}  // namespace lafem::detail::generic
