#include "assembly.hpp"
#include "bodies.hpp"
#include "free_motions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace lafem::fem {
namespace {

using Motion = FreeMotions::Motion;
using Gram = std::array<Motion, 6>;

/// Supports that resist a motion by less than this share, in squares, do so by rounding alone.
constexpr double least_resistance = 1e-12;

/// Loads that should cancel are left with less than this share by rounding and quadrature.
constexpr double least_imbalance = 1e-6;

constexpr Frame axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

double inner(const Motion& a, const Motion& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double inner(const Motion& a, const Gram& gram, const Motion& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * inner(gram[i], b);
  return sum;
}

void add(Motion& sum, double factor, const Motion& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

void add(Gram& sum, double factor, const Gram& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) add(sum[i], factor, term[i]);
}

void add_square(Gram& sum, double weight, const Motion& row) {
  for (std::size_t i = 0; i < sum.size(); ++i) add(sum[i], weight * row[i], row);
}

template <class Item>
std::vector<Item> summed(const Comm& comm, std::vector<Item> own) {
  const std::size_t count = own.size();
  std::vector<Item> all = comm.gather(std::move(own));
  for (std::size_t k = count; k < all.size(); ++k) add(all[k % count], 1, all[k]);
  all.resize(count);
  return comm.broadcast(std::move(all));
}

/// Gram-Schmidt in the Gram matrix's inner product. Returns what is left of the motion, and adds that to the
/// basis unless its square is below `least`.
Motion orthogonalise(Motion motion, const Gram& gram, double least, std::vector<Motion>& basis) {
  for (const Motion& earlier : basis) add(motion, -inner(earlier, gram, motion), earlier);
  if (const double square = inner(motion, gram, motion); square > least)
    add(basis.emplace_back(), 1 / std::sqrt(square), motion);
  return motion;
}

/// The translations come first, so that they are found pure.
std::vector<Motion> unresisted(const Gram& supports, int side) {
  const double least = least_resistance * (supports[0][0] + supports[1][1] + supports[2][2]);
  std::vector<Motion> held;
  std::vector<Motion> free;
  for (int k = 0; k < 6; ++k) {
    if (k >= side && side != 3 && !(side == 2 && k == 5)) continue;
    Motion motion{};
    motion[k] = 1;
    const std::size_t before = held.size();
    motion = orthogonalise(motion, supports, least, held);
    if (held.size() == before) free.push_back(motion);
  }
  return free;
}

std::string name_of(const Motion& motion, int side) {
  const Point axis{motion[3], motion[4], motion[5]};
  const bool turns = length(axis) > 0;
  Point direction = unit(turns ? axis : Point{motion[0], motion[1], motion[2]});
  for (double& entry : direction) entry = std::round(1000 * entry) / 1000 + 0.0;
  const auto* const known = std::ranges::find(axes, direction);
  return fmt::format("{} {}", turns ? "turn about" : "move along",
                     known != axes.end()
                         ? std::string(1, "xyz"[known - axes.begin()])
                         : fmt::format("({})", fmt::join(std::span(direction).first(side), ", ")));
}

}  // namespace

FreeMotions::FreeMotions(const Space& space, const std::vector<char>& is_fixed, const Slips& slips)
    : space_(space) {
  const std::vector<int> bodies = bodies_at_nodes(space.mesh);
  for (const Node node : space.nodes().own) body_at_.push_back(bodies[node]);
  for (int body = 0; const Gram& supports : gram_of_supports(is_fixed, slips)) {
    if (std::vector<Motion> motions = unresisted(supports, space.side); !motions.empty())
      bodies_.push_back({body, std::move(motions), {}});
    ++body;
  }
  if (any()) weigh();
}

/// How far each of the six basic motions takes an own node in a direction.
Motion FreeMotions::along(Index place, const Point& direction) const {
  const Box& box = space_.mesh.bodies[body_at_[place]].box;
  const Point arm = 1 / box.radius() * (space_.mesh.points[space_.nodes().own[place]] - box.centre());
  const Point moment = cross(arm, direction);
  return {direction[0], direction[1], direction[2], moment[0], moment[1], moment[2]};
}

Point FreeMotions::at(const std::vector<double>& field, Index place) const {
  Point value{};
  std::copy_n(&field[place * space_.side], space_.side, value.begin());
  return value;
}

std::vector<Gram> FreeMotions::gram_of_supports(const std::vector<char>& is_fixed, const Slips& slips) const {
  std::vector<Gram> grams(space_.mesh.bodies.size());
  const auto hold = [&](Index place, const Point& direction) {
    add_square(grams[body_at_[place]], 1, along(place, direction));
  };
  for (Index place = 0; place < std::ssize(body_at_); ++place) {
    for (int d = 0; is_fixed[space_.nodes().own[place]] != 0 && d < space_.side; ++d) hold(place, axes[d]);
  }
  for (Index k = 0; k < std::ssize(slips.places); ++k) hold(slips.places[k], at(slips.normals, k));
  return summed(space_.comm, std::move(grams));
}

void FreeMotions::weigh() {
  std::vector<double> volumes = Assembly(space_, space_.mesh.dimension, coordinates_of(space_))
                                    .load({space_.mesh, Expression(1)})
                                    .to_vector();
  space_.nodes().sum(volumes);
  std::vector<Gram> masses(space_.mesh.bodies.size());
  for (Index place = 0; place < std::ssize(body_at_); ++place) {
    volume_.push_back(volumes[space_.nodes().own[place]]);
    for (int d = 0; d < space_.side; ++d)
      add_square(masses[body_at_[place]], volume_[place], along(place, axes[d]));
  }
  masses = summed(space_.comm, std::move(masses));
  for (FreeBody& free : bodies_) {
    for (const Motion& motion : free.motions) orthogonalise(motion, masses[free.body], 0, free.orthonormal);
  }
}

/// For each body, the field's products with the basic motions.
std::vector<Motion> FreeMotions::moments_of(const std::vector<double>& field, bool is_weighted) const {
  std::vector<Motion> moments(space_.mesh.bodies.size());
  for (Index place = 0; place < std::ssize(body_at_); ++place)
    add(moments[body_at_[place]], is_weighted ? volume_[place] : 1, along(place, at(field, place)));
  return summed(space_.comm, std::move(moments));
}

void FreeMotions::subtract(DenseVector<double>& field, const std::vector<Motion>& moments,
                           bool is_weighted) const {
  std::vector<Motion> parts(moments.size());
  for (const FreeBody& free : bodies_) {
    for (const Motion& motion : free.orthonormal)
      add(parts[free.body], inner(motion, moments[free.body]), motion);
  }
  std::vector<double> change(field.size());
  for (Index k = 0; k < field.size(); ++k) {
    const Index place = k / space_.side;
    change[k] = (is_weighted ? volume_[place] : 1) *
                inner(parts[body_at_[place]], along(place, axes[k % space_.side]));
  }
  field.axpy(DenseVector<double>(field.context(), change), -1);
}

std::optional<std::string> FreeMotions::balance(DenseVector<double>& load, double least_size) const {
  if (!any()) return std::nullopt;
  const std::vector<double> values = load.to_vector();
  const std::vector<Motion> moments = moments_of(values, false);
  std::vector<Motion> sizes(moments.size());
  for (Index place = 0; place < std::ssize(body_at_); ++place)
    sizes[body_at_[place]][0] += length(at(values, place));
  sizes = summed(space_.comm, std::move(sizes));

  for (const FreeBody& free : bodies_) {
    const auto is_driven = [&](const Motion& motion) {
      return std::abs(inner(motion, moments[free.body])) >
             least_imbalance * std::sqrt(inner(motion, motion)) * std::max(sizes[free.body][0], least_size);
    };
    const auto driven = std::ranges::find_if(free.motions, is_driven);
    if (driven == free.motions.end()) continue;
    if (space_.side == 1)
      return fmt::format(
          "the system is singular: {}; its source and fluxes add up to {:.3g}, not to zero, so give it a "
          "--dirichlet",
          freedom_of(free), moments[free.body][0]);
    return fmt::format(
        "the system is singular: {}; the load makes it {}, so give it a --clamp or --slip against that",
        freedom_of(free), name_of(*driven, space_.side));
  }
  subtract(load, moments, true);
  return std::nullopt;
}

void FreeMotions::remove_from(DenseVector<double>& u) const {
  if (any()) subtract(u, moments_of(u.to_vector(), true), false);
}

std::string FreeMotions::freedom_of(const FreeBody& free) const {
  const int side = space_.side;
  const std::string body = name_of_body(space_.mesh, free.body);
  std::vector<std::string> names;
  names.reserve(free.motions.size());
  for (const Motion& motion : free.motions) names.push_back(name_of(motion, side));
  std::string text = std::ssize(names) == side * (side + 1) / 2
                         ? fmt::format("nothing holds {}", body)
                         : fmt::format("the supports leave {} free to {}", body, fmt::join(names, ", "));
  if (const int other = touched_body(space_, free.body); other >= 0)
    text += fmt::format(", which touches body {} without sharing nodes with it", other + 1);
  return text;
}

std::string FreeMotions::note() const {
  return fmt::format("{}{}; so the system is singular, and of its solutions this is the one {}",
                     freedom_of(bodies_[0]),
                     bodies_.size() > 1 ? fmt::format(" ({} bodies are free in all)", bodies_.size()) : "",
                     space_.side == 1 ? "with a mean of zero there" : "without the free motions");
}

}  // namespace lafem::fem
