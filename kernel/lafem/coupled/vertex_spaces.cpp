#include <lafem/arch/coupled/edge_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/coupled/field_block.hpp>
#include <lafem/coupled/vertex_spaces.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// Each P_d^T A P_d lacks the derivatives along d, so in space their sum is twice the Laplacian, and has the
/// mass term three times. In the plane it is the Laplacian once, with the mass term twice.
double share_of_each_component(int dimensions) { return 1 / (dimensions - 0.5); }

SplitCsr gradient_for(const ScaledMatrix& a, const SolveOptions& options) {
  const std::optional<SplitCsr> given =
      options.gradient ? split_entries(*Containers::body(*options.gradient)) : std::nullopt;
  if (!given) fail("solve: the option gradient is matrix-free, and needs entries");
  return given->in_format(a.wide);
}

}  // namespace

VertexSpace::VertexSpace(const ScaledMatrix& a, const SplitCsr& ends,
                         const std::vector<SplitCsr>& prolongations)
    : a_(a),
      product_(a.working->matrix.split(), as_prolongation(ends), std::nullopt, 0),
      first_restriction_(transpose(prolongations[0], false)),
      factors_(a.context, ends.own.columns, a.wide),
      loads_(a.context, factors_.size, a.wide, static_cast<int>(prolongations.size())),
      solutions_(a.context, factors_.size, a.wide, loads_.count) {
  for (const SplitCsr& p : prolongations) {
    prolongations_.push_back(WorkingMatrix(p, true).in(Precision::full));
    restrictions_.push_back(
        WorkingMatrix(restrictions_.empty() ? first_restriction_ : transpose(p, false), true)
            .in(Precision::full));
  }
}

SplitCsr VertexSpace::matrix_for(SurveyedMatrix& edges) {
  const Context& context = a_.context;
  const Index n = factors_.size;
  if (coarse_) product_.refresh(*coarse_, edges);
  else coarse_ = product_.coarse_level(edges);
  SplitCsr matrix = with_whole_diagonal(coarse_->matrix.split());

  const WorkVector inverse_diagonal = first_restriction_.with_ghosts(a_.working->inverse_diagonal);
  const Array<double> sizes(context, n);
  const WorkVector phases(context, n, Format::complex128);
  with_type(WideTypes{}, a_.wide, [&]<class W>(W) {
    for_each(
        context, n,
        arch::SizeOfTerms<W>{first_restriction_.view(), static_cast<const W*>(inverse_diagonal.data), sizes});
    for_each(context, n,
             arch::FindPhase<W>{matrix.own.view(), sizes, a_.assembly_noise(),
                                static_cast<Cell*>(phases.data), static_cast<W*>(factors_.data)});
    const WorkVector all = matrix.with_ghosts(phases);
    const double largest = peak_of(context, {sizes.data(), n, Format::float64}).re;
    for_each(context, n,
             arch::MakeDefinite<W>{matrix.view(), static_cast<const Cell*>(all.data), sizes,
                                   a_.assembly_noise(), largest > 0 ? largest : 1});
  });
  return matrix;
}

void VertexSpace::correct(const Queue& queue, const Operator& cycle, const VectorView& x,
                          const VectorView& r) const {
  for (int k = 0; k < loads_.count; ++k) {
    restrictions_[k]->multiply(queue, {loads_[k], r});
    run<arch::Weigh>(queue, Factor::of(1), factors_, loads_[k], loads_[k]);
  }
  cycle.multiply(queue, product_of(solutions_, loads_));
  for (int k = 0; k < loads_.count; ++k) {
    run<arch::Weigh>(queue, Factor::of(1), factors_, solutions_[k], solutions_[k]);
    prolongations_[k]->multiply(queue, Product::update(x, solutions_[k], Factor::of(1), Factor::of(1)));
  }
}

EdgeMesh::EdgeMesh(const ScaledMatrix& a, const SolveOptions& options)
    : a_(a),
      gradient_(gradient_for(a, options)),
      dimensions_(options.coordinates.dimensions),
      tangents_(a.context, a.size * dimensions_, Format::float64) {
  const std::vector<double>& given = options.coordinates.values;
  const WorkVector own(a.context, std::ssize(given), Format::float64);
  device_of(a.context)->copy_and_wait(own.data, given.data(), own.bytes());
  const WorkVector coordinates = gradient_.with_ghosts(own, dimensions_);
  const Index bad = first_of_all(
      gradient_, collect<FirstIndex>(a.context, [&](FirstIndex* first) {
        with_type(WideTypes{}, a.wide, [&]<class W>(W) {
          for_each(a.context, a.size,
                   arch::FindTangent<W>{gradient_.view(), static_cast<const double*>(coordinates.data),
                                        dimensions_, static_cast<double*>(tangents_.data), first});
        });
      }));
  if (bad >= 0)
    fail("solve: in the option gradient, {}; lowest-order edge elements have -1 and 1 at the two vertices",
         row_text(a.id_of(bad), "is not that of an edge"));
}

SplitCsr EdgeMesh::mean_of_ends(const double* component) const {
  SplitCsr mean = scaled_copy(gradient_, {1, 0});
  with_type(WideTypes{}, mean.own.format, [&]<class W>(W) {
    for_each(mean.context, mean.own.rows, arch::AverageEnds<W>{mean.view(), component, dimensions_});
  });
  return mean;
}

std::shared_ptr<VertexSpace> EdgeMesh::vector_fields() const {
  std::vector<SplitCsr> prolongations;
  prolongations.reserve(dimensions_);
  for (int d = 0; d < dimensions_; ++d)
    prolongations.push_back(mean_of_ends(static_cast<const double*>(tangents_.data) + d));
  return std::make_shared<VertexSpace>(a_, mean_of_ends(nullptr), prolongations);
}

/// For a complex matrix K + i M, the real K + M is within a factor of the root of two for each mode.
SurveyedMatrix EdgeMesh::weighted_by_tangents() const {
  const Context& context = a_.context;
  const SplitCsr weighted =
      scaled_copy(a_.working->matrix.split(), {share_of_each_component(dimensions_), 0});
  const WorkVector tangents = weighted.with_ghosts(tangents_, dimensions_);
  const double imaginary_weight =
      a_.hermitian ? 0 : (sum_of(context, a_.working->inverse_diagonal).im < 0 ? 1 : -1);
  with_type(WideTypes{}, a_.wide, [&]<class W>(W) {
    for_each(context, a_.size,
             arch::WeighByTangents<W>{weighted.view(), static_cast<const double*>(tangents.data), dimensions_,
                                      imaginary_weight});
  });
  return SurveyedMatrix({weighted, false});
}

}  // namespace lafem::detail
