#pragma once

#include <lafem/io/matrix_market/header.hpp>

namespace lafem::detail {

/// A file's entries as stored, on the host, with values of type V: double or std::complex<double>.
template <class V>
struct MarketEntries {
  MatrixMarketHeader header;
  Buffer rows;     ///< of Column, counting from 0; none for an array
  Buffer columns;  ///< likewise
  Buffer values;
  bool rows_ascend = true;

  /// Calls take(row, column, value) for each entry of the whole matrix, mirror images too.
  template <class Take>
  void each(const Take& take) const {
    const Symmetry symmetry = header.symmetry;
    const auto with_mirror = [&](Index row, Index column, const V& value) {
      take(row, column, value);
      if (symmetry != Symmetry::general && row != column) take(column, row, mirrored(symmetry, value));
    };
    const V* value = values.as<V>();
    if (header.layout == Layout::coordinate) {
      const Column* row = rows.as<Column>();
      const Column* column = columns.as<Column>();
      for (const V* end = value + header.entries; value != end;) with_mirror(*row++, *column++, *value++);
    } else if (header.entries > 0) {
      for (Index column = 0; column < header.columns; ++column) {
        for (Index row = first_stored_row(symmetry, column); row < header.rows; ++row)
          with_mirror(row, column, *value++);
      }
    }
  }
};

/// The least magnitude that rounds to infinity.
double overflow_threshold(Format format);

/// Parses the rest of the file on all threads. Values that would overflow the target format are refused, and
/// so is a file that needs more memory than there is, counting `further_bytes` for the caller's container.
template <class V>
MarketEntries<V> read_entries(MarketFile& file, Format target, double further_bytes);

}  // namespace lafem::detail
