// What an operation list needs in order to build its functors and tasks for CUDA.
#pragma once

#include <lafem/arch/cuda/kernel.hpp>
#include <lafem/arch/cuda/staged_rows.cuh>
#include <lafem/arch/cuda/sweep.cuh>
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {

/// Matrices are never in block fixed point, and mix formats only to convert, which has no coefficient.
template <class Functor, class Signature>
inline constexpr bool is_matrix_signature = [] {
  const auto first = static_cast<Format>(Signature::key % 16 - 1);
  const auto second = Signature::vectors == 1 ? first : static_cast<Format>(Signature::key / 16 % 16 - 1);
  return !is_fixed_format(first) && !is_fixed_format(second) &&
         (first == second || Signature::arguments == Signature::vectors);
}();

template <class Functor, class Signature>
const void* kernel_with_gaps() {
  if constexpr (requires { Functor::on_matrices; } && is_matrix_signature<Functor, Signature>)
    return reinterpret_cast<const void*>(&sweep<Functor, Signature, MatrixRun>);
  else return nullptr;
}

template <class Functor, class... Signature>
const Kernel* find_among(FormatKey key) {
  static const Kernel kernels[] = {
      Kernel::of<Signature>(reinterpret_cast<const void*>(&sweep<Functor, Signature, VectorRun>),
                            kernel_with_gaps<Functor, Signature>())...};
  const Kernel* kernel = kernels;
  for (const FormatKey built : {Signature::key...}) {
    if (built == key) return kernel;
    ++kernel;
  }
  return nullptr;
}

template <class Functor, class... Storages>
const Kernel* find_among(FormatKey key, List<Storages...> /*formats*/) {
  return find_among<Functor, SignatureOf<Functor, Storages>...>(key);
}

template <class Functor>
const Kernel* Built<Functor>::find(FormatKey key) {
  return find_among<Functor>(key, typename Functor::Formats{});
}

template <class Task>
__global__ void __launch_bounds__(block_threads)
    call_each(const Task task, const Index count, const int* halt) {
  const Index i = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (i < count && (halt == nullptr || *halt == 0)) task(i);
}

template <class Task>
void BuiltTask<Task>::run(const Queue& queue, Index count, const Task& task) {
  const CudaDevice::Launch launch(queue.device, Task::name);
  if constexpr (requires(Task own) { own.walked(); }) {
    if (Task own = task; gains_by_staging(own)) {
      const Stage stage(walked_by(own));
      const auto blocks = static_cast<unsigned>(divide_up(count, stage.threads));
      call_on_staged_rows<<<blocks, stage.threads, stage.bytes, launch.stream()>>>(task, stage.room,
                                                                                   queue.halt);
      return launch.finish();
    }
  }
  const auto blocks = static_cast<unsigned>(divide_up(count, block_threads));
  call_each<<<blocks, block_threads, 0, launch.stream()>>>(task, count, queue.halt);
  launch.finish();
}

template <template <class> class Task>
void BuiltTasks<Task>::run(const Queue& queue, Index count, Format format, const void* task) {
  with_task<Task>(format, task, [&](const auto& typed) {
    BuiltTask<std::decay_t<decltype(typed)>>::run(queue, count, typed);
  });
}

}  // namespace lafem::detail::cuda
