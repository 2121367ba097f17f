// Element matrices and vectors into global ones. Each row adds its elements in their order, so the bits
// depend neither on the threads nor on how the mesh is cut into batches. A node's unknowns lie together.
#pragma once

#include <lafem/container/matrix_batch.hpp>
#include <lafem/container/sparse/elements.hpp>
#include <lafem/container/sparse/sparse_matrix_bcsr.hpp>

namespace lafem {

/// Adds one batch's element matrices to one matrix, any number of times. It shares the matrix's arrays.
template <detail::ArithmeticEntry T>
class Assembler {
 public:
  /// Waits to see that the matrix stores every entry of every element, and else throws, naming the first that
  /// it lacks.
  Assembler(SparseMatrixCSR<T>& a, const Elements& elements) : Assembler(a, elements, elements) {}
  Assembler(SparseMatrixBCSR<T>& a, const Elements& elements)
      : Assembler(a, elements, elements, a.block_size()) {}

  /// Assembles between two spaces: the lists have the same elements, with the nodes of the rows and those of
  /// the columns.
  Assembler(SparseMatrixCSR<T>& a, const Elements& rows, const Elements& columns)
      : Assembler(a, rows, columns, 1) {}

  /// A += alpha times each element's matrix, in its place. Does not wait. For new values, first call
  /// a.values().fill(0).
  void add(const MatrixBatch<T>& matrices, Number<T> alpha = 1) const;

  /// Adds element matrices of any size, which lie in `entries` one after the other, each column-major.
  void add(const DenseVector<T>& entries, Number<T> alpha = 1) const;

 private:
  Assembler(const LinearOperator<T>& a, const Elements& rows, const Elements& columns, int block_size);

  LinearOperator<T> matrix_;
  Elements rows_;
  Elements columns_;
  int block_size_;
};

/// b += alpha times each element's vector, in its place. b has a whole number of unknowns for each node. Does
/// not wait.
template <detail::ArithmeticEntry T>
void add_element_vectors(DenseVector<T>& b, const Elements& elements, const DenseVector<T>& vectors,
                         Number<T> alpha = 1);

}  // namespace lafem
