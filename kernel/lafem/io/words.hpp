#pragma once

#include <lafem/util/portable.hpp>

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace lafem::detail {

/// What is wrong with a line. Whoever knows the line's number catches it, and throws a FileError.
struct BadLine {
  std::string cause;
};

/// Returns the word with its ASCII letters in lower case, whatever the locale is.
std::string lower_case(std::string_view word);

/// A word of a file in quotes, shortened, with unprintable bytes escaped.
std::string quoted(std::string_view word);

/// The word as a number, by the rules of Words::real; nothing if it is none.
std::optional<double> number_in(std::string_view word, const char* what);

/// The same, and throws BadLine if it is none.
double real_in(std::string_view word, const char* what);

/// A line, with its '\n' or without, up to that or to a comment after '#' or '%'. Throws BadLine where the
/// '#' belongs to a value that is no number, such as 1.#INF or #DIV/0!.
std::string_view before_comment(std::string_view line);

/// Reads words and numbers from text whose last line ends in '\n', in any locale. `what` names the value
/// that is expected, for the BadLine that is thrown if it is not there.
class Words {
 public:
  explicit Words(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  bool at_end() const { return next_ == end_; }

  /// Whether only blanks, or a comment after '%', are left on this line.
  bool at_line_end() {
    skip_blanks();
    return *next_ == '\n' || *next_ == '%';
  }

  void next_line() {
    while (*next_++ != '\n') {
    }
  }

  /// Empty at the end of the line.
  std::string_view word();

  /// A whole number that is not negative. It may be written as a real one, if that shows all its digits.
  Index count(const char* what) {
    skip_blanks();
    const char* stop = next_;
    unsigned long value = 0;
    for (; static_cast<unsigned>(*stop - '0') < 10; ++stop) value = 10 * value + (*stop - '0');
    if (stop == next_ || stop - next_ > 18 || !ends_word(*stop)) return unusual_count(what);
    next_ = stop;
    return static_cast<Index>(value);
  }

  /// Takes a leading plus, inf and nan too, and Fortran's exponents: with a D, or of three digits with no
  /// letter. What is too small for a double is zero.
  double real(const char* what) {
    skip_blanks();
    double value = 0;
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error != std::errc{} || !ends_word(*stop)) return unusual_real(what);
    next_ = stop;
    return value;
  }

 private:
  /// Control characters count as blanks, which covers tabs, the CR of CRLF and DOS's end-of-file mark. NUL,
  /// which is what a crash leaves in a file, does not.
  static bool ends_word(char c) { return static_cast<unsigned char>(c - 1) < ' '; }

  void skip_blanks() {
    while (ends_word(*next_) && *next_ != '\n') ++next_;
  }

  std::string_view expected_word(const char* what);
  Index unusual_count(const char* what);
  double unusual_real(const char* what);

  const char* next_;
  const char* end_;
};

}  // namespace lafem::detail
