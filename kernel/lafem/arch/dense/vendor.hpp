// What OpenBLAS and LAPACK, or cuBLAS and cuSOLVER, do for us. Nothing is checked here, and no operand is
// empty, overlaps an output or has Op::conjugate. Only the GPU's gemm takes 16-bit formats.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>

namespace lafem::detail {

/// The same operands for each of `count` matrices, which lie these many entries apart.
struct BatchStrides {
  Index count;
  Index c;
  Index a;
  Index b;
};

class DenseVendor {
 public:
  static const DenseVendor& of(const Queue& queue);

  virtual void gemm(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                    Cell beta, bool tf32) const = 0;
  virtual void gemm_batch(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b,
                          Cell alpha, Cell beta, const BatchStrides& strides) const = 0;

  /// c may be b.
  virtual void trmm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b,
                    Cell alpha) const = 0;
  virtual void trsm(const Queue& queue, const MatrixView& b, const Triangle& t, Cell alpha) const = 0;

  /// In place. `info`, in the device's memory, becomes 0 or the first bad pivot counting from 1. `swaps` has
  /// room for 8 bytes a row, in the vendor's own form.
  virtual void cholesky(const Queue& queue, const MatrixView& a, Uplo uplo, int* info) const = 0;
  virtual void lu(const Queue& queue, const MatrixView& a, void* swaps, int* info) const = 0;
  virtual void lu_solve(const Queue& queue, const MatrixView& b, const OpView& factors,
                        const void* swaps) const = 0;

  /// Of a Hermitian matrix, by its lower triangle. It becomes the eigenvectors, and the values are real and
  /// rise. `info`, in the device's memory, becomes 0 unless the iteration fails.
  virtual void eigenpairs(const Queue& queue, const MatrixView& a, const VectorView& values,
                          int* info) const = 0;

 protected:
  ~DenseVendor() = default;
};

namespace generic {
const DenseVendor& dense_vendor();
}
namespace cuda {
const DenseVendor& dense_vendor();
}

inline const DenseVendor& DenseVendor::of(const Queue& queue) {
#if LAFEM_HAS_CUDA
  if (!queue.device.is_host()) return cuda::dense_vendor();
#endif
  static_cast<void>(queue);
  return generic::dense_vendor();
}

}  // namespace lafem::detail
