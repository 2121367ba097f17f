#include <lafem/util/shared_library.hpp>

#include <dlfcn.h>

namespace lafem::detail {

SharedLibrary::SharedLibrary(const std::filesystem::path& file)
    : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)), error_(handle_ != nullptr ? "" : dlerror()) {}

SharedLibrary SharedLibrary::search(const std::string& name, const std::filesystem::path& folder) {
  SharedLibrary found(name);
  return found.error().empty() ? found : SharedLibrary(folder / name);
}

void* SharedLibrary::address_of(const char* name) {
  if (handle_ == nullptr) return nullptr;
  void* const address = dlsym(handle_, name);
  if (address == nullptr) error_ = dlerror();
  return address;
}

std::filesystem::path SharedLibrary::own_folder() {
  static const char here = 0;
  Dl_info info{};
  return dladdr(&here, &info) != 0 ? std::filesystem::path(info.dli_fname).parent_path() : "";
}

}  // namespace lafem::detail
