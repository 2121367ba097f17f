#pragma once

#include <chrono>

namespace lafem::detail {

/// Wall-clock time since construction.
class Timer {
 public:
  double seconds() const { return Timer().seconds_after(*this); }
  double seconds_after(const Timer& earlier) const {
    return std::chrono::duration<double>(start_ - earlier.start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace lafem::detail
