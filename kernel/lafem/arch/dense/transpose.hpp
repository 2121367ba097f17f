#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/queue.hpp>

namespace lafem::detail {

namespace generic {
void transpose(const MatrixView& y, const MatrixView& x, bool conjugated);
}
namespace cuda {
void transpose(const Queue& queue, const MatrixView& y, const MatrixView& x, bool conjugated);
}

namespace arch {
/// y = op(x), in one format. The two may be the very same, and must otherwise lie apart.
void apply_op(const Queue& queue, const MatrixView& y, const OpView& x);
}  // namespace arch

}  // namespace lafem::detail
