# Finds the libraries that every build needs, and names all that are missing at once, with their Debian packages.
set(missing "")
macro(lafem_require debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${debian_package})
  endif()
endmacro()

lafem_require(libfmt-dev fmt 9)
lafem_require(zlib1g-dev ZLIB)
if(LAFEM_APPLICATIONS)
  lafem_require(libcli11-dev CLI11 2)
  lafem_require(libmuparser-dev muparser 2.3)
  lafem_require(nlohmann-json3-dev nlohmann_json 3)
endif()
if(LAFEM_PYTHON)
  lafem_require(python3-dev Python 3.11 COMPONENTS Interpreter Development.Module)
endif()

# OpenBLAS's OpenMP build is preferred: the threads of the pthread build fight ours.
find_library(LAFEM_OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp)
find_path(LAFEM_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas)
if(NOT LAFEM_OPENBLAS_LIBRARY OR NOT LAFEM_OPENBLAS_INCLUDE_DIR)
  list(APPEND missing libopenblas-openmp-dev)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "lafem: system libraries are missing or too old. On Debian or Ubuntu, run:\n  sudo apt-get install ${missing}")
endif()

add_library(lafem::openblas SHARED IMPORTED)
set_target_properties(lafem::openblas PROPERTIES IMPORTED_LOCATION ${LAFEM_OPENBLAS_LIBRARY}
                                                 INTERFACE_INCLUDE_DIRECTORIES ${LAFEM_OPENBLAS_INCLUDE_DIR})
