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
  /// factor op(matrix), at a place in the grid.
  struct Block {
    int row;
    int column;
    LinearOperator<T> matrix;
    Op op = Op::none;
    Number<T> factor = 1;
  };

  /// Places that are not listed are zero. Each row and column of the grid needs a block, which gives its
  /// size.
  explicit BlockOperator(const std::vector<Block>& blocks);

  const std::vector<Index>& row_sizes() const;
  const std::vector<Index>& column_sizes() const;
};

}  // namespace lafem
