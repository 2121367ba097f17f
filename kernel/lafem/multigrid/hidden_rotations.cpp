#include <lafem/arch/amg/modes.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/multigrid/hidden_rotations.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/solver/lowest_eigenvector.hpp>
#include <lafem/solver/measure.hpp>

#include <cmath>

namespace lafem::detail {
namespace {

/// The quotient has settled on the coarse level after these. On the fine one a step costs about two of CG's
/// iterations, and further ones save fewer than that.
constexpr int coarse_steps = 12;
constexpr int fine_steps = 18;

/// From noise alone the search rests for long on fields that only bend the body. From ones alone it would
/// miss an eigenvector that is odd under a symmetry.
constexpr double noise_in_start = 0.1;

/// A stiff inclusion needs its share of u to more digits, and the Rayleigh quotient does not show when it has
/// them. So each decade of contrast beyond what uneven cells cause takes further steps.
constexpr double usual_contrast = 3;
constexpr double steps_per_decade = 12;
constexpr double most_decades = 6;

WorkVector diagonal_of(const SurveyedMatrix& a) {
  WorkVector diagonal(a.context, a.inverse_diagonal.size, Format::float64);
  for_each(a.context, diagonal.size,
           arch::DiagonalFromInverse{static_cast<const double*>(a.inverse_diagonal.data),
                                     static_cast<double*>(diagonal.data)});
  return diagonal;
}

/// The contrast is the diagonal's arithmetic mean over its harmonic mean, which a few odd rows hardly move.
int steps_for_contrast(const SurveyedMatrix& a) {
  const double contrast = sum_of(a.context, diagonal_of(a)).re * sum_of(a.context, a.inverse_diagonal).re /
                          abs2(double(a.rows()));
  return contrast > usual_contrast
             ? static_cast<int>(steps_per_decade *
                                smaller(std::log10(contrast / usual_contrast), most_decades))
             : 0;
}

/// Improves u in space, and in the plane its one field. Returns whether it is of use.
bool relax(const TrialLevel& level, const VectorView& u, int steps) {
  const Context& context = level.a.context;
  const Rotations rotations(context, u.size, level.nodes);
  const auto k = level.a.matrix.in(Precision::full);
  const WorkColumns fields(context, u.size, Format::float64, rotations.count());
  const WorkColumns forces(context, u.size, Format::float64, rotations.count());
  const auto multiply = [&](const VectorView& y, const VectorView& x) {
    if (rotations.count() == 1) return k->multiply(context, {y, x});
    rotations.turn(fields, x);
    k->multiply(context, product_of(forces, fields));
    rotations.turn_back(y, forces);
  };
  const WorkVector diagonal = diagonal_of(level.a);
  const Inverse m = for_vectors(level.cycle, Format::float64);
  return is_finite(approach_lowest_eigenvector({multiply, diagonal, *m}, u, steps));
}

}  // namespace

std::optional<WorkColumns> find_rotations(const TrialLevel& fine, const TrialLevel& coarse,
                                          const Operator& prolongation) {
  const Context& context = fine.a.context;
  const WorkColumns terms(context, prolongation.columns, Format::float64, 2);
  const VectorView start = terms[0];
  arch::fill(context, start, Factor::of(1));
  arch::fill_random(context, terms[1], 1);
  run<arch::Axpy>(context, Factor::of(noise_in_start), terms[1], start);
  if (!relax(coarse, start, coarse_steps)) return std::nullopt;
  WorkColumns u(context, prolongation.rows, Format::float64);
  prolongation.multiply(context, {u, start});
  if (!relax(fine, u, fine_steps + steps_for_contrast(fine.a))) return std::nullopt;

  const Rotations rotations(context, u.size, fine.nodes);
  if (rotations.count() == 1) return u;
  WorkColumns fields(context, u.size, Format::float64, rotations.count());
  rotations.turn(fields, u);
  return fields;
}

}  // namespace lafem::detail
