#pragma once

#include "contest.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <source_location>
#include <string>

namespace lafem::bench {

/// For the statuses of CUDA and its libraries, which are all zero on success.
template <class Status>
void must(Status status, const std::source_location& where = std::source_location::current()) {
  if (static_cast<int>(status) == 0) return;
  throw Error(std::string(where.file_name()) + ":" + std::to_string(where.line()) + ": status " +
              std::to_string(static_cast<int>(status)));
}

template <class T>
inline constexpr cudaDataType data_type =
    sizeof(T) == 2 ? CUDA_R_16F : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F);

/// Has cuBLAS take and leave its scalars in device memory, while it lives.
class DevicePointerMode {
 public:
  explicit DevicePointerMode(cublasHandle_t handle) : handle_(handle) {
    must(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  }
  DevicePointerMode(const DevicePointerMode&) = delete;
  DevicePointerMode& operator=(const DevicePointerMode&) = delete;
  ~DevicePointerMode() { cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_HOST); }

 private:
  cublasHandle_t handle_;
};

/// Compares the bytes that `ours` moves each second with those of a copy of 2 GiB on the device.
inline void compare_with_copy(const Contest& c, const Runner& ours, double target) {
  constexpr Index n = Index{1} << 28;
  const auto from = random_vector<double>(c.context, n, 9);
  DenseVector<double> to(c.context, n);
  const auto copy = [&] {
    must(cudaMemcpyAsync(to.data(), from.data(), 8 * n, cudaMemcpyDeviceToDevice, c.context.stream()));
  };
  c.compare(ours, "device copy", {copy, 16.0 * n}, target);
}

}  // namespace lafem::bench
