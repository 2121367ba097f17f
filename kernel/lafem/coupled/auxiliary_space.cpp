#include <lafem/coupled/auxiliary_space.hpp>
#include <lafem/coupled/inner_parts.hpp>
#include <lafem/coupled/vertex_spaces.hpp>
#include <lafem/multigrid/smoother.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lafem::detail {
namespace {

/// Adds the sum of P N^-1 P^T r to x, with one cycle for all of a space's prolongations.
class VertexCorrection {
 public:
  VertexCorrection(const VertexSpace& space, SharedOperator cycle)
      : cycle_(std::move(cycle)),
        loads_(cycle_->context, cycle_->rows, cycle_->format, static_cast<int>(space.prolongations.size())),
        solutions_(cycle_->context, cycle_->rows, cycle_->format, loads_.count) {
    for (const SplitCsr& p : space.prolongations) {
      prolongations_.push_back(WorkingMatrix(p, true).in(Precision::full));
      restrictions_.push_back(WorkingMatrix(transpose(p, false), true).in(Precision::full));
    }
  }

  void add(const Queue& queue, const VectorView& x, const VectorView& r) const {
    for (int k = 0; k < loads_.count; ++k) restrictions_[k]->multiply(queue, {loads_[k], r});
    cycle_->multiply(queue, product_of(solutions_, loads_));
    for (int k = 0; k < loads_.count; ++k)
      prolongations_[k]->multiply(queue, Product::update(x, solutions_[k], Factor::of(1), Factor::of(1)));
  }

  bool can_record() const { return cycle_->can_record(); }

 private:
  SharedOperator cycle_;
  Operands prolongations_;
  Operands restrictions_;
  WorkColumns loads_;
  WorkColumns solutions_;
};

/// Smoothing on the edges, around the sum of the corrections. The edges' vectors stay in double precision:
/// where the mass term is small, a gradient in them is many times as large as what the curl has to see.
class AuxiliarySpaceCycle final : public ApproximateInverse, CoarseCorrection {
 public:
  AuxiliarySpaceCycle(std::shared_ptr<Smoother> smoother, std::vector<VertexCorrection> corrections)
      : ApproximateInverse(smoother->a->context, smoother->a->rows, smoother->format),
        smoother_(std::move(smoother)),
        corrections_(std::move(corrections)) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) smoother_->smooth_around(queue, *this, z[j], spare_, r[j], dot);
  }

  bool can_record() const override {
    return smoother_->can_record() && std::ranges::all_of(corrections_, &VertexCorrection::can_record);
  }

 private:
  void correct(const Queue& queue, const ColumnsView& x, const ColumnsView& spare,
               const ColumnsView& b) const override {
    smoother_->a->multiply(queue, Product::residual(spare, x, b));
    for (const VertexCorrection& correction : corrections_) correction.add(queue, x, spare);
  }

  std::shared_ptr<Smoother> smoother_;
  std::vector<VertexCorrection> corrections_;
  WorkVector spare_{context, size, format};
};

class AuxiliarySpaceSetup final : public Setup {
 public:
  AuxiliarySpaceSetup(const ScaledMatrix& a, const SolveOptions& options)
      : a_(a), mesh_(a, options), parts_(options) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    require_diagonal(*a_.working);
    if (precisions.usual == Precision::full) parts_.widen();
    // The gradients' rows at a boundary have the size of the curl's, and the others that of the mass term. In
    // float, the rounding of the first would make the matrix indefinite.
    if (corrections_.empty())
      corrections_ = {correction("vector fields", mesh_.vector_fields(a_), {false, 0}),
                      correction("gradients", mesh_.gradients(a_), {true, a_.hermitian ? 0 : 2})};
    return std::make_shared<AuxiliarySpaceCycle>(chebyshev_smoother(smoothing_steps()), corrections_);
  }

  void refresh() override { corrections_.clear(); }
  bool distrust_estimates() override {
    const bool has_changed = parts_.distrust_estimates();
    return a_.working->distrust_estimate() || has_changed;
  }
  SetupReport report() const override { return {parts_.levels()}; }

 private:
  VertexCorrection correction(const char* name, const VertexSpace& space, const InnerParts::Needs& needs) {
    a_.announce(fmt::format("setting up the {} on {} vertices", name, space.matrix.rows.total()));
    return {space, parts_.multigrid(fmt::format("the matrix of the {}", name), space.matrix, needs)};
  }

  /// Complex systems have conductors beside air. Further steps of smoothing, here and for the gradients, then
  /// save a third of the iterations.
  Chebyshev smoothing_steps() const {
    SurveyedMatrix& a = *a_.working;
    const int degree = a_.hermitian ? 1 : 3;
    return a.smoother(a_.hermitian, Precision::full, smoothing_ratio(degree), degree);
  }

  const ScaledMatrix& a_;
  EdgeMesh mesh_;
  InnerParts parts_;
  std::vector<VertexCorrection> corrections_;  // for the present values
};

}  // namespace

std::unique_ptr<Setup> make_auxiliary_space_setup(const ScaledMatrix& a, const SolveOptions& options) {
  return std::make_unique<AuxiliarySpaceSetup>(a, options);
}

}  // namespace lafem::detail
