#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/filter_tasks.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <numeric>

namespace lafem {

namespace detail {
namespace {

class UnitStep final : public FilterStep {
 public:
  template <class V>
  UnitStep(const Context& where, Index entries, IndexSpan given, std::span<const V> given_values)
      : FilterStep(where, entries) {
    if (!given_values.empty() && std::ssize(given_values) != given.size())
      fail("UnitFilter: there are {} indices and {} values", given.size(), given_values.size());
    std::vector<Index> order(given.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index k) { return given[k]; });
    std::vector<Index> distinct;
    std::vector<Cell> fixed;
    for (const Index k : order) {
      if (given[k] < 0 || given[k] >= size)
        fail("UnitFilter: index {}, at place {}, is outside a vector of size {}", given[k], k, size);
      if (distinct.empty() || distinct.back() != given[k]) distinct.push_back(given[k]);
      fixed.resize(distinct.size());
      if (!given_values.empty()) fixed.back() = to_cell(given_values[k]);
    }
    is_complex_ = std::ranges::any_of(fixed, [](Cell value) { return value.im != 0; });
    indices = {context, distinct};
    values = {context, fixed};
  }

  void check(const Context& where, const VectorView& v, Form form) const override {
    FilterStep::check(where, v, form);
    if (is_complex_ && sets_values(form) && !is_complex_format(v.format))
      fail("filter: its values are complex, and the vector is of {}", name_of(v.format));
  }

  void apply(const Queue& queue, const VectorView& v, Form form) const override {
    with_storage_type(v.format, [&]<class S>(S) {
      for_each(
          queue, indices.size(),
          arch::SetEntry<S>{static_cast<S*>(v.data), indices, sets_values(form) ? values.data() : nullptr});
    });
  }

  bool fixes_unknowns() const override { return true; }
  bool constrains_matrices() const override { return true; }
  void constrain(const BlockCsrView& a) const override {
    with_type(WideTypes{}, a.blocks.format,
              [&]<class W>(W) { for_each(context, a.rows(), arch::DecoupleRow<W>{a, numbers()}); });
  }

  /// Each unknown's place among the fixed ones, or -1.
  Array<Column> numbers() const {
    auto all = Array<Column>::filled(context, size, 0xff);
    for_each(context, indices.size(), arch::NumberEntry{all, indices});
    return all;
  }

  /// The matrix, once it is known to fit.
  BlockCsrView checked(const Operator& a, bool needs_diagonal) const {
    common_device("filter", context, a.context);
    if (a.rows != size || (needs_diagonal && a.columns != size))
      fail("filter: it is for {} unknowns, and the matrix is {} x {}", size, a.rows, a.columns);
    const BlockCsrView view = static_cast<const BlockCsrOperator&>(a).view();
    if (!needs_diagonal) return view;
    const auto missing = collect<FirstIndex>(context, [&](FirstIndex* row) {
      for_each(context, indices.size(), arch::CheckDiagonalEntry{view, indices, row});
    });
    if (missing.found()) fail("filter: the matrix stores no diagonal entry in row {}", missing.value);
    return view;
  }

  void replace_rows(const BlockCsrView& a, float diagonal) const {
    with_arithmetic_type(a.blocks.format, [&]<class V>(V) {
      for_each(context, indices.size(), arch::ReplaceRow<V>{a, indices, cast<V>(diagonal)});
    });
  }

  Array<Index> indices;
  Array<Cell> values;

 private:
  static bool sets_values(Form form) { return form == Form::rhs || form == Form::sol; }

  bool is_complex_ = false;
};

}  // namespace
}  // namespace detail

using detail::UnitStep;

UnitFilter::UnitFilter(const Context& context, Index size, IndexSpan indices, std::span<const double> values)
    : Filter(std::make_shared<UnitStep>(context, size, indices, values)) {}

UnitFilter::UnitFilter(const Context& context, Index size, IndexSpan indices,
                       std::span<const std::complex<double>> values)
    : Filter(std::make_shared<UnitStep>(context, size, indices, values)) {}

UnitFilter UnitFilter::component(const Context& context, Index size, int block_size, int component,
                                 IndexSpan nodes, std::span<const double> values) {
  if (component < 0 || component >= block_size || size % block_size != 0)
    detail::fail("UnitFilter: a vector of size {} has no component {} in blocks of {}", size, component,
                 block_size);
  std::vector<Index> indices(nodes.size());
  for (Index k = 0; k < nodes.size(); ++k) {
    if (nodes[k] < 0 || nodes[k] >= size / block_size)
      detail::fail("UnitFilter: node {}, at place {}, is not among the {} nodes", nodes[k], k,
                   size / block_size);
    indices[k] = nodes[k] * block_size + component;
  }
  return {context, size, indices, values};
}

void UnitFilter::replace_rows(const detail::Operator& a, bool identity) const {
  const auto& unit = static_cast<const UnitStep&>(step());
  unit.replace_rows(unit.checked(a, identity), identity ? 1 : 0);
}

void UnitFilter::eliminate_in(const detail::Operator& a, const detail::AnyVector& b) const {
  const auto& unit = static_cast<const UnitStep&>(step());
  unit.check(b.context(), view_of(b), detail::Form::rhs);
  const detail::BlockCsrView matrix = unit.checked(a, true);
  if (a.reads(view_of(b))) detail::fail("eliminate: b overlaps the matrix");
  const auto numbers = unit.numbers();
  detail::with_arithmetic_type(a.format, [&]<class V>(V) {
    detail::for_each(
        a.context, a.rows,
        detail::arch::EliminateColumns<V>{matrix, static_cast<V*>(view_of(b).data), numbers, unit.values});
  });
  unit.replace_rows(matrix, 1);
  unit.apply(a.context, view_of(b), detail::Form::rhs);
}

}  // namespace lafem
