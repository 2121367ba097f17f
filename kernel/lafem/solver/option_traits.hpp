// What follows from the options alone, before any matrix is seen.
#pragma once

#include <lafem/solver/options.hpp>

namespace lafem::detail {

/// Whether a preconditioner of this kind has multigrid cycles within it.
inline bool has_cycles(Preconditioner kind) {
  return kind == Preconditioner::multigrid || kind == Preconditioner::field_split ||
         kind == Preconditioner::auxiliary_space;
}

/// Whether MultigridOptions may name this kind as the smoother or the coarse solver.
inline bool can_serve_on_a_level(Preconditioner kind) {
  return !has_cycles(kind) && kind != Preconditioner::user;
}

/// Whether a preconditioner of this kind takes only vectors in double precision.
inline bool works_in_double(Preconditioner kind) {
  return kind == Preconditioner::ilu0 || kind == Preconditioner::ilu;
}

/// Returns the dimensions of the coordinates, if they are those of a solid's nodes, and else 0.
inline int solid_dimensions(const SolveOptions& options) {
  return options.gradient ? 0 : options.coordinates.dimensions;
}

/// Whether the options give multigrid a near null space, as vectors or by coordinates.
inline bool has_modes(const SolveOptions& options) {
  return solid_dimensions(options) > 0 || !options.multigrid.near_null_space.empty();
}

}  // namespace lafem::detail
