#include <lafem/analysis/equilibration.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/scaled_matrix.hpp>
#include <lafem/solver/option_traits.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// Row sums within 2^40 of 1 leave float enough range on both sides, and spare a scaled copy of the values.
constexpr int harmless_exponent = 40;

/// Does what the filter's steps do to the own block to the ghosts' columns.
void cut_fixed_couplings(const SplitBlocks& a, const Filter& filter) {
  const WorkVector is_free(a.context, a.own.rows, a.own.format);
  arch::fill(a.context, is_free, Factor::of(1));
  for (const auto& step : Containers::steps(filter)) {
    if (step->fixes_unknowns()) step->apply(a.context, is_free, Form::def);
  }
  const WorkVector all = a.halo->extend(is_free);
  arch::scale_entries(a.context, {a.ghost.view()}, all.data, all.range(is_free.size, 0).data);
}

SplitBlocks constrained(SplitBlocks a, const Filter& filter) {
  const auto& steps = Containers::steps(filter);
  if (std::ranges::any_of(steps, &FilterStep::constrains_matrices)) a = a.scaled_copy({1, 0});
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

/// Entries may have been given in single precision, and a Krylov method bears that much.
constexpr double harmless_asymmetry = 1e-6;

/// Doubles that bring the rows and columns to like size; none if they are so already.
std::optional<WorkVector> symmetric_scales(const SurveyedMatrix& a) {
  if (a.is_well_scaled() || a.survey.not_finite.found()) return std::nullopt;
  if (a.has_entries() && !a.has_telling_diagonal())
    return Equilibration(a.matrix.split(), harmless_asymmetry).rows;
  return arch::unit_diagonal_scales(a.context, a.inverse_diagonal);
}

}  // namespace

ScaledMatrix::ScaledMatrix(const std::shared_ptr<const Operator>& a, const SolveOptions& options,
                           Reduction how)
    : MatrixTraits{.format = a->format, .on_stage = options.setup_progress},
      context(a->context),
      size(a->rows),
      rows(context, size),
      wide(wide_format(format)),
      filter(options.filter),
      reduction(std::move(how)) {
  if (const auto* const blocked = dynamic_cast<const BlockCsrOperator*>(a.get())) nodes.size = blocked->side;
  if (const auto* const split = dynamic_cast<const SplitOperator*>(a.get()))
    std::tie(nodes.size, ids_) = std::tie(split->block_size, split->row_ids);
  const int dimensions = solid_dimensions(options);
  if (dimensions > 0) nodes.size = dimensions;
  if (options.block_size > 0) nodes.size = options.block_size;
  if (size % nodes.size != 0 && options.preconditioner != Preconditioner::block_jacobi)
    fail("solve: blocks of {} do not divide {} rows", nodes.size, size);
  announce("reading the matrix");
  take_values(a, block_entries(*a));
  judge_symmetry();
  if (entries && nodes.size == 1 && options.block_size == 0)
    nodes = find_nodes(working->matrix.split(), working->is_diffusive());
  if (entries && dimensions == nodes.size && entries->own.is_scalar())
    nodes = order_of_nodes(working->matrix.split(), dimensions);
  if (nodes.size > 1 && nodes.are_adjacent() && size % nodes.size == 0)
    working->matrix.set_block_size(nodes.size);
}

bool ScaledMatrix::refresh(const std::shared_ptr<const Operator>& a) {
  if (a->context != context || !on_all(context, a->rows == size && a->columns == size)) return false;
  const std::optional<SplitBlocks> values = block_entries(*a);
  if (values.has_value() != entries.has_value()) return false;
  if (values && entries && !on_all(context, have_one_pattern(*values, *entries))) return false;
  const auto kind = [&] {
    return std::tuple(hermitian, working->has_diagonal, working->matrix.stored().own.nonzeros);
  };
  const auto before = kind();
  take_values(a, values);
  judge_symmetry();
  return on_all(context, kind() == before);
}

void ScaledMatrix::take_values(const std::shared_ptr<const Operator>& a,
                               const std::optional<SplitBlocks>& values) {
  if (values) given = product_with(entries.emplace(values->in_format(wide)));
  else given = in_any_precision(a);
  const WorkingMatrix unscaled = entries ? WorkingMatrix(constrained(*entries, filter), false)
                                         : WorkingMatrix(filtered(given, filter, wide));
  if (working) working->set_values(unscaled);
  else working = std::make_shared<SurveyedMatrix>(unscaled);

  if (const auto& [constraints, finds_them] = reduction; entries && constraints) {
    if (finds_them) *constraints = {unscaled.stored(), working->inverse_diagonal, working->survey, filter};
    if (constraints->any()) working->set_values(constraints->cut_from(unscaled.stored()));
  }
  scale = scale_for(*working);
  if (scale == 1) return;
  if (entries) working->set_values(working->matrix.stored().scaled_copy({scale, 0}));
  else scale_matrix_free(scale);
}

void ScaledMatrix::scale_matrix_free(double factor) {
  scale = factor;
  working->set_values(WorkingMatrix(filtered(scaled(given, {scale, 0}), filter, wide)));
}

Index ScaledMatrix::id_of(Index row) const {
  if (row < 0) return row;
  if (!rows.owns(row)) return broadcast(context, row, rows.owner(row));
  const Index own =
      users_order.rows.size() > 0 ? users_order.rows.get(row - rows.first()) : row - rows.first();
  return broadcast(context, ids_ ? (*ids_)[own] : rows.first() + own, rows.owner(row));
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

void ScaledMatrix::judge_symmetry() {
  const auto a = entries ? product_with(working->matrix.stored()) : given;
  const Symmetries found = symmetry_of(*a, symmetric_scales(*working), harmless_asymmetry, filter);
  symmetric = found.symmetric;
  hermitian = found.hermitian;
}

}  // namespace lafem::detail
