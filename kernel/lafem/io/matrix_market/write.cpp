#include <lafem/container/containers.hpp>
#include <lafem/io/gzip.hpp>
#include <lafem/io/matrix_market/header.hpp>
#include <lafem/io/output_file.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <vector>

namespace lafem {
namespace detail {
namespace {

constexpr Index entries_for_each_task = Index{1} << 15;

/// A CSR matrix on the host, as the writer reads it.
template <class V>
struct SparseSource {
  CsrStorage storage;
  DenseVector<V> values;
  CsrView a = storage.view();
  Index rows = a.rows;
  Index columns = a.columns;
  Index stored = a.nonzeros;
  static constexpr Layout layout = Layout::coordinate;

  V at(Index row, Index column) const {
    const Column* const end = a.indices + a.offsets[row + 1];
    const Column* const found = std::lower_bound(a.indices + a.offsets[row], end, column);
    return found != end && *found == column ? values.data()[found - a.indices] : V{};
  }

  /// Calls take(row, column, value) for the stored entries begin ... end - 1.
  template <class Take>
  void each(Index begin, Index end, const Take& take) const {
    Index row = *std::ranges::partition_point(std::views::iota(Index{0}, rows),
                                              [&](Index r) { return a.offsets[r + 1] <= begin; });
    for (Index k = begin; k < end; ++k) {
      while (a.offsets[row + 1] <= k) ++row;
      take(row, a.indices[k], values.data()[k]);
    }
  }
};

/// Column-major entries on the host, likewise.
template <class V>
struct DenseSource {
  DenseVector<V> values;
  Index rows;
  Index columns;
  Index stored = values.size();
  static constexpr Layout layout = Layout::array;

  V at(Index row, Index column) const { return values.data()[row + column * rows]; }

  template <class Take>
  void each(Index begin, Index end, const Take& take) const {
    for (Index k = begin; k < end; ++k) take(k % rows, k / rows, values.data()[k]);
  }
};

/// The shortest digits that read back exactly, then a blank.
template <class N>
void append(std::string& text, N number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr) += ' ';
}

template <class Source>
class MarketWriter {
  using V = typename decltype(Source::values)::value_type;

 public:
  MarketWriter(const std::filesystem::path& path, const Source& source, const MatrixMarketOptions& options)
      : path_(path),
        source_(source),
        header_{options.layout.value_or(Source::layout),
                options.field.value_or(ComplexEntry<V> ? Field::complex : Field::real), options.symmetry,
                source.rows, source.columns} {}

  void write() {
    if (const char* why = why_forbidden(header_)) fail("{}: {}", path_.string(), why);
    header_.entries = check_and_count();

    OutputFile file(path_);
    const bool is_array = header_.layout == Layout::array;
    file.write(encoded(fmt::format("%%MatrixMarket matrix {} {} {}\n{} {}{}\n", to_string(header_.layout),
                                   to_string(header_.field), to_string(header_.symmetry), header_.rows,
                                   header_.columns, is_array ? "" : fmt::format(" {}", header_.entries))));
    const Index count = is_array ? header_.rows * header_.columns : source_.stored;
    std::vector<std::string> texts(thread_count());
    for (Index first = 0; first < count; first += std::ssize(texts) * entries_for_each_task) {
      const Index tasks = smaller(std::ssize(texts), divide_up(count - first, entries_for_each_task));
      parallel_for(tasks, Schedule::even, [&](Index task) {
        const Index begin = first + task * entries_for_each_task;
        texts[task] = encoded(lines(begin, smaller(count, begin + entries_for_each_task)));
      });
      for (Index task = 0; task < tasks; ++task) file.write(texts[task]);
    }
    file.commit();
  }

 private:
  std::string encoded(std::string text) const {
    return asks_for_gzip(path_) ? gzip_member(text) : std::move(text);
  }

  bool is_written(Index row, Index column) const { return row >= first_stored_row(header_.symmetry, column); }

  Index check_and_count() const {
    std::atomic<Index> total = 0;
    parallel_ranges(source_.stored, entries_for_each_task, [&](Index begin, Index end) {
      Index count = 0;
      source_.each(begin, end, [&](Index row, Index column, V value) {
        if (const char* fault = fault_of(row, column, value)) {
          fail("{}: cannot be written as {} {}: the entry at ({}, {}) {}", path_.string(),
               to_string(header_.field), to_string(header_.symmetry), row, column, fault);
        }
        count += is_written(row, column) ? 1 : 0;
      });
      total += count;
    });
    return total;
  }

  const char* fault_of(Index row, Index column, V value) const {
    const auto same = [](V a, V b) {
      return a == b || (std::isnan(std::real(a) + std::imag(a)) && std::isnan(std::real(b) + std::imag(b)));
    };
    if (header_.symmetry != Symmetry::general &&
        !same(source_.at(column, row), mirrored(header_.symmetry, value))) {
      return "does not match its mirror image";
    }
    if (header_.field == Field::complex || header_.field == Field::pattern) return nullptr;
    if (std::imag(value) != 0) return "is not real";
    const double number = std::real(value);
    return header_.field == Field::integer && !(std::abs(number) < 0x1p63 && std::trunc(number) == number)
               ? "is not a 64-bit integer"
               : nullptr;
  }

  std::string lines(Index begin, Index end) const {
    std::string text;
    const auto add = [&](Index row, Index column, V value) {
      if (!is_written(row, column)) return;
      if (header_.layout == Layout::coordinate) {
        append(text, row + 1);
        append(text, column + 1);
      }
      if (header_.field == Field::integer) append(text, static_cast<Index>(std::real(value)));
      else if (header_.field != Field::pattern) append(text, std::real(value));
      if (header_.field == Field::complex) append(text, std::imag(value));
      text.back() = '\n';
    };
    if (header_.layout == Layout::coordinate) {
      source_.each(begin, end, add);
    } else {
      for (Index k = begin; k < end; ++k)
        add(k % header_.rows, k / header_.rows, source_.at(k % header_.rows, k / header_.rows));
    }
    return text;
  }

  const std::filesystem::path& path_;
  const Source& source_;
  MatrixMarketHeader header_;
};

/// In double precision, which holds every format exactly, and on the host. Shared if they are so already.
template <class T>
DenseVector<Number<T>> widened_on_host(const DenseVector<T>& values) {
  const Context host(Backend::generic);
  if constexpr (is_same<T, Number<T>>) {
    if (values.context().backend() == Backend::generic)
      return DenseVector<T>::view(host, const_cast<T*>(values.data()), values.size());
  }
  DenseVector<Number<T>> wide(host, values.size(), uninitialized);
  wide.copy(values);
  return wide;
}

}  // namespace
}  // namespace detail

using std::filesystem::path;

template <detail::ArithmeticEntry T>
void write_matrix_market(const path& path, const SparseMatrixCSR<T>& matrix,
                         const MatrixMarketOptions& options) {
  using detail::Containers;
  const auto on_host = Containers::csr<T>(Containers::storage(matrix).on_host());
  const detail::SparseSource<Number<T>> source{Containers::storage(on_host),
                                               detail::widened_on_host(on_host.values())};
  detail::MarketWriter(path, source, options).write();
}

template <detail::Entry T>
void write_matrix_market(const path& path, const DenseMatrix<T>& matrix, const MatrixMarketOptions& options) {
  const Context host(Backend::generic);
  detail::DenseSource<Number<T>> source{
      {host, matrix.rows() * matrix.columns(), uninitialized}, matrix.rows(), matrix.columns()};
  DenseMatrix<Number<T>>::view(host, source.values.data(), source.rows, source.columns, source.rows)
      .copy(matrix);
  detail::MarketWriter(path, source, options).write();
}

template <detail::Entry T>
void write_matrix_market(const path& path, const DenseVector<T>& vector, const MatrixMarketOptions& options) {
  const detail::DenseSource<Number<T>> source{detail::widened_on_host(vector), vector.size(), 1};
  detail::MarketWriter(path, source, options).write();
}

template void write_matrix_market(const path&, const SparseMatrixCSR<float>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const SparseMatrixCSR<double>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const SparseMatrixCSR<std::complex<float>>&,
                                  const MatrixMarketOptions&);
template void write_matrix_market(const path&, const SparseMatrixCSR<std::complex<double>>&,
                                  const MatrixMarketOptions&);

template void write_matrix_market(const path&, const DenseVector<Half>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseVector<BFloat16>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseVector<float>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseVector<double>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseVector<std::complex<float>>&,
                                  const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseVector<std::complex<double>>&,
                                  const MatrixMarketOptions&);

template void write_matrix_market(const path&, const DenseMatrix<Half>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseMatrix<BFloat16>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseMatrix<float>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseMatrix<double>&, const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseMatrix<std::complex<float>>&,
                                  const MatrixMarketOptions&);
template void write_matrix_market(const path&, const DenseMatrix<std::complex<double>>&,
                                  const MatrixMarketOptions&);

}  // namespace lafem
