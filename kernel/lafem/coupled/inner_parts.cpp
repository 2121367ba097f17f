#include <lafem/coupled/inner_parts.hpp>
#include <lafem/multigrid/multigrid_setup.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lafem::detail {
namespace {

/// Scaled by its diagonal, a mass matrix of the lowest order has a condition number of 5 to 8, for which
/// this polynomial errs by a fifth.
constexpr int polynomial_degree = 3;
constexpr double polynomial_ratio = 8;

}  // namespace

InnerParts::InnerParts(const SolveOptions& options)
    : options_{.precision = options.precision, .direct = options.direct} {
  const MultigridOptions& given = options.multigrid;
  options_.multigrid = {.cycle = given.cycle,
                        .degree = given.degree,
                        .strength = given.strength,
                        .coarse_rows = given.coarse_rows,
                        .precisions = given.precisions,
                        .smoother = given.smoother,
                        .coarse_solver = given.coarse_solver};
  options_.direct.allow_singular = true;
}

SharedOperator InnerParts::part_for(const std::string& name, const SplitCsr& a, const SolveOptions& options,
                                    const PartOperator::Recipe& recipe) {
  const Preconditioner kind = options.preconditioner;
  std::erase_if(parts_, [&](const Named& old) {
    return old.name == name && (old.kind != kind || !on_all(a.context, old.part->rows == a.own.rows));
  });
  const auto matrix = std::make_shared<SplitOperator>(a);
  const auto known = std::ranges::find(parts_, name, &Named::name);
  try {
    if (known == parts_.end())
      return parts_.emplace_back(Named{name, kind, PartOperator::make(matrix, options, kind, recipe)}).part;
    known->part->refresh(matrix);
    return known->part;
  } catch (const PivotError& error) {
    throw Unusable{SolveStatus::zero_diagonal, -1, fmt::format("in {}, {}", name, error.what())};
  }
}

SharedOperator InnerParts::multigrid(const std::string& name, const SplitCsr& a, const CycleNeeds& needs) {
  SolveOptions options = options_;
  options.preconditioner = Preconditioner::multigrid;
  if (options.multigrid.degree == 0) options.multigrid.degree = needs.degree;
  if (needs.w_cycle && options.multigrid.cycle == Cycle::v) options.multigrid.cycle = Cycle::w;
  if (needs.doubles) options.precision = Precision::full;
  if (needs.doubles) options.multigrid.precisions.clear();
  return part_for(name, a, options, {[](const ScaledMatrix& matrix, const SolveOptions& settings) {
                    return make_multigrid_setup(matrix.working, matrix, settings);
                  }});
}

SharedOperator InnerParts::polynomial(const std::string& name, const SplitCsr& a) {
  const bool is_diagonal = a.nonzeros() == a.rows.total();
  return part_for(name, a,
                  {.preconditioner = is_diagonal ? Preconditioner::jacobi : Preconditioner::chebyshev,
                   .precision = options_.precision,
                   .block_size = 1},
                  {[=](const ScaledMatrix& matrix, const SolveOptions& settings) {
                    return is_diagonal ? make_one_level_setup(matrix.working, matrix, settings)
                                       : make_chebyshev_setup(matrix.working, matrix.hermitian,
                                                              polynomial_degree, polynomial_ratio);
                  }});
}

void InnerParts::widen() {
  options_.precision = Precision::full;
  for (const Named& each : parts_) each.part->widen();
}

bool InnerParts::distrust_estimates() {
  return std::ranges::count_if(parts_, [](const Named& each) { return each.part->distrust_estimates(); }) > 0;
}

std::vector<LevelSummary> InnerParts::levels() const {
  const auto first = std::ranges::find(parts_, Preconditioner::multigrid, &Named::kind);
  return first != parts_.end() ? first->part->report().levels : std::vector<LevelSummary>{};
}

}  // namespace lafem::detail
