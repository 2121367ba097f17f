#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/c_api/handles.hpp>
#include <lafem/io/matrix_market.hpp>

#include <vector>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

template <class I>
std::vector<Index> from_base(const I* indices, Index count, int base) {
  std::vector<Index> shifted(count);
  for (Index k = 0; k < count; ++k) shifted[k] = Index{(&need(indices))[k]} - base;
  return shifted;
}

template <class Choice>
Choice named(std::string_view option, std::string_view name, std::initializer_list<Choice> known) {
  for (const Choice value : known) {
    if (to_string(value) == name) return value;
  }
  detail::fail("the option {} has no value '{}'", option, name);
}

template <class T>
int solve_with(Solver<T>& solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
               double* relative_residual) {
  const SolveResult result = solver.solve(as<T>(x), as<T>(b));
  if (iterations != nullptr) *iterations = result.iterations;
  if (relative_residual != nullptr) *relative_residual = result.relative_residual;
  return result.converged() ? LAFEM_SUCCESS : note_failure(LAFEM_NOT_CONVERGED, result.message.c_str());
}

SolveOptions options_for(const lafem_options* options) {
  return options != nullptr ? options->held : SolveOptions{};
}

}  // namespace

int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t* row_offsets, const int32_t* column_indices, const void* values,
                     int base) {
  return create(a, [&] {
    if (base != 0 && base != 1) detail::fail("indices count from 0 or 1, not from {}", base);
    detail::check_sparse_shape("lafem_csr_create", rows, columns);
    const std::vector<Index> offsets = from_base(row_offsets, rows + 1, base);
    if (offsets.front() != 0 || offsets.back() < 0)
      detail::fail("the row offsets run from {} to {}, and indices count from {}", row_offsets[0],
                   row_offsets[rows], base);
    const std::vector<Index> indices = from_base(column_indices, offsets.back(), base);
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      const auto entries = DenseVector<T>::view(Context(Backend::generic),
                                                static_cast<T*>(const_cast<void*>(values)), offsets.back());
      return SparseMatrixCSR<T>::from_arrays(held(context), rows, columns, offsets, indices, entries.span());
    });
  });
}

int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path) {
  return create(a, [&] {
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      return read_matrix_market<SparseMatrixCSR<T>>(held(context), &need(path));
    });
  });
}

void lafem_csr_destroy(lafem_csr* a) { delete a; }

int lafem_csr_shape(int64_t* rows, int64_t* columns, int64_t* nonzeros, const lafem_csr* a) {
  return with(a, [&]<class T>(auto& self, T) {
    std::tie(need(rows), need(columns), need(nonzeros)) =
        std::tuple(self.rows(), self.columns(), self.nonzeros());
  });
}

int lafem_csr_set_values(lafem_csr* a, const void* values) {
  return with(a, [&]<class T>(auto& self, T) {
    self.values().copy(DenseVector<T>::view(Context(Backend::generic),
                                            static_cast<T*>(const_cast<void*>(values)), self.nonzeros()));
  });
}

int lafem_csr_apply(lafem_vector* y, const lafem_csr* a, const lafem_vector* x, lafem_number alpha,
                    lafem_number beta) {
  return with(a, [&]<class T>(auto& self, T) {
    self.apply(as<T>(y), as<T>(x), number_for<T>(alpha), number_for<T>(beta));
  });
}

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
  return guarded([&] {
    const std::string_view option = &need(name);
    const std::string_view word = &need(value);
    if (option == "solver") {
      held(options).method = named(option, word, {Method::automatic, Method::cg});
    } else if (option == "precond") {
      held(options).preconditioner =
          named(option, word, {Preconditioner::automatic, Preconditioner::none, Preconditioner::jacobi});
    } else if (option == "precision") {
      held(options).precision = named(option, word, {Precision::mixed, Precision::full});
    } else {
      detail::fail("there is no option '{}'; there are solver, precond and precision", option);
    }
  });
}

int lafem_solver_create(lafem_solver** solver, const lafem_csr* a, const lafem_options* options) {
  return create(solver, [&] {
    return std::visit(
        [&](const auto& matrix) {
          return decltype(lafem_solver::held)(Solver(matrix, options_for(options)));
        },
        held(a));
  });
}

void lafem_solver_destroy(lafem_solver* solver) { delete solver; }

int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a) {
  return with(solver, [&]<class T>(auto& self, T) {
    const auto* matrix = std::get_if<SparseMatrixCSR<T>>(&held(a));
    if (matrix == nullptr)
      detail::fail("refresh: the solver is for a matrix of {}", detail::name_of(detail::format_of<T>));
    self.refresh(*matrix);
  });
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
