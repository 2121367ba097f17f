# The examples are built with the tests, which run them.
enable_language(C)
add_executable(example_c solve.c)
set(examples example_c)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(example_fortran solve.f90)
  list(APPEND examples example_fortran)
else()
  add_test(NAME example_fortran COMMAND false)
  set_tests_properties(example_fortran PROPERTIES DISABLED ON) # listed as not run: there is no Fortran compiler
endif()

file(GLOB numbered CONFIGURE_DEPENDS [0-9]*.cpp)
foreach(source IN LISTS numbered)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_compile_options(example_${name} PRIVATE -O1)
  list(APPEND examples example_${name})
endforeach()
if(LAFEM_HAS_MPI)
  add_test(NAME example_7_mpi.3 COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:example_7_mpi>)
  set_tests_properties(example_7_mpi.3 PROPERTIES TIMEOUT 100 ENVIRONMENT
                       "OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
endif()

foreach(example IN LISTS examples)
  target_link_libraries(${example} PRIVATE lafem::lafem)
  target_compile_options(${example} PRIVATE -Wall -Wextra -pedantic $<$<BOOL:${LAFEM_WERROR}>:-Werror>)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
