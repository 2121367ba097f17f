# A user's project, as package_test.sh and fetch_test.sh build it.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(lafem GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(lafem)
else()
  find_package(lafem 0.1 REQUIRED) # A project that asks for the first release gets any later one.
endif()
add_executable(program program.cpp)
target_link_libraries(program PRIVATE lafem::lafem)
