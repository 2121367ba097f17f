#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/driver/block_solve.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

constexpr int most_at_once = 8;
constexpr Index block_patience = 50;

/// Solves for the corrections of a few right-hand sides, with reliable updates.
class Block {
 public:
  Block(const System& system, const SolveOptions& options, BlockCg& method, bool is_narrow,
        std::span<SolveResult> results)
      : system_(system),
        options_(options),
        results_(results),
        count_(static_cast<int>(results.size())),
        method_(method),
        fall_(is_narrow ? 2e-3 : 0),
        exact_(system.product(Precision::full)) {}

  /// False if that vector is in no state to be iterated on.
  bool take(int j, const Iterate& it) {
    results_[j].history.push_back(it.first_residual());
    if (!is_finite(it.relative_residual())) return false;
    const double norm = it.now().equations;
    units_[j] = unit_for(norm);
    to_relative_[j] = norm > 0 ? units_[j] / norm * it.error() : 0;
    first_errors_[j] = errors_[j] = it.error();
    arch::scale(queue_, first_[j], it.r, Factor::of(1 / units_[j]));
    arch::copy(queue_, method_.residuals()[j], first_[j]);
    return true;
  }

  void run() {
    for (const ColumnsView& sums : {ColumnsView(corrections_), method_.solutions()}) clear(sums);
    method_.forget_directions();
    double truth = std::ranges::max(first_errors_);
    double trust = fall_ > 0 ? 0 : 1;  // the last estimate over the truth
    while (truth > options_.tolerance && results_[0].iterations < options_.max_iterations) {
      const double estimate = iterate(truth);
      collect_solutions();
      if (estimate < trust * options_.tolerance) {  // the caller verifies each anyway
        std::ranges::fill(errors_, 0);
        break;
      }
      const double before = std::exchange(truth, replace_residuals());
      trust = std::min(1.0, estimate / truth);
      if (!(truth < 0.5 * before)) break;
      if (truth > 4 * estimate) method_.forget_directions();
    }
  }

  /// Adds its correction to x, unless that would overflow or has been seen to make x worse.
  void correct(int j, const VectorView& x, const VectorView& spare) const {
    if (!(errors_[j] <= first_errors_[j])) return;
    if (x.format != spare.format) arch::copy(queue_, spare, x);
    const Cell norm = queue_.device.wait_for([&](Cell* result) {
      detail::run<arch::TryCorrection>(system_.context, Factor::of(units_[j] * system_.scale),
                                       corrections_[j], x.format == spare.format ? x : spare, spare, result);
    });
    if (norm.re <= largest_in(x.format)) arch::copy(queue_, x, spare);
  }

 private:
  void clear(const ColumnsView& vectors) const {
    queue_.device.set_bytes(vectors.data, 0, vectors.stride() * vectors.count * bytes_of(vectors.format));
  }

  /// Until the largest relative residual has fallen enough; returns its estimate.
  double iterate(double start) {
    double least = start;
    for (Index waited = 0; waited < block_patience && results_[0].iterations < options_.max_iterations;
         ++waited) {
      const std::vector<double> squares = method_.step();
      if (squares.empty()) break;
      double worst = 0;
      for (int j = 0; j < count_; ++j) {
        ++results_[j].iterations;
        worst = std::max(worst, results_[j].history.emplace_back(std::sqrt(squares[j]) * to_relative_[j]));
      }
      if (options_.progress)
        call_user(system_.context, [&] { options_.progress(results_[0].iterations, worst); });
      if (worst <= std::max({0.95 * options_.tolerance, fall_ * start, 0x1p-52 * start})) return worst;
      if (worst < least) least = worst, waited = 0;
    }
    return least;
  }

  void collect_solutions() {
    for (int j = 0; j < count_; ++j)
      arch::axpy(queue_, corrections_[j], method_.solutions()[j], Factor::of(1));
    clear(method_.solutions());
  }

  /// Gives the method the true residuals of the corrections, and returns the largest relative one.
  double replace_residuals() {
    exact_->multiply(queue_, product_of(residuals_, corrections_, -1, first_.data, 1));
    double worst = 0;
    for (int j = 0; j < count_; ++j) {
      arch::copy(queue_, method_.residuals()[j], residuals_[j]);
      errors_[j] = norm_of(system_.context, method_.residuals()[j]) * to_relative_[j];
      worst = is_finite(errors_[j]) ? std::max(worst, errors_[j]) : HUGE_VAL;
    }
    return worst;
  }

  const System& system_;
  const SolveOptions& options_;
  std::span<SolveResult> results_;
  int count_;
  BlockCg& method_;
  double fall_;
  std::shared_ptr<const Operator> exact_;
  Queue queue_ = Queue::own_kernels(*device_of(system_.context));
  WorkColumns first_{system_.context, system_.size, system_.wide, count_};
  WorkColumns corrections_{system_.context, system_.size, system_.wide, count_};
  WorkColumns residuals_{system_.context, system_.size, system_.wide, count_};
  double units_[most_at_once]{};
  double to_relative_[most_at_once]{};
  double first_errors_[most_at_once]{};
  double errors_[most_at_once]{};  // as last seen
};

}  // namespace

void solve_by_block_cg(const System& system, const SolveOptions& options, const Attempt::Batch& batch,
                       bool is_narrow, const std::function<BlockCg&(int count)>& method_for) {
  const auto& [room, x, b, results] = batch;
  for (std::size_t first = 0; first + 1 < x.size(); first += most_at_once) {
    const auto count = static_cast<int>(std::min<std::size_t>(most_at_once, x.size() - first));
    Block block(system, options, method_for(count), is_narrow, results.subspan(first, count));
    bool usable = true;
    for (int j = 0; j < count; ++j) {
      const Iterate iterate(system, room, x[first + j], b[first + j], options.tolerance);
      usable = block.take(j, iterate) && usable;
      if (is_finite(iterate.relative_residual())) arch::copy(system.context, x[first + j], iterate.x);
    }
    if (!usable) continue;
    iterating(system.context, [&] { block.run(); });
    for (int j = 0; j < count; ++j) block.correct(j, x[first + j], room[0]);
  }
}

}  // namespace lafem::detail
