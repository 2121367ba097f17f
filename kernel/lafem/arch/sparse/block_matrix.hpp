#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>

namespace lafem::detail {

/// A sparse matrix of dense blocks, without its static type; with blocks of 1 x 1 it is plain CSR. Copies
/// share the arrays. Whatever makes a pattern waits.
struct BlockMatrix {
  /// `stored` has block_height x block_width values for each entry.
  BlockMatrix(const CsrStorage& stored, int block_height = 1, int block_width = 1)
      : blocks(stored),
        height(block_height),
        width(block_width),
        context(stored.context),
        format(stored.format),
        rows(stored.rows * height),
        columns(stored.columns * width),
        nonzeros(stored.nonzeros * height * width) {}

  /// The blocks that hold an entry of a matrix whose sides they divide, filled up with zeros.
  static BlockMatrix grouped(const CsrStorage& a, int height, int width);

  /// With room for the values of blocks on a pattern; and with zeros there.
  static BlockMatrix on(const CsrStorage& pattern, Format format, int height, int width);
  static BlockMatrix zeros_on(const CsrStorage& pattern, Format format, int height, int width);

  bool is_scalar() const { return height == 1 && width == 1; }
  BlockCsrView view() const { return {blocks.view(), height, width}; }
  VectorView value_view() const { return {blocks.values.data(), nonzeros, format}; }

  /// As for CsrStorage.
  BlockMatrix with_values(Format value_format) const { return on(blocks, value_format, height, width); }
  BlockMatrix in_format(Format value_format) const;

  /// The conjugate transpose.
  BlockMatrix adjoint() const;

  /// As plain CSR, which is a copy unless it is_scalar().
  CsrStorage expanded() const;

  /// Whether there is a kernel for its products with vectors.
  bool has_product() const;

  CsrStorage blocks;
  int height;
  int width;

  // These count single rows, columns and entries.
  Context context;
  Format format;
  Index rows;
  Index columns;
  Index nonzeros;
};

}  // namespace lafem::detail
