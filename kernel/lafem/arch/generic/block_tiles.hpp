// The innermost loops of the block operations, on one strip of rows. They keep a tile of sums in registers,
// and take complex entries as pairs of reals.
#pragma once

#include <lafem/arch/block/block.hpp>
#include <lafem/arch/generic/lanes.hpp>
#include <lafem/arch/generic/targets.hpp>

namespace lafem::detail::generic {

template <class T>
inline constexpr Index strip_rows = 1024 / sizeof(T);

/// The hardware's prefetcher loses track of so many short runs.
template <class T>
void prefetch_next_strip(const T* entry) {
  __builtin_prefetch(entry + strip_rows<T>);
}

template <class T>
struct AxpyStrip {
  static constexpr int reach = 4;  // outputs at once

  template <class Target>
  static void run(const BlockAxpy* job, T* const* z, T* const* y, T* const* x) {
    const MatrixView& a = job->a;
    for (Index row = 0; row < strip_rows<T>; row += 2 * Lanes<T, Target>::entries) {
      for (Index i = 0; i < a.rows; ++i) prefetch_lines<Target>(x[i] + row);
      Index j = 0;
      for (; j + reach <= a.columns; j += reach) tile<Target, reach>(*job, z, y, x, row, j);
      for (; j < a.columns; ++j) tile<Target, 1>(*job, z, y, x, row, j);
    }
  }

 private:
  template <class Target>
  static void prefetch_lines(const T* entries) {
    for (int byte = 0; byte < 2 * Target::register_bytes; byte += line_bytes)
      prefetch_next_strip(entries + byte / sizeof(T));
  }

  /// Two registers of rows, of `outputs` vectors from `first` on.
  template <class Target, int outputs>
  static void tile(const BlockAxpy& job, T* const* z, T* const* y, T* const* x, Index row, Index first) {
    using L = Lanes<T, Target>;
    L sum[outputs][2]{};
    for (int k = 0; y != nullptr && k < 2 * outputs; ++k)
      sum[k / 2][k % 2].load(y[first + k / 2] + row + k % 2 * L::entries);

    const Range rows = weighted_rows(job.triangle == Uplo::upper, job.triangle == Uplo::lower, job.a.rows,
                                     first, first + outputs);
    for (Index i = rows.first; i < rows.end(); ++i) {
      const T* const weights = static_cast<const T*>(job.a.data) + first * job.a.ld;
      for (int half = 0; half < 2; ++half) {
        L entries;
        L turned;
        entries.load(x[i] + row + half * L::entries);
        if constexpr (is_complex<T>) turned.turn(entries);
        for (int j = 0; j < outputs; ++j) {
          const T& weight = weights[i + j * job.a.ld];
          sum[j][half].held += real(weight) * entries.held;
          if constexpr (is_complex<T>) sum[j][half].held += weight.im * turned.held;
        }
      }
    }
    for (int j = 0; j < outputs; ++j) {
      T* const to = z[first + j] + row;
      prefetch_lines<Target>(to);
      sum[j][0].store(to);
      sum[j][1].store(to + L::entries);
    }
  }
};

template <class W>
struct DotStrip {
  static constexpr int parts = is_complex<W> ? 2 : 1;
  static constexpr int down = 4 / parts;
  static constexpr int across = 2;

  /// The partial sums of the real or imaginary part of a product: enough for the widest register.
  struct alignas(line_bytes) Partial {
    double lane[line_bytes / sizeof(double)];
  };

  static Index rows_of(const MatrixView& g) { return round_up(g.rows, down); }
  static Index partial_count(const MatrixView& g) { return rows_of(g) * round_up(g.columns, across) * parts; }

  static W total(const MatrixView& g, const Partial* partials, Index i, Index j) {
    double sum[2]{};
    for (int part = 0; part < parts; ++part) {
      for (const double lane : partials[(i + j * rows_of(g)) * parts + part].lane) sum[part] += lane;
    }
    return cast<W>(Cell{sum[0], sum[1]});
  }

  template <class Target>
  static void run(const BlockDot* job, Partial* partials, W* const* x, W* const* y) {
    const MatrixView& g = job->g;
    // Each tile fetches its share of the vectors' next strips, so that memory is never idle.
    const Index vectors = g.rows + (x == y ? 0 : g.columns);
    const Index lines = vectors * strip_rows<W> * Index{sizeof(W)} / line_bytes;
    Index fetched = 0;
    const auto fetch = [&] {
      if (fetched == lines) return;
      constexpr std::size_t lines_each = strip_rows<W> * sizeof(W) / line_bytes;
      const Index k = fetched / lines_each;
      prefetch_next_strip((k < g.rows ? x[k] : y[k - g.rows]) +
                          fetched % lines_each * (line_bytes / sizeof(W)));
      ++fetched;
    };
    for (Index j = 0; j < g.columns; j += across) {
      for (Index i = 0; i < (job->hermitian ? smaller(j + across, g.rows) : g.rows); i += down) {
        // Past the end the last vector is repeated, and its sums are never used.
        const W* left[down];
        const W* right[across];
        for (int k = 0; k < down; ++k) left[k] = x[smaller(i + k, g.rows - 1)];
        for (int k = 0; k < across; ++k) right[k] = y[smaller(j + k, g.columns - 1)];
        tile<Target>(partials + (i + j * rows_of(g)) * parts, rows_of(g) * parts, left, right, fetch);
      }
    }
    for (Index left = lines - fetched; left > 0; --left) fetch();
  }

 private:
  /// The real part of conj(x) y is the sum of the products of their parts, and the imaginary part the same
  /// with i x for x.
  template <class Target>
  static void tile(Partial* partials, Index ld, const W* const* x, const W* const* y, const auto& fetch) {
    using L = Lanes<W, Target>;
    L sum[across][down * parts]{};
#pragma GCC unroll 1
    for (Index row = 0; row < strip_rows<W>; row += L::entries) {
      fetch();
      L left[down * parts];
      for (int i = 0; i < down; ++i) {
        left[i * parts].load(x[i] + row);
        if constexpr (is_complex<W>) left[i * parts + 1].turn(left[i * parts]);
      }
      for (int j = 0; j < across; ++j) {
        L right;
        right.load(y[j] + row);
        for (int i = 0; i < down * parts; ++i) sum[j][i].held += left[i].held * right.held;
      }
    }
    for (int k = 0; k < across * down * parts; ++k) {
      Lanes<double, Target> so_far;
      double* const place = partials[k % (down * parts) + k / (down * parts) * ld].lane;
      so_far.load(place);
      so_far.held += sum[k / (down * parts)][k % (down * parts)].held;
      so_far.store(place);
    }
  }
};

}  // namespace lafem::detail::generic
