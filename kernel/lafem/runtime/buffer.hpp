#pragma once

#include <lafem/runtime/context.hpp>

#include <memory>
#include <utility>

namespace lafem {

/// The tag `uninitialized` asks a container's constructor to leave the entries as they come, in place of
/// zeroing them.
inline constexpr struct Uninitialized {
  /// It is explicit, so that an argument {} does not mean the tag.
  explicit Uninitialized() = default;
} uninitialized;  ///< Pass this as a constructor's last argument when every entry will be overwritten.

namespace detail {

enum class Memory {
  device,    ///< where kernels run fastest
  pinned,    ///< on the host, and within reach of asynchronous copies and of kernels
  exported,  ///< on the device, and within reach of other processes, as pooled memory is not
};

/// Untyped memory of a Context. Copies share it, and the last one frees it, in the order of the queue.
class Buffer {
 public:
  Buffer() = default;

  /// Room for `count` items, not initialised.
  Buffer(Device& device, Index count, Index item_bytes, Memory memory = Memory::device);
  Buffer(const Context& context, Index count, Index item_bytes)
      : Buffer(*device_of(context), count, item_bytes) {}

  /// The caller's memory, which stays the caller's; a share of its owner is kept. Throws if the Context
  /// cannot use it.
  static Buffer borrow(const Context& context, const void* memory, Index count, Index alignment,
                       const std::shared_ptr<const void>& owner = {});

  /// The same memory from a later byte on.
  Buffer from(Index byte) const { return Buffer({memory_, as<char>() + byte}); }

  void* data() const { return memory_.get(); }

  template <class T>
  T* as() const {
    return static_cast<T*>(data());
  }

 private:
  explicit Buffer(std::shared_ptr<void> memory) : memory_(std::move(memory)) {}

  std::shared_ptr<void> memory_;
};

/// rows * columns * count. Throws if one is negative, or no memory could hold so many entries.
Index entry_count(const char* what, Index rows, Index columns, Index count = 1);

/// A copy of `bytes` bytes of the source's memory, in the target's.
Buffer copy_to(const Context& target, const Context& source, const void* from, Index bytes);

}  // namespace detail
}  // namespace lafem
