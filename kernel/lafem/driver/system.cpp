#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/option_checks.hpp>
#include <lafem/driver/system.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

bool have_one_pattern(const CsrStorage& a, const CsrStorage& b) {
  if (a.nonzeros != b.nonzeros) return false;
  if (a.offsets.data() == b.offsets.data() && a.indices.data() == b.indices.data()) return true;
  return !collect<FirstIndex>(a.context, [&](FirstIndex* differs) {
            for_each(a.context, a.rows + 1, arch::CompareIndex{a.view().offsets, b.view().offsets, differs});
            for_each(a.context, a.nonzeros,
                     arch::CompareIndex{{a.indices.data(), false}, {b.indices.data(), false}, differs});
          }).found();
}

bool have_one_pattern(const SplitCsr& a, const SplitCsr& b) {
  return have_one_pattern(a.own, b.own) &&
         (!a.halo ||
          (a.halo->numbering.ghosts == b.halo->numbering.ghosts && have_one_pattern(a.ghost, b.ghost)));
}

SplitCsr scaled_copy(const SplitCsr& whole, double factor) {
  return whole.changed([&](const CsrStorage& a) {
    CsrStorage copy = a.with_values(a.format);
    arch::scale(Queue::own_kernels(*device_of(a.context)), copy.value_view(), a.value_view(),
                Factor::of(factor));
    return copy;
  });
}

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

}  // namespace

System::System(const std::shared_ptr<const Operator>& a, const SolveOptions& options)
    : context(a->context),
      size(a->rows),
      rows(context, size),
      format(a->format),
      wide(wide_format(format)),
      filter(options.filter) {
  if (a->rows != a->columns) fail("solve: the matrix is {} x {}, not square", a->rows, a->columns);
  check_numbers(options);
  check_multigrid(options.multigrid, size);
  check_filter(context, filter, {nullptr, size, wide}, Form::sol);
  check_agreement(context, options);
  const std::optional<SplitCsr> entries = split_entries(*a);
  check_preconditioner(*a, !entries, options);

  const auto* const blocked = dynamic_cast<const BlockCsrOperator*>(a.get());
  if (blocked != nullptr) block_size = blocked->side;
  if (const auto* const split = dynamic_cast<const SplitOperator*>(a.get()))
    std::tie(block_size, ids_) = std::tie(split->block_size, split->row_ids);
  if (options.block_size > 0) block_size = options.block_size;
  if (size % block_size != 0 && options.preconditioner != Preconditioner::block_jacobi)
    fail("solve: blocks of {} do not divide {} rows", block_size, size);
  if (entries) take_values(*entries);
  else given_ = widened(a);
  hermitian = looks_hermitian();
}

bool System::refresh(const std::shared_ptr<const Operator>& a) {
  if (!entries_ || a->context != context || !on_all(context, a->rows == size && a->columns == size))
    return false;
  const std::optional<SplitCsr> entries = split_entries(*a);
  if (!entries || !on_all(context, have_one_pattern(*entries, *entries_))) return false;
  take_values(*entries);
  return looks_hermitian() == hermitian;
}

Index System::id_of(Index row) const {
  return broadcast(context, ids_ && rows.owns(row) ? (*ids_)[row - rows.first()] : row, rows.owner(row));
}

void System::take_values(const SplitCsr& entries) {
  SplitCsr a = entries_.emplace(entries.in_format(wide));
  given_ = std::make_shared<SplitOperator>(a);
  const auto& steps = Containers::steps(filter);
  if (std::ranges::any_of(steps, &FilterStep::constrains_matrices)) a = scaled_copy(a, 1);
  for (const auto& step : steps) step->constrain(a.own.view());
  if (a.halo && std::ranges::any_of(steps, &FilterStep::fixes_unknowns)) cut_fixed_couplings(a, filter);
  if (working) working->set_values(a);
  else working = std::make_shared<SurveyedMatrix>(a, false);

  const arch::RowSurvey& survey = working->survey;
  const int exponent = survey.largest_sum.bits > 0 ? std::ilogb(survey.largest_sum.value()) : 0;
  scale = std::ldexp(rows.total() > 0 && !survey.not_negative.found() ? -1.0 : 1.0,
                     std::abs(exponent) > 40 ? -std::clamp(exponent, -1020, 1020) : 0);
  if (scale != 1) working->set_values(scaled_copy(a, scale));
}

/// Whether <u, A v> = <A u, v> for random u and v, to the accuracy of entries given in single precision.
bool System::looks_hermitian() const {
  const WorkColumns probes(context, size, wide, 2);
  const WorkColumns images(context, size, wide, 2);
  for (int j = 0; j < 2; ++j) {
    arch::fill_random(context, probes[j], j + 1);
    apply_filter(context, filter, probes[j], Form::cor);
  }
  (working ? std::make_shared<SplitOperator>(working->matrix.split()) : given_)
      ->multiply(context, product_of(images, probes));
  // Both are sums of terms with random signs, so their own size is about that of an image's norm.
  return magnitude(dot_of(context, probes[0], images[1]) - dot_of(context, images[0], probes[1])) <=
         1e-6 * norm_of(context, images[0]);
}

std::shared_ptr<const Operator> System::product(Precision precision) const {
  return filtered(working ? working->matrix.in(precision) : given_, filter, vectors(precision));
}

double System::true_residual(const VectorView& r, const VectorView& x, double x_norm, const VectorView& b,
                             double aim) const {
  const auto filtered_norm = [&] {
    apply_filter(context, filter, r, Form::def);
    return norm_of(context, r);
  };
  if (x_norm == 0 && working && !working->survey.not_finite.found()) arch::copy(context, r, b);
  else given_->multiply(context, Product::residual(r, x, b));
  const double norm = filtered_norm();
  const double rounding =
      working ? 0x1p-53 * working->survey.largest_sum.value() / std::abs(scale) * x_norm : 0;
  if (!entries_ || !(rounding > 0.01 * std::max(norm, aim))) return norm;

  // Here the residual's own rounding matters, and corrections would learn to cancel it, not the error. So
  // they get the exact residual.
  const void* const ghosts = entries_->halo ? entries_->halo->fetch(context, {r, x}, [] {}) : nullptr;
  arch::exact_residual(context, r, entries_->own.view(), x, b, entries_->ghost.view(), ghosts);
  return std::max(norm, filtered_norm());
}

}  // namespace lafem::detail
