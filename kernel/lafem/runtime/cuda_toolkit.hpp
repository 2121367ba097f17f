// The toolkit's large libraries are loaded when they are first needed. So a CUDA build starts quickly, and
// also on a machine that has none of them.
#pragma once

namespace lafem::detail {

enum class ToolkitLibrary { cublas, cusolver, nvrtc };

/// Throws DeviceError if the library or the function is missing.
void* toolkit_function(ToolkitLibrary library, const char* name);

}  // namespace lafem::detail

// LAFEM_CUBLAS(cublasCreate) is that function. The headers rename many by macros, which the second step
// expands.
#define LAFEM_CUBLAS(function) LAFEM_FROM_TOOLKIT(cublas, function)
#define LAFEM_CUSOLVER(function) LAFEM_FROM_TOOLKIT(cusolver, function)
#define LAFEM_NVRTC(function) LAFEM_FROM_TOOLKIT(nvrtc, function)
#define LAFEM_FROM_TOOLKIT(library, function)                                                   \
  [] {                                                                                          \
    static void* const found =                                                                  \
        ::lafem::detail::toolkit_function(::lafem::detail::ToolkitLibrary::library, #function); \
    return reinterpret_cast<decltype(&(function))>(found);                                      \
  }()
