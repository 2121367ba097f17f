#pragma once

#include <lafem/scalar/format.hpp>

#include <cstdint>

namespace lafem::detail {

using Column = std::int32_t;

/// The most columns that a local sparse matrix can have.
inline constexpr Index max_columns = INT32_MAX;

/// Row offsets of 32 or 64 bits.
struct RowOffsets {
  const void* data;
  bool wide;

  LAFEM_HOST_DEVICE Index operator[](Index row) const {
    return wide ? static_cast<const std::int64_t*>(data)[row] : static_cast<const std::int32_t*>(data)[row];
  }
  Index entry_bytes() const { return wide ? 8 : 4; }
};

/// A matrix in compressed sparse rows as Arch sees it. Columns rise strictly within a row.
struct CsrView {
  Index rows;
  Index columns;
  Index nonzeros;
  RowOffsets offsets;
  const Column* indices;
  const void* values;
  Format format;

  Index bytes() const {
    return (rows + 1) * offsets.entry_bytes() + nonzeros * (Index{sizeof(Column)} + bytes_of(format));
  }
};

}  // namespace lafem::detail
