// How the device loop moves each kind of operand. For a tile it calls load() for each of a thread's packs;
// then get() and put() around the functor, for each entry; then store(). A tile that is not `whole` is
// ragged or unaligned: the same thread takes the same entries, but one at a time, and pack by pack.
#pragma once

#include <lafem/arch/cuda/reduce.cuh>
#include <lafem/arch/engine/signature.hpp>

namespace lafem::detail::cuda {

/// The entries of one pack of a vector.
struct VectorRun {
  Index first;
  Index end;

  __device__ VectorRun(Index start, Index limit, Index /*rows*/) : first(start), end(limit) {}
  __device__ bool has(int i) const { return first + i < end; }
  __device__ Index place(int i, Index /*gap*/) const { return first + i; }
};

/// The same of a matrix, whose entries are counted column by column. Only a ragged pack crosses a gap.
struct MatrixRun : VectorRun {
  Index column;
  unsigned rows;
  unsigned rest;  ///< of the column, from the first entry on; both are capped, since a pack is short

  __device__ MatrixRun(Index start, Index limit, Index all_rows)
      : VectorRun(start, limit, all_rows),
        column(start / all_rows),
        rows(smaller<Index>(all_rows, warp_size)),
        rest(smaller<Index>((column + 1) * all_rows - start, warp_size)) {}

  __device__ Index place(int i, Index gap) const {
    const unsigned crossed = i == 0 ? 0 : (i + rows - rest) / rows;
    return first + i + (column + crossed) * gap;
  }
};

/// Entries that move in one instruction.
template <class S, int width>
struct alignas(sizeof(S) * width) Pack {
  static constexpr int bytes = sizeof(S) * width;
  using Raw =
      Select<bytes == 16, uint4, Select<bytes == 8, uint2, Select<bytes == 4, unsigned, unsigned short>>>;
  S entry[width];

  static __device__ Pack at(const S* from) {
    return bit_cast<Pack>(Raw(*reinterpret_cast<const Raw*>(from)));
  }
  __device__ void store(S* to) const { *reinterpret_cast<Raw*>(to) = bit_cast<Raw>(*this); }
};

/// The steps that a cursor has no work in.
struct Idle {
  template <bool whole, class Run>
  __device__ void load(int /*pack*/, const Run& /*run*/) {}
  template <class Value>
  __device__ void put(int /*pack*/, int /*entry*/, const Value& /*value*/) {}
  template <bool whole, class Run>
  __device__ void store(int /*pack*/, const Run& /*run*/) {}
  __device__ void hand_in(Scratch* /*scratch*/, Index /*chunk_start*/) {}
  __device__ void finish(const Scratch* /*scratch*/) {}
};

template <class Tile, class PlacedOperand>
class Cursor;

template <class Tile, int argument, int word>
class Cursor<Tile, Placed<Given, argument, word>> : public Idle {
  using T = typename Tile::T;

 public:
  __device__ explicit Cursor(const Argument* arguments)
      : value_(arguments[argument].factor.template value<T>()) {}
  __device__ T get(int /*pack*/, int /*entry*/, Index /*index*/) const { return value_; }

 private:
  T value_;
};

template <class Tile, int argument, int word>
class Cursor<Tile, Placed<Position, argument, word>> : public Idle {
 public:
  __device__ explicit Cursor(const Argument* arguments) : offset_(arguments[argument].offset) {}
  __device__ Index get(int /*pack*/, int /*entry*/, Index index) const { return offset_ + index; }

 private:
  Index offset_;
};

template <class Tile, class S, bool reads, bool writes, int argument, int word>
class Cursor<Tile, Placed<Entries<S, reads, writes>, argument, word>> : public Idle {
  using T = typename Tile::T;

 public:
  __device__ explicit Cursor(const Argument* arguments)
      : data_(static_cast<S*>(arguments[argument].at.data)), gap_(arguments[argument].at.gap) {}

  template <bool whole, class Run>
  __device__ void load(int pack, const Run& run) {
    if constexpr (reads && whole) {
      packs_[pack] = Pack<S, Tile::width>::at(data_ + run.place(0, gap_));
    } else if constexpr (reads) {
#pragma unroll
      for (int i = 0; i < Tile::width; ++i)
        packs_[pack].entry[i] = run.has(i) ? data_[run.place(i, gap_)] : S{};
    }
  }

  __device__ T get(int pack, int entry, Index /*index*/) const {
    if constexpr (reads) return cast<T>(packs_[pack].entry[entry]);
    else return T{};
  }

  __device__ void put(int pack, int entry, const T& value) {
    if constexpr (writes) packs_[pack].entry[entry] = cast<S>(value);
  }

  template <bool whole, class Run>
  __device__ void store(int pack, const Run& run) {
    if constexpr (writes && whole) {
      packs_[pack].store(data_ + run.place(0, gap_));
    } else if constexpr (writes) {
#pragma unroll
      for (int i = 0; i < Tile::width; ++i) {
        if (run.has(i)) data_[run.place(i, gap_)] = packs_[pack].entry[i];
      }
    }
  }

 private:
  S* data_;
  Index gap_;
  Pack<S, Tile::width> packs_[Tile::packs];
};

/// Block fixed point. It is stored in whole blocks, so packs are never ragged. Neighbouring threads share a
/// block, and all of a warp must store together.
template <class Tile, class S, bool reads, bool writes, int argument, int word>
  requires is_fixed<S>
class Cursor<Tile, Placed<Entries<S, reads, writes>, argument, word>> : public Idle {
  using T = typename Tile::T;
  static constexpr int sharers = fixed_block / Tile::width;

 public:
  __device__ explicit Cursor(const Argument* arguments)
      : data_(static_cast<S*>(arguments[argument].at.data)), scales_(arguments[argument].at.scales) {}

  template <bool whole, class Run>
  __device__ void load(int pack, const Run& run) {
    if (reads && (whole || run.has(0))) {
      packs_[pack] = Pack<S, Tile::width>::at(data_ + run.first);
      scale_[pack] = scales_[block_of(run.first)];
    }
  }

  __device__ T get(int pack, int entry, Index /*index*/) const {
    return reads ? cast<T>(decode(packs_[pack].entry[entry], scale_[pack])) : T{};
  }

  __device__ void put(int /*pack*/, int entry, const T& value) {
    if constexpr (writes) results_[entry] = cast<Compute<S>>(value);
  }

  template <bool whole, class Run>
  __device__ void store(int pack, const Run& run) {
    if constexpr (writes) {
      int largest = 0;
#pragma unroll
      for (int i = 0; i < Tile::width; ++i) {
        if (!whole && !run.has(i)) results_[i] = {};
        largest = larger(largest, size_bits(results_[i]));
      }
#pragma unroll
      for (int mask = sharers / 2; mask > 0; mask /= 2)
        largest = larger(largest, __shfl_xor_sync(~0U, largest, mask));
      if (!whole && block_of(run.first) * fixed_block >= run.end) return;

      const float scale = fixed_scale(largest);
      const float inverse = 1 / scale;
#pragma unroll
      for (int i = 0; i < Tile::width; ++i) encode(packs_[pack].entry[i], results_[i], inverse);
      packs_[pack].store(data_ + run.first);
      if (threadIdx.x % sharers == 0) scales_[block_of(run.first)] = scale;
    }
  }

 private:
  static __device__ Index block_of(Index entry) {
    return static_cast<Index>(static_cast<unsigned long>(entry) / fixed_block);
  }

  S* data_;
  float* scales_;
  Pack<S, Tile::width> packs_[Tile::packs];
  float scale_[Tile::packs];
  Compute<S> results_[Tile::width];
};

template <class Tile, class Accumulator, class Lane, int argument, int word>
class Cursor<Tile, Placed<Reduce<Accumulator, Lane>, argument, word>> : public Idle {
 public:
  __device__ explicit Cursor(const Argument* arguments) : result_(arguments[argument].result) {}

  __device__ Lane get(int /*pack*/, int /*entry*/, Index /*index*/) const { return mine_; }
  __device__ void put(int /*pack*/, int /*entry*/, const Lane& accumulator) { mine_ = accumulator; }
  __device__ void hand_in(Scratch* scratch, Index chunk_start) {
    if constexpr (is_same<Lane, Accumulator>) cuda::hand_in(mine_, scratch, word, result_);
    else cuda::hand_in(Accumulator{mine_.gathered(chunk_start)}, scratch, word, result_);
  }
  __device__ void finish(const Scratch* scratch) { cuda::finish<Accumulator>(scratch, word, result_); }

 private:
  Cell* result_;
  Lane mine_{};
};

}  // namespace lafem::detail::cuda
