#pragma once

#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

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

  VectorView value_view() const { return {values.data(), nonzeros, format}; }
  Column* columns_to_fill() const { return indices.as<Column>(); }

  /// With room for the indices of rows that have these lengths, and no values. `lengths` has one spare entry
  /// at its end, and is used up. Waits.
  static CsrStorage with_lengths(const Context& context, Index columns, const Array<Index>& lengths);

  /// The same indices, not copied, with room for `per_entry` values each.
  CsrStorage with_values(Format value_format, Index per_entry = 1) const;

  /// The same indices, not copied, and the values in this format, copied only if they have another.
  CsrStorage in_format(Format value_format) const;

  /// One of the offsets; the row that holds a place among the entries; and the place of an entry, or -1. They
  /// wait.
  Index offset(Index row) const;
  Index row_of(Index place) const;
  Index find(Index row, Index column) const;

  /// A copy of the indices, with no values.
  CsrStorage with_pattern(const Context& target) const;
  CsrStorage clone(const Context& target) const;

  /// The same arrays if they are on the host, else a copy there.
  CsrStorage on_host() const {
    return context.backend() == Backend::generic ? *this : clone(Context(Backend::generic));
  }
};

/// Throws unless a local sparse matrix can have this shape.
void check_sparse_shape(const char* operation, Index rows, Index columns);

}  // namespace lafem::detail
