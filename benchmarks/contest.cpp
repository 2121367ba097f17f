#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace lafem::bench {
namespace {

bool is_quick() { return std::getenv("LAFEM_BENCHMARK_QUICK") != nullptr; }

double seconds_each(const Context& context, const Runner& side, int runs) {
  context.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < runs; ++i) side.run();
  context.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

/// Also warms up.
int runs_for_a_turn(const Context& context, const Runner& side) {
  side.run();
  const double least_seconds = is_quick() ? 0.005 : 0.02;
  int runs = 1;
  while (seconds_each(context, side, runs) * runs < least_seconds) runs *= 2;
  return runs;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void Contest::compare(const Runner& ours, const std::string& peer_name, const Runner& peer,
                      double target) const {
  const int our_runs = runs_for_a_turn(context, ours);
  const int peer_runs = runs_for_a_turn(context, peer);
  const int rounds = is_quick() ? 3 : 9;
  std::vector<double> our_times(rounds);
  std::vector<double> peer_times(rounds);
  while (state_.KeepRunning()) {
    for (int round = 0; round < rounds; ++round) {
      our_times[round] = seconds_each(context, ours, our_runs);
      peer_times[round] = seconds_each(context, peer, peer_runs);
    }
    state_.SetIterationTime(median(our_times));
  }
  const double rate = ours.work / median(our_times);
  state_.SetLabel(peer_name);
  state_.counters["peer_us"] = median(peer_times) * 1e6;
  state_.counters["speedup"] = rate / (peer.work / median(peer_times));
  if (ours.work != 1) state_.counters["rate"] = rate / 1e9;
  if (target > 0) state_.counters["target"] = target;
}

void Contest::compare_timed(const Timed& ours, const Timed& peer, double target,
                            const std::function<std::string()>& note, int rounds) const {
  compare_with_best(ours, {peer}, target, [&](std::size_t) { return note(); }, rounds);
}

void Contest::compare_with_best(const Timed& ours, const std::vector<Timed>& settings, double target,
                                const std::function<std::string(std::size_t)>& note, int rounds) const {
  std::vector<double> our_times(is_quick() ? 1 : rounds);
  std::vector<std::vector<double>> peer_times(settings.size(), our_times);
  while (state_.KeepRunning()) {
    for (std::size_t round = 0; round < our_times.size(); ++round) {
      our_times[round] = ours();
      for (std::size_t k = 0; k < settings.size(); ++k) peer_times[k][round] = settings[k]();
    }
    state_.SetIterationTime(median(our_times));
  }
  const auto best = std::ranges::min_element(peer_times, {}, median);
  state_.SetLabel(note(best - peer_times.begin()));
  state_.counters["peer_us"] = median(*best) * 1e6;
  state_.counters["speedup"] = median(*best) / median(our_times);
  if (target > 0) state_.counters["target"] = target;
}

void Contest::time_alone(const Timed& ours, const std::function<std::string()>& note) const {
  std::vector<double> times(is_quick() ? 1 : 5);
  while (state_.KeepRunning()) {
    std::ranges::generate(times, ours);
    state_.SetIterationTime(median(times));
  }
  state_.SetLabel(note());
}

void enter(Backend backend, const std::string& name, const std::function<void(const Contest&)>& body) {
  if (!is_available(backend)) return;
  const std::string full_name = (backend == Backend::cuda ? "gpu/" : "cpu/") + name;
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(full_name.c_str(),
                               [=](benchmark::State& state) { body(Contest(state, backend)); })
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

const SparseMatrixCSR<double>& problem(const Context& context, const std::string& name) {
  // Never destroyed, since CUDA may end first.
  static auto& kept = *new std::pair<std::string, std::unique_ptr<SparseMatrixCSR<double>>>;
  auto& [kept_name, matrix] = kept;
  if (kept_name == name && matrix->context() == context) return *matrix;
  matrix.reset();
  matrix = std::make_unique<SparseMatrixCSR<double>>(make_problem(context, name));
  if (name.starts_with("tets")) *matrix = matrix->permuted(reverse_cuthill_mckee(*matrix));
  kept_name = name;
  return *matrix;
}

double bytes_moved(const Context& context, const std::function<void()>& run) {
  context.reset_counters();
  run();
  return double(context.counters().bytes);
}

Runner jacobi_cg(const SparseMatrixCSR<double>& a, const DenseVector<double>& b, int iterations) {
  const SolveOptions options{.tolerance = 0,
                             .max_iterations = iterations,
                             .method = Method::cg,
                             .preconditioner = Preconditioner::jacobi,
                             .precision = Precision::full};
  return {[solver = std::make_shared<Solver<double>>(a, options),
           x = std::make_shared<DenseVector<double>>(a.context(), a.rows()), &b, iterations] {
    x->fill(0);
    if (solver->solve(*x, b).iterations != iterations) throw Error("CG stopped early");
  }};
}

}  // namespace lafem::bench
