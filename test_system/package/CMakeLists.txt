# A user's project, as package_test.sh builds it.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
find_package(lafem REQUIRED)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE lafem::lafem)
