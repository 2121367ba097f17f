#pragma once

#include <lafem/arch/analysis/part_tasks.hpp>
#include <lafem/arch/analysis/row_tasks.hpp>

namespace lafem::detail::arch {

/// For each component, how many rows of a sample there are, and in how many the couplings to that component
/// sum to about zero; and how many rows are coupled to another component.
struct BalanceVotes {
  int tried[most_components]{};
  int balanced[most_components]{};
  int mixed = 0;
};

template <class W>
struct SampleBalance {
  static constexpr const char* name = "sample_balance";
  using Types = WideTypes;

  /// A sum below this share of the diagonal counts as zero, so that a small mass term leaves a row balanced.
  static constexpr double negligible_sum = 0.02;

  BlockCsrView a;
  Index samples;
  int size;
  const Column* components;  ///< null if the unknowns come node by node
  BalanceVotes* votes;

  LAFEM_HOST_DEVICE void operator()(Index sample) const {
    const auto component_of = [&](Index i) {
      return components != nullptr ? Index{components[i]} : i % size;
    };
    const Index row = sampled(sample, samples, a.rows());
    W diagonal{};
    W sum{};
    bool is_coupled = false;
    bool is_mixed = false;
    a.each_in(row, [&](Index column, Index k) {
      const W value = a.blocks.value<W>(k);
      if (column == row) diagonal = value;
      else is_coupled = is_coupled || !(value == W{});
      if (component_of(column) == component_of(row)) sum += value;
      else is_mixed = is_mixed || !(value == W{});
    });
    if (!is_coupled) return;
    if (is_mixed) atomic_add(votes->mixed, 1);
    atomic_add(votes->tried[component_of(row)], 1);
    if (magnitude(sum) < negligible_sum * magnitude(diagonal))
      atomic_add(votes->balanced[component_of(row)], 1);
  }
};

}  // namespace lafem::detail::arch
