#include "../../applications/fem/gmsh.hpp"
#include "../../applications/fem/refine.hpp"
#include "fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace lafem;
  fuzz::may_refuse([&] {
    fem::Mesh mesh = fem::parse_gmsh("input", {reinterpret_cast<const char*>(bytes), size});
    fem::raise_order(mesh);
    fem::split_cells(mesh);
  });
  return 0;
}
