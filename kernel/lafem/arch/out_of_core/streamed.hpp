// gemm, trmm and trsm on host matrices, within a budget of device memory. The rules are those of the
// operations in arch/dense. Each returns when the result is on the host.
#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/out_of_core/conveyor.hpp>

namespace lafem::detail {

struct StreamedJob {
  Device& device;
  Conveyor& conveyor;
  Index budget;
  DenseOptions options;
};

// Each returns the device memory that it took.

Index streamed_gemm(const StreamedJob& job, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                    Cell beta);
Index streamed_trmm(const StreamedJob& job, const MatrixView& c, const Triangle& t, const MatrixView& b,
                    Cell alpha);
Index streamed_trsm(const StreamedJob& job, const MatrixView& c, const Triangle& t, const MatrixView& b,
                    Cell alpha);

}  // namespace lafem::detail
