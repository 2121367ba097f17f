// The CPU as a Device: every call has finished when it returns.
#include <lafem/runtime/device.hpp>
#include <lafem/runtime/instruction_set.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>
#include <lafem/util/timer.hpp>

#if LAFEM_HAS_CUDA
#include <lafem/runtime/cuda_device.hpp>
#endif

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

namespace lafem::detail {
namespace {

class HostDevice final : public Device {
 public:
  explicit HostDevice(std::string name) : Device(Backend::generic, std::move(name)) {}

  std::string description() const override {
    return fmt::format("CPU ({}, {} thread{})", name_of(instruction_set_), thread_count(),
                       thread_count() == 1 ? "" : "s");
  }

  Index available_memory() override { return available_host_memory(); }
  void* allocate(Index bytes, Memory /*memory*/) override { return allocate_host_memory(bytes); }
  void release(void* pointer, Memory /*memory*/) noexcept override { std::free(pointer); }

  bool can_reach([[maybe_unused]] const void* pointer) override {
#if LAFEM_HAS_CUDA
    return !is_gpu_memory(pointer);
#else
    return true;
#endif
  }

  // Threads copy and clear, which also places each page near the thread that will work on it.
  void copy(void* to, const void* from, Index bytes) override {
    parallel_ranges(bytes, grain, [&](Index begin, Index end) {
      std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
    });
  }

  void copy_runs(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes,
                 Index count) override {
    if (bytes == 0) return;
    parallel_ranges(count, divide_up(grain, bytes), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        std::memcpy(static_cast<char*>(to) + i * to_pitch, static_cast<const char*>(from) + i * from_pitch,
                    bytes);
      }
    });
  }

  void write(void* to, Index bytes, const Source& source) override {
    parallel_ranges(bytes, grain, [&](Index begin, Index end) {
      source(static_cast<char*>(to) + begin, begin, end - begin);
    });
  }

  void set_bytes(void* to, int value, Index bytes) override {
    parallel_ranges(bytes, grain, [&](Index begin, Index end) {
      std::memset(static_cast<char*>(to) + begin, value, end - begin);
    });
  }

  void synchronize() override {}
  Marker mark() override { return nullptr; }
  void wait(const Marker& /*marker*/) override {}
  bool has_passed(const Marker& /*marker*/) override { return true; }
  void queue_wait(const Marker& /*marker*/) override {}
  Stamp stamp() override { return std::make_shared<Timer>(); }
  double seconds_between(const Stamp& begin, const Stamp& end) override {
    return static_cast<const Timer*>(end.get())->seconds_after(*static_cast<const Timer*>(begin.get()));
  }
  std::shared_ptr<Device> sibling(std::string name) override { return make_host_device(std::move(name)); }
  std::function<void()> record(std::function<void()> body) override { return body; }

 private:
  static constexpr Index grain = Index{1} << 20;
  InstructionSet instruction_set_ = instruction_set();  // so that a bad LAFEM_SIMD fails early
};

}  // namespace

std::shared_ptr<Device> make_host_device(std::string name) {
  return std::make_shared<HostDevice>(std::move(name));
}

}  // namespace lafem::detail
