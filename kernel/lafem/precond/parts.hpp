// Preconditioners as operators of their own. Each takes the options of a Solver, and reads those that concern
// it, besides `precision` and `filter`. Under MPI all calls are collective, and so is the end of a direct
// solver's last copy.
#pragma once

#include <lafem/precond/direct/cost.hpp>
#include <lafem/solver/result.hpp>

namespace lafem::precond {

/// An operator M that is about A^-1, set up once. It shares A's arrays, and copies of it share its set-up.
/// One thread at a time may use it. After its first product with a kind of vectors it allocates nothing, and
/// none but the direct solver's waits.
///
/// With the precision `mixed`, multigrid cycles in float or in 16 bits where that is safe, and the others
/// work in the precision of their vectors. A Solver that fails with a narrow part widens it.
///
/// A set-up that the matrix's values defeat throws PivotError, which names the row.
template <detail::ArithmeticEntry T>
class Part : public LinearOperator<T> {
 public:
  /// Sets up again for a matrix of the same size, which all combinations and Solvers that hold this part see.
  /// On the same pattern, multigrid keeps its transfers and the direct solver its analysis. If the set-up
  /// throws, the part cannot be applied until one succeeds. No solve that uses the part may be running.
  void refresh(const LinearOperator<T>& a);

  /// Options that went unused, and what was done in another way than asked.
  std::vector<std::string> notes() const;

  /// The levels of a multigrid part, from the finest on. Other parts have none.
  std::vector<LevelSummary> levels() const;

  /// Which preconditioner it is.
  Preconditioner kind() const;

 protected:
  friend detail::Containers;
  explicit Part(std::shared_ptr<detail::Operator> body) : LinearOperator<T>(std::move(body)) {}
};

/// D^-1, for A's diagonal D. If the option `method` is MINRES, all its entries get one sign. It has entries,
/// so it can stand in a product that is to have some.
template <detail::ArithmeticEntry T>
Part<T> jacobi(const LinearOperator<T>& a, const SolveOptions& options = {});

/// The inverses of the blocks of `block_size` on the diagonal.
template <detail::ArithmeticEntry T>
Part<T> block_jacobi(const LinearOperator<T>& a, const SolveOptions& options = {});

/// A polynomial in D^-1 A of `chebyshev_degree`, times D^-1.
template <detail::ArithmeticEntry T>
Part<T> chebyshev(const LinearOperator<T>& a, const SolveOptions& options = {});

/// Incomplete LU factors of each rank's own block, on A's pattern and without pivoting.
template <detail::ArithmeticEntry T>
Part<T> ilu0(const LinearOperator<T>& a, const SolveOptions& options = {});

/// Incomplete LU factors of each rank's own block, with pivoting. The options `drop_tolerance` and `fill`
/// decide which entries are kept.
template <detail::ArithmeticEntry T>
Part<T> ilu(const LinearOperator<T>& a, const SolveOptions& options = {});

/// A^-1, by sparse factors. A product is one substitution, which no iteration follows; so the factors have
/// the precision of T, unless another is named. Its adjoint and its transpose use the same factors.
template <detail::ArithmeticEntry T>
class Direct : public Part<T> {
 public:
  /// The flops and the memory that the factorisation takes, by its analysis.
  DirectCost cost() const;

  /// The rows whose pivots were rounding noise, if the option `allow_singular` is set.
  std::vector<Index> null_pivots() const;

 private:
  friend detail::Containers;
  explicit Direct(std::shared_ptr<detail::Operator> body) : Part<T>(std::move(body)) {}
};

/// Analyses and factors A, by the options `direct`. Throws PivotError for a null pivot, ResourceError
/// beforehand if the factors cannot fit, and DeviceError if lafem has no library for it.
template <detail::ArithmeticEntry T>
Direct<T> direct(const LinearOperator<T>& a, const SolveOptions& options = {});

/// The analysis alone, which gives the cost. refresh(a) then factors.
template <detail::ArithmeticEntry T>
Direct<T> direct_analysis(const LinearOperator<T>& a, const SolveOptions& options = {});

}  // namespace lafem::precond
