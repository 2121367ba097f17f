#include <lafem/arch/cuda/row_loop.cuh>
#include <lafem/arch/engine/for_each.hpp>

namespace lafem::detail::cuda {
namespace {

/// A few neighbouring threads share each row.
template <int lanes, int depth, class V>
struct CsrRows {
  static constexpr int vectors = 1;
  static constexpr int blocks_wanted = depth <= 4 && !is_complex<V> ? 6 : 4;

  /// A row that would take its threads more steps than this is left to the whole warp.
  static constexpr int long_row_steps = 16;

  CsrView a;

  LAFEM_HOST_DEVICE int tile() const { return block_threads / lanes; }

  /// Each of the threads gets the sum.
  template <int threads, class T>
  __device__ T row_sum(Index begin, int length, const T* x) const {
    T sum = sum_entries<threads, depth>(&a.value<V>(begin), a.indices + begin, x, length);
#pragma unroll
    for (int mask = threads / 2; mask > 0; mask /= 2)
      sum += shuffle(sum, static_cast<int>(threadIdx.x ^ mask));
    return sum;
  }

  template <class T>
  __device__ void sum(unsigned first, unsigned end, Finisher<T>& finish) const {
    const bool leads = threadIdx.x % lanes == 0;
    const unsigned row = first + threadIdx.x / lanes;
    const Index begin = row < end ? a.offsets[row] : 0;
    const auto length = static_cast<int>(row < end ? a.offsets[row + 1] - begin : 0);
    const bool is_long = lanes < warp_size && length > long_row_steps * lanes * depth;
    T total = row_sum<lanes>(begin, is_long ? 0 : length, finish.x());

    if constexpr (lanes < warp_size) {
      for (unsigned waiting = __ballot_sync(~0U, leads && is_long); waiting != 0; waiting &= waiting - 1) {
        const int leader = __ffs(static_cast<int>(waiting)) - 1;
        const T long_sum = row_sum<warp_size>(shuffle(begin, leader), shuffle(length, leader), finish.x());
        if (threadIdx.x % warp_size == leader) total = long_sum;
      }
    }
    if (leads && row < end) finish(row, total);
  }
};

/// A warp takes a row of blocks, and reads its values in the order in which they lie. A thread always meets
/// the same row of a block, so one sum serves it.
template <int side>
struct BlockRows {
  static constexpr int vectors = 1;
  static constexpr int blocks_wanted = 4;
  static constexpr int parts = side * side > warp_size ? 2 : 1;  // the entries of a block for each thread
  static constexpr int across = side / parts;
  static constexpr int at_once = warp_size / (side * across);  // blocks
  static constexpr int depth = 9 / parts;

  CsrView a;

  LAFEM_HOST_DEVICE int tile() const { return block_threads / warp_size * side; }

  template <class T>
  __device__ void sum(unsigned first, unsigned end, Finisher<T>& finish) const {
    const unsigned row = first / side + threadIdx.x / warp_size;
    if (row * side >= end) return;
    const int lane = threadIdx.x % warp_size;
    const int own = lane / (side * across);
    const Index begin = a.offsets[row];
    const auto length = own < at_once ? static_cast<int>(a.offsets[row + 1] - begin) : 0;
    const T* __restrict__ const values = &a.value<T>(begin * side * side) + lane * parts;
    const Column* __restrict__ const indices = a.indices + begin + own;
    const T* __restrict__ const x = finish.x() + lane % across * parts;

    // The offsets and indices of rows that start a little later, whose values can then be asked for at once.
    constexpr unsigned ahead = 4096;
    if (lane < 2 && row + ahead < a.rows)
      prefetch(static_cast<const char*>(a.offsets.data) + (row + ahead) * Index{a.offsets.wide ? 8 : 4});
    if (const Index later = begin + Index{ahead} * length; lane == 0 && later < a.nonzeros)
      prefetch(a.indices + later);

    T part{};
#pragma unroll 1
    for (int k = 0; k + own < length; k += at_once * depth) {
      Column column[depth];
      T value[depth * parts];
#pragma unroll
      for (int i = 0; i < depth * parts; ++i) {
        const int step = k + i / parts * at_once;
        column[i / parts] = step + own < length ? indices[step] : -1;
        value[i] = step + own < length ? values[Index{step} * side * side + i % parts] : T{};
      }
#pragma unroll
      for (int i = 0; i < depth * parts; ++i)
        part += value[i] * (column[i / parts] >= 0 ? x[column[i / parts] * side + i % parts] : T{});
    }

    T of_column{};
#pragma unroll
    for (int b = 0; b < at_once; ++b) of_column += shuffle(part, lane + b * side * across);
    T total{};
#pragma unroll
    for (int c = 0; c < across; ++c) total += shuffle(of_column, lane * across + c);
    if (lane < side) finish(row * side + lane, total);
  }
};

/// A few neighbouring threads share each single row of a matrix of blocks, and take a block each. It suits
/// rows that are too short for a warp.
template <int lanes, int width>
struct BlockStrips {
  static constexpr int vectors = 1;
  static constexpr int blocks_wanted = 5;
  static constexpr int depth = width <= 3 ? 3 : 2;

  BlockCsrView a;

  LAFEM_HOST_DEVICE int tile() const { return block_threads / lanes; }

  template <class T>
  __device__ void sum(unsigned first, unsigned end, Finisher<T>& finish) const {
    const unsigned row = first + threadIdx.x / lanes;
    const unsigned block_row = row / static_cast<unsigned>(a.height);
    const Index begin = row < end ? a.blocks.offsets[block_row] : 0;
    const auto length = static_cast<unsigned>(row < end ? a.blocks.offsets[block_row + 1] - begin : 0);
    const unsigned area = a.height * width;
    const T* __restrict__ const values = a.block<T>(begin) + (row - block_row * a.height) * width;
    const Column* __restrict__ const indices = a.blocks.indices + begin;
    const T* __restrict__ const x = finish.x();
    if (threadIdx.x % lanes == 0 && row < end) finish.prepare(row, 0);

    T total{};
#pragma unroll 1
    for (unsigned k = threadIdx.x % lanes; k < length; k += lanes * depth) {
      Column column[depth];
      T value[depth * width];
#pragma unroll
      for (int i = 0; i < depth * width; ++i) {
        const unsigned block = k + i / width * lanes;
        column[i / width] = block < length ? indices[block] : -1;
        value[i] = block < length ? values[Index{block} * area + i % width] : T{};
      }
#pragma unroll
      for (int i = 0; i < depth * width; ++i)
        total += value[i] * (column[i / width] >= 0 ? x[column[i / width] * width + i % width] : T{});
    }
#pragma unroll
    for (int mask = lanes / 2; mask > 0; mask /= 2)
      total += shuffle(total, static_cast<int>(threadIdx.x ^ mask));
    if (threadIdx.x % lanes == 0 && row < end) finish(row, total);
  }
};

template <class T, int width>
void multiply_strips(const Queue& queue, const BlockCsrView& a, const Product& product) {
  const Index length = a.blocks.mean_length() * (a.blocks.nonzeros < 1 << 17 ? 4 : 1);  // as for CSR
  if (length <= 9) multiply_rows<T>(queue, BlockStrips<1, width>{a}, a.rows(), product);
  else if (length <= 18) multiply_rows<T>(queue, BlockStrips<2, width>{a}, a.rows(), product);
  else if (length <= 36) multiply_rows<T>(queue, BlockStrips<4, width>{a}, a.rows(), product);
  else if (length <= 96) multiply_rows<T>(queue, BlockStrips<8, width>{a}, a.rows(), product);
  else multiply_rows<T>(queue, BlockStrips<32, width>{a}, a.rows(), product);
}

/// A thread for each row.
template <class View>
struct SingleRows {
  static constexpr int vectors = 1;
  static constexpr int blocks_wanted = 4;
  View a;

  LAFEM_HOST_DEVICE int tile() const { return block_threads; }

  template <class T>
  __device__ void sum(unsigned first, unsigned end, Finisher<T>& finish) const {
    if (const unsigned row = first + threadIdx.x; row < end) finish(row, a.row_sum(row, finish.x()));
  }
};

}  // namespace

void multiply(const Queue& queue, const CsrView& a, const Product& product) {
  const Index mean_length = a.mean_length();
  with_product_types(ArithmeticTypes{}, a.format, product.y.format, [&](auto value, auto entry) {
    using V = decltype(value);
    using T = decltype(entry);
    // A small matrix is done when its slowest thread is, so more of them share a row.
    const Index spread = a.nonzeros < 1 << 21 ? 4 : 1;
    if (mean_length * spread <= 8) multiply_rows<T>(queue, CsrRows<1, 8, V>{a}, a.rows, product);
    else if (mean_length * spread <= 48) multiply_rows<T>(queue, CsrRows<4, 4, V>{a}, a.rows, product);
    else if (mean_length * spread <= 192) multiply_rows<T>(queue, CsrRows<8, 4, V>{a}, a.rows, product);
    else multiply_rows<T>(queue, CsrRows<32, 4, V>{a}, a.rows, product);
  });
}

void multiply(const Queue& queue, const BlockCsrView& a, const Product& product) {
  with_arithmetic_type(a.blocks.format, [&](auto entry) {
    using T = decltype(entry);
    if constexpr (!is_complex<T>) {
      const bool fills_a_warp = a.height == a.width && sizeof(T) == 8 && a.blocks.mean_length() >= 24;
      if (!fills_a_warp) {
        if (a.width == 2) return multiply_strips<T, 2>(queue, a, product);
        if (a.width == 3) return multiply_strips<T, 3>(queue, a, product);
        if (a.width == 6) return multiply_strips<T, 6>(queue, a, product);
      }
    }
    with_block_shape(SquareBlocks{}, a.height, a.width, [&](auto shape) {
      multiply_rows<T>(queue, BlockRows<decltype(shape)::height>{a.blocks}, a.rows(), product);
    });
  });
}

void multiply(const Queue& queue, const BandedView& a, const Product& product) {
  with_arithmetic_type(a.format, [&](auto entry) {
    multiply_rows<decltype(entry)>(queue, SingleRows<BandedView>{a}, a.rows, product);
  });
}

void multiply(const Queue& queue, const IndirectView& a, const Product& product) {
  with_arithmetic_type(a.csr.format, [&](auto entry) {
    multiply_rows<decltype(entry)>(queue, SingleRows<IndirectView>{a}, a.csr.rows, product);
  });
}

}  // namespace lafem::detail::cuda
