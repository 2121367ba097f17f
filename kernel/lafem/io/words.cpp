#include <lafem/io/words.hpp>

#include <fmt/core.h>

#include <algorithm>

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

const char* hint_for(std::string_view word) {
  if (word.find_first_of(",;") != std::string_view::npos) {
    return "; separate numbers with blanks, and write a decimal point, not a decimal comma";
  }
  const bool plain = std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; });
  return plain ? "" : "; it holds characters that are not plain ASCII";
}

}  // namespace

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
  const char* const fault = error == std::errc::invalid_argument ? "is not a whole number"
                            : text.starts_with('-')              ? "is negative"
                                                                 : "does not fit 64 bits";
  throw BadLine{fmt::format("the {} {} {}{}", what, quoted(text), fault, hint_for(text))};
}

double Words::unusual_real(const char* what) {
  const std::string_view text = expected_word(what);
  std::string number(without_plus(text));
  std::ranges::replace_if(number, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = 0;
  const std::errc error = parse_whole(number, value);
  if (error == std::errc{}) return value;
  if (error == std::errc::invalid_argument) {
    throw BadLine{fmt::format("the {} {} is not a number{}", what, quoted(text), hint_for(text))};
  }
  if (is_too_large(number))
    throw BadLine{fmt::format("the {} {} is beyond the range of double", what, quoted(text))};
  return number.starts_with('-') ? -0.0 : 0.0;
}

}  // namespace lafem::detail
