#include <lafem/arch/amg/block_products.hpp>
#include <lafem/arch/generic/gathered_rows.hpp>
#include <lafem/arch/generic/targets.hpp>

namespace lafem::detail::generic {
namespace {

/// `places` has room for the place of each column in a row of C.
template <int n, int k, int m>
void multiply_block_rows(const CsrView* c, const CsrView* a, const CsrView* b, int* places, Index first,
                         Index end) {
  for (Index row = first; row < end; ++row) {
    const Index start = c->offsets[row];
    const auto length = static_cast<int>(c->length(row));
    double* const sums = static_cast<double*>(c->values) + start * n * m;
    for (int i = 0; i < length; ++i) places[c->indices[start + i]] = i * n * m;
    std::fill_n(sums, length * n * m, 0.0);
    for (Index left = a->offsets[row], last = a->offsets[row + 1]; left < last; ++left) {
      const double* const factor = &a->value<double>(left * n * k);
      for (Index right = b->offsets[a->indices[left]], stop = b->offsets[a->indices[left] + 1]; right < stop;
           ++right)
        arch::add_block_product<n, k, m>(sums + places[b->indices[right]], factor,
                                         &b->value<double>(right * k * m));
    }
  }
}

}  // namespace

void multiply_blocks(const CsrView& c, const CsrView& a, const CsrView& b, std::array<int, 3> sizes) {
  arch::with_shape(arch::ProductShapes{}, sizes, [&]<int n, int k, int m>(arch::ProductShape<n, k, m>) {
    const auto rows = for_this_processor<multiply_block_rows<n, k, m>>();
    on_row_chunks(c.rows, [&] {
      return [&, places = lazy_zeros<int>(c.columns)](Index first, Index end) {
        rows(&c, &a, &b, places.get(), first, end);
      };
    });
  });
}

}  // namespace lafem::detail::generic
