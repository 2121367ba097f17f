#include <lafem/io/matrix_market/containers.hpp>

namespace lafem {

MatrixMarketReader::MatrixMarketReader(const std::filesystem::path& path)
    : file_(std::make_unique<detail::MarketFile>(InputFile(path))) {}

MatrixMarketReader::~MatrixMarketReader() = default;

const MatrixMarketHeader& MatrixMarketReader::header() const { return file_->header; }

namespace detail {
namespace {

template <class T>
DenseVector<T> read_dense(MarketFile& file, const Context& context) {
  const double size = double(file.header.rows) * double(file.header.columns);
  return dense_from<T>(read_entries<Number<T>>(file, format_of<T>, size * (sizeof(Number<T>) + sizeof(T))),
                       context);
}

}  // namespace

template <class T>
SparseMatrixCSR<T> read_market(MarketFile& file, const Context& context,
                               std::type_identity<SparseMatrixCSR<T>> /*tag*/) {
  using V = Number<T>;
  const MatrixMarketHeader& header = file.header;
  file.require_short_indices();
  const double most_entries = double(header.entries) * (header.symmetry == Symmetry::general ? 1 : 2);
  const double bytes =
      most_entries * (sizeof(Column) + sizeof(T)) + bytes_per_sparse_row * double(header.rows);
  return sparse_from<T>(read_entries<V>(file, format_of<T>, bytes), context);
}

template <class T>
DenseVector<T> read_market(MarketFile& file, const Context& context,
                           std::type_identity<DenseVector<T>> /*tag*/) {
  if (file.header.rows != 1 && file.header.columns != 1) {
    file.lines.refuse(file.header.size_line, "the file holds a {} x {} matrix, not a vector",
                      file.header.rows, file.header.columns);
  }
  return read_dense<T>(file, context);
}

template <class T>
DenseMatrix<T> read_market(MarketFile& file, const Context& context,
                           std::type_identity<DenseMatrix<T>> /*tag*/) {
  const DenseVector<T> entries = read_dense<T>(file, context);
  return Containers::matrix<T>(context, Containers::buffer(entries), file.header.rows, file.header.columns);
}

template <class T>
using Sparse = std::type_identity<SparseMatrixCSR<T>>;
template SparseMatrixCSR<float> read_market(MarketFile&, const Context&, Sparse<float>);
template SparseMatrixCSR<double> read_market(MarketFile&, const Context&, Sparse<double>);
template SparseMatrixCSR<std::complex<float>> read_market(MarketFile&, const Context&,
                                                          Sparse<std::complex<float>>);
template SparseMatrixCSR<std::complex<double>> read_market(MarketFile&, const Context&,
                                                           Sparse<std::complex<double>>);

template <class T>
using Vector = std::type_identity<DenseVector<T>>;
template DenseVector<Half> read_market(MarketFile&, const Context&, Vector<Half>);
template DenseVector<BFloat16> read_market(MarketFile&, const Context&, Vector<BFloat16>);
template DenseVector<float> read_market(MarketFile&, const Context&, Vector<float>);
template DenseVector<double> read_market(MarketFile&, const Context&, Vector<double>);
template DenseVector<std::complex<float>> read_market(MarketFile&, const Context&,
                                                      Vector<std::complex<float>>);
template DenseVector<std::complex<double>> read_market(MarketFile&, const Context&,
                                                       Vector<std::complex<double>>);

template <class T>
using Dense = std::type_identity<DenseMatrix<T>>;
template DenseMatrix<Half> read_market(MarketFile&, const Context&, Dense<Half>);
template DenseMatrix<BFloat16> read_market(MarketFile&, const Context&, Dense<BFloat16>);
template DenseMatrix<float> read_market(MarketFile&, const Context&, Dense<float>);
template DenseMatrix<double> read_market(MarketFile&, const Context&, Dense<double>);
template DenseMatrix<std::complex<float>> read_market(MarketFile&, const Context&,
                                                      Dense<std::complex<float>>);
template DenseMatrix<std::complex<double>> read_market(MarketFile&, const Context&,
                                                       Dense<std::complex<double>>);

}  // namespace detail
}  // namespace lafem
