// Operations on a matrix that treat each entry alone. An output may be the very same as its input.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/signature.hpp>

namespace lafem::detail::arch {

/// y = conj(x)
struct Conjugate {
  static constexpr About about{"conjugate", 0, 0};
  template <class S>
  using Signature = Computes<S, In<S>, Out<S>>;
  using Formats = Each<Complex<double>, Complex<float>>;
  static constexpr bool on_matrices = true;

  template <class T>
  LAFEM_HOST_DEVICE void operator()(T x, T& y) const {
    y = conj(x);
  }
};

void fill_matrix(const Queue& queue, const MatrixView& y, const Factor& a);
void scale_matrix(const Queue& queue, const MatrixView& y, const MatrixView& x, const Factor& a);
void axpy_matrix(const Queue& queue, const MatrixView& y, const MatrixView& x, const Factor& a);
void conjugate(const Queue& queue, const MatrixView& y, const MatrixView& x);

/// Between any formats.
void copy(const Queue& queue, const MatrixView& y, const MatrixView& x);

/// A copy with no gaps, in the given format.
WorkMatrix copy_of(const Queue& queue, const MatrixView& x, Format format);

/// y = beta y, where a zero beta overwrites.
void rescale(const Queue& queue, const MatrixView& y, Cell beta);

}  // namespace lafem::detail::arch
