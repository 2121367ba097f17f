// Tuning, its cache, and the profile.
#include "support/files.hpp"
#include "support/vectors.hpp"

#include <lafem/util/disk_cache.hpp>

#include <nlohmann/json.hpp>

#include <thread>

namespace lafem::test {
namespace {

namespace fs = std::filesystem;

class Tunings : public OnBackend {
 protected:
  Tunings() { fs::remove_all(cache_folder); }

  static std::vector<fs::path> cache_files() { return {fs::directory_iterator(cache_folder), {}}; }

  /// The bits that some updates, reductions and a solve leave.
  static std::vector<double> outcome(const Context& where) {
    Sample<double> y(where, 70001, 1);
    const Sample<Fixed16> x(where, 70001, 2);
    y.v.axpy(x.v, 0.3);
    Scalar<double> norm(where, 0.5);
    y.v.axpy_norm2(norm, y.v, norm);
    const auto a = make_problem(where, "rough:18");
    auto solution = y.v.range(0, a.rows());
    solve(a, solution, y.v.range(a.rows(), a.rows()), {.max_iterations = 9});
    y.v.set(70000, norm.get());
    return y.v.to_vector();
  }
};

TEST_F(Tunings, NeverChangeBitsColdWarmOrDamaged) {
  const auto reference = outcome(context);
  EXPECT_FALSE(fs::exists(cache_folder)) << "the search is off by default";
  const auto searched = [] {
    const Context fresh = Context::named("searching", backend);
    fresh.set_tuning(Tuning::search);
    return outcome(fresh);
  };
  EXPECT_TRUE(same_bits(searched(), reference));
  const fs::path file = cache_files().at(0);
  const auto written = fs::last_write_time(file);
  EXPECT_TRUE(same_bits(searched(), reference));
  EXPECT_EQ(fs::last_write_time(file), written);

  const auto size = fs::file_size(file);
  fs::resize_file(file, size - 1);
  EXPECT_TRUE(same_bits(searched(), reference));
  EXPECT_EQ(fs::file_size(file), size);
}

TEST_F(Tunings, ShapesSetByHandKeepTheBits) {
  const auto reference = outcome(context);
  for (const LaunchShape shape : {LaunchShape{1, 3, 1}, {2, 8, 3}, {1000, 1000, 1000}}) {
    for (const char* operation : {"axpy", "axpy_norm2", "cg_direction"})
      context.set_launch_shape(operation, Format::float64, shape);
    EXPECT_TRUE(same_bits(outcome(context), reference));
  }
  EXPECT_THAT([&] { context.set_launch_shape("axpy", Format::half, {.threads = -1}); },
              fails_with("between 0 and 1024"));
}

TEST_F(Tunings, TheCacheSurvivesConcurrentWritersAndDamage) {
  const auto work = [](char letter) {
    for (int i = 0; i < 100; ++i) {
      detail::cache_write("key", std::string(50000, letter));
      const std::string value = detail::cache_read("key").value_or("missing");
      ASSERT_EQ(value, std::string(50000, value[0]));
    }
  };
  std::thread other(work, 'a');
  work('b');
  other.join();
  ASSERT_EQ(cache_files().size(), 1);
  EXPECT_FALSE(detail::cache_read("other key"));
  std::fstream(cache_files()[0], std::ios::in | std::ios::out).seekp(999).put('c');
  EXPECT_FALSE(detail::cache_read("key"));
}

using Profiles = OnBackend;

TEST_F(Profiles, CountAndTimeEachOperation) {
  DenseVector<float> x(context, 100000);
  const auto t = DenseMatrix<Half>::identity(context, 100);
  auto b = t.clone();
  const auto a = make_problem(context, "laplace7:4");
  DenseVector<double> solution(context, 64);
  Solver<double> solver(a, {.preconditioner = Preconditioner::jacobi});
  x.norm1();

  context.start_profile();
  for (int i = 0; i < 3; ++i) x.component_product(x, x);
  b.trmm(t, Side::left, Uplo::lower);
  solver.solve(solution, Sample<double>(context, 64, 1).v);
  const Profile profile = context.stop_profile();

  std::map<std::string, nlohmann::json> by_name;
  const auto json = nlohmann::json::parse(profile.json());
  for (const auto& entry : json.at("operations")) by_name[entry.at("name")] = entry;
  const auto& product = by_name.at("component_product");
  EXPECT_EQ(std::tuple(product.at("calls"), product.at("bytes"), product.at("flops")),
            std::tuple(3, 3600000, 300000));
  EXPECT_GT(product.at("seconds"), 0);
  EXPECT_DOUBLE_EQ(product.at("share_of_peak"),
                   3600000 / double(product.at("seconds")) / profile.peak_bandwidth);
  EXPECT_EQ(by_name.at("trmm").at("calls"), 1);
  EXPECT_GT(by_name.at("cg_direction").at("calls"), 5);
  EXPECT_FALSE(by_name.contains("gemm") || by_name.contains("norm1"));
  EXPECT_THAT(profile.table(), testing::ContainsRegex("\ncomponent_product +3 +0.004 "));
  EXPECT_THAT([&] { context.stop_profile(); }, fails_with("no profile"));
}

}  // namespace
}  // namespace lafem::test
