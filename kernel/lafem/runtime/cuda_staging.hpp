// Copies between a GPU and pageable memory. The driver would stage them on one thread, at an eighth of the
// bus's speed.
#pragma once

#include <lafem/runtime/device.hpp>

namespace lafem::detail {

/// A ring of pinned buffers: the CPU's threads fill or empty one while the others travel. The caller holds
/// the device's lock.
class Staging {
 public:
  static constexpr Index slot_bytes = Index{8} << 20;

  explicit Staging(Device& device);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// As Device::write. It returns when the last piece is queued.
  void upload(void* to, Index bytes, const Device::Source& source);

  /// Copies from the GPU to the host, and returns when all has arrived.
  void download(void* to, const void* from, Index bytes);

 private:
  static constexpr int slot_count = 3;

  /// The slot that is next in turn, once its last transfer has ended.
  char* take_slot();
  void queue_transfer(void* to, const void* from, Index bytes);

  Device& device_;
  char* slots_;
  std::array<Marker, slot_count> transfers_;
  int turn_ = 0;
};

}  // namespace lafem::detail
