# The samples are read from the Markdown when the tests run, so editing a page does not touch the build.
set(compile -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-variable -Wno-unused-but-set-variable
            "-I$<JOIN:$<TARGET_PROPERTY:lafem::lafem,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
set(link $<TARGET_LINKER_FILE:lafem::lafem> -Wl,-rpath,$<TARGET_FILE_DIR:lafem::lafem>)
list(APPEND compile "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
separate_arguments(linker_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
list(APPEND link ${linker_flags})
if(LAFEM_WERROR)
  list(APPEND compile -Werror)
endif()
if(LAFEM_SANITIZE)
  list(APPEND link -fsanitize=${LAFEM_SANITIZE})
endif()
if(LAFEM_HAS_MPI)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE folders)
  list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  list(APPEND compile ${folders} ${definitions})
  list(APPEND link ${MPI_CXX_LIBRARIES})
endif()

function(add_manual_test name)
  add_test(NAME manual.${name}
           COMMAND ${CMAKE_COMMAND} "-DPAGES=${ARGN}" -DCOMPILER=${CMAKE_CXX_COMPILER} "-DCOMPILE=${compile}" "-DLINK=${link}"
                   -DHAS_MPI=${LAFEM_HAS_MPI} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.cmake)
  set_tests_properties(manual.${name} PROPERTIES TIMEOUT 300)
endfunction()

add_manual_test(samples ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_manual_test(stale_sample ${CMAKE_CURRENT_SOURCE_DIR}/stale.md)
set_tests_properties(manual.stale_sample PROPERTIES PASS_REGULAR_EXPRESSION "stale.md:8:[0-9]+: error.*does not build")
