#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/scaled_matrix.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// Row sums within 2^40 of 1 leave float enough range on both sides, and spare a scaled copy of the values.
constexpr int harmless_exponent = 40;

/// Does what the filter's steps do to the own block to the ghosts' columns.
void cut_fixed_couplings(const SplitCsr& a, const Filter& filter) {
  const WorkVector is_free(a.context, a.own.rows, a.own.format);
  arch::fill(a.context, is_free, Factor::of(1));
  for (const auto& step : Containers::steps(filter)) {
    if (step->fixes_unknowns()) step->apply(a.context, is_free, Form::def);
  }
  const WorkVector all = a.halo->extend(is_free);
  arch::scale_entries(a.context, {a.ghost.view()}, all.data, all.range(is_free.size, 0).data);
}

SplitCsr constrained(SplitCsr a, const Filter& filter) {
  const auto& steps = Containers::steps(filter);
  if (std::ranges::any_of(steps, &FilterStep::constrains_matrices)) a = scaled_copy(a, {1, 0});
  for (const auto& step : steps) step->constrain(a.own.view());
  if (a.halo && std::ranges::any_of(steps, &FilterStep::fixes_unknowns)) cut_fixed_couplings(a, filter);
  return a;
}

double scale_for(const SurveyedMatrix& a) {
  if (!a.has_diagonal || a.rows() == 0) return 1;
  const int exponent = a.survey.largest_sum.bits > 0 ? std::ilogb(a.survey.largest_sum.value()) : 0;
  return std::ldexp(a.survey.not_negative.found() ? 1.0 : -1.0,
                    std::abs(exponent) > harmless_exponent ? -std::clamp(exponent, -1020, 1020) : 0);
}

}  // namespace

ScaledMatrix::ScaledMatrix(const std::shared_ptr<const Operator>& a, const SolveOptions& options)
    : MatrixTraits{a->format},
      context(a->context),
      size(a->rows),
      rows(context, size),
      wide(wide_format(format)),
      filter(options.filter) {
  if (const auto* const blocked = dynamic_cast<const BlockCsrOperator*>(a.get())) block_size = blocked->side;
  if (const auto* const split = dynamic_cast<const SplitOperator*>(a.get()))
    std::tie(block_size, ids_) = std::tie(split->block_size, split->row_ids);
  if (options.block_size > 0) block_size = options.block_size;
  if (size % block_size != 0 && options.preconditioner != Preconditioner::block_jacobi)
    fail("solve: blocks of {} do not divide {} rows", block_size, size);
  take_values(a, split_entries(*a));
  hermitian = looks_hermitian();
}

bool ScaledMatrix::refresh(const std::shared_ptr<const Operator>& a) {
  if (a->context != context || !on_all(context, a->rows == size && a->columns == size)) return false;
  const std::optional<SplitCsr> values = split_entries(*a);
  if (values.has_value() != entries.has_value()) return false;
  if (values && entries && !on_all(context, have_one_pattern(*values, *entries))) return false;
  const bool had_diagonal = working->has_diagonal;
  take_values(a, values);
  return looks_hermitian() == hermitian && working->has_diagonal == had_diagonal;
}

void ScaledMatrix::take_values(const std::shared_ptr<const Operator>& a,
                               const std::optional<SplitCsr>& values) {
  if (values) given = std::make_shared<SplitOperator>(entries.emplace(values->in_format(wide)));
  else given = in_any_precision(a);
  const WorkingMatrix unscaled = entries ? WorkingMatrix(constrained(*entries, filter), false)
                                         : WorkingMatrix(filtered(given, filter, wide));
  if (working) working->set_values(unscaled);
  else working = std::make_shared<SurveyedMatrix>(unscaled);

  scale = scale_for(*working);
  if (scale == 1) return;
  if (entries) working->set_values(scaled_copy(unscaled.split(), {scale, 0}));
  else scale_matrix_free(scale);
}

void ScaledMatrix::scale_matrix_free(double factor) {
  scale = factor;
  working->set_values(WorkingMatrix(filtered(scaled(given, {scale, 0}), filter, wide)));
}

Index ScaledMatrix::id_of(Index row) const {
  if (row < 0) return row;
  return broadcast(context, ids_ && rows.owns(row) ? (*ids_)[row - rows.first()] : row, rows.owner(row));
}

void ScaledMatrix::require_sound_rows(std::string_view name) const {
  const arch::RowSurvey& survey = working->survey;
  if (survey.not_finite.found())
    throw Unusable{SolveStatus::not_finite, survey.not_finite.value,
                   fmt::format("of the {} holds NaN or Inf", name)};
  if (survey.empty.found())
    throw Unusable{SolveStatus::singular, survey.empty.value,
                   fmt::format("is empty, so the {} is singular", name)};
}

/// Whether <u, A v> = <A u, v> for random u and v, to the accuracy of entries given in single precision.
bool ScaledMatrix::looks_hermitian() const {
  const WorkColumns probes(context, size, wide, 2);
  const WorkColumns images(context, size, wide, 2);
  for (int j = 0; j < 2; ++j) {
    arch::fill_random(context, probes[j], j + 1);
    apply_filter(context, filter, probes[j], Form::cor);
  }
  (entries ? std::make_shared<SplitOperator>(working->matrix.split()) : given)
      ->multiply(context, product_of(images, probes));
  // Both are sums of terms with random signs, so their own size is about that of an image's norm.
  return magnitude(dot_of(context, probes[0], images[1]) - dot_of(context, images[0], probes[1])) <=
         1e-6 * norm_of(context, images[0]);
}

}  // namespace lafem::detail
