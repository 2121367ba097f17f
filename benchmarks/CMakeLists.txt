find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
if(NOT LAFEM_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda")
endif()

add_executable(lafem_benchmarks ${sources})
lafem_compile_options(lafem_benchmarks)
target_link_libraries(lafem_benchmarks PRIVATE lafem::lafem benchmark::benchmark_main lafem::openblas Eigen3::Eigen
                                               OpenMP::OpenMP_CXX)
if(LAFEM_HAS_CUDA)
  target_link_libraries(lafem_benchmarks PRIVATE CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()

# Eigen's speed depends on the flags, so it gets those of the machine that builds.
set_source_files_properties(cpu_eigen.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-Wno-maybe-uninitialized;-Wno-unknown-warning-option")
