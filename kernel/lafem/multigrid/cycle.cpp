#include <lafem/arch/axpy.hpp>
#include <lafem/multigrid/cycle.hpp>
#include <lafem/precond/adapters.hpp>

#include <map>

namespace lafem::detail {
namespace {

class Level final : public ApproximateInverse, CoarseCorrection {
 public:
  Level(LevelOperators operators, const Inverse& below)
      : ApproximateInverse(below->context, operators.smoother->a->rows, operators.smoother->format),
        operators_(std::move(operators)),
        below_(for_vectors(below, format)) {
    reserve(1);
  }

  void reserve(int count) override {
    below_->reserve(count);
    operators_.smoother->reserve(count);
    if (!room_.contains(count))
      room_.emplace(count, Room{{context, size, format, count},
                                {context, below_->size, format, count},
                                {context, below_->size, format, count}});
  }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& b, Cell* dot) const override {
    operators_.smoother->smooth_around(queue, *this, z, room_.at(z.count).spare, b, dot);
  }

  bool can_record() const override {
    const auto& [smoother, restriction, prolongation] = operators_;
    return smoother->can_record() && restriction->can_record() && prolongation->can_record() &&
           below_->can_record();
  }

 private:
  /// x += P M R (b - A x), where M visits the level below.
  void correct(const Queue& queue, const ColumnsView& x, const ColumnsView& spare,
               const ColumnsView& b) const override {
    const auto& [smoother, restriction, prolongation] = operators_;
    const Room& room = room_.at(x.count);
    smoother->a->multiply(queue, product_of(spare, x, -1, b.data, 1));
    restriction->multiply(queue, product_of(room.coarse_b, spare));
    below_->apply(queue, room.coarse_x, room.coarse_b);
    prolongation->multiply(queue, product_of(x, room.coarse_x, 1, x.data, 1));
  }

  struct Room {
    WorkColumns spare;
    WorkColumns coarse_b;
    WorkColumns coarse_x;
  };

  LevelOperators operators_;
  Inverse below_;
  std::map<int, Room> room_;
};

/// One visit of a level, and a second for what that leaves.
class Twice final : public ApproximateInverse {
 public:
  Twice(std::shared_ptr<const Operator> a, Inverse first, Inverse second)
      : ApproximateInverse(first->context, first->size, first->format),
        a_(std::move(a)),
        first_(std::move(first)),
        second_(std::move(second)) {
    reserve(1);
  }

  void reserve(int count) override {
    first_->reserve(count);
    if (second_ != first_) second_->reserve(count);
    room_.try_emplace(count, context, size, format, 2 * count);
  }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& b, Cell* dot) const override {
    const ColumnsView left(room_.at(z.count)[0], z.count);
    const ColumnsView correction(room_.at(z.count)[z.count], z.count);
    first_->apply(queue, z, b);
    a_->multiply(queue, product_of(left, z, -1, b.data, 1));
    second_->apply(queue, correction, left);
    for (int j = 0; j < z.count; ++j) run<arch::Axpy>(queue, Factor::of(1), correction[j], z[j]);
    sum_dot(queue, dot, b, z);
  }

  bool can_record() const override { return first_->can_record(); }

 private:
  std::shared_ptr<const Operator> a_;
  Inverse first_;
  Inverse second_;
  std::map<int, WorkColumns> room_;
};

}  // namespace

Visit add_finer_level(const LevelOperators& operators, const Visit& coarser, Cycle cycle) {
  const bool visits_twice = cycle != Cycle::v && coarser.matrix != nullptr;
  const Inverse below = visits_twice
                            ? std::make_shared<Twice>(coarser.matrix, coarser.cycle,
                                                      cycle == Cycle::w ? coarser.cycle : coarser.v_cycle)
                            : coarser.cycle;
  const Inverse level = std::make_shared<Level>(operators, below);
  return {level, cycle == Cycle::f ? std::make_shared<Level>(operators, coarser.v_cycle) : level,
          operators.smoother->a};
}

}  // namespace lafem::detail
