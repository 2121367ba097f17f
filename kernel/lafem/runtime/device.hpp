#pragma once

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/context.hpp>
#include <lafem/runtime/factor.hpp>
#include <lafem/runtime/profiler.hpp>
#include <lafem/runtime/tuner.hpp>

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace lafem::detail {

/// A point in a device's queue. Null stands for one that has been passed.
using Marker = std::shared_ptr<void>;

/// What stands behind a Context: memory, a queue and settings. All calls are ordered on the queue.
class Device : public std::enable_shared_from_this<Device> {
 public:
  Device(Backend backend, std::string name);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  Backend backend() const { return backend_; }
  bool is_host() const { return backend_ == Backend::generic; }
  const std::string& name() const { return name_; }
  virtual std::string description() const = 0;

  virtual Index available_memory() = 0;
  virtual void* allocate(Index bytes, Memory memory) = 0;
  virtual void release(void* pointer, Memory memory) noexcept = 0;

  /// Whether kernels may use memory that the caller brought.
  virtual bool can_reach(const void* pointer) = 0;

  /// Copies between any two of host and device memory, without waiting. Memory that is not pinned may
  /// be reused at once if it is the source, and read after synchronize() if it is the target.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  /// The same for `count` runs of `bytes`, which start a pitch apart.
  virtual void copy_runs(void* to, Index to_pitch, const void* from, Index from_pitch, Index bytes,
                         Index count) = 0;
  /// source(piece, first, bytes) makes the bytes from `first` on, at `piece` on the host. It is called on
  /// several threads, for pieces that start at multiples of 64.
  using Source = std::function<void(void*, Index, Index)>;
  /// Fills the device's memory from the source, with no copy of the whole on the host, and without waiting.
  virtual void write(void* to, Index bytes, const Source& source) = 0;

  virtual void set_bytes(void* to, int value, Index bytes) = 0;
  virtual void synchronize() = 0;

  /// The present end of the queue.
  virtual Marker mark() = 0;
  /// Of a marker of this device: blocks the calling thread until it is passed; whether it is.
  virtual void wait(const Marker& marker) = 0;
  virtual bool has_passed(const Marker& marker) = 0;
  /// Holds this queue back until a marker of any GPU is passed.
  virtual void queue_wait(const Marker& marker) = 0;

  /// A marker that can be timed; null while a graph is being recorded. Both stamps must have been passed.
  virtual Stamp stamp() = 0;
  virtual double seconds_between(const Stamp& begin, const Stamp& end) = 0;

  /// A new device on the same hardware, with a queue of its own.
  virtual std::shared_ptr<Device> sibling(std::string name) = 0;

  /// A function that queues what `body` queues. It may call body only once, now, to record it.
  virtual std::function<void()> record(std::function<void()> body) = 0;

  /// Opens and closes a range that profilers show.
  virtual void begin_range(const char* /*name*/) {}
  virtual void end_range() {}

  void copy_and_wait(void* to, const void* from, Index bytes) {
    copy(to, from, bytes);
    synchronize();
  }

  /// Keeps other threads from queueing work on some scratch memory. A GPU has one lock for all of its queue,
  /// which leaves no two to be taken in the wrong order.
  std::unique_lock<std::recursive_mutex> lock_scratch(std::recursive_mutex& on_host) {
    return std::unique_lock(is_host() ? on_host : mutex_);
  }

  /// Calls reduce(cell), which queues work that ends in the cell, and waits for the cell's value.
  template <class Reduce>
  Cell wait_for(const Reduce& reduce) {
    return wait_for_several<1>(reduce)[0];
  }

  /// The same with consecutive cells.
  template <int count, class Reduce>
  std::array<Cell, count> wait_for_several(const Reduce& reduce) {
    static_assert(count <= mailbox_cells);
    std::array<Cell, count> cells{};
    if (is_host()) {
      reduce(cells.data());
      return cells;
    }
    const std::lock_guard lock(mutex_);
    reduce(mailbox_);
    synchronize();
    for (int i = 0; i < count; ++i) cells[i] = mailbox_[i];
    return cells;
  }

  void count(const Counters& work) {
    add(operations_, work.operations);
    add(flops_, work.flops);
    add(bytes_, work.bytes);
  }
  Counters counters() const { return {operations_, flops_, bytes_}; }
  void reset_counters() { operations_ = flops_ = bytes_ = 0; }

  std::atomic<Kernels> kernels = Kernels::automatic;
  std::atomic<bool> debug;
  Profiler profiler;
  Tuner tuner;

 protected:
  static constexpr int mailbox_cells = 2;
  std::recursive_mutex mutex_;  // held by whoever queues work on a GPU
  Cell* mailbox_ = nullptr;     // pinned, so that a kernel's last thread delivers a result with no copy

 private:
  /// Three locked additions would cost a short vector operation a fifth of its time.
  static void add(std::atomic<Index>& counter, Index amount) {
    counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

  Backend backend_;
  std::string name_;
  std::atomic<Index> operations_ = 0;
  std::atomic<Index> flops_ = 0;
  std::atomic<Index> bytes_ = 0;
};

/// Calls copy(device) on the one that can copy from the source's memory to the target's, after the work
/// queued on either. It waits unless the two are the same.
template <class Copy>
void cross(Device& target, Device& source, const Copy& copy) {
  Device& copier = target.is_host() ? source : target;
  if (&copier != &source) source.synchronize();
  copy(copier);
  if (&target != &source) copier.synchronize();
}

inline void copy_between(Device& target, void* to, Device& source, const void* from, Index bytes) {
  cross(target, source, [&](Device& copier) { copier.copy(to, from, bytes); });
}

inline Counters operator-(const Counters& a, const Counters& b) {
  return {a.operations - b.operations, a.flops - b.flops, a.bytes - b.bytes};
}

/// One operation for the Profile, for as long as it lives.
class Activity {
 public:
  Activity(Device& device, const char* name) : profiled_(device.profiler.is_on() ? &device : nullptr) {
    if (profiled_ != nullptr) device.profiler.enter(device, name);
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() {
    if (profiled_ != nullptr) profiled_->profiler.leave(*profiled_);
  }

 private:
  Device* profiled_;
};

/// A named range on profilers' time lines (NVTX), for as long as it lives.
class ProfileRange {
 public:
  ProfileRange(Device& device, const char* name) : device_(device) { device.begin_range(name); }
  ProfileRange(const ProfileRange&) = delete;
  ProfileRange& operator=(const ProfileRange&) = delete;
  ~ProfileRange() { device_.end_range(); }

 private:
  Device& device_;
};

std::shared_ptr<Device> make_host_device(std::string name);

}  // namespace lafem::detail
