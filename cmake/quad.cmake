# What our own programs need for <lafem/quad.hpp>.
find_package(Boost REQUIRED)
add_library(lafem::quad INTERFACE IMPORTED)
target_link_libraries(lafem::quad INTERFACE Boost::boost)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  execute_process(COMMAND g++ -print-file-name=include OUTPUT_VARIABLE gcc_include OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_options(lafem::quad INTERFACE "SHELL:-idirafter ${gcc_include}") # quadmath.h, for clang
  target_link_libraries(lafem::quad INTERFACE quadmath)
endif()
