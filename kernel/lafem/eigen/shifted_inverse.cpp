#include <lafem/arch/axpy.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/driver/precisions.hpp>
#include <lafem/driver/setups.hpp>
#include <lafem/eigen/shifted_inverse.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// A preconditioner keeps work vectors for each number of vectors that it has met, so it meets no more than
/// these.
constexpr int widest_batch = 8;

/// Vectors share the reading of the matrix, so that each costs about this share of an iteration of its own.
constexpr double share_of_each_vector = 0.4;

/// The substitutions of all iterations take about as long as the factorisation, for each ten vectors.
constexpr double substitutions_for_each_vector = 0.1;

/// A solve is refined until its residual is two roundings of the largest row's terms, in so many passes at
/// most.
constexpr double floor_of_solves = 0x1p-52;
constexpr int most_refinements = 4;

}  // namespace

ShiftedInverse::ShiftedInverse(const Eigenproblem& problem, const SolveOptions& options, double shift_of_k,
                               int block, bool is_interior)
    : shift(shift_of_k), problem_(problem), options_(options), block_(block), is_interior_(is_interior) {
  if (shift != 0 && problem.stiffness.has_entries()) {
    options_.preconditioner_matrix = Containers::any(problem.shifted(shift));
    shifted_.emplace(System::in_users_order(problem.unshifted(), options_));
  }
  list_plans();
  // The dense steps cost as much as a cycle, so a stronger one pays.
  if (options_.multigrid.degree == 0 && options_.multigrid.smoother == Preconditioner::automatic)
    options_.multigrid.degree = 2;
  set_up();
}

void ShiftedInverse::list_plans() {
  using enum Preconditioner;
  const Choice choice = system().choose_plans(options_, situation_);
  const bool is_free =
      options_.preconditioner == automatic && !options_.user_preconditioner && situation_.has_entries;
  if (is_interior_ && !situation_.has_entries)
    fail("eigenpairs: the option near needs the entries of both matrices, for the direct solver");
  if (is_interior_ && !is_free && choice.plans[0].preconditioner != direct)
    fail("eigenpairs: the option near needs the preconditioner direct, not {}",
         to_string(choice.plans[0].preconditioner));
  if (is_interior_ || !is_free) {
    plans_ = {is_interior_ ? Plan{Method::gmres, direct} : choice.plans[0]};
    return;
  }
  plans_ = {{Method::gmres, direct}};
  if (system().preconditioner_matrix().working->survey.not_positive.found()) return;
  situation_.facts.one_sign = true;
  plans_.push_back({Method::cg, multigrid});
  if (choice.plans[0].preconditioner == multigrid && !unused_options(options_, direct).empty()) {
    std::swap(plans_[0], plans_[1]);  // the options hold what only multigrid uses
    return;
  }
  if (!situation_.extent && seconds_of(plans_[0]) < seconds_of(plans_[1])) system().look_closer(situation_);
  std::ranges::stable_sort(plans_, {}, [&](const Plan& plan) { return seconds_of(plan); });
}

/// Estimates a plan's time for the whole block. With a number of iterations, an iterative plan's set-up does
/// not count.
double ShiftedInverse::seconds_of(const Plan& plan, std::optional<double> iterations) const {
  const Estimate estimate = estimate_of(plan, situation_);
  if (plan.preconditioner == Preconditioner::direct)
    return estimate.set_up * (1 + substitutions_for_each_vector * block_);
  const double each = share_of_each_vector * block_ * estimate.iteration;
  return iterations ? *iterations * each : estimate.set_up + estimate.iterations * each;
}

/// Factors in float would blur the lowest eigenvalues, so they have to be asked for.
void ShiftedInverse::invert() {
  const Plan& plan = plans_.front();
  LevelPrecisions precisions = first_precisions(system(), options_, plan, notes).preconditioner;
  if (precisions.usual == Precision::mixed) precisions.usual = Precision::full;
  inverse_ = for_vectors(setup_->inverse(precisions), system().wide);
  if (!is_interior_) return;
  gmres_ = nullptr;
  matrix_ = filtered(product_with(system().preconditioner_matrix().working->matrix.stored()), options_.filter,
                     system().wide);
}

void ShiftedInverse::set_up() {
  for (;; plans_.erase(plans_.begin())) {
    const auto pass_over = [&](std::string_view reason) {
      notes.push_back(fmt::format("the preconditioner {} cannot be used: {}", to_string(kind()), reason));
    };
    try {
      together(system().context, [&] {
        inverse_ = nullptr;
        setup_ = make_setup_for(system(), options_, plans_.front());
        invert();
      });
      return;
    } catch (const Unusable& fault) {
      const Index row = system().id_of(fault.row);
      const std::string text = row_text(row, fault.fault);
      if (plans_.size() == 1) throw PivotError(fmt::format("eigenpairs: {}", text), row);
      pass_over(text);
    } catch (const ResourceError& error) {
      if (plans_.size() == 1) throw;
      pass_over(error.what());
    } catch (const DeviceError& error) {  // the direct solver lacks its library
      if (plans_.size() == 1) throw;
      pass_over(error.what());
    }
  }
}

bool ShiftedInverse::refresh() {
  notes.clear();
  inverse_ = nullptr;
  if (shifted_) {
    options_.preconditioner_matrix = Containers::any(problem_.shifted(shift));
    if (!shifted_->refresh(problem_.unshifted(), options_)) return false;
  }
  try {
    setup_->refresh();
    invert();
    return true;
  } catch (const Unusable&) {
    return false;
  }
}

bool ShiftedInverse::change_if_quicker(double iterations_left) {
  const auto is_quicker = [&] { return seconds_of(plans_[1]) < seconds_of(plans_[0], iterations_left); };
  if (plans_.size() < 2 || plans_[1].preconditioner != Preconditioner::direct || !is_quicker()) return false;
  if (!situation_.extent) system().look_closer(situation_);
  if (!is_quicker()) return false;
  std::swap(plans_[0], plans_[1]);
  set_up();
  return kind() == Preconditioner::direct;
}

void ShiftedInverse::apply(const ColumnsView& z, const ColumnsView& r) const {
  const int batch = kind() == Preconditioner::direct ? z.count : widest_batch;
  for (int first = 0; first < z.count; first += batch) {
    const int count = smaller(batch, z.count - first);
    inverse_->reserve(count);
    inverse_->apply(system().context, {z[first], count}, {r[first], count});
  }
  problem_.constrain(z);
}

/// Factors in double precision of the very matrix seldom need it. Those in float do, and those of a matrix in
/// which springs stand for a filter.
void ShiftedInverse::refine(const VectorView& x, const VectorView& b, const VectorView& r) const {
  const Context& context = system().context;
  const double largest_row = system().preconditioner_matrix().working->survey.largest_sum.value();
  for (int pass = 0; pass < most_refinements; ++pass) {
    matrix_->multiply(context, Product::residual(r, x, b));
    const double norm = norm_of(context, r);
    const double floor = floor_of_solves * largest_row * norm_of(context, x);
    if (!(norm > floor)) return;
    if (!gmres_)
      gmres_ = make_gmres(matrix_, filtered(inverse_, options_.filter), options_.restart, system().wide);
    arch::scale(Queue::own_kernels(context), gmres_->residual(), r, Factor::of(1 / norm));
    gmres_->run({.start = 1,
                 .target = abs2(floor / norm / 2),
                 .fall = 0,
                 .limit = options_.restart,
                 .patience = options_.restart},
                false, [](double) { return true; });
    arch::axpy(Queue::own_kernels(context), x, gmres_->solution(), Factor::of(norm));
  }
}

void ShiftedInverse::solve(const ColumnsView& x, const ColumnsView& b) const {
  apply(x, b);
  const WorkVector r(system().context, x.size, x.format);
  for (int j = 0; j < x.count; ++j) {
    refine(x[j], b[j], r);
    arch::scale(Queue::own_kernels(system().context), x[j], x[j],
                Factor::of(system().preconditioner_matrix().scale));
  }
}

}  // namespace lafem::detail
