#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/csr_exact_residual.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/driver/driver.hpp>
#include <lafem/driver/measure.hpp>
#include <lafem/driver/probes.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/timer.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lafem::detail {
namespace {

using arch::CgStop;

/// CG's residual can stand still for thousands of iterations and then fall, but only on a Hermitian matrix.
constexpr Index patience_without_symmetry = 200;

/// One correction cannot gain more than this in double precision; beyond it the estimate is fiction.
constexpr double greatest_gain = 0x1p-52;

/// A restart aims below the tolerance, to leave room for the rounding that made it necessary.
constexpr double restart_margin = 0.5;

/// A restart must lower the true residual to this share of the best so far; so many in a row may fail to.
constexpr double worthwhile_gain = 0.9;
constexpr int fruitless_restarts = 2;

/// Rounding errors below this share of a residual are ignored.
constexpr double negligible_share = 0.01;

CsrStorage checked(const CsrStorage& matrix, const SolveOptions& options) {
  if (matrix.rows != matrix.columns)
    fail("solve: the matrix is {} x {}, not square", matrix.rows, matrix.columns);
  if (!(options.tolerance >= 0) || !is_finite(options.tolerance)) {
    fail("solve: the tolerance is {}; it must be finite and not negative", options.tolerance);
  }
  if (options.max_iterations < 0) fail("solve: the iteration limit {} is negative", options.max_iterations);
  return matrix;
}

void give_up(SolveResult& result, SolveStatus status, std::string message) {
  result.status = status;
  result.message = std::move(message);
}

bool blame_row(SolveResult& result, SolveStatus status, Index row, std::string_view fault) {
  give_up(result, status, fmt::format("row {} ({} counting from 1) {}", row, row + 1, fault));
  result.row = row;
  return true;
}

void explain(SolveResult& result, CgStop stop) {
  switch (stop) {
    case CgStop::iteration_limit:
      return give_up(result, SolveStatus::max_iterations,
                     fmt::format("the limit of {} iterations was reached", result.iterations));
    case CgStop::indefinite:
      return give_up(result, SolveStatus::indefinite,
                     "the matrix is not positive definite, as CG needs it to be");
    case CgStop::not_finite: return give_up(result, SolveStatus::not_finite, "the iteration overflowed");
    case CgStop::diverged:
      return give_up(result, SolveStatus::diverged,
                     "the residual diverged, as it does if the matrix is singular");
    case CgStop::no_progress: return give_up(result, SolveStatus::stagnated, "the residual stagnated");
    default:
      return give_up(
          result, SolveStatus::stagnated,
          fmt::format("the true residual stagnated at {:.2g}, where rounding errors outweigh further steps",
                      result.relative_residual));
  }
}

}  // namespace

Driver::Driver(const CsrStorage& matrix, SolveOptions options)
    : matrix_(checked(matrix, options)),
      options_(std::move(options)),
      spare_(matrix_.context, matrix_.rows, wide_format(matrix_.format)) {
  const ProfileRange range(device(), "solver set-up");
  const Timer timer;
  blank_.method = Method::cg;
  cg_ = std::make_unique<Cg>(matrix_, set_up_preconditioner());
  hermitian_ = looks_hermitian(matrix_, cg_->residual(), cg_->solution(), spare_);
  const double largest_entry =
      peak_of(device(), {matrix_.values.data(), matrix_.nonzeros, matrix_.format}).re;
  rounding_ = 0x1p-53 * largest_entry * double(matrix_.nonzeros) / double(std::max<Index>(matrix_.rows, 1));
  blank_.setup_seconds = timer.seconds();
}

std::optional<WorkVector> Driver::set_up_preconditioner() {
  survey_ = collect<arch::RowSurvey>(context(), [&](arch::RowSurvey* survey) {
    arch::invert_diagonal(device(), spare_, matrix_.view(), survey);
  });
  if (options_.preconditioner == Preconditioner::none) return std::nullopt;

  // Any nearby diagonal preconditions as well, so single precision saves traffic and costs nothing.
  const bool narrow = options_.precision == Precision::mixed && !survey_.beyond_single.found();
  blank_.preconditioner = Preconditioner::jacobi;
  blank_.precision = narrow ? Precision::mixed : Precision::full;
  WorkVector inverse_diagonal(context(), matrix_.rows, narrow ? single_format(spare_.format) : spare_.format);
  arch::copy(device(), inverse_diagonal, spare_);
  return inverse_diagonal;
}

SolveResult Driver::solve(const VectorView& x, const VectorView& b) {
  if (x.size != matrix_.rows || b.size != matrix_.rows) {
    fail("solve: the matrix is {0} x {0}, but x has {1} entries and b has {2}", matrix_.rows, x.size, b.size);
  }
  if (overlap(x, b)) fail("solve: x overlaps b");

  const ProfileRange range(device(), "solve");
  const Timer timer;
  SolveResult result = blank_;
  converge(x, b, result);
  result.solve_seconds = timer.seconds();
  return result;
}

void Driver::converge(const VectorView& x, const VectorView& b, SolveResult& result) {
  const double b_norm = norm_of(device(), b);
  if (b_norm == 0 && !survey_.not_finite.found()) {
    arch::fill(device(), x, Factor::of(0));
    device().synchronize();
    return;
  }
  double residual_norm = true_residual(x, b, b_norm);
  result.relative_residual =
      is_finite(b_norm) ? residual_norm / b_norm : std::numeric_limits<double>::quiet_NaN();
  if (result.relative_residual <= options_.tolerance) return;
  if (find_not_finite_input(x, b, result) || find_unusable_row(result)) return;

  double aim = options_.tolerance;
  double best = result.relative_residual;
  CgStop stop = CgStop::reached_target;
  for (int fruitless = 0; stop == CgStop::reached_target && fruitless < fruitless_restarts;) {
    stop = correct(x, residual_norm, b_norm, aim, result);
    residual_norm = true_residual(x, b, b_norm);
    result.relative_residual = residual_norm / b_norm;
    if (result.relative_residual <= options_.tolerance) return;
    if (!is_finite(residual_norm)) stop = CgStop::not_finite;

    fruitless = result.relative_residual < worthwhile_gain * best ? 0 : fruitless + 1;
    best = std::min(best, result.relative_residual);
    aim = restart_margin * options_.tolerance;
  }
  explain(result, stop);
  result.message += likely_cause(b);
}

bool Driver::find_not_finite_input(const VectorView& x, const VectorView& b, SolveResult& result) const {
  if (is_finite(result.relative_residual) && !survey_.not_finite.found()) return false;
  const auto blame = [&](Index row, const char* place) {
    return row >= 0 &&
           blame_row(result, SolveStatus::not_finite, row, fmt::format("of {} holds NaN or Inf", place));
  };
  if (!blame(survey_.not_finite.found() ? survey_.not_finite.value : -1, "the matrix") &&
      !blame(find_not_finite(device(), b), "the right-hand side") &&
      !blame(find_not_finite(device(), x), "the start")) {
    give_up(result, SolveStatus::not_finite,
            "the first residual overflows; scale the system, or start from zero");
  }
  return true;
}

bool Driver::find_unusable_row(SolveResult& result) const {
  if (survey_.empty.found()) {
    return blame_row(result, SolveStatus::singular, survey_.empty.value,
                     "is empty, so the matrix is singular");
  }
  return blank_.preconditioner == Preconditioner::jacobi && survey_.zero_diagonal.found() &&
         blame_row(result, SolveStatus::zero_diagonal, survey_.zero_diagonal.value,
                   "has a zero diagonal, which Jacobi cannot invert");
}

/// Leaves b - A x, for x as it is stored, where CG takes its right-hand side, and returns its norm.
double Driver::true_residual(const VectorView& x, const VectorView& b, double b_norm) {
  const VectorView& r = cg_->residual();
  if (x.format != r.format) {
    arch::copy(device(), spare_, x);
    arch::copy(device(), r, b);
    arch::multiply(device(), matrix_.view(), Product::residual(r, spare_, r));
    return norm_of(device(), r);
  }
  arch::multiply(device(), matrix_.view(), Product::residual(r, x, b));
  const double norm = norm_of(device(), r);
  if (!(rounding_ * norm_of(device(), x) > negligible_share * std::max(norm, options_.tolerance * b_norm)))
    return norm;

  // Here the residual's own rounding matters, and corrections would learn to cancel it, not the error. So
  // they get the exact residual, and success takes both: it must stand when someone else checks in plain
  // double.
  arch::exact_residual(device(), r, matrix_.view(), x, b);
  return std::max(norm, norm_of(device(), r));
}

/// Solves A e = r until the relative residual is estimated at `aim`, and adds e to x unless that overflows.
CgStop Driver::correct(const VectorView& x, double residual_norm, double b_norm, double aim,
                       SolveResult& result) {
  // Scaling by a power of two is exact, and keeps CG's squares in range whatever the size of b.
  const double unit = std::ldexp(1.0, std::clamp(std::ilogb(residual_norm), -1022, 1022));
  arch::scale(device(), cg_->residual(), cg_->residual(), Factor::of(1 / unit));

  const double target = std::max(aim / result.relative_residual, greatest_gain) * (residual_norm / unit);
  const arch::CgState goal{.target = target * target,
                           .limit = options_.max_iterations - result.iterations,
                           .patience = hermitian_ ? options_.max_iterations : patience_without_symmetry};
  const arch::CgState end = cg_->solve(goal, [&](const arch::CgState& state) {
    if (options_.progress)
      options_.progress(result.iterations + state.iterations, std::sqrt(state.squares.re) * (unit / b_norm));
  });
  result.iterations += end.iterations;

  arch::copy(device(), spare_, x);
  arch::axpy(device(), spare_, cg_->solution(), Factor::of(unit));
  const double largest =
      x.format == spare_.format ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  if (!(peak_of(device(), spare_).re <= largest)) return CgStop::not_finite;
  arch::copy(device(), x, spare_);
  return static_cast<CgStop>(end.stop);
}

std::string Driver::likely_cause(const VectorView& b) {
  if (!hermitian_) {
    return is_complex_format(matrix_.format)
               ? "; likely cause: the matrix is not Hermitian, and CG is only for those that are"
               : "; likely cause: the matrix is not symmetric, and CG is only for those that are";
  }
  // The part of b along the constants is out of any x's reach.
  const double unreachable =
      magnitude(sum_of(device(), b)) / std::sqrt(double(b.size)) / norm_of(device(), b);
  if (unreachable > options_.tolerance && annihilates_constants(matrix_, cg_->residual(), spare_)) {
    return "; likely cause: the matrix is singular with rows that sum to zero, as in a pure Neumann problem, "
           "and "
           "the right-hand side has a non-zero mean; subtract the mean";
  }
  return "";
}

}  // namespace lafem::detail
