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

foreach(example IN LISTS examples)
  target_link_libraries(${example} PRIVATE lafem::lafem)
  target_compile_options(${example} PRIVATE -Wall -Wextra -pedantic $<$<BOOL:${LAFEM_WERROR}>:-Werror>)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
