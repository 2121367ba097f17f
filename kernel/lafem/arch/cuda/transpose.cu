#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/dense/transpose.hpp>
#include <lafem/runtime/cuda_device.hpp>

namespace lafem::detail::cuda {
namespace {

constexpr int edge = warp_size;

/// A block turns one tile in shared memory, so that loads and stores both run along columns.
template <class S>
__global__ void __launch_bounds__(block_threads)
    turn_tile(const MatrixView y, const MatrixView x, bool conjugated) {
  __shared__ S tile[edge][edge + 1];  // the padding spreads a column over the banks
  const Index tile_rows = divide_up(x.rows, edge);
  const Index row = blockIdx.x % tile_rows * edge;
  const Index column = blockIdx.x / tile_rows * edge;
  const int lane = threadIdx.x % edge;

  for (int j = threadIdx.x / edge; j < edge; j += block_threads / edge) {
    if (row + lane < x.rows && column + j < x.columns)
      tile[j][lane] = static_cast<const S*>(x.data)[row + lane + (column + j) * x.ld];
  }
  __syncthreads();
  for (int i = threadIdx.x / edge; i < edge; i += block_threads / edge) {
    if (row + i < x.rows && column + lane < x.columns) {
      static_cast<S*>(y.data)[column + lane + (row + i) * y.ld] =
          conjugated ? conj(tile[lane][i]) : tile[lane][i];
    }
  }
}

}  // namespace

void transpose(const Queue& queue, const MatrixView& y, const MatrixView& x, bool conjugated) {
  const CudaDevice::Launch launch(queue.device, "transpose");
  const auto tiles = static_cast<unsigned>(divide_up(x.rows, edge) * divide_up(x.columns, edge));
  with_storage_type(x.format, [&](auto entry) {
    turn_tile<decltype(entry)><<<tiles, block_threads, 0, launch.stream()>>>(y, x, conjugated);
  });
  launch.finish();
}

}  // namespace lafem::detail::cuda
