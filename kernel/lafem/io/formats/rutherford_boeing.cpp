// Rutherford-Boeing files and their Harwell-Boeing forerunners (Duff, Grimes and Lewis, 1992 and 1997): a
// title, the numbers of lines, the type and the shape, Fortran formats, and then compressed columns that
// count from 1.
#include <lafem/io/formats/formats.hpp>
#include <lafem/io/words.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

constexpr std::string_view blank_characters = " \t\r\n";

/// A Fortran format for a line of numbers, such as (16I5) or (1P,4D20.12).
struct FortranFormat {
  explicit FortranFormat(std::string_view text) {
    std::string rest = lower_case(text);
    std::erase_if(rest, [](char c) { return c == ' ' || c == '(' || c == ')' || c == ','; });
    const auto number = [&](int otherwise) {
      const char* const end = std::from_chars(rest.data(), rest.data() + rest.size(), otherwise).ptr;
      rest.erase(0, end - rest.data());
      return otherwise;
    };
    const auto skip = [&](std::string_view letters) {
      const bool is_there = !rest.empty() && letters.find(rest[0]) != std::string_view::npos;
      if (is_there) rest.erase(0, 1);
      return is_there;
    };
    per_line = number(1);
    if (skip("p")) scale = std::exchange(per_line, number(1));
    const bool has_letter = skip("iedfg");
    skip("s");
    width = number(0);
    if (rest.starts_with('.') && skip(".")) decimals = number(0);
    if (!has_letter || per_line < 1 || width < 1 || decimals < 0 || std::abs(Index{scale}) > 99)
      throw BadLine{fmt::format("{} is not a Fortran format such as (16I5) or (1P,4D20.12)", quoted(text))};
  }

  /// Without a point, the last digits are decimals; without an exponent, the scale factor counts.
  double value_of(std::string_view field) const {
    const double value = real_in(field, "value");
    const bool has_exponent = field.find_first_of("eEdD+-", 1) != std::string_view::npos;
    const int shift = (field.find('.') == std::string_view::npos ? decimals : 0) + (has_exponent ? 0 : scale);
    return shift == 0 ? value : value / std::pow(10.0, shift);
  }

  int per_line = 1;
  int width = 0;
  int decimals = 0;
  int scale = 0;
};

class BoeingFile {
 public:
  explicit BoeingFile(InputFile file) : lines_(std::move(file)) {}

  FileEntries read() {
    try {
      read_header();
      FileEntries found{FileFormat::rutherford_boeing, read_matrix()};
      if (right_hand_sides_ > 0) {
        const std::vector<double> numbers = read_reals(formats_.at(3), header_.rows * right_hand_sides_);
        found.right_hand_sides =
            EntryList::dense(header_.rows, right_hand_sides_, is_complex(), numbers, false);
      }
      return found;
    } catch (const BadLine& bad) {
      lines_.refuse(lines_.line(), "{}", bad.cause);
    }
  }

 private:
  std::string_view next_line() {
    if (const auto line = lines_.next_line()) return *line;
    throw BadLine{"the file ends before all that its header promises"};
  }

  bool is_complex() const { return header_.field == Field::complex; }

  void read_header() {
    next_line();
    Words counts(next_line());
    for (int k = 0; k < 4; ++k) counts.count("number of lines");
    const bool has_vectors = !counts.at_line_end() && counts.count("number of lines") > 0;

    Words shape(next_line());
    const std::string type = lower_case(shape.word());
    if (type[2] == 'e') throw BadLine{"the file has element matrices; only assembled ones are read"};
    header_.field =
        type[0] == 'c' ? Field::complex : (type[0] == 'p' || type[0] == 'q' ? Field::pattern : Field::real);
    header_.symmetry = type[1] == 's'   ? Symmetry::symmetric
                       : type[1] == 'h' ? Symmetry::hermitian
                       : type[1] == 'z' ? Symmetry::skew_symmetric
                                        : Symmetry::general;
    header_.rows = shape.count("number of rows");
    header_.columns = shape.count("number of columns");
    entries_ = shape.count("number of entries");
    if (larger(header_.rows, header_.columns) > max_columns || entries_ > INT64_MAX / 2)
      throw BadLine{fmt::format("a {} x {} matrix exceeds the limit of {} rows and columns", header_.rows,
                                header_.columns, max_columns)};
    if (const char* why = why_forbidden(header_)) throw BadLine{why};

    read_formats(next_line());
    if (has_vectors) {
      Words vectors(next_line());
      const bool are_full =
          lower_case(vectors.word()).starts_with('f');  // others are sparse, and are left out
      if (are_full) right_hand_sides_ = smaller(vectors.count("number of right-hand sides"), max_columns);
    }
    if (const std::size_t needed = right_hand_sides_ > 0 ? 4 : (header_.field == Field::pattern ? 2 : 3);
        formats_.size() < needed)
      throw BadLine{fmt::format("the header has {} Fortran formats, and needs {}", formats_.size(), needed)};
  }

  void read_formats(std::string_view line) {
    for (std::size_t open = 0, depth = 0, k = 0; k < line.size(); ++k) {
      if (line[k] == '(' && depth++ == 0) open = k;
      if (line[k] != ')' || depth == 0) continue;
      if (--depth == 0) formats_.emplace_back(line.substr(open, k + 1 - open));
    }
  }

  /// Calls take(field) for `count` fields. They may touch; but where blanks part them, as they do with
  /// writers that miss their own format's width, the blanks decide.
  template <class Take>
  void read_fields(const FortranFormat& format, Index count, const Take& take) {
    std::vector<std::string_view> words;
    for (Index left = count; left > 0; left -= format.per_line) {
      const std::string_view line = next_line();
      const auto expected = static_cast<std::size_t>(smaller<Index>(left, format.per_line));
      words.clear();
      for (Words scanner(line); !scanner.at_line_end();) words.push_back(scanner.word());
      for (std::size_t k = 0; k < expected; ++k) {
        const std::string_view field =
            words.size() == expected ? words[k]
                                     : line.substr(std::min(k * format.width, line.size()), format.width);
        std::string digits(field);
        std::erase_if(digits, [](char c) { return blank_characters.find(c) != std::string_view::npos; });
        if (digits.empty())
          throw BadLine{fmt::format("the line has {} numbers, and should have {}", k, expected)};
        take(digits);
      }
    }
  }

  /// Reads indices from 1 to `most`, and returns them counted from 0.
  std::vector<Index> read_indices(const FortranFormat& format, Index count, const char* what, Index most) {
    std::vector<Index> indices;
    read_fields(format, count, [&](const std::string& field) {
      const Index index = Words(field + '\n').count(what);
      if (index < 1 || index > most)
        throw BadLine{fmt::format("the {} {} is outside 1 to {}", what, index, most)};
      indices.push_back(index - 1);
    });
    return indices;
  }

  std::vector<double> read_reals(const FortranFormat& format, Index count) {
    std::vector<double> numbers;
    read_fields(format, is_complex() ? 2 * count : count,
                [&](const std::string& field) { numbers.push_back(format.value_of(field)); });
    return numbers;
  }

  EntryList read_matrix() {
    const std::vector<Index> starts =
        read_indices(formats_[0], header_.columns + 1, "column pointer", entries_ + 1);
    if (starts.front() != 0 || starts.back() != entries_ || !std::ranges::is_sorted(starts))
      throw BadLine{fmt::format("the column pointers must rise from 1 to {}", entries_ + 1)};
    const std::vector<Index> rows = read_indices(formats_[1], entries_, "row", header_.rows);

    EntryList list{header_};
    list.header.entries = entries_;
    list.rows.assign(rows.begin(), rows.end());
    for (Index column = 0; column < header_.columns; ++column)
      list.columns.insert(list.columns.end(), starts[column + 1] - starts[column],
                          static_cast<Column>(column));
    if (header_.symmetry != Symmetry::general && has_both_triangles(list))
      throw BadLine{fmt::format("a {} file stores one triangle, but this has entries in both",
                                to_string(header_.symmetry))};
    list.numbers =
        header_.field == Field::pattern ? std::vector(entries_, 1.0) : read_reals(formats_[2], entries_);
    return list;
  }

  LineReader lines_;
  MatrixMarketHeader header_;
  Index entries_ = 0;
  Index right_hand_sides_ = 0;
  std::vector<FortranFormat> formats_;
};

}  // namespace

/// The third line starts with three letters, for the field, the symmetry and the assembly; the fourth with a
/// format.
bool is_rutherford_boeing(std::string_view start) {
  std::string text(start);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  text += "\n\n\n\n";
  Words words(text);
  words.next_line();
  words.next_line();
  const std::string type = lower_case(words.word());
  words.next_line();
  const auto among = [](std::string_view letters, char c) {
    return letters.find(c) != std::string_view::npos;
  };
  return type.size() == 3 && among("rcipq", type[0]) && among("suhzr", type[1]) && among("ae", type[2]) &&
         words.word().starts_with('(');
}

FileEntries read_rutherford_boeing(InputFile file) { return BoeingFile(std::move(file)).read(); }

}  // namespace lafem::detail
