// PETSc's matrices and vectors as lafem's.
#pragma once

#include "errors.hpp"

#include <petscmat.h>

#include <variant>

namespace lafem::petsc {

using Entry = PetscScalar;

using OwnedMat = std::shared_ptr<std::remove_pointer_t<Mat>>;

/// Takes over one reference.
inline OwnedMat owned(Mat a) {
  return {a, [](Mat held) { static_cast<void>(MatDestroy(&held)); }};
}

/// A copy of a Mat of any format that has entries. PETSc may free or change its own arrays while a
/// preconditioner is being reused, so they are not shared. All is collective.
class MatrixCopy {
 public:
  MatrixCopy(const Context& context, Mat a);

  /// The Mat has new values on the same pattern.
  void take_values(Mat a);

  const LinearOperator<Entry>& get() const;

  /// A^T, as a matrix of its own.
  LinearOperator<Entry> transposed() const;

 private:
  std::variant<SparseMatrixCSR<Entry>, GlobalMatrix<Entry>> held_;
};

/// The real vectors that span a null space, for multigrid.
std::vector<std::vector<double>> vectors_of(MatNullSpace space, Index own_rows);

/// Calls body(y, x) with this rank's entries in the Context. On the CPU they are PETSc's own memory.
void with_vectors(const Context& context, Vec y, Vec x, const LinearOperator<Entry>::Function& body);

}  // namespace lafem::petsc
