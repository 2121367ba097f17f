#include <lafem/arch/copy.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/cycle.hpp>
#include <lafem/multigrid/hierarchy.hpp>
#include <lafem/solver/dense_inverse.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {

namespace {

SplitCsr given_transfer(const AnyOperator& transfer, const SplitCsr& a) {
  const Operator& given = *Containers::body(transfer);
  common_device("multigrid", a.context, given.context);
  const std::optional<SplitCsr> entries = split_entries(given);
  if (!entries) fail("multigrid: a transfer is matrix-free, and Galerkin products need its entries");
  if (is_complex_format(given.format) && !is_complex_format(a.own.format))
    fail("multigrid: a transfer is complex, and the matrix is real");
  return entries->changed([&](const CsrStorage& part) {
    CsrStorage copy = part.with_values(a.own.format);
    arch::copy(part.context, copy.value_view(), part.value_view());
    return copy;
  });
}

Modes first_modes(const CsrStorage& a, const std::vector<std::vector<double>>& given, int side) {
  if (given.empty()) return Modes::constant(a.context, a.rows, side, a.format);
  std::vector<double> by_rows(a.rows * given.size());
  for (std::size_t k = 0; k < by_rows.size(); ++k) by_rows[k] = given[k % given.size()][k / given.size()];
  const Array<double> resident(a.context, by_rows);
  const WorkVector entries(a.context, resident.size(), a.format);
  arch::copy(a.context, entries, {resident.data(), resident.size(), Format::float64});
  return {side, static_cast<int>(given.size()), entries};
}

/// As a full sparse matrix, so that it is multiplied like any other. The first rank computes it.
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

}  // namespace

Hierarchy::Hierarchy(std::shared_ptr<SurveyedMatrix> finest, HierarchySettings settings,
                     const LevelPrecisions& precisions)
    : settings_(std::move(settings)), levels_{std::move(finest)} {
  add_given_levels();
  add_algebraic_levels(precisions);
}

void Hierarchy::add_given_levels() {
  const MultigridOptions& options = settings_.options;
  for (std::size_t i = 0; i < options.prolongations.size(); ++i) {
    const SplitCsr& a = levels_.back()->matrix.split();
    add_level(as_prolongation(given_transfer(options.prolongations[i], a)),
              options.restrictions.empty()
                  ? std::nullopt
                  : std::optional(as_restriction(given_transfer(options.restrictions[i], a))));
  }
}

void Hierarchy::add_algebraic_levels(const LevelPrecisions& precisions) {
  const MultigridOptions& options = settings_.options;
  const SplitCsr& first = levels_.back()->matrix.split();
  const bool has_nodes = on_all(first.context, first.own.rows % settings_.block_size == 0);
  Modes modes = first_modes(first.own, options.near_null_space, has_nodes ? settings_.block_size : 1);
  while (levels_.back()->rows() > options.coarse_rows) {
    SurveyedMatrix& level = *levels_.back();
    const Precision precision = precisions.of(levels_.size() - 1);
    const double largest = level.largest_eigenvalue(settings_.hermitian, precision);
    std::optional<Coarsening> coarsening =
        coarsen(level.matrix.split(), level.inverse_diagonal, largest, modes, options.strength);
    if (!coarsening) return;
    modes = std::move(coarsening->coarse_modes);
    // A CPU multiplies by the transfers as they are, and so needs no second copy of them.
    CsrStorage& p = coarsening->prolongation.matrix;
    if (p.context.backend() == Backend::generic)
      p = p.in_format(compute_format(values_in(precision, p.format)));
    add_level(coarsening->prolongation, std::nullopt);
  }
}

void Hierarchy::add_level(const LocalTransfer& p, const std::optional<LocalTransfer>& r) {
  transfers_.emplace_back(levels_.back()->matrix.split(), p, r);
  levels_.push_back(std::make_shared<SurveyedMatrix>(coarse_matrix(transfers_.size() - 1), true));
}

SplitCsr Hierarchy::coarse_matrix(std::size_t level) {
  WorkingMatrix& fine = levels_[level]->matrix;
  Transfer& transfer = transfers_[level];
  SplitCsr coarse = transfer.coarse_matrix(fine.split(), levels_[level]->inverse_diagonal, settings_.noise);
  if (level > 0 && transfer.is_narrow()) fine.round_to_single();  // that was the last use of its doubles
  return coarse;
}

void Hierarchy::refresh() {
  for (std::size_t i = 0; i < transfers_.size(); ++i) levels_[i + 1]->set_values(coarse_matrix(i));
}

bool Hierarchy::distrust_estimates() {
  bool changed = false;
  for (const auto& level : levels_) changed = level->distrust_estimate() || changed;
  return changed;
}

bool Hierarchy::can_cycle_in(const LevelPrecisions& precisions) const {
  for (std::size_t level = 0; level < transfers_.size(); ++level) {
    if (transfers_[level].is_narrow() && precisions.of(level) == Precision::full) return false;
  }
  return true;
}

Inverse Hierarchy::cycle(const LevelPrecisions& precisions) {
  const MultigridOptions& options = settings_.options;
  const auto smoother = [&](std::size_t level) {
    // Coarse levels are cheap, and smoothing them more keeps the iterations from growing with their number.
    const int degree =
        options.degree > 0 ? options.degree : static_cast<int>(smaller<std::size_t>(level + 1, 3));
    const double ratio = settings_.hermitian ? 2.0 + 2.0 * degree * degree : 2.5;
    return levels_[level]->smoother(settings_.hermitian, precisions.of(level), ratio, degree);
  };

  // The coarsest level is inverted if it is small, and else the smoother copes with it.
  const SplitCsr& last = levels_.back()->matrix.split();
  Inverse below;
  if (last.rows.total() <= options.coarse_rows) {
    const auto invert =
        is_complex_format(last.own.format) ? dense_inverse_of<Cell> : dense_inverse_of<double>;
    const Format vectors = compute_format(values_in(precisions.of(transfers_.size()), last.own.format));
    below = as_inverse(std::make_shared<SplitOperator>(invert(last, settings_.noise).in_format(vectors)),
                       vectors);
  } else {
    below = make_chebyshev(smoother(transfers_.size()));
  }
  Visit coarser{below, below};
  for (std::size_t level = transfers_.size(); level-- > 0;) {
    const Precision own = precisions.of(level);
    Transfer& transfer = transfers_[level];
    coarser = add_finer_level({smoother(level), transfer.restriction(own), transfer.prolongation(own)},
                              coarser, options.cycle);
  }
  return coarser.cycle;
}

std::vector<LevelSummary> Hierarchy::summary(const LevelPrecisions& precisions) const {
  std::vector<LevelSummary> levels;
  levels.reserve(levels_.size());
  for (const auto& level : levels_)
    levels.push_back({level->rows(), level->nonzeros, precisions.of(levels.size())});
  return levels;
}

}  // namespace lafem::detail
