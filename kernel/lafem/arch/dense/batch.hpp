// Many small matrices of one shape, one after the other with no gaps.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/queue.hpp>

namespace lafem::detail {

/// The longest side of a matrix in a batch.
inline constexpr int max_batch_side = 64;

struct BatchView {
  MatrixView first;
  Index count;

  /// All matrices side by side.
  MatrixView all() const {
    return MatrixView::packed(first.data, first.rows, first.columns * count, first.format);
  }
};

/// One factor of a batched product as kernels index it: entry (i, j) of op(A) is at i down + j across.
struct BatchOperand {
  const void* data;
  int size;
  int down;
  int across;
  bool conjugated;

  template <class S>
  LAFEM_HOST_DEVICE Compute<S> at(const S* matrix, int row, int column) const {
    const auto value = cast<Compute<S>>(matrix[row * down + column * across]);
    return conjugated ? conj(value) : value;
  }
};

/// c = alpha a b + beta c, with c of m x n, and k terms in each sum.
struct BatchProduct {
  void* c;
  BatchOperand a;
  BatchOperand b;
  int m;
  int n;
  int k;
  Index count;
  Cell alpha;
  Cell beta;

  template <class S>
  LAFEM_HOST_DEVICE void store(S& entry, Compute<S> sum) const {
    using T = Compute<S>;
    entry = cast<S>(beta == Cell{} ? cast<T>(alpha) * sum
                                   : cast<T>(alpha) * sum + cast<T>(beta) * cast<T>(entry));
  }
};

struct BatchInversion {
  void* inverses;
  const void* matrices;
  int n;
  Index count;
  FirstIndex* failure;  ///< matrix * max_batch_side + pivot
};

namespace generic {
void batch_product(const BatchProduct& job, Format format);
void batch_invert(const BatchInversion& job, Format format);
}  // namespace generic

namespace cuda {
/// Whether our kernel can hold a pair of such factors.
bool fits_batch_kernel(const BatchProduct& job, Format format);
void batch_product(const Queue& queue, const BatchProduct& job, Format format);
void batch_invert(const Queue& queue, const BatchInversion& job, Format format);
}  // namespace cuda

namespace arch {

/// c_i = alpha op(a_i) op(b_i) + beta c_i, with gemm's rules. All have one format.
void batch_gemm(const Queue& queue, const BatchView& c, const BatchView& a, Op op_a, const BatchView& b,
                Op op_b, Cell alpha, Cell beta);

/// The output may be the input. Notes the first failure in `failure`, in the device's memory.
void batch_invert(const Queue& queue, const BatchView& inverses, const BatchView& a, FirstIndex* failure);

}  // namespace arch
}  // namespace lafem::detail
