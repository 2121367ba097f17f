#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/block_matrix.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/elements.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/container/sparse/sparse_matrix_bcsr.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::ArithmeticEntry;
using detail::BlockCsrOperator;
using detail::CsrStorage;
using detail::fail;

namespace {

const BlockCsrOperator& blocks_of(const std::shared_ptr<detail::Operator>& body) {
  return static_cast<BlockCsrOperator&>(*body);
}

void check_block_size(int side) {
  if (side < 2 || side > detail::largest_square_block)
    fail("block CSR: the block size is {}; it must lie between 2 and {}", side, detail::largest_square_block);
}

std::shared_ptr<BlockCsrOperator> zeros(const CsrStorage& pattern, Format format, int side) {
  detail::check_sparse_shape("block CSR", pattern.rows * side, pattern.columns * side);
  return std::make_shared<BlockCsrOperator>(detail::arch::zeros_like(pattern, format, side * side), side);
}

std::shared_ptr<BlockCsrOperator> in_blocks(const CsrStorage& a, int side) {
  check_block_size(side);
  if (a.rows % side != 0 || a.columns % side != 0)
    fail("block CSR: blocks of {} do not divide a {} x {} matrix", side, a.rows, a.columns);
  return std::make_shared<BlockCsrOperator>(detail::BlockMatrix::grouped(a, side, side).blocks, side);
}

}  // namespace

template <ArithmeticEntry T>
SparseMatrixBCSR<T>::SparseMatrixBCSR(const SparseMatrixCSR<T>& a, int block_size)
    : detail::SparseMatrix<T>(in_blocks(detail::Containers::storage(a), block_size)) {}

template <ArithmeticEntry T>
SparseMatrixBCSR<T> SparseMatrixBCSR<T>::from_arrays(const Context& context, Index block_rows,
                                                     Index block_columns, int block_size,
                                                     IndexSpan row_offsets, IndexSpan column_indices,
                                                     std::span<const T> values) {
  check_block_size(block_size);
  const Index area = block_size * block_size;
  if (std::ssize(values) != column_indices.size() * area)
    fail("from_arrays: {0} blocks of {1} x {1} need {2} values, but there are {3}", column_indices.size(),
         block_size, column_indices.size() * area, values.size());
  const auto pattern =
      SparseMatrixCSR<float>::from_arrays(Context(Backend::generic), block_rows, block_columns, row_offsets,
                                          column_indices, std::vector<float>(column_indices.size()));
  SparseMatrixBCSR on_host(zeros(detail::Containers::storage(pattern), detail::format_of<T>, block_size));
  const detail::CsrView blocks = blocks_of(on_host.body()).view().blocks;
  for (Index row = 0; row < block_rows; ++row) {
    for (Index k = row_offsets[row]; k < row_offsets[row + 1]; ++k) {
      T* const block = &blocks.value<T>(blocks.find(row, column_indices[k]) * area);
      for (Index e = 0; e < area; ++e) block[e] += values[k * area + e];
    }
  }
  return context == on_host.context() ? std::move(on_host) : on_host.clone(context);
}

template <ArithmeticEntry T>
SparseMatrixBCSR<T> SparseMatrixBCSR<T>::from_elements(const std::vector<Elements>& elements,
                                                       int block_size) {
  check_block_size(block_size);
  return SparseMatrixBCSR(
      zeros(detail::element_pattern(elements, elements), detail::format_of<T>, block_size));
}

template <ArithmeticEntry T>
SparseMatrixBCSR<T> SparseMatrixBCSR<T>::clone(const Context& target) const {
  SparseMatrixBCSR copy(
      zeros(blocks_of(this->body()).blocks.with_pattern(target), detail::format_of<T>, block_size()));
  copy.values().copy(values());
  return copy;
}

template <ArithmeticEntry T>
int SparseMatrixBCSR<T>::block_size() const {
  return blocks_of(this->body()).side;
}

template <ArithmeticEntry T>
Index SparseMatrixBCSR<T>::block_count() const {
  return blocks_of(this->body()).blocks.nonzeros;
}

template <ArithmeticEntry T>
IndexSpan SparseMatrixBCSR<T>::row_offsets() const {
  return blocks_of(this->body()).row_offsets();
}

template <ArithmeticEntry T>
const std::int32_t* SparseMatrixBCSR<T>::column_indices() const {
  return blocks_of(this->body()).view().blocks.indices;
}

template <ArithmeticEntry T>
T SparseMatrixBCSR<T>::get(Index row, Index column) const {
  const Index k = blocks_of(this->body()).find("get", row, column);
  return k < 0 ? T{} : values().get(k);
}

template <ArithmeticEntry T>
void SparseMatrixBCSR<T>::set(Index row, Index column, T value) {
  values().set(blocks_of(this->body()).place_to_set(row, column), value);
}

template class SparseMatrixBCSR<float>;
template class SparseMatrixBCSR<double>;
template class SparseMatrixBCSR<std::complex<float>>;
template class SparseMatrixBCSR<std::complex<double>>;

}  // namespace lafem
