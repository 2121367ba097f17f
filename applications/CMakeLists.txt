find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fem/*.cpp)
add_library(lafem_fem STATIC ${sources})
lafem_compile_options(lafem_fem)
lafem_compile_by_folder(lafem_fem "^$")
target_link_libraries(lafem_fem PUBLIC lafem::lafem PRIVATE fmt::fmt muparser::muparser OpenMP::OpenMP_CXX)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} command/*.cpp)
add_executable(lafem_command ${sources})
lafem_compile_options(lafem_command)
lafem_compile_by_folder(lafem_command "main")
set_target_properties(lafem_command PROPERTIES OUTPUT_NAME lafem)
target_link_libraries(lafem_command PRIVATE lafem_fem CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
