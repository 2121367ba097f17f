#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>

#include <optional>

namespace lafem::detail::arch {

/// Throws unless the shapes and formats fit; the second also unless c lies apart from a and b.
void check_gemm_shapes(const char* operation, const MatrixView& c, const OpView& a, const OpView& b);
void check_gemm(const char* operation, const MatrixView& c, const OpView& a, const OpView& b);

/// c = alpha a b + beta c. A zero alpha leaves a and b unread, and a zero beta c. 16-bit inputs are summed in
/// float; c has their format, or float.
void gemm(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha, Cell beta,
          const DenseOptions& options = {});

/// The same with a on the given side of b.
inline void gemm(const Queue& queue, const MatrixView& c, Side side, const OpView& a, const OpView& b,
                 Cell alpha, Cell beta, const DenseOptions& options) {
  gemm(queue, c, side == Side::left ? a : b, side == Side::left ? b : a, alpha, beta, options);
}

/// An operand as vendors take it. They have no conjugation without transposition, so that costs a copy.
class VendorOperand {
 public:
  VendorOperand(const Queue& queue, const OpView& a);
  const OpView& view() const { return view_; }

 private:
  std::optional<WorkMatrix> conjugated_;
  OpView view_;
};

inline Index flops_of(Index multiply_adds, Format format) {
  return multiply_adds * (is_complex_format(format) ? 8 : 2);
}

}  // namespace lafem::detail::arch
