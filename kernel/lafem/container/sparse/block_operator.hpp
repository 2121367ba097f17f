#pragma once

#include <lafem/container/sparse/linear_operator.hpp>

#include <vector>

namespace lafem {

/// The operator of a coupled system, made of others in a grid: a saddle point, copies of one matrix on the
/// diagonal, or any mix. It shares their arrays, and may itself be a block. Its vectors are BlockVectors, or
/// any of their size.
template <detail::ArithmeticEntry T>
class BlockOperator : public detail::SparseMatrix<T> {
 public:
  /// One block of the grid, which stands for factor op(matrix).
  struct Block {
    int row;                   ///< The block's row in the grid, counted from 0.
    int column;                ///< The block's column in the grid, counted from 0.
    LinearOperator<T> matrix;  ///< The arrays of this operator are shared, and not copied.
    Op op = Op::none;          ///< The matrix may be transposed or conjugated.
    Number<T> factor = 1;      ///< The block is multiplied by this number.
  };

  /// Places that are not listed are zero. Each row and column of the grid needs a block, which gives its
  /// size.
  explicit BlockOperator(const std::vector<Block>& blocks);

  /// The number of rows in each row of the grid, which are the sizes of the parts of y in y = A x.
  const std::vector<Index>& row_sizes() const;

  /// The number of columns in each column of the grid, which are the sizes of the parts of x.
  const std::vector<Index>& column_sizes() const;
};

}  // namespace lafem
