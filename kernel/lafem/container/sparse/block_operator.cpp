#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/block_operator.hpp>
#include <lafem/container/sparse/grid.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace detail {
namespace {

template <class Block>
std::shared_ptr<Operator> grid_of(const std::vector<Block>& blocks) {
  std::vector<Tile> tiles;
  for (const Block& block : blocks) {
    const auto& matrix = Containers::body(block.matrix);
    if (block.op == Op::conjugate && is_complex_format(matrix->format))
      fail("BlockOperator: block ({}, {}) is conjugated without being transposed", block.row, block.column);
    const bool adjoint = block.op == Op::conjugate_transpose;
    tiles.push_back({{block.row, block.column},
                     matrix,
                     adjoint || block.op == Op::transpose,
                     adjoint,
                     to_cell(block.factor)});
  }
  return Grid::of(std::move(tiles));
}

}  // namespace
}  // namespace detail

template <detail::ArithmeticEntry T>
BlockOperator<T>::BlockOperator(const std::vector<Block>& blocks)
    : detail::SparseMatrix<T>(detail::grid_of(blocks)) {}

template <detail::ArithmeticEntry T>
const std::vector<Index>& BlockOperator<T>::row_sizes() const {
  return static_cast<const detail::Grid&>(*this->body()).axes[0].sizes;
}

template <detail::ArithmeticEntry T>
const std::vector<Index>& BlockOperator<T>::column_sizes() const {
  return static_cast<const detail::Grid&>(*this->body()).axes[1].sizes;
}

template class BlockOperator<float>;
template class BlockOperator<double>;
template class BlockOperator<std::complex<float>>;
template class BlockOperator<std::complex<double>>;

}  // namespace lafem
