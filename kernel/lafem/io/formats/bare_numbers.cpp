// What a table of numbers stands for: itself, or the entries of a sparse matrix.
#include <lafem/io/formats/formats.hpp>
#include <lafem/io/formats/table.hpp>
#include <lafem/io/words.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace lafem::detail {
namespace {

constexpr Index abaqus_columns = 5;

bool is_whole(double number) { return std::abs(number) <= max_columns && number == std::floor(number); }

auto rows_of(const Table& table) { return std::views::iota(Index{0}, table.rows()); }

Index index_columns(const Table& table) { return table.columns() == abaqus_columns ? 4 : 2; }

/// The first row in which an index is no whole number.
std::optional<Index> find_bad_index(const Table& table) {
  for (const Index row : rows_of(table)) {
    for (Index column = 0; column < index_columns(table); ++column) {
      if (!is_whole(table.at(row, column))) return row;
    }
  }
  return std::nullopt;
}

/// Returns the extension of the table's file in lower case, passing over a final .gz.
std::string extension_of(const Table& table) {
  std::filesystem::path name = lower_case(table.name());
  if (name.extension() == ".gz") name.replace_extension();
  return name.extension();
}

/// Row, column and value, or the real and the imaginary part, as MATLAB's spconvert takes them.
EntryList from_triplets(const Table& table) {
  const auto extremes = [&](Index column) {
    return std::ranges::minmax(
        rows_of(table) | std::views::transform([&](Index row) { return Index(table.at(row, column)); }));
  };
  const auto [least_row, last_row] = extremes(0);
  const auto [least_column, last_column] = extremes(1);
  const Index base = least_row == 0 || least_column == 0 ? 0 : 1;
  const bool has_size_line = base == 1 && table.rows() > 1 && table.columns() == 3 &&
                             table.at(0, 0) == double(last_row) && table.at(0, 1) == double(last_column) &&
                             table.at(0, 2) == double(table.rows() - 1);
  if (has_size_line)
    table.refuse(0,
                 "this looks like the size line of Matrix Market; put a banner before it, such as "
                 "'%%MatrixMarket matrix coordinate real general'");

  if (larger(last_row, last_column) - base >= max_columns)
    table.refuse(0, fmt::format("the matrix exceeds the limit of {} rows and columns", max_columns));
  EntryList list = EntryList::sparse(last_row + 1 - base, last_column + 1 - base, table.columns() == 4);
  for (const Index row : rows_of(table)) {
    if (table.at(row, 0) < 0 || table.at(row, 1) < 0) table.refuse(row, "an index is negative");
    list.add(Index(table.at(row, 0)) - base, Index(table.at(row, 1)) - base,
             {table.at(row, 2), table.columns() == 4 ? table.at(row, 3) : 0});
  }
  return list;
}

/// Whether an entry off the diagonal is listed beside its mirror image.
bool has_any_mirror(const EntryList& list) {
  std::vector<std::pair<Column, Column>> above;
  for (Index k = 0; k < list.header.entries; ++k) {
    if (list.rows[k] < list.columns[k]) above.emplace_back(list.rows[k], list.columns[k]);
  }
  std::ranges::sort(above);
  return !std::ranges::equal(list.rows, list.columns, [&](Column row, Column column) {
    return !std::ranges::binary_search(above, std::pair(column, row));
  });
}

/// The unknowns are numbered by their node's label, and then by their own. Of a symmetric matrix, Abaqus
/// writes one triangle.
EntryList from_abaqus(const Table& table) {
  using Unknown = std::pair<double, double>;
  const auto unknown = [&](Index row, Index first) {
    return Unknown(table.at(row, first), table.at(row, first + 1));
  };
  std::vector<Unknown> known;
  for (const Index row : rows_of(table)) known.insert(known.end(), {unknown(row, 0), unknown(row, 2)});
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());

  const auto number = [&](const Unknown& sought) {
    return std::ranges::lower_bound(known, sought) - known.begin();
  };
  EntryList list = EntryList::sparse(std::ssize(known), std::ssize(known), false);
  for (const Index row : rows_of(table))
    list.add(number(unknown(row, 0)), number(unknown(row, 2)), table.at(row, 4));
  if (!has_any_mirror(list)) list.header.symmetry = Symmetry::symmetric;
  return list;
}

}  // namespace

FileEntries read_bare_numbers(InputFile file, FileContent wanted) {
  const Table table(std::move(file));
  const std::string extension = extension_of(table);
  const bool may_be_empty = wanted != FileContent::sparse_matrix &&
                            (extension == ".txt" || extension == ".exp");  // as a vector's text is
  if (table.rows() == 0 && !may_be_empty)
    fail<FileError>("{}:1: the file is empty, or has no numbers", table.name());
  const bool has_width_of_entries = table.columns() >= 3 && table.columns() <= abaqus_columns;
  const bool lists_entries = wanted == FileContent::sparse_matrix ||
                             (wanted == FileContent::any && has_width_of_entries && extension != ".txt" &&
                              extension != ".csv" && !find_bad_index(table));
  if (!lists_entries)
    return {FileFormat::table,
            EntryList::dense(table.rows(), larger<Index>(table.columns(), 1), false, table.numbers(), true)};

  if (!has_width_of_entries)
    table.refuse(
        0,
        fmt::format("the file has no banner such as '%%MatrixMarket matrix coordinate real general', and its "
                    "lines have {} numbers; triplets have 3, or 4 if they are complex, and Abaqus writes 5",
                    table.columns()));
  if (const std::optional<Index> row = find_bad_index(table))
    table.refuse(
        *row,
        "the line of a sparse matrix starts with indices, but one of these is no whole number below 2^31");
  if (table.columns() == abaqus_columns) return {FileFormat::abaqus, from_abaqus(table)};
  return {FileFormat::triplets, from_triplets(table)};
}

}  // namespace lafem::detail
