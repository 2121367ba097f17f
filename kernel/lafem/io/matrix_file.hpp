// Matrices and vectors in the files that finite-element codes write. The formats, and how each is recognised,
// are in docs/files.md. The path "-" is standard input, and gzip is undone.
#pragma once

#include <lafem/io/matrix_market.hpp>

#include <string>

namespace lafem {

/// Grows only at the end.
enum class FileFormat {
  matrix_market,
  petsc_binary,
  rutherford_boeing,  ///< or Harwell-Boeing
  hypre_parts,
  triplets,  ///< row, column and value on each line
  abaqus,    ///< node, unknown, node, unknown and value
  table,     ///< rows of numbers
};

std::string_view to_string(FileFormat format);

/// What the caller looks for. It decides whether bare numbers are triplets or a table, and whether a file
/// that has a matrix and a right-hand side gives the one or the other.
enum class FileContent { any, sparse_matrix, vectors };

/// Opens a file of any format, and finds its shape. A Matrix Market file is parsed by read(), and any other
/// at once. A bad file throws FileError with its name, the place and the cause.
class MatrixReader {
 public:
  explicit MatrixReader(const std::filesystem::path& path, FileContent wanted = FileContent::any);
  MatrixReader(MatrixReader&& other) noexcept;
  MatrixReader& operator=(MatrixReader&& other) noexcept;
  ~MatrixReader();

  FileFormat format() const;

  /// The shape and the kind of the entries, in the terms of Matrix Market. Other formats have no `size_line`.
  const MatrixMarketHeader& header() const;

  /// A reader of the right-hand sides that the file has beside its matrix, if it has any. It is given out
  /// once.
  std::optional<MatrixReader> take_right_hand_sides();

  /// Each reads the entries, once. A vector comes from one row or one column.
  template <detail::ArithmeticEntry T>
  SparseMatrixCSR<T> sparse_matrix(const Context& context);
  template <detail::ArithmeticEntry T>
  DenseMatrix<T> dense_matrix(const Context& context);
  template <detail::ArithmeticEntry T>
  DenseVector<T> vector(const Context& context);

 private:
  struct State;
  explicit MatrixReader(std::unique_ptr<State> state);
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lafem
