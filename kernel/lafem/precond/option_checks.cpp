#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/solver/option_traits.hpp>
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

void check_numbers(const SolveOptions& options, bool has_own_coarse_solver) {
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
  const bool inverts_densely =
      !has_own_coarse_solver && options.multigrid.coarse_solver == Preconditioner::automatic;
  check_range("number of coarse rows", double(options.multigrid.coarse_rows), 0,
              inverts_densely ? 1000 : unbounded);
  check_range("direct solver's memory limit", options.direct.memory_limit, 0, unbounded);
  check_range("number of near-null-space vectors", double(options.multigrid.near_null_space.size()), 0, 64);
}

void check_coordinates(const SolveOptions& options, Index rows, const char* level) {
  const std::vector<double>& values = options.coordinates.values;
  const int dimensions = options.coordinates.dimensions;
  if (dimensions == 0 && values.empty()) return;
  if (dimensions != 2 && dimensions != 3)
    fail("solve: the coordinates have {} dimensions, which must be 2 or 3", dimensions);
  if (options.gradient) {
    const Index vertices = Containers::body(*options.gradient)->columns;
    if (std::ssize(values) != vertices * dimensions)
      fail(
          "solve: the option gradient has columns for {} vertices, but the option coordinates has {} numbers "
          "in {} dimensions",
          vertices, values.size(), dimensions);
  } else if (std::ssize(values) != rows || rows % dimensions != 0)
    fail("solve: the {} has {} rows, but there are {} coordinates in {} dimensions; each unknown needs one",
         level, rows, values.size(), dimensions);

  const auto bad = std::ranges::find_if(values, [](double value) { return !is_finite(value); });
  if (bad != values.end())
    fail("solve: the coordinates of node {} hold NaN or Inf", (bad - values.begin()) / dimensions);
}

void check_multigrid(const SolveOptions& all, Index rows) {
  const MultigridOptions& options = all.multigrid;
  if (!options.restrictions.empty() && options.restrictions.size() != options.prolongations.size())
    fail("solve: there are {} prolongations and {} restrictions", options.prolongations.size(),
         options.restrictions.size());
  if (!options.operators.empty() && options.operators.size() != options.prolongations.size())
    fail("solve: there are {} prolongations and {} operators for the levels below the finest",
         options.prolongations.size(), options.operators.size());
  for (const Preconditioner part : {options.smoother, options.coarse_solver}) {
    if (!can_serve_on_a_level(part))
      fail(
          "solve: a smoother or coarse solver cannot be named '{}'; precond::multigrid takes any as a "
          "function",
          to_string(part));
  }
  for (std::size_t i = 0; i < options.prolongations.size(); ++i) {
    const Operator& p = *Containers::body(options.prolongations[i]);
    check_transfers(i, rows, p,
                    options.restrictions.empty() ? nullptr : Containers::body(options.restrictions[i]).get());
    rows = p.columns;
    const Operator* const coarse =
        options.operators.empty() ? nullptr : Containers::body(options.operators[i]).get();
    if (coarse != nullptr && (coarse->rows != rows || coarse->columns != rows))
      fail("solve: operator {} is {} x {}, but its level has {} rows", i, coarse->rows, coarse->columns,
           rows);
  }
  const char* const level = options.prolongations.empty() ? "matrix" : "coarsest given level";
  check_coordinates(all, rows, level);
  for (const std::vector<double>& mode : options.near_null_space) {
    if (std::ssize(mode) != rows)
      fail("solve: the {} has {} rows, but a near-null-space vector has {} entries", level, rows,
           mode.size());
    const auto bad = std::ranges::find_if(mode, [](double value) { return !is_finite(value); });
    if (bad != mode.end())
      fail("solve: row {} of a near-null-space vector holds NaN or Inf", bad - mode.begin());
  }
}

void check_companion(const Operator& a, const std::optional<AnyOperator>& given, const char* name) {
  if (!given) return;
  const Operator& m = *Containers::body(*given);
  common_device("solve", a.context, m.context);
  if (m.rows != a.rows || m.columns != a.rows || wide_format(m.format) != wide_format(a.format))
    fail("solve: the matrix is {0} x {0} of {1}, and the {2} {3} x {4} of {5}", a.rows, name_of(a.format),
         name, m.rows, m.columns, name_of(m.format));
}

void check_field(const Operator& a, const Operator& given, const char* name) {
  common_device("solve", a.context, given.context);
  if (is_complex_format(given.format) && !is_complex_format(a.format))
    fail("solve: the option {} is complex, and the matrix is real", name);
}

void check_gradient(const Operator& a, const SolveOptions& options) {
  if (!options.gradient) {
    if (options.preconditioner == Preconditioner::auxiliary_space)
      fail("solve: the preconditioner auxiliary needs the option gradient and the option coordinates");
    return;
  }
  const Operator& gradient = *Containers::body(*options.gradient);
  check_field(a, gradient, "gradient");
  if (gradient.rows != a.rows)
    fail("solve: the option gradient is {} x {}, but needs a row for each of the matrix's {}", gradient.rows,
         gradient.columns, a.rows);
  if (options.coordinates.dimensions == 0)
    fail("solve: the option gradient needs the option coordinates, with those of its {} vertices",
         gradient.columns);
}

void check_fields(const Operator& a, const SolveOptions& options) {
  if (options.schur_matrix) check_field(a, *Containers::body(*options.schur_matrix), "schur_matrix");
  const std::vector<int>& fields = options.fields;
  if (on_all(a.context, fields.empty())) return;
  if (std::ssize(fields) != a.rows)
    fail("solve: the option fields has {} numbers, but the matrix has {} rows", fields.size(), a.rows);
  const auto bad = std::ranges::find_if(fields, [](int field) { return field < 0 || field >= most_fields; });
  if (bad != fields.end())
    fail("solve: the option fields has {} for row {}; fields count from 0 to at most {}", *bad,
         bad - fields.begin(), most_fields - 1);
  const std::vector<int> firsts = all_gather(a.context, fields.empty() ? -1 : fields[0]);
  const int some = std::ranges::max(firsts);
  if (on_all(a.context, std::ranges::count(fields, some) == a.rows))
    fail("solve: the option fields has {} for all rows; splitting needs at least two fields", some);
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
  const auto own = numbers(
      options.tolerance, options.max_iterations, options.method, options.preconditioner, options.precision,
      filters, options.block_size, options.correction, options.restart, options.basis,
      options.chebyshev_degree, options.drop_tolerance, options.user_preconditioner.has_value(),
      multigrid.cycle, multigrid.degree, multigrid.coarse_rows, precisions, multigrid.near_null_space.size(),
      multigrid.prolongations.size(), multigrid.restrictions.size(), multigrid.operators.size(),
      multigrid.smoother, multigrid.coarse_solver, options.preconditioner_matrix.has_value(),
      options.direct.ordering, options.direct.memory_limit, options.direct.allow_singular,
      options.coordinates.dimensions, options.schur_matrix.has_value(), options.gradient.has_value());
  if (own != broadcast(context, own))
    fail(
        "solve: the options differ from rank 0's; each rank needs the same, with the same kinds of filters "
        "even if some are empty");
}

}  // namespace

void check_options(const Operator& a, const SolveOptions& options, bool has_own_coarse_solver) {
  if (a.rows != a.columns) fail("solve: the matrix is {} x {}, not square", a.rows, a.columns);
  check_numbers(options, has_own_coarse_solver);
  check_gradient(a, options);
  check_multigrid(options, a.rows);
  check_fields(a, options);
  check_filter(a.context, options.filter, {nullptr, a.rows, wide_format(a.format)}, Form::sol);
  check_agreement(a.context, options);
  if (options.preconditioner == Preconditioner::user && !options.user_preconditioner)
    fail("solve: the preconditioner 'user' needs the option user_preconditioner");
  check_companion(a, options.user_preconditioner, "preconditioner");
  check_companion(a, options.preconditioner_matrix, "preconditioning matrix");
}

void check_preconditioner_matrix(const Operator& a, const AnyOperator& preconditioner_matrix) {
  check_companion(a, preconditioner_matrix, "preconditioning matrix");
}

void check_limits(const Context& context, double tolerance, Index max_iterations) {
  const SolveOptions limits{.tolerance = tolerance, .max_iterations = max_iterations};
  check_numbers(limits, false);
  check_agreement(context, limits);
}

void check_transfers(std::size_t level, Index rows, const Operator& p, const Operator* r) {
  if (p.rows != rows)
    fail("solve: prolongation {} is {} x {}, but its finer level has {} rows", level, p.rows, p.columns,
         rows);
  if (r != nullptr && (r->rows != p.columns || r->columns != rows))
    fail("solve: restriction {} is {} x {}, and its prolongation {} x {}", level, r->rows, r->columns, p.rows,
         p.columns);
}

void check_matrix_for(Preconditioner kind, const SurveyedMatrix& a) {
  using enum Preconditioner;
  if (a.has_entries() || kind == automatic || kind == none || kind == user) return;
  const bool needs_diagonal = kind == jacobi || kind == chebyshev || kind == multigrid;
  if (!needs_diagonal || !a.has_diagonal)
    fail(
        "solve: the preconditioner {} needs the matrix's {}, and the operator is matrix-free; give {}a "
        "preconditioning matrix",
        to_string(kind), needs_diagonal ? "diagonal" : "entries", needs_diagonal ? "its diagonal, or " : "");
}

}  // namespace lafem::detail
