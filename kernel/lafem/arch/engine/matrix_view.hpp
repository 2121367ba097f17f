#pragma once

#include <lafem/arch/engine/vector_view.hpp>

namespace lafem::detail {

/// The indices first ... first + count - 1.
struct Range {
  Index first;
  Index count;

  constexpr Index end() const { return first + count; }
  friend bool operator==(const Range&, const Range&) = default;
};

/// A column-major matrix as Arch sees it.
struct MatrixView {
  void* data;
  Index rows;
  Index columns;
  Index ld;  ///< the leading dimension, at least 1
  Format format;

  static MatrixView packed(void* data, Index rows, Index columns, Format format) {
    return {data, rows, columns, larger<Index>(rows, 1), format};
  }
  static MatrixView column(const VectorView& x) { return packed(x.data, x.size, 1, x.format); }

  Index size() const { return rows * columns; }
  Index bytes() const { return size() * bytes_of(format); }
  Index pitch() const { return ld * bytes_of(format); }
  bool has_gaps() const { return ld != rows && columns > 1 && rows > 0; }

  /// All entries, if there are no gaps.
  VectorView entries() const { return {data, size(), format}; }

  MatrixView block(Range row_range, Range column_range) const {
    const Index offset =
        row_range.count * column_range.count == 0 ? 0 : row_range.first + column_range.first * ld;
    return {static_cast<char*>(data) + offset * bytes_of(format), row_range.count, column_range.count, ld,
            format};
  }

  /// Whether both have the very same entries.
  bool is(const MatrixView& other) const {
    return data == other.data && format == other.format && rows == other.rows && columns == other.columns &&
           (ld == other.ld || columns <= 1);
  }
};

/// Exact: blocks of one matrix that only interleave do not overlap.
bool overlap(const MatrixView& a, const MatrixView& b);

}  // namespace lafem::detail
