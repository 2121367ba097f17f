// Turns the statuses of CUDA, cuBLAS and cuSOLVER into exceptions.
#pragma once

#include <lafem/runtime/cuda_toolkit.hpp>
#include <lafem/util/fail.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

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
  fail<DeviceError>("{}: {} ({})", operation, LAFEM_CUBLAS(cublasGetStatusString)(status),
                    LAFEM_CUBLAS(cublasGetStatusName)(status));
}

inline void check(cusolverStatus_t status, const char* operation) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  cudaGetLastError();
  if (status == CUSOLVER_STATUS_ALLOC_FAILED)
    fail<ResourceError>("{}: out of device memory in cuSOLVER", operation);
  fail<DeviceError>("{}: cuSOLVER failed with status {}", operation, static_cast<int>(status));
}

}  // namespace lafem::detail
