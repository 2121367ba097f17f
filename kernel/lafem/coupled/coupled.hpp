// Preconditioners for systems that one multigrid cycle cannot treat. Each is made of the other parts, and
// hands the options `multigrid` and `precision` on to them.
#pragma once

#include <lafem/precond/parts.hpp>

namespace lafem::precond {

/// For a saddle point, such as Stokes, Oseen, Darcy or Biot: multigrid on each field, and an approximate
/// Schur complement for the multipliers. It reads the options `fields` and `schur_matrix`, and needs neither.
/// It is block triangular, for GMRES; or, if the option `method` is MINRES, block diagonal and definite.
template <detail::ArithmeticEntry T>
Part<T> field_split(const LinearOperator<T>& a, const SolveOptions& options = {});

/// For curl-curl and a mass term on lowest-order edge elements: smoothing on the edges, and multigrid on the
/// vertices for gradients and for vector fields (Hiptmair and Xu, 2007). It needs the options `gradient` and
/// `coordinates`. It is symmetric, and definite for a real matrix.
template <detail::ArithmeticEntry T>
Part<T> auxiliary_space(const LinearOperator<T>& a, const SolveOptions& options);

}  // namespace lafem::precond
