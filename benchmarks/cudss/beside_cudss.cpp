// Usage: lafem_beside_cudss A.mtx THREADING_LAYER
// Solves a real system with a random right-hand side by cuDSS's LU, called directly, and by lafem's direct
// solver, in turns. Both start from CSR on the GPU. THREADING_LAYER is cuDSS's libcudss_mtlayer_gomp.so.
#include <lafem/lafem.hpp>

#include <cudss.h>

#include <chrono>
#include <cstdio>

namespace {

using namespace lafem;
using Matrix = SparseMatrixCSR<double>;
using Vector = DenseVector<double>;

void check(cudssStatus_t status) {
  if (status != CUDSS_STATUS_SUCCESS) throw DeviceError("cuDSS failed with status " + std::to_string(status));
}

template <class Work>
double seconds_of(const Context& context, const Work& work) {
  context.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  context.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void print_row(const char* name, double first, double again, const Matrix& a, const Vector& x,
               const Vector& b) {
  Vector r(a.context(), a.rows());
  a.residual(r, x, b);
  std::printf("| %s | %.3f | %.3f | %.0e |\n", name, first, again, r.norm2() / b.norm2());
}

void run_cudss(Matrix& a, const Vector& b, const char* threading_layer) {
  const Context& context = a.context();
  const Index n = a.rows();
  Vector x(context, n);
  cudssHandle_t handle = nullptr;
  cudssConfig_t config = nullptr;
  cudssData_t data = nullptr;
  cudssMatrix_t matrix = nullptr;
  cudssMatrix_t solution = nullptr;
  cudssMatrix_t rhs = nullptr;
  const auto execute = [&](int phase) {
    check(cudssExecute(handle, phase, config, data, matrix, solution, rhs));
  };

  const double first = seconds_of(context, [&] {
    check(cudssCreate(&handle));
    check(cudssSetStream(handle, context.stream()));
    check(cudssSetThreadingLayer(handle, threading_layer));
    check(cudssConfigCreate(&config));
    check(cudssDataCreate(handle, &data));
    check(cudssMatrixCreateCsr(&matrix, n, n, a.nonzeros(), a.row_offsets().data(), nullptr,
                               a.column_indices(), a.values().data(), CUDA_R_32I, CUDA_R_32I, CUDA_R_64F,
                               CUDSS_MTYPE_GENERAL, CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO));
    check(cudssMatrixCreateDn(&solution, n, 1, n, x.data(), CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));
    check(cudssMatrixCreateDn(&rhs, n, 1, n, b.data(), CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));
    for (const int phase : {CUDSS_PHASE_ANALYSIS, CUDSS_PHASE_FACTORIZATION, CUDSS_PHASE_SOLVE})
      execute(phase);
  });
  const double again = seconds_of(context, [&] {
    for (const int phase : {CUDSS_PHASE_REFACTORIZATION, CUDSS_PHASE_SOLVE}) execute(phase);
  });
  print_row("cuDSS", first, again, a, x, b);

  for (cudssMatrix_t each : {matrix, solution, rhs}) check(cudssMatrixDestroy(each));
  check(cudssDataDestroy(handle, data));
  check(cudssConfigDestroy(config));
  check(cudssDestroy(handle));
}

void run_lafem(const Matrix& a, const Vector& b) {
  Vector x(a.context(), a.rows());
  std::optional<Solver<double>> solver;
  SolveResult result;
  const double first = seconds_of(a.context(), [&] {
    result = solver.emplace(a, SolveOptions{.preconditioner = Preconditioner::direct}).solve(x, b);
  });
  x.fill(0);
  const double again = seconds_of(a.context(), [&] {
    solver->refresh(a);
    result = solver->solve(x, b);
  });
  const std::string name = "lafem, " + std::to_string(result.iterations) + " substitution(s), " +
                           std::string(to_string(result.precision));
  print_row(name.c_str(), first, again, a, x, b);
  for (const std::string& note : result.notes) std::puts(note.c_str());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const Context context(Backend::cuda);
  auto a = read_matrix_market<Matrix>(context, argv[1]);
  Vector b(context, a.rows());
  b.fill_random();
  std::puts("| | First solve, s | New values and a solve, s | Residual |\n|---|---|---|---|");
  for (int turn = 0; turn < 3; ++turn) {
    run_cudss(a, b, argv[2]);
    run_lafem(a, b);
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
