find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
if(NOT LAFEM_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda")
endif()

if(NOT TARGET lafem_fem)
  list(REMOVE_ITEM sources coupled_systems.cpp mesh_system.cpp unstructured.cpp)
endif()

add_executable(lafem_benchmarks ${sources})
lafem_compile_options(lafem_benchmarks)
target_link_libraries(lafem_benchmarks PRIVATE lafem::lafem benchmark::benchmark_main lafem::openblas Eigen3::Eigen
                                               OpenMP::OpenMP_CXX $<TARGET_NAME_IF_EXISTS:lafem_fem>)
if(LAFEM_HAS_CUDA)
  target_link_libraries(lafem_benchmarks PRIVATE CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()

# Eigen's speed depends on the flags, so it gets those of the machine that builds.
set_source_files_properties(cpu_eigen.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-Wno-maybe-uninitialized;-Wno-unknown-warning-option")

add_executable(lafem_precision_study study/precision_study.cpp)
lafem_compile_options(lafem_precision_study)
target_link_libraries(lafem_precision_study PRIVATE lafem::lafem lafem::quad)

# What needs MPI runs in processes of its own.
add_executable(lafem_solve_once once/lafem.cpp)
lafem_compile_options(lafem_solve_once)
target_link_libraries(lafem_solve_once PRIVATE lafem::lafem)

add_executable(lafem_from_host once/from_host.cpp)
lafem_compile_options(lafem_from_host)
target_link_libraries(lafem_from_host PRIVATE lafem::lafem)

find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(LAFEM_HAS_MPI AND HYPRE_LIBRARY)
  lafem_brings_other_mpi(has_other_mpi ${HYPRE_LIBRARY})
endif()
if(LAFEM_HAS_MPI AND HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY AND NOT has_other_mpi)
  add_executable(hypre_solve_once hypre/solve_once.cpp)
  lafem_compile_options(hypre_solve_once)
  target_include_directories(hypre_solve_once SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(hypre_solve_once PRIVATE lafem::lafem MPI::MPI_CXX ${HYPRE_LIBRARY})
else()
  message(STATUS "lafem: there is no MPI, or no hypre that was built for it, so the benchmarks against hypre are left out")
endif()

# MKL and OpenBLAS export the same names. A program that links MKL statically and hides its symbols calls MKL itself,
# while the shared library lafem still calls OpenBLAS.
find_path(LAFEM_MKL_INCLUDE_DIR mkl.h PATHS ${MKLROOT} ENV MKLROOT PATH_SUFFIXES include NO_DEFAULT_PATH)
find_path(LAFEM_MKL_LIBRARY_DIR libmkl_gnu_thread.a PATHS ${MKLROOT} ENV MKLROOT PATH_SUFFIXES lib lib/intel64 NO_DEFAULT_PATH)
if(LAFEM_MKL_INCLUDE_DIR AND LAFEM_MKL_LIBRARY_DIR)
  set(mkl_archives libmkl_intel_lp64.a libmkl_gnu_thread.a libmkl_core.a)
  list(JOIN mkl_archives ":" mkl_names)
  list(TRANSFORM mkl_archives PREPEND ${LAFEM_MKL_LIBRARY_DIR}/)
  add_executable(lafem_beside_mkl mkl/beside_mkl.cpp contest.cpp)
  lafem_compile_options(lafem_beside_mkl)
  target_include_directories(lafem_beside_mkl SYSTEM PRIVATE ${LAFEM_MKL_INCLUDE_DIR})
  target_link_options(lafem_beside_mkl PRIVATE LINKER:--exclude-libs=${mkl_names})
  target_link_libraries(lafem_beside_mkl PRIVATE -Wl,--start-group ${mkl_archives} -Wl,--end-group lafem::lafem
                                                 benchmark::benchmark_main OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
else()
  message(STATUS "lafem: MKLROOT names no static MKL, so the benchmarks against MKL are left out")
endif()

if(LAFEM_HAS_CUDSS)
  add_executable(lafem_beside_cudss cudss/beside_cudss.cpp)
  lafem_compile_options(lafem_beside_cudss)
  target_include_directories(lafem_beside_cudss SYSTEM PRIVATE ${LAFEM_CUDSS_INCLUDE_DIR})
  target_link_libraries(lafem_beside_cudss PRIVATE lafem::lafem CUDA::cudart ${LAFEM_CUDSS_LIBRARY})
endif()
