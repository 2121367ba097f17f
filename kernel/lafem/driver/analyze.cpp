#include <lafem/container/containers.hpp>
#include <lafem/driver/analyze.hpp>
#include <lafem/driver/system.hpp>

namespace lafem {
namespace {

std::vector<std::string> hints_for(const MatrixFacts& facts, const detail::Situation& situation,
                                   const SolveOptions& options) {
  std::vector<std::string> hints;
  if (!situation.has_entries)
    hints.emplace_back("a preconditioning matrix would allow multigrid and the direct solver");
  if (situation.may_be_solid() && !situation.has_modes)
    hints.emplace_back(
        "if this is a solid, the coordinates of its nodes would spare multigrid the search for its "
        "rotations");
  if (situation.has_local_null_vectors && !options.gradient)
    hints.emplace_back(detail::advice_on_edge_elements);
  if (facts.node_order == NodeOrder::irregular)
    hints.emplace_back("with the prescribed unknowns left in as identity rows, the nodes would be whole");
  if (facts.floating_parts > 0)
    hints.emplace_back(
        "boundary conditions on each floating part, or a filter that removes its mean, would make x unique");
  return hints;
}

}  // namespace

Analysis analyze(const AnyOperator& a, const SolveOptions& options) {
  const auto& body = detail::Containers::body(a);
  return detail::together(body->context, [&] {
    const detail::System system(body, options);
    detail::Situation situation;
    const detail::Choice choice = system.choose_plans(options, situation);
    return Analysis{system.facts, choice.plans[0].method, choice.plans[0].preconditioner, choice.reason,
                    hints_for(system.facts, situation, options)};
  });
}

}  // namespace lafem
