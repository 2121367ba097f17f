#pragma once

#include <lafem/arch/cg_state.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/sparse/sell.hpp>
#include <lafem/solver/iteration.hpp>

#include <optional>

namespace lafem::detail {

/// The conjugate gradient method in double precision, with a diagonal preconditioner or none. An iteration
/// is three passes over memory, and nothing in it waits.
class Cg {
 public:
  Cg(CsrStorage matrix, std::optional<WorkVector> inverse_diagonal);
  Cg(const Cg&) = delete;
  Cg& operator=(const Cg&) = delete;
  ~Cg() = default;

  /// Holds the right-hand side before solve(), best scaled to a norm near 1, and is used up by it.
  const VectorView& residual() const { return r_; }
  const VectorView& solution() const { return x_; }

  /// Iterates from zero until one of the goal's bounds is met.
  arch::CgState solve(const arch::CgState& goal, const std::function<void(const arch::CgState&)>& watch);

 private:
  Queue queue() const { return {*device_of(matrix_.context), &state_->stop}; }
  void iterate() const;
  void update(const Factor& alpha, const Factor& beta) const;

  CsrStorage matrix_;
  Sell sell_;
  std::optional<WorkVector> inverse_diagonal_;
  WorkVector x_;
  WorkVector r_;
  WorkVector p_;
  WorkVector q_;
  Iteration<arch::CgState> iteration_;
  arch::CgState* state_;
  Cell* next_rho_;
  Graph graph_;
};

}  // namespace lafem::detail
