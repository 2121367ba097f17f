#include <lafem/arch/fill_random.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/eigen/eigenproblem.hpp>
#include <lafem/precond/spectrum.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

SharedOperator checked_shapes(const SharedOperator& k, const SharedOperator& m) {
  common_device("eigenpairs", k->context, m->context);
  if (k->rows != k->columns) fail("eigenpairs: the matrix is {} x {}, not square", k->rows, k->columns);
  if (m->rows != k->rows || m->columns != k->rows)
    fail("eigenpairs: the mass matrix is {1} x {2}, but the matrix is {0} x {0}", k->rows, m->rows,
         m->columns);
  return k;
}

void check_hermitian(const ScaledMatrix& a, std::string_view name) {
  if (const FirstIndex& bad = a.working->survey.not_finite; bad.found())
    fail("eigenpairs: {}", row_text(a.id_of(bad.value), fmt::format("of {} holds NaN or Inf", name)));
  if (!a.hermitian)
    fail("eigenpairs: {} is not {}", name, is_complex_format(a.wide) ? "Hermitian" : "symmetric");
}

/// Returns the product with M's entries as they are stored, which suits several vectors at once.
SharedOperator mass_rows(SurveyedMatrix& m) {
  return m.has_entries() ? product_with(m.matrix.stored()) : m.matrix.in(Precision::full);
}

void check_not_negative(const ScaledMatrix& m) {
  SurveyedMatrix& rows = *m.working;
  if (!rows.has_diagonal) return;
  const bool has_negative_diagonal =
      m.scale < 0 ||
      (m.has_entries() && count_signs(rows.matrix.stored(), rows.inverse_diagonal).negative > 0);
  if (has_negative_diagonal) refuse_indefinite_mass("its diagonal has a negative entry");
  if (has_negative_curvature(*mass_rows(rows), rows.inverse_diagonal))
    refuse_indefinite_mass("x^H M x is negative for some x");
}

}  // namespace

void refuse_indefinite_mass(std::string_view sign) {
  fail("eigenpairs: the mass matrix is indefinite, since {}; it must be positive definite or semidefinite",
       sign);
}

Eigenproblem::Eigenproblem(const SharedOperator& k, const SharedOperator& m, const SolveOptions& options)
    : stiffness(System::in_users_order(checked_shapes(k, m), options)),
      row_sizes(k->context, k->rows, stiffness.wide) {
  take_matrices(k, m);
}

bool Eigenproblem::refresh(const SharedOperator& k, const SharedOperator& m, const SolveOptions& options) {
  common_device("refresh", stiffness.context, checked_shapes(k, m)->context);
  if (!on_all(k->context, k->rows == stiffness.size))
    fail("refresh: the eigenproblem has {} rows, and the matrix {}", stiffness.size, k->rows);
  const bool is_kept = stiffness.refresh(k, options);
  if (!is_kept) stiffness = System::in_users_order(k, options);
  take_matrices(k, m);
  return is_kept;
}

void Eigenproblem::take_matrices(const SharedOperator& k, const SharedOperator& m) {
  check_hermitian(stiffness, "the matrix");
  // What M has in the constraint rows does not matter, and a code may have left them unsymmetric.
  const ScaledMatrix mass(m, {.filter = stiffness.filter, .block_size = 1},
                          {std::make_shared<Constraints>(stiffness.constraints()), false});
  check_hermitian(mass, "the mass matrix");
  check_not_negative(mass);
  k_ = k;
  m_ = m;
  k_product_ = stiffness.product(Precision::full);
  m_product_ = mass_rows(*mass.working);
  mass_scale_ = mass.scale;
  has_massless_rows_ = mass.working->survey.zero_diagonal.found();

  const Context& context = stiffness.context;
  const WorkColumns probe(context, stiffness.size, stiffness.wide, 2);
  arch::fill_random(context, probe[0], 1);
  constrain(probe[0]);
  multiply_by_stiffness(row_sizes, probe[0]);
  multiply_by_mass(probe[1], probe[0]);
  typical_value = norm_of(context, row_sizes) / norm_of(context, probe[1]);
  if (!is_finite(typical_value) || typical_value == 0) typical_value = 1;
}

void Eigenproblem::multiply_by_stiffness(const ColumnsView& y, const ColumnsView& x) const {
  k_product_->multiply(stiffness.context, product_of(y, x, 1 / stiffness.scale));
}

void Eigenproblem::multiply_by_mass(const ColumnsView& y, const ColumnsView& x) const {
  m_product_->multiply(stiffness.context, product_of(y, x, 1 / mass_scale_));
  for (int j = 0; j < y.count; ++j) apply_filter(stiffness.context, stiffness.filter, y[j], Form::def);
}

void Eigenproblem::constrain(const ColumnsView& x) const {
  for (int j = 0; j < x.count; ++j) {
    apply_filter(stiffness.context, stiffness.filter, x[j], Form::cor);
    stiffness.constraints().clear(stiffness.context, x[j]);
  }
}

SharedOperator Eigenproblem::shifted(double shift) const { return added(k_, scaled(m_, {-shift, 0})); }

}  // namespace lafem::detail
