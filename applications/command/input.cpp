#include "input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <complex>

namespace lafem::command {
namespace {

namespace fs = std::filesystem;

bool is_sparse_matrix(const CheckpointItem& item) {
  return std::ranges::count(std::array{"csr", "cscr", "sell", "bcsr", "banded"}, item.kind) > 0;
}
bool is_dense_matrix(const CheckpointItem& item) {
  return item.kind == "matrix" || item.kind == "multi_vector";
}
bool is_vector(const CheckpointItem& item) { return item.kind.ends_with("vector") && !is_dense_matrix(item); }

bool fits(const CheckpointItem& item, Input::Wanted wanted) {
  if (is_vector(item)) return wanted != Input::Wanted::matrix;
  return (is_sparse_matrix(item) || is_dense_matrix(item)) && wanted != Input::Wanted::vector;
}

FileContent content_for(Input::Wanted wanted) {
  if (wanted == Input::Wanted::any) return FileContent::any;
  return wanted == Input::Wanted::matrix ? FileContent::sparse_matrix : FileContent::vectors;
}

}  // namespace

std::string in_lower_case(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

FileKind kind_by_name(const std::string& path) {
  std::string name = in_lower_case(path);
  if (name.ends_with(".lafem")) return FileKind::checkpoint;
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name.ends_with(".exp") || name.ends_with(".txt") ? FileKind::vector_text : FileKind::matrix_market;
}

bool is_checkpoint(const std::string& path) {
  return kind_by_name(path) == FileKind::checkpoint || CheckpointReader::recognizes(path);
}

std::optional<std::pair<std::string, std::string>> item_for_all(const Comm& comm,
                                                                const std::optional<Input>& input,
                                                                bool is_sparse) {
  const bool suits = input && input->is_item(is_sparse);
  if (comm.size() == 1 || !comm.broadcast(suits)) return std::nullopt;
  const std::string own = input ? input->name : "";
  const std::vector<char> name = comm.broadcast(std::vector(own.begin(), own.end()));
  return std::pair(input ? input->file : "", std::string(name.begin(), name.end()));
}

bool Input::is_item(bool sparse_matrix) const {
  return checkpoint_ && (sparse_matrix ? is_sparse : is_vector(checkpoint_->item(name)));
}

std::string file_of(const std::string& path) {
  std::error_code ignored;
  const auto colon = in_lower_case(path).find(".lafem:");
  return colon == std::string::npos || fs::exists(path, ignored) ? path : path.substr(0, colon + 6);
}

Input::Input(const std::string& path, Wanted wanted)
    : file(file_of(path)), place(path), name(file == path ? "" : path.substr(file.size() + 1)) {
  if (is_checkpoint(file)) open_checkpoint(wanted);
  else adopt(MatrixReader(path, content_for(wanted)));
}

std::optional<Input> Input::take_right_hand_sides() {
  std::optional<MatrixReader> vectors = reader_ ? reader_->take_right_hand_sides() : std::nullopt;
  return vectors ? std::optional(Input(file, std::move(*vectors))) : std::nullopt;
}

void Input::adopt(MatrixReader reader) {
  format = reader.format();
  header = reader.header();
  reader_ = std::move(reader);
  if (header->size_line > 0) place = fmt::format("{}:{}", place, header->size_line);
  rows = header->rows;
  columns = header->columns;
  is_complex = header->field == MatrixMarketHeader::Field::complex;
  is_sparse = header->layout == MatrixMarketHeader::Layout::coordinate;
}

void Input::open_checkpoint(Wanted wanted) {
  checkpoint_ = std::make_unique<CheckpointReader>(file);
  const char* const what =
      wanted == Wanted::matrix ? "matrix" : (wanted == Wanted::vector ? "vector" : "matrix or vector");
  const auto may_be_meant = [&](const CheckpointItem& item) { return fits(item, wanted); };
  if (const auto& items = checkpoint_->items(); name.empty()) {
    if (const auto count = std::ranges::count_if(items, may_be_meant); count != 1)
      throw FileError(
          fmt::format("{0}: {1} of its items are a {2}; name one as {0}:NAME, which lafem info lists", file,
                      count, what));
    name = std::ranges::find_if(items, may_be_meant)->name;
  }
  const CheckpointItem& item = checkpoint_->item(name);
  if (!may_be_meant(item)) throw FileError(fmt::format("{}: the item is not a {}", place, what));
  rows = item.rows;
  columns = item.columns;
  is_complex = item.format == Format::complex64 || item.format == Format::complex128 ||
               item.format == Format::complex_fixed16;
  is_sparse = is_sparse_matrix(item);
}

template <class T>
DenseVector<T> Input::vector(const Context& context) {
  if (reader_) return reader_->vector<T>(context);
  if (is_vector(checkpoint_->item(name))) return checkpoint_->read<DenseVector<T>>(context, name);
  if (rows != 1 && columns != 1)
    throw FileError(fmt::format("{}: the item is a {} x {} matrix, not a vector", place, rows, columns));
  return {context, dense<T>(Context(Backend::generic)).to_vector()};
}

template <class T>
DenseMatrix<T> Input::dense(const Context& context) {
  if (reader_) return reader_->dense_matrix<T>(context);
  if (is_dense_matrix(checkpoint_->item(name))) return checkpoint_->read<DenseMatrix<T>>(context, name);
  if (!is_sparse) return {context, rows, 1, vector<T>(Context(Backend::generic)).span()};
  DenseMatrix<T> a(Context(Backend::generic), rows, columns);
  for (const auto& [row, column, value] : matrix<T>(a.context()).to_triplets()) a.set(row, column, value);
  return a.clone(context);
}

template <class T>
SparseMatrixCSR<T> Input::matrix(const Context& context) {
  if (reader_) return reader_->sparse_matrix<T>(context);
  if (is_sparse) return checkpoint_->read<SparseMatrixCSR<T>>(context, name);
  std::vector<Triplet<T>> entries;
  for (Index k = 0; const T value : dense<T>(Context(Backend::generic)).to_vector()) {
    if (value != T{}) entries.push_back({k % rows, k / rows, value});
    ++k;
  }
  return SparseMatrixCSR<T>::from_triplets(context, rows, columns, entries);
}

using Z = std::complex<double>;
template DenseVector<double> Input::vector(const Context&);
template DenseVector<Z> Input::vector(const Context&);
template DenseMatrix<double> Input::dense(const Context&);
template DenseMatrix<Z> Input::dense(const Context&);
template SparseMatrixCSR<double> Input::matrix(const Context&);
template SparseMatrixCSR<Z> Input::matrix(const Context&);
}  // namespace lafem::command
