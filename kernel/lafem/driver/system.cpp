#include <lafem/arch/analysis/row_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/system.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/precond/direct/local_pivots.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/solver/option_traits.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

std::shared_ptr<const Operator> checked(const std::shared_ptr<const Operator>& a,
                                        const SolveOptions& options) {
  check_options(*a, options);
  return a;
}

/// Collects all facts but the floating parts and the empty column, which System::analyse() adds.
MatrixFacts facts_of(const ScaledMatrix& matrix, const Constraints& constraints) {
  const SurveyedMatrix& a = *matrix.working;
  const arch::RowSurvey& survey = a.survey;
  MatrixFacts facts{.rows = a.rows(),
                    .nonzeros = a.nonzeros,
                    .is_complex = is_complex_format(matrix.wide),
                    .identity_rows = constraints.identity_rows,
                    .penalty_rows = constraints.penalty_rows,
                    .symmetric = matrix.symmetric,
                    .hermitian = matrix.hermitian,
                    .one_sign = !survey.zero_diagonal.found() && !survey.not_positive.found(),
                    .row_spread = larger(survey.spread(), 1.0),
                    .sum_over_diagonal = survey.sum_over_diagonal.value(),
                    .diffusive = a.is_diffusive(),
                    .block_size = matrix.nodes.size,
                    .node_order = matrix.nodes.order,
                    .empty_rows = constraints.empty_rows};
  if (!a.has_entries()) return facts;
  const SplitBlocks& entries = a.matrix.stored();
  facts.longest_row = survey.longest_row;
  if (a.has_long_rows()) facts.long_rows = count_long_rows(entries, a.usual_length());
  if (!facts.hermitian && !facts.symmetric) facts.convection = convection_of(a.matrix.split());
  if (facts.one_sign) return facts;

  // The constraint rows have been given a positive diagonal, if any other row has one.
  const auto [zeros, positive, negative] = count_signs(entries, a.inverse_diagonal);
  const Index prescribed = constraints.count();
  const bool has_positive = positive > 0;
  const auto [rarer, commoner] =
      std::minmax({positive - (has_positive ? prescribed : 0), negative - (has_positive ? 0 : prescribed)});
  if (commoner > 0 && rarer + zeros > 0) facts.field_rows = {commoner, rarer + zeros};
  return facts;
}

std::optional<WorkVector> weights_for(const SurveyedMatrix& a) {
  if (!a.has_diagonal || a.is_well_scaled()) return std::nullopt;
  if (a.has_telling_diagonal()) return a.inverse_diagonal;
  if (!a.has_entries()) return std::nullopt;
  WorkVector weights(a.context, a.inverse_diagonal.size, a.inverse_diagonal.format);
  with_type(WideTypes{}, weights.format, [&]<class W>(W) {
    for_each(a.context, weights.size,
             arch::SumRow<W>{a.matrix.stored().view(), static_cast<W*>(weights.data)});
  });
  return weights;
}

}  // namespace

System::System(const std::shared_ptr<const Operator>& a, const SolveOptions& options)
    : System(a, options, {*checked(a, options), options}) {}

System System::in_users_order(const std::shared_ptr<const Operator>& a, const SolveOptions& options) {
  return {checked(a, options), options, Renumbering{}};
}

System::System(const std::shared_ptr<const Operator>& a, const SolveOptions& options, Renumbering order)
    : ScaledMatrix(order(a), options, {std::make_shared<Constraints>(), true}),
      renumbering_(std::move(order)) {
  users_order = renumbering_.users_order;
  if (options.preconditioner_matrix)
    separate_.emplace(Containers::body(*options.preconditioner_matrix), options,
                      Reduction{reduction.constraints, false});
  check_matrix_for(options.preconditioner, *preconditioner_matrix().working);
  analyse();
}

bool System::refresh(const std::shared_ptr<const Operator>& a, const SolveOptions& options) {
  const std::optional<AnyOperator>& other = options.preconditioner_matrix;
  if (other.has_value() != separate_.has_value() || (is_renumbered() && !renumbering_.suits(*a)) ||
      !ScaledMatrix::refresh(renumbering_(a)))
    return false;
  if (other && separate_ && !separate_->refresh(Containers::body(*other))) return false;
  analyse();
  return true;
}

/// An operator that shows nothing of itself is taken to have the sign and the sizes of its preconditioning
/// matrix.
void System::analyse() {
  const bool borrows_sizes = separate_ && !working->has_diagonal;
  if (borrows_sizes && preconditioner_matrix().scale != 1) scale_matrix_free(preconditioner_matrix().scale);
  row_weights = weights_for(borrows_sizes ? *preconditioner_matrix().working : *working);
  facts = facts_of(*this, constraints());
  if (is_renumbered() && nodes.size > 1 && nodes.are_adjacent()) facts.node_order = renumbering_.node_order;
  if (separate_) separate_facts_ = facts_of(*separate_, constraints());

  floating_parts = {};
  if (!has_entries() || working->survey.not_finite.found() || filters_null_space()) return;
  const SplitBlocks& a = working->matrix.stored();
  const bool has_whole_nodes = !nodes.are_adjacent() || on_all(context, size % nodes.size == 0);
  floating_parts = {a, has_whole_nodes ? nodes : Nodes{}, assembly_noise()};
  facts.floating_parts = floating_parts.count;
  if (floating_parts.count > 0) facts.floating_row = id_of(floating_parts.translations[0].row);
  if (!hermitian && working->survey.zero_diagonal.found()) facts.empty_column = id_of(find_empty_column(a));
}

Situation System::situation(const SolveOptions& options) const {
  const SurveyedMatrix& source = *preconditioner_matrix().working;
  const bool is_on_gpu = context.backend() == Backend::cuda;
  Situation situation{.facts = separate_ ? separate_facts_ : facts,
                      .has_entries = source.has_entries(),
                      .has_diagonal = source.has_diagonal && !source.survey.zero_diagonal.found(),
                      .has_modes = has_modes(options),
                      .has_fields = !on_all(context, options.fields.empty()) || options.schur_matrix,
                      .ranks = rank_count(context),
                      .iterates_on_gpu = is_on_gpu,
                      .factors_on_gpu = is_on_gpu && LAFEM_HAS_CUDSS != 0 && rank_count(context) == 1,
                      .pivots_on_host = DirectSetup::pivots_on_host(source, options.direct)};
  situation.has_local_null_vectors = options.gradient.has_value();
  situation.facts.hermitian = situation.facts.hermitian && facts.hermitian;
  situation.facts.symmetric = situation.facts.symmetric && facts.symmetric;
  situation.facts.one_sign = situation.facts.one_sign && facts.one_sign;
  return situation;
}

Choice System::choose_plans(const SolveOptions& options, Situation& known) const {
  known = situation(options);
  const bool may_probe = !known.iterates_on_gpu && options.preconditioner == Preconditioner::automatic &&
                         !options.user_preconditioner;
  const auto probe = [&] {
    SurveyedMatrix& source = *preconditioner_matrix().working;
    known.softness = mean_inverse_eigenvalue(*source.matrix.in(Precision::full), source.inverse_diagonal);
  };
  if (may_probe && known.may_be_solid()) probe();
  Choice choice = choose(known, options);
  if (!choice.hangs_on_extent || rows.total() == 0) return choice;
  look_closer(known);
  choice = choose(known, options);
  const bool is_high_order = known.may_be_definite() && known.facts.block_size == 1 &&
                             !known.facts.diffusive && !known.has_local_null_vectors;
  if (!may_probe || !is_high_order || choice.plans[0].preconditioner != Preconditioner::direct) return choice;
  probe();
  return choose(known, options);
}

void System::look_closer(Situation& known) const {
  const SurveyedMatrix& source = *preconditioner_matrix().working;
  known.extent = extent_of(source.matrix.stored(), source.usual_length());
  if (!known.has_local_null_vectors && !known.facts.diffusive && known.facts.block_size == 1)
    known.has_local_null_vectors =
        !on_all(context, !has_tiny_local_pivots(source.matrix.csr().on_host().view()));
}

const SplitBlocks& System::users_entries() const {
  if (!entries) fail("solve: the operator is matrix-free");
  return *entries;
}

std::shared_ptr<const Operator> System::product(Precision precision) const {
  const std::shared_ptr<const Operator> a = working->matrix.in(precision);
  return has_entries() ? filtered(a, filter, vectors(precision))
                       : a;  // a matrix-free one is filtered already
}

std::shared_ptr<const Operator> System::stored_product() const {
  return filtered(product_with(working->matrix.stored()), filter, wide);
}

bool System::filters_null_space() const {
  return !std::ranges::all_of(Containers::steps(filter), &FilterStep::constrains_matrices);
}

}  // namespace lafem::detail
