/* A PETSc program that is not linked with lafem: -u'' = 2 on a line, twice, with the solution u_i = i (n + 1
 * - i). */
#include <petscksp.h>

static PetscErrorCode assemble(Mat* a, PetscInt n) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n, n, 3, NULL, 2, NULL, a));
  PetscCall(MatGetOwnershipRange(*a, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    const PetscInt columns[] = {i - 1, i, i + 1 < n ? i + 1 : -1};
    const PetscScalar values[] = {-1, 2, -1};
    PetscCall(MatSetValues(*a, 1, &i, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char** argv) {
  const PetscInt n = 999;
  Mat a = NULL;
  Vec x = NULL;
  Vec b = NULL;
  KSP ksp = NULL;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(assemble(&a, n));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 2));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetTolerances(ksp, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, 40));
  PetscCall(KSPSetFromOptions(ksp));
  for (int factor = 1; factor <= 2; ++factor) {
    PetscReal peak = 0;
    PetscCall(MatScale(a, factor));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(VecMax(x, NULL, &peak));
    PetscCheck(PetscAbsReal(peak * factor - 500 * 500) < 0.01, PETSC_COMM_WORLD, PETSC_ERR_PLIB,
               "the peak is %g", (double)peak);
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
