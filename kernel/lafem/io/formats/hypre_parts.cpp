// What HYPRE_IJMatrixPrint and HYPRE_IJVectorPrint write: a file PREFIX.00000, PREFIX.00001, ... for each
// rank. Its first line has the first and the last of the rank's rows, and of a matrix's columns; each other
// line has an entry.
#include <lafem/io/formats/formats.hpp>
#include <lafem/io/words.hpp>

namespace lafem::detail {
namespace {

namespace fs = std::filesystem;

fs::path part_name(const fs::path& prefix, int rank) {
  return fmt::format("{}.{:05}", prefix.string(), rank);
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// The indices of the parts so far. A rank that has none gives a last one before its first.
struct Stretch {
  void extend(Words& words, bool is_first_part, const char* what) {
    const Index first = words.count("first index");
    const double last = words.real("last index");
    if (is_first_part) base = end = first;
    if (last < double(first)) return;
    if (first != end)
      throw BadLine{
          fmt::format("its {} start at {}, but {} would follow the parts before it", what, first, end)};
    if (!(last - double(base) < max_columns))
      throw BadLine{fmt::format("it exceeds the limit of {} {}", max_columns, what)};
    end = static_cast<Index>(last) + 1;
  }

  Index base = 0;
  Index end = 0;
};

class Parts {
 public:
  void read(const fs::path& path, bool is_first) {
    LineReader lines{InputFile(path)};
    try {
      const Index first_row = read_ranges(lines.next_line().value_or("\n"), is_first);
      while (const auto line = lines.next_line()) {
        if (Words words(*line); !words.at_line_end()) read_entry(words, first_row);
      }
      if (is_vector_ && list_.header.entries != rows_.end - rows_.base)
        throw BadLine{fmt::format("the vector ends before its entry {}", rows_.end - 1)};
    } catch (const BadLine& bad) {
      lines.refuse(larger<Index>(lines.line(), 1), "{}", bad.cause);
    }
  }

  EntryList finish(const fs::path& missing_part) && {
    list_.header.rows = rows_.end - rows_.base;
    list_.header.columns = columns_.end - columns_.base;
    if (is_vector_) return EntryList::dense(list_.header.rows, 1, false, list_.numbers, false);
    if (last_column_ >= columns_.end)
      fail<FileError>("{}: this part is missing: the others end at column {}, and have entries up to {}",
                      missing_part.string(), columns_.end - 1, last_column_);
    return std::move(list_);
  }

 private:
  Index read_ranges(std::string_view line, bool is_first) {
    Words words(line);
    const Index before = rows_.end;
    rows_.extend(words, is_first, "rows");
    if (is_first) is_vector_ = words.at_line_end();
    if (!is_vector_) columns_.extend(words, is_first, "columns");
    if (!words.at_line_end())
      throw BadLine{fmt::format("the line of the ranges goes on with {}", quoted(words.word()))};
    return is_first ? rows_.base : before;
  }

  void read_entry(Words& words, Index first_row) {
    const Index row = words.count("row");
    const Index column = is_vector_ ? 0 : words.count("column");
    const double value = words.real("value");
    if (!words.at_line_end()) throw BadLine{fmt::format("the line goes on with {}", quoted(words.word()))};
    if (row < first_row || row >= rows_.end)
      throw BadLine{fmt::format("row {} is outside this part's, {} to {}", row, first_row, rows_.end - 1)};
    if (is_vector_ && row - rows_.base != list_.header.entries)
      throw BadLine{fmt::format("entry {} is out of order", row)};
    if (column < columns_.base)
      throw BadLine{fmt::format("column {} is before the first, {}", column, columns_.base)};
    last_column_ = larger(last_column_, column);
    list_.add(row - rows_.base, column - columns_.base, value);
  }

  EntryList list_ = EntryList::sparse(0, 0, false);
  bool is_vector_ = false;
  Stretch rows_;
  Stretch columns_;
  Index last_column_ = -1;
};

}  // namespace

std::optional<fs::path> hypre_prefix(const fs::path& path) {
  if (path.extension() == ".00000") return fs::path(path).replace_extension();
  if (path != "-" && !is_there(path) && is_there(part_name(path, 0))) return path;
  return std::nullopt;
}

FileEntries read_hypre_parts(const fs::path& prefix) {
  Parts parts;
  int rank = 0;
  for (; rank == 0 || is_there(part_name(prefix, rank)); ++rank)
    parts.read(part_name(prefix, rank), rank == 0);
  if (is_there(part_name(prefix, rank + 1)))
    fail<FileError>("{}: this part is missing", part_name(prefix, rank).string());
  return {FileFormat::hypre_parts, std::move(parts).finish(part_name(prefix, rank))};
}

}  // namespace lafem::detail
