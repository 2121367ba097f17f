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

inline OwnedMat shared(Mat a) {
  check(PetscObjectReference(reinterpret_cast<PetscObject>(a)));
  return owned(a);
}

/// The entries of a Mat of any format that has some. All is collective.
class Matrix {
 public:
  /// With `may_share`, it works in the arrays of a sequential AIJ matrix if the Context is the CPU. Else it
  /// copies.
  Matrix(const Context& context, Mat a, bool may_share);

  /// For a Mat with new values on the same pattern. Returns false if that needs a new Matrix.
  bool take_values(Mat a);

  /// False once the program has changed a Mat whose arrays are shared. They may then be gone.
  bool is_intact() const;

  const LinearOperator<Entry>& get() const;

  /// A^T, as a matrix of its own.
  LinearOperator<Entry> transposed() const;

 private:
  OwnedMat source_;  // if it is shared
  PetscObjectState source_state_;
  std::variant<SparseMatrixCSR<Entry>, GlobalMatrix<Entry>> held_;
};

/// The real vectors that span a null space, for multigrid.
std::vector<std::vector<double>> vectors_of(MatNullSpace space, Index own_rows);

/// Calls body(y, x) with this rank's entries in the Context. On the CPU they are PETSc's own memory.
void with_vectors(const Context& context, Vec y, Vec x, const LinearOperator<Entry>::Function& body);

}  // namespace lafem::petsc
