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
  /// From entries on the host, in any rank's rows. Those in one place are summed in the order of the ranks.
  static GlobalMatrix from_triplets(const Partition& rows, const Partition& columns,
                                    std::span<const Triplet<T>> entries);

  /// From the own rows on the host, in CSR with global column indices.
  static GlobalMatrix from_arrays(const Partition& rows, const Partition& columns, IndexSpan row_offsets,
                                  IndexSpan column_indices, std::span<const T> values);

  /// From rank 0's whole matrix, which is in the order of the ids.
  static GlobalMatrix scatter(const Partition& rows, const Partition& columns,
                              const SparseMatrixCSR<T>& whole);

  /// The same for a square one, which METIS partitions in whole blocks; the ids are its rows. One process
  /// shares its arrays, if they are in this Context.
  static GlobalMatrix distribute(const Context& context, const SparseMatrixCSR<T>& whole, int block_size = 1);

  /// A copy of the entries of any operator that has some, such as a BlockOperator of GlobalMatrix blocks.
  /// Each rank keeps its rows, and they have no ids.
  static GlobalMatrix from_operator(const LinearOperator<T>& a);

  // New values on the same pattern, which all operators that share this matrix see. Stored entries that are
  // not given become zero. If an entry has no place they throw, naming the row, and the matrix stays as it
  // was.

  /// As for from_triplets and from_arrays.
  void set_values(std::span<const Triplet<T>> entries);
  void set_values(IndexSpan row_offsets, IndexSpan column_indices, std::span<const T> values);

  /// Those of any operator that has entries and the same partitions, such as `r * a * p`.
  void set_values(const LinearOperator<T>& a);

  GlobalMatrix transposed() const;
  GlobalMatrix conjugate_transposed() const;

  /// The stored entries of the own rows, with global indices.
  std::vector<Triplet<T>> to_triplets() const;

  /// The whole matrix on the host of rank 0, in the order of the ids. The others get an empty one.
  SparseMatrixCSR<T> gather() const;

  template <detail::ArithmeticEntry U>
    requires detail::ConvertsTo<T, U>
  GlobalMatrix<U> convert() const {
    return {in_format(detail::format_of<U>), rows_, columns_};
  }

  const Partition& row_partition() const { return rows_; }
  const Partition& column_partition() const { return columns_; }

  /// Over all ranks.
  Index global_nonzeros() const { return nonzeros_; }

  /// Throws unless rows and columns are partitioned alike.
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
