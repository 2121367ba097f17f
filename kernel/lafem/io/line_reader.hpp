#pragma once

#include <lafem/io/input_file.hpp>
#include <lafem/util/fail.hpp>

#include <memory>
#include <optional>
#include <string_view>

namespace lafem::detail {

/// Windows programs put this mark at the start of a text in UTF-8.
inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// A text file in windows of whole lines, whatever system saved it: a UTF-8 byte-order mark is dropped, and
/// every line ends in '\n', the last too. The '\r' of CRLF stays, for parsers to take as a blank.
class LineReader {
 public:
  explicit LineReader(InputFile file);

  const InputFile& file() const { return file_; }

  /// The number of the last line given out.
  Index line() const { return line_; }

  /// One line with its '\n', or nothing at the end. Valid until the next call.
  std::optional<std::string_view> next_line();

  /// A few megabytes of lines, or nothing at the end. The caller counts them, and tells add_lines().
  std::optional<std::string_view> next_window();
  void add_lines(Index count) { line_ += count; }

  template <class... Values>
  [[noreturn]] void refuse(Index at_line, fmt::format_string<Values...> cause, Values&&... values) const {
    fail<FileError>("{}:{}: {}", file_.name(), at_line, fmt::format(cause, std::forward<Values>(values)...));
  }

 private:
  void refill();
  void inspect_start(std::string_view text);

  InputFile file_;
  Index capacity_;
  std::unique_ptr<char[]> buffer_;
  std::string_view lines_;  // not yet given out
  std::string_view rest_;   // the start of the line after them
  Index line_ = 0;
  bool at_start_ = true;
  bool bare_carriage_returns_ = false;
};

}  // namespace lafem::detail
