# Defines lafem::openblas, preferring OpenBLAS's OpenMP build: the threads of the pthread build fight ours.
find_library(LAFEM_OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(LAFEM_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)

add_library(lafem::openblas SHARED IMPORTED)
set_target_properties(lafem::openblas PROPERTIES IMPORTED_LOCATION ${LAFEM_OPENBLAS_LIBRARY}
                                                 INTERFACE_INCLUDE_DIRECTORIES ${LAFEM_OPENBLAS_INCLUDE_DIR})
