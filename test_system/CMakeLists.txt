find_package(Eigen3 REQUIRED NO_MODULE) # 3.4 or later; a version here would refuse the next major one
find_package(fmt 9 REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include(GoogleTest)

set(LAFEM_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public test data; its tests skip if it is absent")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER sources EXCLUDE REGEX "^(compile_errors|fuzz|global|guest|package|netlib|stress)/")
if(NOT LAFEM_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda")
endif()

add_executable(lafem_tests ${sources})
lafem_compile_options(lafem_tests)
lafem_compile_by_folder(lafem_tests "^container/")
add_dependencies(lafem_tests lafem_command)
target_compile_options(lafem_tests PRIVATE -O1) # the time goes into software quads, which no level speeds up
target_include_directories(lafem_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_precompile_headers(lafem_tests PRIVATE <gmock/gmock.h> <lafem/quad.hpp> <complex> <filesystem> <random>)
target_link_libraries(lafem_tests PRIVATE lafem::lafem lafem::quad Eigen3::Eigen fmt::fmt GTest::gmock nlohmann_json::nlohmann_json
                                          OpenMP::OpenMP_CXX)
if(LAFEM_HAS_CUDA)
  target_link_libraries(lafem_tests PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
endif()

# Every test runs on each backend. Those named Large take gigabytes, and run alone.
set(backends generic)
if(LAFEM_HAS_CUDA)
  list(APPEND backends cuda)
endif()
foreach(backend IN LISTS backends)
  set(common TEST_PREFIX ${backend}. EXTRA_ARGS --backend=${backend} --data=${LAFEM_TEST_DATA} --source=${CMAKE_CURRENT_SOURCE_DIR}
             DISCOVERY_TIMEOUT 60)
  gtest_discover_tests(lafem_tests ${common} TEST_FILTER "-Large*" PROPERTIES LABELS ${backend} TIMEOUT 300)
  gtest_discover_tests(lafem_tests ${common} TEST_FILTER "Large*" PROPERTIES LABELS large RUN_SERIAL ON TIMEOUT 900)
endforeach()

# The solvers' tests again, so that a build with sanitizers needs no more than these.
list(FILTER sources INCLUDE REGEX "^(solver|precond|multigrid|coupled|driver|eigen|support)/")
add_executable(lafem_solver_tests EXCLUDE_FROM_ALL ${sources})
lafem_compile_by_folder(lafem_solver_tests "main")
foreach(property COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS PRECOMPILE_HEADERS)
  get_property(value TARGET lafem_tests PROPERTY ${property})
  set_property(TARGET lafem_solver_tests PROPERTY ${property} ${value})
endforeach()

# The stress tests are a program of their own, so that ThreadSanitizer needs no more than that built.
add_executable(lafem_stress_tests stress/leak_test.cpp stress/stress_test.cpp support/main.cpp)
lafem_compile_options(lafem_stress_tests)
set_target_properties(lafem_stress_tests PROPERTIES UNITY_BUILD ON)
target_compile_options(lafem_stress_tests PRIVATE -O1)
target_include_directories(lafem_stress_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lafem_stress_tests PRIVATE lafem::lafem lafem::quad GTest::gmock OpenMP::OpenMP_CXX)
if(LAFEM_SANITIZE STREQUAL "thread") # Archer tells it how OpenMP's threads synchronise
  find_library(LAFEM_ARCHER archer HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATHS /usr/lib/llvm-19/lib REQUIRED)
  set(with_archer ENVIRONMENT OMP_TOOL_LIBRARIES=${LAFEM_ARCHER})
endif()
foreach(backend IN LISTS backends)
  gtest_discover_tests(lafem_stress_tests TEST_PREFIX ${backend}. EXTRA_ARGS --backend=${backend} DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${backend} TIMEOUT 600 ${with_archer})
endforeach()

# MPICH spins while it waits, so with more ranks than cores a test takes ten times as long.
set(timeout_on_ranks 600)

# The tests of `global` run on several ranks.
if(LAFEM_HAS_MPI)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} global/*.cpp)
  add_executable(lafem_mpi_tests ${sources} support/main.cpp)
  lafem_compile_options(lafem_mpi_tests)
  lafem_compile_by_folder(lafem_mpi_tests "main")
  get_target_property(libraries lafem_tests LINK_LIBRARIES)
  get_target_property(options lafem_tests COMPILE_OPTIONS)
  set_target_properties(lafem_mpi_tests PROPERTIES COMPILE_OPTIONS "${options}")
  target_include_directories(lafem_mpi_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(lafem_mpi_tests PRIVATE ${libraries} MPI::MPI_CXX)
  foreach(backend IN LISTS backends)
    foreach(ranks 1 2 3 4)
      add_test(NAME ${backend}.mpi.${ranks} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/global/ranks_test.sh ${PROJECT_BINARY_DIR} ${backend} ${ranks}
                                                    ${MPIEXEC_EXECUTABLE})
      set_tests_properties(${backend}.mpi.${ranks} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS ${ranks} TIMEOUT ${timeout_on_ranks} LABELS mpi)
    endforeach()
  endforeach()
endif()

# The CPU loops again, for the instruction sets below this machine's, and on processors that lack the others.
set(loop_tests --backend=generic "--gtest_filter=Vector*:Float16*:Dense/*:Batches/*:Blocks*:Sparse*:Sell*:Supernodal*" --gtest_brief=1)
if(NOT LAFEM_ONLY_AVX2)
  foreach(simd baseline avx2)
    add_test(NAME simd.${simd} COMMAND lafem_tests ${loop_tests})
    set_tests_properties(simd.${simd} PROPERTIES ENVIRONMENT LAFEM_SIMD=${simd} LABELS repeat)
  endforeach()
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND NOT LAFEM_SANITIZE AND NOT LAFEM_ONLY_AVX2)
  add_test(NAME simd.dispatch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/dispatch_test.sh $<TARGET_FILE_DIR:lafem_tests>)
  set_tests_properties(simd.dispatch PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.cmake)

add_subdirectory(fuzz)

if(NOT LAFEM_SANITIZE)
  add_subdirectory(guest)
  add_subdirectory(manual)
  add_subdirectory(${PROJECT_SOURCE_DIR}/applications/examples examples)

  foreach(mistake CAPTURE BRANCH)
    string(TOLOWER ${mistake} name)
    add_test(NAME compile_error.${name}
             COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${mistake} -I${PROJECT_SOURCE_DIR}/kernel
                     -I${PROJECT_BINARY_DIR}/kernel ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/kernels.cpp)
    set_tests_properties(compile_error.${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: static.assert.*a fused kernel cannot ${name}")
  endforeach()

  add_library(netlib_shim MODULE netlib/shim.cpp)
  lafem_compile_options(netlib_shim)
  target_link_libraries(netlib_shim PRIVATE lafem::lafem)

  foreach(backend IN LISTS backends)
    foreach(letter s d c z)
      add_test(NAME ${backend}.netlib.${letter} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib/netlib_test.sh ${PROJECT_BINARY_DIR} ${backend} ${letter})
      set_tests_properties(${backend}.netlib.${letter} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
    add_test(NAME ${backend}.package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/package_test.sh ${PROJECT_BINARY_DIR} ${backend}
                                             ${CMAKE_CURRENT_SOURCE_DIR}/package/user.cpp)
    add_test(NAME ${backend}.contract COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/package_test.sh ${PROJECT_BINARY_DIR} ${backend}
                                              ${LAFEM_TEST_DATA}/../contract/first_program.cpp)
    set_tests_properties(${backend}.package ${backend}.contract PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
  endforeach()
  if(TARGET lafem_petsc)
    enable_language(C)
    add_executable(petsc_plain petsc/plain.c)
    target_link_libraries(petsc_plain PRIVATE PkgConfig::LAFEM_PETSC_LIBRARY MPI::MPI_CXX)
  endif()
  set(with_mumps ENVIRONMENT "LAFEM_HAS_MUMPS=${LAFEM_HAS_MUMPS}\;LAFEM_HAS_PARALLEL_MUMPS=${LAFEM_HAS_PARALLEL_MUMPS}")
  foreach(backend IN LISTS backends)
    if(LAFEM_PYTHON)
      add_test(NAME ${backend}.python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/python_test.sh ${PROJECT_BINARY_DIR} ${backend} ${Python_EXECUTABLE})
      set_tests_properties(${backend}.python PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ${with_mumps})
    endif()
    if(TARGET lafem_petsc)
      foreach(ranks 1 3)
        add_test(NAME ${backend}.petsc.${ranks} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/petsc/petsc_test.sh ${PROJECT_BINARY_DIR} ${backend} ${ranks}
                                                        ${MPIEXEC_EXECUTABLE})
        set_tests_properties(${backend}.petsc.${ranks} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS ${ranks} TIMEOUT ${timeout_on_ranks} ${with_mumps})
      endforeach()
    endif()
  endforeach()
  add_test(NAME bundles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/bundles_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(bundles PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
endif()
