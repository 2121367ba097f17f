// Usage: lafem_precision_study [FINEST_LEVEL] >study.csv
// Defect correction for each pair of precisions, on 2^level x 2^level cells. The outer one holds the matrix,
// the solution and the residual; the inner one gains three digits at a time, with multigrid. It ends when the
// residual no longer halves, or is below 1e-13.
#include "graded_square.hpp"

#include <lafem/lafem.hpp>

#include <malloc.h>

#include <chrono>
#include <cstdio>

namespace lafem::bench {
namespace {

/// The system in float or double, in the Context.
template <class T>
class Outer {
 public:
  Outer(const Context& context, const QuadMatrixCSR& a, const QuadVector& b)
      : a_(a.to_double(context).convert<T>()), b_(b.to_double(context).convert<T>()), x_(context, b.size()) {}

  SparseMatrixCSR<double> matrix() const { return a_.template convert<double>(); }
  std::vector<double> solution() const { return x_.template convert<double>().to_vector(); }
  void add(const DenseVector<double>& correction) { x_.axpy(correction.convert<T>(), 1); }

  DenseVector<double> residual() const {
    DenseVector<T> r = b_.clone();
    a_.residual(r, x_, r);
    return r.template convert<double>();
  }

 private:
  SparseMatrixCSR<T> a_;
  DenseVector<T> b_;
  DenseVector<T> x_;
};

/// On the CPU.
template <>
class Outer<Quad> {
 public:
  Outer(const Context& context, QuadMatrixCSR a, QuadVector b)
      : context_(context), a_(std::move(a)), b_(std::move(b)), x_(b_.size()) {}

  SparseMatrixCSR<double> matrix() const { return a_.to_double(context_); }
  std::vector<double> solution() const { return x_.to_double(context_).to_vector(); }
  void add(const DenseVector<double>& correction) { x_.axpy(QuadVector(correction), 1); }

  DenseVector<double> residual() const {
    QuadVector r(b_.size());
    a_.apply(r, x_);
    r.axpy(b_, -1);
    return r.to_double(context_, -1);
  }

 private:
  Context context_;
  QuadMatrixCSR a_;
  QuadVector b_;
  QuadVector x_;
};

/// Of the host and the GPU, up to a constant.
double mebibytes_in_use(const Context& context) {
  context.synchronize();
  const struct mallinfo2 heap = mallinfo2();
  return (double(heap.uordblks + heap.hblkhd) -
          (context.backend() == Backend::cuda ? double(context.available_memory()) : 0)) /
         0x1p20;
}

template <class T>
void run_pairs(const char* name, int level, const GradedSquare& problem) {
  using Clock = std::chrono::steady_clock;
  using enum Precision;
  const Context context;
  const QuadVector b = problem.rhs();
  for (const Precision inner : {full, single, half, bfloat16, fixed16}) {
    const double idle = mebibytes_in_use(context);
    Outer<T> outer(context, problem.matrix(), b);
    const auto start = Clock::now();
    Solver<double> solver(outer.matrix(), {.tolerance = 1e-3, .precision = inner});
    DenseVector<double> r = outer.residual();
    const double target = 1e-13 * r.norm2();
    Index iterations = 0;
    Precision used = inner;
    for (double before = HUGE_VAL; r.norm2() > target && r.norm2() < before / 2; r = outer.residual()) {
      before = r.norm2();
      DenseVector<double> correction(context, r.size());
      const SolveResult result = solver.solve(correction, r);
      iterations += result.iterations;
      used = result.precision;
      outer.add(correction);
    }
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    const double memory = mebibytes_in_use(context) - idle;
    std::printf("%d,%ld,%s,%s,%s,%.3e,%ld,%.3g,%.1f\n", level, problem.size(), name,
                std::string(to_string(inner)).c_str(), std::string(to_string(used)).c_str(),
                problem.l2_error(outer.solution()), iterations, seconds, memory);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace lafem::bench

// NOLINTNEXTLINE(bugprone-exception-escape): the table then ends early, with the error's text
int main(int argc, char** argv) {
  using namespace lafem;
  std::puts("level,unknowns,outer,inner,inner_at_the_end,l2_error,iterations,seconds,mebibytes");
  for (int level = 2; level <= (argc > 1 ? std::stoi(argv[1]) : 9); ++level) {
    const bench::GradedSquare problem(Index{1} << level);
    bench::run_pairs<Quad>("quad", level, problem);
    bench::run_pairs<double>("double", level, problem);
    bench::run_pairs<float>("float", level, problem);
  }
}
