#include <lafem/runtime/context.hpp>
#include <lafem/runtime/cuda_gpus.hpp>
#include <lafem/runtime/cuda_status.hpp>
#include <lafem/util/launcher.hpp>

#include <atomic>
#include <map>
#include <mutex>

namespace lafem::detail {
namespace {

std::atomic<int> gpu_in_use = -1;  // any of them

/// What the driver says of all GPUs, and its two calls that the runtime lacks.
struct Driver {
  static const Driver& loaded() {
    static const Driver driver;
    return driver;
  }

  Driver() {
    cudaError_t status = cudaGetDeviceCount(&gpu_count);
    const auto find = [&](auto& function, const char* name) {
      constexpr int cuda_12 = 12000;
      if (status == cudaSuccess)
        status = cudaGetDriverEntryPointByVersion(name, reinterpret_cast<void**>(&function), cuda_12,
                                                  cudaEnableDefault, nullptr);
    };
    find(get_current, "cuCtxGetCurrent");
    find(set_current, "cuCtxSetCurrent");
    cudaGetLastError();
    if (status == cudaErrorInsufficientDriver)
      fault = "the NVIDIA driver is missing, or too old for this build";
    else if (status != cudaSuccess) fault = cudaGetErrorString(status);
    else if (gpu_count == 0) fault = "no GPU was found";
  }

  CUctx_st* current() const {
    CUctx_st* context = nullptr;
    get_current(&context);
    return context;
  }

  std::string fault;
  int gpu_count = 0;
  int (*get_current)(CUctx_st**) = nullptr;
  int (*set_current)(CUctx_st*) = nullptr;
};

std::string try_gpu(int ordinal) {
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
  const std::string gpu = fmt::format("GPU {} ({}, compute capability {}.{})", ordinal, properties.name,
                                      properties.major, properties.minor);
  if (status == cudaSuccess && properties.memoryPoolsSupported == 0) return gpu + " has no memory pools";
  if (status == cudaSuccess) {
    const CurrentGpu current(ordinal);
    cudaFuncAttributes attributes{};
    status = cudaFuncGetAttributes(&attributes, sample_kernel());
  }
  cudaGetLastError();
  if (status == cudaSuccess) return "";
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
    return "this build has no code for " + gpu + "; see CMAKE_CUDA_ARCHITECTURES";
  if (status == cudaErrorUnsupportedPtxVersion)
    return "the driver is too old to compile this build's code for " + gpu +
           "; update it, or build with CMAKE_CUDA_ARCHITECTURES=native";
  return fmt::format("{} cannot be used: {}", gpu, cudaGetErrorString(status));
}

int ordinal_of(int device) { return device == Context::current_device ? default_gpu() : device; }

}  // namespace

int count_gpus() {
  const Driver& driver = Driver::loaded();
  return driver.fault.empty() ? driver.gpu_count : 0;
}

int default_gpu(int place_on_node) {
  const Driver& driver = Driver::loaded();
  if (!driver.fault.empty()) return 0;
  if (driver.current() == nullptr) return launched_place_on_node().value_or(place_on_node) % driver.gpu_count;
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "Context");
  return ordinal;
}

std::string why_not_gpu(int device) {
  const Driver& driver = Driver::loaded();
  const int ordinal = ordinal_of(device);
  if (!driver.fault.empty() || ordinal < 0 || ordinal >= driver.gpu_count) return driver.fault;
  static std::mutex mutex;
  static auto& faults = *new std::map<int, std::string>;  // never destroyed, like the default Contexts
  const std::lock_guard lock(mutex);
  if (!faults.contains(ordinal)) faults[ordinal] = try_gpu(ordinal);
  return faults[ordinal];
}

int resolve_gpu(int device) {
  const int ordinal = ordinal_of(device);
  if (const std::string fault = why_not_gpu(ordinal); !fault.empty())
    fail<DeviceError>("the CUDA backend is not available: {}", fault);
  if (const int count = Driver::loaded().gpu_count; ordinal < 0 || ordinal >= count)
    fail<DeviceError>("there is no GPU {}: {} found", ordinal, count);
  gpu_in_use = ordinal;
  return ordinal;
}

bool is_gpu_memory(const void* pointer) {
  if (gpu_in_use < 0) return false;
  const CurrentGpu current(gpu_in_use);
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess
             ? attributes.type == cudaMemoryTypeDevice
             : (cudaGetLastError(), false);
}

/// A failure here is one that the next call reports too, and that call knows its operation's name. A thread
/// with no context is on GPU 0 already, and may keep that one's.
CurrentGpu::CurrentGpu(int ordinal) : before_(Driver::loaded().current()) {
  if (int current = 0; before_ != nullptr && cudaGetDevice(&current) == cudaSuccess && current == ordinal)
    return;
  cudaSetDevice(ordinal);
  has_changed_ = before_ != nullptr || ordinal != 0;
}

CurrentGpu::~CurrentGpu() {
  if (has_changed_) Driver::loaded().set_current(before_);
}

}  // namespace lafem::detail
