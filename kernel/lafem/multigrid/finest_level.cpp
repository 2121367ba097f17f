#include <lafem/analysis/balance.hpp>
#include <lafem/arch/analysis/part_tasks.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/multigrid/finest_level.hpp>
#include <lafem/solver/measure.hpp>

namespace lafem::detail {
namespace {

/// Chebyshev's method on A x = 0 turns a vector of ones into about the constant function. These steps leave
/// 2.5% of the bubbles' share; with 4 steps, the iterations grew threefold from 24^2 cells to 192^2.
constexpr int relaxing_degree = 12;
constexpr double relaxing_ratio = 30;

/// In a hierarchical basis a share of the relaxed ones stays near 1, at most a quarter for the quadratic one,
/// and the others vanish. A mass term would damp all alike, and strong convection lets some grow.
bool is_hierarchical(const Context& context, const VectorView& relaxed, Index rows) {
  const double mean = sum_of(context, relaxed).re / double(rows);
  const double mean_square = abs2(norm_of(context, relaxed)) / double(rows);
  return abs2(mean) < 0.5 * mean_square && mean_square > 0.5 * mean && mean_square < 1.5 * mean;
}

}  // namespace

FinestLevel::FinestLevel(SurveyedMatrix& a, const MatrixTraits& traits) : a_(a), traits_(traits) {
  if (!a.has_entries() || traits.nodes.size > arch::most_components) return;
  if (traits.nodes.are_adjacent() && !on_all(a.context, a.matrix.stored().own.rows % traits.nodes.size == 0))
    return;
  if ((!a.is_diffusive() || traits.nodes.size > 1) && !is_complex_format(traits.format)) find_basis();
  if (traits.nodes.size > 1 && traits.hermitian) invert_nodes();
}

void FinestLevel::find_basis() {
  const int size = traits_.nodes.size;
  const auto [balanced, is_mixed] = Balance(a_.matrix.stored(), traits_.nodes);
  if (balanced.empty() && size <= 3 && !a_.survey.not_positive.found()) {
    const WorkVector constant = relaxed_ones();
    if ((size == 1 && traits_.hermitian) || is_hierarchical(a_.context, constant, a_.rows()))
      constant_function_ = constant;
  }
  if (!traits_.hermitian) return;
  if (size > 2 && balanced.size() == 1 && !a_.is_diffusive()) constant_component_ = balanced[0];
  is_solid_ = size <= 3 && is_mixed && (std::ssize(balanced) == size || constant_function_);
}

void FinestLevel::invert_nodes() {
  const NodeMembers nodes(a_.context.local(), a_.inverse_diagonal.size, traits_.nodes);
  const BlockMatrix a = nodes.are_adjacent ? nodes.blocks_of(a_.matrix) : a_.matrix.stored().own;
  const Index count = nodes.members.rows;
  const CsrStorage diagonal =
      arch::even_rows(a.context, count, count, 1, arch::numbers_up_to(a.context, count).buffer());
  const BlockMatrix& inverses =
      inverse_blocks_.emplace(BlockMatrix::on(diagonal, a.format, nodes.size, nodes.size));
  with_type(WideTypes{}, a.format, [&]<class W>(W) {
    for_each(a.context, count, arch::InvertNode<W>{inverses.blocks.values.as<W>(), a.view(), nodes.slots()});
  });
  const BlockMatrix rows = nodes.rows_by_unknown(inverses);
  node_inverses_ = std::make_unique<WorkingMatrix>(
      SplitBlocks::of(nodes.are_adjacent ? rows : nodes.rows_by_unknown(rows.adjoint())), true);
  largest_eigenvalue_ = 0;
}

void FinestLevel::refresh() {
  if (has_node_blocks()) invert_nodes();
}

int FinestLevel::degree() const {
  if (constant_component_) return 3;
  const bool is_of_high_order = traits_.hermitian && a_.has_entries() && traits_.nodes.size == 1 &&
                                !a_.is_diffusive() && !is_complex_format(traits_.format);
  return is_of_high_order || constant_function_ ? 2 : 1;
}

WorkVector FinestLevel::relaxed_ones() const {
  const Precision precision = a_.exceeds_float() ? Precision::full : Precision::single;
  const VectorView& like = a_.inverse_diagonal;
  const WorkColumns work(a_.context, like.size, vectors_in(precision, like.format), 3);
  ColumnsView x = work[0];
  ColumnsView spare = work[1];
  arch::fill(a_.context, x, Factor::of(1));
  arch::fill(a_.context, work[2], Factor::of(0));
  a_.smoother(traits_.hermitian, precision, relaxing_ratio, relaxing_degree)
      .smooth(a_.context, x, spare, work[2], false);
  WorkVector relaxed(a_.context, like.size, like.format);
  arch::copy(a_.context, relaxed, x);
  return relaxed;
}

Modes FinestLevel::modes() const {
  const BlockMatrix& a = a_.matrix.stored().own;
  const Nodes& nodes = traits_.nodes;
  if (nodes.size == 1 && constant_function_) return {{}, 1, constant_function_};
  if (constant_component_ || nodes.size == 1)
    return Modes::constant(a.context, a.rows, nodes, a.format, constant_component_);
  return Modes::translations_and(
      a.context, rotations_ ? ColumnsView(*rotations_) : ColumnsView({nullptr, a.rows, Format::float64}, 0),
      nodes, a.format, constant_function_ ? constant_function_->data : nullptr);
}

/// No 16-bit format keeps them symmetric.
std::shared_ptr<const Operator> FinestLevel::node_inverses_in(Precision precision) {
  return node_inverses_->in(precision == Precision::full ? precision : Precision::single);
}

JacobiStep FinestLevel::jacobi_step(Precision precision) {
  if (!node_inverses_) return {a_.largest_eigenvalue(traits_.hermitian, precision)};
  if (largest_eigenvalue_ == 0) {
    const WorkVector sizes(a_.context, a_.inverse_diagonal.size,
                           vectors_in(precision, a_.inverse_diagonal.format));
    arch::copy(a_.context, sizes, a_.inverse_diagonal);
    // In a definite matrix, no node's block couples to another by more than 1.
    largest_eigenvalue_ = largest_eigenvalue(*a_.matrix.in(precision), *node_inverses_in(precision), sizes,
                                             double(a_.survey.longest_row));
  }
  return {largest_eigenvalue_, inverse_blocks_};
}

std::shared_ptr<Smoother> FinestLevel::block_smoother(Precision precision, double ratio, int degree) {
  const double largest = jacobi_step(precision).largest_eigenvalue;
  return chebyshev_smoother(a_.matrix.in(precision), node_inverses_in(precision),
                            vectors_in(precision, a_.inverse_diagonal.format), largest, ratio, degree);
}

}  // namespace lafem::detail
