#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/driver/attempt.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

using arch::Stop;

/// One correction cannot gain more than this in double precision; beyond it the estimate is fiction.
constexpr double greatest_gain = 0x1p-52;

/// Watches the passes of one attempt. In a narrow format a pass ends once the residual has fallen by a
/// factor, which follows what rounding was seen to take.
class Pace {
 public:
  Pace(bool narrow, double first_norm) : fall_(narrow ? 0.01 : 0), best_(first_norm) {}

  double fall() const { return fall_; }

  /// False if so much was lost that the format is too narrow.
  bool adapt(double lost) {
    fall_ = std::clamp(16 * lost, 1e-4, 0.1);
    return lost < 0.03;
  }

  /// A kept direction can jam CG. Multigrid converges evenly, so there it shows as a pass that takes much
  /// longer than a fresh one would.
  void time_fresh_pass(Index iterations, double gain) {
    iterations_per_e_ = gain > 2 ? double(iterations) / std::log(gain) : 0;
  }
  Index allowance() const {
    return iterations_per_e_ > 0 ? 3 + std::lround(-1.3 * iterations_per_e_ * std::log(fall_)) : INT32_MAX;
  }

  /// False once several passes in a row have gained next to nothing.
  bool gains(double norm, double worthwhile, int tolerated) {
    fruitless_ = norm < worthwhile * best_ ? 0 : fruitless_ + 1;
    best_ = std::min(best_, norm);
    return fruitless_ < tolerated;
  }

 private:
  double fall_;
  double best_;
  int fruitless_ = 0;
  double iterations_per_e_ = 0;
};

/// MINRES needs a definite preconditioner.
WorkVector magnitudes_of(const Context& context, const VectorView& entries) {
  WorkVector sizes(context, entries.size, Format::float64);
  with_type(WideTypes{}, entries.format, [&]<class W>(W) {
    for_each(context, entries.size,
             arch::RootOfInverse<W>{static_cast<const W*>(entries.data), static_cast<double*>(sizes.data)});
  });
  run<arch::Weigh>(context, Factor::of(1), sizes, sizes, sizes);
  return sizes;
}

/// A preconditioner that each rank makes alone. If one cannot, all throw its Unusable.
Inverse on_own_block(const System& system, const std::function<Inverse()>& make) {
  Inverse m;
  Unusable fault{SolveStatus::converged, 0, ""};
  try {
    m = make();
  } catch (const Unusable& own) {
    fault = own;
  }
  const std::vector<SolveStatus> all = all_gather(system.context, fault.status);
  const auto first =
      std::ranges::find_if(all, [](SolveStatus status) { return status != SolveStatus::converged; });
  if (first == all.end()) return m;
  const auto rank = static_cast<int>(first - all.begin());
  broadcast_all(system.context, fault.fault, rank);
  throw Unusable{*first, system.id_of(broadcast(system.context, system.rows.first() + fault.row, rank)),
                 fault.fault};
}

Format basis_format(Precision basis, Format vectors) {
  if (basis == Precision::mixed || basis == Precision::full) return vectors;
  if (basis == Precision::fixed16 && is_complex_format(vectors)) return Format::complex_fixed16;
  return values_in(basis, wide_format(vectors));
}

}  // namespace

double unit_for(double norm) {
  return std::ldexp(1.0, norm > 0 ? std::clamp(std::ilogb(norm), -1022, 1022) : 0);
}

Attempt::Attempt(const System& system, const SolveOptions& options, const Plan& plan, Narrowness narrowness,
                 std::optional<Hierarchy>& hierarchy)
    : system_(system),
      options_(options),
      plan_(plan),
      precision_(narrowness.precision),
      levels_{narrowness.follows_options ? cycle_precision(system, options, plan, precision_) : precision_,
              narrowness.follows_options ? options.multigrid.precisions : std::vector<Precision>{}},
      basis_(narrowness.follows_options ? options.basis : Precision::mixed),
      narrow_(precision_ != Precision::full ||
              (plan.method == Method::gmres && basis_format(basis_, system.wide) != system.wide)) {
  m_ = filtered(for_vectors(preconditioner(hierarchy), system.vectors(precision_)), system.filter);
  a_ = system.product(precision_);
  krylov_ = method();
  krylov_->record();
}

Inverse Attempt::preconditioner(std::optional<Hierarchy>& hierarchy) const {
  const Preconditioner kind = plan_.preconditioner;
  const Format vectors = system_.vectors(precision_);
  if (kind == Preconditioner::none) return make_identity(system_.context, system_.size, vectors);
  if (kind == Preconditioner::user && options_.user_preconditioner)
    return as_inverse(widened(Containers::body(*options_.user_preconditioner)), system_.wide);

  SurveyedMatrix& a = *system_.working;
  const CsrStorage& own = a.matrix.csr();
  if (kind == Preconditioner::block_jacobi)
    return on_own_block(system_, [&] { return make_block_jacobi(own, system_.block_size, precision_); });
  if (kind == Preconditioner::ilu0) return on_own_block(system_, [&] { return make_ilu0(own); });
  if (kind == Preconditioner::ilu) {
    const CsrStorage part = plan_.gathers ? whole_on_first(a.matrix.split()) : own;
    const Inverse m =
        on_own_block(system_, [&] { return make_threshold_ilu(part, plan_.drop_tolerance, plan_.fill); });
    return plan_.gathers ? gathering(a.matrix.split(), m) : m;
  }

  if (a.survey.zero_diagonal.found())
    throw Unusable{SolveStatus::zero_diagonal, system_.id_of(a.survey.zero_diagonal.value),
                   "has a zero diagonal, which Jacobi cannot invert"};
  if (kind == Preconditioner::jacobi)
    return make_jacobi(system_.context,
                       plan_.method == Method::minres ? magnitudes_of(system_.context, a.inverse_diagonal)
                                                      : a.inverse_diagonal,
                       vectors);
  if (kind == Preconditioner::chebyshev) {
    const int degree = options_.chebyshev_degree;
    return make_chebyshev(
        a.smoother(system_.hermitian, precision_, system_.hermitian ? 4.0 * degree * degree : 2.5, degree));
  }
  if (!hierarchy)
    hierarchy.emplace(system_.working,
                      Multigrid{options_.multigrid, system_.block_size, system_.hermitian, system_.noise()},
                      levels_);
  return hierarchy->cycle(levels_);
}

std::unique_ptr<Krylov> Attempt::method() const {
  switch (plan_.method) {
    case Method::pipelined_cg: return make_pipelined_cg(a_, m_);
    case Method::minres: return make_minres(a_, m_);
    case Method::bicgstab: return make_bicgstab(a_, m_);
    case Method::gmres: return make_gmres(a_, m_, options_.restart, basis_format(basis_, m_->format));
    default: return make_cg(a_, m_);
  }
}

BlockCg& Attempt::block_cg(int count) {
  return block_methods_.try_emplace(count, a_, m_, count).first->second;
}

Attempt::Correcting Attempt::take_correction(Iterate& it, double unit, bool keeps_worse) const {
  const double aim = options_.tolerance * it.reference;
  const double x_norm = device_of(system_.context)
                            ->wait_for([&](Cell* norm) {
                              run<arch::TryCorrection>(system_.context, Factor::of(unit * system_.scale),
                                                       krylov_->solution(), it.x, it.spare, norm);
                            })
                            .re;
  if (!(x_norm <= it.largest)) return Correcting::overflowed;
  const double norm = system_.true_residual(it.r, it.spare, x_norm, it.b, aim);
  if (!is_finite(norm) || (norm > it.residual_norm && !keeps_worse)) {
    system_.true_residual(it.r, it.x, it.x_norm, it.b, aim);
    return Correcting::refused;
  }
  std::swap(it.x, it.spare);
  it.x_norm = x_norm;
  it.residual_norm = norm;
  return Correcting::taken;
}

Attempt::Outcome Attempt::converge(Iterate& it, Index patience, bool keeps_latest, SolveResult& result) {
  const Context& context = system_.context;
  const bool reliable =
      narrow_ && krylov_->can_resume() && options_.correction == Correction::reliable_updates;
  const double goal = options_.tolerance * it.reference;
  double aim = narrow_ ? 0.95 * goal : goal;
  double unit = 1;
  Pace pace(narrow_, it.residual_norm);
  const auto watch = [&](double squares) {
    result.history.push_back(std::sqrt(squares) * (unit / it.reference));
    ++result.iterations;
    if (options_.progress)
      call_user(context, [&] { options_.progress(result.iterations, result.history.back()); });
  };

  for (bool resume = false; result.iterations < options_.max_iterations;) {
    if (!resume) unit = unit_for(it.residual_norm);
    if (!resume)
      arch::scale(Queue::own_kernels(*device_of(context)), krylov_->residual(), it.r, Factor::of(1 / unit));
    const double start = it.residual_norm / unit;
    const Index left = options_.max_iterations - result.iterations;
    const Index limit =
        resume && plan_.preconditioner == Preconditioner::multigrid ? std::min(left, pace.allowance()) : left;
    const arch::Progress end = krylov_->run({start * start, abs2(std::max(aim / unit, greatest_gain * start)),
                                             abs2(pace.fall()), limit, patience},
                                            resume, watch);
    if (!resume) pace.time_fresh_pass(end.iterations, std::sqrt(end.peak / end.squares()));
    Stop stop = static_cast<Stop>(end.stop) == Stop::iteration_limit && limit < left
                    ? Stop::restart
                    : static_cast<Stop>(end.stop);
    const bool went_well =
        stop == Stop::reached_target || stop == Stop::restart || stop == Stop::iteration_limit;
    const Correcting fate =
        take_correction(it, unit, stop == Stop::iteration_limit || (went_well ? reliable : keeps_latest));
    if (it.residual_norm <= goal) return {End::converged, stop};
    if (fate == Correcting::overflowed) stop = Stop::not_finite;
    if (!went_well || stop == Stop::not_finite) return {narrow_ ? End::too_narrow : End::failed, stop};
    if (stop == Stop::iteration_limit) break;

    const bool taken = fate == Correcting::taken;
    const double estimate = std::sqrt(end.squares());
    const double truth = it.residual_norm / unit;
    const bool claimed = stop == Stop::reached_target;
    if (narrow_) {
      const auto replace = [&](Cell* change) {
        run<arch::ReplaceResidual>(context, Factor::of(1 / unit), it.r, krylov_->residual(), change);
      };
      const double error =
          reliable ? std::sqrt(device_of(context)->wait_for(replace).re) : (truth > 2 * estimate ? truth : 0);
      const double lost = error / (reliable ? std::sqrt(end.peak) : start);
      if (!pace.adapt(lost)) return {End::too_narrow, stop, lost};
      resume = reliable && taken && claimed && error < estimate && truth > 0x1p-40;
    }
    if (!pace.gains(it.residual_norm, claimed ? 0.9 : 0.99, resume ? 20 : (taken ? 3 : 1)))
      return {narrow_ ? End::too_narrow : (claimed ? End::rounding : End::failed),
              claimed ? stop : Stop::no_progress};
    if (claimed && estimate * unit <= aim)
      aim = 0.5 * goal;  // room for the rounding that made another pass necessary
  }
  return {End::iteration_limit, Stop::iteration_limit};
}

}  // namespace lafem::detail
