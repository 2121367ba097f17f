#include "parallel.hpp"
#include "poisson.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

namespace lafem::fem {

Poisson::Poisson(const Mesh& mesh, const PoissonData& data)
    : neumann_(mesh, Expression(0)),
      coefficient_(mesh, Expression(1)),
      source_(mesh, Expression("--source", data.source.value_or("0"))) {
  for (const std::string& text : data.dirichlet) {
    const Setting setting = parse_setting(mesh, "--dirichlet", text, Target::nodes);
    dirichlet_.emplace_back(setting.selection, Expression("--dirichlet", setting.value));
  }
  for (const std::string& text : data.neumann) {
    const Setting setting = parse_setting(mesh, "--neumann", text, Target::sides);
    neumann_.set(setting.selection, {"--neumann", setting.value});
  }
  for (const std::string& text : data.coefficients) {
    const Setting setting = parse_setting(mesh, "--coefficient", text, Target::cells);
    Expression k("--coefficient", setting.value);
    k.require_positive();
    coefficient_.set(setting.selection, k);
  }
  if (data.exact) exact_.emplace("--exact", *data.exact);
}

/// Where two conditions meet, the later holds.
Filter Poisson::fix_values(const Space& space, std::vector<char>& is_fixed) const {
  const std::vector<Node>& own = space.nodes().own;
  std::vector<Index> places;
  std::vector<double> values;
  for (const auto& [selection, value] : std::views::reverse(dirichlet_)) {
    const std::vector<char> is_selected = space.nodes_in(selection);
    for (Index place = 0; place < std::ssize(own); ++place) {
      if (is_selected[own[place]] == 0 || is_fixed[own[place]] != 0) continue;
      places.push_back(place);
      values.push_back(value(space.mesh.points[own[place]]));
    }
    std::ranges::transform(is_fixed, is_selected, is_fixed.begin(), std::logical_or{});
  }
  return UnitFilter(space.comm.context(), std::ssize(own), places, values);
}

/// Without Dirichlet values, up to a constant.
double Poisson::l2_error(const Space& space, const Expression& exact, const std::vector<double>& u,
                         double measure) const {
  const auto integral = [&](const auto& of_error) {
    double sum = 0;
    for (const Block& block : space.mesh.cells()) {
      const Quadrature rule(*block.shape, space.order, space.order + 2);
      const bool is_affine = block.shape->is_simplex() && space.order == 1;
      std::vector<double> terms(block.size());
      in_pieces(block.size(), [&](Index first, Index end) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): one for each thread
        const Expression own = exact;
        for (Index cell = first; cell < end; ++cell) {
          const auto at = space.mesh.positions(block, cell);
          double size = 0;
          for (std::size_t q = 0; q < rule.bases.size(); ++q) {
            const Basis& basis = rule.bases[q];
            if (q == 0 || !is_affine) size = std::abs(determinant(basis.frame(at)));
            const double computed = basis.value([&, nodes = block[cell]](int a) { return u[nodes[a]]; });
            terms[cell] += rule.weights[q] * size * of_error(computed - own(basis.value(at)));
          }
        }
      });
      sum = std::accumulate(terms.begin(), terms.end(), sum);
    }
    return space.comm.sum(sum);
  };
  const double shift = dirichlet_.empty() ? integral(std::identity{}) / measure : 0;
  return std::sqrt(integral([=](double error) { return (error - shift) * (error - shift); }));
}

Solution Poisson::solve(const Space& space, SolveOptions options, const SystemFolder& folder) const {
  const Stopwatch watch;
  const DenseVector<double> coordinates = coordinates_of(space);
  std::optional<Assembly> assembly(std::in_place, space, space.mesh.dimension, coordinates);
  const GlobalMatrix<double> a = space.gate().distributed(assembly->diffusion(coefficient_));
  const DenseVector<double> weights = space.summed(assembly->load({space.mesh, Expression(1)}));
  DenseVector<double> b = space.summed(assembly->load(source_));
  assembly.reset();
  if (neumann_.uniform() != 0.0)
    b.axpy(space.summed(Assembly(space, space.mesh.dimension - 1, coordinates).load(neumann_)), 1);

  std::vector<char> is_fixed(space.mesh.points.size());
  if (dirichlet_.empty()) {
    DenseVector<double> ones = weights.clone();
    ones.fill(1.0);
    options.filter = MeanFilter(ones, weights);
  } else {
    options.filter = fix_values(space, is_fixed);
  }
  if (folder) {  // a mean is no constraint of nodes: it leaves the matrix singular, and makes the load
                 // consistent
    DenseVector<double> load = b.clone();
    if (dirichlet_.empty()) options.filter.rhs(load);
    SystemFiles(*folder, space, a, dirichlet_.empty() ? Filter() : options.filter).add_right_hand_side(load);
  }
  // The filter holds a mesh of one body as well as a fixed node would.
  const bool is_held_by_mean = dirichlet_.empty() && space.mesh.bodies.size() == 1;
  FreeMotions free = is_held_by_mean ? FreeMotions(space) : FreeMotions(space, is_fixed);
  const double excess = dirichlet_.empty() && std::abs(b.sum()) > 0.01 * b.norm1() ? b.sum() : 0;
  space.describe_levels(options, std::move(is_fixed));
  // On nested meshes one step of smoothing takes twice the iterations.
  if (options.multigrid.degree == 0 && !options.multigrid.prolongations.empty()) options.multigrid.degree = 2;

  Solution solution = solve_for("u", space, {a, b, std::move(free), dirichlet_.empty()}, options, watch);
  const double measure = weights.sum();
  solution.figures.emplace_back("measure", measure);
  if (exact_)
    solution.figures.emplace_back("l2_error", l2_error(space, *exact_, solution.fields[0].values, measure));
  if (excess != 0)
    solution.result.notes.push_back(
        fmt::format("with no --dirichlet, source and fluxes must add up to zero; their sum, {:g}, was taken "
                    "from the source",
                    excess));
  return solution;
}

}  // namespace lafem::fem
