#pragma once

#include <lafem/precond/composition.hpp>
#include <lafem/precond/part_operator.hpp>

namespace lafem::detail {

/// What one cycle needs beyond the usual.
struct CycleNeeds {
  bool doubles = false;
  int degree = 0;  ///< of the smoother, unless the options give one
  bool w_cycle = false;
};

/// The parts that a preconditioner of coupled fields is made of, each under a name. They are the operators
/// behind precond::Part. One that is asked for again is refreshed. All is collective.
class InnerParts {
 public:
  /// It takes the options that concern multigrid on any matrix.
  explicit InnerParts(const SolveOptions& options);

  /// One cycle. Both throw Unusable.
  SharedOperator multigrid(const std::string& name, const SplitCsr& a, const CycleNeeds& needs = {});

  /// For a matrix that is near its diagonal, such as a mass matrix: a polynomial, or the diagonal's inverse.
  SharedOperator polynomial(const std::string& name, const SplitCsr& a);

  /// As for a PartOperator, of all parts.
  void widen();
  bool distrust_estimates();

  /// Those of the first cycle that was made.
  std::vector<LevelSummary> levels() const;

 private:
  struct Named {
    std::string name;
    Preconditioner kind;
    std::shared_ptr<PartOperator> part;
  };

  SharedOperator part_for(const std::string& name, const SplitCsr& a, const SolveOptions& options,
                          const PartOperator::Recipe& recipe);

  SolveOptions options_;
  std::vector<Named> parts_;
};

}  // namespace lafem::detail
