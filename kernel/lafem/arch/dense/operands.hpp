#pragma once

#include <lafem/arch/dense/modes.hpp>
#include <lafem/arch/engine/matrix_view.hpp>
#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/factor.hpp>

namespace lafem::detail {

constexpr bool transposes(Op op) { return op == Op::transpose || op == Op::conjugate_transpose; }
constexpr bool conjugates(Op op) { return op == Op::conjugate || op == Op::conjugate_transpose; }

/// op(A). Shapes and blocks are those after the op.
struct OpView {
  OpView(const MatrixView& matrix, Op applied = Op::none)
      : stored(matrix),
        op(is_complex_format(matrix.format) ? applied : (transposes(applied) ? Op::transpose : Op::none)) {}

  Index rows() const { return transposes(op) ? stored.columns : stored.rows; }
  Index columns() const { return transposes(op) ? stored.rows : stored.columns; }

  OpView block(Range row_range, Range column_range) const {
    return {transposes(op) ? stored.block(column_range, row_range) : stored.block(row_range, column_range),
            op};
  }

  MatrixView stored;
  Op op;
};

/// A triangular matrix in a product. Algorithms speak of *lines* of the other matrix, which are its rows if
/// the triangle is on the left and its columns if on the right, and so serve both sides.
struct Triangle {
  OpView matrix;
  Side side;
  Uplo uplo;
  Diag diag;

  static Triangle of(const MatrixView& stored, TriangleModes modes) {
    return {{stored, modes.op}, modes.side, modes.uplo, modes.diag};
  }

  Index order() const { return matrix.rows(); }

  /// The triangle after the op.
  Uplo shape() const { return (uplo == Uplo::lower) != transposes(matrix.op) ? Uplo::lower : Uplo::upper; }

  Triangle with(const OpView& other) const { return {other, side, uplo, diag}; }
  Triangle diagonal_block(Range range) const { return with(matrix.block(range, range)); }
};

/// The block through which some lines of a product depend on some lines of the other factor.
inline OpView coupling(Side side, const OpView& a, Range output, Range input) {
  return side == Side::left ? a.block(output, input) : a.block(input, output);
}

inline Index line_count(Side side, const MatrixView& b) { return side == Side::left ? b.rows : b.columns; }
inline Index line_length(Side side, const MatrixView& b) { return side == Side::left ? b.columns : b.rows; }

/// A part of some lines.
inline MatrixView lines(Side side, const MatrixView& b, Range which, Range part) {
  return side == Side::left ? b.block(which, part) : b.block(part, which);
}
inline MatrixView lines(Side side, const MatrixView& b, Range which) {
  return lines(side, b, which, {0, line_length(side, b)});
}

/// A temporary matrix, not initialised.
class WorkMatrix : public MatrixView {
 public:
  WorkMatrix(Device& device, Index row_count, Index column_count, Format entry_format)
      : MatrixView(packed(nullptr, row_count, column_count, entry_format)),
        buffer_(device, size(), bytes_of(format)) {
    data = buffer_.data();
  }

  /// Its memory as a matrix of another shape that is no larger.
  MatrixView like(const MatrixView& shape) const { return packed(data, shape.rows, shape.columns, format); }

 private:
  Buffer buffer_;
};

inline constexpr Cell zero{0, 0};
inline constexpr Cell one{1, 0};

}  // namespace lafem::detail
