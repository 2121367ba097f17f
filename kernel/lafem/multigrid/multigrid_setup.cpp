#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/cycle.hpp>
#include <lafem/multigrid/hidden_rotations.hpp>
#include <lafem/multigrid/hierarchy.hpp>
#include <lafem/multigrid/multigrid_setup.hpp>
#include <lafem/multigrid/reduction.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/option_checks.hpp>
#include <lafem/solver/dense_inverse.hpp>
#include <lafem/solver/option_traits.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// The inverse as a full sparse matrix, so that it is multiplied like any other. The first rank computes it.
template <class W>
SplitCsr dense_inverse_of(const SplitCsr& a, double noise) {
  const Index n = own_rank(a.context) == 0 ? a.rows.total() : 0;
  std::vector<W> dense(n * n);
  for (const auto& [row, column, value] : gather_on_first(a.context, a.entries()))
    dense[row + column * n] = cast<W>(value);
  dense = generalised_inverse(std::move(dense), n, noise);
  GlobalEntries entries(n * n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) entries[i * n + j] = {i, j, cast<Cell>(dense[i + j * n])};
  }
  return SplitCsr::assemble(a.context, a.own.format, a.rows, a.rows, std::move(entries));
}

class MultigridSetup final : public Setup {
 public:
  MultigridSetup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits, const SolveOptions& options,
                 OwnParts parts)
      : finest_(std::move(a)), traits_(traits), options_(options), parts_(std::move(parts)) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    if (smooths_by_chebyshev()) require_diagonal(*finest_);
    if (hierarchy_ && hierarchy_->can_cycle_in(precisions)) return cycles(precisions).front();
    build_levels(precisions);
    Inverse cycle = cycles(precisions).front();
    release_temporaries(finest_->matrix.stored().own.blocks);
    return cycle;
  }

  void refresh() override {
    if (elements_) elements_->refresh();
    if (hierarchy_) hierarchy_->refresh();
    for (const auto& setup : level_setups_) {
      if (setup) setup->refresh();
    }
  }

  bool distrust_estimates() override {
    bool changed = elements_->drop_node_blocks();
    for (const auto& level : levels()) changed = level->distrust_estimate() || changed;
    return changed;
  }

  SetupReport report() const override {
    SetupReport report;
    if (level_setups_.empty()) return report;
    if (level_setups_.back()) report.notes = level_setups_.back()->report().notes;
    for (const auto& level : levels())
      report.levels.push_back({level->rows(), level->nonzeros, precisions_.of(report.levels.size())});
    return report;
  }

 private:
  const std::vector<std::shared_ptr<SurveyedMatrix>>& levels() const { return hierarchy_->levels(); }

  bool smooths_by_chebyshev() const {
    const Preconditioner kind = options_.multigrid.smoother;
    return !parts_.smoother && (kind == Preconditioner::automatic || kind == Preconditioner::chebyshev);
  }

  /// The cycle that starts on each level.
  std::vector<Inverse> cycles(const LevelPrecisions& precisions) {
    precisions_ = precisions;
    const std::size_t last = levels().size() - 1;
    std::vector<Inverse> all(last + 1, coarse_solver(last));
    Visit visit{all[last], all[last]};
    for (std::size_t level = last; level-- > 0;) {
      Transfer& transfer = hierarchy_->transfer(level);
      const Precision own = precisions.of(level);
      visit = add_finer_level({smoother(level), transfer.restriction(own), transfer.prolongation(own)}, visit,
                              options_.multigrid.cycle);
      all[level] = visit.cycle;
    }
    return all;
  }

  bool needs_rotations() const {
    const MultigridOptions& given = options_.multigrid;
    return elements_->lacks_rotations() && !has_modes(options_) && given.prolongations.empty() &&
           !parts_.coarsening && finest_->rows() > given.coarse_rows;
  }

  /// The search is preconditioned by a hierarchy of its own, which has the translations alone.
  void seek_rotations() {
    traits_.announce("finding the rotations");
    const SolveOptions usual;
    MatrixTraits silent = traits_;
    silent.on_stage = nullptr;
    MultigridSetup trial(finest_, silent, usual, {});
    const LevelPrecisions precisions{finest_->exceeds_float() ? Precision::full : Precision::single};
    trial.elements_ = elements_;
    trial.coarsen(precisions, false);
    if (trial.levels().size() == 1) return;
    const std::vector<Inverse> from = trial.cycles(precisions);
    elements_->set_rotations(find_rotations({*finest_, traits_.nodes, from[0]},
                                            {*trial.levels()[1], {traits_.nodes.size}, from[1]},
                                            *trial.hierarchy_->transfer(0).prolongation(Precision::full)));
  }

  void build_levels(const LevelPrecisions& precisions) {
    level_setups_.clear();
    hierarchy_ = nullptr;
    if (!elements_) elements_ = std::make_shared<FinestLevel>(*finest_, traits_);
    is_convective_ = !has_modes(options_) && options_.multigrid.prolongations.empty() && !parts_.coarsening &&
                     is_convective(*finest_, traits_);
    if (needs_rotations()) seek_rotations();
    coarsen(precisions, smooths_by_chebyshev());
  }

  std::unique_ptr<Coarsening> own_coarsening(bool may_narrow) const {
    if (parts_.coarsening) return parts_.coarsening(traits_);
    return is_convective_ ? reduction(options_.multigrid, traits_)
                          : smoothed_aggregation(options_, traits_, *elements_, may_narrow);
  }

  void coarsen(const LevelPrecisions& precisions, bool may_narrow) {
    auto hierarchy = std::make_unique<Hierarchy>(finest_);
    hierarchy->extend(*given_levels(options_.multigrid, traits_), precisions);
    hierarchy->extend(*own_coarsening(may_narrow), precisions);
    hierarchy_ = std::move(hierarchy);
    level_setups_.resize(levels().size());
  }

  /// Coarse levels are cheap, and smoothing them more keeps the iterations from growing with their number.
  int degree_of(std::size_t level) const {
    if (options_.multigrid.degree > 0) return options_.multigrid.degree;
    if (is_convective_) return 2;
    return level == 0 ? elements_->degree() : static_cast<int>(smaller<std::size_t>(level + 1, 3));
  }

  Chebyshev chebyshev_steps(std::size_t level) const {
    if (!levels()[level]->has_diagonal)
      fail("multigrid: level {} is matrix-free, and its smoother needs its diagonal", level);
    const int degree = degree_of(level);
    if (is_convective_) return convective_smoother(*levels()[level], precisions_.of(level), degree);
    const double ratio = traits_.hermitian ? smoothing_ratio(degree) : Chebyshev::unsymmetric_ratio;
    return levels()[level]->smoother(traits_.hermitian, precisions_.of(level), ratio, degree);
  }

  /// A preconditioner that is named gets the damping 4 / (3 rho), for the spectral radius rho of M A, which
  /// is best for the upper half of the spectrum. The user's own comes with its damping.
  std::shared_ptr<Smoother> smoother(std::size_t level) {
    if (smooths_by_chebyshev() && level == 0 && elements_->has_node_blocks())
      return elements_->block_smoother(precisions_.of(0), smoothing_ratio(degree_of(0)), degree_of(0));
    if (smooths_by_chebyshev()) return chebyshev_smoother(chebyshev_steps(level));
    const Precision precision = precisions_.of(level);
    const auto a = levels()[level]->matrix.in(precision);
    const Inverse m = for_vectors(level_inverse(level, parts_.smoother, options_.multigrid.smoother),
                                  vectors_in(precision, wide_format(traits_.format)));
    const double damping = parts_.smoother ? 1 : smaller(1.0, 4 / (3 * spectral_radius(*a, *m)));
    return richardson_smoother(a, m, damping, larger(options_.multigrid.degree, 1));
  }

  /// Unless another is named, the coarsest level is inverted if it is small, and else the smoother copes with
  /// it.
  Inverse coarse_solver(std::size_t level) {
    const Preconditioner kind = options_.multigrid.coarse_solver;
    if (parts_.coarse_solver || kind != Preconditioner::automatic)
      return level_inverse(level, parts_.coarse_solver, kind);
    const SurveyedMatrix& a = *levels()[level];
    if (a.rows() > options_.multigrid.coarse_rows || !a.has_entries())
      return make_chebyshev(chebyshev_steps(level));
    const Format wide = wide_format(traits_.format);
    const auto invert = is_complex_format(wide) ? dense_inverse_of<Cell> : dense_inverse_of<double>;
    const Format vectors = vectors_in(precisions_.of(level), wide);
    return as_inverse(
        std::make_shared<SplitOperator>(invert(a.matrix.split(), traits_.noise()).in_format(vectors)),
        vectors);
  }

  /// A preconditioner of one level's matrix: the user's own, or else one of this kind.
  Inverse level_inverse(std::size_t level, const OwnParts::MakeSetup& own, Preconditioner kind) {
    const std::shared_ptr<SurveyedMatrix>& a = levels()[level];
    std::unique_ptr<Setup>& setup = level_setups_[level];
    if (!setup && own) setup = own(a, traits_, static_cast<int>(level));
    if (!setup) {
      check_matrix_for(kind, *a);
      setup = make_one_level_setup(a, traits_,
                                   {.preconditioner = kind,
                                    .chebyshev_degree = options_.chebyshev_degree,
                                    .drop_tolerance = options_.drop_tolerance,
                                    .fill = options_.fill,
                                    .direct = options_.direct});
    }
    try {  // a coarse matrix is often too ill-conditioned for factors in float
      return setup->inverse({kind == Preconditioner::direct ? Precision::full : precisions_.of(level)});
    } catch (const Unusable& fault) {
      if (level == 0) throw;
      throw Unusable{fault.status, -1,
                     fmt::format("on multigrid level {}, {}", level, row_text(fault.row, fault.fault))};
    }
  }

  std::shared_ptr<SurveyedMatrix> finest_;
  const MatrixTraits& traits_;
  const SolveOptions& options_;
  OwnParts parts_;
  std::shared_ptr<FinestLevel> elements_;
  bool is_convective_ = false;
  std::unique_ptr<Hierarchy> hierarchy_;
  std::vector<std::unique_ptr<Setup>> level_setups_;  // each level's smoother or coarse solver, or null
  LevelPrecisions precisions_{Precision::full};
};

}  // namespace

std::unique_ptr<Setup> make_multigrid_setup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits,
                                            const SolveOptions& options, OwnParts parts) {
  return std::make_unique<MultigridSetup>(std::move(a), traits, options, std::move(parts));
}

}  // namespace lafem::detail
