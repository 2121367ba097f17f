# Sets LAFEM_HAS_MPI.
set(LAFEM_HAS_MPI OFF)

# Sets `result` to whether a shared library was built for another MPI than lafem's, in which case its first call would
# end the job. A library that cannot be loaded here is taken on trust.
function(lafem_brings_other_mpi result library)
  set(status 0)
  if(NOT CMAKE_CROSSCOMPILING)
    try_run(status is_compiled SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/other_mpi.cpp
            LINK_LIBRARIES MPI::MPI_CXX ${CMAKE_DL_LIBS} NO_CACHE RUN_OUTPUT_VARIABLE output ARGS ${library})
  endif()
  string(COMPARE EQUAL "${status}" 2 differs)
  set(${result} ${differs} PARENT_SCOPE)
endfunction()

if(LAFEM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  if(MPI_FOUND)
    set(LAFEM_HAS_MPI ON)
  endif()
endif()

if(LAFEM_HAS_MPI)
  message(STATUS "lafem: with MPI ${MPI_CXX_VERSION}")
elseif(NOT LAFEM_MPI)
  message(STATUS "lafem: without MPI: LAFEM_MPI is OFF")
elseif(LAFEM_MPI STREQUAL "AUTO")
  message(STATUS "lafem: without MPI: none of version 3.0 or later was found")
else()
  message(FATAL_ERROR "lafem: MPI was asked for, but none of version 3.0 or later was found")
endif()
