#include <lafem/runtime/cuda_gpus.hpp>

namespace lafem::detail {
namespace {

__global__ void do_nothing() {}

}  // namespace

const void* sample_kernel() { return reinterpret_cast<const void*>(do_nothing); }

}  // namespace lafem::detail
