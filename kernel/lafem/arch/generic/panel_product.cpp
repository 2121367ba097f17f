// A real matrix in CSR or in blocks times several vectors. Eight vectors are first interleaved, so that one
// load brings all their entries for a column, and one instruction serves them all.
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/loop.hpp>
#include <lafem/arch/generic/row_loop.hpp>

#include <memory>

namespace lafem::detail::generic {
namespace {

constexpr int panel_width = 8;

/// With fewer vectors, or fewer entries for each column, interleaving costs more than it saves.
constexpr int least_vectors = 3;
constexpr Index least_entries_in_column = 8;

template <class T>
struct alignas(panel_width * sizeof(T)) Panel {
  using Register [[gnu::vector_size(panel_width * sizeof(T))]] = T;
  Register entries;
};

template <class T, int height, int width>
struct PanelRows {
  static constexpr int group = block / height * height;

  template <class Target>
  static void run(const CsrView* a, const Panel<T>* x, const Product* p, Index first, Index end) {
    const T alpha = p->alpha.value<T>();
    const T beta = p->beta.value<T>();
    for (; first < end; first += group) {
      const auto count = static_cast<int>(smaller<Index>(group, end - first));
      Panel<T> sums[group];
      for (int i = 0; i < count; i += height) sum_row<Target>(*a, x, (first + i) / height, sums + i);
      for (int j = 0; j < p->count; ++j) {
        alignas(line_bytes) T own[block];
        for (int i = 0; i < count; ++i) own[i] = sums[i].entries[j];
        finish_rows(*p, alpha, beta, own, static_cast<const T*>(p->x.data) + j * p->x_stride, first,
                    j * p->y_stride + first, count);
      }
    }
  }

 private:
  /// The compiler keeps sums in registers only if each fits one.
  template <class Target>
  static void sum_row(const CsrView& a, const Panel<T>* x, Index row, Panel<T>* sums) {
    constexpr int bytes = smaller<int>(Target::register_bytes, sizeof(Panel<T>));
    constexpr int parts = sizeof(Panel<T>) / bytes;
    using Part [[gnu::vector_size(bytes), gnu::may_alias]] = T;
    Part sum[height * parts]{};
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const T* const values = &a.value<T>(k * height * width);
      const auto* const entries = reinterpret_cast<const Part*>(x + Index{a.indices[k]} * width);
      prefetch_stream(values);
#pragma GCC unroll 144
      for (int e = 0; e < height * width * parts; ++e) {
        const int r = e / parts % height;
        const int c = e / (parts * height);
        sum[r * parts + e % parts] += values[r * width + c] * entries[c * parts + e % parts];
      }
    }
#pragma GCC unroll 24
    for (int e = 0; e < height * parts; ++e) reinterpret_cast<Part*>(sums)[e] = sum[e];
  }
};

template <class T, int height, int width>
void multiply_panels(const CsrView& a, const Product& product) {
  using Rows = PanelRows<T, height, width>;
  const auto body = compiled_for_this_processor<Rows>();
  const auto x = std::make_unique_for_overwrite<Panel<T>[]>(product.x.size);
  for (int first = 0; first < product.count; first += panel_width) {
    Product part = product.only(first);
    part.count = smaller(panel_width, product.count - first);
    parallel_ranges(part.x.size, chunk_grain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (int j = 0; j < panel_width; ++j)
          x[i].entries[j] =
              static_cast<const T*>(part.x.data)[smaller(j, part.count - 1) * part.x_stride + i];
      }
    });
    const Chunks chunks(a.rows * height, 128, Rows::group);
    parallel_for(chunks.count(), schedule_for(a.bytes() * height * width, Schedule::dynamic),
                 [&](Index chunk) { body(&a, x.get(), &part, chunks.begin(chunk), chunks.end(chunk)); });
  }
}

}  // namespace

bool multiply_in_panels(const BlockCsrView& a, const Product& product) {
  if (product.count < least_vectors || product.row_map != nullptr || product.x.format != a.blocks.format ||
      a.blocks.nonzeros * a.height < least_entries_in_column * a.blocks.columns)
    return false;
  bool is_built = false;
  with_type(List<float, double>{}, a.blocks.format, [&]<class T>(T) {
    const auto run = [&]<int height, int width>(BlockShape<height, width>) {
      multiply_panels<T, height, width>(a.blocks, product);
    };
    is_built =
        with_block_shape(List<BlockShape<1, 1>, BlockShape<2, 2>, BlockShape<3, 3>, BlockShape<6, 6>>{},
                         a.height, a.width, run) ||
        with_block_shape(OblongBlocks{}, a.height, a.width, run);
  });
  return is_built;
}

}  // namespace lafem::detail::generic
