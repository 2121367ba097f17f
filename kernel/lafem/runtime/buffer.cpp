#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/device.hpp>
#include <lafem/util/fail.hpp>

#include <cstdint>
#include <cstring>

namespace lafem::detail {
namespace {

std::shared_ptr<void> allocate(Device& owner, Index count, Index item_bytes, Memory memory) {
  if (count < 0) fail("cannot allocate {} entries", count);
  if (count == 0) return nullptr;
  Index bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes)) {
    fail<ResourceError>("out of memory: {} entries of {} bytes exceed any address space", count, item_bytes);
  }
  const std::shared_ptr<Device> device = owner.shared_from_this();
  std::shared_ptr<void> block(device->allocate(bytes, memory),
                              [device, memory](void* pointer) { device->release(pointer, memory); });
  constexpr int poison = 0xff;  // NaN in every format
  if (device->debug && memory == Memory::pinned) std::memset(block.get(), poison, bytes);
  else if (device->debug) device->set_bytes(block.get(), poison, bytes);
  return block;
}

}  // namespace

Buffer::Buffer(Device& device, Index count, Index item_bytes, Memory memory)
    : memory_(allocate(device, count, item_bytes, memory)) {}

Buffer Buffer::borrow(const Context& context, const void* memory, Index count, Index alignment,
                      const std::shared_ptr<const void>& owner) {
  if (count < 0) fail("view: the size {} is negative", count);
  if (count == 0) return {};
  if (memory == nullptr) fail("view: the pointer to {} entries is null", count);
  if (reinterpret_cast<std::uintptr_t>(memory) % alignment != 0) {
    fail("view: the pointer {} is not aligned to {} bytes", memory, alignment);
  }
  if (!device_of(context)->can_reach(memory)) {
    fail("view: {} cannot use the memory at {}; copy it, or view it in a Context where it lives",
         context.description(), memory);
  }
  return Buffer({owner, const_cast<void*>(memory)});
}

Index entry_count(const char* what, Index rows, Index columns, Index count) {
  if (rows < 0 || columns < 0) fail("{} cannot be {} x {}", what, rows, columns);
  if (count < 0) fail("{} cannot be made {} times", what, count);
  if (double(rows) * double(columns) * double(larger<Index>(count, 1)) > 0x1p58) {
    fail<ResourceError>("out of memory: {} of {} x {} exceeds any address space", what, rows, columns);
  }
  return rows * columns * count;
}

Buffer copy_to(const Context& target, const Context& source, const void* from, Index bytes) {
  Buffer buffer(target, bytes, 1);
  copy_between(*device_of(target), buffer.data(), *device_of(source), from, bytes);
  return buffer;
}

}  // namespace lafem::detail
