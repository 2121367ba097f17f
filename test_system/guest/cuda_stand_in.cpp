#include "cuda_stand_in.hpp"

#include <lafem/runtime/cuda_gpus.hpp>

#include <algorithm>
#include <array>
#include <string_view>

using lafem::test::stand_in;

namespace {

std::array<char, 16> driver_contexts;

cudaError_t use_gpu() { return cudaSetDevice(std::max(stand_in.current, 0)); }

int get_context(void** context) {
  *context = stand_in.current < 0 ? nullptr : &driver_contexts.at(stand_in.current);
  return 0;
}

int set_context(const char* context) {
  stand_in.current = context == nullptr ? -1 : static_cast<int>(context - driver_contexts.data());
  return 0;
}

}  // namespace

const void* lafem::detail::sample_kernel() { return nullptr; }

// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t) { return "an error"; }
const char* cudaGetErrorString(cudaError_t) { return "an error"; }

cudaError_t cudaGetDeviceCount(int* count) { return *count = stand_in.gpus, cudaSuccess; }
cudaError_t cudaGetDevice(int* gpu) { return *gpu = std::max(stand_in.current, 0), cudaSuccess; }
cudaError_t cudaSetDevice(int gpu) { return stand_in.opened.insert(stand_in.current = gpu), cudaSuccess; }

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
  *function = std::string_view(name) == "cuCtxGetCurrent" ? reinterpret_cast<void*>(get_context)
                                                          : reinterpret_cast<void*>(set_context);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {.name = "Stand-in", .totalGlobalMem = 1U << 30U};
  properties->major = 7;
  properties->memoryPoolsSupported = stand_in.has_memory_pools ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void*) {
  return use_gpu(), stand_in.loading_kernels;
}
cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t*) { return use_gpu(), stand_in.ending_capture; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return *event = reinterpret_cast<cudaEvent_t>(&stand_in), use_gpu();
}

cudaError_t cudaStreamCreate(cudaStream_t*) { return use_gpu(); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return use_gpu(); }
cudaError_t cudaStreamDestroy(cudaStream_t) { return use_gpu(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return use_gpu(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return use_gpu(); }
cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) { return use_gpu(); }
cudaError_t cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*) { return use_gpu(); }
cudaError_t cudaMemPoolDestroy(cudaMemPool_t) { return use_gpu(); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return use_gpu(); }
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return use_gpu(); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return use_gpu(); }
cudaError_t cudaMemGetInfo(size_t*, size_t*) { return use_gpu(); }
cudaError_t cudaMalloc(void**, size_t) { return use_gpu(); }
cudaError_t cudaMallocFromPoolAsync(void**, size_t, cudaMemPool_t, cudaStream_t) { return use_gpu(); }
cudaError_t cudaHostAlloc(void**, size_t, unsigned) { return use_gpu(); }
cudaError_t cudaFree(void*) { return use_gpu(); }
cudaError_t cudaFreeHost(void*) { return use_gpu(); }
cudaError_t cudaFreeAsync(void*, cudaStream_t) { return use_gpu(); }
cudaError_t cudaMemsetAsync(void*, int, size_t, cudaStream_t) { return use_gpu(); }
cudaError_t cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t) { return use_gpu(); }
cudaError_t cudaMemcpy2DAsync(void*, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind,
                              cudaStream_t) {
  return use_gpu();
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes*, const void*) { return use_gpu(); }
cudaError_t cudaEventDestroy(cudaEvent_t) { return use_gpu(); }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return use_gpu(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return use_gpu(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return use_gpu(); }
cudaError_t cudaEventElapsedTime(float*, cudaEvent_t, cudaEvent_t) { return use_gpu(); }
cudaError_t cudaGraphDestroy(cudaGraph_t) { return use_gpu(); }
cudaError_t cudaGraphInstantiate(cudaGraphExec_t*, cudaGraph_t, unsigned long long) { return use_gpu(); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) { return use_gpu(); }
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) { return use_gpu(); }
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
