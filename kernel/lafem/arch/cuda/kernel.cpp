#include <lafem/arch/cuda/kernel.hpp>
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_status.hpp>

#include <cstdint>

namespace lafem::detail::cuda {

static_assert(sizeof(Scratch) <= CudaDevice::scratch_bytes);

void run(const Kernel& kernel, const char* name, const Queue& queue, const Argument* arguments, Index size,
         const LaunchShape& shape, Index rows) {
  bool aligned = rows % kernel.width == 0;
  for (unsigned i = 0; kernel.vector_arguments >> i != 0; ++i) {
    if ((kernel.vector_arguments >> i & 1U) == 0) continue;
    const Location& at = arguments[i].at;
    aligned = aligned && reinterpret_cast<std::uintptr_t>(at.data) % 16 == 0 && at.gap % kernel.width == 0;
  }

  const CudaDevice::Launch launch(queue.device, name);
  // A reduction's chunks decide its bits, so no shape changes them.
  const Index chunk = Plan::chunk_for(size, kernel.tile, kernel.reduces) *
                      (kernel.reduces ? 1 : larger(shape.tiles_per_block, 1));
  Plan plan{size, chunk, queue.halt, static_cast<Scratch*>(launch.scratch()), aligned, rows};
  // Blocks are kept off a multiprocessor by having each claim shared memory that it does not use.
  constexpr int reserved = 2 << 10;
  const int idle_bytes =
      shape.blocks_per_processor == 0
          ? 0
          : larger(launch.shared_bytes_per_processor() / shape.blocks_per_processor - reserved, 0);
  const void* const function = rows > 0 ? kernel.with_gaps : kernel.function;
  const int claimed = smaller(idle_bytes, launch.shared_bytes_per_processor() / 2);
  if (claimed > 0)
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               launch.shared_bytes_per_processor() / 2),
          name);
  void* parameters[] = {const_cast<Argument*>(arguments), &plan};
  check(cudaLaunchKernel(function, plan.blocks(), block_threads, parameters, claimed, launch.stream()), name);
  launch.finish();
}

}  // namespace lafem::detail::cuda
