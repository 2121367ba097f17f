#include "bandwidth.hpp"

#include <benchmark/benchmark.h>
#include <cblas.h>

namespace lafem::bench {
namespace {

constexpr int out_of_cache = 30'000'000;
constexpr double near_one = -1.0000000001;  // millions of repeats leave the entries in range

void enter_level1(const std::string& label, int n) {
  enter(Backend::generic, "scale/" + label, [n](const Contest& c) {
    auto x = random_vector<double>(c.context, n, 1);
    c.compare({[&] { x.scale(x, near_one); }, 16.0 * n}, "cblas_dscal",
              {[&] { cblas_dscal(n, near_one, x.data(), 1); }, 16.0 * n}, 0.9);
  });
  enter(Backend::generic, "axpy/" + label, [n](const Contest& c) {
    const auto x = random_vector<double>(c.context, n, 1);
    auto y = random_vector<double>(c.context, n, 2);
    c.compare({[&] { y.axpy(x, 0.3); }, 24.0 * n}, "cblas_daxpy",
              {[&] { cblas_daxpy(n, 0.3, x.data(), 1, y.data(), 1); }, 24.0 * n}, 0.9);
  });
  enter(Backend::generic, "dot/" + label, [n](const Contest& c) {
    const auto x = random_vector<double>(c.context, n, 1);
    const auto y = random_vector<double>(c.context, n, 2);
    c.compare({[&] { benchmark::DoNotOptimize(x.dot(y)); }, 16.0 * n}, "cblas_ddot",
              {[&] { benchmark::DoNotOptimize(cblas_ddot(n, x.data(), 1, y.data(), 1)); }, 16.0 * n}, 0.9);
  });
  enter(Backend::generic, "norm2/" + label, [n](const Contest& c) {
    const auto x = random_vector<double>(c.context, n, 1);
    c.compare({[&] { benchmark::DoNotOptimize(x.norm2()); }, 8.0 * n}, "cblas_dnrm2",
              {[&] { benchmark::DoNotOptimize(cblas_dnrm2(n, x.data(), 1)); }, 8.0 * n}, 3);
  });
}

void half_axpy(const Contest& c) {
  constexpr Index n = 4L * out_of_cache;  // so that the halves are out of the cache too
  const auto x = random_vector<double>(c.context, n, 1);
  auto y = random_vector<double>(c.context, n, 2);
  const auto half_x = x.convert<Half>();
  auto half_y = y.convert<Half>();
  c.compare({[&] { half_y.axpy(half_x, 0.3); }}, "our double axpy", {[&] { y.axpy(x, 0.3); }}, 3);
}

const bool cpu_vectors_entered = [] {
  enter_bandwidths(
      Backend::generic, 28, "cblas_daxpy",
      [](const Context&, int size, const double* x, double* y) { cblas_daxpy(size, 1e-3, x, 1, y, 1); });
  enter_level1("1e3", 1000);
  enter_level1("1e5", 100'000);
  enter_level1("3e7", out_of_cache);
  enter(Backend::generic, "half_axpy/1.2e8", half_axpy);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
