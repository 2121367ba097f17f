#include <lafem/eigen/eigen_driver.hpp>
#include <lafem/precond/unused_options.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::detail {
namespace {

/// The last wanted pair converges by its gap to the first value outside the block, so the block is wider by
/// a third, and by at least three vectors, which a threefold value may need.
int block_for(const EigenOptions& options, Index rows) {
  constexpr Index most_pairs = 10000;  // the dense steps take the cube of their number
  if (options.count < 1) fail("eigenpairs: the option count is {}; it must be at least 1", options.count);
  if (options.count > rows)
    fail("eigenpairs: the option count asks for {} eigenvalues, but the matrix has {} rows", options.count,
         rows);
  if (options.count > most_pairs)
    fail("eigenpairs: the option count asks for {} eigenvalues, and the most is {}", options.count,
         most_pairs);
  if (options.near && !is_finite(*options.near)) fail("eigenpairs: the option near is {}", *options.near);
  return static_cast<int>(smaller(rows, options.count + larger<Index>(3, options.count / 3)));
}

/// A target is often an eigenvalue itself, such as zero for a free body. The factors are those for a shift
/// that lies beside it by these shares of the target and of the highest values, so that no pivot vanishes.
double shift_beside(double target, double typical_value) {
  return target - 1e-6 * std::abs(target) - 1e-11 * typical_value;
}

/// The farthest wanted value may be so many times as far from the shift as the nearest.
constexpr double widest_inverse_spread = 1e5;

/// A Ritz value that is below the shift by less than this share of the highest values may be a rounded zero.
constexpr double noise_in_values = 1e-12;

/// The share of the tolerance that is aimed at, so that the last rounding of the vectors stays within it.
constexpr double aim = 0.9;

/// The floor of rounding is an estimate. Each time that fresh products contradict the recurrences, twice as
/// much is taken for it, up to this.
constexpr double widest_floor_margin = 64;

/// A rate of convergence shows after so many iterations.
constexpr std::size_t iterations_between_looks = 20;

/// The iteration has stagnated if so many steps fail to bring the least distance below this share of it.
constexpr std::size_t patience = 100;
constexpr double worthwhile_share = 0.9;

/// On a thin plate, the recurrences' errors held the residuals at 20 times the floor.
constexpr double widest_drift = 1000;

}  // namespace

template <class T>
struct EigenDriver<T>::Course {
  /// Fresh products cost the iteration its directions, so they come ever more rarely, and far from the floor
  /// hardly at all.
  bool has_stalled(double distance, bool may_drift) const {
    const std::size_t now = history.size();
    return now >= (may_drift ? 2 + renewed_at * 5 / 4 : 50 + 2 * renewed_at) &&
           distance > 0.7 * history[now - 2];
  }

  bool has_stagnated() const {
    if (history.size() <= patience) return false;
    const auto recent = history.end() - patience;
    return !(*std::min_element(recent, history.end()) <
             worthwhile_share * *std::min_element(history.begin(), recent));
  }

  std::vector<double> history;  ///< of the distance, with the present preconditioner
  std::size_t renewed_at = 0;
};

template <class T>
EigenDriver<T>::EigenDriver(const SharedOperator& k, SharedOperator m, EigenOptions options)
    : options_(std::move(options)),
      m_(m ? std::move(m) : identity_operator(k->context, k->format, k->rows)),
      problem_(k, m_, options_.solver),
      block_(block_for(options_, problem_.stiffness.rows.total())),
      // Multipliers make K indefinite, and the least Rayleigh quotient then means nothing.
      target_(options_.near || !problem_.has_multipliers() ? options_.near : 0.0),
      method_(problem_, target_ ? static_cast<int>(options_.count) : block_) {
  if (target_) inverted_ = std::make_unique<Lobpcg<Number<T>>>(problem_, block_);
  setup_seconds_ = timer_.seconds();
}

template <class T>
void EigenDriver<T>::refresh(const SharedOperator& k, const SharedOperator& m) {
  timer_ = {};
  const bool was_set_up = std::exchange(is_set_up_, false);
  const bool keeps_pattern = problem_.refresh(k, m ? m : m_, options_.solver) && was_set_up;
  if (!keeps_pattern || (preconditioner_ && !preconditioner_->refresh())) preconditioner_.reset();
  is_set_up_ = true;
  if (m) m_ = m;
  setup_seconds_ = timer_.seconds();
}

template <class T>
double EigenDriver<T>::distance(const RitzPair& pair) const {
  return pair.residual > 0
             ? pair.residual / larger(aim * options_.solver.tolerance, floor_margin_ * pair.floor)
             : pair.residual;
}

template <class T>
double EigenDriver<T>::distance() const {
  double worst = 0;
  for (const RitzPair& pair : wanted_pairs()) worst = larger(worst, distance(pair));
  return worst;
}

/// Pairs that have converged stay in the basis, and cost no products (soft locking).
template <class T>
std::vector<int> EigenDriver<T>::active_pairs() const {
  std::vector<int> active;
  for (int j = 0; j < std::ssize(method_.pairs()); ++j) {
    if (distance(method_.pairs()[j]) > 1) active.push_back(j);
  }
  return active;
}

template <class T>
void EigenDriver<T>::make_preconditioner(double shift) {
  const Timer timer;
  preconditioner_.reset();  // two factorisations may not fit
  preconditioner_ =
      std::make_unique<ShiftedInverse>(problem_, options_.solver, shift, block_, target_.has_value());
  context().synchronize();
  setup_seconds_ += timer.seconds();
}

/// The preconditioner has to be definite, so an indefinite K is shifted whenever a lower value shows.
template <class T>
void EigenDriver<T>::keep_shift_below_values() {
  const RitzPair& lowest = method_.pairs().front();
  const double shift = preconditioner_ ? preconditioner_->shift : 0;
  if (lowest.value < shift - noise_in_values * problem_.typical_value) make_preconditioner(2 * lowest.value);
  else if (!preconditioner_) make_preconditioner(0);
}

/// The small problem finds each inverse value only to a rounding of the largest.
template <class T>
void EigenDriver<T>::keep_shift_off_values() {
  const double largest = inverted_->pairs().front().value;
  const double least = std::abs(inverted_->pairs()[options_.count - 1].value);
  if (std::abs(largest) > 10 * widest_inverse_spread * least)
    make_preconditioner(preconditioner_->shift + 1 / largest -
                        std::copysign(1 / (widest_inverse_spread * least), largest));
}

/// Starts the iteration with fresh products, from the vectors that there are.
template <class T>
void EigenDriver<T>::start() {
  if (!inverted_ || !target_) return method_.restart();
  if (!preconditioner_) make_preconditioner(shift_beside(*target_, problem_.typical_value));
  inverted_->invert_by(*preconditioner_);
  inverted_->restart();
  method_.take_images_of(*inverted_);
}

template <class T>
void EigenDriver<T>::advance() {
  if (!inverted_) {
    keep_shift_below_values();
    return method_.step(*preconditioner_, active_pairs());
  }
  std::vector<int> all(inverted_->pairs().size());
  std::iota(all.begin(), all.end(), 0);
  inverted_->step(*preconditioner_, all);
  method_.take_images_of(*inverted_);
}

/// The recurrences for the products keep the rounding errors of the first, rough vectors, and those of a
/// value very near the shift. So a claim of convergence is checked by fresh products, and a stall is cured by
/// them.
template <class T>
void EigenDriver<T>::renew_if_needed(Course& course) {
  const RitzPair worst =
      std::ranges::max(wanted_pairs(), {}, [&](const RitzPair& pair) { return distance(pair); });
  const double above_floor = worst.residual / (floor_margin_ * worst.floor);
  const bool claims = distance() <= 1 && !inverted_ && !course.history.empty();
  const bool may_drift = inverted_ || above_floor < widest_drift;
  if (!claims && !(distance() > 1 && course.has_stalled(distance(), may_drift))) return;
  if (inverted_) keep_shift_off_values();
  start();
  course.renewed_at = course.history.size();
  if (distance() > 1 && above_floor < 4) floor_margin_ = smaller(2 * floor_margin_, widest_floor_margin);
}

template <class T>
void EigenDriver<T>::weigh_other_preconditioner(Course& course, EigenResult<T>& result) {
  const Timer timer;
  if (preconditioner_->change_if_quicker(iterations_left(course.history, 1))) {
    result.notes.push_back(fmt::format(
        "after {} iterations, changed to the preconditioner direct: the rest would have taken longer",
        result.iterations));
    course = {};
  }
  setup_seconds_ += timer.seconds();
}

template <class T>
SolveStatus EigenDriver<T>::iterate(EigenResult<T>& result) {
  const SolveOptions& limits = options_.solver;
  const auto require_pairs = [&] {
    if (std::ssize(method_.pairs()) < options_.count)
      fail(
          "eigenpairs: the option count asks for {} eigenvalues, but the constraints and the mass matrix "
          "leave {}",
          options_.count, method_.pairs().size());
  };
  Course course;
  floor_margin_ = 1;
  start();
  for (require_pairs();; ++result.iterations) {
    renew_if_needed(course);
    require_pairs();
    if (distance() <= 1) return SolveStatus::converged;
    if (result.iterations == limits.max_iterations) return SolveStatus::max_iterations;
    course.history.push_back(distance());
    if (course.has_stagnated()) return SolveStatus::stagnated;
    if (course.history.size() % iterations_between_looks == 0) weigh_other_preconditioner(course, result);

    advance();
    require_pairs();
    const double worst = std::ranges::max(wanted_pairs(), {}, &RitzPair::residual).residual;
    if (limits.progress) call_user(context(), [&] { limits.progress(result.iterations + 1, worst); });
  }
}

/// The residuals are those of the vectors as T holds them.
template <class T>
void EigenDriver<T>::write_pairs(EigenResult<T>& result) {
  for (Index j = 0; j < options_.count; ++j) {
    result.vectors.vector(j).copy(method_.vectors().vector(j));
    method_.vectors().vector(j).copy(result.vectors.vector(j));
  }
  method_.verify();
  for (const RitzPair& pair : wanted_pairs()) {
    result.values.push_back(pair.value);
    result.residuals.push_back(pair.residual);
  }
}

template <class T>
void EigenDriver<T>::write_verdict(SolveStatus end, EigenResult<T>& result) const {
  const double worst = std::ranges::max(result.residuals);
  if (worst <= options_.solver.tolerance) return;
  result.at_rounding_floor = end == SolveStatus::converged;
  result.status = result.at_rounding_floor ? SolveStatus::stagnated : end;
  if (result.at_rounding_floor) {
    result.message =
        fmt::format("rounding alone keeps the residuals at up to {:.2g}; try a tolerance above that", worst);
    result.notes.push_back(fmt::format("the vectors are as good as {} precision allows",
                                       is_same<T, Number<T>> ? "double" : "single"));
  } else if (end == SolveStatus::max_iterations) {
    result.message =
        fmt::format("the limit of {} iterations was reached; try a higher limit", result.iterations);
  } else {
    result.message =
        fmt::format("the residuals stagnated at {:.2g}; try {}", worst,
                    result.preconditioner == Preconditioner::direct ? "a tolerance above that"
                                                                    : "the preconditioner direct");
  }
}

template <class T>
EigenResult<T> EigenDriver<T>::solve() {
  if (!is_set_up_) fail("eigenpairs: the latest refresh has failed, so another has to succeed first");
  const Timer timer;
  const double earlier_set_up = setup_seconds_;
  EigenResult<T> result{{}, {context(), problem_.stiffness.size, options_.count}};
  if (const Index prescribed = problem_.stiffness.constraints().count(); prescribed > 0)
    result.notes.push_back(
        fmt::format("{} rows only prescribe their unknown, which is zero in all vectors", prescribed));
  if (target_ && !options_.near)
    result.notes.emplace_back("the matrix has rows of multipliers, so the values are those nearest to zero");

  const SolveStatus end = iterate(result);
  write_pairs(result);
  if (preconditioner_) {
    result.preconditioner = preconditioner_->kind();
    std::ranges::copy(preconditioner_->notes, std::back_inserter(result.notes));
    if (const auto note = unused_options_note(options_.solver, result.preconditioner))
      result.notes.push_back(*note);
  }
  write_verdict(end, result);
  result.setup_seconds = setup_seconds_;
  result.solve_seconds = timer.seconds() - (setup_seconds_ - earlier_set_up);
  return result;
}

template class EigenDriver<float>;
template class EigenDriver<double>;
template class EigenDriver<std::complex<float>>;
template class EigenDriver<std::complex<double>>;

}  // namespace lafem::detail
