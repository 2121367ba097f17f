#include <lafem/arch/coupled/edge_tasks.hpp>
#include <lafem/arch/sparse/algebra.hpp>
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
  const std::optional<SplitCsr> given = split_entries(*Containers::body(options.gradient.value()));
  if (!given) fail("solve: the option gradient is matrix-free, and needs entries");
  return given->in_format(a.wide);
}

/// P^T B P, made definite by a factor for each vertex; and those factors. Its terms are about as large as
/// those of W^T A W, for the matrix W of `weights`.
std::pair<SplitCsr, WorkVector> definite_product(const ScaledMatrix& a, const SplitCsr& b, const SplitCsr& p,
                                                 const SplitCsr& weights) {
  const Context& context = a.context;
  const Index n = p.own.columns;
  SplitCsr product = with_whole_diagonal(matrix_product(transpose(p, false), matrix_product(b, p)));
  const SplitCsr restriction = transpose(weights, false);
  const WorkVector inverse_diagonal = restriction.with_ghosts(a.working->inverse_diagonal);
  const Array<double> sizes(context, n);
  const WorkVector phases(context, n, Format::complex128);
  WorkVector factors(context, n, a.wide);
  with_type(WideTypes{}, a.wide, [&]<class W>(W) {
    for_each(context, n,
             arch::SizeOfTerms<W>{restriction.view(), static_cast<const W*>(inverse_diagonal.data), sizes});
    for_each(context, n,
             arch::FindPhase<W>{product.own.view(), sizes, a.assembly_noise(),
                                static_cast<Cell*>(phases.data), static_cast<W*>(factors.data)});
    const WorkVector all = product.with_ghosts(phases);
    const double largest = peak_of(context, {sizes.data(), n, Format::float64}).re;
    for_each(context, n,
             arch::MakeDefinite<W>{product.view(), static_cast<const Cell*>(all.data), sizes,
                                   a.assembly_noise(), largest > 0 ? largest : 1});
  });
  return {product, factors};
}

}  // namespace

EdgeMesh::EdgeMesh(const ScaledMatrix& a, const SolveOptions& options)
    : gradient_(gradient_for(a, options)),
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

VertexSpace EdgeMesh::gradients(const ScaledMatrix& a) const {
  const auto [matrix, factors] = definite_product(a, a.working->matrix.split(), gradient_, gradient_);
  const SplitCsr prolongation = scaled_copy(gradient_, {1, 0});
  const WorkVector all = prolongation.with_ghosts(factors);
  arch::scale_entries(a.context, {prolongation.own.view()}, nullptr, all.data);
  if (prolongation.halo)
    arch::scale_entries(a.context, {prolongation.ghost.view()}, nullptr, all.range(factors.size, 0).data);
  return {matrix, {prolongation}};
}

/// For a complex matrix K + i M, the real K + M is within a factor of the root of two for each mode.
VertexSpace EdgeMesh::vector_fields(const ScaledMatrix& a) const {
  const Context& context = a.context;
  std::vector<SplitCsr> prolongations;
  prolongations.reserve(dimensions_);
  for (int d = 0; d < dimensions_; ++d)
    prolongations.push_back(mean_of_ends(static_cast<const double*>(tangents_.data) + d));

  const SplitCsr weighted = scaled_copy(a.working->matrix.split(), {share_of_each_component(dimensions_), 0});
  const WorkVector tangents = weighted.with_ghosts(tangents_, dimensions_);
  const double imaginary_weight =
      a.hermitian ? 0 : (sum_of(context, a.working->inverse_diagonal).im < 0 ? 1 : -1);
  with_type(WideTypes{}, a.wide, [&]<class W>(W) {
    for_each(context, a.size,
             arch::WeighByTangents<W>{weighted.view(), static_cast<const double*>(tangents.data), dimensions_,
                                      imaginary_weight});
  });
  return {definite_product(a, weighted, mean_of_ends(nullptr), prolongations[0]).first, prolongations};
}

}  // namespace lafem::detail
