#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/system.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

void check_range(const char* name, double value, double least, double most) {
  if (!(value >= least && value <= most))
    fail("solve: the {} is {}; it must lie between {} and {}", name, value, least, most);
}

void check_numbers(const SolveOptions& options) {
  constexpr double largest = 0x1p1023;
  if (!(options.tolerance >= 0) || !is_finite(options.tolerance))
    fail("solve: the tolerance is {}; it must be finite and not negative", options.tolerance);
  if (options.max_iterations < 0) fail("solve: the iteration limit {} is negative", options.max_iterations);
  check_range("block size", options.block_size, 0, 64);
  check_range("restart length", options.restart, 1, 2000);
  check_range("Chebyshev degree", options.chebyshev_degree, 1, 1000);
  check_range("drop tolerance", options.drop_tolerance, 0, 1);
  check_range("fill", options.fill, 1, largest);
  check_range("smoother's degree", options.multigrid.degree, 0, 1000);
  check_range("strength", options.multigrid.strength, 0, 1);
  check_range("number of coarse rows", double(options.multigrid.coarse_rows), 0, 1000);
  check_range("number of near-null-space vectors", double(options.multigrid.near_null_space.size()), 0, 64);
}

void check_multigrid(const MultigridOptions& options, Index rows) {
  for (const std::vector<double>& mode : options.near_null_space) {
    if (std::ssize(mode) != rows)
      fail("solve: the matrix has {} rows, but a near-null-space vector has {} entries", rows, mode.size());
    const auto bad = std::ranges::find_if(mode, [](double value) { return !is_finite(value); });
    if (bad != mode.end())
      fail("solve: row {} of a near-null-space vector holds NaN or Inf", bad - mode.begin());
  }
  if (!options.restrictions.empty() && options.restrictions.size() != options.prolongations.size())
    fail("solve: there are {} prolongations and {} restrictions", options.prolongations.size(),
         options.restrictions.size());
  for (std::size_t i = 0; i < options.prolongations.size(); ++i) {
    const Operator& p = *Containers::body(options.prolongations[i]);
    const Operator* const r =
        options.restrictions.empty() ? nullptr : Containers::body(options.restrictions[i]).get();
    if (p.rows != rows)
      fail("solve: prolongation {} is {} x {}, but its finer level has {} rows", i, p.rows, p.columns, rows);
    if (r != nullptr && (r->rows != p.columns || r->columns != rows))
      fail("solve: restriction {} is {} x {}, and its prolongation {} x {}", i, r->rows, r->columns, p.rows,
           p.columns);
    rows = p.columns;
  }
}

void check_preconditioner(const Operator& a, bool matrix_free, const SolveOptions& options) {
  const Preconditioner kind = options.preconditioner;
  if (matrix_free && kind != Preconditioner::automatic && kind != Preconditioner::none &&
      kind != Preconditioner::user)
    fail("solve: the preconditioner {} needs the matrix's entries, and the operator is matrix-free",
         to_string(kind));
  if (!options.user_preconditioner) {
    if (kind == Preconditioner::user)
      fail("solve: the preconditioner 'user' needs the option user_preconditioner");
    return;
  }
  const Operator& m = *Containers::body(*options.user_preconditioner);
  common_device("solve", a.context, m.context);
  if (m.rows != a.rows || m.columns != a.rows || wide_format(m.format) != wide_format(a.format))
    fail("solve: the matrix is {0} x {0} of {1}, and the preconditioner {2} x {3} of {4}", a.rows,
         name_of(a.format), m.rows, m.columns, name_of(m.format));
}

bool have_one_pattern(const CsrStorage& a, const CsrStorage& b) {
  if (a.nonzeros != b.nonzeros) return false;
  if (a.offsets.data() == b.offsets.data() && a.indices.data() == b.indices.data()) return true;
  return !collect<FirstIndex>(a.context, [&](FirstIndex* differs) {
            for_each(a.context, a.rows + 1, arch::CompareIndex{a.view().offsets, b.view().offsets, differs});
            for_each(a.context, a.nonzeros,
                     arch::CompareIndex{{a.indices.data(), false}, {b.indices.data(), false}, differs});
          }).found();
}

CsrStorage scaled_copy(const CsrStorage& a, double factor) {
  CsrStorage copy = a.with_values(a.format);
  arch::scale(Queue::own_kernels(*device_of(a.context)), copy.value_view(), a.value_view(),
              Factor::of(factor));
  return copy;
}

}  // namespace

System::System(const std::shared_ptr<const Operator>& a, const SolveOptions& options)
    : context(a->context),
      size(a->rows),
      format(a->format),
      wide(wide_format(format)),
      filter(options.filter) {
  if (a->rows != a->columns) fail("solve: the matrix is {} x {}, not square", a->rows, a->columns);
  check_numbers(options);
  check_multigrid(options.multigrid, size);
  check_filter(context, filter, {nullptr, size, wide}, Form::sol);
  const std::optional<CsrStorage> entries = a->entries();
  check_preconditioner(*a, !entries, options);

  const auto* const blocked = dynamic_cast<const BlockCsrOperator*>(a.get());
  block_size = options.block_size > 0 ? options.block_size : (blocked != nullptr ? blocked->side : 1);
  if (size % block_size != 0 && options.preconditioner != Preconditioner::block_jacobi)
    fail("solve: blocks of {} do not divide {} rows", block_size, size);
  if (entries) take_values(*entries);
  else given_ = widened(a);
  hermitian = looks_hermitian();
}

bool System::refresh(const std::shared_ptr<const Operator>& a) {
  if (!entries_ || a->context != context || a->rows != size || a->columns != size) return false;
  const std::optional<CsrStorage> entries = a->entries();
  if (!entries || !have_one_pattern(*entries, *entries_)) return false;
  take_values(*entries);
  return looks_hermitian() == hermitian;
}

void System::take_values(const CsrStorage& entries) {
  CsrStorage a = entries_.emplace(entries.in_format(wide));
  given_ = csr_operator(a);
  const auto& steps = Containers::steps(filter);
  if (std::ranges::any_of(steps, &FilterStep::constrains_matrices)) a = scaled_copy(a, 1);
  for (const auto& step : steps) step->constrain(a.view());
  if (working) working->set_values(a);
  else working = std::make_shared<SurveyedMatrix>(a, false);

  const arch::RowSurvey& survey = working->survey;
  const int exponent = survey.largest_sum.bits > 0 ? std::ilogb(survey.largest_sum.value()) : 0;
  scale = std::ldexp(size > 0 && !survey.not_negative.found() ? -1.0 : 1.0,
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
  (working ? csr_operator(working->matrix.csr()) : given_)->multiply(context, product_of(images, probes));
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
  arch::exact_residual(context, r, entries_->view(), x, b);
  return std::max(norm, filtered_norm());
}

}  // namespace lafem::detail
