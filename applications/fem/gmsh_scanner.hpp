#pragma once

#include <lafem/lafem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lafem::fem {

/// The words and numbers of a Gmsh file. Failures throw FileError with the line, or in a binary file the
/// byte.
class GmshScanner {
 public:
  GmshScanner(std::string name, std::string_view bytes) : name_(std::move(name)), bytes_(bytes) {}

  Index place() const { return static_cast<Index>(next_); }
  std::string place_text(Index place) const {
    if (is_binary) return fmt::format("{}: byte {}", name_, place);
    const std::size_t word =
        std::min(bytes_.find_first_not_of(blanks, place), bytes_.find_last_not_of(blanks));
    return fmt::format("{}:{}", name_, 1 + std::ranges::count(bytes_.substr(0, word), '\n'));
  }
  [[noreturn]] void refuse(std::string_view fault) const {
    throw FileError(fmt::format("{}: {}", place_text(static_cast<Index>(last_)), fault));
  }

  /// The name of the next section, or nothing at the end.
  std::string_view open_section() {
    section_ = word();
    if (!section_.empty() && (section_[0] != '$' || section_.size() == 1))
      refuse(fmt::format("a section such as $MeshFormat was expected, not '{}'", shown(section_)));
    if (!section_.empty()) section_.remove_prefix(1);
    const std::string_view rest = rest_of_line();
    if (rest.starts_with('\r') && rest.find_first_not_of(blanks) != std::string_view::npos)
      refuse("the lines end in a carriage return alone; convert them to line feeds");
    return section_;
  }

  void close_section() {
    if (const std::string_view end = needed_word(); !end.starts_with("$End") || end.substr(4) != section_)
      refuse(fmt::format("$End{} was expected, not '{}'; a count in the section may be wrong", section_,
                         shown(end)));
  }

  void skip_section() {
    next_ = std::min(bytes_.find(fmt::format("$End{}", section_), next_), bytes_.size());
    close_section();
  }

  std::string_view rest_of_line() {
    const std::size_t end = std::min(bytes_.find('\n', next_), bytes_.size());
    return bytes_.substr(0, end).substr(std::exchange(next_, std::min(end + 1, bytes_.size())));
  }

  /// Written as text, even in a binary file.
  template <class Number>
  Number text(std::string_view what) {
    const std::string_view given = needed_word();
    const std::string_view digits =
        given.substr(given.size() > 1 && given[0] == '+' && given[1] != '-' ? 1 : 0);
    Number value{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end())
      refuse(fmt::format("{} was expected in ${}, not '{}'", what, section_, shown(given)));
    return value;
  }

  template <class Number>
  Number number(std::string_view what) {
    if (!is_binary) return text<Number>(what);
    last_ = next_;
    if (bytes_.size() - next_ < sizeof(Number)) refuse_end();
    Number value{};
    std::memcpy(&value, &bytes_[std::exchange(next_, next_ + sizeof value)], sizeof value);
    return value;
  }

  /// A tag or a count, which is as wide as the header says.
  Index size(std::string_view what) {
    return is_binary && size_bytes == 4 ? number<std::int32_t>(what) : number<Index>(what);
  }

  /// Of things that take at least a byte each.
  Index count(Index given) const {
    if (given < 0) refuse(fmt::format("the count {} is negative", given));
    if (given > std::ssize(bytes_) - place())
      refuse(fmt::format("the file ends inside ${}, which promises {} items", section_, given));
    return given;
  }
  Index count() { return count(size("a count")); }

  bool is_binary = false;
  int size_bytes = 4;

 private:
  static constexpr std::string_view blanks = " \t\r\n";

  static std::string shown(std::string_view word) {
    std::string text(word.substr(0, 40));
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
  }

  std::string_view word() {
    const auto is_blank = [&] {
      return bytes_[next_] == ' ' || (bytes_[next_] >= '\t' && bytes_[next_] <= '\r');
    };
    while (next_ < bytes_.size() && is_blank()) ++next_;
    for (last_ = next_; next_ < bytes_.size() && !is_blank();) ++next_;
    return bytes_.substr(last_, next_ - last_);
  }

  std::string_view needed_word() {
    const std::string_view next = word();
    if (next.empty()) refuse_end();
    return next;
  }

  [[noreturn]] void refuse_end() const { refuse(fmt::format("the file ends inside ${}", shown(section_))); }

  std::string name_;
  std::string_view bytes_;
  std::string_view section_;
  std::size_t next_ = 0;
  std::size_t last_ = 0;  // where the latest word or number starts
};

}  // namespace lafem::fem
