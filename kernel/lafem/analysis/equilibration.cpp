#include <lafem/analysis/equilibration.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/global/split_operator.hpp>

namespace lafem::detail {
namespace {

/// Each pass halves the logarithm of the imbalance, and the range of double has 11 bits.
constexpr int most_passes = 12;

double* doubles_of(const VectorView& v) { return static_cast<double*>(v.data); }

WorkVector ones(const Context& context, Index size) {
  WorkVector v(context, size, Format::float64);
  arch::fill(context, v, Factor::of(1));
  return v;
}

WorkVector as_doubles(const Context& context, const Array<arch::UpperBound>& maxima) {
  WorkVector sizes(context, maxima.size(), Format::float64);
  for_each(context, sizes.size, arch::ReadMaximum{doubles_of(sizes), maxima});
  return sizes;
}

}  // namespace

Equilibration::Equilibration(const SplitCsr& a, double noise)
    : rows(ones(a.context, a.own.rows)), columns(rows) {
  for (int pass = 0; pass < most_passes && rescale(a, Lines::both); ++pass) {
  }
  symmetry = symmetry_of(SplitOperator(a), rows, noise);
  if (symmetry.any()) return;
  rows = ones(a.context, a.own.rows);
  columns = ones(a.context, a.own.rows);
  rescale(a, Lines::rows);
  rescale(a, Lines::columns);
}

/// With Lines::both, R and C are one array, and the rows' maxima decide. A column that several ranks share
/// gets the sum of their maxima, which is near enough.
bool Equilibration::rescale(const SplitCsr& a, Lines lines) {
  const Context& context = a.context;
  const Index n = a.own.rows;
  const bool by_columns = lines == Lines::columns;
  const WorkVector all_columns = a.with_ghosts(columns);
  const auto maxima = Array<arch::UpperBound>::filled(context, by_columns ? all_columns.size : n);
  const auto look_at = [&](const CsrStorage& part, Index first) {
    with_type(WideTypes{}, part.format, [&]<class W>(W) {
      for_each(context, part.nonzeros > 0 ? n : 0,
               arch::FindMaxima<W>{part.view(), doubles_of(rows), doubles_of(all_columns) + first,
                                   by_columns ? maxima + first : maxima + 0, by_columns});
    });
  };
  look_at(a.own, 0);
  look_at(a.ghost, n);

  const WorkVector sizes = as_doubles(context, maxima);
  if (a.halo && by_columns) {
    const auto theirs = [&](const VectorView& terms) {
      arch::copy(context, terms, sizes.range(n, terms.size));
    };
    a.halo->add_back(context, sizes.range(0, n), theirs, [] {});
  }
  const auto changed = collect<FirstIndex>(context, [&](FirstIndex* first) {
    for_each(context, n,
             arch::Rescale{doubles_of(by_columns ? columns : rows), doubles_of(sizes), lines == Lines::both,
                           first});
  });
  return !on_all(context, !changed.found());
}

SplitCsr Equilibration::scaled(const SplitCsr& a, Format format) const {
  const WorkVector all_columns = a.with_ghosts(columns);
  const auto part_of = [&](const CsrStorage& part, Index first) {
    CsrStorage result = part.with_values(format);
    with_arithmetic_type(format, [&]<class V>(V) {
      for_each(a.context, part.rows,
               arch::ScaleValues<V>{result.values.as<V>(), part.view(), doubles_of(rows),
                                    doubles_of(all_columns) + first});
    });
    return result;
  };
  return {a.context, a.rows, part_of(a.own, 0), part_of(a.ghost, a.own.rows), a.halo};
}

}  // namespace lafem::detail
