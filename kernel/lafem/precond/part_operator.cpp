#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/solver/option_traits.hpp>
#include <lafem/util/fail.hpp>

#include <atomic>

namespace lafem::detail {
namespace {

std::atomic<Index> change_count = 0;

[[noreturn]] void refuse(Preconditioner kind, Index row, std::string_view fault) {
  throw PivotError(fmt::format("{}: {}", to_string(kind), row_text(row, fault)), row);
}

/// Whether such a preconditioner is known to be Hermitian if its matrix is. Incomplete factors are not.
bool keeps_symmetry(const SolveOptions& options) {
  const Preconditioner kind = options.preconditioner;
  const MultigridOptions& cycle = options.multigrid;
  if (!has_cycles(kind)) return !works_in_double(kind);
  return (kind != Preconditioner::field_split || options.method == Method::minres) &&
         cycle.restrictions.empty() && cycle.cycle != Cycle::f && !works_in_double(cycle.smoother) &&
         !works_in_double(cycle.coarse_solver);
}

/// z = M^H r = conj(M^T conj(r)). It uses up r.
void apply_adjoint(const ApproximateInverse& m, Preconditioner kind, const Queue& queue, const ColumnsView& z,
                   const ColumnsView& r) {
  for (int j = 0; j < r.count; ++j) conjugate(queue, r[j], r[j]);
  if (!m.apply_transposed(queue, z, r))
    fail("apply: the preconditioner {} has a transpose only where it is Hermitian", to_string(kind));
  for (int j = 0; j < z.count; ++j) conjugate(queue, z[j], z[j]);
}

}  // namespace

std::shared_ptr<PartOperator> PartOperator::make(const std::shared_ptr<const Operator>& a,
                                                 SolveOptions options, Preconditioner kind, Recipe recipe) {
  options.preconditioner = kind;
  options.user_preconditioner.reset();
  return together(a->context, [&] {
    check_options(*a, options, recipe.has_own_coarse_solver);
    const auto part = std::make_shared<PartOperator>(*a, std::move(options), std::move(recipe));
    part->take_matrix(a);
    if (!part->recipe_.analyses_only) part->set_up();
    else static_cast<DirectSetup&>(*part->setup_).analyse(part->precision_for(a->format));
    return part;
  });
}

std::shared_ptr<PartOperator> PartOperator::with_one_level(const std::shared_ptr<const Operator>& a,
                                                           const SolveOptions& options, Preconditioner kind,
                                                           bool analyses_only) {
  const auto make_setup = [](const ScaledMatrix& matrix, const SolveOptions& settings) {
    return make_one_level_setup(matrix.working, matrix, settings);
  };
  return make(a, options, kind, {.make_setup = make_setup, .analyses_only = analyses_only});
}

PartOperator::PartOperator(const Operator& a, SolveOptions options, Recipe recipe)
    : DerivedOperator(a.context, a.format, a.rows, a.columns),
      options_(std::move(options)),
      recipe_(std::move(recipe)) {}

void PartOperator::refresh(const std::shared_ptr<const Operator>& a) const {
  together(context, [&] {
    common_device("refresh", context, a->context);
    if (a->rows != rows || a->columns != rows)
      fail("refresh: the preconditioner is {0} x {0}, and the matrix {1} x {2}", rows, a->rows, a->columns);
  });
  together(context, [&] {
    take_matrix(a);
    set_up();
  });
}

/// If it throws, the next call starts afresh.
void PartOperator::take_matrix(const std::shared_ptr<const Operator>& a) const {
  ++change_count;
  inverses_.clear();
  source_ = a;
  std::unique_ptr<Setup> setup = std::move(setup_);
  const std::shared_ptr<const Operator>& source =
      options_.preconditioner_matrix ? Containers::body(*options_.preconditioner_matrix) : a;
  if (!setup || !matrix_->refresh(source)) {
    setup = nullptr;
    matrix_ = std::make_unique<ScaledMatrix>(source, options_);
    check_matrix_for(options_.preconditioner, *matrix_->working);
  }
  try {
    matrix_->require_sound_rows("matrix");
  } catch (const Unusable& fault) {
    refuse(options_.preconditioner, matrix_->id_of(fault.row), fault.fault);
  }
  if (setup) setup->refresh();
  setup_ = setup ? std::move(setup) : recipe_.make_setup(*matrix_, options_);
}

void PartOperator::set_up() const {
  ++change_count;
  inverses_.clear();
  const Precision precision = precision_for(format);
  Inverse m;
  try {
    m = setup_->inverse({precision, is_widened_ ? std::vector<Precision>{} : options_.multigrid.precisions});
  } catch (const Unusable& fault) {
    refuse(options_.preconditioner, matrix_->id_of(fault.row), fault.fault);
  }
  report_ = setup_->report();
  for (Index& row : report_.null_pivots) row = matrix_->id_of(row);
  if (!report_.null_pivots.empty() && !options_.direct.allow_singular)
    refuse(options_.preconditioner, report_.null_pivots[0], "has a null pivot, so the matrix is singular");
  if (const auto note = unused_options_note(options_, options_.preconditioner))
    report_.notes.push_back(*note);
  inverses_[precision] = filtered(m, options_.filter);
}

const Setup& PartOperator::setup() const {
  if (!setup_) fail("the preconditioner's latest set-up has failed");
  return *setup_;
}

Precision PartOperator::precision_for(Format vectors) const {
  const Preconditioner kind = options_.preconditioner;
  const SurveyedMatrix& a = *matrix_->working;
  const Precision wanted = options_.precision;
  if (is_widened_ || works_in_double(kind) || wanted == Precision::full) return Precision::full;
  if (kind == Preconditioner::direct)
    return wanted == Precision::mixed && format == matrix_->wide ? Precision::full : Precision::single;
  if (a.exceeds_float()) return Precision::full;
  if (wanted != Precision::mixed) return is_complex_format(format) ? Precision::single : wanted;
  if (!has_cycles(kind)) return vectors == matrix_->wide ? Precision::full : Precision::single;
  if (a.is_small()) return Precision::full;
  return a.is_diffusive() && matrix_->nodes.size == 1 ? Precision::half : Precision::single;
}

ApproximateInverse& PartOperator::inverse_for(Format vectors) const {
  if (inverses_.empty()) fail("apply: the preconditioner is not set up; refresh it first");
  const Precision precision = precision_for(vectors);
  if (!inverses_.contains(precision))
    inverses_.emplace(precision, filtered(setup_->inverse({precision}), options_.filter));
  return *inverses_[precision];
}

bool PartOperator::widen() const {
  const bool is_narrow =
      precision_for(matrix_->wide) != Precision::full || !options_.multigrid.precisions.empty();
  if (inverses_.empty() || is_widened_ || !is_narrow) return false;
  is_widened_ = true;
  set_up();
  return true;
}

bool PartOperator::distrust_estimates() const {
  if (inverses_.empty() || !setup_->distrust_estimates()) return false;
  set_up();
  return true;
}

bool PartOperator::suits_single() const {
  return !inverses_.empty() && options_.preconditioner != Preconditioner::direct &&
         options_.preconditioner != Preconditioner::auxiliary_space && std::abs(matrix_->scale) == 1 &&
         precision_for(single_format(format)) != Precision::full;
}

Index PartOperator::changes() { return change_count; }

bool PartOperator::can_record() const {
  return ranks_of(context) == nullptr && !inverses_.empty() && inverses_.begin()->second->can_record();
}

bool PartOperator::applies_directly(const Product& product) const {
  const Index stride = ColumnsView(product.x).stride();
  return product.is_plain() && matrix_->scale == 1 &&
         inverse_for(product.x.format).format == product.x.format &&
         (product.count == 1 || (product.x_stride == stride && product.y_stride == stride));
}

/// Most preconditioners can take the dot <x, y> in their last kernel.
void PartOperator::multiply(const Queue& queue, const Product& product) const {
  if (queue.has_halted()) return;
  if (!applies_directly(product) || (product.dot != nullptr && product.dot_with != product.x.data))
    return DerivedOperator::multiply(queue, product);
  ApproximateInverse& m = inverse_for(product.x.format);
  m.reserve(product.count);
  m.apply(queue, {product.y, product.count}, {product.x, product.count}, product.dot);
}

/// A vector that has to be narrowed is first brought near norm 1, by a power of two that stays on the device.
void PartOperator::form(const Queue& queue, const Product& product, bool adjoint) const {
  const Preconditioner kind = options_.preconditioner;
  const bool is_hermitian = matrix_->hermitian && !recipe_.has_own_parts && keeps_symmetry(options_);
  const bool transposes =
      adjoint && !is_hermitian && (kind != Preconditioner::jacobi || is_complex_format(format));
  if (!transposes && applies_directly(product)) return multiply(queue, product);

  ApproximateInverse& m = inverse_for(product.x.format);
  m.reserve(product.count);
  const Queue own = Queue::own_kernels(queue);
  const bool narrows = bytes_of(m.format) < bytes_of(product.x.format);
  const Scratch::Loan r = scratch.borrow(rows, m.format, product.count);
  const Scratch::Loan z = scratch.borrow(rows, m.format, product.count);
  const Scratch::Loan cells = scratch.borrow(product.count, Format::complex128);
  const auto unit = [&](int j) { return narrows ? static_cast<Cell*>(cells.data) + j : nullptr; };
  for (int j = 0; j < product.count; ++j) {
    if (narrows) arch::norm2(own, unit(j), product.only(j).x);
    if (narrows) for_each(own, 1, arch::RoundToUnit{unit(j)});
    arch::scale(own, r[j], product.only(j).x, Factor::quotient(nullptr, unit(j)));
  }
  if (transposes) apply_adjoint(m, kind, queue, z, r);
  else m.apply(queue, z, r);
  for (int j = 0; j < product.count; ++j)
    arch::scale(own, product.only(j).y, z[j], {{matrix_->scale, 0}, unit(j)});
}

/// The entries come from the preconditioner itself, since for MINRES it holds their magnitudes.
std::optional<SplitCsr> PartOperator::derive_entries() const {
  if (options_.preconditioner != Preconditioner::jacobi || !options_.filter.empty() || inverses_.empty())
    return std::nullopt;
  const Inverse jacobi = setup_->inverse({Precision::full});
  const CsrStorage inverse = arch::identity_matrix(context, format, rows);
  arch::scale(Queue::own_kernels(context), inverse.value_view(), *jacobi->diagonal(),
              Factor::of(matrix_->scale));
  return SplitCsr::of(inverse);
}

std::vector<const PartOperator*> parts_in(const Operator& a) {
  if (const auto* const part = dynamic_cast<const PartOperator*>(&a)) return {part};
  std::vector<const PartOperator*> parts;
  for (const auto& operand : a.operands) std::ranges::copy(parts_in(*operand), std::back_inserter(parts));
  return parts;
}

}  // namespace lafem::detail
