#include "progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace lafem::command {
namespace {

constexpr auto pause = std::chrono::milliseconds(100);
constexpr const char* wipe = "\r\x1b[K";

/// A line that wraps could not be wiped.
constexpr std::size_t longest_stage = 64;

}  // namespace

ProgressLine::ProgressLine(const Comm& comm, SolveOptions& options) {
  if (comm.rank() != 0 || isatty(STDERR_FILENO) == 0) return;
  options.setup_progress = [this](std::string_view stage) { show_stage(stage); };
  options.progress = [this](Index iterations, double residual) { show_iteration(iterations, residual); };
  ticker_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
}

ProgressLine::~ProgressLine() {
  ticker_ = {};
  if (is_shown_) std::fputs(wipe, stderr);
}

void ProgressLine::show_stage(std::string_view stage) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage.substr(0, longest_stage);
  stage_start_ = Clock::now();
  print(stage_);
}

void ProgressLine::show_iteration(Index iterations, double residual) {
  const std::scoped_lock lock(mutex_);
  stage_.clear();
  if (Clock::now() < next_iteration_) return;
  next_iteration_ = Clock::now() + pause;
  print(fmt::format("iteration {}, residual {:.2e}", iterations, residual));
}

void ProgressLine::tick(const std::stop_token& stop) {
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!alarm.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    if (!stage_.empty())
      print(fmt::format("{} ({:.1f} s)", stage_,
                        std::chrono::duration<double>(Clock::now() - stage_start_).count()));
  }
}

void ProgressLine::print(std::string_view text) {
  is_shown_ = true;
  std::fputs(fmt::format("{}{}", wipe, text).c_str(), stderr);
}

}  // namespace lafem::command
