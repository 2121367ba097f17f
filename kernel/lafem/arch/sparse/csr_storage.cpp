#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <ranges>

namespace lafem::detail {

CsrStorage CsrStorage::with_pattern(const Context& target) const {
  CsrStorage copy = *this;
  copy.context = target;
  copy.offsets = copy_to(target, context, offsets.data(), (rows + 1) * view().offsets.entry_bytes());
  copy.indices = copy_to(target, context, indices.data(), nonzeros * Index{sizeof(Column)});
  copy.values = {};
  return copy;
}

CsrStorage CsrStorage::clone(const Context& target) const {
  CsrStorage copy = with_pattern(target).with_values(format);
  copy_between(*device_of(target), copy.values.data(), *device_of(context), values.data(),
               nonzeros * bytes_of(format));
  return copy;
}

CsrStorage CsrStorage::with_lengths(const Context& context, Index columns, const Array<Index>& lengths) {
  const Index rows = lengths.size() - 1;
  const Index nonzeros = arch::prefix_sums(context, lengths);
  const IndexArray offsets = arch::narrowed(context, lengths, nonzeros);
  return {context,  Format::float64, rows,           columns,
          nonzeros, offsets.wide,    offsets.buffer, Buffer(context, nonzeros, sizeof(Column))};
}

CsrStorage CsrStorage::with_values(Format value_format, Index per_entry) const {
  CsrStorage twin = *this;
  twin.format = value_format;
  twin.values = Buffer(context, nonzeros * per_entry, bytes_of(value_format));
  return twin;
}

CsrStorage CsrStorage::in_format(Format value_format) const {
  if (value_format == format) return *this;
  CsrStorage twin = with_values(value_format);
  arch::copy(context, twin.value_view(), value_view());
  return twin;
}

Index CsrStorage::offset(Index row) const {
  return wide_offsets ? Array<std::int64_t>(context, offsets, rows + 1).get(row)
                      : Array<std::int32_t>(context, offsets, rows + 1).get(row);
}

Index CsrStorage::row_of(Index place) const {
  const auto numbers = std::views::iota(Index{0}, rows);
  return *std::ranges::partition_point(numbers, [&](Index row) { return offset(row + 1) <= place; });
}

Index CsrStorage::find(Index row, Index column) const {
  const Index begin = offset(row);
  const auto own =
      Array<Column>(context, indices.from(begin * Index{sizeof(Column)}), offset(row + 1) - begin)
          .to_vector();
  const auto found = std::ranges::lower_bound(own, column);
  return found != own.end() && *found == column ? begin + (found - own.begin()) : -1;
}

void check_sparse_shape(const char* operation, Index rows, Index columns) {
  if (rows < 0 || columns < 0 || rows > max_columns || columns > max_columns) {
    fail("{}: a sparse matrix cannot be {} x {}; each side lies between 0 and {}", operation, rows, columns,
         max_columns);
  }
}

}  // namespace lafem::detail
