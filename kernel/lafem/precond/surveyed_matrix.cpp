#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/precond/jacobi.hpp>
#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {
namespace {

/// A row of the Laplacian has magnitudes that sum to twice its diagonal. Obtuse elements add positive
/// couplings, which in the built-in problems bring that to just over 3.
constexpr double diffusive_row_sum = 3.2;

/// With their indices, so many doubles fill three quarters of a 1 MiB cache.
constexpr Index cached_entries = Index{1} << 16;

/// Squares of entries over this range stay within float's 2^126.
constexpr double float_range = 0x1p60;

/// A matrix-free operator has no Gershgorin bound, and the power method's estimate is too low by less than
/// this.
constexpr double power_method_margin = 1.5;

/// On matrices of meshes, the power method's estimate is too low by up to a tenth.
constexpr double usual_power_margin = 1.15;

arch::RowSurvey survey_of(const RankRows& a, const BlockMatrix& own, const VectorView& inverse_diagonal) {
  arch::RowSurvey all;
  for (const Index* first = a.rows.starts().data();
       const arch::RowSurvey& part :
       all_gather(a.context, arch::survey_rows(own, inverse_diagonal, a.ghost.view())))
    all.add(part, *first++);
  return all;
}

}  // namespace

SurveyedMatrix::SurveyedMatrix(WorkingMatrix a)
    : matrix(std::move(a)),
      context(matrix.stored().context),
      inverse_diagonal(context, matrix.stored().own.rows, matrix.stored().own.format),
      nonzeros(matrix.stored().nonzeros()) {
  take_survey();
}

void SurveyedMatrix::take_survey() {
  largest_ = bound_ = 0;
  if (has_entries()) {
    survey = survey_of(matrix.stored(), matrix.stored().own, inverse_diagonal);
    bound_ = larger(survey.sum_over_diagonal.value(), 1.0);
    return;
  }
  const auto a = matrix.in(Precision::full);
  const CsrStorage diagonal = arch::identity_matrix(context.local(), a->format, a->rows);
  has_diagonal = on_all(context, a->take_diagonal(diagonal.value_view()));
  survey = has_diagonal
               ? survey_of(matrix.stored(), diagonal.in_format(inverse_diagonal.format), inverse_diagonal)
               : arch::RowSurvey{};
  survey.empty = {};
}

bool SurveyedMatrix::is_diffusive() const {
  return has_entries() && !survey.zero_diagonal.found() && !survey.not_positive.found() &&
         !is_complex_format(inverse_diagonal.format) && survey.sum_over_diagonal.value() <= diffusive_row_sum;
}

bool SurveyedMatrix::is_small() const { return nonzeros < cached_entries; }

bool SurveyedMatrix::exceeds_float() const {
  return survey.spread() * survey.sum_over_diagonal.value() > float_range;
}

double SurveyedMatrix::largest_eigenvalue(bool hermitian, Precision precision) {
  if (largest_ == 0) smoother(hermitian, precision, 1, 1);
  return largest_;
}

bool SurveyedMatrix::distrust_estimate() {
  const double estimate = std::exchange(largest_, bound_);
  return estimate > 0 && estimate < bound_;
}

Chebyshev SurveyedMatrix::smoother(bool hermitian, Precision precision, double ratio, int degree) {
  const Format wide = inverse_diagonal.format;
  const Format vectors = vectors_in(precision, wide);
  const WorkVector weights =
      vectors == wide ? inverse_diagonal : WorkVector(context, inverse_diagonal.size, vectors);
  arch::copy(context, weights, inverse_diagonal);
  const std::shared_ptr<const Operator> a = matrix.in(precision);
  const auto radius = [&] { return spectral_radius(*a, *make_jacobi(context, weights, vectors, false)); };
  if (bound_ == 0) bound_ = power_method_margin * radius();
  if (largest_ == 0 && hermitian) largest_ = detail::largest_eigenvalue(*a, weights, bound_);
  // Gershgorin's bound is sharp for diffusion, and up to three times too high for other elements.
  if (largest_ == 0)
    largest_ = has_entries() && !is_diffusive() ? smaller(bound_, usual_power_margin * radius()) : bound_;
  return {a, weights, largest_, ratio, degree};
}

}  // namespace lafem::detail
