// Usage: lafem_unload LIBRARY
// Returns 0 if the library is still in memory after dlclose.
#include <dlfcn.h>

int main(int argc, char** argv) {
  void* const library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr || dlclose(library) != 0) return 2;
  return dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr ? 0 : 1;
}
