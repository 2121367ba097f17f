#include <lafem/runtime/context.hpp>
#include <lafem/runtime/device.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#if LAFEM_HAS_CUDA
#include <lafem/runtime/cuda_device.hpp>
#endif

#include <map>
#include <optional>
#include <vector>

namespace lafem {
namespace {

using detail::Device;

constexpr int cpu = -1;  // in place of a GPU's number

#if LAFEM_HAS_CUDA
using detail::count_gpus;
using detail::resolve_gpu;
using detail::why_not_gpu;

std::shared_ptr<Device> make_gpu(int gpu, std::string_view name, std::optional<CUstream_st*> stream) {
  return std::make_shared<detail::CudaDevice>(gpu, std::string(name), stream);
}
#else
int count_gpus() { return 0; }
std::string why_not_gpu(int /*device*/) { return "the library was built without CUDA"; }

[[noreturn]] int resolve_gpu(int device) {
  throw DeviceError("the CUDA backend is not available: " + why_not_gpu(device));
}

std::shared_ptr<Device> make_gpu(int gpu, std::string_view /*name*/, std::optional<CUstream_st*> /*stream*/) {
  resolve_gpu(gpu);
}
#endif

Backend resolve(Backend backend, int device) {
  if (backend != Backend::automatic) return backend;
  const std::string_view wanted = detail::environment("LAFEM_BACKEND");
  if (wanted == to_string(Backend::generic)) return Backend::generic;
  if (wanted == to_string(Backend::cuda)) return Backend::cuda;
  if (!wanted.empty() && wanted != to_string(Backend::automatic)) {
    detail::fail("LAFEM_BACKEND is '{}'; it can be auto, generic or cuda", wanted);
  }
  return why_not_gpu(device).empty() ? Backend::cuda : Backend::generic;
}

/// The living devices by GPU and name. The default ones, whose name is empty, live for ever.
class Registry {
 public:
  static std::shared_ptr<Device> find(std::string_view name, Backend backend, int device) {
    static auto* const registry = new Registry;  // never destroyed: CUDA may shut down first
    return registry->find_or_make(resolve(backend, device) == Backend::cuda ? resolve_gpu(device) : cpu,
                                  name);
  }

 private:
  std::shared_ptr<Device> find_or_make(int gpu, std::string_view name) {
    const std::lock_guard lock(mutex_);
    std::erase_if(devices_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Device>& entry = devices_[{gpu, std::string(name)}];
    if (auto device = entry.lock()) return device;

    auto device =
        gpu == cpu ? detail::make_host_device(std::string(name)) : make_gpu(gpu, name, std::nullopt);
    entry = device;
    if (name.empty()) defaults_.push_back(device);
    return device;
  }

  std::mutex mutex_;
  std::map<std::pair<int, std::string>, std::weak_ptr<Device>> devices_;
  std::vector<std::shared_ptr<Device>> defaults_;
};

}  // namespace

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::generic: return "generic";
    case Backend::cuda: return "cuda";
    default: return "auto";
  }
}

std::string why_unavailable(Backend backend) {
  return backend == Backend::cuda ? why_not_gpu(Context::current_device) : "";
}
bool is_available(Backend backend) { return why_unavailable(backend).empty(); }
int visible_gpus() { return count_gpus(); }
int cpu_threads() { return detail::thread_count(); }

Context::Context(Backend backend, int device) : Context(Registry::find("", backend, device)) {}

Context Context::named(std::string_view name, Backend backend, int device) {
  if (name.empty()) detail::fail("Context::named: the name is empty");
  return Context(Registry::find(name, backend, device));
}

Context Context::on_stream(CUstream_st* stream, int device) {
  return Context(make_gpu(resolve_gpu(device), "the caller's stream", stream));
}

Backend Context::backend() const { return device_->backend(); }
std::string Context::description() const { return device_->description(); }
Index Context::available_memory() const { return device_->available_memory(); }
std::string Context::available_memory_text() const {
  if (device_->is_host()) return detail::available_host_memory_text();
  return fmt::format("{} are available on {}", detail::byte_text(double(available_memory())), description());
}
void Context::synchronize() const { device_->synchronize(); }

bool Event::is_done() const { return device_->has_passed(marker_); }
void Event::wait() const { device_->wait(marker_); }

Event Context::record_event() const { return {device_, device_->mark()}; }

void Context::wait_for(const Event& event) const {
  if (device_->is_host()) event.wait();
  else device_->queue_wait(event.marker_);
}

int Context::device() const {
#if LAFEM_HAS_CUDA
  if (!device_->is_host()) return static_cast<const detail::CudaDevice&>(*device_).ordinal();
#endif
  return cpu;
}

void detail::order_before([[maybe_unused]] const Context& context, [[maybe_unused]] CUstream_st* stream) {
#if LAFEM_HAS_CUDA
  if (Device& device = *device_of(context); !device.is_host())
    static_cast<CudaDevice&>(device).order_before(stream);
#endif
}

CUstream_st* Context::stream() const {
#if LAFEM_HAS_CUDA
  if (!device_->is_host()) return detail::CudaDevice::Access(*device_).stream();
#endif
  return nullptr;
}

cublasContext* Context::cublas_handle() const {
#if LAFEM_HAS_CUDA
  if (!device_->is_host()) return detail::CudaDevice::Access(*device_).cublas();
#endif
  return nullptr;
}

Kernels Context::kernels() const { return device_->kernels; }
void Context::set_kernels(Kernels kernels) const { device_->kernels = kernels; }
bool Context::debug() const { return device_->debug; }
void Context::set_debug(bool on) const { device_->debug = on; }
Counters Context::counters() const { return device_->counters(); }
void Context::reset_counters() const { device_->reset_counters(); }

void Context::start_profile() const { device_->profiler.start(); }
Profile Context::stop_profile() const { return device_->profiler.stop(*device_); }
Tuning Context::tuning() const { return device_->tuner.mode(); }
void Context::set_tuning(Tuning tuning) const { device_->tuner.set_mode(tuning); }

void Context::set_launch_shape(std::string_view operation, Format format, const LaunchShape& shape) const {
  device_->tuner.set_by_hand(operation, format, shape);
}

void detail::fail_mixed_contexts(const char* operation, const Context& a, const Context& b) {
  const auto label = [](const Context& context) {
    const std::string& name = device_of(context)->name();
    return fmt::format("{} on {}{}", name.empty() ? "the default one" : "'" + name + "'",
                       context.description(), ranks_of(context) != nullptr ? " across ranks" : "");
  };
  fail("{}: the operands belong to different contexts, {} and {}; copy one across first", operation, label(a),
       label(b));
}

}  // namespace lafem
