#include "support/oracle.hpp"

#include <lafem/runtime/graph.hpp>

#include <thread>

namespace lafem::test {
namespace {

using Contexts = OnBackend;

/// Sets an environment variable while it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { unsetenv(name_); }

 private:
  const char* name_;
};

TEST_F(Contexts, DefaultOnesAreShared) {
  const DenseVector<double> x(Context(backend), {3, 4});
  const DenseVector<double> y(Context(backend), {1, 1});
  EXPECT_EQ(x.dot(y), 7);
  EXPECT_EQ(x.context().backend(), backend);
  EXPECT_TRUE(context == Context::named("test", backend));
  EXPECT_FALSE(context == Context(backend));
}

TEST_F(Contexts, MixingThrowsAndCopyingCrosses) {
  DenseVector<double> x(context, {3, 4});
  DenseVector<double> y(Context(backend), 2);
  Scalar<double> foreign(y.context(), 2);
  EXPECT_THAT([&] { y.axpy(x, 1); }, fails_with("axpy", "different contexts", "'test'"));
  EXPECT_THAT([&] { x.axpy(x, foreign); }, fails_with("different contexts"));
  EXPECT_THAT([&] { x.norm2(foreign); }, fails_with("different contexts"));

  y.copy(x);
  DenseVector<Half> on_host(host, 2);
  on_host.copy(y);
  x.fill(0);
  x.copy(on_host.clone(context).clone(host));
  EXPECT_EQ(x.to_vector(), (std::vector<double>{3, 4}));
}

TEST_F(Contexts, ContainersKeepThemAlive) {
  const DenseVector<float> tail = DenseVector<float>(Context::named("brief", backend), {1, 3, 4}).range(1, 2);
  EXPECT_EQ(tail.norm2(), 5);
}

TEST_F(Contexts, TheEnvironmentPicksTheAutomaticBackend) {
  {
    const Setting setting("LAFEM_BACKEND", std::string(to_string(backend)).c_str());
    EXPECT_EQ(Context().backend(), backend);
  }
  const Setting setting("LAFEM_BACKEND", "gpu");
  EXPECT_THAT([] { Context(); }, fails_with("LAFEM_BACKEND", "gpu"));
}

TEST_F(Contexts, AMissingGpuThrows) {
  EXPECT_THROW(Context(Backend::cuda, 4096), DeviceError);
  EXPECT_EQ(Context().backend(), is_available(Backend::cuda) ? Backend::cuda : Backend::generic);
}

TEST_F(Contexts, RunningOutOfMemoryLeavesThemUsable) {
  const DenseVector<double> x(context, {3, 4});
  for (const Index size : {context.available_memory() / 4, Index{1} << 50, Index{1} << 62}) {
    EXPECT_THAT([&] { DenseVector<double>(context, size); }, fails_with<ResourceError>("out of", "memory"));
  }
  EXPECT_EQ(x.clone().norm2(), 5);
}

TEST_F(Contexts, CountFlopsAndBytes) {
  DenseVector<double> x(context, 100);
  DenseVector<Half> h(context, 100);
  const auto a = make_problem(context, "laplace7:2");
  context.reset_counters();
  x.axpy(x, 2);
  h.norm2sqr();
  EXPECT_THAT(context.counters(), testing::FieldsAre(2, 200 + 200, 2400 + 200));

  context.reset_counters();
  auto y = x.range(8, 8);
  a.apply(y, x.range(0, 8));
  EXPECT_THAT(context.counters(), testing::FieldsAre(1, 2 * 32, 32 * 12 + 9 * 4 + 2 * 8 * 8));
}

TEST_F(Contexts, DebugModePoisonsUninitialisedMemory) {
  context.set_debug(true);
  EXPECT_TRUE(is_nan(DenseVector<float>(context, 9, uninitialized).get(8)));
  EXPECT_EQ(DenseVector<float>(context, 9).norm2(), 0);
}

TEST_F(Contexts, ThreadsMayShareOne) {
  std::vector<double> sums(4);
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      DenseVector<double> x(context, 5000);
      x.fill(t);
      for (int i = 0; i < 100; ++i) sums[t] += x.sum();
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(sums, testing::ElementsAre(0, 5e5, 10e5, 15e5));
}

TEST_F(Contexts, EventsOrderWorkOnSharedMemory) {
  const Context consumer = Context::named("consumer", backend);
  DenseMatrix<double> ones(context, 300, 300);
  DenseMatrix<double> product(context, 300, 300);
  const auto shared = DenseMatrix<double>::view(consumer, product.data(), 300, 300, 300);
  ones.fill(1);
  product.gemm(ones, ones);
  const Event computed = context.record_event();
  consumer.wait_for(computed);
  EXPECT_EQ(shared.norm1(), 300 * 300);
  EXPECT_TRUE(computed.is_done());
  host.wait_for(computed);
  context.wait_for(host.record_event());
}

using Scalars = OnBackend;

TEST_F(Scalars, CarryResultsIntoCoefficients) {
  const DenseVector<double> x(context, {3, 4});
  DenseVector<double> y(context, {10, 20});
  Scalar<double> xy(context);
  Scalar<double> xx(context, 7);
  EXPECT_EQ(xx.get(), 7);
  x.dot(xy, y);
  x.norm2sqr(xx);
  y.axpy(x, -2.5 * xy / xx);  // -11 x
  EXPECT_EQ(y.to_vector(), (std::vector<double>{-23, -24}));
  xx.set(0.5);
  y.axpby(x, -xx, xx / xx);
  EXPECT_EQ(y.to_vector(), (std::vector<double>{-24.5, -26}));
  EXPECT_THAT([&] { y.fill(xy / xx / xx); }, fails_with("one Scalar only"));
}

TEST_F(Scalars, MayBeCoefficientAndResultAtOnce) {
  DenseVector<double> y(context, 40000);
  y.fill(1);
  Scalar<double> s(context, 2);
  y.axpy_norm2(s, y, s);
  EXPECT_EQ(s.get(), 600);
  EXPECT_EQ(y.sum(), 120000);
}

TEST_F(Scalars, DivideComplexNumbersOverTheWholeRange) {
  DenseVector<Z> x(context, {Z(1, 0)});
  const Scalar<Z> above(context, Z(-2e300, 4e300));
  const Scalar<Z> below(context, Z(1e300, 3e300));
  x.scale(x, above / below);
  EXPECT_TRUE(is_within(x.get(0), Z(1, 1), 8 * double_roundoff));
  x.fill(Scalar<double>(context, 3));
  EXPECT_EQ(x.get(0), Z(3, 0));
}

using Graphs = OnBackend;

TEST_F(Graphs, ReplayWithTheScalarsOfTheDay) {
  DenseVector<double> x(context, {1, 2});
  Scalar<double> sum(context);
  context.reset_counters();
  const detail::Graph graph(context, [&] {
    x.sum(sum);
    x.scale(x, sum);
  });
  EXPECT_EQ(context.counters().operations, 0);
  EXPECT_EQ(x.get(0), 1);
  graph.replay();
  graph.replay();
  EXPECT_EQ(x.to_vector(), (std::vector<double>{27, 54}));
  EXPECT_EQ(context.counters().operations, 4);
}

}  // namespace
}  // namespace lafem::test
