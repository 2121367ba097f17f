#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/triangular.hpp>
#include <lafem/arch/engine/run_on_matrices.hpp>
#include <lafem/container/any_matrix.hpp>
#include <lafem/runtime/scalar.hpp>

namespace lafem::detail {

void copy_matrix(const AnyMatrix& y, const AnyMatrix& x) {
  Device& target = *device_of(y.context);
  Device& source = *device_of(x.context);
  if (&target == &source) return arch::copy(target, y.view, x.view);

  check_entrywise("copy", y.view, x.view);
  if (x.view.format != y.view.format) {
    const WorkMatrix crossed(target, x.view.rows, x.view.columns, x.view.format);
    copy_matrix({y.context, crossed}, x);
    return arch::copy(target, y.view, crossed);
  }
  cross(target, source, [&](Device& copier) { arch::copy(copier, y.view, x.view); });
}

void gemm(const AnyMatrix& c, const AnyMatrix& a, Op op_a, const AnyMatrix& b, Op op_b,
          std::complex<double> alpha, std::complex<double> beta, const DenseOptions& options) {
  arch::gemm(common_device("gemm", c.context, a.context, b.context), c.view, {a.view, op_a}, {b.view, op_b},
             to_cell(alpha), to_cell(beta), options);
}

void trmm(const AnyMatrix& c, const AnyMatrix& t, const AnyMatrix& b, TriangleModes modes,
          std::complex<double> alpha, const DenseOptions& options) {
  arch::trmm(common_device("trmm", c.context, t.context, b.context), c.view, Triangle::of(t.view, modes),
             b.view, to_cell(alpha), options);
}

void trsm(const AnyMatrix& c, const AnyMatrix& t, const AnyMatrix& b, TriangleModes modes,
          std::complex<double> alpha, const DenseOptions& options) {
  arch::trsm(common_device("trsm", c.context, t.context, b.context), c.view, Triangle::of(t.view, modes),
             b.view, to_cell(alpha), options);
}

}  // namespace lafem::detail
