#pragma once

#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/precond/setup.hpp>

namespace lafem::detail {

/// A sparse direct solver: M = C (R A C)^-1 R, where R and C equilibrate A and SparseFactors factor the
/// result. The analysis stays for as long as the matrix's pattern, its symmetry and the precision do.
class DirectSetup final : public Setup {
 public:
  DirectSetup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits, const DirectOptions& options)
      : a_(std::move(a)), traits_(traits), options_(options) {}

  /// Whether factors on the host are MUMPS's from the start. Otherwise lafem's own are tried first.
  static bool pivots_on_host(const SurveyedMatrix& a, const DirectOptions& options);

  /// Says, before the first analysis, that an iteration will correct the results. Then less accurate factors
  /// may serve.
  void expect_iteration() { is_iterated_on_ = true; }

  /// Factors nothing. `mixed` takes whichever of single and full should be quicker, or single if only that
  /// can fit.
  const DirectCost& analyse(Precision precision);

  /// Throws ResourceError if the factors of the latest analysis cannot fit.
  void check_memory() const;

  /// It takes vectors in double precision. A factorisation that breaks down is redone in a sturdier way.
  /// Throws ResourceError beforehand if the factors cannot fit.
  Inverse inverse(const LevelPrecisions& precisions) override;

  /// So many iterations with factors in single precision take as long as a factorisation in double would. It
  /// is 0 if the factors are in double precision already, or could not fit then.
  Index iterations_worth_stepping_up() const;

  void refresh() override;
  SetupReport report() const override { return report_; }

  /// Of the latest analysis.
  const DirectCost& cost() const { return cost_; }

 private:
  const Equilibration& equilibration();
  void choose_library();
  void change_to_mumps(Precision precision);
  bool suits_single();
  void analyse_as(const FactorKind& kind);
  double allowed_bytes() const;
  Pivots factor();

  /// After a breakdown it analyses for the first of these that is new: pivoting, for which lafem's own
  /// factors give way to MUMPS; double precision; and MUMPS, which can put a pivot off. Returns false if none
  /// is.
  bool prepare_sturdier_factors();

  std::shared_ptr<SurveyedMatrix> a_;
  MatrixTraits traits_;
  DirectOptions options_;
  std::shared_ptr<SparseFactors> factors_;
  std::string library_note_;
  bool is_iterated_on_ = false;
  bool is_indefinite_ = false;  // in spite of its diagonal
  FactorKind kind_{};
  DirectCost cost_;

  // Of the present values.
  std::optional<Equilibration> equilibration_;
  std::optional<SplitCsr> scaled_;  // between the analysis and the factorisation
  Inverse inverse_;
  SetupReport report_;
};

}  // namespace lafem::detail
