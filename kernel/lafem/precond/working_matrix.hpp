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

/// The format of the vectors that such a matrix multiplies.
inline Format vectors_in(Precision precision, Format wide) {
  return compute_format(values_in(precision, wide));
}

/// A matrix and its copies for fast products, each made when it is first wanted. It is in double precision,
/// unless it stays CSR. A matrix-free operator can stand in its place, and then serves for every precision.
class WorkingMatrix {
 public:
  /// With `may_stay_csr`, one for which sliced ELL would not pay is multiplied as CSR, in no less than
  /// float.
  WorkingMatrix(SplitCsr a, bool may_stay_csr);
  explicit WorkingMatrix(const std::shared_ptr<const Operator>& matrix_free);

  /// factor A, for any operator of the user's; `wide` is the format of the matrix that it is used with.
  /// Collective.
  static WorkingMatrix of(const std::shared_ptr<const Operator>& a, Format wide, double factor = 1);

  bool has_entries() const { return !matrix_free_; }

  /// The entries, and the rank's own block of them. Of a matrix-free operator they have its
  /// shape, and no arrays.
  const SplitCsr& split() const { return matrix_; }
  const CsrStorage& csr() const { return matrix_.own; }

  /// It takes vectors_in(precision).
  std::shared_ptr<const Operator> in(Precision precision);

  /// Frees the copies, for new values on the same pattern or another precision.
  void forget_copies() { copies_.clear(); }
  void set_values(SplitCsr a);
  void set_values(const WorkingMatrix& a);

  /// Frees the doubles of one that stays CSR.
  void round_to_single();

 private:
  SplitCsr matrix_;
  std::shared_ptr<const Operator> matrix_free_;
  bool stays_csr_ = false;
  std::shared_ptr<const SellPattern> pattern_;
  std::map<Format, std::shared_ptr<const Operator>> copies_;
};

}  // namespace lafem::detail
