# The options of every target of ours. None reaches users' programs.
function(lafem_compile_options target)
  set(host -Wall -Wextra -Wshadow -Wno-missing-field-initializers
           -fno-math-errno -fno-trapping-math) # without these, sqrt and selects do not vectorise
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Ragged blocks need not vectorise, and libstdc++ 12's stable_sort calls what it has deprecated itself.
    list(APPEND host -Wno-pass-failed -Wno-deprecated-declarations)
  endif()
  # Never --expt-relaxed-constexpr: it lets std::complex into kernels, where its products vanish silently.
  set(device -std=c++20 -Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas)
  if(LAFEM_WERROR)
    list(APPEND host -Werror)
    list(APPEND device -Werror=all-warnings)
  endif()
  if(LAFEM_SANITIZE)
    list(APPEND host -fsanitize=${LAFEM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${LAFEM_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${device}>")
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
endfunction()

# Compiles the C++ files of each folder as one, which reads the standard headers once; but not those that match `apart`.
function(lafem_compile_by_folder target apart)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "${apart}")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}_" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
