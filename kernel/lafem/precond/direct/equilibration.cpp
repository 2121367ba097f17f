#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/container/columns.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/precond/direct/equilibration.hpp>
#include <lafem/solver/measure.hpp>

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

WorkVector with_ghosts(const SplitCsr& a, const WorkVector& own) {
  return a.halo ? a.halo->extend(own) : own;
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
  symmetry = symmetry_of(a, noise);
  if (symmetry.any()) return;
  rows = ones(a.context, a.own.rows);
  columns = ones(a.context, a.own.rows);
  rescale(a, Lines::rows);
  rescale(a, Lines::columns);
}

/// For both, R and C are one array, and the rows' maxima decide. A column that several ranks share gets the
/// sum of their maxima, which is near enough.
bool Equilibration::rescale(const SplitCsr& a, Lines lines) {
  const Context& context = a.context;
  const Index n = a.own.rows;
  const bool by_columns = lines == Lines::columns;
  const WorkVector all_columns = with_ghosts(a, columns);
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

/// For real random vectors u and v, u^T A v is v^T A u if A is symmetric, and its conjugate if A is
/// Hermitian.
Symmetry Equilibration::symmetry_of(const SplitCsr& a, double noise) const {
  const Context& context = a.context;
  const Index n = a.own.rows;
  const WorkVector real_probe(context, n, Format::float64);
  const WorkColumns probes(context, n, a.own.format, 2);
  const WorkColumns images(context, n, a.own.format, 2);
  for (int j = 0; j < 2; ++j) {
    arch::fill_random(context, real_probe, j + 1);
    run<arch::Weigh>(context, Factor::of(1), rows, real_probe, real_probe);
    arch::copy(context, probes[j], real_probe);
  }
  SplitOperator(a).multiply(context, product_of(images, probes));
  const Cell forth = dot_of(context, probes[0], images[1]);
  const Cell back = dot_of(context, probes[1], images[0]);
  // Each is a sum of n terms near 1 with random signs.
  const double tolerance = noise * std::sqrt(double(a.rows.total()));
  return {magnitude(forth - back) <= tolerance, magnitude(forth - conj(back)) <= tolerance};
}

SplitCsr Equilibration::scaled(const SplitCsr& a, Format format) const {
  const WorkVector all_columns = with_ghosts(a, columns);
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
