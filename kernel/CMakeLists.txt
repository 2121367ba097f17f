find_package(OpenMP REQUIRED COMPONENTS CXX)

configure_file(lafem/util/config.hpp.in lafem/util/config.hpp)

# Whatever has "cuda" in its folder's or its own name needs the toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lafem/*.cpp lafem/*.cu)
if(NOT LAFEM_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda")
endif()

add_library(lafem SHARED ${sources})
add_library(lafem::lafem ALIAS lafem)
lafem_compile_options(lafem)
set_target_properties(lafem PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                       VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(lafem PUBLIC cxx_std_20)
target_include_directories(lafem PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                        $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>
                                        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/lafem/c_api>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(lafem PRIVATE OpenMP::OpenMP_CXX ZLIB::ZLIB fmt::fmt lafem::openblas ${CMAKE_DL_LIBS})

# MPI_Finalize and exit call back into the library, so dlclose must leave it in memory.
target_link_options(lafem PRIVATE LINKER:-z,nodelete)

target_compile_definitions(lafem PRIVATE ZLIB_CONST LAFEM_STARTS_IN_DEBUG=$<BOOL:${LAFEM_DEBUG}>)
if(LAFEM_HAS_MPI)
  target_link_libraries(lafem PRIVATE MPI::MPI_CXX)
endif()
if(LAFEM_HAS_METIS)
  target_include_directories(lafem SYSTEM PRIVATE ${LAFEM_METIS_INCLUDE_DIR})
  target_link_libraries(lafem PRIVATE ${LAFEM_METIS_LIBRARY})
endif()
if(LAFEM_HAS_MUMPS)
  configure_file(lafem/precond/direct/mumps_headers.hpp.in lafem/precond/direct/mumps_headers.hpp)
endif()
if(LAFEM_HAS_CUDSS)
  target_include_directories(lafem SYSTEM PRIVATE ${LAFEM_CUDSS_INCLUDE_DIR})
  target_compile_definitions(lafem PRIVATE LAFEM_CUDSS_FOLDER="${cudss_folder}")
endif()

# The modules lie beside the library.
set(library_folder ${CMAKE_CURRENT_BINARY_DIR})
if(CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  set(library_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()
add_subdirectory(modules)

# The loops take long anyway, and their inlining must not depend on their neighbours.
set(long_lists "updates|reductions|conversions|solvers")
lafem_compile_by_folder(lafem "/lists/.*(${long_lists})|/generic/")

set(standard_headers algorithm complex filesystem functional map memory mutex optional span string vector)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0$<ANGLE-R>")
target_precompile_headers(lafem PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${standard_headers}>")

# Collecting garbage takes a tenth of g++'s time, so it is put off until 1 GB.
target_compile_options(lafem PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>)

# Calls within the library go straight to their target, which short vector operations feel.
target_compile_options(lafem PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
target_link_options(lafem PRIVATE LINKER:-Bsymbolic-functions)
target_link_options(lafem PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET lafem APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT LAFEM_SANITIZE) # clang links the sanitizers into programs alone
  target_link_options(lafem PRIVATE LINKER:--no-undefined)
endif()

# In the CPU loops, these g++ passes cost short vectors time (`rep stos` for the accumulators), or just bloat the code
# and slow the build, as vectorising the last, ragged block does.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(FILTER sources INCLUDE REGEX "/lists/.*(${long_lists})")
  set_property(SOURCE ${sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON) # which would make them a third slower to build
  set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS -fno-tree-loop-distribute-patterns -fno-loop-unroll-and-jam -fno-split-loops
               -fno-split-paths -fno-predictive-commoning -fno-loop-interchange -fno-ipa-icf)
  list(FILTER sources EXCLUDE REGEX "/(updates|reductions)") # short vectors matter most for these
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -fvect-cost-model=very-cheap)
endif()

if(LAFEM_HAS_CUDA)
  # nvcc compiles the kernels, and a second time the lists of functors and tasks. It takes seconds over the standard
  # headers, so it gets them as a few units. A process loads a whole unit when it first needs a kernel from it, which takes
  # milliseconds; so what a solver does not need stands apart. They come first, so that none is left to run alone.
  file(GLOB for_nvcc RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lafem/arch/lists/*.cpp lafem/arch/cuda/*.cu)
  set(units "")
  foreach(pattern "fused_" "block_|batch|triangular|transpose|coupled|dense|elements" "reductions|updates|conversions|solvers"
                  "_products?[.]" ".")
    set(members ${for_nvcc})
    list(FILTER members INCLUDE REGEX "${pattern}")
    list(REMOVE_ITEM for_nvcc ${members})
    list(TRANSFORM members REPLACE ".+" "#include <\\0>\n")
    list(JOIN members "" text)
    list(LENGTH units number)
    file(CONFIGURE OUTPUT units/${number}.cu CONTENT "${text}")
    list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/units/${number}.cu)
  endforeach()
  get_target_property(for_host lafem SOURCES)
  list(FILTER for_host INCLUDE REGEX "[.]cpp$")
  set_property(TARGET lafem PROPERTY SOURCES ${units} ${for_host})

  # The headers that NVRTC needs for users' kernels travel inside the library.
  set(names "")
  set(texts "")
  foreach(header util/portable.hpp scalar/complex.hpp scalar/half.hpp scalar/fixed16.hpp scalar/format.hpp runtime/factor.hpp
                 arch/engine/accumulators.hpp arch/engine/signature.hpp arch/fused/operations.hpp arch/cuda/plan.hpp
                 arch/cuda/reduce.cuh arch/cuda/cursors.cuh arch/cuda/sweep.cuh)
    file(READ lafem/${header} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lafem/${header})
    string(APPEND names "\"lafem/${header}\",\n")
    string(APPEND texts "R\"header(${text})header\",\n")
  endforeach()
  configure_file(lafem/arch/cuda/device_headers.cpp.in device_headers.cpp @ONLY)
  target_sources(lafem PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/device_headers.cpp)

  # A runtime of its own needs no toolkit to start, and keeps its errors apart from the program's. The other libraries
  # are loaded when they are first needed.
  set_target_properties(lafem PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  target_link_libraries(lafem PRIVATE CUDA::cudart_static)
  target_compile_definitions(lafem PRIVATE LAFEM_TOOLKIT_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
endif()
