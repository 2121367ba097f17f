#pragma once

#include <lafem/coupled/inner_parts.hpp>

namespace lafem::detail {

/// A square block in double precision whose diagonal has one sign, with the part that stands for its inverse.
/// All is collective.
struct FieldBlock {
  /// Throws Unusable.
  FieldBlock(InnerParts& parts, const std::string& name, const SplitCsr& block);

  SplitCsr matrix;
  WorkVector inverse_diagonal;
  double sign;

  /// Whether its diagonal alone is a good preconditioner, as for a mass matrix.
  bool is_mass_like;
  bool is_symmetric = true;  ///< or Hermitian; one that is mass-like counts as such
  SharedOperator inverse;
};

/// The diagonal of a square matrix; and the matrix that has this one and nothing else.
WorkVector diagonal_of(const SplitCsr& a);
SplitCsr diagonal_matrix_of(const Context& context, const VectorView& diagonal);

/// The same matrix in arrays of its own, with all of its diagonal stored.
SplitCsr with_whole_diagonal(const SplitCsr& a);

}  // namespace lafem::detail
