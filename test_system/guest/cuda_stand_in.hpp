// A stand-in for the CUDA runtime. As in CUDA 12 and later, choosing a GPU opens it, and a thread that has
// not chosen one opens GPU 0 with its first call that needs one.
#pragma once

#include <cuda_runtime_api.h>

#include <set>

namespace lafem::test {

struct StandIn {
  int gpus = 4;
  bool has_memory_pools = true;
  cudaError_t loading_kernels = cudaSuccess;
  cudaError_t ending_capture = cudaSuccess;

  std::set<int> opened;
  int current = -1;  ///< of the one thread that the tests have
};

inline StandIn stand_in;

}  // namespace lafem::test
