#pragma once

#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/runtime/buffer.hpp>

namespace lafem::detail {

/// A solver's own vector, whose format is a run-time choice. It starts uninitialised.
class WorkVector : public VectorView {
 public:
  WorkVector(const Context& context, Index entries, Format entry_format)
      : VectorView{nullptr, entries, entry_format}, buffer_(context, entries, bytes_of(entry_format)) {
    data = buffer_.data();
  }

 private:
  Buffer buffer_;
};

}  // namespace lafem::detail
