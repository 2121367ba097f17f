#pragma once

#include <lafem/runtime/context.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

namespace lafem::detail {

/// A moment in a device's queue that can be timed.
using Stamp = std::shared_ptr<void>;

/// Gathers a device's Profile. Times are read only once their work is done, so it adds no wait.
class Profiler {
 public:
  bool is_on() const { return on_.load(std::memory_order_relaxed); }
  void start();
  Profile stop(Device& device);

  /// Around an operation. Those inside another on the same thread are part of it.
  void enter(Device& device, const char* name);
  void leave(Device& device) noexcept;

 private:
  struct Call {
    const char* name;
    Counters work;
    Stamp begin;
    Stamp end;
  };

  void settle(Device& device, bool all);

  static thread_local Call current;
  static thread_local int depth;

  std::atomic<bool> on_ = false;
  std::mutex mutex_;
  std::deque<Call> pending_;
  std::map<std::string, ProfileEntry> entries_;
};

}  // namespace lafem::detail
