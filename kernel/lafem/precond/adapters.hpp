// Preconditioners and operators that add one step to another.
#pragma once

#include <lafem/container/filter.hpp>
#include <lafem/global/split_csr.hpp>
#include <lafem/solver/approximate_inverse.hpp>

namespace lafem::detail {

Inverse make_identity(const Context& context, Index size, Format vectors);

/// M is this operator, which takes such vectors.
Inverse as_inverse(std::shared_ptr<const Operator> m, Format vectors);

/// The same preconditioner for vectors of another format, which are converted on the way in and out.
Inverse for_vectors(Inverse m, Format vectors);

/// Returns factor M, for an operator M of the user's, as a preconditioner for vectors of this format.
Inverse users_inverse(const std::shared_ptr<const Operator>& m, double factor, Format vectors);

/// The same preconditioner, and then the filter's `cor`.
Inverse filtered(Inverse m, const Filter& filter);

/// The same product, and then the filter's `def`. It is ready to be recorded with vectors of this format.
std::shared_ptr<const Operator> filtered(std::shared_ptr<const Operator> a, const Filter& filter,
                                         Format vectors);

/// D A and M D for a diagonal matrix D, whose entries may change between products. With inverse weights they
/// make a right-preconditioned method minimise a weighted residual.
std::shared_ptr<const Operator> row_weighted(const std::shared_ptr<const Operator>& a,
                                             const WorkVector& weights);
Inverse column_weighted(Inverse m, const WorkVector& weights);

/// A small distributed matrix on the first rank, with an empty one on the others; and a preconditioner for
/// the distributed matrix, made from one for that copy. Collective.
CsrStorage whole_on_first(const SplitCsr& a);
Inverse gathering(const SplitCsr& a, Inverse whole);

}  // namespace lafem::detail
