// Products and solves with a triangular matrix, of which only the stored triangle is used. The output c may
// be the very same as b, and lies apart otherwise. 16-bit inputs are computed in float, and c has their
// format, rounded once, or float. A zero alpha leaves t and b unread.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>

namespace lafem::detail::arch {

void check_triangular(const char* operation, const MatrixView& c, const Triangle& t, const MatrixView& b);

/// c = alpha t b, or alpha b t.
void trmm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b, Cell alpha,
          const DenseOptions& options = {});

/// c = alpha t^-1 b, or alpha b t^-1.
void trsm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b, Cell alpha,
          const DenseOptions& options = {});

}  // namespace lafem::detail::arch
