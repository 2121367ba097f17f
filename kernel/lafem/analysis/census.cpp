#include <lafem/analysis/census.hpp>
#include <lafem/arch/analysis/row_tasks.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/sparse/index_lists.hpp>

namespace lafem::detail {

std::array<Index, 4> count_labels(const SplitBlocks& a, const Array<Column>& labels) {
  const auto own = collect<arch::LabelCounts>(a.context, [&](arch::LabelCounts* counts) {
    for_each(a.context, divide_up(a.own.rows, arch::CountLabels::stretch),
             arch::CountLabels{labels, a.own.rows, counts});
  });
  std::array<Index, arch::LabelCounts::labels> sums{};
  for (const arch::LabelCounts& part : all_gather(a.context, own))
    std::ranges::transform(sums, part.of, sums.begin(), std::plus{});
  return sums;
}

Index first_of_all(const SplitBlocks& a, const FirstIndex& own) {
  const Index global = own.found() ? a.rows.first() + own.value : FirstIndex::none;
  return FirstIndex{std::ranges::min(all_gather(a.context, global))}.or_minus_one();
}

Array<Column> flagged_rows(const Context& context, const Array<Index>& flags) {
  arch::prefix_sums(context, flags);
  return arch::filled_rows(context, {flags.data(), true}, flags.size() - 1);
}

DiagonalSigns count_signs(const SplitBlocks& a, const VectorView& inverse_diagonal) {
  const Array<Column> signs(a.context, a.own.rows);
  with_type(WideTypes{}, inverse_diagonal.format, [&]<class W>(W) {
    for_each(a.context, a.own.rows,
             arch::LabelDiagonal<W>{static_cast<const W*>(inverse_diagonal.data), signs});
  });
  const auto counts = count_labels(a, signs);
  return {counts[arch::zero_sign], counts[arch::positive_sign], counts[arch::negative_sign]};
}

Index count_long_rows(const SplitBlocks& a, Index usual_length) {
  const Array<Column> is_long(a.context, a.own.rows);
  for_each(a.context, a.own.rows, arch::LabelLongRow{a.view(), usual_length, is_long});
  return count_labels(a, is_long)[1];
}

Index find_empty_column(const SplitBlocks& a) {
  const Context& context = a.context;
  const auto marks = Array<int>::filled(context, a.own.columns + a.ghost.columns);
  with_type(WideTypes{}, a.own.format,
            [&]<class W>(W) { for_each(context, a.own.rows, arch::MarkColumns<W>{a.view(), marks}); });
  const VectorView all{marks.data(), marks.size(), Format::float32};
  const VectorView own = all.range(0, a.own.columns);
  if (a.halo) {
    const auto theirs = [&](const VectorView& terms) {
      arch::copy(context, terms, all.range(own.size, terms.size));
    };
    a.halo->add_back(context, own, theirs, [] {});
  }
  const Cell least = device_of(context)->wait_for(
      [&](Cell* result) { run<arch::FindExtreme<-1>>(context, Index{0}, own, result); });
  return least.re == 0 ? static_cast<Index>(least.im) : -1;
}

}  // namespace lafem::detail
