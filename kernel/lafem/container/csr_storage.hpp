#pragma once

#include <lafem/arch/csr_view.hpp>
#include <lafem/runtime/buffer.hpp>

namespace lafem::detail {

/// A CSR matrix without its static type. Copies share the arrays.
struct CsrStorage {
  Context context;
  Format format;
  Index rows = 0;
  Index columns = 0;
  Index nonzeros = 0;
  bool wide_offsets = false;
  Buffer offsets{};
  Buffer indices{};
  Buffer values{};

  CsrView view() const {
    return {rows,          columns, nonzeros, {offsets.data(), wide_offsets}, indices.as<Column>(),
            values.data(), format};
  }

  /// A matrix that was moved from has no offsets at all.
  Index offset_count() const { return offsets.data() != nullptr ? rows + 1 : 0; }

  /// A copy of the indices, with room for values.
  CsrStorage with_pattern(const Context& target, Format value_format) const;
  CsrStorage clone(const Context& target) const;

  /// The same arrays if they are on the host, else a copy there.
  CsrStorage on_host() const {
    return context.backend() == Backend::generic ? *this : clone(Context(Backend::generic));
  }
};

/// Throws unless a local sparse matrix can have this shape.
void check_sparse_shape(const char* operation, Index rows, Index columns);

}  // namespace lafem::detail
