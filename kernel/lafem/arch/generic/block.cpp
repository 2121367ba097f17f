// The block operations go through all vectors a strip of rows at a time, so that the strip stays in the
// cache. Formats without arithmetic of their own are first converted, by the engine's loops.
#include <lafem/arch/block/block.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/generic/block_tiles.hpp>
#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/three_term.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <vector>

namespace lafem::detail::generic {
namespace {

Loop::Sweep sweep_of(const Loop& loop) { return loop.sweep[static_cast<int>(instruction_set())]; }

/// One strip of each vector of a block, as whole strips of T: in place where it can be, else in a copy.
template <class T>
class Strips {
 public:
  explicit Strips(const BlockView& block) : block_(block), pointers_(block.count()) {}

  T* const* open(Index first, Index count, bool reads) {
    in_place_ = block_.format == tag_of<T>() && count == strip_rows<T>;
    if (!in_place_) copies_.resize(block_.count() * strip_rows<T>);
    for (Index j = 0; j < block_.count(); ++j) {
      const VectorView& vector = block_.vectors[j];
      pointers_[j] = in_place_ ? static_cast<T*>(vector.data) + first : copies_.data() + j * strip_rows<T>;
      if (in_place_ || !reads) continue;
      convert({pointers_[j], count, tag_of<T>()}, vector.range(first, count));
      std::fill(pointers_[j] + count, pointers_[j] + strip_rows<T>, T{});
    }
    return pointers_.data();
  }

  void write_back(Index first, Index count) const {
    for (Index j = 0; !in_place_ && j < block_.count(); ++j)
      convert(block_.vectors[j].range(first, count), {pointers_[j], count, tag_of<T>()});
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
  bool in_place_ = false;
};

template <class W>
void block_dot_in(const BlockDot& job) {
  using Strip = DotStrip<W>;
  const MatrixView& g = job.g;
  const Chunks chunks(job.x.size, larger(4 * chunk_grain, g.size()));
  const auto body = compiled_for_this_processor<Strip>();
  std::vector<W> of_chunk(chunks.count() * g.size());
  parallel_for(chunks.count(), Schedule::even, [&](Index chunk) {
    Strips<W> x(job.x);
    Strips<W> y(job.y);
    std::vector<typename Strip::Partial> partials(Strip::partial_count(g));
    for (Index first = chunks.begin(chunk); first < chunks.end(chunk); first += strip_rows<W>) {
      const Index count = smaller(strip_rows<W>, chunks.end(chunk) - first);
      W* const* const left = x.open(first, count, true);
      body(&job, partials.data(), left, job.x.table == job.y.table ? left : y.open(first, count, true));
    }
    for (Index k = 0; k < g.size(); ++k)
      of_chunk[chunk * g.size() + k] = Strip::total(g, partials.data(), k % g.rows, k / g.rows);
  });

  auto* const result = static_cast<W*>(g.data);
  for (Index j = 0; j < g.columns; ++j) {
    for (Index i = 0; i < (job.hermitian ? j + 1 : g.rows); ++i) {
      W total{};
      for (Index chunk = 0; chunk < chunks.count(); ++chunk)
        total += of_chunk[chunk * g.size() + i + j * g.rows];
      if (job.hermitian && i == j) total = cast<W>(real(total));
      if (job.hermitian) result[j + i * g.ld] = conj(total);
      result[i + j * g.ld] = total;
    }
  }
}

}  // namespace

void block_axpy(const BlockAxpy& job) {
  with_arithmetic_type(job.a.format, [&]<class T>(T) {
    const auto body = compiled_for_this_processor<AxpyStrip<T>>();
    parallel_ranges(job.z.size, chunk_grain, [&](Index begin, Index end) {
      Strips<T> x(job.x);
      Strips<T> y(job.y != nullptr ? *job.y : job.z);
      Strips<T> z(job.z);
      for (Index first = begin; first < end; first += strip_rows<T>) {
        const Index count = smaller(strip_rows<T>, end - first);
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
