#pragma once

#include <lafem/lafem.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace lafem::command {

/// One line on standard error that is rewritten in place, and wiped at the end. It tells the stage of the
/// set-up, with the seconds that it has taken, and then the iteration.
class ProgressLine {
 public:
  /// On the first rank, and only on a terminal, it becomes the options' callbacks. It must outlive the solve.
  ProgressLine(const Comm& comm, SolveOptions& options);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

 private:
  using Clock = std::chrono::steady_clock;

  void show_stage(std::string_view stage);
  void show_iteration(Index iterations, double residual);
  void tick(const std::stop_token& stop);
  void print(std::string_view text);

  std::mutex mutex_;
  std::string stage_;  // empty while iterating
  Clock::time_point stage_start_;
  Clock::time_point next_iteration_;
  bool is_shown_ = false;
  std::jthread ticker_;
};

}  // namespace lafem::command
