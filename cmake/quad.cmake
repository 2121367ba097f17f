# What our own programs need for <lafem/quad.hpp>.
find_path(LAFEM_BOOST_INCLUDE_DIR boost/multiprecision/number.hpp REQUIRED)
add_library(lafem::quad INTERFACE IMPORTED)
target_include_directories(lafem::quad INTERFACE ${LAFEM_BOOST_INCLUDE_DIR})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  execute_process(COMMAND g++ -print-file-name=include OUTPUT_VARIABLE gcc_include OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_options(lafem::quad INTERFACE "SHELL:-idirafter ${gcc_include}") # quadmath.h, for clang
  target_link_libraries(lafem::quad INTERFACE quadmath)
endif()
