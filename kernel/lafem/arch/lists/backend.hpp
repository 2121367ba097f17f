// The files of this folder list the functors and tasks that the library holds. Each is compiled twice, by
// the host compiler and by nvcc, and `backend` stands for the one in hand.
#pragma once

#ifdef __CUDACC__
#include <lafem/arch/cuda/build.cuh>
#else
#include <lafem/arch/generic/for_each.hpp>
#include <lafem/arch/generic/sweep.hpp>
#endif

namespace lafem::detail {

#ifdef __CUDACC__
namespace backend = cuda;
#else
namespace backend = generic;
#endif

}  // namespace lafem::detail
