#pragma once

#include <lafem/runtime/profile.hpp>
#include <lafem/scalar/format.hpp>

#include <memory>
#include <string>
#include <string_view>

struct CUstream_st;    // cudaStream_t points to this
struct cublasContext;  // and cublasHandle_t to this

namespace lafem {

enum class Backend {
  automatic,  ///< what LAFEM_BACKEND says; failing that CUDA if a GPU can run our kernels, else generic
  generic,    ///< the CPU
  cuda,
};

/// "auto", "generic" or "cuda".
std::string_view to_string(Backend backend);

/// Whether a Context on this backend can be made.
bool is_available(Backend backend);

/// If it cannot: why not. Else the text is empty.
std::string why_unavailable(Backend backend);

/// The most threads that an operation on the CPU takes, if this thread calls it.
int cpu_threads();

/// Who runs the operations that both the library and a vendor's (cuBLAS, OpenBLAS) offer.
enum class Kernels {
  automatic,  ///< whichever measured faster, if it is as accurate
  own,
  vendor,  ///< cuBLAS's reductions have only the precision and range of the storage format
};

/// The work queued on a Context. Bytes are those that an operation must move, each operand once.
struct Counters {
  Index operations = 0;
  Index flops = 0;
  Index bytes = 0;
};

/// Whether the launch shapes of vector operations are searched for. No shape changes a result's bits.
enum class Tuning {
  off,     ///< the default shapes, and those set by hand
  search,  ///< on first use, which waits, unless the user's cache folder has the answer
};

/// How a vector operation is spread over the hardware. Zero leaves a setting at its default. Grows only at
/// the end.
struct LaunchShape {
  int threads = 0;          ///< CPU: at most this many
  int tiles_per_block = 0;  ///< GPU: the steps that a thread block takes; reductions ignore it
  int blocks_per_processor =
      0;  ///< GPU: at most this many, but no fewer than two, run on a multiprocessor at once
};

class Context;

namespace detail {
class Device;
class Ranks;
inline Ranks* ranks_of(const Context& context);
inline Context spanning(Context context, std::shared_ptr<Ranks> ranks);
inline const std::shared_ptr<Device>& device_of(const Context& context);
}  // namespace detail

/// A point in a Context's queue. Copies stand for the same point.
class Event {
 public:
  /// Whether all that was queued before it has finished.
  bool is_done() const;

  /// Blocks the calling thread until then.
  void wait() const;

  // There is no move, so that no Event is ever empty.
  Event(const Event&) = default;
  Event& operator=(const Event&) = default;
  ~Event() = default;

 private:
  friend Context;
  Event(std::shared_ptr<detail::Device> device, std::shared_ptr<void> marker)
      : device_(std::move(device)), marker_(std::move(marker)) {}

  std::shared_ptr<detail::Device> device_;
  std::shared_ptr<void> marker_;
};

/// Where containers live and operations run: the CPU, or one stream of one GPU. A cheap handle that
/// containers keep alive. On a GPU, operations are queued in order and return at once.
///
/// Several threads may use one Context, on different containers.
class Context {
 public:
  /// The device argument that stands for the calling thread's current CUDA device. If the thread has none yet
  /// and an MPI launcher has started the process, a node's processes take its GPUs in turn.
  static constexpr int current_device = -1;

  /// The default Context of a device, which is the same for every caller.
  /// Throws DeviceError if CUDA is asked for and missing.
  Context() : Context(Backend::automatic) {}
  explicit Context(Backend backend, int device = current_device);

  /// A further Context with a stream of its own. Equal names give the same Context while it lives.
  static Context named(std::string_view name, Backend backend = Backend::automatic,
                       int device = current_device);

  /// A new Context on the caller's CUDA stream, which must outlive it and its containers.
  static Context on_stream(CUstream_st* stream, int device = current_device);

  // There is no move, so that no Context is ever empty.
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  friend bool operator==(const Context&, const Context&) = default;

  /// For a Comm's Context, the same queue for containers that belong to this rank alone; else this Context.
  Context local() const { return Context(device_); }

  /// Backend::generic or Backend::cuda.
  Backend backend() const;

  /// The GPU's number, or -1 on the CPU.
  int device() const;

  /// The hardware, in words.
  std::string description() const;

  /// The bytes that containers can still take; and the same in words, with the limit of a container or of
  /// ulimit.
  Index available_memory() const;
  std::string available_memory_text() const;

  /// Waits for all that is queued.
  void synchronize() const;

  /// The present end of the queue.
  Event record_event() const;

  /// What is queued here from now on runs after the event. Only a CPU Context blocks for that.
  void wait_for(const Event& event) const;

  /// What is queued on the caller's CUDA stream from now on runs after all that is queued here. It does not
  /// wait.
  void order_before(CUstream_st* stream) const;

  /// The CUDA stream, and the cuBLAS handle bound to it; null on the CPU. The handle is in host pointer
  /// mode; its modes have to be left as they are.
  CUstream_st* stream() const;
  cublasContext* cublas_handle() const;

  Kernels kernels() const;
  void set_kernels(Kernels kernels) const;

  /// Debug mode waits after each launch, so that a fault names its operation; checks a sparse matrix's
  /// indices before each product; and fills uninitialised memory with NaN. LAFEM_DEBUG=1 turns it on.
  bool debug() const;
  void set_debug(bool on) const;

  /// Exact as long as one thread at a time queues work.
  Counters counters() const;
  void reset_counters() const;

  /// Times each operation in between. Stopping waits, and measures the peak bandwidth with a large copy.
  void start_profile() const;
  Profile stop_profile() const;

  /// LAFEM_TUNING=search turns the search on.
  Tuning tuning() const;
  void set_tuning(Tuning tuning) const;

  /// For an operation by its name in a Profile, and the format of its output.
  void set_launch_shape(std::string_view operation, Format format, const LaunchShape& shape) const;

 private:
  explicit Context(std::shared_ptr<detail::Device> device) : device_(std::move(device)) {}
  friend const std::shared_ptr<detail::Device>& detail::device_of(const Context& context);
  friend detail::Ranks* detail::ranks_of(const Context& context);
  friend Context detail::spanning(Context context, std::shared_ptr<detail::Ranks> ranks);

  std::shared_ptr<detail::Device> device_;
  std::shared_ptr<detail::Ranks> ranks_;
};

namespace detail {

/// Null for one process.
inline Ranks* ranks_of(const Context& context) { return context.ranks_.get(); }

inline Context spanning(Context context, std::shared_ptr<Ranks> ranks) {
  context.ranks_ = std::move(ranks);
  return context;
}

inline const std::shared_ptr<Device>& device_of(const Context& context) { return context.device_; }

[[noreturn]] void fail_mixed_contexts(const char* operation, const Context& a, const Context& b);

/// The device of operands that must share one Context.
template <class... Other>
Device& common_device(const char* operation, const Context& context, const Other&... other) {
  const auto check = [&](const Context& second) {
    if (second != context) fail_mixed_contexts(operation, context, second);
  };
  (check(other), ...);
  return *device_of(context);
}

}  // namespace detail
}  // namespace lafem
