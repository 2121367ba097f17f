#include <lafem/c_api/handles.hpp>

#include <algorithm>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

/// Of the calling thread's latest solve.
thread_local SolveResult last_result;
thread_local std::string last_summary;
thread_local bool last_solved = false;
thread_local double last_backward_error = 0;  // the largest of its right-hand sides

int report(const SolveResult& result, int64_t* iterations, double* relative_residual) {
  if (iterations != nullptr) *iterations = result.iterations;
  if (relative_residual != nullptr) *relative_residual = result.relative_residual;
  return report_outcome(result, to_string(result.method));
}

template <class T>
int solve_with(Solver<T>& solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
               double* relative_residual) {
  return report(solver.solve(as<T>(x), as<T>(b)), iterations, relative_residual);
}

template <class T>
void set_up(lafem_solver** solver, const LinearOperator<T>& a, const lafem_options* options) {
  lafem_solver*& place = need(solver);
  place = new lafem_solver{Solver<T>(a, options_for(options)), a.context()};
}

template <class Handle>
int create_solver(lafem_solver** solver, const Handle* a, const lafem_options* options) {
  return with_all_ranks(
      a, [&]<class T>(const LinearOperator<T>& matrix, T) { set_up(solver, matrix, options); });
}

template <template <class> class Matrix, class Handle>
int refresh(lafem_solver* solver, const Handle* a) {
  return with_all_ranks(solver, [&]<class T>(auto& self, T) {
    const auto* matrix = std::get_if<Matrix<T>>(&held(a));
    if (matrix == nullptr)
      detail::fail("refresh: the solver is for a matrix of {}", detail::name_of(detail::format_of<T>));
    self.refresh(*matrix);
  });
}

}  // namespace

int lafem::detail::c::report_outcome(const SolveResult& result, std::string_view method) {
  last_result = result;
  last_solved = result.solved();
  last_backward_error = result.backward_error;
  last_summary = fmt::format("{}: {} with preconditioner {}, {} precision", to_string(result.status), method,
                             to_string(result.preconditioner), to_string(result.precision));
  for (const std::string& note : result.notes) last_summary += "; " + note;
  return result.converged() ? LAFEM_SUCCESS : note_failure(LAFEM_NOT_CONVERGED, result.message.c_str());
}

int lafem_solver_create_matrix_free(lafem_solver** solver, const lafem_context* context, int format,
                                    int64_t size, lafem_apply function, void* data,
                                    const lafem_options* options) {
  lafem_operator* made = nullptr;
  if (const int status = lafem_operator_from_function(&made, context, format, size, function, data))
    return status;
  return create_solver(solver, std::unique_ptr<lafem_operator>(made).get(), options);
}

int lafem_solver_solve_many(lafem_solver* solver, lafem_matrix* x, const lafem_matrix* b, int64_t* iterations,
                            double* relative_residuals) {
  return with_all_ranks(solver, [&]<class T>(auto& self, T) {
    auto* const unknowns = std::get_if<DenseMatrix<T>>(&held(x));
    auto* const loads = std::get_if<DenseMatrix<T>>(&held(const_cast<lafem_matrix*>(b)));
    if (unknowns == nullptr || loads == nullptr)
      detail::fail("solve: the solver is for matrices of {}", detail::name_of(detail::format_of<T>));
    MultiVector<T> columns(*unknowns);
    const std::vector<SolveResult> results = self.solve(columns, MultiVector<T>(*loads));
    for (Index j = 0; j < std::ssize(results); ++j) {
      if (iterations != nullptr) iterations[j] = results[j].iterations;
      if (relative_residuals != nullptr) relative_residuals[j] = results[j].relative_residual;
    }
    const int status = report(worst_of(results), nullptr, nullptr);
    for (const SolveResult& result : results)
      last_backward_error = std::max(last_backward_error, result.backward_error);
    return status;
  });
}

const char* lafem_last_solve(void) { return last_summary.c_str(); }

int lafem_last_solved(void) { return last_solved ? 1 : 0; }

double lafem_last_backward_error(void) { return last_backward_error; }

const double* lafem_last_history(int64_t* count) {
  if (count != nullptr) *count = std::ssize(last_result.history);
  return last_result.history.data();
}

int lafem_solver_create(lafem_solver** solver, const lafem_csr* a, const lafem_options* options) {
  return create_solver(solver, a, options);
}

int lafem_solver_create_global(lafem_solver** solver, const lafem_global_csr* a,
                               const lafem_options* options) {
  return create_solver(solver, a, options);
}

int lafem_solver_create_operator(lafem_solver** solver, const lafem_operator* a,
                                 const lafem_options* options) {
  return create_solver(solver, a, options);
}

void lafem_solver_destroy(lafem_solver* solver) { delete solver; }

int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a) {
  return refresh<SparseMatrixCSR>(solver, a);
}

int lafem_solver_refresh_global(lafem_solver* solver, const lafem_global_csr* a) {
  return refresh<GlobalMatrix>(solver, a);
}

int lafem_solver_refresh_operator(lafem_solver* solver, const lafem_operator* a) {
  return with_all_ranks(solver, [&]<class T>(auto& self, T) { self.refresh(operator_in<T>(a)); });
}

int lafem_solver_set_limits(lafem_solver* solver, double tolerance, int64_t max_iterations) {
  return with_all_ranks(solver, [&]<class T>(auto& self, T) { self.set_limits(tolerance, max_iterations); });
}

int lafem_solver_solve(lafem_solver* solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
                       double* relative_residual) {
  return with_all_ranks(
      solver, [&]<class T>(auto& self, T) { return solve_with(self, x, b, iterations, relative_residual); });
}

int lafem_solve(const lafem_csr* a, lafem_vector* x, const lafem_vector* b, const lafem_options* options,
                int64_t* iterations, double* relative_residual) {
  return with(a, [&]<class T>(auto& self, T) {
    Solver<T> solver(self, options_for(options));
    return solve_with(solver, x, b, iterations, relative_residual);
  });
}
