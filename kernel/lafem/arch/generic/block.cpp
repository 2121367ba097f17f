// The block operations go through all vectors a strip of rows at a time, so that the strip stays in the
// cache. Formats without arithmetic of their own are first converted, by the engine's loops.
#include <lafem/arch/block/block.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/arch/three_term.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <vector>

namespace lafem::detail::generic {
namespace {

constexpr Index strip_rows = 128;
constexpr Index line_bytes = 64;

Loop::Sweep sweep_of(const Loop& loop) { return loop.sweep[static_cast<int>(instruction_set())]; }

/// One strip of each vector of a block, as whole strips of T: in place where it can be, else in a copy.
template <class T>
class Strips {
 public:
  explicit Strips(const BlockView& block) : block_(block), pointers_(block.count()) {}

  T* const* open(Index first, Index count, bool reads) {
    const bool in_place = block_.format == tag_of<T>() && count == strip_rows;
    if (!in_place) copies_.resize(block_.count() * strip_rows);
    for (Index j = 0; j < block_.count(); ++j) {
      const VectorView strip = block_.vectors[j].range(first, count);
      pointers_[j] = in_place ? static_cast<T*>(strip.data) : copies_.data() + j * strip_rows;
      if (in_place || !reads) continue;
      convert({pointers_[j], count, tag_of<T>()}, strip);
      std::fill(pointers_[j] + count, pointers_[j] + strip_rows, T{});
    }
    return pointers_.data();
  }

  void write_back(Index first, Index count) const {
    for (Index j = 0; j < block_.count(); ++j) {
      const VectorView strip = block_.vectors[j].range(first, count);
      if (strip.data != pointers_[j]) convert(strip, {pointers_[j], count, tag_of<T>()});
    }
  }

 private:
  static void convert(const VectorView& to, const VectorView& from) {
    if (to.format == from.format) {
      std::copy_n(static_cast<const T*>(from.data), from.size, static_cast<T*>(to.data));
      return;
    }
    const Argument arguments[] = {argument_for(from), argument_for(to)};
    sweep_of(built<Built<arch::Convert>>("convert", append(append(0, from.format), to.format)))(
        arguments, 0, from.size, nullptr);
  }

  const BlockView& block_;
  std::vector<T*> pointers_;
  std::vector<T> copies_;
};

/// The hardware's prefetcher loses track of so many short runs. Two strips ahead.
template <class T>
void prefetch(const T* strip, Index first, Index count) {
  for (Index i = first; i < first + count; i += line_bytes / Index{sizeof(T)})
    __builtin_prefetch(strip + 2 * strip_rows + i);
}

template <class T>
void axpy_strip(const BlockAxpy* job, T* const* z, T* const* y, T* const* x) {
  constexpr int lanes = 256 / sizeof(T);
  const MatrixView& a = job->a;
  for (Index first = 0; first < strip_rows; first += lanes) {
    for (Index j = 0; j < a.columns; ++j) {
      const Range rows =
          weighted_rows(job->triangle == Uplo::upper, job->triangle == Uplo::lower, a.rows, j, j + 1);
      for (Index i = j; i < a.rows; i += a.columns) prefetch(x[i], first, lanes);
      prefetch(z[j], first, lanes);
      T sum[lanes];
#pragma omp simd
      for (int k = 0; k < lanes; ++k) sum[k] = y != nullptr ? y[j][first + k] : T{};
      for (Index i = rows.first; i < rows.end(); ++i) {
        const T weight = static_cast<const T*>(a.data)[i + j * a.ld];
        const T* const entries = x[i] + first;
#pragma omp simd
        for (int k = 0; k < lanes; ++k) sum[k] += weight * entries[k];
      }
#pragma omp simd
      for (int k = 0; k < lanes; ++k) z[j][first + k] = sum[k];
    }
  }
}

template <class W>
constexpr int dot_lanes = 128 / sizeof(W);

/// Adds to dot_lanes partial sums for each product.
template <class W>
void dot_strip(const BlockDot* job, W* sums, W* const* x, W* const* y) {
  constexpr int lanes = dot_lanes<W>;
  const Index m = job->g.rows;
  const Index n = job->g.columns;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < (job->hermitian ? j + 1 : m); ++i, sums += lanes) {
      if (i == j % m) prefetch(y[j], 0, strip_rows);
      if (j == (job->hermitian ? i : (i + n / 2) % n)) prefetch(x[i], 0, strip_rows);
      W sum[lanes];
#pragma omp simd
      for (int k = 0; k < lanes; ++k) sum[k] = sums[k];
      for (Index first = 0; first < strip_rows; first += lanes) {
#pragma omp simd
        for (int k = 0; k < lanes; ++k) sum[k] += conj(x[i][first + k]) * y[j][first + k];
      }
#pragma omp simd
      for (int k = 0; k < lanes; ++k) sums[k] = sum[k];
    }
  }
}

template <class W>
void block_dot_in(const BlockDot& job) {
  const MatrixView& g = job.g;
  const Index products = job.hermitian ? g.rows * (g.rows + 1) / 2 : g.size();
  const Chunks chunks(job.x.size, larger(chunk_grain, products));
  const auto body = for_this_processor<dot_strip<W>>();
  std::vector<W> partials(chunks.count() * products);
  parallel_for(chunks.count(), Schedule::even, [&](Index chunk) {
    Strips<W> x(job.x);
    Strips<W> y(job.y);
    std::vector<W> sums(products * dot_lanes<W>);
    for (Index first = chunks.begin(chunk); first < chunks.end(chunk); first += strip_rows) {
      const Index count = smaller(strip_rows, chunks.end(chunk) - first);
      W* const* const left = x.open(first, count, true);
      body(&job, sums.data(), left, job.x.table == job.y.table ? left : y.open(first, count, true));
    }
    for (std::size_t k = 0; k < sums.size(); ++k) partials[chunk * products + k / dot_lanes<W>] += sums[k];
  });

  auto* const result = static_cast<W*>(g.data);
  for (Index j = 0, product = 0; j < g.columns; ++j) {
    for (Index i = 0; i < (job.hermitian ? j + 1 : g.rows); ++i, ++product) {
      W total{};
      for (Index chunk = 0; chunk < chunks.count(); ++chunk) total += partials[chunk * products + product];
      if (job.hermitian && i == j) total = cast<W>(real(total));
      if (job.hermitian) result[j + i * g.ld] = conj(total);
      result[i + j * g.ld] = total;
    }
  }
}

}  // namespace

void block_axpy(const BlockAxpy& job) {
  with_arithmetic_type(job.a.format, [&]<class T>(T) {
    const auto body = for_this_processor<axpy_strip<T>>();
    parallel_ranges(job.z.size, chunk_grain, [&](Index begin, Index end) {
      Strips<T> x(job.x);
      Strips<T> y(job.y != nullptr ? *job.y : job.z);
      Strips<T> z(job.z);
      for (Index first = begin; first < end; first += strip_rows) {
        const Index count = smaller(strip_rows, end - first);
        body(&job, z.open(first, count, false), job.y != nullptr ? y.open(first, count, true) : nullptr,
             x.open(first, count, true));
        z.write_back(first, count);
      }
    });
  });
}

void block_dot(const BlockDot& job) {
  if (is_complex_format(job.g.format)) block_dot_in<Complex<double>>(job);
  else block_dot_in<double>(job);
}

void block_shift(const BlockShift& job) {
  const FormatKey key = append(append(append(0, job.y.format), job.x.format), job.z.format);
  const Loop::Sweep sweep = sweep_of(built<Built<arch::AxpyThenAxpby>>("block_axpy_then_axpby", key));
  parallel_ranges(job.z.size, chunk_grain, [&](Index begin, Index end) {
    for (Index k = 0; k < job.y.count(); ++k) {
      const auto coefficient = [&](int which) {
        return argument_for(Factor{job.coefficients[3 * k + which]});
      };
      const Argument arguments[] = {job.y.table[k], coefficient(0),      job.x.table[k],
                                    coefficient(1), argument_for(job.z), coefficient(2)};
      sweep(arguments, begin, end, nullptr);
    }
  });
}

}  // namespace lafem::detail::generic
