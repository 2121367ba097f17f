// Which GPU a process takes, and what it does with one that it cannot use.
#include "cuda_stand_in.hpp"

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/cuda_gpus.hpp>
#include <lafem/runtime/graph.hpp>
#include <lafem/util/error.hpp>

#include <gmock/gmock.h>

namespace lafem::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The library asks about the GPUs once, so each case takes a process of its own.
template <class Case>
void in_new_process(const Case& run) {
  unsetenv("LAFEM_BACKEND");
  const auto and_exit = [&] {
    run();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(and_exit(), testing::ExitedWithCode(0), "");
}

void work_in(const Context& context) {
  const detail::Buffer memory(context, 10, 8);
  detail::Buffer::borrow(Context(Backend::generic), &stand_in, 1, 1);
  const Event event = context.record_event();
  EXPECT_TRUE(event.is_done());
  event.wait();
  detail::Graph(context, [] {}).replay();
  context.synchronize();
}

TEST(SeveralGpus, ARankOpensItsOwnAlone) {
  for (const char* launcher : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    in_new_process([&] {
      setenv(launcher, "6", 1);
      EXPECT_EQ(detail::default_gpu(0), 2);  // as a Comm of a split communicator asks
      work_in(Context());
      EXPECT_THAT(stand_in.opened, ElementsAre(2));
      EXPECT_EQ(stand_in.current, -1);
    });
  }
  in_new_process([] { EXPECT_EQ(detail::default_gpu(5), 1); });
}

TEST(SeveralGpus, TheCallersChoiceHoldsAndStays) {
  in_new_process([] {
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    cudaSetDevice(3);
    EXPECT_EQ(std::pair(Context().device(), detail::default_gpu(1)), std::pair(3, 3));
    work_in(Context(Backend::cuda, 2));
    EXPECT_THAT(stand_in.opened, ElementsAre(2, 3));
    EXPECT_EQ(stand_in.current, 3);
  });
}

TEST(UnusableGpu, LeavesTheCpuWithTheReason) {
  const auto expect_reason = [](const StandIn& machine, const char* reason) {
    in_new_process([&] {
      stand_in = machine;
      EXPECT_EQ(Context().backend(), Backend::generic);
      EXPECT_THAT(why_unavailable(Backend::cuda), HasSubstr(reason));
      EXPECT_THAT([] { Context{Backend::cuda}; }, testing::ThrowsMessage<DeviceError>(HasSubstr(reason)));
    });
  };
  expect_reason({.has_memory_pools = false}, "has no memory pools");
  expect_reason({.loading_kernels = cudaErrorNoKernelImageForDevice},
                "no code for GPU 0 (Stand-in, compute capability 7.0)");
  expect_reason({.loading_kernels = cudaErrorUnsupportedPtxVersion}, "the driver is too old");
}

TEST(UnusableGpu, IsCountedWithoutBeingOpened) {
  for (const int gpus : {0, 3}) {
    in_new_process([&] {
      stand_in.gpus = gpus;
      stand_in.has_memory_pools = false;
      EXPECT_EQ(visible_gpus(), gpus);
      EXPECT_THAT(stand_in.opened, testing::IsEmpty());
      EXPECT_FALSE(is_available(Backend::cuda));
    });
  }
}

TEST(Recording, GoesOnWithoutAGraphIfItIsSpoilt) {
  in_new_process([] {
    stand_in.ending_capture = cudaErrorStreamCaptureInvalidated;
    int runs = 0;
    const detail::Graph graph(Context(), [&] {
      if (++runs == 1) throw DeviceError("a launch has failed");
    });
    graph.replay();
    EXPECT_EQ(runs, 2);
  });
}

}  // namespace
}  // namespace lafem::test
