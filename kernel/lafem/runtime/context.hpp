#pragma once

#include <lafem/runtime/profile.hpp>
#include <lafem/scalar/format.hpp>

#include <memory>
#include <string>
#include <string_view>

struct CUstream_st;    // cudaStream_t points to this
struct cublasContext;  // and cublasHandle_t to this

namespace lafem {

/// The kind of hardware on which a Context keeps containers and runs operations.
enum class Backend {
  automatic,  ///< What LAFEM_BACKEND says; failing that CUDA if a GPU can run our kernels, else generic.
  generic,    ///< The CPU, with SIMD and threads.
  cuda,       ///< One NVIDIA GPU.
};

/// Returns "auto", "generic" or "cuda".
std::string_view to_string(Backend backend);

/// Whether a Context on this backend can be made.
bool is_available(Backend backend);

/// Says why no Context on this backend can be made. The text is empty if one can.
std::string why_unavailable(Backend backend);

/// The number of GPUs that the driver shows to this process, whether or not they can run the library's
/// kernels. It is 0 without a driver, and in a build without CUDA. It opens none of them.
int visible_gpus();

/// The most threads that an operation on the CPU takes, if this thread calls it.
int cpu_threads();

/// Who runs the operations that both the library and a vendor's (cuBLAS, OpenBLAS) offer.
enum class Kernels {
  automatic,  ///< Whichever measured faster runs, if it is as accurate.
  own,        ///< The library's own kernels run.
  vendor,     ///< The vendor's kernels run; cuBLAS's reductions have only the storage format's precision and
              ///< range.
};

/// The work queued on a Context. Bytes are those that an operation must move, each operand once.
struct Counters {
  Index operations = 0;  ///< The number of operations that were queued.
  Index flops = 0;       ///< The real floating-point operations that the queued work takes.
  Index bytes = 0;       ///< The bytes that the queued work reads and writes.
};

/// Whether the launch shapes of vector operations are searched for. No shape changes a result's bits.
enum class Tuning {
  off,     ///< The default shapes are used, and those set by hand.
  search,  ///< The first use searches, which waits, unless the user's cache folder has the answer.
};

/// How a vector operation is spread over the hardware. Zero leaves a setting at its default. Grows only at
/// the end.
struct LaunchShape {
  /// On the CPU, the operation takes at most so many threads.
  int threads = 0;

  /// On a GPU, a thread block takes so many steps. Reductions ignore it.
  int tiles_per_block = 0;

  /// On a GPU, at most so many thread blocks, but no fewer than two, run on a multiprocessor at once.
  int blocks_per_processor = 0;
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

  /// Blocks the calling thread until all that was queued before the event has finished.
  void wait() const;

  /// Copies stand for the same point. There is no move, so that no Event is ever empty.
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

  /// Copies are handles of the same queue. There is no move, so that no Context is ever empty.
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  /// Whether two handles have the same queue and the same ranks, so that their containers can be combined.
  friend bool operator==(const Context&, const Context&) = default;

  /// For a Comm's Context, the same queue for containers that belong to this rank alone; else this Context.
  Context local() const { return Context(device_); }

  /// Where it runs: Backend::generic or Backend::cuda, and never `automatic`.
  Backend backend() const;

  /// The GPU's number, or -1 on the CPU.
  int device() const;

  /// The hardware, in words.
  std::string description() const;

  /// The bytes that containers can still take.
  Index available_memory() const;

  /// The available memory in words, for messages. It names a limit that ulimit or the process's control group
  /// sets.
  std::string available_memory_text() const;

  /// Waits for all that is queued.
  void synchronize() const;

  /// Returns an Event at the present end of the queue.
  Event record_event() const;

  /// What is queued here from now on runs after the event. Only a CPU Context blocks for that.
  void wait_for(const Event& event) const;

  /// The CUDA stream on which the work is queued; null on the CPU.
  CUstream_st* stream() const;

  /// The cuBLAS handle that is bound to the stream; null on the CPU. It is in host pointer mode, and its
  /// modes have to be left as they are.
  cublasContext* cublas_handle() const;

  /// Whose kernels run the operations that both the library and a vendor offer.
  Kernels kernels() const;

  /// Chooses those kernels for later operations, through every handle of this Context.
  void set_kernels(Kernels kernels) const;

  /// Whether debug mode is on. LAFEM_DEBUG=1 turns it on from the start.
  bool debug() const;

  /// Turns debug mode on or off. It waits after each launch, so that a fault names its operation; checks a
  /// sparse matrix's indices before each product; and fills uninitialised memory with NaN.
  void set_debug(bool on) const;

  /// The work queued since the last reset. It is exact as long as one thread at a time queues work.
  Counters counters() const;

  /// Sets the counts of operations, flops and bytes to zero.
  void reset_counters() const;

  /// Starts to time each operation, until stop_profile().
  void start_profile() const;

  /// Returns the times since start_profile(). It waits, and measures the peak bandwidth with a large copy.
  Profile stop_profile() const;

  /// Whether launch shapes are searched for. LAFEM_TUNING=search turns the search on from the start.
  Tuning tuning() const;

  /// Turns the search for launch shapes on or off for later operations.
  void set_tuning(Tuning tuning) const;

  /// Sets a launch shape by hand, for an operation by its name in a Profile and the format of its output.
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

/// Makes what is queued on a CUDA stream from now on run after all that is queued in the Context, as DLPack
/// asks of a producer. It does not wait, and on the CPU it does nothing.
void order_before(const Context& context, CUstream_st* stream);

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
