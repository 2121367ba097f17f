#include <lafem/io/matrix_market/body.hpp>
#include <lafem/io/words.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace lafem::detail {
namespace {

/// One thread's share of a window, and what it found there.
template <class V>
struct alignas(64) Piece {
  std::string_view text;
  std::vector<Column> rows;
  std::vector<Column> columns;
  std::vector<V> values;
  std::vector<Index> gaps;  ///< for each line without an entry, the number of entries before it
  std::optional<BadLine> bad;
  bool above_diagonal = false;
  bool below_diagonal = false;
  bool rows_ascend = true;
  Index first = 0;  ///< the place of its entries in the file
};

template <class V>
class BodyParser {
 public:
  BodyParser(MarketFile& file, Format target)
      : file_(file),
        header_(file.header),
        target_(target),
        threshold_(overflow_threshold(target)),
        pieces_(4 * static_cast<std::size_t>(thread_count())) {}

  MarketEntries<V> parse() {
    const Context host(Backend::generic);
    const Index indices = header_.layout == Layout::coordinate ? header_.entries : 0;
    entries_ = {header_, Buffer(host, indices, sizeof(Column)), Buffer(host, indices, sizeof(Column)),
                Buffer(host, header_.entries, sizeof(V))};

    while (const auto window = file_.lines.next_window()) {
      cut(*window);
      parallel_for(std::ssize(pieces_), schedule_for(std::ssize(*window), Schedule::dynamic),
                   [&](Index i) { parse(pieces_[i]); });
      for (Piece<V>& piece : pieces_) admit(piece);
      parallel_for(std::ssize(pieces_), schedule_for(std::ssize(*window)),
                   [&](Index i) { keep(pieces_[i]); });
    }
    if (count_ < header_.entries) {
      file_.lines.refuse(file_.lines.line(), "the file ends after {} of the {} entries declared on line {}",
                         count_, header_.entries, header_.size_line);
    }
    if (header_.symmetry != Symmetry::general && above_diagonal_ && below_diagonal_) refuse_stored_mirrors();
    if (header_.symmetry == Symmetry::hermitian && header_.layout == Layout::array) check_array_diagonal();
    return std::move(entries_);
  }

 private:
  void cut(std::string_view window) {
    const std::size_t length = window.size() / pieces_.size();
    for (Piece<V>& piece : pieces_) {
      const bool takes_all = &piece == &pieces_.back() || length >= window.size();
      piece.text = takes_all ? window : window.substr(0, window.find('\n', length) + 1);
      window.remove_prefix(piece.text.size());
    }
  }

  void parse(Piece<V>& piece) const {
    piece.rows.clear();
    piece.columns.clear();
    piece.values.clear();
    piece.gaps.clear();
    try {
      for (Words words(piece.text); !words.at_end(); words.next_line()) {
        if (words.at_line_end()) piece.gaps.push_back(std::ssize(piece.values));
        else parse_entry(words, piece);
      }
    } catch (const BadLine& bad) {
      piece.bad = bad;
    }
    piece.rows_ascend = std::ranges::is_sorted(piece.rows);
  }

  void parse_entry(Words& words, Piece<V>& piece) const {
    const bool has_indices = header_.layout == Layout::coordinate;
    const Index row = has_indices ? parse_index(words, "row", header_.rows) : 0;
    const Index column = has_indices && !file_.is_vector ? parse_index(words, "column", header_.columns) : 0;
    V value = header_.field == Field::pattern ? 1 : parse_real(words, "value");
    if constexpr (ComplexEntry<V>) {
      if (header_.field == Field::complex) value.imag(parse_real(words, "imaginary part"));
    }
    if (!words.at_line_end()) {
      throw BadLine{fmt::format("the line goes on with {}; an entry of this file has {} number{}",
                                quoted(words.word()), file_.words_per_entry(),
                                file_.words_per_entry() == 1 ? "" : "s")};
    }
    if (has_indices) {
      if (row == column) check_diagonal(value);
      piece.above_diagonal |= row < column;
      piece.below_diagonal |= row > column;
      piece.rows.push_back(static_cast<Column>(row));
      piece.columns.push_back(static_cast<Column>(column));
    }
    piece.values.push_back(value);
  }

  Index parse_index(Words& words, const char* what, Index extent) const {
    const Index index = words.count(what);
    if (index < 1 || index > extent) {
      throw BadLine{fmt::format("{} {} is outside the {} x {} matrix declared on line {}{}", what, index,
                                header_.rows, header_.columns, header_.size_line,
                                index == 0 ? "; indices count from 1" : "")};
    }
    return index - 1;
  }

  double parse_real(Words& words, const char* what) const {
    const double value = words.real(what);
    if (std::abs(value) >= threshold_ && std::isfinite(value)) {
      throw BadLine{fmt::format("the {} {} is beyond the range of {}", what, value, name_of(target_))};
    }
    return value;
  }

  void check_diagonal(V value) const {
    if (header_.symmetry == Symmetry::skew_symmetric && value != V{}) {
      throw BadLine{"a skew-symmetric matrix has a zero diagonal, but this diagonal entry is not zero"};
    }
    if (header_.symmetry == Symmetry::hermitian && std::imag(value) != 0) {
      throw BadLine{"a hermitian matrix has a real diagonal, but this diagonal entry is not real"};
    }
  }

  /// Gives a piece its place, in the order of the file.
  void admit(Piece<V>& piece) {
    piece.first = count_;
    for (const Index gap : piece.gaps) {
      if (gaps_.empty() || gaps_.back().entries_before != count_ + gap) gaps_.push_back({count_ + gap, 0});
      ++gaps_.back().lines;
    }
    count_ += std::ssize(piece.values);
    file_.lines.add_lines(std::ssize(piece.values) + std::ssize(piece.gaps));
    if (count_ > header_.entries) {
      file_.lines.refuse(line_of(header_.entries), "there are more entries than the {} declared on line {}",
                         header_.entries, header_.size_line);
    }
    if (piece.bad) file_.lines.refuse(file_.lines.line() + 1, "{}", piece.bad->cause);

    above_diagonal_ |= piece.above_diagonal;
    below_diagonal_ |= piece.below_diagonal;
    if (piece.rows.empty()) return;
    entries_.rows_ascend &= piece.rows_ascend && piece.rows.front() >= last_row_;
    last_row_ = piece.rows.back();
  }

  void keep(const Piece<V>& piece) const {
    if (!piece.rows.empty()) {
      std::ranges::copy(piece.rows, entries_.rows.template as<Column>() + piece.first);
      std::ranges::copy(piece.columns, entries_.columns.template as<Column>() + piece.first);
    }
    std::ranges::copy(piece.values, entries_.values.template as<V>() + piece.first);
  }

  Index line_of(Index entry) const {
    Index line = header_.size_line + 1 + entry;
    for (const Gap& gap : gaps_) line += gap.entries_before <= entry ? gap.lines : 0;
    return line;
  }

  /// Either triangle may be stored, or some of each. An entry beside its own mirror image has two readings.
  void refuse_stored_mirrors() const {
    const auto* const rows = entries_.rows.template as<Column>();
    const auto* const columns = entries_.columns.template as<Column>();
    const auto place = [&](Index k) { return std::minmax(rows[k], columns[k]); };
    std::vector<Index> order(count_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, place);
    const auto pair = std::ranges::adjacent_find(
        order, [&](Index a, Index b) { return place(a) == place(b) && rows[a] != rows[b]; });
    if (pair == order.end()) return;
    file_.lines.refuse(line_of(pair[1]),
                       "entry ({}, {}) mirrors the one on line {}, but a {} file stores only one of the two; "
                       "if it holds the whole matrix, its banner should say general",
                       rows[pair[1]] + 1, columns[pair[1]] + 1, line_of(pair[0]),
                       to_string(header_.symmetry));
  }

  void check_array_diagonal() const {
    Index k = 0;
    try {
      for (Index length = header_.rows; length > 0; k += length--)
        check_diagonal(entries_.values.template as<V>()[k]);
    } catch (const BadLine& bad) {
      file_.lines.refuse(line_of(k), "{}", bad.cause);
    }
  }

  /// A run of blank lines and comments.
  struct Gap {
    Index entries_before;
    Index lines;
  };

  MarketFile& file_;
  MatrixMarketHeader header_;
  Format target_;
  double threshold_;
  std::vector<Piece<V>> pieces_;
  MarketEntries<V> entries_;
  std::vector<Gap> gaps_;
  Index count_ = 0;
  Column last_row_ = 0;
  bool above_diagonal_ = false;
  bool below_diagonal_ = false;
};

}  // namespace

double overflow_threshold(Format format) {
  switch (format) {
    case Format::half: return 0x1.ffep15;
    case Format::bfloat16: return 0x1.ffp127;
    case Format::float32:
    case Format::complex64: return 0x1.ffffffp127;
    default: return std::numeric_limits<double>::infinity();
  }
}

template <class V>
MarketEntries<V> read_entries(MarketFile& file, Format target, double further_bytes) {
  const MatrixMarketHeader& header = file.header;
  if (std::exchange(file.was_read, true))
    fail("{}: a MatrixMarketReader reads only once", file.lines.file().name());
  if (header.field == Field::complex && !ComplexEntry<V>) {
    file.lines.refuse(header.size_line, "the file is complex, and cannot be read as {}", name_of(target));
  }
  if (header.layout == Layout::coordinate) file.require_short_indices();
  const double entry_bytes = sizeof(V) + (header.layout == Layout::coordinate ? 2 * sizeof(Column) : 0);
  file.require_memory(double(header.entries) * entry_bytes + further_bytes);
  return BodyParser<V>(file, target).parse();
}

template MarketEntries<double> read_entries(MarketFile&, Format, double);
template MarketEntries<std::complex<double>> read_entries(MarketFile&, Format, double);

}  // namespace lafem::detail
