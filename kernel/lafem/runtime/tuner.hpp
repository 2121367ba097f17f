#pragma once

#include <lafem/runtime/context.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace lafem::detail {

/// Knows a device's launch shapes: set by hand, or searched and kept in memory and on disk.
class Tuner {
 public:
  Tuner();

  /// Whether any shape may differ from the default.
  bool is_active() const { return active_.load(std::memory_order_relaxed); }

  Tuning mode() const { return mode_; }
  void set_mode(Tuning mode);
  void set_by_hand(std::string_view operation, Format format, const LaunchShape& shape);

  /// `kernel` tells apart all that is searched apart, the device too. search() may decline.
  LaunchShape shape(std::string_view operation, Format format, const std::string& kernel,
                    const std::function<std::optional<LaunchShape>()>& search);

 private:
  std::atomic<bool> active_ = false;
  std::atomic<Tuning> mode_ = Tuning::off;
  std::mutex mutex_;
  std::map<std::pair<std::string, Format>, LaunchShape> by_hand_;
  std::map<std::string, LaunchShape> found_;
};

}  // namespace lafem::detail
