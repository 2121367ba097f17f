#pragma once

#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/runtime/buffer.hpp>

namespace lafem::detail {

/// A vector of the library's own, whose format is a run-time choice. It starts uninitialised.
class WorkVector : public VectorView {
 public:
  WorkVector(Device& device, Index entries, Format entry_format)
      : VectorView{nullptr, entries, entry_format},
        buffer_(device, stored_entries(entries, format), bytes_of(format)),
        scale_buffer_(device, scale_count(entries, format), sizeof(float)) {
    data = buffer_.data();
    scales = scale_buffer_.as<float>();
  }
  WorkVector(const Context& context, Index entries, Format entry_format)
      : WorkVector(*device_of(context), entries, entry_format) {}

 private:
  Buffer buffer_;
  Buffer scale_buffer_;
};

}  // namespace lafem::detail
