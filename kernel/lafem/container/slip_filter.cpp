#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/sparse/filter_tasks.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace lafem {

namespace detail {
namespace {

using Normal = std::vector<double>;

/// Normals that differ by less than this angle count as one.
constexpr double same_direction = 1e-7;

/// Returns the length that it had.
double normalise(Normal& normal) {
  const double length =
      std::accumulate(normal.begin(), normal.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
  for (double& part : normal) part /= length;
  return length;
}

/// Gram-Schmidt, twice.
void add_direction(std::vector<Normal>& basis, Normal normal) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Normal& known : basis) {
      const double along = std::inner_product(known.begin(), known.end(), normal.begin(), 0.0);
      for (std::size_t c = 0; c < normal.size(); ++c) normal[c] -= along * known[c];
    }
    if (normalise(normal) < same_direction) return;
  }
  basis.push_back(std::move(normal));
}

class SlipStep final : public FilterStep {
 public:
  SlipStep(const Context& where, Index entries, int side, IndexSpan nodes, std::span<const double> normals)
      : FilterStep(where, entries), side_(side) {
    if (side < 2 || side > 6 || size % side != 0)
      fail("SlipFilter: a vector of size {} cannot have blocks of {}, which lie between 2 and 6", size, side);
    if (std::ssize(normals) != nodes.size() * side)
      fail("SlipFilter: {} nodes need {} numbers for their normals, but there are {}", nodes.size(),
           nodes.size() * side, normals.size());
    std::map<Index, std::vector<Normal>> bases;
    for (Index k = 0; k < nodes.size(); ++k) {
      if (nodes[k] < 0 || nodes[k] >= size / side)
        fail("SlipFilter: node {}, at place {}, is not among the {} nodes", nodes[k], k, size / side);
      Normal normal(normals.begin() + k * side, normals.begin() + (k + 1) * side);
      if (const double length = normalise(normal); length == 0 || !is_finite(length))
        fail("SlipFilter: the normal of node {}, at place {}, has the length {}", nodes[k], k, length);
      add_direction(bases[nodes[k]], std::move(normal));
    }
    std::vector<Index> distinct;
    std::vector<double> numbers;
    for (const auto& [node, basis] : bases) {
      distinct.push_back(node);
      for (const Normal& normal : basis) numbers.insert(numbers.end(), normal.begin(), normal.end());
      numbers.resize(distinct.size() * side * side);
    }
    nodes_ = {context, distinct};
    normals_ = {context, numbers};
  }

  void apply(const Queue& queue, const VectorView& v, Form /*form*/) const override {
    with_storage_type(v.format, [&]<class S>(S) {
      for_each(queue, nodes_.size(),
               arch::RemoveNormals<S>{static_cast<S*>(v.data), nodes_, normals_, side_});
    });
  }

  bool constrains_matrices() const override { return true; }
  void constrain(const BlockCsrView& a) const override {
    with_type(WideTypes{}, a.blocks.format, [&]<class W>(W) {
      for_each(context, nodes_.size(), arch::AddSprings<W>{a, nodes_, normals_, side_});
    });
  }

 private:
  int side_;
  Array<Index> nodes_;
  Array<double> normals_;
};

}  // namespace
}  // namespace detail

SlipFilter::SlipFilter(const Context& context, Index size, int block_size, IndexSpan nodes,
                       std::span<const double> normals)
    : Filter(std::make_shared<detail::SlipStep>(context, size, block_size, nodes, normals)) {}

}  // namespace lafem
