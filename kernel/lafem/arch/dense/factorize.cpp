#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/factorize.hpp>
#include <lafem/arch/dense/gemm.hpp>
#include <lafem/arch/dense/pack_triangle.hpp>
#include <lafem/arch/dense/triangular.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {
namespace {

WorkMatrix square_room(const char* operation, Device& device, const MatrixView& a) {
  if (a.rows != a.columns) fail("{}: the matrix is {} x {}, not square", operation, a.rows, a.columns);
  return {device, a.rows, a.columns, a.format};
}

}  // namespace

Factors::Factors(const Context& context, const MatrixView& a, std::optional<Uplo> triangle)
    : context_(context),
      triangle_(triangle),
      matrix_(square_room(name(), *device_of(context), a)),
      swaps_(context, triangle ? 0 : a.rows, sizeof(Index)),
      report_(context, 1, sizeof(PivotReport)) {
  Device& device = *device_of(context);
  auto* const report = report_.as<PivotReport>();
  const PivotReport blank;
  device.copy(report, &blank, sizeof blank);
  if (a.rows == 0) return;
  const Activity activity(device, triangle ? "cholesky" : "lu");

  if (triangle) {
    const Range all{0, a.rows};
    pack_triangle(device, matrix_, a, {a, Side::left, *triangle, Diag::non_unit}, all, all);
    DenseVendor::of(device).cholesky(device, matrix_, *triangle, &report->vendor_info);
    // cuSOLVER works in the other half.
    pack_triangle(device, matrix_, matrix_, {matrix_, Side::left, *triangle, Diag::non_unit}, all, all);
  } else {
    copy(device, matrix_, a);
    DenseVendor::of(device).lu(device, matrix_, swaps_.data(), &report->vendor_info);
  }
  with_arithmetic_type(a.format, [&]<class T>(T) {
    for_each(device, a.rows,
             CheckPivot<T>{matrix_, triangle.has_value(), triangle.value_or(Uplo::lower), report});
  });
  device.count({1, flops_of(a.size() * a.rows, a.format) / (triangle ? 6 : 3), 2 * a.bytes()});
}

void Factors::check() const {
  PivotReport report;
  device_of(context_)->copy_and_wait(&report, report_.data(), sizeof report);
  if (report.first() < 0) return;
  throw PivotError(
      fmt::format(
          "{}: the {} x {} matrix is {}: pivot {} (counting from 0) is {}, lost in rounding, or not finite",
          name(), matrix_.rows, matrix_.rows, triangle_ ? "not positive definite" : "singular",
          report.first(), triangle_ ? "not positive" : "zero"),
      report.first());
}

void Factors::solve(const MatrixView& b, Op op) const {
  if (b.rows != matrix_.rows) {
    fail("{} solve: the matrix is {} x {}, but the right-hand sides are {} x {}", name(), matrix_.rows,
         matrix_.rows, b.rows, b.columns);
  }
  if (overlap(b, matrix_)) fail("{} solve: the right-hand sides overlap the factors", name());
  if (b.size() == 0) return;
  Device& device = *device_of(context_);
  const Activity activity(device, triangle_ ? "cholesky_solve" : "lu_solve");

  if (triangle_) {  // L L^H or U^H U
    const bool lower = *triangle_ == Uplo::lower;
    for (const bool adjoint : {!lower, lower}) {
      trsm(device, b,
           {{matrix_, adjoint ? Op::conjugate_transpose : Op::none}, Side::left, *triangle_, Diag::non_unit},
           b, one);
    }
  } else {
    DenseVendor::of(device).lu_solve(device, b, VendorOperand(device, {matrix_, op}).view(), swaps_.data());
    device.count({1, flops_of(b.size() * b.rows, b.format), matrix_.bytes() + 2 * b.bytes()});
  }
}

}  // namespace lafem::detail::arch
