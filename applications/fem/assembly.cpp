#include "assembly.hpp"
#include "parallel.hpp"

#include <algorithm>

namespace lafem::fem {

void Piecewise::set(const Selection& selection, const Expression& expression) {
  for (std::size_t label = 0; label < selection.size(); ++label) {
    if (selection[label] != 0) piece_of_label_[label] = pieces_.size();
  }
  pieces_.push_back(expression);
}

bool Piecewise::is_constant_in_cells() const {
  return std::ranges::all_of(piece_of_label_,
                             [&](std::size_t piece) { return pieces_[piece].constant().has_value(); });
}

std::optional<double> Piecewise::uniform() const {
  const std::optional<double> first = (*this)[0].constant();
  return std::ranges::all_of(piece_of_label_,
                             [&](std::size_t piece) { return pieces_[piece].constant() == first; })
             ? first
             : std::nullopt;
}

DenseVector<double> coordinates_of(const Space& space) {
  const std::vector<Point>& points = space.mesh.points;
  return {space.comm.context().local(),
          std::span(reinterpret_cast<const double*>(points.data()), 3 * points.size())};
}

/// A few batches keep the element matrices smaller than the assembled one.
Assembly::Assembly(const Space& space, int dimension, const DenseVector<double>& coordinates)
    : space_(space), coordinates_(coordinates) {
  for (const Block& block : space.mesh.of_dimension(dimension)) {
    const Index most = std::max((Index{1} << 22) / (block.width() * block.width()), (block.size() + 5) / 6);
    for (Index first = 0; first < block.size() || batches_.empty(); first += most) {
      const auto nodes =
          std::span(block.nodes)
              .subspan(first * block.width(), std::min(most, block.size() - first) * block.width());
      batches_.push_back(
          {&block, first, {coordinates.context(), std::ssize(space.mesh.points), block.width(), nodes}});
    }
  }
}

Quadrature Assembly::rule_for(const Batch& batch, int least_points) const {
  const Shape& shape = *batch.block->shape;
  return {shape, space_.order, std::max(least_points, space_.order + (shape.is_simplex() ? 0 : 1))};
}

DenseVector<double> Assembly::sample(const Piecewise& f, const Batch& batch, const Quadrature& rule) const {
  if (const std::optional<double> value = f.uniform()) return {coordinates_.context(), std::span(&*value, 1)};
  const Index points = f.is_constant_in_cells() ? 1 : std::ssize(rule.bases);
  DenseVector<double> values(Context(Backend::generic), batch.elements.count() * points, uninitialized);
  in_pieces(batch.elements.count(), [&, to = values.data()](Index first, Index end) {
    const Piecewise own = f;  // NOLINT(performance-unnecessary-copy-initialization): one for each thread
    for (Index k = first; k < end; ++k) {
      const Expression& expression = own[batch.block->labels[batch.first + k]];
      const auto at = space_.mesh.positions(*batch.block, batch.first + k);
      for (Index q = 0; q < points; ++q)
        to[k * points + q] = expression(expression.constant() ? Point{} : rule.bases[q].value(at));
    }
  });
  return values.context() == coordinates_.context() ? std::move(values)
                                                    : values.clone(coordinates_.context());
}

std::vector<Elements> Assembly::all_elements() const {
  std::vector<Elements> all;
  std::ranges::transform(batches_, std::back_inserter(all), &Batch::elements);
  return all;
}

DenseVector<double> Assembly::load(const Piecewise& f) const {
  DenseVector<double> b(coordinates_.context(), std::ssize(space_.mesh.points));
  if (f.uniform() == 0.0) return b;
  for (const Batch& batch : batches_) {
    const Quadrature rule =
        rule_for(batch, batch.block->shape->dimension < space_.mesh.dimension ? space_.order + 1 : 1);
    add_element_vectors(
        b, batch.elements,
        Integrator(batch.elements, coordinates_, rule.reference()).load(sample(f, batch, rule)));
  }
  return b;
}

SparseMatrixCSR<double> Assembly::diffusion(const Piecewise& coefficient) const {
  auto a = SparseMatrixCSR<double>::from_elements(all_elements());
  for (const Batch& batch : batches_) {
    const Quadrature rule = rule_for(batch);
    Assembler<double>(a, batch.elements)
        .add(Integrator(batch.elements, coordinates_, rule.reference())
                 .diffusion(sample(coefficient, batch, rule)));
  }
  return a;
}

SparseMatrixCSR<double> Assembly::vector_mass(const Piecewise& density) const {
  auto scalar = SparseMatrixCSR<double>::from_elements(all_elements());
  for (const Batch& batch : batches_) {
    const Quadrature rule = rule_for(batch, space_.order + 1);
    Assembler<double>(scalar, batch.elements)
        .add(Integrator(batch.elements, coordinates_, rule.reference()).mass(sample(density, batch, rule)));
  }
  const int side = space_.side;
  std::vector<BlockOperator<double>::Block> components;
  components.reserve(side);
  for (int c = 0; c < side; ++c) components.push_back({c, c, scalar});
  std::vector<Index> by_node(scalar.rows() * side);
  for (Index k = 0; k < std::ssize(by_node); ++k) by_node[k] = k % side * scalar.rows() + k / side;
  const IndexMap order(scalar.context(), by_node, std::ssize(by_node));
  return submatrix(BlockOperator<double>(components).to_csr(), order, order);
}

SparseMatrixBCSR<double> Assembly::elasticity(const Piecewise& lambda, const Piecewise& mu) const {
  auto a = SparseMatrixBCSR<double>::from_elements(all_elements(), space_.side);
  for (const Batch& batch : batches_) {
    const Quadrature rule = rule_for(batch);
    const Integrator integrator(batch.elements, coordinates_, rule.reference());
    Assembler<double>(a, batch.elements)
        .add(integrator.elasticity(sample(lambda, batch, rule), sample(mu, batch, rule)));
  }
  return a;
}

}  // namespace lafem::fem
