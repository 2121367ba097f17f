#include <lafem/io/matrix_market/header.hpp>
#include <lafem/io/words.hpp>
#include <lafem/util/host_memory.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace lafem {
namespace detail {
namespace {

constexpr std::array<std::string_view, 2> objects{"matrix", "vector"};
constexpr std::array<std::string_view, 2> layouts{"coordinate", "array"};
constexpr std::array<std::string_view, 4> fields{"real", "complex", "integer", "pattern"};
constexpr std::array<std::string_view, 4> symmetries{"general", "symmetric", "skew-symmetric", "hermitian"};

/// The place of the banner's next word among the known ones.
int banner_word(Words& words, const char* what, std::span<const std::string_view> known) {
  const std::string_view word = words.word();
  std::string name = lower_case(word);
  if (name == "double") name = "real";  // as some writers have it
  if (name == "unsigned-integer") name = "integer";
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return static_cast<int>(found - known.begin());
  throw BadLine{word.empty() ? fmt::format("the banner ends before its {} ({})", what, fmt::join(known, ", "))
                             : fmt::format("the banner's {} {} is none of {}", what, quoted(word),
                                           fmt::join(known, ", "))};
}

/// PETSc's viewer writes the object's name and type before the banner.
bool is_petsc_preamble(std::string_view line) {
  return line.starts_with("Mat Object:") || line.starts_with("Vec Object:") || Words(line).word() == "type:";
}

/// AmgX can append vectors to the entries, and says so in a comment.
void refuse_amgx_vectors(std::string_view comment) {
  if (!comment.starts_with("%%AMGX") && !comment.starts_with("%%NVAMG")) return;
  const auto has = [&](std::string_view word) { return comment.find(word) != std::string_view::npos; };
  if (has("diagonal"))
    throw BadLine{"this is AmgX's extension with the diagonal apart from the entries, which is not read"};
  if (has("rhs") || has("solution"))
    throw BadLine{
        "this is AmgX's extension with vectors after the matrix, which is not read; take the matrix out "
        "with: awk 'NF > 1 && !/^%%(AMGX|NVAMG)/' IN.mtx > A.mtx"};
}

}  // namespace

bool is_market_banner(std::string_view word) {
  return lower_case(word) == "%%matrixmarket" || lower_case(word) == "%matrixmarket";
}

const char* why_forbidden(const MatrixMarketHeader& header) {
  if (header.field == Field::pattern && header.layout == Layout::array) return "an array cannot be a pattern";
  if (header.field == Field::pattern && header.symmetry != Symmetry::general &&
      header.symmetry != Symmetry::symmetric) {
    return "a pattern can only be general or symmetric";
  }
  return header.symmetry != Symmetry::general && header.rows != header.columns
             ? "only a square matrix can have a symmetry"
             : nullptr;
}

MarketFile::MarketFile(InputFile file) : lines(std::move(file)) {
  try {
    read_banner();
    read_size();
  } catch (const BadLine& bad) {
    lines.refuse(larger<Index>(lines.line(), 1), "{}", bad.cause);
  }
}

void MarketFile::read_banner() {
  while (const auto line = lines.next_line()) {
    Words words(*line);
    const std::string_view first = words.word();
    if (first.empty() || is_petsc_preamble(*line)) continue;
    if (!is_market_banner(first)) {
      throw BadLine{
          fmt::format("the file starts with {}, not with a banner such as '%%MatrixMarket matrix coordinate "
                      "real general'",
                      quoted(first))};
    }
    is_vector = banner_word(words, "object", objects) == 1;
    header.layout = static_cast<Layout>(banner_word(words, "format", layouts));
    header.field = static_cast<Field>(banner_word(words, "field", fields));
    header.symmetry = static_cast<Symmetry>(banner_word(words, "symmetry", symmetries));
    if (!words.at_line_end()) throw BadLine{fmt::format("the banner goes on with {}", quoted(words.word()))};
    if (is_vector && header.symmetry != Symmetry::general) throw BadLine{"a vector cannot have a symmetry"};
    if (const char* why = why_forbidden(header)) throw BadLine{why};
    return;
  }
  throw BadLine{"the file is empty"};
}

void MarketFile::read_size() {
  std::optional<std::string_view> line = lines.next_line();
  for (; line && Words(*line).at_line_end(); line = lines.next_line()) refuse_amgx_vectors(*line);
  if (!line) throw BadLine{"the file ends inside its header, before the size line"};
  header.size_line = lines.line();

  Words words(*line);
  header.rows = words.count("number of rows");
  header.columns = is_vector ? 1 : words.count("number of columns");
  if (header.layout == Layout::coordinate) header.entries = words.count("number of entries");
  if (!words.at_line_end()) throw BadLine{fmt::format("the size line goes on with {}", quoted(words.word()))};
  if (const char* why = why_forbidden(header))
    throw BadLine{fmt::format("{}; this one is {} x {}", why, header.rows, header.columns)};

  if (header.layout == Layout::array) {
    if (__builtin_mul_overflow(header.rows, header.columns, &header.entries)) {
      throw BadLine{fmt::format("no file can hold a {} x {} array", header.rows, header.columns)};
    }
    if (header.symmetry != Symmetry::general) {
      header.entries = (header.entries - header.rows) / 2 +
                       (header.symmetry == Symmetry::skew_symmetric ? 0 : header.rows);
    }
  }
  // Only a gross excess: a file that is merely cut short gets a more exact message from its body.
  const std::optional<Index> most_bytes = lines.file().most_bytes();
  if (most_bytes && header.entries > *most_bytes / words_per_entry()) {
    throw BadLine{fmt::format("the header promises {} entries, more than a file of this size can hold",
                              header.entries)};
  }
}

int MarketFile::words_per_entry() const {
  const int indices = header.layout == Layout::array ? 0 : is_vector ? 1 : 2;
  return indices + (header.field == Field::pattern ? 0 : header.field == Field::complex ? 2 : 1);
}

void MarketFile::require_memory(double bytes) const {
  const auto available = static_cast<double>(available_host_memory());
  if (bytes <= available) return;
  lines.refuse(header.size_line, "a {} x {} matrix with {} entries needs {} of memory to read, and {}",
               header.rows, header.columns, header.entries, byte_text(bytes), available_host_memory_text());
}

void MarketFile::require_short_indices() const {
  if (header.rows <= max_columns && header.columns <= max_columns) return;
  lines.refuse(header.size_line, "a {} x {} matrix exceeds the limit of {} rows and columns", header.rows,
               header.columns, max_columns);
}

}  // namespace detail

std::string_view to_string(detail::Layout layout) { return detail::layouts.at(static_cast<int>(layout)); }
std::string_view to_string(detail::Field field) { return detail::fields.at(static_cast<int>(field)); }
std::string_view to_string(detail::Symmetry symmetry) {
  return detail::symmetries.at(static_cast<int>(symmetry));
}

}  // namespace lafem
