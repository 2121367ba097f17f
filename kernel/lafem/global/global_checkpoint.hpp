// Checkpoints of distributed containers. The file is the one that a single process would write, in the order
// of the ids, so any number of ranks can read it. All ranks write and read their own parts at once, through
// MPI-IO. Where they cannot all open the file, each item passes through the host of rank 0. All is
// collective.
#pragma once

#include <lafem/global/comm.hpp>
#include <lafem/global/global_matrix.hpp>
#include <lafem/io/checkpoint.hpp>

namespace lafem {

/// Writes distributed containers into one checkpoint. As with a CheckpointWriter, the file appears on
/// commit().
class GlobalCheckpointWriter {
 public:
  /// Starts a checkpoint at rank 0's path.
  GlobalCheckpointWriter(const Comm& comm, const std::filesystem::path& path);

  /// Writes a distributed vector under a new name, in the order of the partition's ids.
  template <detail::Entry T>
  void add(std::string_view name, const DenseVector<T>& x, const Partition& partition);

  /// Writes a distributed matrix under a new name, in the order of its ids.
  template <class T>
  void add(std::string_view name, const GlobalMatrix<T>& a);

  /// Writes rank 0's number under a new name.
  void add(std::string_view name, double number);

  /// Finishes the file, and puts it in the place of any that was there.
  void commit();

 private:
  Comm comm_;
  std::unique_ptr<CheckpointWriter> writer_;  // on rank 0
};

/// Reads a checkpoint into distributed containers, whatever number of ranks wrote it.
class GlobalCheckpointReader {
 public:
  /// Opens the checkpoint at rank 0's path. If it is bad, all ranks throw FileError.
  GlobalCheckpointReader(const Comm& comm, const std::filesystem::path& path);

  /// Reads a vector, of which each rank gets the entries that the partition gives it.
  template <detail::Entry T>
  DenseVector<T> vector(std::string_view name, const Partition& partition) const;

  /// Reads a matrix with these partitions; or, if it is square, into compact parts of whole blocks, whose ids
  /// are its rows. A matrix that was stored in blocks or bands passes through rank 0.
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, const Partition& rows, const Partition& columns) const;
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, int block_size = 1) const;

  /// Reads a number, which every rank gets.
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
