#include <lafem/arch/dense/gauss_jordan.hpp>
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <array>

namespace lafem::detail::generic {
namespace {

constexpr int strip = 8;  // the rows of a result that are summed side by side

template <class T>
using Square = std::array<T, max_batch_side * max_batch_side>;

/// Matrices for one task, so that it has about this many multiply-adds.
Index grain_for(Index work_each) { return divide_up(Index{1} << 16, work_each); }

/// The left factor is first copied, in the compute type, into columns of whole strips.
template <class S>
void multiply(const BatchProduct* shared, Index begin, Index end) {
  using T = Compute<S>;
  const BatchProduct job = *shared;
  const int ld = static_cast<int>(round_up(job.m, strip));
  alignas(64) Square<T> left;
  std::fill_n(left.begin(), ld * job.k, T{});

  for (Index which = begin; which < end; ++which) {
    const S* const a = static_cast<const S*>(job.a.data) + which * job.a.size;
    const S* const b = static_cast<const S*>(job.b.data) + which * job.b.size;
    S* const c = static_cast<S*>(job.c) + which * job.m * job.n;
    for (int p = 0; p < job.k; ++p) {
      for (int i = 0; i < job.m; ++i) left[i + p * ld] = job.a.at(a, i, p);
    }
    for (int j = 0; j < job.n; ++j) {
      for (int first = 0; first < job.m; first += strip) {
        std::array<T, strip> sum{};
        for (int p = 0; p < job.k; ++p) {
          const T factor = job.b.at(b, p, j);
#pragma omp simd
          for (int i = 0; i < strip; ++i) sum[i] += left[first + i + p * ld] * factor;
        }
        for (int i = 0; i < smaller(strip, job.m - first); ++i) job.store(c[first + i + j * job.m], sum[i]);
      }
    }
  }
}

}  // namespace

void batch_product(const BatchProduct& job, Format format) {
  with_storage_type(format, [&]<class S>(S) {
    const auto body = for_this_processor<multiply<S>>();
    parallel_ranges(job.count, grain_for(Index{job.m} * job.n * job.k),
                    [&](Index begin, Index end) { body(&job, begin, end); });
  });
}

void batch_invert(const BatchInversion& job, Format format) {
  with_storage_type(format, [&]<class S>(S) {
    parallel_ranges(job.count, grain_for(Index{job.n} * job.n * job.n), [&](Index begin, Index end) {
      Square<Compute<S>> work;
      for (Index which = begin; which < end; ++which) invert_one<S>(job, which, work.data(), job.n, Alone{});
    });
  });
}

}  // namespace lafem::detail::generic
