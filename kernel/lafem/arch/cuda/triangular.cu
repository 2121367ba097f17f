// One launch for a whole triangle: a warp takes a row, and watches the flags of the rows that it waits for.
#include <lafem/arch/cuda/row_loop.cuh>
#include <lafem/arch/sparse/triangular.hpp>

namespace lafem::detail::cuda {
namespace {

struct Warp {
  static constexpr int size = warp_size;
  int rank;

  __device__ void sync() const { __syncwarp(); }

  template <class W>
  __device__ W sum(W part) const {
    for (int mask = size / 2; mask > 0; mask /= 2) part += shuffle(part, rank ^ mask);
    return part;
  }
};

/// Thread blocks draw their rows as they start, so that none waits for one that has not started.
template <class Work>
__global__ void __launch_bounds__(block_threads)
    take_rows(const SparseTriangle t, const Column* order, int* flags, const Work work, const int* halt) {
  if (halt != nullptr && *halt != 0) return;
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(flags + t.a.rows, 1);
  __syncthreads();
  const Index i = Index{ticket} * warps + threadIdx.x / warp_size;
  if (i >= t.a.rows) return;
  const Index row = order != nullptr ? order[i] : t.row_in_turn(i);
  const Warp warp{static_cast<int>(threadIdx.x % warp_size)};

  volatile int* const done = flags;
  for (Index k = t.begin(row) + warp.rank, end = t.end(row); k < end; k += warp_size) {
    for (const Column other = t.a.indices[k]; done[other] == 0;) __nanosleep(20);
  }
  __threadfence();
  warp.sync();
  work(t, row, warp);
  __threadfence();
  warp.sync();
  if (warp.rank == 0) done[row] = 1;
}

}  // namespace

template <class Work>
void sweep_triangle(const Queue& queue, const SparseTriangle& t, [[maybe_unused]] const Column* order,
                    int* flags,
                    [[maybe_unused]] const Work& work) {  // clang's host pass overlooks the launch
  const CudaDevice::Launch launch(queue.device, "triangular_sweep");
  queue.device.set_bytes(flags, 0, (t.a.rows + 1) * Index{sizeof(int)});
  take_rows<<<static_cast<unsigned>(divide_up(t.a.rows, warps)), block_threads, 0, launch.stream()>>>(
      t, order, flags, work, queue.halt);
  launch.finish();
}

template void sweep_triangle(const Queue&, const SparseTriangle&, const Column*, int*, const FindDepth&);
template void sweep_triangle(const Queue&, const SparseTriangle&, const Column*, int*,
                             const EliminateRow<double>&);
template void sweep_triangle(const Queue&, const SparseTriangle&, const Column*, int*,
                             const EliminateRow<Cell>&);
template void sweep_triangle(const Queue&, const SparseTriangle&, const Column*, int*,
                             const SubstituteRow<double>&);
template void sweep_triangle(const Queue&, const SparseTriangle&, const Column*, int*,
                             const SubstituteRow<Cell>&);

}  // namespace lafem::detail::cuda
