// What only a GPU has: streams, device pointers, the cuBLAS handle, recording.
#include "support/oracle.hpp"

#include <lafem/runtime/graph.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace lafem::test {
namespace {

using Gpu = OnGpu;

TEST_F(Gpu, WorksOnTheCallersStreamAndMemory) {
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, 4 * sizeof(double)), cudaSuccess);
  for (cudaStream_t given : {stream, cudaStream_t{}}) {
    const Context own = Context::on_stream(given);
    EXPECT_EQ(own.stream(), given);
    auto x = DenseVector<double>::view(own, static_cast<double*>(memory), 4);
    x.fill(3);
    EXPECT_EQ(x.norm2(), 6);

    const auto a = make_problem(own, "q1:1");  // the solver records a graph, on the default stream too
    auto first = x.range(0, 1);
    EXPECT_TRUE(solve(a, first, x.range(1, 1)).converged());
  }
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Gpu, ViewsRefuseMemoryOutOfReach) {
  std::vector<double> pageable(4);
  DenseVector<double> resident(context, 4);
  EXPECT_THAT([&] { DenseVector<double>::view(context, pageable.data(), 4); },
              fails_with("cannot use the memory"));
  EXPECT_THAT([&] { DenseVector<double>::view(host, resident.data(), 4); },
              fails_with("cannot use the memory"));
  EXPECT_THAT([&] { resident.span(); }, fails_with("on a GPU"));
}

TEST_F(Gpu, IsUnaffectedByAnErrorThatTheCallerHasHandled) {
  DenseVector<double> x(context, {3, -4});
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  x.axpy(x, 1);
  EXPECT_EQ(x.norm2(), 10);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

TEST_F(Gpu, GoesOnIfAnotherThreadSpoilsARecording) {
  DenseVector<double> x(context, {3, -4});
  int runs = 0;
  const detail::Graph graph(context, [&] {
    if (++runs == 1) std::jthread([] { cudaDeviceSynchronize(); });
    x.scale(x, 2);
  });
  graph.replay();
  EXPECT_EQ(x.norm2(), 10);
  EXPECT_EQ(runs, 2);
}

/// From the cuBLAS that lafem has loaded. Linking it would add a tenth of a second to the start of every
/// test.
template <class Function>
Function* from_cublas(const char* name) {
  void* const library =
      dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) throw std::runtime_error("cuBLAS is not loaded");
  return reinterpret_cast<Function*>(dlsym(library, name));
}

TEST_F(Gpu, SharesItsCublasHandle) {
  DenseVector<double> x(context, {3, -4});
  context.set_kernels(Kernels::vendor);
  EXPECT_EQ(x.dot(x), 25);
  double sum = 0;
  const auto sum_magnitudes = from_cublas<decltype(cublasDasum)>("cublasDasum_v2");
  ASSERT_EQ(sum_magnitudes(context.cublas_handle(), 2, x.data(), 1, &sum), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(sum, 7);
  cudaStream_t stream = nullptr;
  const auto get_stream = from_cublas<decltype(cublasGetStream)>("cublasGetStream_v2");
  ASSERT_EQ(get_stream(context.cublas_handle(), &stream), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(stream, context.stream());
}

/// Holds a Context's stream up until it is released, or else until a time-out.
class Hold {
 public:
  explicit Hold(const Context& context) : context_(context) {
    const auto wait = [](void* flag) {
      auto& released = *static_cast<std::atomic<bool>*>(flag);
      for (int ms = 0; ms < 5000 && !released; ++ms)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      released = true;
    };
    context.synchronize();
    EXPECT_EQ(cudaLaunchHostFunc(context.stream(), wait, &released_), cudaSuccess);
  }

  /// Whether it still held.
  bool release() {
    const bool held = !released_.exchange(true);
    context_.synchronize();
    return held;
  }

 private:
  Context context_;
  std::atomic<bool> released_ = false;
};

TEST_F(Gpu, OperationsDoNotWait) {
  const auto a = make_problem(context, "q1:4");
  DenseVector<double> x(context, 64);
  DenseVector<double> y(context, 64);
  Scalar<double> norm(context);
  const auto identity = DenseMatrix<double>::identity(context, 64);
  const auto half_identity = identity.convert<Half>();
  auto c = identity.clone();
  auto half_c = half_identity.clone();
  const auto work = [&] {
    x.fill(1);
    a.apply(y, x);
    y.norm2(norm);
    x.scale(y, 1.0 / norm);
    c.gemm(identity, identity);
    c.trmm(identity, Side::left, Uplo::lower);
    c.trsm(identity, Side::right, Uplo::upper);
    half_c.trmm(half_identity, Side::left, Uplo::upper);
    half_c.trsm(half_identity, Side::left, Uplo::upper);
    Cholesky<double>(c, Uplo::lower, Check::later).solve(x);
    Lu<double>(c, Check::later).solve(x);
  };
  work();  // loading a kernel may wait

  Hold hold(context);
  work();
  EXPECT_TRUE(hold.release());
  EXPECT_NEAR(x.norm2(), 1, 70 * double_roundoff);
}

TEST_F(Gpu, TwoContextsOverlapUntilAnEventOrdersThem) {
  const Context second = Context::named("second", Backend::cuda);
  DenseVector<double> x(context, 1);
  DenseVector<double> y(second, 1);
  const auto shared = DenseVector<double>::view(second, x.data(), 1);
  x.fill(1);
  y.axpy(y, 1);  // loads the kernels

  Hold hold(context);
  x.fill(5);
  const Event filled = context.record_event();
  y.fill(2);
  second.synchronize();  // it runs on while the first is held up
  second.wait_for(filled);
  y.axpy(shared, 1);
  const Event added = second.record_event();
  EXPECT_FALSE(filled.is_done() || added.is_done());
  EXPECT_TRUE(hold.release());
  added.wait();
  EXPECT_EQ(y.get(0), 7);
}

TEST_F(Gpu, RecordingRefusesToWaitOrAllocate) {
  const DenseVector<double> x(context, {3, 4});
  EXPECT_THAT([&] { detail::Graph(context, [&] { x.norm2(); }); }, fails_with("cannot wait"));
  EXPECT_THAT([&] { detail::Graph(context, [&] { x.clone(); }); }, fails_with("cannot allocate"));
  EXPECT_EQ(x.norm2(), 5);
}

using LargeGpu = OnGpu;

TEST_F(LargeGpu, FillingTheMemoryIsAnErrorThatPasses) {
  const Index share = context.available_memory() / 8;
  std::vector<DenseVector<float>> held;
  const auto fill_up = [&] {
    while (held.size() < 16) held.emplace_back(context, share / 4, uninitialized);
  };
  EXPECT_THAT(fill_up, fails_with<ResourceError>("out of device memory"));
  held.clear();
  DenseVector<float> large(context, share);
  large.set(share - 1, 2);
  EXPECT_EQ(large.norm2(), 2);
}

}  // namespace
}  // namespace lafem::test
