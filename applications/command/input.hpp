#pragma once

#include "commands.hpp"

#include <memory>

namespace lafem::command {

enum class FileKind { matrix_market, checkpoint, vector_text };

/// Extensions are read in any case.
std::string in_lower_case(std::string name);

/// What a name says: .lafem; .exp or .txt; anything else. Text may be followed by .gz.
FileKind kind_by_name(const std::string& path);

/// A matrix or vector in a file of any kind. Its shape is known before any long work, except in vector text.
/// An item of a checkpoint is given as FILE:NAME; the name may be left out if only one item could be meant.
class Input {
 public:
  enum class Wanted { any, matrix, vector };
  Input(const std::string& path, Wanted wanted);

  template <class T>
  SparseMatrixCSR<T> matrix(const Context& context);
  template <class T>
  DenseVector<T> vector(const Context& context);
  template <class T>
  DenseMatrix<T> dense(const Context& context);

  std::string file;
  std::string place;  ///< of the shape, for messages
  std::string name;   ///< of a checkpoint's item
  Index rows = 0;
  Index columns = 1;
  bool is_complex = false;
  bool is_sparse = false;
  std::optional<MatrixMarketHeader> header;

 private:
  void open_checkpoint(Wanted wanted);

  std::unique_ptr<MatrixMarketReader> market_;
  std::unique_ptr<CheckpointReader> checkpoint_;
  std::optional<DenseVector<double>> text_;
};

/// Without the :NAME of a checkpoint's item.
std::string file_of(const std::string& path);

/// By its signature, or by its name, so that a damaged one is still named as such.
bool is_checkpoint(const std::string& path);

}  // namespace lafem::command
