#include <lafem/arch/cuda/device_headers.hpp>
#include <lafem/arch/fused/trace.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_status.hpp>
#include <lafem/util/disk_cache.hpp>

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <map>

namespace lafem::detail::cuda {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail<DeviceError>("fused: {}", LAFEM_NVRTC(nvrtcGetErrorString)(status));
}

/// All that the machine code depends on, besides the source and the architecture.
std::string toolchain() {
  int major = 0;
  int minor = 0;
  check_nvrtc(LAFEM_NVRTC(nvrtcVersion)(&major, &minor));
  std::string headers;
  for (const char* text : device_header_texts()) headers += text;
  return fmt::format("NVRTC {}.{}, headers {:x}", major, minor, std::hash<std::string>{}(headers));
}

/// The newest architecture that NVRTC knows, and that a GPU of the given one can run.
int newest_known(int architecture) {
  int count = 0;
  check_nvrtc(LAFEM_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  check_nvrtc(LAFEM_NVRTC(nvrtcGetSupportedArchs)(known.data()));
  std::erase_if(known, [&](int other) { return other > architecture; });
  return known.empty() ? architecture : std::ranges::max(known);
}

/// Machine code; or PTX, which the driver compiles, for a GPU that is newer than NVRTC.
std::string run_nvrtc(const std::string& source, int architecture) {
  nvrtcProgram program = nullptr;
  check_nvrtc(LAFEM_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "fused.cu",
                                              static_cast<int>(device_header_names().size()),
                                              device_header_texts().data(), device_header_names().data()));
  const std::shared_ptr<void> owner(nullptr, [&](void*) { LAFEM_NVRTC(nvrtcDestroyProgram)(&program); });
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check_nvrtc(get_size(program, &size));
    std::string bytes(size, '\0');
    check_nvrtc(get(program, bytes.data()));
    return bytes;
  };

  const int known = newest_known(architecture);
  const std::string target =
      fmt::format("--gpu-architecture={}_{}", known == architecture ? "sm" : "compute", known);
  const std::array options{target.c_str(), "--std=c++20", "--device-as-default-execution-space",
                           "-D__builtin_fabs=fabs", "-D__builtin_sqrt=sqrt"};
  if (LAFEM_NVRTC(nvrtcCompileProgram)(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    fail<DeviceError>("fused: NVRTC could not compile the kernel:\n{}",
                      fetch(LAFEM_NVRTC(nvrtcGetProgramLogSize), LAFEM_NVRTC(nvrtcGetProgramLog)));
  }
  if (known != architecture) return fetch(LAFEM_NVRTC(nvrtcGetPTXSize), LAFEM_NVRTC(nvrtcGetPTX));
  return fetch(LAFEM_NVRTC(nvrtcGetCUBINSize), LAFEM_NVRTC(nvrtcGetCUBIN));
}

}  // namespace

std::string compile(const std::string& source, int architecture) {
  static const std::string tools = toolchain();
  const std::string key = fmt::format("kernel for sm_{} by {}\n{}", architecture, tools, source);
  if (auto cached = cache_read(key)) return std::move(*cached);
  std::string code = run_nvrtc(source, architecture);
  cache_write(key, code);
  return code;
}

const void* load(Device& device, const std::string& source) {
  struct Loaded {
    std::string code;  // CUDA reads it when the kernel first runs on a GPU
    cudaKernel_t kernel = nullptr;
    std::mutex mutex;
  };
  static std::mutex mutex;
  static auto& all = *new std::map<std::pair<int, std::string>, Loaded>;  // never destroyed, like the kernels

  const CudaDevice::Access access(device);
  std::unique_lock lock(mutex);
  Loaded& loaded = all[{access.architecture(), source}];
  lock.unlock();

  const std::lock_guard compiling(loaded.mutex);
  if (loaded.kernel == nullptr) {
    loaded.code = compile(source, access.architecture());
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, loaded.code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "fused");
    check(cudaLibraryGetKernel(&loaded.kernel, library, "lafem_fused"), "fused");
  }
  return loaded.kernel;
}

}  // namespace lafem::detail::cuda
