#pragma once

#include <lafem/arch/sparse/csr_diagonal.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/solver/cg.hpp>
#include <lafem/solver/result.hpp>

#include <memory>
#include <optional>

namespace lafem::detail {

/// What stands behind Solver<T>. It picks the method, and runs it on corrections inside a loop that
/// recomputes the true residual, which alone can report success.
class Driver {
 public:
  Driver(const CsrStorage& matrix, SolveOptions options);

  const Context& context() const { return matrix_.context; }
  const SolveOptions& options() const { return options_; }

  SolveResult solve(const VectorView& x, const VectorView& b);

 private:
  Device& device() const { return *device_of(matrix_.context); }
  std::optional<WorkVector> set_up_preconditioner();

  void converge(const VectorView& x, const VectorView& b, SolveResult& result);
  bool find_not_finite_input(const VectorView& x, const VectorView& b, SolveResult& result) const;
  bool find_unusable_row(SolveResult& result) const;
  double true_residual(const VectorView& x, const VectorView& b, double b_norm);
  arch::CgStop correct(const VectorView& x, double residual_norm, double b_norm, double aim,
                       SolveResult& result);
  std::string likely_cause(const VectorView& b);

  CsrStorage matrix_;
  SolveOptions options_;
  SolveResult blank_;  // the choices made, and the set-up time
  arch::RowSurvey survey_;
  bool hermitian_ = true;
  double rounding_ = 0;  // about the rounding error of A x, over |x|
  WorkVector spare_;
  std::unique_ptr<Cg> cg_;
};

}  // namespace lafem::detail
