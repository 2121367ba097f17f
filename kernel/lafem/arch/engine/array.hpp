#pragma once

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/device.hpp>

#include <span>
#include <vector>

namespace lafem::detail {

/// Items of any plain type in a Context's memory. Copies share them.
template <class Item>
class Array {
 public:
  Array() = default;

  /// Not initialised.
  Array(const Context& context, Index size) : Array(context, Buffer(context, size, sizeof(Item)), size) {}
  Array(const Context& context, Buffer buffer, Index size)
      : device_(device_of(context)), buffer_(std::move(buffer)), size_(size) {}

  Array(const Context& context, std::span<const Item> on_host) : Array(context, std::ssize(on_host)) {
    device_->copy_and_wait(data(), on_host.data(), bytes());
  }

  /// With every byte set to this.
  static Array filled(const Context& context, Index size, int byte = 0) {
    Array array(context, size);
    array.device_->set_bytes(array.data(), byte, array.bytes());
    return array;
  }

  Index size() const { return size_; }
  Index bytes() const { return size_ * Index{sizeof(Item)}; }
  const Buffer& buffer() const { return buffer_; }
  Item* data() const { return buffer_.as<Item>(); }
  operator Item*() const { return data(); }

  // These wait.

  Item get(Index i) const {
    Item item{};
    device_->copy_and_wait(&item, data() + i, sizeof item);
    return item;
  }

  std::vector<Item> to_vector() const {
    std::vector<Item> items(size_);
    if (size_ > 0) device_->copy_and_wait(items.data(), data(), bytes());
    return items;
  }

 private:
  std::shared_ptr<Device> device_;
  Buffer buffer_;
  Index size_ = 0;
};

}  // namespace lafem::detail
