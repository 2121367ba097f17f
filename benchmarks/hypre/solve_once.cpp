// Usage: mpirun hypre_solve_once PROBLEM RELAXATION
#include "../once/measurement.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>

#include <numeric>

namespace {

using namespace lafem;

struct Figures {
  double setup;
  double solve;
  Index iterations;
};

DenseVector<double> random_rhs(const SparseMatrixCSR<double>& a) {
  DenseVector<double> b(a.context(), a.rows());
  b.fill_random();
  return b;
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
  bench::Measurement::forget_peak_memory();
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

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the caller sees that there are no figures
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  const Comm comm = Comm::world(Backend::generic);
  const bench::Measurement measurement(comm);
  const Figures figures = by_hypre(argv[1], std::stoi(argv[2]), comm.rank(), comm.size());
  measurement.print(figures.setup, figures.solve, figures.iterations);
  MPI_Finalize();
}
