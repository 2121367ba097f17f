#include <lafem/analysis/symmetry.hpp>
#include <lafem/arch/amg/reduction.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/multigrid/reduction.hpp>
#include <lafem/multigrid/thinning.hpp>

#include <fmt/format.h>

namespace lafem::detail {
namespace {

using Rule = Thinning::Rule;

// Shares of a row's largest entry, for the least time on SUPG systems. The option `strength` is one of
// symmetric couplings, of which a row has twice as many as it has upwind.
constexpr double strength_margin = 0.2;
constexpr double least_weight = 0.1;          // in a transfer
constexpr double least_coarse_entry = 0.001;  // 0.003 loses the diffusion across closed streamlines

/// The coarse matrix is R A P without its small entries, which would else grow in number from level to level.
class LumpingTransfer final : public GalerkinTransfer {
 public:
  using GalerkinTransfer::GalerkinTransfer;

 private:
  SplitBlocks coarse_matrix(SurveyedMatrix& fine) override {
    const SplitCsr full = GalerkinTransfer::coarse_matrix(fine).expanded();
    if (!lumping_) lumping_.emplace(full, Rule::lumping, least_coarse_entry);
    return (*lumping_)(full);
  }

  std::optional<Thinning> lumping_;
};

Array<Column> split_points(const SplitCsr& sources) {
  const Context& context = sources.context;
  const Index n = sources.own.rows;
  const SplitCsr dependants = transpose(sources, false);
  Array<Column> standings(context, n);
  for_each(context, n, arch::RankPoint{sources.view(), dependants.view(), sources.rows.first(), standings});
  const auto round = [&](FirstIndex* undecided) {
    const Array<Column> before = std::exchange(standings, {context, n});
    const Array<Column> of_sources = sources.with_ghosts(before);
    const Array<Column> of_dependants = dependants.with_ghosts(before);
    for_each(
        context, n,
        arch::SplitPoint{sources.view(), dependants.view(), of_sources, of_dependants, standings, undecided});
  };
  while (!on_all(context, !collect<FirstIndex>(context, round).found())) {
  }
  return standings;
}

/// Takes a vector on the coarse points to one on all, with zeros on the fine points.
SplitCsr injection_of(const Context& context, const Array<Column>& standings) {
  const Array<Index> lengths(context, standings.size() + 1);
  for_each(context, standings.size(), arch::ListCoarsePoint{standings, lengths});
  CsrStorage ones = CsrStorage::with_lengths(context, 0, lengths).with_values(Format::float64);
  ones.columns = ones.nonzeros;
  ones.indices = arch::numbers_up_to(context, ones.nonzeros).buffer();
  arch::fill(context, ones.value_view(), Factor::of(1));
  return SplitCsr::of(ones);
}

/// It overwrites the values of the strong couplings. A fine point may have no coarse source, and then its
/// neighbours' weights would sum to too little; so after the first step they get the sum that it gives a
/// constant. Later steps must not: beside an open boundary the right sums are less, and larger ones make the
/// cycle diverge.
SplitCsr interpolation(const SplitCsr& a, const SplitCsr& sources, const Array<Column>& standings,
                       const SplitCsr& injection, int steps) {
  const auto without_zeros = [](const SplitCsr& matrix) { return thinned(matrix, Rule::truncation, 0); };
  const Array<Column> with_ghosts = a.with_ghosts(standings);
  for_each(a.context, a.own.rows, arch::AverageSources{sources.view(), with_ghosts});
  SplitCsr weights = matrix_product(without_zeros(sources), injection);

  SplitCsr jacobi = scaled_copy(a, {1, 0});
  for_each(a.context, a.own.rows, arch::RelaxFinePoint{jacobi.view(), standings});
  jacobi = without_zeros(jacobi);
  for (int step = 0; step < steps; ++step) {
    weights = thinned(matrix_product(jacobi, weights), Rule::truncation, least_weight);
    if (step == 0)
      for_each(a.context, a.own.rows, arch::RestoreRowSum{weights.view(), jacobi.view(), Rule::truncation});
  }
  return weights;
}

class Reduction final : public Coarsening {
 public:
  Reduction(const MultigridOptions& options, const MatrixTraits& traits)
      : options_(options), traits_(traits) {}

  std::unique_ptr<Transfer> coarsen(SurveyedMatrix& level, int number, Precision /*precision*/) override {
    if (level.rows() <= options_.coarse_rows || !level.has_entries()) return nullptr;
    traits_.announce(fmt::format("coarsening multigrid level {}, of {} rows", number, level.rows()));
    const SplitCsr& a = level.matrix.split();
    const SplitCsr sources = strong(a);
    const Array<Column> standings = split_points(sources);
    const SplitCsr injection = injection_of(a.context, standings);
    const Index coarse_rows = total(a.context, injection.own.columns);
    if (coarse_rows == 0 || coarse_rows > level.rows() - level.rows() / 8) return nullptr;

    const SplitCsr p = interpolation(a, sources, standings, injection, 1);
    const SplitCsr turned = transpose(a, false);
    const SplitCsr r = interpolation(turned, strong(turned), standings, injection, 2);
    return std::make_unique<LumpingTransfer>(a, as_prolongation(p),
                                             LocalTransfer{arch::transpose(r.extended(), false), r.columns()},
                                             traits_.noise());
  }

 private:
  SplitCsr strong(const SplitCsr& a) const {
    return thinned(a, Rule::strong_couplings, std::min(options_.strength + strength_margin, 0.99));
  }

  const MultigridOptions& options_;
  MatrixTraits traits_;
};

}  // namespace

bool is_convective(const SurveyedMatrix& a, const MatrixTraits& traits) {
  return !traits.hermitian && a.has_entries() && !is_complex_format(traits.format) &&
         traits.nodes.size == 1 && !a.survey.not_positive.found() &&
         convection_of(a.matrix.split()) > weak_convection;
}

std::unique_ptr<Coarsening> reduction(const MultigridOptions& options, const MatrixTraits& traits) {
  return std::make_unique<Reduction>(options, traits);
}

Chebyshev convective_smoother(SurveyedMatrix& a, Precision precision, int steps) {
  const WorkVector weights(a.context, a.inverse_diagonal.size, Format::float64);
  for_each(
      a.context, weights.size,
      arch::FitDiagonalInverse{a.matrix.stored().view(), static_cast<const double*>(a.inverse_diagonal.data),
                               static_cast<double*>(weights.data)});
  const WorkVector rounded(a.context, weights.size, vectors_in(precision, weights.format));
  arch::copy(a.context, rounded, weights);
  return {a.matrix.in(precision), rounded, 1, 1, steps};
}

}  // namespace lafem::detail
