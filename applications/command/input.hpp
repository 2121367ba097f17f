#pragma once

#include "commands.hpp"

#include <memory>

namespace lafem::command {

enum class FileKind { matrix_market, checkpoint, vector_text };

/// Extensions are read in any case.
std::string in_lower_case(std::string name);

/// What a name says: .lafem; .exp or .txt; anything else. Text may be followed by .gz.
FileKind kind_by_name(const std::string& path);

/// A matrix or vector in a file of any kind. In Matrix Market and in a checkpoint, its shape is known before
/// any long work. An item of a checkpoint is given as FILE:NAME; the name may be left out if only one item
/// could be meant.
class Input {
 public:
  /// `columns` are a vector or a dense matrix, such as coordinates.
  enum class Wanted { any, matrix, vector, columns };
  Input(const std::string& path, Wanted wanted);

  /// Whether it is a checkpoint's sparse matrix, or else a checkpoint's vector.
  bool is_item(bool sparse_matrix) const;

  /// The right-hand sides that the file has beside its matrix.
  std::optional<Input> take_right_hand_sides();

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
  std::optional<FileFormat> format;          ///< none for a checkpoint
  std::optional<MatrixMarketHeader> header;  ///< likewise

 private:
  Input(const std::string& path, MatrixReader reader) : file(path), place(path) { adopt(std::move(reader)); }
  void adopt(MatrixReader reader);
  void open_checkpoint(Wanted wanted);

  std::optional<MatrixReader> reader_;
  std::unique_ptr<CheckpointReader> checkpoint_;
};

/// The file and the item of the first rank's Input, if that is a sparse matrix, or a vector, in a checkpoint
/// of which several ranks can read their own parts. Collective.
std::optional<std::pair<std::string, std::string>> item_for_all(const Comm& comm,
                                                                const std::optional<Input>& input,
                                                                bool is_sparse);

/// Without the :NAME of a checkpoint's item.
std::string file_of(const std::string& path);

/// By its signature, or by its name, so that a damaged one is still named as such.
bool is_checkpoint(const std::string& path);

}  // namespace lafem::command
