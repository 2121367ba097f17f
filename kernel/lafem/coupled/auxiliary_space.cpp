#include <lafem/coupled/auxiliary_space.hpp>
#include <lafem/coupled/inner_parts.hpp>
#include <lafem/coupled/vertex_spaces.hpp>
#include <lafem/multigrid/smoother.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

struct VertexCycle {
  std::shared_ptr<const VertexSpace> space;
  SharedOperator cycle;
};

/// Smoothing on the edges, around the sum of the corrections. The edges' vectors stay in double precision:
/// where the mass term is small, a gradient in them is many times as large as what the curl has to see.
class AuxiliarySpaceCycle final : public ApproximateInverse, CoarseCorrection {
 public:
  AuxiliarySpaceCycle(std::shared_ptr<Smoother> smoother, std::vector<VertexCycle> below)
      : ApproximateInverse(smoother->a->context, smoother->a->rows, smoother->format),
        smoother_(std::move(smoother)),
        below_(std::move(below)) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) smoother_->smooth_around(queue, *this, z[j], spare_, r[j], dot);
  }

  bool can_record() const override {
    return smoother_->can_record() &&
           std::ranges::all_of(below_, [](const VertexCycle& each) { return each.cycle->can_record(); });
  }

 private:
  void correct(const Queue& queue, const ColumnsView& x, const ColumnsView& spare,
               const ColumnsView& b) const override {
    smoother_->a->multiply(queue, Product::residual(spare, x, b));
    for (const auto& [space, cycle] : below_) space->correct(queue, *cycle, x, spare);
  }

  std::shared_ptr<Smoother> smoother_;
  std::vector<VertexCycle> below_;
  WorkVector spare_{context, size, format};
};

/// Complex systems have conductors beside air. Further steps of smoothing, on the edges and for the
/// gradients, then save a third of the iterations.
class AuxiliarySpaceSetup final : public Setup {
 public:
  AuxiliarySpaceSetup(const ScaledMatrix& a, const SolveOptions& options)
      : a_(a), mesh_(a, options), parts_(options) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    require_diagonal(*a_.working);
    if (precisions.usual == Precision::full) parts_.widen();
    if (cycles_.empty()) cycles_ = {cycle_of_fields(), cycle_of_gradients()};
    const int degree = a_.hermitian ? 1 : 3;
    const Chebyshev steps =
        a_.working->smoother(a_.hermitian, Precision::full, smoothing_ratio(degree), degree);
    return std::make_shared<AuxiliarySpaceCycle>(chebyshev_smoother(steps), cycles_);
  }

  void refresh() override { cycles_.clear(); }

  bool distrust_estimates() override {
    const bool has_changed = parts_.distrust_estimates();
    return a_.working->distrust_estimate() || has_changed;
  }

  SetupReport report() const override { return {parts_.levels()}; }

 private:
  VertexCycle cycle_of_fields() {
    a_.announce("setting up the vector fields on the vertices");
    SurveyedMatrix weighted = mesh_.weighted_by_tangents();
    return {fields_, parts_.multigrid("the matrix of the vector fields", fields_->matrix_for(weighted))};
  }

  /// Their rows at a boundary have the size of the curl's, and the others that of the mass term. In float,
  /// the rounding of the first would make the matrix indefinite.
  VertexCycle cycle_of_gradients() {
    a_.announce("setting up the gradients");
    return {gradients_, parts_.multigrid("the matrix of the gradients", gradients_->matrix_for(*a_.working),
                                         {.doubles = true, .degree = a_.hermitian ? 0 : 2})};
  }

  const ScaledMatrix& a_;
  EdgeMesh mesh_;
  std::shared_ptr<VertexSpace> fields_ = mesh_.vector_fields();
  std::shared_ptr<VertexSpace> gradients_ = mesh_.gradients();
  InnerParts parts_;
  std::vector<VertexCycle> cycles_;  // for the present values
};

}  // namespace

std::unique_ptr<Setup> make_auxiliary_space_setup(const ScaledMatrix& a, const SolveOptions& options) {
  return std::make_unique<AuxiliarySpaceSetup>(a, options);
}

}  // namespace lafem::detail
