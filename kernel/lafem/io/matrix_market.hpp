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
  enum class Layout { coordinate, array };
  enum class Field { real, complex, integer, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;    ///< as stored: one triangle, if there is a symmetry
  Index size_line = 0;  ///< the number of the line that says so, for messages
};

/// The words of the banner.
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
  explicit MatrixMarketReader(const std::filesystem::path& path);
  MatrixMarketReader(const MatrixMarketReader&) = delete;
  MatrixMarketReader& operator=(const MatrixMarketReader&) = delete;
  ~MatrixMarketReader();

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

template <class Container>
Container read_matrix_market(const Context& context, const std::filesystem::path& path) {
  return MatrixMarketReader(path).read<Container>(context);
}

/// How to write a container. What is left out follows the container: its own layout, real or complex.
struct MatrixMarketOptions {
  std::optional<MatrixMarketHeader::Layout> layout{};
  std::optional<MatrixMarketHeader::Field> field{};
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

/// As one column.
template <detail::Entry T>
void write_matrix_market(const std::filesystem::path& path, const DenseVector<T>& vector,
                         const MatrixMarketOptions& options = {});

}  // namespace lafem
