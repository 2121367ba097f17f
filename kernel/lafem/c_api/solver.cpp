#include <lafem/c_api/handles.hpp>

#include <algorithm>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

/// Of the calling thread's latest solve.
thread_local SolveResult last_result;
thread_local std::string last_summary;
thread_local bool last_solved = false;  // these two are of the worst of its right-hand sides
thread_local double last_backward_error = 0;

void remember(const SolveResult& result) {
  last_result = result;
  last_solved = result.solved();
  last_backward_error = result.backward_error;
  last_summary =
      fmt::format("{}: {} with preconditioner {}, {} precision", to_string(result.status),
                  to_string(result.method), to_string(result.preconditioner), to_string(result.precision));
  for (const std::string& note : result.notes) last_summary += "; " + note;
}

int report(const SolveResult& result, int64_t* iterations, double* relative_residual) {
  remember(result);
  if (iterations != nullptr) *iterations = result.iterations;
  if (relative_residual != nullptr) *relative_residual = result.relative_residual;
  return result.converged() ? LAFEM_SUCCESS : note_failure(LAFEM_NOT_CONVERGED, result.message.c_str());
}

/// The function sees handles of its own, for the vectors that it is given.
template <class T>
LinearOperator<T> from_callback(const Context& context, Index size, lafem_apply function, void* data) {
  need(function);
  return {context, size, size, [=](DenseVector<T>& y, const DenseVector<T>& x) {
            lafem_vector output{y.range(0, size)};
            const lafem_vector input{const_cast<DenseVector<T>&>(x).range(0, size)};
            if (const int status = function(&output, &input, data); status != 0)
              detail::fail("the operator's function returned {}", status);
          }};
}

AnyOperator any_of(const lafem_csr* a) {
  return std::visit([](const auto& matrix) { return AnyOperator(matrix); }, held(a));
}

template <class T>
int solve_with(Solver<T>& solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
               double* relative_residual) {
  return report(solver.solve(as<T>(x), as<T>(b)), iterations, relative_residual);
}

SolveOptions options_for(const lafem_options* options) {
  return options != nullptr ? options->held : SolveOptions{};
}

template <class Handle>
int create_solver(lafem_solver** solver, const Handle* a, const lafem_options* options) {
  return create(solver, [&] {
    return std::visit(
        [&](const auto& matrix) {
          return decltype(lafem_solver::held)(Solver(matrix, options_for(options)));
        },
        held(a));
  });
}

template <template <class> class Matrix, class Handle>
int refresh(lafem_solver* solver, const Handle* a) {
  return with(solver, [&]<class T>(auto& self, T) {
    const auto* matrix = std::get_if<Matrix<T>>(&held(a));
    if (matrix == nullptr)
      detail::fail("refresh: the solver is for a matrix of {}", detail::name_of(detail::format_of<T>));
    self.refresh(*matrix);
  });
}

}  // namespace

int lafem_options_create(lafem_options** options) {
  return create(options, [] { return SolveOptions{}; });
}

void lafem_options_destroy(lafem_options* options) { delete options; }

int lafem_options_set_tolerance(lafem_options* options, double tolerance) {
  return guarded([&] { held(options).tolerance = tolerance; });
}

int lafem_options_set_max_iterations(lafem_options* options, int64_t limit) {
  return guarded([&] { held(options).max_iterations = limit; });
}

int lafem_options_set(lafem_options* options, const char* name, const char* value) {
  return guarded([&] { set_option(held(options), &need(name), &need(value)); });
}

int lafem_options_set_progress(lafem_options* options, lafem_progress function, void* data) {
  return guarded([&] {
    held(options).progress = nullptr;
    if (function != nullptr)
      held(options).progress = [=](Index iteration, double estimate) {
        if (const int status = function(iteration, estimate, data); status != 0)
          detail::fail("the progress function returned {}", status);
      };
  });
}

int lafem_options_set_setup_progress(lafem_options* options, lafem_setup_progress function, void* data) {
  return guarded([&] {
    held(options).setup_progress = nullptr;
    if (function != nullptr)
      held(options).setup_progress = [=](std::string_view stage) {
        if (const int status = function(std::string(stage).c_str(), data); status != 0)
          detail::fail("the progress function returned {}", status);
      };
  });
}

int lafem_options_set_coordinates(lafem_options* options, const lafem_context* context,
                                  const double* coordinates, int64_t nodes, int dimensions) {
  return guarded([&] {
    held(context);
    if (dimensions != 2 && dimensions != 3)
      detail::fail("the coordinates have {} dimensions, which must be 2 or 3", dimensions);
    const std::span given = span_of(coordinates, detail::entry_count("coordinates", nodes, dimensions));
    held(options).coordinates = {{given.begin(), given.end()}, dimensions};
    held(options).multigrid.near_null_space.clear();
    held(options).block_size = dimensions;
  });
}

int lafem_options_add_near_null_vector(lafem_options* options, const double* entries, int64_t size) {
  return guarded([&] {
    const std::span given = span_of(entries, size);
    held(options).multigrid.near_null_space.emplace_back(given.begin(), given.end());
  });
}

int lafem_options_add_level(lafem_options* options, const lafem_csr* prolongation,
                            const lafem_csr* restriction) {
  return guarded([&] {
    held(options).multigrid.prolongations.push_back(any_of(prolongation));
    if (restriction != nullptr) held(options).multigrid.restrictions.push_back(any_of(restriction));
  });
}

int lafem_options_set_preconditioner(lafem_options* options, const lafem_context* context, int format,
                                     int64_t size, lafem_apply function, void* data) {
  return guarded([&] {
    const auto tag = static_cast<Format>(format);
    if (format < 0 || format > static_cast<int>(Format::complex128) || tag != detail::compute_format(tag))
      detail::fail("an operator cannot have the format {}", format);
    detail::with_arithmetic_type(tag, [&]<class S>(S) {
      using T = detail::Select<detail::is_complex<S>, std::complex<detail::Real<S>>, S>;
      held(options).user_preconditioner = from_callback<T>(held(context), size, function, data);
    });
  });
}

int lafem_options_add_unit_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  const int64_t* indices, const double* values, int64_t count, int base) {
  return guarded([&] {
    const UnitFilter unit(held(context), size, from_base(indices, count, base),
                          values != nullptr ? span_of(values, count) : std::span<const double>{});
    held(options).filter = held(options).filter.then(unit);
  });
}

int lafem_options_add_mean_filter(lafem_options* options, const lafem_vector* p, const lafem_vector* w,
                                  double mean) {
  return guarded([&] {
    held(options).filter = held(options).filter.then(MeanFilter(as<double>(p), as<double>(w), mean));
  });
}

int lafem_options_add_slip_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  int block_size, const int64_t* nodes, const double* normals, int64_t count,
                                  int base) {
  return guarded([&] {
    const SlipFilter slip(held(context), size, block_size, from_base(nodes, count, base),
                          span_of(normals, detail::entry_count("normals", count, block_size)));
    held(options).filter = held(options).filter.then(slip);
  });
}

int lafem_solver_create_matrix_free(lafem_solver** solver, const lafem_context* context, int format,
                                    int64_t size, lafem_apply function, void* data,
                                    const lafem_options* options) {
  return create(solver, [&] {
    return make_in<lafem_solver>(format, [&]<class T>(T) {
      return Solver<T>(from_callback<T>(held(context), size, function, data), options_for(options));
    });
  });
}

int lafem_solver_solve_many(lafem_solver* solver, lafem_matrix* x, const lafem_matrix* b, int64_t* iterations,
                            double* relative_residuals) {
  return with(solver, [&]<class T>(auto& self, T) {
    auto* const unknowns = std::get_if<DenseMatrix<T>>(&held(x));
    auto* const loads = std::get_if<DenseMatrix<T>>(&held(const_cast<lafem_matrix*>(b)));
    if (unknowns == nullptr || loads == nullptr)
      detail::fail("solve: the solver is for matrices of {}", detail::name_of(detail::format_of<T>));
    MultiVector<T> columns(*unknowns);
    int status = LAFEM_SUCCESS;
    const std::vector<SolveResult> results = self.solve(columns, MultiVector<T>(*loads));
    for (Index j = 0; const SolveResult& result : results) {
      if (report(result, iterations != nullptr ? iterations + j : nullptr,
                 relative_residuals != nullptr ? relative_residuals + j : nullptr) != LAFEM_SUCCESS)
        status = LAFEM_NOT_CONVERGED;
      ++j;
    }
    last_solved = std::ranges::all_of(results, &SolveResult::solved);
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

void lafem_solver_destroy(lafem_solver* solver) { delete solver; }

int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a) {
  return refresh<SparseMatrixCSR>(solver, a);
}

int lafem_solver_refresh_global(lafem_solver* solver, const lafem_global_csr* a) {
  return refresh<GlobalMatrix>(solver, a);
}

int lafem_solver_set_limits(lafem_solver* solver, double tolerance, int64_t max_iterations) {
  return with(solver, [&]<class T>(auto& self, T) { self.set_limits(tolerance, max_iterations); });
}

int lafem_solver_solve(lafem_solver* solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
                       double* relative_residual) {
  return with(solver,
              [&]<class T>(auto& self, T) { return solve_with(self, x, b, iterations, relative_residual); });
}

int lafem_solve(const lafem_csr* a, lafem_vector* x, const lafem_vector* b, const lafem_options* options,
                int64_t* iterations, double* relative_residual) {
  return with(a, [&]<class T>(auto& self, T) {
    Solver<T> solver(self, options_for(options));
    return solve_with(solver, x, b, iterations, relative_residual);
  });
}
