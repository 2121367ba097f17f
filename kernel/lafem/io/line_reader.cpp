#include <lafem/io/line_reader.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <cstring>

namespace lafem::detail {
namespace {

constexpr Index longest_line = Index{1} << 20;
constexpr Index window_for_each_thread = Index{1} << 20;  // small enough to stay in the cache

}  // namespace

LineReader::LineReader(InputFile file)
    : file_(std::move(file)),
      capacity_(longest_line + thread_count() * window_for_each_thread),
      buffer_(std::make_unique_for_overwrite<char[]>(capacity_ + 1)) {}

std::optional<std::string_view> LineReader::next_line() {
  if (lines_.empty()) refill();
  if (lines_.empty()) return std::nullopt;
  const std::string_view text = lines_.substr(0, lines_.find('\n') + 1);
  lines_.remove_prefix(text.size());
  ++line_;
  return text;
}

std::optional<std::string_view> LineReader::next_window() {
  if (lines_.empty()) refill();
  if (lines_.empty()) return std::nullopt;
  return std::exchange(lines_, {});
}

void LineReader::refill() {
  char* const start = buffer_.get();
  Index size = std::ssize(rest_);
  if (size > 0) std::memmove(start, rest_.data(), size);
  size += file_.read(start + size, capacity_ - size);

  if (at_start_) inspect_start({start, static_cast<std::size_t>(size)});
  if (bare_carriage_returns_) std::replace(start, start + size, '\r', '\n');
  if (size > 0 && size < capacity_ && start[size - 1] != '\n') start[size++] = '\n';

  std::string_view text(start, size);
  if (std::exchange(at_start_, false) && text.starts_with(byte_order_mark))
    text.remove_prefix(byte_order_mark.size());
  lines_ = text.substr(0, text.rfind('\n') + 1);
  rest_ = text.substr(lines_.size());
  if (lines_.empty() && !rest_.empty())
    refuse(line_ + 1, "the line is longer than {}; is this a text file?", byte_text(longest_line));
}

void LineReader::inspect_start(std::string_view text) {
  const bool wide_text = text.size() > 1 && (text[0] == '\0') != (text[1] == '\0');
  if (wide_text || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    refuse(1, "the file is UTF-16 or binary; save it as ASCII or UTF-8 text");
  }
  const std::size_t after_first_line = text.find_first_not_of('\r', text.find_first_of("\r\n"));
  bare_carriage_returns_ = after_first_line < text.size() && text[after_first_line] != '\n';
}

}  // namespace lafem::detail
