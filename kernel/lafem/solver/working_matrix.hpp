#pragma once

#include <lafem/arch/sparse/sell.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/global/split_csr.hpp>
#include <lafem/solver/options.hpp>

#include <map>

namespace lafem::detail {

/// The format of a matrix's values in this precision, which is not `mixed`. Complex values have no 16-bit
/// one.
Format values_in(Precision precision, Format wide);

/// A matrix and its copies for fast products, each made when it is first wanted. It is in double precision,
/// unless it stays CSR.
class WorkingMatrix {
 public:
  /// With `may_stay_csr`, one for which sliced ELL would not pay is multiplied as CSR, in no less than
  /// float.
  WorkingMatrix(SplitCsr a, bool may_stay_csr);

  const SplitCsr& split() const { return matrix_; }

  /// The rank's own block.
  const CsrStorage& csr() const { return matrix_.own; }

  /// It takes vectors of the type that the values are computed in.
  std::shared_ptr<const Operator> in(Precision precision);

  /// Frees the copies, for new values on the same pattern or another precision.
  void forget_copies() { copies_.clear(); }
  void set_values(SplitCsr a);

  /// Frees the doubles of one that stays CSR.
  void round_to_single();

 private:
  SplitCsr matrix_;
  bool stays_csr_;
  std::shared_ptr<const SellPattern> pattern_;
  std::map<Format, std::shared_ptr<const Operator>> copies_;
};

/// The same product, and then the filter's `def`.
std::shared_ptr<const Operator> filtered(std::shared_ptr<const Operator> a, const Filter& filter,
                                         Format vectors);

/// An operator of the user's, for vectors in double precision.
std::shared_ptr<const Operator> widened(std::shared_ptr<const Operator> a);

}  // namespace lafem::detail
