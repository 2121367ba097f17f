// Checkpoints of distributed containers. The file is the one that a single process would write, in the order
// of the ids, so any number of ranks can read it. Each item passes through the host of rank 0. All is
// collective.
#pragma once

#include <lafem/global/comm.hpp>
#include <lafem/global/global_matrix.hpp>
#include <lafem/io/checkpoint.hpp>

namespace lafem {

class GlobalCheckpointWriter {
 public:
  GlobalCheckpointWriter(const Comm& comm, const std::filesystem::path& path) : comm_(comm) {
    comm_.on_first([&] { writer_ = std::make_unique<CheckpointWriter>(path); });
  }

  template <detail::Entry T>
  void add(std::string_view name, const DenseVector<T>& x, const Partition& partition) {
    add_whole(name, partition.gather(x));
  }

  template <class T>
  void add(std::string_view name, const GlobalMatrix<T>& a) {
    add_whole(name, a.gather());
  }

  /// Rank 0's.
  void add(std::string_view name, double number) { add_whole(name, number); }

  void commit() {
    comm_.on_first([&] { writer_->commit(); });
  }

 private:
  template <class Container>
  void add_whole(std::string_view name, const Container& whole) {
    comm_.on_first([&] { writer_->add(name, whole); });
  }

  Comm comm_;
  std::unique_ptr<CheckpointWriter> writer_;
};

class GlobalCheckpointReader {
 public:
  GlobalCheckpointReader(const Comm& comm, const std::filesystem::path& path) : comm_(comm) {
    comm_.on_first([&] { reader_ = std::make_unique<CheckpointReader>(path); });
  }

  template <detail::Entry T>
  DenseVector<T> vector(std::string_view name, const Partition& partition) const {
    return partition.scatter(whole(name, DenseVector<T>(host_, 0)));
  }

  /// With these partitions; or, for a square one, with one that METIS finds.
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, const Partition& rows, const Partition& columns) const {
    return GlobalMatrix<T>::scatter(rows, columns,
                                    whole(name, SparseMatrixCSR<T>::from_triplets(host_, 0, 0, {})));
  }
  template <class T>
  GlobalMatrix<T> matrix(std::string_view name, int block_size = 1) const {
    return GlobalMatrix<T>::distribute(
        comm_.context(), whole(name, SparseMatrixCSR<T>::from_triplets(host_, 0, 0, {})), block_size);
  }

  double number(std::string_view name) const { return comm_.broadcast(whole(name, 0.0)); }

 private:
  /// The other ranks keep what they give.
  template <class Container>
  Container whole(std::string_view name, Container container) const {
    comm_.on_first([&] { container = reader_->read<Container>(host_, name); });
    return container;
  }

  Comm comm_;
  Context host_{Backend::generic};
  std::unique_ptr<CheckpointReader> reader_;
};

}  // namespace lafem
