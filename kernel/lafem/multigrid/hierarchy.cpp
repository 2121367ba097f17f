#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/cycle.hpp>
#include <lafem/multigrid/hierarchy.hpp>
#include <lafem/solver/dense_inverse.hpp>
#include <lafem/util/fail.hpp>

#include <numeric>

namespace lafem::detail {

namespace {

CsrStorage given_transfer(const AnyOperator& transfer, const CsrStorage& a) {
  const Operator& given = *Containers::body(transfer);
  common_device("multigrid", a.context, given.context);
  const std::optional<CsrStorage> entries = given.entries();
  if (!entries) fail("multigrid: a transfer is matrix-free, and Galerkin products need its entries");
  if (is_complex_format(given.format) && !is_complex_format(a.format))
    fail("multigrid: a transfer is complex, and the matrix is real");
  const CsrStorage copy = entries->with_values(a.format);
  arch::copy(a.context, copy.value_view(), entries->value_view());
  return copy;
}

Modes first_modes(const CsrStorage& a, const std::vector<std::vector<double>>& given, int side) {
  if (given.empty()) return Modes::constant(a.context, a.rows, side, a.format);
  std::vector<double> by_rows(a.rows * given.size());
  for (std::size_t k = 0; k < by_rows.size(); ++k) by_rows[k] = given[k % given.size()][k / given.size()];
  const Array<double> resident(a.context, by_rows);
  Modes modes{side, static_cast<int>(given.size()), {a.context, resident.size(), a.format}};
  arch::copy(a.context, modes.entries, {resident.data(), resident.size(), Format::float64});
  return modes;
}

/// As a full CSR matrix, so that it is multiplied like any other.
template <class W>
CsrStorage dense_inverse_of(const CsrStorage& a, double noise) {
  const Index n = a.rows;
  const CsrStorage on_host = a.on_host();
  const CsrView entries = on_host.view();
  std::vector<W> transposed(n * n);
  std::vector<Column> columns(n * n);
  for (Index row = 0; row < n; ++row) {
    for (Index k = entries.offsets[row]; k < entries.offsets[row + 1]; ++k)
      transposed[entries.indices[k] + row * n] = entries.value<W>(k);
    std::iota(columns.begin() + row * n, columns.begin() + (row + 1) * n, 0);
  }
  CsrStorage inverse = arch::even_rows(a.context, n, n, n, Array<Column>(a.context, columns).buffer());
  inverse.format = a.format;
  inverse.values = Array<W>(a.context, generalised_inverse(std::move(transposed), n, noise)).buffer();
  return inverse;
}

}  // namespace

SurveyedMatrix::SurveyedMatrix(CsrStorage a, bool may_stay_csr)
    : matrix(std::move(a), may_stay_csr),
      inverse_diagonal(matrix.csr().context, matrix.csr().rows, matrix.csr().format),
      survey(arch::survey_rows(matrix.csr(), inverse_diagonal)) {}

void SurveyedMatrix::set_values(CsrStorage a) {
  matrix.set_values(std::move(a));
  survey = arch::survey_rows(matrix.csr(), inverse_diagonal);
  largest_ = 0;
}

double SurveyedMatrix::largest_eigenvalue(bool hermitian, Precision precision) {
  if (largest_ == 0) smoother(hermitian, precision, 1, 1);
  return largest_;
}

bool SurveyedMatrix::distrust_estimate() { return std::exchange(largest_, bound()) < bound(); }

Chebyshev SurveyedMatrix::smoother(bool hermitian, Precision precision, double ratio, int degree) {
  const CsrStorage& a = matrix.csr();
  const Format vectors = compute_format(values_in(precision, a.format));
  const WorkVector weights = vectors == a.format ? inverse_diagonal : WorkVector(a.context, a.rows, vectors);
  arch::copy(a.context, weights, inverse_diagonal);
  if (largest_ == 0)
    largest_ = hermitian ? detail::largest_eigenvalue(*matrix.in(precision), weights, bound()) : bound();
  return {matrix.in(precision), weights, largest_, ratio, degree};
}

Hierarchy::Hierarchy(std::shared_ptr<SurveyedMatrix> finest, Multigrid settings,
                     const LevelPrecisions& precisions)
    : settings_(std::move(settings)), levels_{std::move(finest)} {
  add_given_levels();
  add_algebraic_levels(precisions);
}

void Hierarchy::add_given_levels() {
  const MultigridOptions& options = settings_.options;
  for (std::size_t i = 0; i < options.prolongations.size(); ++i) {
    const CsrStorage& a = levels_.back()->matrix.csr();
    add_level(given_transfer(options.prolongations[i], a),
              options.restrictions.empty() ? std::nullopt
                                           : std::optional(given_transfer(options.restrictions[i], a)));
  }
}

/// The near-null space is known on the finest level alone.
void Hierarchy::add_algebraic_levels(const LevelPrecisions& precisions) {
  const MultigridOptions& options = settings_.options;
  const CsrStorage& first = levels_.back()->matrix.csr();
  Modes modes =
      levels_.size() == 1
          ? first_modes(first, options.near_null_space, settings_.block_size)
          : first_modes(first, {}, first.rows % settings_.block_size == 0 ? settings_.block_size : 1);
  while (levels_.back()->matrix.csr().rows > options.coarse_rows) {
    SurveyedMatrix& level = *levels_.back();
    const double largest = level.largest_eigenvalue(settings_.hermitian, precisions.of(levels_.size() - 1));
    std::optional<Coarsening> coarsening =
        coarsen(level.matrix.csr(), level.inverse_diagonal, largest, modes, options.strength);
    if (!coarsening) return;
    modes = std::move(coarsening->coarse_modes);
    add_level(coarsening->prolongation, std::nullopt);
  }
}

void Hierarchy::add_level(const CsrStorage& p, std::optional<CsrStorage> r) {
  if (!r) r = arch::transpose(p, true);
  transfers_.push_back({{p, true}, {*r, true}});
  levels_.push_back(std::make_shared<SurveyedMatrix>(coarse_matrix(transfers_.size() - 1), true));
}

CsrStorage Hierarchy::coarse_matrix(std::size_t level) {
  Transfer& transfer = transfers_[level];
  const CsrStorage& r = transfer.restriction.csr();
  CsrStorage coarse = transfer.galerkin(r, levels_[level]->matrix.csr(), transfer.prolongation.csr());
  with_type(WideTypes{}, r.format, [&]<class W>(W) {
    for_each(
        r.context, r.rows,
        arch::DropNullRow<W>{coarse.view(), r.view(),
                             static_cast<const W*>(levels_[level]->inverse_diagonal.data), settings_.noise});
  });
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
  const CsrStorage& last = levels_.back()->matrix.csr();
  Inverse below;
  if (last.rows <= options.coarse_rows) {
    const CsrStorage inverse = is_complex_format(last.format)
                                   ? dense_inverse_of<Cell>(last, settings_.noise)
                                   : dense_inverse_of<double>(last, settings_.noise);
    const Format vectors = compute_format(values_in(precisions.of(transfers_.size()), last.format));
    below = as_inverse(csr_operator(inverse.in_format(vectors)), vectors);
  } else {
    below = make_chebyshev(smoother(transfers_.size()));
  }
  Visit coarser{below, below};
  for (std::size_t level = transfers_.size(); level-- > 0;) {
    const Precision own = precisions.of(level);
    Transfer& transfer = transfers_[level];
    coarser = add_finer_level({smoother(level), transfer.restriction.in(own), transfer.prolongation.in(own)},
                              coarser, options.cycle);
  }
  return coarser.cycle;
}

std::vector<LevelSummary> Hierarchy::summary(const LevelPrecisions& precisions) const {
  std::vector<LevelSummary> levels;
  levels.reserve(levels_.size());
  for (const auto& level : levels_)
    levels.push_back({level->matrix.csr().rows, level->matrix.csr().nonzeros, precisions.of(levels.size())});
  return levels;
}

}  // namespace lafem::detail
