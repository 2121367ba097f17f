#include "elasticity.hpp"
#include "slip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace lafem::fem {
namespace {

Selection union_of(const Mesh& mesh, std::string_view option, const std::vector<std::string>& groups,
                   Target target) {
  Selection all(mesh.groups_of_label.size());
  for (const std::string& group : groups)
    std::ranges::transform(all, select_group(mesh, option, group, target), all.begin(), std::logical_or{});
  return all;
}

void check_plane(const Mesh& mesh) {
  const auto extent = [&](int d) {
    const auto [low, high] =
        std::ranges::minmax(mesh.points, {}, [=](const Point& point) { return point[d]; });
    return high[d] - low[d];
  };
  if (mesh.dimension == 2 && extent(2) > 1e-9 * (extent(0) + extent(1)))
    throw FileError(fmt::format(
        "{}: it has surfaces alone, and elasticity needs those in one plane of constant z", mesh.name));
}

/// From the displacement's derivatives along the reference axes, and those axes' gradients.
double equivalent_stress(const Frame& slopes, const Frame& axes, double mu) {
  const auto derivative = [&](int i, int j) {
    return slopes[0][i] * axes[0][j] + slopes[1][i] * axes[1][j] + slopes[2][i] * axes[2][j];
  };
  const double mean = (derivative(0, 0) + derivative(1, 1) + derivative(2, 2)) / 3;
  double squares = 0;
  for (int k = 0; k < 9; ++k)
    squares +=
        std::pow((derivative(k / 3, k % 3) + derivative(k % 3, k / 3)) / 2 - (k % 4 == 0 ? mean : 0), 2);
  return 2 * mu * std::sqrt(1.5 * squares);
}

/// ParaView warps by three components.
std::vector<double> in_three_components(const Space& space, const std::vector<double>& unknowns) {
  std::vector<double> u(3 * space.mesh.points.size());
  for (std::size_t k = 0; k < unknowns.size(); ++k) u[k / space.side * 3 + k % space.side] = unknowns[k];
  return u;
}

}  // namespace

Elasticity::Elasticity(const Mesh& mesh, const ElasticityData& data)
    : lambda_(mesh, Expression(0)),
      mu_(lambda_),
      density_(lambda_),
      clamped_(union_of(mesh, "--clamp", data.clamps, Target::nodes)),
      slipping_(union_of(mesh, "--slip", data.slips, Target::sides)),
      traction_(mesh.dimension, lambda_),
      gravity_(mesh.dimension) {
  check_plane(mesh);
  set_materials(mesh, data.materials.empty() ? std::vector<std::string>{"1,0.3"} : data.materials);
  const auto vector_of = [&](std::string_view option, const std::string& text) {
    std::vector<double> numbers = parse_numbers(option, text, mesh.dimension, 3);
    if (std::ssize(numbers) > mesh.dimension && numbers[2] != 0)
      throw ArgumentError(fmt::format("{} '{}': the mesh is plane, so Z must be 0", option, text));
    numbers.resize(mesh.dimension);
    return numbers;
  };
  for (const std::string& text : data.tractions) {
    const Setting setting = parse_setting(mesh, "--traction", text, Target::sides);
    for (int c = 0; const double value : vector_of("--traction", setting.value))
      traction_[c++].set(setting.selection, Expression(value));
  }
  if (data.gravity) gravity_ = vector_of("--gravity", *data.gravity);
  if (data.modes && (data.gravity || !data.tractions.empty()))
    throw ArgumentError("--modes finds free vibrations, so it takes neither --traction nor --gravity");
  if (data.clamps.empty() && data.slips.empty() && !data.modes)
    throw ArgumentError("nothing holds the body; give --clamp GROUP or --slip GROUP");
}

void Elasticity::set_materials(const Mesh& mesh, const std::vector<std::string>& materials) {
  for (const std::string& text : materials) {
    const Setting setting = parse_setting(mesh, "--material", text, Target::cells);
    std::vector<double> numbers = parse_numbers("--material", setting.value, 2, 3);
    numbers.resize(3, 1);
    const double young = numbers[0];
    const double poisson = numbers[1];
    if (!(young > 0 && poisson > -1 && poisson < 0.5 && numbers[2] >= 0))
      throw ArgumentError(fmt::format(
          "--material '{}': E must be positive, NU above -1 and below 0.5, and DENSITY not negative", text));
    lambda_.set(setting.selection, Expression(young * poisson / ((1 + poisson) * (1 - 2 * poisson))));
    mu_.set(setting.selection, Expression(young / (2 + 2 * poisson)));
    density_.set(setting.selection, Expression(numbers[2]));
  }
  for (const Block& block : mesh.cells()) {
    const auto bare =
        std::ranges::find_if(block.labels, [&](Label label) { return mu_[label].constant() == 0.0; });
    if (bare == block.labels.end()) continue;
    const std::vector<int>& groups = mesh.groups_of_label[*bare];
    throw ArgumentError(fmt::format(
        "--material: the cells of {} have none; one without a group, given first, holds for all the rest",
        groups.empty()
            ? "no group"
            : fmt::format("group {} \"{}\"", mesh.groups[groups[0]].number, mesh.groups[groups[0]].name)));
  }
}

DenseVector<double> Elasticity::load(const Space& space, const Assembly& cells,
                                     const DenseVector<double>& coordinates) const {
  const Assembly sides(space, space.side - 1, coordinates);
  const DenseVector<double> masses = cells.load(density_);
  DenseVector<double> all(masses.context(), masses.size() * space.side);
  std::vector<Index> places(masses.size());
  for (int c = 0; c < space.side; ++c) {
    DenseVector<double> component = sides.load(traction_[c]);
    component.axpy(masses, gravity_[c]);
    for (Index node = 0; node < masses.size(); ++node) places[node] = node * space.side + c;
    all.scatter_add(component, {all.context(), places, all.size()});
  }
  return space.summed(std::move(all));
}

/// At each node, the mean over its cells.
Field Elasticity::von_mises(const Space& space, const std::vector<double>& u) const {
  std::vector<double> stress(space.mesh.points.size());
  std::vector<double> counts(stress.size());
  for (const Block& block : space.mesh.cells()) {
    const std::vector<Basis> bases = bases_at_nodes(*block.shape, space.order);
    for (Index cell = 0; cell < block.size(); ++cell) {
      const std::span<const Node> nodes = block[cell];
      const auto displacement = [&](int a) {
        return Point{u[3 * Index{nodes[a]}], u[3 * Index{nodes[a]} + 1], u[3 * Index{nodes[a]} + 2]};
      };
      for (int a = 0; a < block.width(); ++a) {
        const double own = equivalent_stress(bases[a].slopes(displacement),
                                             duals(bases[a].frame(space.mesh.positions(block, cell))),
                                             mu_[block.labels[cell]]({}));
        if (!std::isfinite(own)) continue;  // a cell may be flat in a corner
        stress[nodes[a]] += own;
        ++counts[nodes[a]];
      }
    }
  }
  space.nodes().sum(stress);
  space.nodes().sum(counts);
  std::ranges::transform(stress, counts, stress.begin(),
                         [](double sum, double count) { return sum / std::max(count, 1.0); });
  return {"von_mises", 1, std::move(stress)};
}

FreeMotions Elasticity::support(const Space& space, SolveOptions& options) const {
  const Context& context = space.comm.context();
  const Index size = std::ssize(space.nodes().own) * space.side;
  const std::vector<char> is_fixed = space.nodes_in(clamped_);
  std::vector<Index> places;
  for (Index place = 0; place < size; ++place) {
    if (is_fixed[space.nodes().own[place / space.side]] != 0) places.push_back(place);
  }
  options.filter = UnitFilter(context, size, places);
  Slips slips;
  if (std::ranges::count(slipping_, 1) > 0) {
    slips = slips_in(space, slipping_, is_fixed);
    options.filter = options.filter.then(SlipFilter(context, size, space.side, slips.places, slips.normals));
  }
  space.describe_levels(options, is_fixed);
  return {space, is_fixed, slips};
}

Solution Elasticity::solve(const Space& space, SolveOptions options, const SystemFolder& folder) const {
  const Stopwatch watch;
  const DenseVector<double> coordinates = coordinates_of(space);
  const Assembly cells(space, space.side, coordinates);
  const GlobalMatrix<double> a = space.gate().distributed(cells.elasticity(lambda_, mu_));
  DenseVector<double> b = load(space, cells, coordinates);

  const FreeMotions free = support(space, options);
  if (folder) SystemFiles(*folder, space, a, options.filter).add_right_hand_side(b);
  Solution solution = solve_for("displacement", space, {a, b, free}, options, watch);

  std::vector<double> u = in_three_components(space, std::exchange(solution.fields[0].values, {}));
  double farthest = 0;
  double highest = 0;
  Field stress = von_mises(space, u);
  for (std::size_t node = 0; node < stress.values.size(); ++node) {
    farthest = std::max(farthest, std::hypot(u[3 * node], u[3 * node + 1], u[3 * node + 2]));
    highest = std::max(highest, stress.values[node]);
  }
  solution.fields = {{"displacement", 3, std::move(u)}, std::move(stress)};
  solution.figures = {{"measure", space.comm.sum(cells.load({space.mesh, Expression(1)}).sum())},
                      {"max_displacement", space.comm.max(farthest)},
                      {"max_von_mises", space.comm.max(highest)}};
  return solution;
}

Vibrations Elasticity::vibrate(const Space& space, int modes, SolveOptions options,
                               const SystemFolder& folder) const {
  const Stopwatch watch;
  const DenseVector<double> coordinates = coordinates_of(space);
  const Assembly cells(space, space.side, coordinates);
  const GlobalMatrix<double> k = space.gate().distributed(cells.elasticity(lambda_, mu_));
  const GlobalMatrix<double> m = space.gate().distributed(cells.vector_mass(density_));
  support(space, options);
  const double assembly_seconds = watch.seconds(space.comm);
  if (folder) SystemFiles(*folder, space, k, options.filter).add_mass(m);

  Vibrations found{eigenpairs(k, m, {.count = modes, .solver = std::move(options)}),
                   {},
                   {},
                   k.row_partition().global_size(),
                   k.global_nonzeros(),
                   assembly_seconds};
  for (int mode = 0; mode < modes; ++mode) {  // rounding can leave a free motion's value below zero
    found.frequencies.push_back(std::sqrt(std::max(found.result.values[mode], 0.0)) / (2 * std::numbers::pi));
    found.shapes.push_back(
        {fmt::format("mode_{}", mode + 1), 3,
         in_three_components(space, space.gate().local(found.result.vectors.vector(mode)).to_vector())});
  }
  return found;
}

}  // namespace lafem::fem
