#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/multigrid/finest_level.hpp>

namespace lafem::detail {
namespace {

constexpr Index most_samples = 1024;

/// Chebyshev's method on A x = 0 turns a vector of ones into about the constant function. These steps leave
/// 2.5% of the bubbles' share; with 4 steps, the iterations grew threefold from 24^2 cells to 192^2.
constexpr int relaxing_degree = 12;
constexpr double relaxing_ratio = 30;

/// The components in which alone a constant is a null vector of most rows.
std::vector<int> balanced_components(const SplitCsr& a, const Nodes& nodes) {
  const Index samples = smaller(most_samples, a.own.rows);
  const auto own = collect<arch::BalanceVotes>(a.context, [&](arch::BalanceVotes* votes) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(a.context, samples,
               arch::SampleBalance<W>{a.own.view(), samples, nodes.size, nodes.components, votes});
    });
  });
  std::vector<int> margins(nodes.size);
  for (const arch::BalanceVotes& votes : all_gather(a.context, own)) {
    for (int c = 0; c < nodes.size; ++c) margins[c] += 2 * votes.balanced[c] - votes.tried[c];
  }
  std::vector<int> balanced;
  for (int c = 0; c < nodes.size; ++c) {
    if (margins[c] > 0) balanced.push_back(c);
  }
  return balanced;
}

}  // namespace

FinestLevel::FinestLevel(SurveyedMatrix& a, const MatrixTraits& traits) : a_(a), traits_(traits) {
  if (!a.has_entries() || !traits.hermitian || traits.nodes.size > arch::most_components) return;
  if (traits.nodes.are_adjacent() && !on_all(a.context, a.matrix.csr().rows % traits.nodes.size == 0)) return;
  if (!a.is_diffusive() && !is_complex_format(traits.format)) find_basis();
  if (traits.nodes.size > 1) invert_nodes();
}

void FinestLevel::find_basis() {
  const std::vector<int> balanced = balanced_components(a_.matrix.split(), traits_.nodes);
  is_hierarchical_ = traits_.nodes.size == 1 && balanced.empty();
  if (traits_.nodes.size > 2 && balanced.size() == 1) constant_component_ = balanced[0];
}

void FinestLevel::invert_nodes() {
  const CsrStorage& a = a_.matrix.csr();
  const NodeMembers nodes(a.context, a.rows, traits_.nodes);
  const CsrStorage inverses = nodes.spread(nodes.members).with_values(a.format);
  with_type(WideTypes{}, a.format, [&]<class W>(W) {
    for_each(a.context, nodes.members.rows, arch::InvertNode<W>{inverses.view(), a.view(), nodes.slots()});
  });
  node_inverses_ = std::make_unique<WorkingMatrix>(SplitCsr::of(inverses), true);
  largest_eigenvalue_ = 0;
}

void FinestLevel::refresh() {
  if (has_node_blocks()) invert_nodes();
}

int FinestLevel::degree() const {
  if (constant_component_) return 3;
  const bool is_of_high_order = traits_.hermitian && a_.has_entries() && traits_.nodes.size == 1 &&
                                !a_.is_diffusive() && !is_complex_format(traits_.format);
  return is_of_high_order ? 2 : 1;
}

Modes FinestLevel::modes(Precision precision) const {
  const CsrStorage& a = a_.matrix.csr();
  if (!is_hierarchical_)
    return Modes::constant(a.context, a.rows, traits_.nodes, a.format, constant_component_);
  const WorkColumns work(a_.context, a.rows, vectors_in(precision, a.format), 3);
  ColumnsView x = work[0];
  ColumnsView spare = work[1];
  arch::fill(a_.context, x, Factor::of(1));
  arch::fill(a_.context, work[2], Factor::of(0));
  a_.smoother(true, precision, relaxing_ratio, relaxing_degree).smooth(a_.context, x, spare, work[2], false);
  const WorkVector mode(a.context, a.rows, a.format);
  arch::copy(a_.context, mode, x);
  return {{}, 1, mode};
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
  return {largest_eigenvalue_, node_inverses_->csr()};
}

std::shared_ptr<Smoother> FinestLevel::block_smoother(Precision precision, double ratio, int degree) {
  const double largest = jacobi_step(precision).largest_eigenvalue;
  return chebyshev_smoother(a_.matrix.in(precision), node_inverses_in(precision),
                            vectors_in(precision, a_.inverse_diagonal.format), largest, ratio, degree);
}

}  // namespace lafem::detail
