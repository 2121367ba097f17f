#pragma once

#include <lafem/io/line_reader.hpp>

#include <vector>

namespace lafem::detail {

/// Rows of numbers, parted by blanks, by commas or by semicolons. Comments, and names above the columns, are
/// skipped.
class Table {
 public:
  explicit Table(InputFile file);

  Index rows() const { return std::ssize(row_lines_); }
  Index columns() const { return columns_; }
  double at(Index row, Index column) const { return numbers_[row * columns_ + column]; }

  /// The numbers come row by row.
  const std::vector<double>& numbers() const { return numbers_; }

  const std::string& name() const { return lines_.file().name(); }
  [[noreturn]] void refuse(Index row, std::string_view cause) const {
    lines_.refuse(row_lines_[row], "{}", cause);
  }

 private:
  void split(std::string_view line);
  bool is_heading() const;
  void read_row(std::string_view line);

  LineReader lines_;
  char separator_ = ' ';
  std::vector<std::string_view> fields_;  // of the present line
  Index columns_ = 0;
  std::vector<double> numbers_;
  std::vector<Index> row_lines_;
  bool may_have_decimal_commas_ = true;
};

}  // namespace lafem::detail
