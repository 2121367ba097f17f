// A program that treats lafem as other people's programs do. Usage: lafem_host SCENARIO; it returns 0 if all
// is well.
#include <lafem/lafem.hpp>

#include <lafem.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#if LAFEM_HAS_MPI
#include <mpi.h>
#endif

#include <cfenv>
#include <cmath>
#include <iostream>
#include <map>

#if LAFEM_HAS_MPI
namespace {
int committed_types = 0;
}  // namespace

// MPI's profiling interface sends the library's calls here.
int MPI_Type_commit(MPI_Datatype* type) {
  ++committed_types;
  return PMPI_Type_commit(type);
}
int MPI_Type_free(MPI_Datatype* type) {
  --committed_types;
  return PMPI_Type_free(type);
}
#endif

namespace {

using namespace lafem;
using Vector = DenseVector<double>;

bool solves(const Context& context, const char* problem, const SolveOptions& options = {}) {
  const GlobalMatrix<double> a = make_global_problem(context, problem);
  Vector x(context, a.rows());
  return solve(a, x, a.row_sums(), options).converged() && std::abs(x.norm_max() - 1) < 1e-5;
}

bool multiplies_and_factors() {
  const Context host(Backend::generic);
  constexpr Index n = 600;
  DenseMatrix<double> a(host, n, n);
  DenseMatrix<double> b(host, n, n);
  a.fill_random();
  b.gemm(a, DenseMatrix<double>::identity(host, n));
  Lu<double>(a).solve(b);
  b.axpy(DenseMatrix<double>::identity(host, n), -1);
  return b.norm_max() < 1e-9;
}

bool does_all() {
  const Context host(Backend::generic);
  return solves(host, "q1:30") && multiplies_and_factors() &&
         (LAFEM_HAS_MUMPS == 0 || solves(host, "q1:24", {.preconditioner = Preconditioner::direct}));
}

bool works_after_fork() {
  if (!does_all()) return false;
  const pid_t child = fork();
  if (child == 0) _exit(does_all() ? 0 : 1);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0 && does_all();
}

/// OpenMP's threads start after the traps are set, and so have them too.
bool works_with_traps() {
  constexpr int traps = FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID;
  feenableexcept(traps);
  const Context host(Backend::generic);
  for (const Index size : {3, 1000000}) {
    Vector x(host, size);
    x.fill(1e200);
    if (std::abs(x.norm2() / 1e200 / std::sqrt(double(size)) - 1) > 1e-12) return false;
  }
  auto a = make_problem(host, "q1:5");
  a.set(0, 0, 0);
  Vector x(host, a.rows());
  return !solve(a, x, a.row_sums(), {.preconditioner = Preconditioner::jacobi}).converged() && does_all() &&
         solves(host, "elasticity:10") && eigenpairs(make_problem(host, "q1:12")).solved() &&
         fegetexcept() == traps;
}

bool leaves_the_process_alone() {
  omp_set_num_threads(3);
  omp_set_dynamic(1);
  std::srand(7);
  const int next = std::rand();
  std::srand(7);
  const Comm comm = Comm::world(Backend::generic);
  GlobalMatrix<double>::distribute(comm.context(), make_problem(comm.context().local(), "q1:10"));
  return does_all() && std::rand() == next && omp_get_max_threads() == 3 && omp_get_dynamic() == 1;
}

bool one_rank_leaves() {
  const Comm comm = Comm::world(Backend::generic);
  return comm.rank() != 1 && comm.sum(1) > 0;
}

bool one_rank_throws_before_its_exchange() {
  const Comm comm = Comm::world(Backend::generic);
  const GlobalMatrix<double> a = make_global_problem(comm.context(), "q1:20");
  int calls = 0;
  const LinearOperator<double> own(comm.context(), a.rows(), a.rows(), [&](Vector& y, const Vector& x) {
    if (comm.rank() == 1 && ++calls == 8) throw std::runtime_error("the operator has failed");
    a.apply(y, x);
  });
  Vector x(comm.context(), a.rows());
  return solve(own, x, a.row_sums()).converged();
}

int world_handle() {
#if LAFEM_HAS_MPI
  return MPI_Comm_c2f(MPI_COMM_WORLD);
#else
  return 0;
#endif
}

bool one_rank_has_another_format() {
  const Comm comm = Comm::world(Backend::generic);
  lafem_context* context = nullptr;
  lafem_global_csr* a = nullptr;
  lafem_solver* solver = nullptr;
  lafem_vector* x = nullptr;
  lafem_vector* b = nullptr;
  const std::int64_t offsets[] = {0, 2};
  const std::int64_t columns[] = {0, 1};
  const double values[] = {1.0 + comm.rank(), 3};
  return !(lafem_context_create_mpi(&context, world_handle(), LAFEM_GENERIC) ||
           lafem_global_csr_create(&a, context, LAFEM_DOUBLE, 1, offsets, columns, values, 0) ||
           lafem_solver_create_global(&solver, a, nullptr) ||
           lafem_vector_create(&x, context, LAFEM_DOUBLE, 1) ||
           lafem_vector_create(&b, context, comm.rank() == 1 ? LAFEM_FLOAT : LAFEM_DOUBLE, 1)) &&
         lafem_solver_solve(solver, x, b, nullptr, nullptr) == LAFEM_BAD_ARGUMENT &&
         lafem_global_csr_apply(x, a, b, {1, 0}, {0, 0}) == LAFEM_BAD_ARGUMENT;
}

/// MPICH prints a warning for each datatype that outlives it.
bool leaves_mpi_no_datatype() {
#if LAFEM_HAS_MPI
  MPI_Init(nullptr, nullptr);
  const Comm comm = Comm::world(Backend::generic);
  const bool has_used_one = solves(comm.context(), "q1:10") && committed_types > 0;
  MPI_Finalize();
  return has_used_one && committed_types == 0;
#else
  return false;
#endif
}

bool a_rank_starts_the_command() {
  Comm::world(Backend::generic);
  return std::system("lafem --version && LAFEM_MPI=off lafem solve --problem q1:4") == 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::map<std::string_view, bool (*)()> scenarios{{"all", does_all},
                                                           {"fork", works_after_fork},
                                                           {"traps", works_with_traps},
                                                           {"state", leaves_the_process_alone},
                                                           {"leave", one_rank_leaves},
                                                           {"throw", one_rank_throws_before_its_exchange},
                                                           {"format", one_rank_has_another_format},
                                                           {"finalize", leaves_mpi_no_datatype},
                                                           {"command", a_rank_starts_the_command}};
    return scenarios.at(argc > 1 ? argv[1] : "")() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
