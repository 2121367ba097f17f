#pragma once

#include <lafem/lafem.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace lafem::command {

/// One line on standard error that is rewritten in place, and wiped at the end. Only on a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) std::fputs(wipe, stderr);
  }

  void show(Index iterations, double residual) {
    const Clock::time_point now = Clock::now();
    if (!on_terminal_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    shown_ = true;
    fmt::print(stderr, "{}iteration {}, residual {:.2e}", wipe, iterations, residual);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char* wipe = "\r\x1b[K";

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  Clock::time_point next_;
};

}  // namespace lafem::command
