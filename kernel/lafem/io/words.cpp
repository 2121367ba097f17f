#include <lafem/io/words.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

template <class Value>
std::errc parse_whole(std::string_view word, Value& value) {
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return stop == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// For a well-formed number outside the range of double: whether it is too large, not too small.
bool is_too_large(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  const std::string_view exponent_text = number.substr(std::min(digits.size() + 1, number.size()));
  int exponent = 0;
  if (parse_whole(without_plus(exponent_text), exponent) == std::errc::result_out_of_range) {
    return !exponent_text.starts_with('-');
  }
  const auto point = static_cast<Index>(std::min(digits.find('.'), digits.size()));
  return exponent + point - static_cast<Index>(digits.find_first_of("123456789")) > 0;
}

/// Fortran writes 1.0D+00, and leaves the letter out of 0.1-100.
std::string with_plain_exponent(std::string_view word) {
  std::string number(word);
  std::ranges::replace_if(number, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const std::size_t sign = number.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == number.size() && number.find('.') < sign &&
      number.find_first_of("eE") == std::string::npos)
    number.insert(sign, "e");
  return number;
}

/// A count that is written as 1.2e+01. In 1.23457e+06 the last digit has been rounded away.
std::optional<Index> whole_real(std::string_view word) {
  double value = 0;
  if (parse_whole(word, value) != std::errc{} || !(value >= 0 && value < 0x1p53) ||
      value != std::floor(value))
    return std::nullopt;
  const std::string_view mantissa = word.substr(0, word.find_first_of("eE"));
  const auto digits = std::ranges::count_if(mantissa, [](char c) { return c >= '0' && c <= '9'; });
  if (digits > 1 && value >= std::pow(10.0, double(digits))) return std::nullopt;
  return static_cast<Index>(value);
}

/// What Microsoft's C library prints for Inf and NaN, such as -1.#IND; and a spreadsheet's errors, such as
/// #REF!.
bool stands_for_no_number(std::string_view word) {
  const std::string_view name = word.substr(word.find('#') + 1);
  if (name.empty() || std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z' && c != 'e'; }))
    return false;
  if (!word.starts_with('#')) return word.find(".#") != std::string_view::npos;
  return name.ends_with('!') || name.ends_with('?') || name == "N/A" || name == "NV";
}

const char* hint_for(std::string_view word) {
  if (word.find_first_of(",;") != std::string_view::npos) {
    return "; separate numbers with blanks, and write a decimal point, not a decimal comma";
  }
  const bool plain = std::ranges::all_of(word, [](char c) { return c >= ' ' && c <= '~'; });
  return plain ? "" : "; it holds characters that are not plain ASCII";
}

}  // namespace

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string quoted(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text = "'";
  for (const char c : word.substr(0, longest)) {
    text +=
        c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return text + (word.size() > longest ? "...'" : "'");
}

std::string_view Words::word() {
  skip_blanks();
  const char* const start = next_;
  while (!ends_word(*next_)) ++next_;
  return {start, next_};
}

std::string_view Words::expected_word(const char* what) {
  if (at_line_end()) throw BadLine{fmt::format("the line ends before the {}", what)};
  return word();
}

Index Words::unusual_count(const char* what) {
  const std::string_view text = expected_word(what);
  Index value = 0;
  const std::errc error = parse_whole(without_plus(text), value);
  if (error == std::errc{} && value >= 0) return value;
  if (const std::optional<Index> whole = whole_real(without_plus(text))) return *whole;
  const char* const fault = error == std::errc::invalid_argument ? "is not a whole number"
                            : text.starts_with('-')              ? "is negative"
                                                                 : "does not fit 64 bits";
  throw BadLine{fmt::format("the {} {} {}{}", what, quoted(text), fault, hint_for(text))};
}

double Words::unusual_real(const char* what) { return real_in(expected_word(what), what); }

std::optional<double> number_in(std::string_view word, const char* what) {
  double value = 0;
  if (parse_whole(word, value) == std::errc{}) return value;
  const std::string number = with_plain_exponent(without_plus(word));
  const std::errc error = parse_whole(number, value);
  if (error == std::errc{}) return value;
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (is_too_large(number))
    throw BadLine{fmt::format("the {} {} is beyond the range of double", what, quoted(word))};
  return number.starts_with('-') ? -0.0 : 0.0;
}

double real_in(std::string_view word, const char* what) {
  if (const std::optional<double> value = number_in(word, what)) return *value;
  throw BadLine{fmt::format("the {} {} is not a number{}", what, quoted(word), hint_for(word))};
}

std::string_view before_comment(std::string_view line) {
  const std::size_t mark = std::min(line.find_first_of("#%\n"), line.size());
  if (mark == line.size() || line[mark] == '\n') return line.substr(0, mark);
  if (line[mark] == '%')
    return line.substr(0, mark == 0 || line[mark - 1] <= ' ' ? mark : line.find('\n'));  // 50% is no comment
  constexpr std::string_view separators = " \t\r\n,;\"";
  const std::size_t first = line.find_last_of(separators, mark) + 1;
  const std::string_view word = line.substr(first, line.find_first_of(separators, mark) - first);
  if (stands_for_no_number(word)) throw BadLine{fmt::format("the value {} is not a number", quoted(word))};
  return line.substr(0, mark);
}

}  // namespace lafem::detail
