// PETSc's error codes as exceptions, and back.
#pragma once

#include <lafem/mpi.hpp>

#include <petscsys.h>

namespace lafem::petsc {

/// PETSc has reported it already.
struct PetscFailure {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw PetscFailure{code};
}

/// Runs the body, and gives PETSc whatever that throws as an error of its own.
template <class Body>
PetscErrorCode guarded(const Body& body) noexcept {
  const auto report = [](PetscErrorCode code, const char* text) {
    return PetscError(PETSC_COMM_SELF, __LINE__, "lafem", __FILE__, code, PETSC_ERROR_INITIAL, "lafem: %s",
                      text);
  };
  try {
    body();
    return PetscErrorCode{};
  } catch (const PetscFailure& failure) {
    return failure.code;
  } catch (const ArgumentError& error) {
    return report(PETSC_ERR_ARG_WRONG, error.what());
  } catch (const std::exception& error) {
    return report(PETSC_ERR_LIB, error.what());
  }
}

}  // namespace lafem::petsc
