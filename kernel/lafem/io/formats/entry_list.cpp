#include <lafem/io/formats/formats.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {

EntryList EntryList::sparse(Index rows, Index columns, bool is_complex) {
  return {{.field = is_complex ? Field::complex : Field::real, .rows = rows, .columns = columns}};
}

EntryList EntryList::dense(Index rows, Index columns, bool is_complex, const std::vector<double>& numbers,
                           bool by_rows) {
  EntryList list = sparse(rows, columns, is_complex);
  list.header.layout = Layout::array;
  list.header.entries = rows * columns;
  list.numbers = numbers;
  const Index parts = is_complex ? 2 : 1;
  for (Index k = 0; by_rows && k < rows * columns; ++k)
    std::copy_n(&numbers[k * parts], parts, &list.numbers[(k / columns + k % columns * rows) * parts]);
  return list;
}

void EntryList::add(Index row, Index column, std::complex<double> value) {
  rows.push_back(static_cast<Column>(row));
  columns.push_back(static_cast<Column>(column));
  numbers.push_back(value.real());
  if (header.field == Field::complex) numbers.push_back(value.imag());
  ++header.entries;
}

bool has_both_triangles(const EntryList& list) {
  return !std::ranges::equal(list.rows, list.columns, std::greater_equal{}) &&
         !std::ranges::equal(list.rows, list.columns, std::less_equal{});
}

template <class V>
MarketEntries<V> EntryList::as(const std::string& name, Format target) const {
  const bool is_complex = header.field == Field::complex;
  if (is_complex && !ComplexEntry<V>)
    fail<FileError>("{}: the file is complex, and cannot be read as {}", name, name_of(target));
  for (const double threshold = overflow_threshold(target); const double number : numbers) {
    if (std::abs(number) >= threshold && std::isfinite(number))
      fail<FileError>("{}: the value {} is beyond the range of {}", name, number, name_of(target));
  }
  const Context host(Backend::generic);
  const auto copy_of = [&](const std::vector<Column>& indices) {
    return copy_to(host, host, indices.data(), std::ssize(indices) * Index{sizeof(Column)});
  };
  MarketEntries<V> entries{header, copy_of(rows), copy_of(columns), Buffer(host, header.entries, sizeof(V)),
                           std::ranges::is_sorted(rows)};
  if (is_complex) std::ranges::copy(numbers, entries.values.template as<double>());
  else std::ranges::copy(numbers, entries.values.template as<V>());
  return entries;
}

template MarketEntries<double> EntryList::as(const std::string&, Format) const;
template MarketEntries<std::complex<double>> EntryList::as(const std::string&, Format) const;

}  // namespace lafem::detail
