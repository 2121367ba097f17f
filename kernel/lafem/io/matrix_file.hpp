// Matrices and vectors in the files that finite-element codes write. The formats, and how each is recognised,
// are in docs/files.md. The path "-" is standard input, and gzip is undone.
#pragma once

#include <lafem/io/matrix_market.hpp>

#include <string>

namespace lafem {

/// The formats that a MatrixReader recognises. Grows only at the end.
enum class FileFormat {
  matrix_market,      ///< Matrix Market, as coordinates or as an array.
  petsc_binary,       ///< What PETSc's binary viewer writes.
  rutherford_boeing,  ///< Rutherford-Boeing or Harwell-Boeing.
  hypre_parts,        ///< hypre's IJ files, one for each rank, named by their common prefix.
  triplets,           ///< Text with a row, a column and a value on each line.
  abaqus,             ///< Text with a node, an unknown, a node, an unknown and a value on each line.
  table,              ///< Text with one row of a dense matrix on each line.
};

/// The format's name for messages, such as "Matrix Market" or "PETSc binary".
std::string_view to_string(FileFormat format);

/// What the caller looks for. It decides whether bare numbers are triplets or a table, and whether a file
/// that has a matrix and a right-hand side gives the one or the other.
enum class FileContent {
  any,            ///< The reader decides from the file.
  sparse_matrix,  ///< Bare numbers are triplets, and a file with both gives its matrix.
  vectors         ///< Bare numbers are a table, and a file with both gives its right-hand sides.
};

/// Opens a file of any format, and finds its shape. A Matrix Market file is parsed when its entries are asked
/// for, and any other at once. A bad file throws FileError with its name, the place and the cause.
class MatrixReader {
 public:
  /// Opens the file and recognises its format. A reader can be moved, but not copied.
  explicit MatrixReader(const std::filesystem::path& path, FileContent wanted = FileContent::any);
  MatrixReader(MatrixReader&& other) noexcept;
  MatrixReader& operator=(MatrixReader&& other) noexcept;
  ~MatrixReader();

  /// The format that the file was recognised to have.
  FileFormat format() const;

  /// The shape and the kind of the entries, in the terms of Matrix Market. Other formats have no `size_line`.
  const MatrixMarketHeader& header() const;

  /// A reader of the right-hand sides that the file has beside its matrix, if it has any. It is given out
  /// once.
  std::optional<MatrixReader> take_right_hand_sides();

  /// Reads the entries into a sparse matrix. A reader gives out its entries only once.
  template <detail::ArithmeticEntry T>
  SparseMatrixCSR<T> sparse_matrix(const Context& context);

  /// Reads the entries into a dense matrix, with zeros where the file has none.
  template <detail::ArithmeticEntry T>
  DenseMatrix<T> dense_matrix(const Context& context);

  /// Reads the entries into a vector. The file must have one row or one column.
  template <detail::ArithmeticEntry T>
  DenseVector<T> vector(const Context& context);

 private:
  struct State;
  explicit MatrixReader(std::unique_ptr<State> state);
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lafem
