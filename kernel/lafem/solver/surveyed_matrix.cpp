#include <lafem/arch/copy.hpp>
#include <lafem/solver/surveyed_matrix.hpp>

namespace lafem::detail {
namespace {

arch::RowSurvey survey_of(const SplitCsr& a, const VectorView& inverse_diagonal) {
  arch::RowSurvey all;
  for (const Index* first = a.rows.starts().data();
       const arch::RowSurvey& part :
       all_gather(a.context, arch::survey_rows(a.own, inverse_diagonal, a.ghost.view())))
    all.add(part, *first++);
  return all;
}

}  // namespace

SurveyedMatrix::SurveyedMatrix(SplitCsr a, bool may_stay_csr)
    : matrix(std::move(a), may_stay_csr),
      inverse_diagonal(matrix.csr().context, matrix.csr().rows, matrix.csr().format),
      survey(survey_of(matrix.split(), inverse_diagonal)),
      nonzeros(matrix.split().nonzeros()) {}

void SurveyedMatrix::set_values(SplitCsr a) {
  matrix.set_values(std::move(a));
  survey = survey_of(matrix.split(), inverse_diagonal);
  largest_ = 0;
}

double SurveyedMatrix::largest_eigenvalue(bool hermitian, Precision precision) {
  if (largest_ == 0) smoother(hermitian, precision, 1, 1);
  return largest_;
}

bool SurveyedMatrix::distrust_estimate() {
  const double estimate = std::exchange(largest_, bound());
  return estimate > 0 && estimate < bound();
}

Chebyshev SurveyedMatrix::smoother(bool hermitian, Precision precision, double ratio, int degree) {
  const CsrStorage& a = matrix.csr();
  const Format wide = inverse_diagonal.format;
  const Format vectors = compute_format(values_in(precision, wide));
  const WorkVector weights = vectors == wide ? inverse_diagonal : WorkVector(a.context, a.rows, vectors);
  arch::copy(a.context, weights, inverse_diagonal);
  if (largest_ == 0)
    largest_ = hermitian ? detail::largest_eigenvalue(*matrix.in(precision), weights, bound()) : bound();
  return {matrix.in(precision), weights, largest_, ratio, degree};
}

}  // namespace lafem::detail
