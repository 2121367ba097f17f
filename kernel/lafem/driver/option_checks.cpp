#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/driver/option_checks.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <array>

namespace lafem::detail {
namespace {

constexpr double unbounded = 0x1p1023;

void check_range(const char* name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  if (most == unbounded) fail("solve: the {} is {}; it must be finite and at least {}", name, value, least);
  fail("solve: the {} is {}; it must lie between {} and {}", name, value, least, most);
}

}  // namespace

void check_numbers(const SolveOptions& options) {
  if (!(options.tolerance >= 0) || !is_finite(options.tolerance))
    fail("solve: the tolerance is {}; it must be finite and not negative", options.tolerance);
  if (options.max_iterations < 0) fail("solve: the iteration limit {} is negative", options.max_iterations);
  check_range("block size", options.block_size, 0, 64);
  check_range("restart length", options.restart, 1, 2000);
  check_range("Chebyshev degree", options.chebyshev_degree, 1, 1000);
  check_range("drop tolerance", options.drop_tolerance, 0, 1);
  check_range("fill", options.fill, 1, unbounded);
  check_range("smoother's degree", options.multigrid.degree, 0, 1000);
  check_range("strength", options.multigrid.strength, 0, 1);
  check_range("number of coarse rows", double(options.multigrid.coarse_rows), 0, 1000);
  check_range("number of near-null-space vectors", double(options.multigrid.near_null_space.size()), 0, 64);
}

void check_multigrid(const MultigridOptions& options, Index rows) {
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
  for (const std::vector<double>& mode : options.near_null_space) {
    if (std::ssize(mode) != rows)
      fail("solve: the {} has {} rows, but a near-null-space vector has {} entries",
           options.prolongations.empty() ? "matrix" : "coarsest given level", rows, mode.size());
    const auto bad = std::ranges::find_if(mode, [](double value) { return !is_finite(value); });
    if (bad != mode.end())
      fail("solve: row {} of a near-null-space vector holds NaN or Inf", bad - mode.begin());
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

void check_agreement(const Context& context, const SolveOptions& options) {
  const MultigridOptions& multigrid = options.multigrid;
  Index filters = 0;
  for (const auto& step : Containers::steps(options.filter))
    filters = (4 * filters + 1 + step->fixes_unknowns() + step->constrains_matrices()) % INT32_MAX;
  Index precisions = 0;
  for (const Precision level : multigrid.precisions)
    precisions = (8 * precisions + 1 + static_cast<int>(level)) % INT32_MAX;
  const auto numbers = [](auto... value) { return std::array{static_cast<double>(value)...}; };
  const auto own = numbers(options.tolerance, options.max_iterations, options.method, options.preconditioner,
                           options.precision, filters, options.block_size, options.correction,
                           options.restart, options.basis, options.chebyshev_degree, options.drop_tolerance,
                           options.user_preconditioner.has_value(), multigrid.cycle, multigrid.degree,
                           multigrid.coarse_rows, precisions, multigrid.near_null_space.size(),
                           multigrid.prolongations.size(), multigrid.restrictions.size());
  if (own != broadcast(context, own))
    fail(
        "solve: the options differ from rank 0's; each rank needs the same, with the same kinds of filters "
        "even if some are empty");
}

}  // namespace lafem::detail
