// What the direct solver asks of a code for sparse factorisations.
#pragma once

#include <lafem/analysis/equilibration.hpp>
#include <lafem/container/columns.hpp>
#include <lafem/precond/direct/cost.hpp>

namespace lafem::detail {

struct FactorKind {
  Format format;
  Symmetries symmetry;
  bool may_be_definite;  ///< Hermitian with a positive diagonal, so that it is worth trying without pivoting

  friend bool operator==(const FactorKind&, const FactorKind&) = default;
};

struct Pivots {
  bool broke_down = false;    ///< the factorisation met a pivot that it cannot take
  std::vector<Index> null{};  ///< the global rows of those that were rounding noise, and have been replaced
};

/// The factors of square matrices with one pattern. All is collective.
class SparseFactors {
 public:
  SparseFactors() = default;
  SparseFactors(const SparseFactors&) = delete;
  SparseFactors& operator=(const SparseFactors&) = delete;
  virtual ~SparseFactors() = default;

  /// By the ordering alone, about the flops of a real symmetric factorisation; 0 for an ordering that does
  /// not tell.
  virtual double rough_flops() const = 0;

  /// The symbolic phase, for a matrix of this kind. A further call keeps the ordering of the first.
  virtual DirectCost analyse(const SplitCsr& a, const FactorKind& kind) = 0;

  /// The memory that the factorisation draws on, with what it holds already; and its name in a message.
  virtual Index available_bytes() const = 0;
  virtual const char* memory_name() const = 0;

  /// The matrix is equilibrated, and of the analysed kind. Pivots below `null_pivot` count as null.
  virtual Pivots factor(const SplitCsr& a, double null_pivot) = 0;

  /// x = A^-1 x, or A^-T x, for vectors of the factors' format in the Context's memory.
  virtual void solve(const ColumnsView& x, bool transposed) = 0;
};

/// lafem's own, on the host, for one process. They are ordered by nested dissection, and do not pivot. They
/// accept a greater loss of accuracy by that if the caller iterates on their results.
std::unique_ptr<SparseFactors> make_supernodal_factors(const SplitCsr& pattern, bool is_iterated_on);

/// MUMPS, on the host. Throws DeviceError, saying what is missing, if it cannot be loaded.
std::unique_ptr<SparseFactors> make_mumps_factors(const SplitCsr& pattern, const Symmetries& symmetry,
                                                  Ordering ordering);

/// cuDSS, for one process with a GPU. Else null, and `why_not` says what is missing.
std::unique_ptr<SparseFactors> make_cudss_factors(const SplitCsr& pattern, Ordering ordering,
                                                  std::string& why_not);

}  // namespace lafem::detail
