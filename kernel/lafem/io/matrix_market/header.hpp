#pragma once

#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/io/line_reader.hpp>
#include <lafem/io/matrix_market.hpp>

#include <complex>

namespace lafem::detail {

using Layout = MatrixMarketHeader::Layout;
using Field = MatrixMarketHeader::Field;
using Symmetry = MatrixMarketHeader::Symmetry;

/// Whether a file's first word is that of a banner.
bool is_market_banner(std::string_view word);

/// Why the format forbids this combination of banner words; null if it does not.
const char* why_forbidden(const MatrixMarketHeader& header);

/// The first row that an array file stores of a column.
constexpr Index first_stored_row(Symmetry symmetry, Index column) {
  return symmetry == Symmetry::general ? 0 : column + (symmetry == Symmetry::skew_symmetric ? 1 : 0);
}

/// The entry across the diagonal from one with this value.
template <class V>
V mirrored(Symmetry symmetry, V value) {
  if constexpr (ComplexEntry<V>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew_symmetric ? -value : value;
}

/// A file whose header has been read and found plausible.
class MarketFile {
 public:
  explicit MarketFile(InputFile file);

  /// The numbers on an entry's line.
  int words_per_entry() const;

  /// Refuses the file unless the host has this much memory free for it.
  void require_memory(double bytes) const;

  /// Refuses the file unless its indices fit 32 bits.
  void require_short_indices() const;

  LineReader lines;
  MatrixMarketHeader header;
  bool is_vector = false;  ///< the `vector` extension: one column, and no column indices
  bool was_read = false;

 private:
  void read_banner();
  void read_size();
};

}  // namespace lafem::detail
