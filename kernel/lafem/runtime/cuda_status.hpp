// Turns the statuses of CUDA and cuBLAS into exceptions.
#pragma once

#include <lafem/util/fail.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

namespace lafem::detail {

inline void check(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  if (status == cudaErrorMemoryAllocation) fail<ResourceError>("{}: out of device memory", operation);
  fail<DeviceError>("{}: {} ({})", operation, cudaGetErrorString(status), cudaGetErrorName(status));
}

inline void check(cublasStatus_t status, const char* operation) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cudaGetLastError();
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    fail<ResourceError>("{}: out of device memory in cuBLAS", operation);
  fail<DeviceError>("{}: {} ({})", operation, cublasGetStatusString(status), cublasGetStatusName(status));
}

}  // namespace lafem::detail
