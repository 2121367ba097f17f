// Operations on many vectors at once, each of which is read from memory once.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/signature.hpp>

#include <optional>
#include <span>

namespace lafem::detail {

/// Vectors of one size and format.
struct BlockView {
  std::span<const VectorView> vectors;
  const Argument* table;  ///< where each is, in the device's memory
  Index size;
  Format format;

  Index count() const { return std::ssize(vectors); }
  Index bytes() const { return count() * VectorView{nullptr, size, format}.bytes_with_scales(); }
};

/// z_j = y_j + sum of x_i a_ij; with no y, just the sum.
struct BlockAxpy {
  BlockView z;
  const BlockView* y;
  BlockView x;
  MatrixView a;  ///< in the type that z is computed in, with any zeros of a triangle written out
  std::optional<Uplo> triangle;
};

/// g_ij = <x_i, y_j>, in double precision.
struct BlockDot {
  MatrixView g;
  BlockView x;
  BlockView y;
  bool hermitian;
};

/// y_k += a_k x_k; then x_k = b_k z + c_k x_k. `coefficients` holds a, b and c for each k, in the device's
/// memory.
struct BlockShift {
  BlockView y;
  BlockView x;
  VectorView z;
  const Cell* coefficients;
};

/// The x_i that the columns first ... end - 1 of a triangle have weights for.
LAFEM_HOST_DEVICE Range weighted_rows(bool upper, bool lower, Index rows, Index first, Index end) {
  const Index begin = lower ? smaller(first, rows) : 0;
  return {begin, (upper ? smaller(end, rows) : rows) - begin};
}

namespace generic {
void block_axpy(const BlockAxpy& job);
void block_dot(const BlockDot& job);
void block_shift(const BlockShift& job);
}  // namespace generic

namespace cuda {
void block_axpy(const Queue& queue, const BlockAxpy& job);
void block_dot(const Queue& queue, const BlockDot& job);
void block_shift(const Queue& queue, const BlockShift& job);
}  // namespace cuda

namespace arch {

// The formats of x and the others are a pair of AlikeOrWider. Outputs lie apart from each other and from all
// inputs, except that z may be y.

void block_axpy(const Queue& queue, const BlockView& z, const BlockView* y, const BlockView& x,
                const MatrixView& a, std::optional<Uplo> triangle);
void block_dot(const Queue& queue, const BlockDot& job);
void block_shift(const Queue& queue, const BlockView& y, const BlockView& x, const VectorView& z,
                 std::span<const Cell> coefficients);

}  // namespace arch
}  // namespace lafem::detail
