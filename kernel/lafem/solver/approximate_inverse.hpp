// Preconditioners, as the Krylov methods see them.
#pragma once

#include <lafem/solver/columns.hpp>
#include <lafem/solver/result.hpp>
#include <lafem/solver/working_matrix.hpp>

namespace lafem::detail {

/// Thrown by a set-up that the matrix's values defeat.
struct Unusable {
  SolveStatus status;
  Index row;
  std::string fault;  ///< what the row has
};

class ApproximateInverse {
 public:
  ApproximateInverse(const Context& where, Index rows, Format vector_format)
      : context(where), size(rows), format(vector_format) {}
  ApproximateInverse(const ApproximateInverse&) = delete;
  ApproximateInverse& operator=(const ApproximateInverse&) = delete;
  virtual ~ApproximateInverse() = default;

  /// z = M r, which lie apart; and for one vector <r, z>, if there is a place for it.
  virtual void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r,
                     Cell* dot = nullptr) const = 0;

  /// Makes room for so many vectors at once. There is always room for one.
  virtual void reserve(int /*count*/) {}

  virtual bool can_record() const { return true; }

  /// For a method that can fuse them: whether M is the identity, and its diagonal if it is nothing more.
  virtual bool is_identity() const { return false; }
  virtual const VectorView* diagonal() const { return nullptr; }

  const Context context;
  const Index size;
  const Format format;

 protected:
  static void sum_dot(const Queue& queue, Cell* dot, const VectorView& r, const VectorView& z) {
    take_dot(queue, Product{z, r}.with_dot(dot, r));
  }
};

using Inverse = std::shared_ptr<ApproximateInverse>;

Inverse make_identity(const Context& context, Index size, Format vectors);
Inverse make_jacobi(const Context& context, const VectorView& inverse_diagonal, Format vectors);
Inverse make_block_jacobi(const CsrStorage& a, int side, Precision precision);

// These take vectors in double precision.
Inverse make_ilu0(const CsrStorage& a);
Inverse make_threshold_ilu(const CsrStorage& a, double drop_tolerance, double fill);

/// A small distributed matrix on the first rank, with an empty one on the others; and a preconditioner for
/// it, made from one for that copy. Collective.
CsrStorage whole_on_first(const SplitCsr& a);
Inverse gathering(const SplitCsr& a, Inverse whole);

/// M is this operator.
Inverse as_inverse(std::shared_ptr<const Operator> m, Format vectors);

/// The same for vectors of another format, which are converted on the way in and out.
Inverse for_vectors(Inverse m, Format vectors);

/// The same, and then the filter's `cor`.
Inverse filtered(Inverse m, const Filter& filter);

}  // namespace lafem::detail
