// The values of products of real matrices of blocks, on patterns that are known.
#pragma once

#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/scalar/format.hpp>

#include <array>

namespace lafem::detail::arch {

/// C += A B for blocks of n x k and k x m.
template <int n, int k, int m>
LAFEM_HOST_DEVICE void add_block_product(double* __restrict__ c, const double* __restrict__ a,
                                         const double* __restrict__ b) {
  for (int i = 0; i < n; ++i) {
    for (int l = 0; l < k; ++l) {
      for (int j = 0; j < m; ++j) c[i * m + j] += a[i * k + l] * b[l * m + j];
    }
  }
}

/// One block of C = A B. It looks its terms up, so that a GPU can give each block a thread.
template <int n, int k, int m>
struct SumBlockProducts {
  static constexpr const char* name = "block_product";
  CsrView c;
  const Column* row_of_block;
  CsrView a;
  CsrView b;

  LAFEM_HOST_DEVICE void operator()(Index place) const {
    double sum[n * m]{};
    const Index row = row_of_block[place];
    const Index column = c.indices[place];
    for (Index left = a.offsets[row], end = a.offsets[row + 1]; left < end; ++left) {
      if (const Index right = b.find(a.indices[left], column); right >= 0)
        add_block_product<n, k, m>(sum, &a.value<double>(left * n * k), &b.value<double>(right * k * m));
    }
    for (int i = 0; i < n * m; ++i) c.value<double>(place * n * m + i) = sum[i];
  }
};

/// The shapes that are built: those of A P and R (A P) for solids, with or without their rotations.
template <int n, int k, int m>
struct ProductShape {};
using ProductShapes =
    List<ProductShape<2, 2, 2>, ProductShape<2, 2, 3>, ProductShape<3, 2, 3>, ProductShape<3, 3, 3>,
         ProductShape<3, 3, 6>, ProductShape<6, 3, 6>, ProductShape<6, 6, 6>>;

/// Calls visit(shape) with the one of these sizes. Returns false if there is none.
template <class Visit, int... n, int... k, int... m>
bool with_shape(List<ProductShape<n, k, m>...> /*shapes*/, std::array<int, 3> sizes, const Visit& visit) {
  return ((sizes == std::array{n, k, m} && (visit(ProductShape<n, k, m>{}), true)) || ...);
}

}  // namespace lafem::detail::arch

namespace lafem::detail::generic {

/// Overwrites C with A B, for one of the ProductShapes.
void multiply_blocks(const CsrView& c, const CsrView& a, const CsrView& b, std::array<int, 3> sizes);

}  // namespace lafem::detail::generic
