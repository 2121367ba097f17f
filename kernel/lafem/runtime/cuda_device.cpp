#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_staging.hpp>
#include <lafem/runtime/cuda_status.hpp>
#include <lafem/util/environment.hpp>

#include <nvtx3/nvToolsExt.h>

#include <cstdint>
#include <cstring>

namespace lafem::detail {
namespace {

constexpr Index cublas_workspace_bytes = Index{32} << 20;  // what cuBLAS recommends for Hopper

/// Frees an object of the runtime's, which would else open GPU 0 for a thread that has none.
template <class Handle>
auto destroyer(int ordinal, cudaError_t (*destroy)(Handle)) {
  return [=](Handle handle) {
    const CurrentGpu current(ordinal);
    destroy(handle);
  };
}

cudaMemoryType kind_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "copy");
  return attributes.type;
}

}  // namespace

CudaDevice::Access::Access(Device& device)
    : device_(static_cast<CudaDevice&>(device)), lock_(device_.mutex_), current_(device_.ordinal_) {}

cublasContext* CudaDevice::Access::cublas() const {
  CudaDevice& d = device_;
  const bool first_use = d.cublas_ == nullptr;
  if (first_use) {
    if (d.cublas_workspace_ == nullptr)
      d.cublas_workspace_ = d.allocate(cublas_workspace_bytes, Memory::device);
    cublasHandle_t handle = nullptr;
    check(LAFEM_CUBLAS(cublasCreate)(&handle), "starting cuBLAS");
    d.cublas_ = handle;
    // Otherwise cuBLAS may add the partial sums of a 16-bit product in 16 bits.
    check(LAFEM_CUBLAS(cublasSetMathMode)(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
          "starting cuBLAS");
  }
  if (first_use || d.cublas_stream_ != stream()) {  // setting the stream resets the workspace
    check(LAFEM_CUBLAS(cublasSetStream)(d.cublas_, stream()), "starting cuBLAS");
    check(LAFEM_CUBLAS(cublasSetWorkspace)(d.cublas_, d.cublas_workspace_, cublas_workspace_bytes),
          "starting cuBLAS");
    d.cublas_stream_ = stream();
  }
  return d.cublas_;
}

cusolverDnContext* CudaDevice::Access::cusolver() const {
  if (device_.cusolver_ == nullptr) {
    cusolverDnHandle_t handle = nullptr;
    check(LAFEM_CUSOLVER(cusolverDnCreate)(&handle), "starting cuSOLVER");
    device_.cusolver_ = handle;
  }
  check(LAFEM_CUSOLVER(cusolverDnSetStream)(device_.cusolver_, stream()), "starting cuSOLVER");
  return device_.cusolver_;
}

void CudaDevice::Launch::finish() const {
  check(cudaGetLastError(), operation_);
  if (device_.debug && !device_.recording_) check(cudaStreamSynchronize(stream()), operation_);
}

CudaDevice::CudaDevice(int ordinal, std::string name, std::optional<CUstream_st*> stream)
    : Device(Backend::cuda, std::move(name)), ordinal_(ordinal) {
  try {
    start(stream);
  } catch (...) {
    shut_down();
    throw;
  }
}

CudaDevice::~CudaDevice() { shut_down(); }

void CudaDevice::start(std::optional<CUstream_st*> stream) {
  const char* const operation = "starting CUDA";
  const Access access(*this);
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal_), operation);
  total_memory_ = static_cast<Index>(properties.totalGlobalMem);
  architecture_ = 10 * properties.major + properties.minor;
  shared_bytes_per_processor_ = static_cast<int>(properties.sharedMemPerMultiprocessor);
  description_ = fmt::format("GPU {} ({}, {})", ordinal_, properties.name, byte_text(double(total_memory_)));

  // Our own stream stays ordered with the legacy default stream, where a caller's plain launches go.
  if (stream) stream_ = *stream;
  else check(cudaStreamCreate(&stream_), operation);
  owns_stream_ = !stream;
  check(cudaStreamCreateWithFlags(&recording_stream_, cudaStreamNonBlocking), operation);

  cudaMemPoolProps pool{};
  pool.allocType = cudaMemAllocationTypePinned;
  pool.location.type = cudaMemLocationTypeDevice;
  pool.location.id = ordinal_;
  check(cudaMemPoolCreate(&pool_, &pool), operation);
  std::uint64_t kept_for_reuse = total_memory_ / 4;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_for_reuse), operation);

  mailbox_ = static_cast<Cell*>(allocate(mailbox_cells * sizeof(Cell), Memory::pinned));
  scratch_ = allocate(scratch_bytes, Memory::device);
  set_bytes(scratch_, 0, scratch_bytes);
}

// NOLINTNEXTLINE(bugprone-exception-escape): a library that has made a handle is loaded already
void CudaDevice::shut_down() noexcept {
  const Access access(*this);
  if (cusolver_ != nullptr) LAFEM_CUSOLVER(cusolverDnDestroy)(cusolver_);
  if (cublas_ != nullptr) LAFEM_CUBLAS(cublasDestroy)(cublas_);
  staging_ = nullptr;
  release(cublas_workspace_, Memory::device);
  release(scratch_, Memory::device);
  release(mailbox_, Memory::pinned);
  if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
  if (recording_stream_ != nullptr) cudaStreamDestroy(recording_stream_);
  if (owns_stream_) cudaStreamDestroy(stream_);
}

void CudaDevice::refuse_while_recording(const char* what) const {
  if (recording_) fail("cannot {} while a graph is being recorded", what);
}

Index CudaDevice::available_memory() {
  const Access access(*this);
  std::size_t free = 0;
  std::size_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemGetInfo(&free, &total), "available_memory");
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved), "available_memory");
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used), "available_memory");
  return static_cast<Index>(free + reserved - used);
}

void* CudaDevice::allocate(Index bytes, Memory memory) {
  const Access access(*this);
  refuse_while_recording("allocate");
  void* pointer = nullptr;
  if (memory == Memory::pinned) {
    const cudaError_t status = cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    if (status == cudaSuccess) return pointer;
    cudaGetLastError();
    fail<ResourceError>("cannot pin {} of host memory: {}", byte_text(double(bytes)),
                        cudaGetErrorString(status));
  }
  for (int attempt = 0; attempt < 2 && bytes <= total_memory_; ++attempt) {
    const cudaError_t status = memory == Memory::exported
                                   ? cudaMalloc(&pointer, bytes)
                                   : cudaMallocFromPoolAsync(&pointer, bytes, pool_, stream_);
    if (status != cudaErrorMemoryAllocation) {
      check(status, "allocating");
      return pointer;
    }
    cudaGetLastError();
    synchronize();  // queued frees may make room
    check(cudaMemPoolTrimTo(pool_, 0), "allocating");
  }
  fail<ResourceError>("out of device memory: {} asked for, {} available on {}", byte_text(double(bytes)),
                      byte_text(double(available_memory())), description_);
}

void CudaDevice::release(void* pointer, Memory memory) noexcept {
  if (pointer == nullptr) return;
  const Access access(*this);
  if (memory != Memory::device) cudaStreamSynchronize(stream_);
  // Frees fail only once the GPU is lost or the process is ending; there is nobody to tell.
  const cudaError_t status =
      memory == Memory::pinned
          ? cudaFreeHost(pointer)
          : (memory == Memory::exported ? cudaFree(pointer) : cudaFreeAsync(pointer, stream_));
  if (status != cudaSuccess) cudaGetLastError();
}

bool CudaDevice::can_reach(const void* pointer) {
  const Access access(*this);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "view");
  if (attributes.type == cudaMemoryTypeDevice) return attributes.device == ordinal_;
  return attributes.type != cudaMemoryTypeUnregistered && attributes.devicePointer == pointer;
}

/// The first use has to pin the buffers, so that takes a longer copy.
bool CudaDevice::gains_by_staging(Index bytes) const {
  return !recording_ && bytes >= (staging_ ? Staging::slot_bytes / 8 : 4 * Staging::slot_bytes);
}

Staging& CudaDevice::staging() {
  if (!staging_) staging_ = std::make_unique<Staging>(*this);
  return *staging_;
}

void CudaDevice::write(void* to, Index bytes, const Source& source) {
  const Access access(*this);
  if (gains_by_staging(bytes)) return staging().upload(to, bytes, source);
  const auto pageable = std::make_unique_for_overwrite<char[]>(bytes);
  source(pageable.get(), 0, bytes);
  copy(to, pageable.get(), bytes);
}

void CudaDevice::copy(void* to, const void* from, Index bytes) {
  if (bytes == 0) return;
  const Launch launch(*this, "copy");
  if (gains_by_staging(bytes)) {
    const std::pair kinds(kind_of(to), kind_of(from));
    if (kinds == std::pair(cudaMemoryTypeUnregistered, cudaMemoryTypeDevice))
      return staging().download(to, from, bytes);
    if (kinds == std::pair(cudaMemoryTypeDevice, cudaMemoryTypeUnregistered))
      return staging().upload(to, bytes, [from](void* piece, Index first, Index size) {
        std::memcpy(piece, static_cast<const char*>(from) + first, size);
      });
  }
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, launch.stream()), "copy");
  launch.finish();
}

void CudaDevice::copy_runs(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes,
                           Index count) {
  if (bytes == 0 || count == 0) return;
  if (count == 1 || (to_pitch == bytes && from_pitch == bytes)) {
    copy(to, from, bytes * count);
  } else if (larger(to_pitch, from_pitch) > INT32_MAX) {  // beyond what CUDA takes
    for (Index i = 0; i < count; ++i)
      copy(static_cast<char*>(to) + i * to_pitch, static_cast<const char*>(from) + i * from_pitch, bytes);
  } else {
    const Launch launch(*this, "copy");
    check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, cudaMemcpyDefault, launch.stream()),
          "copy");
    launch.finish();
  }
}

void CudaDevice::set_bytes(void* to, int value, Index bytes) {
  if (bytes == 0) return;
  const Launch launch(*this, "clear");
  check(cudaMemsetAsync(to, value, bytes, launch.stream()), "clear");
  launch.finish();
}

void CudaDevice::synchronize() {
  const Access access(*this);
  refuse_while_recording("wait for the GPU");
  check(cudaStreamSynchronize(stream_), "waiting for the GPU (LAFEM_DEBUG=1 names the operation at fault)");
}

Marker CudaDevice::mark() { return record_event(cudaEventDisableTiming); }

Stamp CudaDevice::stamp() {
  const Access access(*this);
  return recording_ ? nullptr : record_event(cudaEventDefault);
}

double CudaDevice::seconds_between(const Stamp& begin, const Stamp& end) {
  const CurrentGpu current(ordinal_);
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(begin.get()),
                             static_cast<cudaEvent_t>(end.get())),
        "timing");
  return milliseconds / 1e3;
}

Marker CudaDevice::record_event(unsigned flags) {
  const Access access(*this);
  refuse_while_recording("record an event");
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "event");
  Marker marker(event, destroyer(ordinal_, cudaEventDestroy));
  check(cudaEventRecord(event, stream_), "event");
  return marker;
}

void CudaDevice::wait(const Marker& marker) {
  const CurrentGpu current(ordinal_);
  if (marker) check(cudaEventSynchronize(static_cast<cudaEvent_t>(marker.get())), "waiting for an event");
}

bool CudaDevice::has_passed(const Marker& marker) {
  const CurrentGpu current(ordinal_);
  const cudaError_t status = marker ? cudaEventQuery(static_cast<cudaEvent_t>(marker.get())) : cudaSuccess;
  if (status != cudaErrorNotReady) check(status, "querying an event");
  return status == cudaSuccess;
}

void CudaDevice::queue_wait(const Marker& marker) {
  const Access access(*this);
  if (marker) check(cudaStreamWaitEvent(access.stream(), static_cast<cudaEvent_t>(marker.get())), "wait_for");
}

void CudaDevice::order_before(CUstream_st* stream) {
  const Access access(*this);
  check(cudaStreamWaitEvent(stream, static_cast<cudaEvent_t>(mark().get())), "order_before");
}

std::shared_ptr<Device> CudaDevice::sibling(std::string name) {
  return std::make_shared<CudaDevice>(ordinal_, std::move(name));
}

std::function<void()> CudaDevice::record(std::function<void()> body) {
  const char* const operation = "recording a graph";
  const Access access(*this);
  refuse_while_recording("record a graph");
  if (environment("LAFEM_GRAPHS") == "off") return body;
  if (kernels == Kernels::vendor) access.cublas();  // cuBLAS cannot start while recording

  const Counters before = counters();
  check(cudaStreamBeginCapture(recording_stream_, cudaStreamCaptureModeRelaxed), operation);
  recording_ = true;
  std::exception_ptr failure;
  try {
    body();
  } catch (...) {
    failure = std::current_exception();
  }
  recording_ = false;
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(recording_stream_, &graph);
  const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> graph_owner(graph, cudaGraphDestroy);
  if (cublas_ != nullptr) access.cublas();  // back on the real stream, for callers who hold the handle

  // The work counts when it is replayed.
  const Counters work = counters() - before;
  count(Counters{} - work);
  if (status == cudaErrorStreamCaptureInvalidated) {  // as by another thread that has synchronised the device
    cudaGetLastError();
    return body;
  }
  if (failure) std::rethrow_exception(failure);
  check(status, operation);

  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiate(&instance, graph, 0), operation);
  return [this, work,
          executable = std::shared_ptr<CUgraphExec_st>(instance, destroyer(ordinal_, cudaGraphExecDestroy))] {
    const Launch launch(*this, "graph");
    check(cudaGraphLaunch(executable.get(), launch.stream()), "graph");
    launch.finish();
    count(work);
  };
}

void CudaDevice::begin_range(const char* name) { nvtxRangePushA(name); }
void CudaDevice::end_range() { nvtxRangePop(); }

}  // namespace lafem::detail
