// Usage: lafem_solve_once PROBLEM lafem, or mpirun lafem_solve_once PROBLEM hypre RELAXATION
// Solves for a random right-hand side to 1e-8, and prints the seconds of set-up and solve, the iterations,
// and the peak memory of all ranks in MiB. Both count from the assembled matrix on; the memory includes it,
// but not the idle program.
#include <lafem/lafem.hpp>

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <malloc.h>
#include <mpi.h>

#include <cstdio>
#include <fstream>
#include <numeric>

namespace {

using namespace lafem;

struct Figures {
  double setup;
  double solve;
  Index iterations;
};

void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

double resident_memory(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

DenseVector<double> random_rhs(const SparseMatrixCSR<double>& a) {
  DenseVector<double> b(a.context(), a.rows());
  b.fill_random();
  return b;
}

Figures by_lafem(const char* problem) {
  const auto a = make_problem(Context(Backend::generic), problem);
  const auto b = random_rhs(a);
  DenseVector<double> x(a.context(), a.rows());
  forget_peak_memory();
  const SolveResult result = solve(a, x, b);
  if (!result.converged()) throw Error(result.message);
  return {result.setup_seconds, result.solve_seconds, result.iterations};
}

/// This rank's share of the rows.
struct HypreSystem {
  HypreSystem(const SparseMatrixCSR<double>& whole, int rank, int ranks) {
    const auto first = static_cast<int>(whole.rows() * rank / ranks);
    const auto count = static_cast<int>(whole.rows() * (rank + 1) / ranks) - first;
    std::vector<int> rows(count);
    std::iota(rows.begin(), rows.end(), first);
    const IndexSpan offsets = whole.row_offsets();
    HYPRE_IJMatrix matrix = nullptr;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, first + count - 1, first, first + count - 1, &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    std::vector<int> inside(count);
    std::vector<int> outside(count);
    for (const int row : rows) {
      for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
        const int column = whole.column_indices()[k];
        ++(column >= first && column < first + count ? inside : outside)[row - first];
      }
    }
    HYPRE_IJMatrixSetDiagOffdSizes(matrix, inside.data(), outside.data());
    HYPRE_IJMatrixInitialize(matrix);
    const double* const values = whole.values().data();
    for (const int row : rows) {
      auto length = static_cast<int>(offsets[row + 1] - offsets[row]);
      HYPRE_IJMatrixSetValues(matrix, 1, &length, &row, whole.column_indices() + offsets[row],
                              values + offsets[row]);
    }
    HYPRE_IJMatrixAssemble(matrix);
    HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&a));

    const auto vector_of = [&](const DenseVector<double>& entries, HYPRE_ParVector& made) {
      HYPRE_IJVector vector = nullptr;
      HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, first + count - 1, &vector);
      HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(vector);
      HYPRE_IJVectorSetValues(vector, count, rows.data(), entries.data() + first);
      HYPRE_IJVectorAssemble(vector);
      HYPRE_IJVectorGetObject(vector, reinterpret_cast<void**>(&made));
    };
    vector_of(random_rhs(whole), b);
    vector_of(DenseVector<double>(whole.context(), whole.rows()), x);
  }

  HYPRE_ParCSRMatrix a = nullptr;
  HYPRE_ParVector b = nullptr;
  HYPRE_ParVector x = nullptr;
};

/// CG with BoomerAMG and one level of aggressive coarsening. A relaxation of 0 keeps hypre's default.
Figures by_hypre(const char* problem, int relaxation, int rank, int ranks) {
  HYPRE_Init();
  const HypreSystem system(make_problem(Context(Backend::generic), problem), rank, ranks);
  forget_peak_memory();
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  if (relaxation != 0) HYPRE_BoomerAMGSetRelaxType(amg, relaxation);
  HYPRE_Solver cg = nullptr;
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_ParCSRPCGSetTol(cg, 1e-8);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  HYPRE_ParCSRPCGSetup(cg, system.a, system.b, system.x);
  const double set_up = MPI_Wtime();
  if (HYPRE_ParCSRPCGSolve(cg, system.a, system.b, system.x) != 0) throw Error("hypre did not converge");
  int iterations = 0;
  HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
  return {set_up - start, MPI_Wtime() - set_up, iterations};
}

void print(const Figures& figures, double memory) {
  std::printf("%g %g %ld %g\n", figures.setup, figures.solve, figures.iterations, memory);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (argc == 3) {
    const double idle = resident_memory("VmRSS:");
    const Figures figures = by_lafem(argv[1]);
    print(figures, resident_memory("VmHWM:") - idle);
    return 0;
  }
  MPI_Init(&argc, &argv);
  const double idle = resident_memory("VmRSS:");
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Figures figures = by_hypre(argv[1], std::stoi(argv[3]), rank, ranks);
  double memory = resident_memory("VmHWM:") - idle;
  MPI_Allreduce(MPI_IN_PLACE, &memory, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) print(figures, memory);
  MPI_Finalize();
}
