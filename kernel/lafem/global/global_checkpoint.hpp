// Checkpoints of distributed containers. The file is the one that a single process would write, in the order
// of the ids, so any number of ranks can read it. All ranks write and read their own parts at once, through
// MPI-IO. Where they cannot all open the file, each item passes through the host of rank 0. All is
// collective.
#pragma once

#include <lafem/global/comm.hpp>
#include <lafem/global/global_matrix.hpp>
#include <lafem/io/checkpoint.hpp>

namespace lafem {

class GlobalCheckpointWriter {
 public:
  /// The path is rank 0's.
  GlobalCheckpointWriter(const Comm& comm, const std::filesystem::path& path);

  template <detail::Entry T>
  void add(std::string_view name, const DenseVector<T>& x, const Partition& partition);

  template <class T>
  void add(std::string_view name, const GlobalMatrix<T>& a);

  /// Rank 0's.
  void add(std::string_view name, double number);

  void commit();

 private:
  Comm comm_;
  std::unique_ptr<CheckpointWriter> writer_;  // on rank 0
};

class GlobalCheckpointReader {
 public:
  /// The path is rank 0's.
  GlobalCheckpointReader(const Comm& comm, const std::filesystem::path& path);

  template <detail::Entry T>
  DenseVector<T> vector(std::string_view name, const Partition& partition) const;

  /// With these partitions; or, for a square one, with compact parts of whole blocks, whose ids are its rows.
  /// A matrix that was stored in blocks or bands passes through rank 0.
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, const Partition& rows, const Partition& columns) const;
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, int block_size = 1) const;

  double number(std::string_view name) const;

 private:
  /// The other ranks keep what they give.
  template <class Container>
  Container whole(std::string_view name, Container container) const;

  Comm comm_;
  std::filesystem::path path_;
  std::unique_ptr<CheckpointReader> reader_;  // on rank 0, and on the others if they all see the same file
  bool is_on_all_ = false;
};

}  // namespace lafem
