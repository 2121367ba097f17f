// The inverse of a saddle point's Schur complement S = C - the sum over the fields of B A^-1 G, where A is a
// field's block, G and B couple it to the multipliers, and C is theirs.
//
// Where A is near its diagonal D, as for Darcy flow, its term is L = B D^-1 G, which joins C. Where A is
// elliptic, a mode of the multipliers with the wave number k meets k^2 / (theta + k^2) times a mass matrix,
// and theta is the lowest eigenvalue of D^-1 A. The mass matrix is like alpha diag(L), for a measured alpha.
// That gives the sum of Cahouet and Chabard (1988) from the matrix alone,
//
//   S^-1 = (C - alpha diag(L))^-1 + K^-1,   K = C - L / theta,
//
// in which the second term serves short time steps and long channels. Convection is the skew part N of A.
// It adds the least-squares commutator of Elman and others (2006), -K^-1 B Q N Q G K^-1 with Q = D^-1 /
// theta. Taken of all of A, that would grow worse with refinement.
#pragma once

#include <lafem/coupled/field_block.hpp>

namespace lafem::detail {

/// A field that is not the multipliers', and its couplings to them.
struct PrimalField {
  FieldBlock a;
  SplitCsr g;  ///< in its own rows
  SplitCsr b;  ///< in the multipliers'
};

/// All is collective, and throws Unusable.
class SchurInverse {
 public:
  /// From the blocks alone.
  SchurInverse(InnerParts& parts, const std::vector<PrimalField>& fields, const SplitCsr& c);

  /// From a matrix that is about S up to a factor, which is measured.
  SchurInverse(InnerParts& parts, const std::vector<PrimalField>& fields, const SplitCsr& c,
               const SplitCsr& given);

  /// About S^-1, for such vectors. A `definite` one has its sign made positive, and knows no convection.
  SharedOperator composed(Format vectors, bool definite) const;

 private:
  /// B Q N Q G, as its three factors.
  struct Convection {
    SplitCsr left;
    SplitCsr skew;
    SplitCsr right;
  };

  void note_convection(const PrimalField& field, double theta);

  double sign_ = 1;
  SharedOperator local_;   // the first term
  SharedOperator smooth_;  // K^-1, or null
  std::vector<Convection> convection_;
};

}  // namespace lafem::detail
