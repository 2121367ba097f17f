#include <lafem/arch/cuda/kernel.hpp>
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_status.hpp>

#include <cstdint>

namespace lafem::detail::cuda {

static_assert(sizeof(Scratch) <= CudaDevice::scratch_bytes);

void run(const Kernel& kernel, const char* name, const Queue& queue, const Argument* arguments, Index size,
         Index rows) {
  bool aligned = rows % kernel.width == 0;
  for (unsigned i = 0; kernel.vector_arguments >> i != 0; ++i) {
    if ((kernel.vector_arguments >> i & 1U) == 0) continue;
    const Location& at = arguments[i].at;
    aligned = aligned && reinterpret_cast<std::uintptr_t>(at.data) % 16 == 0 && at.gap % kernel.width == 0;
  }

  const CudaDevice::Launch launch(queue.device, name);
  Plan plan{size,       Plan::chunk_for(size, kernel.tile, kernel.reduces),
            queue.halt, static_cast<Scratch*>(launch.scratch()),
            aligned,    rows};
  void* parameters[] = {const_cast<Argument*>(arguments), &plan};
  check(cudaLaunchKernel(rows > 0 ? kernel.with_gaps : kernel.function, plan.blocks(), block_threads,
                         parameters, 0, launch.stream()),
        name);
  launch.finish();
}

}  // namespace lafem::detail::cuda
