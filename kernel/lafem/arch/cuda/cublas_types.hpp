#pragma once

#include <lafem/scalar/format.hpp>

#include <library_types.h>

namespace lafem::detail::cuda {

inline cudaDataType data_type(Format format) {
  constexpr cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  return types[static_cast<int>(format)];
}

}  // namespace lafem::detail::cuda
