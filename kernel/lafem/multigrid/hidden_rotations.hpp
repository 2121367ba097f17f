// A solid's rotations from its matrix alone.
//
// With R_k u = e_k x u, the energy of the three fields R_k u is u^T B u, where B is the sum of R_k^T K R_k.
// It vanishes where u holds the positions of the nodes, up to a shift and a scale. So B's lowest eigenvector
// can stand in for the coordinates: it is bent near the supports, and else locally like them. In the plane
// there is one field, which is then K's own lowest eigenvector.
#pragma once

#include <lafem/multigrid/modes.hpp>
#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {

/// A level of a hierarchy whose modes are the translations.
struct TrialLevel {
  SurveyedMatrix& a;
  Nodes nodes;
  Inverse cycle;
};

/// The rotation fields of the fine level, or nothing if the search has broken down. It starts on the coarse
/// one. Collective.
std::optional<WorkColumns> find_rotations(const TrialLevel& fine, const TrialLevel& coarse,
                                          const Operator& prolongation);

}  // namespace lafem::detail
