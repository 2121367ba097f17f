// Usage: other_mpi LIBRARY
// Exits with 2 if the shared library depends on another MPI than the one that this program links.
#include <dlfcn.h>
#include <mpi.h>

int main(int /*count*/, char** arguments) {
  int is_running = 0;
  MPI_Initialized(&is_running);  // The call makes the linker keep MPI.

  // Tools that intercept MPI's functions leave the PMPI names alone.
  void* const ours = dlsym(RTLD_DEFAULT, "PMPI_Init");
  void* const library = dlopen(arguments[1], RTLD_LAZY | RTLD_LOCAL);
  void* const theirs = library != nullptr ? dlsym(library, "PMPI_Init") : nullptr;
  return theirs != nullptr && theirs != ours ? 2 : 0;
}
