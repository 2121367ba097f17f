// Many cycles, many threads, and a sudden end.
#include "memory.hpp"
#include "support/files.hpp"
#include "support/fixture.hpp"
#include "support/threads.hpp"

#include <lafem/fused.hpp>

#include <sys/resource.h>

#include <csignal>
#include <future>

namespace lafem::test {
namespace {

class Stress : public OnBackend {
 protected:
  /// One of several ways to solve, from nothing. Returns the solution, which is all ones.
  static std::vector<double> create_and_solve(const Context& where, int way, const char* problem) {
    using enum Preconditioner;
    constexpr std::array methods{Method::cg, Method::gmres, Method::bicgstab, Method::minres,
                                 Method::pipelined_cg};
    constexpr std::array preconditioners{multigrid, jacobi, ilu0, chebyshev, block_jacobi, none, ilu};
    constexpr std::array precisions{Precision::full, Precision::half, Precision::single};
    const auto a = make_problem(where, problem);
    DenseVector<double> x(where, a.rows());
    const SolveResult result = solve(a, x, a.row_sums(),
                                     {.method = methods[way % methods.size()],
                                      .preconditioner = preconditioners[way % preconditioners.size()],
                                      .precision = precisions[way % precisions.size()],
                                      .multigrid = {.coarse_rows = 20}});
    EXPECT_TRUE(result.converged()) << way << ": " << result.message;
    return x.to_vector();
  }
};

TEST_F(Stress, TenThousandCyclesLeaveNothingBehind) {
  const auto run_cycles = [&](int count) {
    for (int way = 0; way < count; ++way)
      create_and_solve(way % 100 == 0 ? Context::named("passing", backend) : context, way, "q1:4");
  };
  run_cycles(1000);  // loads the kernels, and fills the allocators' caches
  const auto [host_before, device_before] = bytes_in_use(context);
  constexpr int cycles = 10000;
  run_cycles(cycles);
  const auto [host_after, device_after] = bytes_in_use(context);
  EXPECT_LT(host_after - host_before, least_block * cycles);
  EXPECT_LE(device_after, device_before);
}

TEST_F(Stress, ThreadsWithContextsOfTheirOwnGetTheSameBitsAsOne) {
  const TemporaryFolder folder;
  const auto work = [&](const std::string& name) {
    const Context own = Context::named(name, backend);
    own.start_profile();
    std::vector<double> all;
    for (int way = 0; way < 7; ++way)
      std::ranges::copy(create_and_solve(own, way, way == 0 ? "rough:24" : "rough:8"),
                        std::back_inserter(all));
    DenseVector<double> x(own, all);
    fused::run([](auto& y) { y = y * y; }, fused::inout(x));
    write_matrix_market(folder / name, x);
    CheckpointWriter writer(folder / name += ".lafem");
    writer.add("x", read_matrix_market<DenseVector<double>>(own, folder / name));
    writer.commit();
    return CheckpointReader(folder / name += ".lafem").read<DenseVector<double>>(own, "x").to_vector();
  };
  std::vector<std::future<std::vector<double>>> results;
  for (const char* name : {"a", "b", "c", "d"}) results.push_back(std::async(std::launch::async, work, name));
  const std::vector<double> expected = work("e");
  EXPECT_THAT(expected, testing::Each(testing::DoubleNear(1, 1e-4)));
  for (auto& result : results) EXPECT_EQ(result.get(), expected);
}

TEST_F(Stress, ThreadsOfTheDirectSolverWaitForWhatTheyRead) {
  if (LAFEM_HAS_MUMPS == 0) GTEST_SKIP() << "lafem was built without a direct solver";
  const Threads threads(4);
  const auto a = make_problem(Context(Backend::generic), "rough:18");
  DenseVector<double> x(a.context(), a.rows());
  const auto inverse = precond::direct(a);
  inverse.apply(x, a.row_sums());
  EXPECT_EQ(inverse.cost().library, "lafem");
  EXPECT_THAT(x.to_vector(), testing::Each(testing::DoubleNear(1, 1e-10)));
}

TEST_F(Stress, ThreadsMayShareAFilterAndAMatrix) {
  const auto a = make_problem(context, "rough:6");
  const DenseVector<double> b = a.row_sums();
  const SolveOptions options{.preconditioner = Preconditioner::jacobi, .filter = MeanFilter(b, b, 1)};
  const auto work = [&] {
    DenseVector<double> x(context, a.rows());
    for (int turn = 0; turn < 50; ++turn) {
      x.fill(0);
      EXPECT_TRUE(solve(a, x, b, options).converged());
    }
    return x.to_vector();
  };
  const std::vector<double> expected = work();
  auto other = std::async(std::launch::async, work);
  EXPECT_EQ(work(), expected);
  EXPECT_EQ(other.get(), expected);
}

TEST_F(Stress, AKillInMidWriteLeavesTheOldFileWhole) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The child runs this test again from the top, and has to find the parent's folder.
  const char* const inherited = std::getenv("LAFEM_TEST_FOLDER");
  std::optional<TemporaryFolder> own;
  if (inherited == nullptr) setenv("LAFEM_TEST_FOLDER", own.emplace().path().c_str(), 1);
  const std::filesystem::path path = std::filesystem::path(std::getenv("LAFEM_TEST_FOLDER")) / "x";
  if (own) own->write("x", "the old text");

  const auto write_until_killed = [&](int kind) {
    DenseVector<double> x(host, 100'000);
    x.fill_random();
    const rlimit half_way{400'000, 400'000};
    setrlimit(RLIMIT_FSIZE, &half_way);
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    if (kind == 0) return write_matrix_market(path, x);
    if (kind == 1) return write_vector_text(path, x);
    CheckpointWriter writer(path);
    writer.add("x", x);
    writer.commit();
  };
  for (const int kind : {0, 1, 2}) {
    EXPECT_EXIT(write_until_killed(kind), testing::KilledBySignal(SIGKILL), "");
    EXPECT_EQ(read_text(path), "the old text");
  }
  unsetenv("LAFEM_TEST_FOLDER");
}

}  // namespace
}  // namespace lafem::test
