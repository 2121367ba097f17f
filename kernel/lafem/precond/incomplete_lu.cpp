#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/precond/incomplete_lu.hpp>
#include <lafem/precond/setup.hpp>

namespace lafem::detail {

IncompleteLu::IncompleteLu(CsrStorage factors, Array<Index> diagonals, Side rows, Side columns)
    : ApproximateInverse(factors.context, factors.rows, factors.format),
      factors_(std::move(factors)),
      diagonals_(std::move(diagonals)),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      lower_(context, {factors_.view(), diagonals_, false}),
      upper_(context, {factors_.view(), diagonals_, true}),
      y_(context, size, format) {}

void IncompleteLu::eliminate(const CsrStorage& a) {
  arch::copy(context, factors_.value_view(), a.value_view());
  const auto bad = collect<FirstIndex>(context, [&](FirstIndex* row) {
    with_type(WideTypes{}, format, [&]<class W>(W) { lower_.run(context, EliminateRow<W>{row}); });
  });
  if (bad.found())
    throw Unusable{SolveStatus::zero_diagonal, bad.value,
                   "has a zero diagonal after elimination, which ILU(0) cannot invert"};
}

void IncompleteLu::apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const {
  with_type(WideTypes{}, format, [&]<class W>(W) {
    for (int j = 0; j < z.count; ++j) {
      lower_.run(queue, SubstituteRow<W>{static_cast<W*>(r[j].data), static_cast<W*>(y_.data), rows_.order,
                                         rows_.scales});
      upper_.run(queue, SubstituteRow<W>{static_cast<W*>(z[j].data), static_cast<W*>(y_.data), columns_.order,
                                         columns_.scales});
    }
  });
  if (!queue.has_halted())
    queue.device.count({2 * Index{z.count}, 2 * z.count * factors_.nonzeros,
                        z.count * (factors_.view().bytes() + 4 * z.bytes())});
  sum_dot(queue, dot, r, z);
}

std::shared_ptr<IncompleteLu> IncompleteLu::on_pattern_of(const CsrStorage& a) {
  const Array<Index> diagonals(a.context, a.rows);
  const auto missing = collect<FirstIndex>(a.context, [&](FirstIndex* row) {
    for_each(a.context, a.rows, arch::FindDiagonal{a.view(), diagonals, row});
  });
  if (missing.found())
    throw Unusable{SolveStatus::zero_diagonal, missing.value, "stores no diagonal entry, which ILU(0) needs"};
  return std::make_shared<IncompleteLu>(a.with_values(a.format), diagonals);
}

}  // namespace lafem::detail
