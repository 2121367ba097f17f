# PETSc is looked for where PETSC_DIR and PETSC_ARCH say, and then on pkg-config's path.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND LAFEM_HAS_MPI)
  list(PREPEND CMAKE_PREFIX_PATH $ENV{PETSC_DIR}/$ENV{PETSC_ARCH})
  pkg_check_modules(LAFEM_PETSC_LIBRARY QUIET IMPORTED_TARGET GLOBAL PETSc>=3.18)
endif()
if(TARGET PkgConfig::LAFEM_PETSC_LIBRARY)
  # PETSc's header refuses any MPI but the one that PETSc was built with.
  try_compile(is_usable SOURCE_FROM_CONTENT petsc.cpp "#include <mpi.h>\n#include <petscsys.h>\nint main() {}"
              LINK_LIBRARIES MPI::MPI_CXX PkgConfig::LAFEM_PETSC_LIBRARY CXX_STANDARD 20 OUTPUT_VARIABLE log NO_CACHE)
  string(REGEX MATCH "error: [^\n]*" first_error "${log}")
  set(reason "PETSc ${LAFEM_PETSC_LIBRARY_VERSION} does not compile with this MPI and compiler (${first_error}); set PETSC_DIR to one that does")
else()
  set(is_usable OFF)
  set(reason "it takes MPI, pkg-config and PETSc 3.18 or later; on Debian or Ubuntu, run: sudo apt-get install petsc-dev")
endif()
if(NOT is_usable)
  if(NOT LAFEM_PETSC STREQUAL "AUTO")
    message(FATAL_ERROR "lafem: the PETSc plug-in was asked for, but ${reason}")
  endif()
  message(STATUS "lafem: without the PETSc plug-in: ${reason}")
  return()
endif()
message(STATUS "lafem: with the plug-in for PETSc ${LAFEM_PETSC_LIBRARY_VERSION}")

add_library(lafem_petsc MODULE inverse.cpp operands.cpp plugin.cpp)
lafem_compile_options(lafem_petsc)
lafem_compile_by_folder(lafem_petsc "^$")
target_link_libraries(lafem_petsc PRIVATE lafem::lafem fmt::fmt MPI::MPI_CXX PkgConfig::LAFEM_PETSC_LIBRARY)

# PETSc unloads a plug-in when it ends, while the library's threads are still there.
target_link_options(lafem_petsc PRIVATE LINKER:-z,nodelete)
set_target_properties(lafem_petsc PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lafem_petsc DESTINATION ${CMAKE_INSTALL_LIBDIR})
