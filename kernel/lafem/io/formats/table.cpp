#include <lafem/io/formats/table.hpp>
#include <lafem/io/words.hpp>

#include <algorithm>
#include <cctype>

namespace lafem::detail {
namespace {

constexpr std::string_view padding = " \t\r\x1a";  // the last is DOS's end-of-file mark

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string_view unquoted(std::string_view field) {
  return field.size() > 1 && field.starts_with('"') && field.ends_with('"')
             ? trimmed(field.substr(1, field.size() - 2))
             : field;
}

}  // namespace

Table::Table(InputFile file) : lines_(std::move(file)) {
  try {
    while (const auto line = lines_.next_line()) read_row(trimmed(before_comment(*line)));
  } catch (const BadLine& bad) {
    lines_.refuse(lines_.line(), "{}", bad.cause);
  }
  if (separator_ == ',' && columns_ == 2 && may_have_decimal_commas_)
    refuse(0,
           "each line has one comma and no point, so it may be two numbers or one with a decimal comma; "
           "write decimal points");
}

/// Empty fields at the end of a line are left out.
void Table::split(std::string_view line) {
  fields_.clear();
  const std::string_view separators = separator_ == ' ' ? padding : std::string_view(&separator_, 1);
  while (!line.empty()) {
    const std::size_t end = std::min(line.find_first_of(separators), line.size());
    fields_.push_back(unquoted(trimmed(line.substr(0, end))));
    line = trimmed(line.substr(std::min(end + 1, line.size())));
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

bool Table::is_heading() const {
  return row_lines_.empty() && std::ranges::all_of(fields_, [](std::string_view field) {
           return !field.empty() && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
                  !number_in(field, "value");
         });
}

void Table::read_row(std::string_view line) {
  if (line.starts_with("**")) return;  // a comment of Abaqus's
  if (row_lines_.empty())
    separator_ = line.find(';') != std::string_view::npos
                     ? ';'
                     : (line.find(',') != std::string_view::npos ? ',' : ' ');
  split(line);
  if (fields_.empty() || is_heading()) return;
  for (const std::string_view field : fields_) numbers_.push_back(real_in(field, "value"));
  if (row_lines_.empty()) columns_ = std::ssize(fields_);
  if (std::ssize(fields_) != columns_)
    throw BadLine{
        fmt::format("the line has {} numbers, and line {} has {}", fields_.size(), row_lines_[0], columns_)};
  row_lines_.push_back(lines_.line());
  may_have_decimal_commas_ = may_have_decimal_commas_ && line.find_first_of(". ") == std::string_view::npos;
}

}  // namespace lafem::detail
