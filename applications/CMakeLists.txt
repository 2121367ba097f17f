find_package(CLI11 2 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS command/*.cpp)
add_executable(lafem_command ${sources})
lafem_compile_options(lafem_command)
set_target_properties(lafem_command PROPERTIES OUTPUT_NAME lafem)
target_link_libraries(lafem_command PRIVATE lafem::lafem CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
