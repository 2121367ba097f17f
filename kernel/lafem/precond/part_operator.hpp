#pragma once

#include <lafem/global/split_algebra.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/precond/scaled_matrix.hpp>

namespace lafem::detail {

/// What stands behind a precond::Part: a matrix, the Setup for it, and the preconditioners that this has
/// handed out. Copies and combinations hold it as a constant, so its state is mutable. All is collective.
class PartOperator final : public DerivedOperator {
 public:
  struct Recipe {
    std::function<std::unique_ptr<Setup>(const ScaledMatrix& a, const SolveOptions& options)> make_setup;
    bool analyses_only = false;  ///< at first, for a direct solver
    bool has_own_coarse_solver = false;
    bool has_own_parts = false;  ///< of the user's, about whose symmetry nothing is known
  };

  static std::shared_ptr<PartOperator> make(const std::shared_ptr<const Operator>& a, SolveOptions options,
                                            Preconditioner kind, Recipe recipe);

  /// Makes a part of a kind that has no parts of its own.
  static std::shared_ptr<PartOperator> with_one_level(const std::shared_ptr<const Operator>& a,
                                                      const SolveOptions& options, Preconditioner kind,
                                                      bool analyses_only = false);

  PartOperator(const Operator& a, SolveOptions options, Recipe recipe);

  void refresh(const std::shared_ptr<const Operator>& a) const;
  bool is_made_from(const Operator& a) const { return source_.lock().get() == &a; }
  Preconditioner kind() const { return options_.preconditioner; }

  /// Remedies for a Solver that fails with this part. Each returns whether it has changed anything.
  bool widen() const;
  bool distrust_estimates() const;

  /// Whether vectors in single precision lose nothing in it, and need no conversion.
  bool suits_single() const;

  /// Null pivots are named by the user's ids.
  const SetupReport& report() const { return report_; }
  const Setup& setup() const;

  /// Counts each change of any part. A graph that was recorded before may point to arrays that are gone.
  static Index changes();

  bool takes(Format /*vectors*/) const override { return true; }
  bool can_record() const override;
  void multiply(const Queue& queue, const Product& product) const override;
  std::optional<SplitCsr> derive_entries() const override;

 private:
  void take_matrix(const std::shared_ptr<const Operator>& a) const;
  void set_up() const;
  Precision precision_for(Format vectors) const;
  ApproximateInverse& inverse_for(Format vectors) const;
  bool applies_directly(const Product& product) const;
  void form(const Queue& queue, const Product& product, bool adjoint) const override;

  SolveOptions options_;
  Recipe recipe_;
  mutable std::weak_ptr<const Operator> source_;
  mutable std::unique_ptr<ScaledMatrix> matrix_;
  mutable std::unique_ptr<Setup> setup_;
  mutable std::map<Precision, Inverse> inverses_;  // empty unless the latest set-up succeeded
  mutable bool is_widened_ = false;
  mutable SetupReport report_;
};

/// The parts among an operator and all that it is made of.
std::vector<const PartOperator*> parts_in(const Operator& a);

}  // namespace lafem::detail
