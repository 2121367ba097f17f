#include <lafem/arch/element_integrals.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/connectivity.hpp>
#include <lafem/container/sparse/integrator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::arch::IntegrateElement;

struct Integrator::State {
  detail::arch::SampledCoefficient sampled(const DenseVector<double>& c) const {
    detail::common_device("Integrator", elements.context(), c.context());
    if (c.size() == elements.count() * weights.size()) return {c.data(), weights.size(), 1};
    if (c.size() != 1 && c.size() != elements.count())
      detail::fail(
          "Integrator: {} values are not one for all, for each of {} elements or for each of their {} points",
          c.size(), elements.count(), weights.size());
    return {c.data(), c.size() == 1 ? 0 : 1, 0};
  }

  DenseVector<double> integrate(IntegrateElement::Form form, const DenseVector<double>& first,
                                const DenseVector<double>& second) const {
    IntegrateElement task{form,
                          nullptr,
                          sampled(first),
                          sampled(second),
                          detail::connectivity_of(elements).nodes,
                          coordinates.as<detail::arch::Vector3>(),
                          elements.nodes_per_element(),
                          dimensions,
                          static_cast<int>(weights.size()),
                          weights,
                          values,
                          derivatives};
    DenseVector<double> results(elements.context(), elements.count() * task.entries_each(), uninitialized);
    task.results = results.data();
    detail::for_each(elements.context(), elements.count(), task);
    return results;
  }

  Elements elements;
  detail::Buffer coordinates;
  int dimensions;
  detail::Array<double> weights;
  detail::Array<double> values;
  detail::Array<double> derivatives;
};

Integrator::Integrator(const Elements& elements, const DenseVector<double>& coordinates,
                       const ReferenceElement& reference) {
  const Context& context = elements.context();
  detail::common_device("Integrator", context, coordinates.context());
  const auto& [dimensions, weights, values, derivatives] = reference;
  const int count = elements.nodes_per_element();
  if (coordinates.size() != 3 * elements.node_count())
    detail::fail("Integrator: {} nodes have three coordinates each, not {} in all", elements.node_count(),
                 coordinates.size());
  if (dimensions < 1 || dimensions > 3 || count > detail::arch::most_shape_functions)
    detail::fail("Integrator: an element has 1 to 3 dimensions and at most {} nodes, not {} and {}",
                 detail::arch::most_shape_functions, dimensions, count);
  if (weights.empty() || values.size() != weights.size() * count ||
      derivatives.size() != values.size() * dimensions)
    detail::fail(
        "Integrator: {} weights, {} values and {} derivatives do not describe {} nodes in {} dimensions",
        weights.size(), values.size(), derivatives.size(), count, dimensions);
  state_ = std::make_shared<const State>(State{elements,
                                               detail::Containers::buffer(coordinates),
                                               dimensions,
                                               {context, weights},
                                               {context, values},
                                               {context, derivatives}});
}

DenseVector<double> Integrator::load(const DenseVector<double>& f) const {
  return state_->integrate(IntegrateElement::load, f, f);
}
DenseVector<double> Integrator::mass(const DenseVector<double>& c) const {
  return state_->integrate(IntegrateElement::mass, c, c);
}
DenseVector<double> Integrator::diffusion(const DenseVector<double>& c) const {
  return state_->integrate(IntegrateElement::diffusion, c, c);
}
DenseVector<double> Integrator::elasticity(const DenseVector<double>& lambda,
                                           const DenseVector<double>& mu) const {
  return state_->integrate(IntegrateElement::elasticity, lambda, mu);
}

}  // namespace lafem
