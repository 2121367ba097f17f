// The CPU loop of all sparse products. A format supplies the sums of a group of rows, as
//
//   group      the rows that it takes at once, at most 32
//   sum<Target>(T* sums, first row, rows, const T* x)
#pragma once

#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/util/parallel.hpp>

#include <array>

namespace lafem::detail::generic {

/// Completes a product from the sums of `count` rows, which start at `row`, and at `place` in y.
template <class T>
void finish_rows(const Product& p, T alpha, T beta, T* __restrict__ sums, const T* x, Index row, Index place,
                 int count) {
  T* const y = static_cast<T*>(p.y.data) + place;
  for (int i = 0; i < count; ++i) sums[i] = alpha * sums[i];
  if (!(beta == T{})) {
    for (int i = 0; i < count; ++i) sums[i] += beta * static_cast<const T*>(p.z)[place + i];
  }
  if (p.weights != nullptr) {
    const T* const weights = static_cast<const T*>(p.weights) + row;
    for (int i = 0; i < count; ++i) sums[i] = weights[i] * sums[i] + Real<T>(p.keep_x) * x[row + i];
    for (int i = 0; p.keep_y != 0 && i < count; ++i) sums[i] += Real<T>(p.keep_y) * y[i];
  }
  for (int i = 0; i < count; ++i) y[i] = sums[i];
}

template <class T, class Rows>
class RowLoop {
 public:
  template <class Target>
  static void run(const Rows* format, const Product* given, Index first, Index end, Cell* dot) {
    const Rows rows = *format;
    const Product p = *given;
    const T alpha = p.alpha.value<T>();
    const T beta = p.beta.value<T>();
    Wide<T> dots[block]{};
    const auto take = [&](Index row, int count) {
      for (int j = 0; j < p.count; ++j) {
        const T* const x = static_cast<const T*>(p.x.data) + j * p.x_stride;
        alignas(line_bytes) T sums[block];
        rows.template sum<Target>(sums, row, count, x);
        if (p.row_map != nullptr) scatter(p, alpha, beta, sums, p.row_map + row, j * p.y_stride, count);
        else finish_rows(p, alpha, beta, sums, x, row, j * p.y_stride + row, count);
      }
      if (p.dot == nullptr) return;
      const T* const left = static_cast<const T*>(p.dot_with) + row;
      const T* const y = static_cast<const T*>(p.y.data) + row;
      for (int i = 0; i < count; ++i) dots[i] += conj(widen(left[i])) * widen(y[i]);
    };
    for (; first + Rows::group <= end; first += Rows::group) take(first, Rows::group);
    if (first < end) take(first, static_cast<int>((end - first) % Rows::group));
    *dot = {};
    for (const Wide<T>& part : dots) *dot += cast<Cell>(part);
  }

 private:
  static void scatter(const Product& p, T alpha, T beta, const T* sums, const Column* rows, Index shift,
                      int count) {
    for (int i = 0; i < count; ++i) {
      const Index place = shift + rows[i];
      static_cast<T*>(p.y.data)[place] =
          alpha * sums[i] + (beta == T{} ? T{} : beta * static_cast<const T*>(p.z)[place]);
    }
  }
};

/// Formats whose sums do not vectorise are compiled for the baseline alone.
template <class T, bool vectorises, class Rows>
void multiply_rows(const Rows& rows, Index count, Index bytes, const Product& product) {
  using Body = RowLoop<T, Rows>;
  decltype(&Body::template run<Baseline>) body = nullptr;
  if constexpr (vectorises) body = compiled_for_this_processor<Body>();
  else body = Body::template run<Baseline>;

  const Chunks chunks(count, 128, Rows::group);
  std::array<Cell, Chunks::most> dots;
  parallel_for(chunks.count(), schedule_for(bytes * product.count, Schedule::dynamic), [&](Index chunk) {
    body(&rows, &product, chunks.begin(chunk), chunks.end(chunk), &dots[chunk]);
  });
  if (product.dot == nullptr) return;
  Cell total{};
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) total += dots[chunk];
  *product.dot = total;
}

/// Returns false, with nothing done, unless the product has several vectors that gain by being interleaved.
bool multiply_in_panels(const BlockCsrView& a, const Product& product);

/// The hardware's prefetcher stops at each page's end. An empty array's place is null.
inline void prefetch_stream(const void* place) {
  __builtin_prefetch(bit_cast<const void*>(bit_cast<Index>(place) + 2048));
}

/// The products of entries k ... end - 1, in four partial sums so that the additions overlap.
template <class V, class T>
T sum_entries(const V* values, const Column* indices, const T* x, Index k, Index end) {
  std::array<T, 4> sum{};
  for (; k + 4 <= end; k += 4) {
    prefetch_stream(values + k);
    prefetch_stream(indices + k);
    for (int i = 0; i < 4; ++i) sum[i] += times(values[k + i], x[indices[k + i]]);
  }
  for (; k < end; ++k) sum[0] += times(values[k], x[indices[k]]);
  return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

}  // namespace lafem::detail::generic
