#pragma once

#include <lafem/runtime/cuda_gpus.hpp>
#include <lafem/runtime/device.hpp>

#include <optional>
#include <string>

struct CUmemPoolHandle_st;
struct cusolverDnContext;

namespace lafem::detail {

class Staging;

/// One stream of one GPU.
class CudaDevice final : public Device {
 public:
  /// Zeroed at first. Kernels pass partial sums through it, one kernel after the other.
  static constexpr Index scratch_bytes = Index{2} << 20;

  /// Uses the given stream, or makes one.
  CudaDevice(int ordinal, std::string name, std::optional<CUstream_st*> stream = std::nullopt);
  ~CudaDevice() override;

  std::string description() const override { return description_; }
  Index available_memory() override;
  void* allocate(Index bytes, Memory memory) override;
  void release(void* pointer, Memory memory) noexcept override;
  bool can_reach(const void* pointer) override;
  void copy(void* to, const void* from, Index bytes) override;
  void copy_runs(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes,
                 Index count) override;
  void write(void* to, Index bytes, const Source& source) override;
  void set_bytes(void* to, int value, Index bytes) override;
  void synchronize() override;
  Marker mark() override;
  void wait(const Marker& marker) override;
  bool has_passed(const Marker& marker) override;
  void queue_wait(const Marker& marker) override;
  Stamp stamp() override;
  double seconds_between(const Stamp& begin, const Stamp& end) override;
  std::shared_ptr<Device> sibling(std::string name) override;
  std::function<void()> record(std::function<void()> body) override;
  void begin_range(const char* name) override;
  void end_range() override;

  int ordinal() const { return ordinal_; }
  void order_before(CUstream_st* stream);

  /// The right to queue work: it holds the lock and makes this GPU the thread's current one.
  class Access {
   public:
    explicit Access(Device& device);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() = default;

    CUstream_st* stream() const { return device_.recording_ ? device_.recording_stream_ : device_.stream_; }
    int architecture() const { return device_.architecture_; }  ///< 90 for sm_90
    int shared_bytes_per_processor() const { return device_.shared_bytes_per_processor_; }
    void* scratch() const { return device_.scratch_; }

    /// Made on first use, since that takes a tenth of a second.
    cublasContext* cublas() const;
    cusolverDnContext* cusolver() const;

   protected:
    CudaDevice& device_;

   private:
    std::lock_guard<std::recursive_mutex> lock_;
    CurrentGpu current_;
  };

  /// Access for one named operation.
  class Launch : public Access {
   public:
    Launch(Device& device, const char* operation)
        : Access(device), range_(device, operation), operation_(operation) {}

    /// Throws if the launch failed and, in debug mode, if the work does.
    void finish() const;

   private:
    ProfileRange range_;
    const char* operation_;
  };

 private:
  void start(std::optional<CUstream_st*> stream);
  Marker record_event(unsigned flags);
  void shut_down() noexcept;
  bool gains_by_staging(Index bytes) const;
  Staging& staging();
  void refuse_while_recording(const char* what) const;

  int ordinal_;
  std::string description_;
  Index total_memory_ = 0;
  int architecture_ = 0;
  int shared_bytes_per_processor_ = 0;
  CUstream_st* stream_ = nullptr;
  bool owns_stream_ = false;
  CUstream_st* recording_stream_ = nullptr;  // apart, since the caller's stream may be one that cannot record
  bool recording_ = false;
  CUmemPoolHandle_st* pool_ = nullptr;
  void* scratch_ = nullptr;
  std::unique_ptr<Staging> staging_;
  cublasContext* cublas_ = nullptr;
  void* cublas_workspace_ = nullptr;
  CUstream_st* cublas_stream_ = nullptr;
  cusolverDnContext* cusolver_ = nullptr;
};

}  // namespace lafem::detail
