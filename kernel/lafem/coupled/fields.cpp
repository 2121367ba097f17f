#include <lafem/analysis/locality.hpp>
#include <lafem/arch/coupled/field_tasks.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/coupled/fields.hpp>
#include <lafem/precond/option_checks.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

Array<Column> fields_by_sign(const SurveyedMatrix& a) {
  const auto [zeros, positive, negative] = count_signs(a.matrix.stored(), a.inverse_diagonal);
  Array<Column> fields(a.context, a.inverse_diagonal.size);
  with_type(
      WideTypes{}, a.inverse_diagonal.format, [&, sign = positive >= negative ? 1.0 : -1.0]<class W>(W) {
        for_each(a.context, fields.size(),
                 arch::LabelMultiplier<W>{static_cast<const W*>(a.inverse_diagonal.data), sign, fields});
      });
  return fields;
}

/// Numbers that no row has are left out. Fields with mostly zeros on the diagonal become one, the last.
Array<Column> fields_by_number(const SurveyedMatrix& a, const std::vector<int>& numbers) {
  std::vector<double> inverses(a.inverse_diagonal.bytes() / sizeof(double));
  device_of(a.context)->copy_and_wait(inverses.data(), a.inverse_diagonal.data, a.inverse_diagonal.bytes());
  const std::size_t parts = is_complex_format(a.inverse_diagonal.format) ? 2 : 1;
  std::array<Index, most_fields> rows{};
  std::array<Index, most_fields> zeros{};
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    ++rows[numbers[row]];
    zeros[numbers[row]] += inverses[parts * row] == 0 && inverses[parts * row + parts - 1] == 0 ? 1 : 0;
  }
  std::array<Column, most_fields> field_of{};
  Column next = 0;
  for (int number = 0; number < most_fields; ++number) {
    const Index all = total(a.context, rows[number]);
    field_of[number] = all > 0 && 2 * total(a.context, zeros[number]) <= all ? next++ : -1;
  }
  std::vector<Column> fields(numbers.size());
  std::ranges::transform(numbers, fields.begin(),
                         [&](int number) { return field_of[number] < 0 ? next : field_of[number]; });
  return {a.context, fields};
}

/// Row k of the operand stands for row order(k).
class Reordered final : public UnfusedOperator {
 public:
  Reordered(const SharedOperator& a, const Array<Column>& order)
      : UnfusedOperator(a->context, a->format, a->rows, a->columns, {a}),
        order_(order),
        places_(inverse_order(context, order)) {}

  bool takes(Format vectors) const override { return operands[0]->takes(vectors); }

 private:
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    const Scratch::Loan sorted = scratch.borrow(rows, product.x.format, 2);
    const auto gather = [&](const VectorView& y, const VectorView& x, const Array<Column>& map) {
      arch::gather(queue, y, x, {rows, rows, rows, {map.data(), false}, {}, {}});
    };
    for (int j = 0; j < product.count; ++j) {
      gather(sorted[0], product.only(j).x, order_);
      multiply_by(*operands[0], queue, {sorted[1], sorted[0]}, adjoint);
      gather(product.only(j).y, sorted[1], places_);
    }
  }

  Array<Column> order_;
  Array<Column> places_;
};

}  // namespace

Fields::Fields(const SurveyedMatrix& a, const std::vector<int>& numbers)
    : order_(a.context, a.inverse_diagonal.size) {
  const Context& context = a.context;
  const Index n = order_.size();
  const Array<Column> fields =
      on_all(context, numbers.empty()) ? fields_by_sign(a) : fields_by_number(a, numbers);
  const Array<Column> places(context, n);
  const Array<Index> flags(context, n + 1);
  for (Column field = 0; !on_all(context, starts_.back() == n); ++field) {
    for_each(context, n, arch::FlagField{fields, field, flags});
    const Array<Column> rows = flagged_rows(context, flags);
    for_each(context, rows.size(), arch::PlaceInField{rows, places, order_.data() + starts_.back()});
    starts_.push_back(starts_.back() + rows.size());
    ranges_.emplace_back(context, rows.size());
  }
  fields_ = a.matrix.stored().with_ghosts(fields);
  places_ = a.matrix.stored().with_ghosts(places);
}

Index Fields::first_row_of(const SplitCsr& a, int field) const {
  return first_of_all(a, ranges_[field].own() > 0 ? FirstIndex{order_.get(starts_[field])} : FirstIndex{});
}

/// The entries in other ranks' columns, by the fields' global indices.
GlobalEntries Fields::border_of(const SplitCsr& a, int row_field, int column_field) const {
  if (!a.halo) return {};
  const std::vector<Column> fields = fields_.to_vector();
  const std::vector<Column> places = places_.to_vector();
  const Numbering& columns = a.halo->numbering;
  GlobalEntries border;
  for (const auto& [row, column, value] : entries_of(a.ghost, {a.rows}, columns, 0, a.own.columns)) {
    const Index own = row - a.rows.first();
    const Index ghost = columns.local(column);
    if (fields[own] == row_field && fields[ghost] == column_field && !(value == Cell{}))
      border.push_back({ranges_[row_field].first() + places[own],
                        ranges_[column_field].starts()[a.rows.owner(column)] + places[ghost], value});
  }
  return border;
}

SplitCsr Fields::block(const SplitCsr& a, int row_field, int column_field) const {
  const Context& context = a.own.context;
  const Index rows = ranges_[row_field].own();
  const auto take = [&](Index* lengths, const CsrView& block) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(context, rows,
               arch::TakeFieldRow<W>{a.own.view(), list_of(row_field), fields_, places_, column_field,
                                     lengths, block});
    });
  };
  const Array<Index> lengths(context, rows + 1);
  take(lengths, {});
  const CsrStorage own =
      CsrStorage::with_lengths(context, ranges_[column_field].own(), lengths).with_values(a.own.format);
  take(nullptr, own.view());
  return SplitCsr::assemble(a.context, own, {ranges_[row_field]}, {ranges_[column_field]},
                            border_of(a, row_field, column_field));
}

SharedOperator Fields::in_rows_order(const SharedOperator& by_fields) const {
  return std::make_shared<Reordered>(by_fields, order_);
}

}  // namespace lafem::detail
