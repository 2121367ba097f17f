// From a file's entries to containers.
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/io/matrix_market/body.hpp>

#include <algorithm>
#include <cmath>

namespace lafem {

MatrixMarketReader::MatrixMarketReader(const std::filesystem::path& path)
    : file_(std::make_unique<detail::MarketFile>(path)) {}

MatrixMarketReader::~MatrixMarketReader() = default;

const MatrixMarketHeader& MatrixMarketReader::header() const { return file_->header; }

namespace detail {
namespace {

template <class V>
bool is_plus_zero(V value) {
  return value == V{} && !std::signbit(std::real(value)) && !std::signbit(std::imag(value));
}

/// Entries that come row by row are the CSR arrays already.
template <class V>
void adopt_rows(CsrBuilder<V>& builder, const MarketEntries<V>& entries) {
  const Column* const first = entries.rows.template as<Column>();
  const Column* const last = first + entries.header.entries;
  parallel_ranges(entries.header.rows, Index{1} << 14, [&](Index begin, Index end) {
    const Column* entry = std::lower_bound(first, last, begin);
    for (Index row = begin; row < end; ++row) {
      while (entry != last && *entry == row) ++entry;
      builder.offsets()[row + 1] = entry - first;
    }
  });
  builder.adopt(entries.columns, entries.values);
}

/// All entries of a file, column by column, on the host.
template <class T>
DenseVector<Number<T>> read_wide(MarketFile& file) {
  using V = Number<T>;
  const MatrixMarketHeader& header = file.header;
  const Context host(Backend::generic);
  const auto entries = read_entries<V>(
      file, format_of<T>, double(header.rows) * double(header.columns) * (sizeof(V) + sizeof(T)));
  const Index size = header.rows * header.columns;
  if (header.layout == Layout::array && header.symmetry == Symmetry::general)
    return Containers::vector<V>(host, entries.values, size);

  DenseVector<V> dense(host, size);
  entries.each([&](Index row, Index column, const V& value) {
    V& entry = dense.data()[row + column * header.rows];
    entry = header.field == Field::pattern || is_plus_zero(entry) ? value : entry + value;  // keeps a lone -0
  });
  return dense;
}

template <class T>
DenseVector<T> read_dense(MarketFile& file, const Context& context) {
  const auto wide = read_wide<T>(file);
  DenseVector<T> entries(context, wide.size(), uninitialized);
  entries.copy(wide);
  return entries;
}

}  // namespace

template <class T>
SparseMatrixCSR<T> read_market(MarketFile& file, const Context& context,
                               std::type_identity<SparseMatrixCSR<T>> /*tag*/) {
  using V = Number<T>;
  const MatrixMarketHeader& header = file.header;
  file.require_short_indices();
  const double most_entries = double(header.entries) * (header.symmetry == Symmetry::general ? 1 : 2);
  auto entries = read_entries<V>(file, format_of<T>,
                                 most_entries * (sizeof(Column) + sizeof(T)) + 12 * double(header.rows));

  CsrBuilder<T> builder(header.rows, header.columns);
  const bool is_array = header.layout == Layout::array;
  const bool ready =
      is_same<T, V> && !is_array && header.symmetry == Symmetry::general && entries.rows_ascend;
  if (!ready) {
    builder.scatter(header.entries, [&](const auto& take) {
      entries.each([&](Index row, Index column, const V& value) {
        const bool is_gap = is_array && is_plus_zero(row < column ? mirrored(header.symmetry, value) : value);
        if (!is_gap) take(row, column, static_cast<T>(value));
      });
    });
  } else if constexpr (is_same<T, V>) {
    adopt_rows(builder, entries);
  }
  entries = {};

  SparseMatrixCSR<T> matrix = std::move(builder).finish(context);
  if (header.field == Field::pattern) matrix.values().fill(1.0);  // also where an entry is listed twice
  return matrix;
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
