// PETSc's binary viewer writes objects one after the other, big-endian. A matrix is its class number, its
// rows, columns and entries, each row's length, the columns and the values; a dense one has -1 for its
// entries, and then its values row by row. A vector is its class number, its length and its values.
#include <lafem/io/formats/formats.hpp>

#include <bit>

namespace lafem::detail {
namespace {

constexpr Index matrix_class = 1211216;
constexpr Index vector_class = 1211214;

/// The class numbers of all that PETSc writes lie in this range.
constexpr Index least_class = 1211211;
constexpr Index greatest_class = 1211230;

/// A value is a float, a double, or a complex number of two doubles.
constexpr Index float_bytes = 4;
constexpr Index double_bytes = 8;
constexpr Index complex_bytes = 16;

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
  return bits;
}

/// 4, or 8 for a PETSc with 64-bit indices; 0 if the file starts with neither a matrix nor a vector.
Index integer_bytes(std::string_view start) {
  for (const Index width : {4, 8}) {
    const auto number = static_cast<Index>(big_endian(start.substr(0, width)));
    if (std::ssize(start) >= width && (number == matrix_class || number == vector_class)) return width;
  }
  return 0;
}

class PetscFile {
 public:
  explicit PetscFile(InputFile file) : name_(file.name()) {
    constexpr Index step = Index{1} << 24;
    bytes_.reserve(smaller(file.most_bytes().value_or(0), Index{1} << 30));
    for (Index got = step; got == step; bytes_.resize(bytes_.size() - step + got)) {
      bytes_.resize(bytes_.size() + step);
      got = file.read(&bytes_[bytes_.size() - step], step);
    }
    rest_ = bytes_;
    width_ = integer_bytes(rest_);
  }

  /// The first matrix and the first vector. Any other object ends the search.
  FileEntries read() {
    std::optional<EntryList> matrix;
    std::optional<EntryList> vector;
    while (!rest_.empty() && !(matrix && vector)) {
      const Index kind = integer("a class number");
      if (kind != matrix_class && kind != vector_class) break;
      EntryList object = kind == matrix_class ? read_matrix() : read_array(extent("the length"), 1);
      std::optional<EntryList>& place = kind == matrix_class ? matrix : vector;
      if (!place) place = std::move(object);
    }
    if (matrix) return {FileFormat::petsc_binary, std::move(*matrix), std::move(vector)};
    if (!vector) refuse("there is no matrix or vector");
    return {FileFormat::petsc_binary, std::move(*vector)};
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    fail<FileError>("{}: PETSc binary, at byte {}: {}", name_, bytes_.size() - rest_.size(), cause);
  }

  std::uint64_t take(Index bytes, const char* what) {
    if (std::ssize(rest_) < bytes) refuse(fmt::format("the file ends before {}", what));
    const std::uint64_t bits = big_endian(rest_.substr(0, bytes));
    rest_.remove_prefix(bytes);
    return bits;
  }

  Index integer(const char* what) {
    const std::uint64_t bits = take(width_, what);
    return width_ == 4 ? static_cast<std::int32_t>(bits) : static_cast<Index>(bits);
  }

  Index extent(const char* what) {
    const Index number = integer(what);
    if (number < 0 || number > max_columns)
      refuse(fmt::format("{} is {}, outside 0 to {}", what, number, max_columns));
    return number;
  }

  /// The file does not say whether its values are double, complex or float. They are those after which it
  /// ends, or another object starts.
  void find_value_bytes(Index count) {
    for (const Index bytes : {double_bytes, complex_bytes, float_bytes}) {
      if (count > std::ssize(rest_) / bytes || (value_bytes_ != 0 && bytes != value_bytes_)) continue;
      const std::string_view after = rest_.substr(count * bytes, width_);
      const auto next = static_cast<Index>(big_endian(after));
      if (!after.empty() && (next < least_class || next > greatest_class)) continue;
      if (count > 0) value_bytes_ = bytes;
      return;
    }
    refuse(fmt::format("the {} bytes that are left do not fit {} values; is the file cut short?",
                       rest_.size(), count));
  }

  bool is_complex() const { return value_bytes_ == complex_bytes; }

  std::vector<double> read_values(Index count) {
    find_value_bytes(count);
    std::vector<double> numbers(is_complex() ? 2 * count : count);
    for (double& number : numbers) {
      number = value_bytes_ == float_bytes
                   ? std::bit_cast<float>(static_cast<std::uint32_t>(take(float_bytes, "a value")))
                   : std::bit_cast<double>(take(double_bytes, "a value"));
    }
    return numbers;
  }

  EntryList read_array(Index rows, Index columns) {
    const std::vector<double> numbers = read_values(rows * columns);
    return EntryList::dense(rows, columns, is_complex(), numbers, true);
  }

  EntryList read_matrix() {
    const Index rows = extent("the number of rows");
    const Index columns = extent("the number of columns");
    const Index entries = integer("the number of entries");
    if (entries == -1) return read_array(rows, columns);
    if (entries < 0 || entries > std::ssize(rest_) / width_ - rows)
      refuse(fmt::format("the header promises {} rows and {} entries, which the file cannot hold", rows,
                         entries));

    EntryList list = EntryList::sparse(rows, columns, false);
    list.rows.reserve(entries);
    for (Index row = 0; row < rows; ++row) {
      const Index length = extent("a row's length");
      if (length > entries - std::ssize(list.rows))
        refuse(fmt::format("the rows have more than the {} entries of the header", entries));
      list.rows.insert(list.rows.end(), length, static_cast<Column>(row));
    }
    if (std::ssize(list.rows) < entries)
      refuse(fmt::format("the rows have {} entries, and the header {}", list.rows.size(), entries));
    list.columns.resize(entries);
    for (Column& column : list.columns) {
      column = static_cast<Column>(extent("a column"));
      if (column >= columns)
        refuse(fmt::format("column {} is outside the {} x {} matrix", column, rows, columns));
    }
    list.numbers = read_values(entries);
    list.header.entries = entries;
    if (is_complex()) list.header.field = Field::complex;
    return list;
  }

  std::string name_;
  std::string bytes_;
  std::string_view rest_;
  Index width_ = 0;
  Index value_bytes_ = 0;
};

}  // namespace

bool is_petsc_binary(std::string_view start) { return integer_bytes(start) > 0; }

FileEntries read_petsc_binary(InputFile file) { return PetscFile(std::move(file)).read(); }

}  // namespace lafem::detail
