#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

void check_dimensions(int dimensions) {
  if (dimensions != 2 && dimensions != 3)
    detail::fail("the coordinates have {} dimensions, which must be 2 or 3", dimensions);
}

template <class Handle>
int set_gradient(lafem_options* options, const Handle* gradient, const double* coordinates, int dimensions) {
  return with(gradient, [&]<class T>(const auto& matrix, T) {
    check_dimensions(dimensions);
    const std::span given = span_of(coordinates, matrix.columns() * dimensions);
    held(options).coordinates = {{given.begin(), given.end()}, dimensions};
    held(options).gradient = matrix;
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
    check_dimensions(dimensions);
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

int lafem_options_set_preconditioner_operator(lafem_options* options, const lafem_operator* m) {
  return guarded([&] { held(options).user_preconditioner = any_of(m); });
}

int lafem_options_set_preconditioner_matrix(lafem_options* options, const lafem_operator* p) {
  return guarded([&] { held(options).preconditioner_matrix = any_of(p); });
}

int lafem_options_add_unit_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  const int64_t* indices, const double* values, int64_t count, int base) {
  return guarded([&] {
    const UnitFilter unit(held(context), size, from_base(indices, count, base, size),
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
    const SlipFilter slip(held(context), size, block_size,
                          from_base(nodes, count, base, size / std::max(block_size, 1)),
                          span_of(normals, detail::entry_count("normals", count, block_size)));
    held(options).filter = held(options).filter.then(slip);
  });
}

int lafem_options_set_fields(lafem_options* options, const int32_t* fields, int64_t rows) {
  return guarded([&] {
    const std::span given = span_of(fields, rows);
    held(options).fields.assign(given.begin(), given.end());
  });
}

int lafem_options_set_schur_matrix(lafem_options* options, const lafem_csr* matrix) {
  return guarded([&] { held(options).schur_matrix = any_of(matrix); });
}

int lafem_options_set_schur_matrix_global(lafem_options* options, const lafem_global_csr* matrix) {
  return guarded([&] { held(options).schur_matrix = any_of(matrix); });
}

int lafem_options_set_gradient(lafem_options* options, const lafem_csr* gradient, const double* coordinates,
                               int dimensions) {
  return set_gradient(options, gradient, coordinates, dimensions);
}

int lafem_options_set_gradient_global(lafem_options* options, const lafem_global_csr* gradient,
                                      const double* coordinates, int dimensions) {
  return set_gradient(options, gradient, coordinates, dimensions);
}
