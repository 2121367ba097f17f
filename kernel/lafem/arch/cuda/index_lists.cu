// The library's one use of CUB, which takes long to compile.
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/util/error.hpp>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include <bit>

namespace lafem::detail::cuda {
namespace {

/// CUB's functions are called twice: for the size of their workspace, and for the work.
template <class Call>
void with_workspace(Device& device, const Call& call) {
  const auto must = [](cudaError_t status) {
    if (status != cudaSuccess)
      throw DeviceError(std::string("sorting or summing indices: ") + cudaGetErrorString(status));
  };
  std::size_t bytes = 0;
  must(call(nullptr, bytes));
  const Buffer workspace(device, static_cast<Index>(bytes) + 1, 1);
  must(call(workspace.data(), bytes));
}

__device__ Index thread_number() { return Index{blockIdx.x} * block_threads + threadIdx.x; }
unsigned blocks_of_threads(Index threads) { return static_cast<unsigned>(divide_up(threads, block_threads)); }

__global__ void count_up(OffsetSlots places, Index count) {
  if (thread_number() < count) places.set(thread_number(), thread_number());
}

__global__ void find_groups(OffsetSlots offsets, const unsigned* sorted, Index count, Index extent) {
  if (thread_number() <= extent)
    offsets.set(thread_number(), first_at_least(sorted, Index{0}, count, thread_number()));
}

constexpr int scan_threads = 512;
constexpr int scan_items = 8;  // for each thread

/// One thread block sums so many items in less time than CUB takes to queue its two kernels.
constexpr Index short_scan = 16 * scan_threads * scan_items;

/// The total goes into the real part of a cell, which holds it exactly.
__global__ void __launch_bounds__(scan_threads) scan_in_one_block(Index* items, int count, Cell* total) {
  using Scan = cub::BlockScan<Index, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage room;
  Index before = 0;
  for (int start = 0; start < count; start += scan_threads * scan_items) {
    const int first = start + static_cast<int>(threadIdx.x) * scan_items;
    Index own[scan_items];
    for (int i = 0; i < scan_items; ++i) own[i] = first + i < count - 1 ? items[first + i] : 0;
    Index sum = 0;
    Scan(room).ExclusiveSum(own, own, sum);
    for (int i = 0; i < scan_items; ++i) {
      if (first + i < count) items[first + i] = before + own[i];
    }
    before += sum;
    __syncthreads();
  }
  if (threadIdx.x == 0) *total = {static_cast<double>(before), 0};
}

}  // namespace

Index prefix_sums(Device& device, Index* items, Index count) {
  const CudaDevice::Launch launch(device, "prefix_sums");
  if (count <= short_scan) {
    const auto scan = [&](Cell* total) {
      scan_in_one_block<<<1, scan_threads, 0, launch.stream()>>>(items, static_cast<int>(count), total);
      launch.finish();
    };
    return static_cast<Index>(device.wait_for(scan).re);
  }
  device.set_bytes(items + count - 1, 0, sizeof(Index));
  with_workspace(device, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, items, items, count, launch.stream());
  });
  launch.finish();
  Index total = 0;
  device.copy_and_wait(&total, items + count - 1, sizeof total);
  return total;
}

void group_by_key(const Queue& queue, const Groups& groups, const Column* keys, Index count, Index extent) {
  const CudaDevice::Launch launch(queue.device, "group_by_key");
  const Buffer sorted(queue.device, count, sizeof(Column));
  const auto sort = [&](auto* places) {
    const Buffer unsorted(queue.device, count, sizeof *places);
    count_up<<<blocks_of_threads(count), block_threads, 0, launch.stream()>>>(
        {unsorted.data(), groups.places.wide}, count);
    with_workspace(queue.device, [&](void* workspace, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(
          workspace, bytes, reinterpret_cast<const unsigned*>(keys), sorted.as<unsigned>(),
          static_cast<decltype(places)>(unsorted.data()), places, count, 0,
          static_cast<int>(std::bit_width(static_cast<unsigned>(extent))), launch.stream());
    });
  };
  if (count > 0 && groups.places.wide) sort(groups.places.buffer.as<std::int64_t>());
  else if (count > 0) sort(groups.places.buffer.as<std::int32_t>());
  find_groups<<<blocks_of_threads(extent + 1), block_threads, 0, launch.stream()>>>(
      groups.offsets.slots(), sorted.as<unsigned>(), count, extent);
  launch.finish();
}

}  // namespace lafem::detail::cuda
