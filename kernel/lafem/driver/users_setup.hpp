#pragma once

#include <lafem/driver/system.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/part_operator.hpp>

#include <algorithm>

namespace lafem::detail {

/// The same preconditioner, which leaves the prescribed unknowns as they are.
class OnEquations final : public ApproximateInverse {
 public:
  OnEquations(Inverse m, Constraints constraints)
      : ApproximateInverse(m->context, m->size, m->format),
        m_(std::move(m)),
        constraints_(std::move(constraints)) {}

  /// r is zero in those rows, so the sum <r, z> stands.
  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    m_->apply(queue, z, r, dot);
    for (int j = 0; j < z.count; ++j) constraints_.clear(queue, z[j]);
  }

  void reserve(int count) override { m_->reserve(count); }
  bool can_record() const override { return m_->can_record(); }

 private:
  Inverse m_;
  Constraints constraints_;
};

/// The user's preconditioner M, which is about A^-1, made to fit the scaled and reduced matrix.
class UsersSetup final : public Setup {
 public:
  UsersSetup(const System& system, std::shared_ptr<const Operator> m) : system_(system), m_(std::move(m)) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    const Inverse m =
        users_inverse(m_, (is_turned_ ? -1 : 1) / system_.scale, system_.vectors(precisions.usual));
    return system_.constraints().any() ? std::make_shared<OnEquations>(m, system_.constraints()) : m;
  }

  bool distrust_estimates() override { return for_each_part(&PartOperator::distrust_estimates); }

  /// Has each narrow part work in double precision. Returns whether there was one.
  bool widen_parts() const { return for_each_part(&PartOperator::widen); }

  /// For a matrix with a negative diagonal, M may be about -A^-1, since that is definite. Returns whether
  /// this was still to be tried.
  bool turn_sign() { return system_.scale < 0 && !std::exchange(is_turned_, true); }

 private:
  bool for_each_part(bool (PartOperator::*remedy)() const) const {
    return std::ranges::count_if(parts_in(*m_), [&](const PartOperator* part) { return (part->*remedy)(); }) >
           0;
  }

  const System& system_;
  std::shared_ptr<const Operator> m_;
  bool is_turned_ = false;
};

}  // namespace lafem::detail
