// What only a GPU has: streams, device pointers, the cuBLAS handle, recording.
#include "support/oracle.hpp"

#include <lafem/runtime/graph.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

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

TEST_F(Gpu, SharesItsCublasHandle) {
  DenseVector<double> x(context, {3, -4});
  context.set_kernels(Kernels::vendor);
  EXPECT_EQ(x.dot(x), 25);
  double sum = 0;
  ASSERT_EQ(cublasDasum(context.cublas_handle(), 2, x.data(), 1, &sum), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(sum, 7);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cublasGetStream(context.cublas_handle(), &stream), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(stream, context.stream());
}

TEST_F(Gpu, OperationsDoNotWait) {
  const auto a = make_problem(context, "q1:4");
  DenseVector<double> x(context, 64);
  DenseVector<double> y(context, 64);
  Scalar<double> norm(context);
  const auto work = [&] {
    x.fill(1);
    a.apply(y, x);
    y.norm2(norm);
    x.scale(y, 1.0 / norm);
  };
  work();  // loading a kernel may wait
  context.synchronize();

  // The stream is held up until the work has been queued, or else until a time-out.
  std::atomic<bool> released = false;
  const auto hold = [](void* flag) {
    auto& is_released = *static_cast<std::atomic<bool>*>(flag);
    for (int ms = 0; ms < 5000 && !is_released; ++ms)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    is_released = true;
  };
  ASSERT_EQ(cudaLaunchHostFunc(context.stream(), hold, &released), cudaSuccess);
  work();
  EXPECT_FALSE(released.exchange(true));
  EXPECT_NEAR(x.norm2(), 1, 70 * double_roundoff);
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
