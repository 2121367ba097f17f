#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem {

namespace detail {

void FilterStep::check(const Context& where, const VectorView& v, Form /*form*/) const {
  common_device("filter", context, where);
  if (v.size != size) fail("filter: it is for vectors of size {}, not {}", size, v.size);
}

void check_filter(const Context& context, const Filter& filter, const VectorView& v, Form form) {
  for (const auto& step : Containers::steps(filter)) step->check(context, v, form);
}

void apply_filter(const Queue& queue, const Filter& filter, const VectorView& v, Form form) {
  for (const auto& step : Containers::steps(filter)) step->apply(queue, v, form);
}

}  // namespace detail

Filter Filter::then(const Filter& next) const {
  Filter chain = *this;
  chain.steps_.insert(chain.steps_.end(), next.steps_.begin(), next.steps_.end());
  if (!empty())
    detail::check_filter(step().context, next, {nullptr, step().size, Format::complex128}, detail::Form::def);
  return chain;
}

const detail::FilterStep& Filter::step() const {
  if (empty()) detail::fail("a filter is used after it was moved from");
  return *steps_[0];
}

void Filter::apply(const detail::AnyVector& v, detail::Form form) const {
  const detail::VectorView& entries = view_of(v);
  detail::check_filter(v.context(), *this, entries, form);
  if (std::ranges::all_of(steps_, [&](const auto& step) { return step->takes(entries.format); }))
    return detail::apply_filter(v.context(), *this, entries, form);

  const detail::WorkVector plain(v.context(), entries.size, detail::compute_format(entries.format));
  detail::arch::copy(v.context(), plain, entries);
  detail::apply_filter(v.context(), *this, plain, form);
  detail::arch::copy(v.context(), entries, plain);
}

}  // namespace lafem
