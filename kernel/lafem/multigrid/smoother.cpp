#include <lafem/arch/axpby.hpp>
#include <lafem/multigrid/smoother.hpp>

#include <map>

namespace lafem::detail {
namespace {

class ChebyshevSmoother final : public Smoother {
 public:
  explicit ChebyshevSmoother(const Chebyshev& steps)
      : Smoother(steps.a, steps.inverse_diagonal.format), steps_(steps) {}

  /// Each product moves the iterate to the other vector. The first step needs none, so there is an odd
  /// number.
  void smooth_around(const Queue& queue, const CoarseCorrection& coarse, const ColumnsView& z,
                     const ColumnsView& spare, const ColumnsView& b, Cell* dot) const override {
    ColumnsView x = spare;
    ColumnsView other = z;
    steps_.smooth(queue, x, other, b, true);
    coarse.correct(queue, x, other, b);
    steps_.smooth(queue, x, other, b, false, dot);
  }

 private:
  Chebyshev steps_;
};

class BlockChebyshevSmoother final : public Smoother {
 public:
  BlockChebyshevSmoother(std::shared_ptr<const Operator> matrix, std::shared_ptr<const Operator> m,
                         Format vectors, std::vector<ChebyshevStep> steps)
      : Smoother(std::move(matrix), vectors), m_(std::move(m)), steps_(std::move(steps)) {}

  void smooth_around(const Queue& queue, const CoarseCorrection& coarse, const ColumnsView& z,
                     const ColumnsView& spare, const ColumnsView& b, Cell* dot) const override {
    smooth(queue, z, spare, b, true);
    coarse.correct(queue, z, spare, b);
    smooth(queue, z, spare, b, false);
    take_dot(queue, Product{z, b}.with_dot(dot, b));
  }

  void reserve(int count) override {
    if (steps_.size() > 1) changes_.try_emplace(count, a->context, a->rows, format, count);
  }

 private:
  void smooth(const Queue& queue, const ColumnsView& x, const ColumnsView& spare, const ColumnsView& b,
              bool from_zero) const {
    for (const auto& [gain, momentum] : steps_) {
      if (!from_zero) a->multiply(queue, product_of(spare, x, -1, b.data, 1));
      const ColumnsView& residual = from_zero ? b : spare;
      const double kept = std::exchange(from_zero, false) ? 0 : 1;
      if (steps_.size() == 1) return m_->multiply(queue, product_of(x, residual, gain, x.data, kept));
      const ColumnsView change = changes_.at(x.count);
      m_->multiply(queue, product_of(change, residual, gain, change.data, momentum));
      for (int j = 0; j < x.count; ++j) arch::axpby(queue, x[j], change[j], Factor::of(1), Factor::of(kept));
    }
  }

  std::shared_ptr<const Operator> m_;
  std::vector<ChebyshevStep> steps_;
  std::map<int, WorkColumns> changes_;
};

class RichardsonSmoother final : public Smoother {
 public:
  RichardsonSmoother(std::shared_ptr<const Operator> matrix, Inverse m, double damping, int steps)
      : Smoother(std::move(matrix), m->format), m_(std::move(m)), damping_(damping), steps_(steps) {}

  void smooth_around(const Queue& queue, const CoarseCorrection& coarse, const ColumnsView& z,
                     const ColumnsView& spare, const ColumnsView& b, Cell* dot) const override {
    const ColumnsView change = changes_.at(z.count);
    for (int step = 0; step < 2 * steps_; ++step) {
      if (step == steps_) coarse.correct(queue, z, spare, b);
      if (step > 0) a->multiply(queue, product_of(spare, z, -1, b.data, 1));
      m_->apply(queue, change, step > 0 ? spare : b);
      for (int j = 0; j < z.count; ++j)
        arch::axpby(queue, z[j], change[j], Factor::of(damping_), Factor::of(step > 0 ? 1 : 0));
    }
    take_dot(queue, Product{z, b}.with_dot(dot, b));
  }

  void reserve(int count) override {
    m_->reserve(count);
    changes_.try_emplace(count, a->context, a->rows, format, count);
  }

  bool can_record() const override { return a->can_record() && m_->can_record(); }

 private:
  Inverse m_;
  double damping_;
  int steps_;
  std::map<int, WorkColumns> changes_;
};

}  // namespace

std::shared_ptr<Smoother> chebyshev_smoother(const Chebyshev& steps) {
  return std::make_shared<ChebyshevSmoother>(steps);
}

std::shared_ptr<Smoother> chebyshev_smoother(std::shared_ptr<const Operator> a,
                                             std::shared_ptr<const Operator> m, Format vectors,
                                             double largest, double ratio, int degree) {
  std::vector<ChebyshevStep> steps;
  steps.reserve(degree);
  for (int step = 0; step < degree; ++step) steps.emplace_back(largest, ratio, step);
  return std::make_shared<BlockChebyshevSmoother>(std::move(a), std::move(m), vectors, std::move(steps));
}

std::shared_ptr<Smoother> richardson_smoother(std::shared_ptr<const Operator> a, Inverse m, double damping,
                                              int steps) {
  return std::make_shared<RichardsonSmoother>(std::move(a), std::move(m), damping, steps);
}

}  // namespace lafem::detail
