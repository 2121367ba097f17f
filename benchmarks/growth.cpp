// Set-up and solve on ten times the usual rows. The ratio is that of the time for each row.
#include "processes.hpp"

namespace lafem::bench {
namespace {

void tenfold(const Contest& c, int n) {
  const int large_n = static_cast<int>(std::lround(n * std::cbrt(10)));
  const double growth = std::pow(double(large_n) / n, 3);
  const auto run = [&](int side) {
    return run_process(program("lafem_solve_once") + "q1:" + std::to_string(side), c.context.backend());
  };
  Figures large;
  Figures usual;
  c.compare_timed([&] { return (large = run(large_n)).seconds() / growth; },
                  [&] { return (usual = run(n)).seconds(); }, 0,
                  [&] {
                    return "q1:" + std::to_string(large_n) + " " + large.text() +
                           "; q1:" + std::to_string(n) + " " + usual.text();
                  },
                  1);
}

const bool growth_entered = [] {
  enter(Backend::generic, "growth", [](const Contest& c) { tenfold(c, 100); });
  enter(Backend::cuda, "growth", [](const Contest& c) { tenfold(c, 160); });
  return true;
}();

}  // namespace
}  // namespace lafem::bench
