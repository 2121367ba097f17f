#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/value_tasks.hpp>

namespace lafem::detail {

CsrStorage Expansion::gather(const Buffer& values, Format format, bool conjugated) const {
  if (places.buffer.data() == nullptr) {
    CsrStorage same = pattern;
    same.values = values;
    same.format = format;
    return same;
  }
  CsrStorage a = pattern.with_values(format);
  with_arithmetic_type(format, [&]<class V>(V) {
    for_each(a.context, a.nonzeros,
             arch::GatherValue<V>{a.values.as<V>(), values.as<V>(), places.view(), conjugated});
  });
  return a;
}

Expansion Expansion::transposed() const {
  const Context& context = pattern.context;
  const Index count = pattern.nonzeros;
  const Groups groups = arch::group_by_key(context, pattern.view().indices, count, pattern.columns);
  Expansion result{{context, pattern.format, pattern.columns, pattern.rows, count, groups.offsets.wide,
                    groups.offsets.buffer, Buffer(context, count, sizeof(Column))},
                   groups.places};

  const Array<Column> row_of_entry(context, count);
  for_each(context, pattern.rows, arch::SpreadRowNumber{pattern.view(), row_of_entry});
  for_each(
      context, count,
      arch::LookUpIndex{
          {result.pattern.columns_to_fill(), false}, {row_of_entry.data(), false}, groups.places.view()});
  if (places.buffer.data() != nullptr) {
    result.places = {context, count, places.wide ? INT64_MAX : 0};
    for_each(context, count, arch::LookUpIndex{result.places.slots(), places.view(), groups.places.view()});
  }
  return result;
}

Array<Column> arch::numbers_up_to(const Context& context, Index count) {
  Array<Column> numbers(context, count);
  for_each(context, count, CountInSteps{{numbers.data(), false}, 1});
  return numbers;
}

CsrStorage arch::even_rows(const Context& context, Index rows, Index columns, Index length, Buffer indices) {
  const IndexArray offsets(context, rows + 1, rows * length);
  for_each(context, rows + 1, CountInSteps{offsets.slots(), length});
  return {context,       Format::float64, rows,           columns,
          rows * length, offsets.wide,    offsets.buffer, std::move(indices)};
}

}  // namespace lafem::detail
