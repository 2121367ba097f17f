// Your own kernel: one lambda, one pass over memory, on the CPU or the GPU.
#include <lafem/fused.hpp>
#include <lafem/lafem.hpp>

#include <cmath>
#include <cstdio>

using namespace lafem;

int main() try {
  const Context context;
  DenseVector<double> u(context, 1 << 18);
  DenseVector<Half> load(context, u.size());
  load.fill_random();

  // Newton's method for u + u^3 = load, in each entry, with the largest step as a by-product.
  Scalar<double> largest_step(context);
  int steps = 0;
  do {
    fused::run(
        [](auto f, auto& value, auto& largest) {
          const auto step = (f - value - value * value * value) / (1 + 3 * value * value);
          value += step;
          largest.take(abs(step));
        },
        fused::in(load), fused::inout(u), fused::max(largest_step));
    std::printf("step %d: %.1e\n", ++steps, largest_step.get());
  } while (largest_step.get() > 1e-14 && steps < 20);

  const double root = u.get(7);
  return std::abs(root + root * root * root - double(load.get(7))) < 1e-14 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
