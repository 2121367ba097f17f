#include <lafem/analysis/census.hpp>
#include <lafem/analysis/constraints.hpp>
#include <lafem/arch/analysis/constraint_tasks.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/global/split_algebra.hpp>

#include <cmath>
#include <limits>

namespace lafem::detail {
namespace {

/// Writes each row's kind, and returns the survey of all ranks, whose indices name no particular row.
arch::ConstraintSurvey classify(const SplitBlocks& a, const WorkVector& inverse_diagonal,
                                const Filter& filter, const Array<Column>& kinds) {
  const WorkVector inverses = a.with_ghosts(inverse_diagonal);
  const WorkVector is_unfixed(a.context, filter.empty() ? 0 : a.own.rows, a.own.format);
  arch::fill(a.context, is_unfixed, Factor::of(1));
  apply_filter(a.context, filter, is_unfixed, Form::def);
  const auto own = collect<arch::ConstraintSurvey>(a.context, [&](arch::ConstraintSurvey* survey) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(a.context, a.own.rows,
               arch::ClassifyRow<W>{a.view(), static_cast<const W*>(inverses.data),
                                    filter.empty() ? nullptr : static_cast<const W*>(is_unfixed.data), kinds,
                                    survey});
    });
  });
  arch::ConstraintSurvey all;
  for (const arch::ConstraintSurvey& part : all_gather(a.context, own)) all.add(part);
  return all;
}

}  // namespace

Constraints::Constraints(const SplitBlocks& a, const WorkVector& inverse_diagonal,
                         const arch::RowSurvey& survey, const Filter& filter) {
  if (survey.not_finite.found() || (!survey.dominant.found() && !survey.empty.found()) ||
      !std::ranges::all_of(Containers::steps(filter), &FilterStep::fixes_unknowns))
    return;
  const Context& context = a.context;
  const Index n = a.own.rows;
  const Array<Column> first_kinds(context, n);
  const arch::ConstraintSurvey found = classify(a, inverse_diagonal, filter, first_kinds);
  const bool has_equations = found.equation.found();
  if (!found.constraint.found() || (!has_equations && !survey.empty.found())) return;

  const Array<Column> all_first_kinds = a.with_ghosts(first_kinds);
  const Array<Column> kinds(context, n);
  const Array<Index> is_listed(context, n + 1);
  const auto empty = collect<FirstIndex>(context, [&](FirstIndex* first) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(context, n,
               arch::ListConstraint<W>{a.view(), static_cast<const W*>(inverse_diagonal.data),
                                       all_first_kinds, !has_equations, kinds, is_listed, first});
    });
  });
  const auto counts = count_labels(a, kinds);
  identity_rows = counts[arch::identity_row];
  penalty_rows = counts[arch::penalty_row];
  empty_rows = counts[arch::empty_row];
  first_empty_row = first_of_all(a, empty);
  coupling = penalty_rows > 0 ? found.coupling.value() : 0;
  kinds_ = a.with_ghosts(kinds);
  rows_ = flagged_rows(context, is_listed);
  values_ = {context, rows_.size()};
  if (found.largest_diagonal.bits > 0)
    diagonal_ = (found.positive_equation.found() ? 1 : -1) * found.largest_diagonal.value();
}

SplitBlocks Constraints::cut_from(const SplitBlocks& a) const {
  SplitBlocks cut = a.scaled_copy({1, 0});
  if (empty_rows > 0) {  // they may store no diagonal entry
    const CsrStorage identity = arch::identity_matrix(a.own.context, a.own.format, a.own.rows);
    cut.own = arch::matrix_sum(cut.own.expanded(), arch::zeros_like(identity, identity.format));
  }
  with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
    for_each(a.context, a.own.rows, arch::DecoupleConstraint<W>{cut.view(), kinds_, diagonal_});
  });
  return cut;
}

/// Penalty rows are coupled among themselves, and each Jacobi sweep over them gains the factor `coupling`.
void Constraints::impose(const SplitBlocks& a, const VectorView& x, const VectorView& b) const {
  constexpr int wanted_bits = std::numeric_limits<double>::digits;
  const int sweeps = coupling > 0 ? static_cast<int>(std::ceil(-wanted_bits / std::log2(coupling))) : 1;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const void* const ghosts = a.ghosts_of(x);
    with_type(WideTypes{}, x.format, [&]<class W>(W) {
      auto* const values = values_.buffer().as<W>();
      for_each(
          a.context, rows_.size(),
          arch::SolveConstraint<W>{a.view(), rows_, kinds_, static_cast<const W*>(x.data),
                                   static_cast<const W*>(ghosts), static_cast<const W*>(b.data), values});
      for_each(a.context, rows_.size(), arch::SetConstrained<W>{rows_, values, static_cast<W*>(x.data)});
    });
  }
}

void Constraints::clear(const Queue& queue, const VectorView& v) const {
  with_type(ArithmeticTypes{}, v.format, [&]<class V>(V) {
    for_each(queue, rows_.size(), arch::SetConstrained<V>{rows_, nullptr, static_cast<V*>(v.data)});
  });
}

Index Constraints::find_violated(const SplitBlocks& a, const VectorView& r, double bound) const {
  return first_of_all(
      a, collect<FirstIndex>(a.context, [&](FirstIndex* violated) {
        with_type(WideTypes{}, r.format, [&]<class W>(W) {
          for_each(a.context, rows_.size(),
                   arch::CheckEmptyRow<W>{rows_, kinds_, static_cast<const W*>(r.data), bound, violated});
        });
      }));
}

}  // namespace lafem::detail
