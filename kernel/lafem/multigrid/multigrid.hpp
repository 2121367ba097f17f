#pragma once

#include <lafem/precond/parts.hpp>

#include <functional>
#include <optional>

namespace lafem::precond {

/// The way from a level to the next coarser, whose matrix is then R A P. Both need entries.
template <detail::ArithmeticEntry T>
struct Transfers {
  /// The matrix P, which takes a vector of the coarser level to the finer.
  LinearOperator<T> prolongation;

  /// The matrix R, which takes a residual to the coarser level; P^H if there is none.
  std::optional<LinearOperator<T>> restriction{};
};

/// Your own parts of a multigrid cycle, each in place of what the options name. A function gets a level's
/// matrix, which it may keep; the finest level is 0. Grows only at the end.
template <detail::ArithmeticEntry T>
struct MultigridParts {
  /// The transfers below a level, or nothing to make it the coarsest. It goes on below any levels that the
  /// options list, until one has no more than their `coarse_rows`. A refresh keeps the transfers.
  std::function<std::optional<Transfers<T>>(const LinearOperator<T>& a, int level)> coarsening{};

  /// The M of a level's smoothing steps x += M (b - A x), with any damping that it needs.
  std::function<LinearOperator<T>(const LinearOperator<T>& a, int level)> smoother{};

  /// Returns an operator that is about A^-1, for the coarsest level.
  std::function<LinearOperator<T>(const LinearOperator<T>& a)> coarse_solver{};
};

/// One multigrid cycle from zero. It reads the options `multigrid` and `block_size`. On a refresh, a smoother
/// or coarse solver of yours is refreshed if it is a Part of the level's matrix, and else made anew.
template <detail::ArithmeticEntry T>
Part<T> multigrid(const LinearOperator<T>& a, const SolveOptions& options = {},
                  const MultigridParts<std::type_identity_t<T>>& parts = {});

}  // namespace lafem::precond
