#pragma once

#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/global/partition.hpp>

namespace lafem {

/// A sparse matrix of which each rank owns some rows, with 64-bit global indices. As a LinearOperator it
/// takes distributed vectors, and rows() and columns() are their sizes on this rank. A product exchanges the
/// halo while it works on the rest. All that makes one, or multiplies, is collective.
template <detail::ArithmeticEntry T>
class GlobalMatrix : public detail::SparseMatrix<T> {
 public:
  /// Copies entries on the host, which may lie in any rank's rows. Those in one place are summed in the order
  /// of the ranks.
  static GlobalMatrix from_triplets(const Partition& rows, const Partition& columns,
                                    std::span<const Triplet<T>> entries);

  /// Copies this rank's own rows on the host, in CSR with global column indices.
  static GlobalMatrix from_arrays(const Partition& rows, const Partition& columns, IndexSpan row_offsets,
                                  IndexSpan column_indices, std::span<const T> values);

  /// Hands out the rows of rank 0's whole matrix, which is in the order of the ids.
  static GlobalMatrix scatter(const Partition& rows, const Partition& columns,
                              const SparseMatrixCSR<T>& whole);

  /// Hands out rank 0's square matrix, which METIS partitions in whole blocks; the ids are its rows. One
  /// process shares its arrays, if they are in this Context.
  static GlobalMatrix distribute(const Context& context, const SparseMatrixCSR<T>& whole, int block_size = 1);

  /// A copy of the entries of any operator that has some, such as a BlockOperator of GlobalMatrix blocks.
  /// Each rank keeps its rows, and they have no ids.
  static GlobalMatrix from_operator(const LinearOperator<T>& a);

  /// Sets new values on the same pattern, from arguments as for from_triplets() or from_arrays(). All
  /// operators that share this matrix see them. Stored entries that are not given become zero. If an entry
  /// has no place it throws, naming the row, and the matrix stays as it was.
  void set_values(std::span<const Triplet<T>> entries);
  void set_values(IndexSpan row_offsets, IndexSpan column_indices, std::span<const T> values);

  /// Sets new values by the same rules, from any operator that has entries and the same partitions, such as
  /// `r * a * p`.
  void set_values(const LinearOperator<T>& a);

  /// Returns A^T as a new matrix, with the two partitions exchanged.
  GlobalMatrix transposed() const;

  /// Returns A^H as a new matrix, with the two partitions exchanged.
  GlobalMatrix conjugate_transposed() const;

  /// The stored entries of the own rows, with global indices.
  std::vector<Triplet<T>> to_triplets() const;

  /// The whole matrix on the host of rank 0, in the order of the ids. The others get an empty one.
  SparseMatrixCSR<T> gather() const;

  /// Returns a copy with values in another format, rounded once.
  template <detail::ArithmeticEntry U>
    requires detail::ConvertsTo<T, U>
  GlobalMatrix<U> convert() const {
    return {in_format(detail::format_of<U>), rows_, columns_};
  }

  /// Which rank owns which rows, and so which entries of y in y = A x.
  const Partition& row_partition() const { return rows_; }

  /// Which rank owns which entries of x in y = A x.
  const Partition& column_partition() const { return columns_; }

  /// The number of stored entries, summed over all ranks.
  Index global_nonzeros() const { return nonzeros_; }

  /// Returns the diagonal as a distributed vector. Throws unless rows and columns are partitioned alike.
  DenseVector<T> diagonal() const;

 private:
  friend detail::Partitions;
  template <detail::ArithmeticEntry>
  friend class GlobalMatrix;

  GlobalMatrix(const detail::SplitCsr& a, const Partition& rows, const Partition& columns,
               int block_size = 1);
  GlobalMatrix(std::shared_ptr<detail::Operator> body, const Partition& rows, const Partition& columns);
  const detail::SplitCsr& split() const;
  std::shared_ptr<detail::Operator> in_format(Format format) const;

  Partition rows_;
  Partition columns_;
  Index nonzeros_;
};

}  // namespace lafem
