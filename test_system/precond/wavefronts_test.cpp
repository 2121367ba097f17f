#include "support/solving.hpp"
#include "support/threads.hpp"

namespace lafem::test {
namespace {

using Wavefronts = SolverFixture;

/// A grid has long runs of rows, and a shuffled mesh short ones.
TEST_F(Wavefronts, Ilu0HasTheSameBitsOnAnyNumberOfThreads) {
  for (const char* name : {"q1:40", "tets:40"}) {
    const Matrix a = make_problem(context, name);
    const Vector r = random_rhs(a);
    const auto image = [&](int count) {
      const Threads threads(count);
      Vector z(context, a.rows());
      precond::ilu0(a).apply(z, r);
      return z.to_vector();
    };
    const std::vector<double> alone = image(1);
    EXPECT_EQ(image(2), alone) << name;
    EXPECT_EQ(image(7), alone) << name;
  }
}

}  // namespace
}  // namespace lafem::test
