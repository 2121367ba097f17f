// A version of MUMPS whose structure is longer than any known one's. It only initialises that structure.
#include <cstring>

extern "C" {
void smumps_c(void* structure) {
  constexpr std::size_t structure_bytes = 20000;
  std::memset(structure, 0, structure_bytes);
}
void dmumps_c(void* structure) { smumps_c(structure); }
void cmumps_c(void* structure) { smumps_c(structure); }
void zmumps_c(void* structure) { smumps_c(structure); }
}
