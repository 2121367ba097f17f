#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/runtime/device.hpp>

#include <array>
#include <future>
#include <memory>

namespace lafem::detail {

/// Moves blocks between the host and a device on two queues of its own, beside the one that computes.
class Conveyor {
 public:
  explicit Conveyor(Device& compute);

  /// Queues a copy from the host, to run once the marker is passed. If a download to the same entries is
  /// under way, it waits for that first.
  void upload(const MatrixView& to, const MatrixView& from, const Marker& after);

  /// Makes the computing queue wait for the uploads so far.
  void deliver() { compute_.queue_wait(up_->mark()); }

  /// Starts to copy the tile in slot 0 or 1 to the host, after what has been queued to compute it.
  void download(int slot, const MatrixView& to, const MatrixView& from);

  /// Waits until that slot's download is done.
  void finish_download(int slot);

  /// Waits for all three queues, and drops their errors. For leaving by an exception.
  void abandon() noexcept;

  Index uploaded_bytes = 0;
  Index downloaded_bytes = 0;

 private:
  void upload_through_pinned(const MatrixView& to, const MatrixView& from);

  struct Download {
    MatrixView target{};
    std::future<void> done;
  };
  struct Bounce {
    Buffer memory;
    Marker emptied;
  };

  Device& compute_;
  std::shared_ptr<Device> up_;
  std::shared_ptr<Device> down_;
  std::array<Download, 2> downloads_;
  std::array<Bounce, 2> bounces_;
};

}  // namespace lafem::detail
