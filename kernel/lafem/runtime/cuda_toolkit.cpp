#include <lafem/runtime/cuda_toolkit.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/shared_library.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

namespace lafem::detail {

void* toolkit_function(ToolkitLibrary library, const char* name) {
  const auto [stem, major] = library == ToolkitLibrary::cublas ? std::pair("cublas", CUBLAS_VER_MAJOR)
                             : library == ToolkitLibrary::cusolver
                                 ? std::pair("cusolver", CUSOLVER_VER_MAJOR)
                                 : std::pair("nvrtc", CUDART_VERSION / 1000);
  const std::string file = fmt::format("lib{}.so.{}", stem, major);
  SharedLibrary loaded = SharedLibrary::search(file, LAFEM_TOOLKIT_FOLDER);
  void* function = nullptr;
  loaded.find(function, name);
  if (function == nullptr)
    fail<DeviceError>(
        "this operation needs {} of the CUDA toolkit; install that, or add its folder to LD_LIBRARY_PATH "
        "({})",
        file, loaded.error());
  return function;
}

}  // namespace lafem::detail
