// A thread that walks a row of its own uses a small part of each cache line that it fetches, and the threads
// evict each other's before they come back for the rest. So a thread block first copies its rows, which lie
// in one piece, into shared memory.
#pragma once

#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

#include <cuda_pipeline_primitives.h>

namespace lafem::detail::cuda {

/// The CSR matrix that a task walks.
template <class Task>
LAFEM_HOST_DEVICE CsrView& walked_by(Task& task) {
  if constexpr (requires { task.walked().blocks; }) return task.walked().blocks;
  else return task.walked();
}

/// The threads of a row of blocks read the same cache lines anyway.
template <class Task>
bool gains_by_staging(Task task) {
  if constexpr (requires { task.walked().blocks; }) return task.walked().height == 1;
  else return true;
}

/// How many rows a thread block takes, and the entries that it has room for.
struct Stage {
  unsigned threads = block_threads;
  int room = 0;
  std::size_t bytes = 0;

  explicit Stage(const CsrView& a) {
    const Index entry_bytes = bytes_of(a.format) + Index{sizeof(Column)};
    const Index most = (Index{44} << 10) / entry_bytes;
    const Index length = divide_up(a.nonzeros * 9 / 8, a.rows);
    while (threads > warp_size && threads * length > most) threads /= 2;
    room = static_cast<int>(smaller(threads * length, most));
    bytes = room * entry_bytes;
  }
};

/// The task's walked() is a matrix of double or complex double, of which it reads just the row that it is
/// called for. Rows that do not fit are read where they are.
template <class Task>
__global__ void __launch_bounds__(block_threads)
    call_on_staged_rows(Task task, const int room, const int* halt) {
  extern __shared__ double staged[];
  if (halt != nullptr && *halt != 0) return;
  CsrView& a = walked_by(task);
  const int words = a.format == Format::complex128 ? 2 : 1;
  const Index first = Index{blockIdx.x} * blockDim.x;
  const Index begin = a.offsets[first];
  if (const Index length = a.offsets[smaller<Index>(first + blockDim.x, a.rows)] - begin; length <= room) {
    auto* const indices = reinterpret_cast<Column*>(staged + room * words);
    for (unsigned k = threadIdx.x; k < length * words; k += blockDim.x)
      __pipeline_memcpy_async(staged + k, &a.value<double>(begin * words + k), sizeof(double));
    for (unsigned k = threadIdx.x; k < length; k += blockDim.x)
      __pipeline_memcpy_async(indices + k, a.indices + begin + k, sizeof(Column));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    a.values = staged - begin * words;
    a.indices = indices - begin;
  }
  if (first + threadIdx.x < a.rows) task(first + threadIdx.x);
}

}  // namespace lafem::detail::cuda
