// Matrix Market files. The path "-" is standard input or output; gzip is read by content, and written if the
// name ends in ".gz". What is accepted, and the limits, are in docs/files.md.
#pragma once

#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

namespace lafem {

/// What a file's banner and size line declare.
struct MatrixMarketHeader {
  /// How the file lists its entries.
  enum class Layout {
    coordinate,  ///< Each entry comes with its row and column.
    array        ///< All entries follow each other, column by column.
  };

  /// What kind of number an entry is.
  enum class Field {
    real,     ///< An entry is one floating-point number.
    complex,  ///< An entry is a real and an imaginary part.
    integer,  ///< An entry is a whole number.
    pattern   ///< The file has places but no values.
  };

  /// How the triangle that the file leaves out follows from the one that it stores.
  enum class Symmetry {
    general,         ///< Both triangles are stored.
    symmetric,       ///< a_ji = a_ij
    skew_symmetric,  ///< a_ji = -a_ij
    hermitian        ///< a_ji = conj(a_ij)
  };

  Layout layout = Layout::coordinate;     ///< The banner's third word gives the layout.
  Field field = Field::real;              ///< The banner's fourth word gives the kind of number.
  Symmetry symmetry = Symmetry::general;  ///< The banner's fifth word gives the symmetry.
  Index rows = 0;                         ///< The number of rows that the size line declares.
  Index columns = 0;                      ///< The number of columns that it declares.
  Index entries = 0;    ///< The number of stored entries: those of one triangle, if there is a symmetry.
  Index size_line = 0;  ///< The number of the line that has the sizes, for messages.
};

/// The word that stands for this value in a file's banner.
std::string_view to_string(MatrixMarketHeader::Layout layout);
std::string_view to_string(MatrixMarketHeader::Field field);
std::string_view to_string(MatrixMarketHeader::Symmetry symmetry);

namespace detail {
class MarketFile;

template <class T>
SparseMatrixCSR<T> read_market(MarketFile& file, const Context& context,
                               std::type_identity<SparseMatrixCSR<T>>);
template <class T>
DenseVector<T> read_market(MarketFile& file, const Context& context, std::type_identity<DenseVector<T>>);
template <class T>
DenseMatrix<T> read_market(MarketFile& file, const Context& context, std::type_identity<DenseMatrix<T>>);
}  // namespace detail

/// Opens a file and reads its header, for callers who choose the container by it. A bad file throws
/// FileError with its name, the line and the cause.
class MatrixMarketReader {
 public:
  /// Opens the file, and reads as far as its size line. A reader cannot be copied.
  explicit MatrixMarketReader(const std::filesystem::path& path);
  MatrixMarketReader(const MatrixMarketReader&) = delete;
  MatrixMarketReader& operator=(const MatrixMarketReader&) = delete;
  ~MatrixMarketReader();

  /// What the file declares, which is known before any entry is read.
  const MatrixMarketHeader& header() const;

  /// Reads the entries, once, into a SparseMatrixCSR, a DenseMatrix or, from one row or column, a
  /// DenseVector.
  template <class Container>
  Container read(const Context& context) {
    return detail::read_market(*file_, context, std::type_identity<Container>{});
  }

 private:
  std::unique_ptr<detail::MarketFile> file_;
};

/// Reads a whole file into a SparseMatrixCSR, a DenseMatrix or, from one row or column, a DenseVector. A bad
/// file throws FileError with its name, the line and the cause.
template <class Container>
Container read_matrix_market(const Context& context, const std::filesystem::path& path) {
  return MatrixMarketReader(path).read<Container>(context);
}

/// How to write a container. What is left out follows the container: its own layout, real or complex.
struct MatrixMarketOptions {
  /// The layout; by default, coordinates for a sparse container and an array for a dense one.
  std::optional<MatrixMarketHeader::Layout> layout{};

  /// The kind of number; by default, real or complex as the entries are.
  std::optional<MatrixMarketHeader::Field> field{};

  /// With a symmetry other than `general`, only one triangle is written.
  MatrixMarketHeader::Symmetry symmetry = MatrixMarketHeader::Symmetry::general;
};

/// Writes values that read back exactly. Throws ArgumentError if they do not have the field or symmetry that
/// is asked for; only `pattern` drops anything. On any failure a file that was there stays as it was.
template <detail::ArithmeticEntry T>
void write_matrix_market(const std::filesystem::path& path, const SparseMatrixCSR<T>& matrix,
                         const MatrixMarketOptions& options = {});

template <detail::Entry T>
void write_matrix_market(const std::filesystem::path& path, const DenseMatrix<T>& matrix,
                         const MatrixMarketOptions& options = {});

/// Writes a vector as a matrix of one column.
template <detail::Entry T>
void write_matrix_market(const std::filesystem::path& path, const DenseVector<T>& vector,
                         const MatrixMarketOptions& options = {});

}  // namespace lafem
