/* lafem for C and Fortran. Meanings are those of the C++ interface, with the output first except in solves.
 * Indices count from 0, unless a call takes a `base`.
 *
 * Every function that can fail returns a status; lafem_last_error() then has the cause, and outputs are
 * unchanged. Handles are opaque, keep what they need alive, and may be destroyed in any order; destroying
 * null does nothing. Enumerations are passed as int. Entries on the host have the format's own type: 16 bits
 * for the two halves, two parts for complex ones, and float for Fixed16. */
#ifndef LAFEM_H
#define LAFEM_H

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lafem_context lafem_context;
typedef struct lafem_vector lafem_vector;
typedef struct lafem_matrix lafem_matrix;
typedef struct lafem_csr lafem_csr;
typedef struct lafem_global_csr lafem_global_csr;
typedef struct lafem_options lafem_options;
typedef struct lafem_solver lafem_solver;

/* A coefficient or a sum. With real entries, a coefficient's imaginary part must be zero. */
typedef struct lafem_number {
  double re;
  double im;
} lafem_number;

enum {
  LAFEM_SUCCESS = 0,
  LAFEM_NOT_CONVERGED = 1,
  LAFEM_BAD_ARGUMENT = 2,
  LAFEM_BAD_FILE = 3,
  LAFEM_OUT_OF_RESOURCES = 4,
  LAFEM_DEVICE_FAILURE = 5,
  LAFEM_OTHER_FAILURE = 6
};
enum { LAFEM_AUTOMATIC = 0, LAFEM_GENERIC = 1, LAFEM_CUDA = 2 };
enum {
  LAFEM_HALF = 0,
  LAFEM_BFLOAT16 = 1,
  LAFEM_FLOAT = 2,
  LAFEM_DOUBLE = 3,
  LAFEM_COMPLEX_FLOAT = 4,
  LAFEM_COMPLEX_DOUBLE = 5,
  LAFEM_FIXED16 = 6,
  LAFEM_COMPLEX_FIXED16 = 7
};
enum { LAFEM_OP_NONE = 0, LAFEM_OP_TRANSPOSE = 1, LAFEM_OP_CONJUGATE_TRANSPOSE = 2, LAFEM_OP_CONJUGATE = 3 };
enum { LAFEM_LEFT = 0, LAFEM_RIGHT = 1 };
enum { LAFEM_LOWER = 0, LAFEM_UPPER = 1 };
enum { LAFEM_DIAG_NON_UNIT = 0, LAFEM_DIAG_UNIT = 1 };
enum { LAFEM_TUNING_OFF = 0, LAFEM_TUNING_SEARCH = 1 };

const char* lafem_version(void);

/* Of this thread's last call that did not succeed, and valid until the next such. */
const char* lafem_last_error(void);

/* Contexts. `device` is a GPU's number, or -1 for the current one. */
int lafem_context_create(lafem_context** context, int backend, int device);
void lafem_context_destroy(lafem_context* context);
int lafem_context_backend(int* backend, const lafem_context* context);
int lafem_context_stream(void** stream, const lafem_context* context); /* a cudaStream_t; null on the CPU */
int lafem_synchronize(const lafem_context* context);
int lafem_set_tuning(const lafem_context* context, int tuning);
int lafem_set_launch_shape(const lafem_context* context, const char* operation, int format, int threads,
                           int tiles_per_block, int blocks_per_processor);
int lafem_counters(int64_t* operations, int64_t* flops, int64_t* bytes, const lafem_context* context);
int lafem_reset_counters(const lafem_context* context);

/* Vectors. A new one holds zeros; a view wraps the caller's memory in the context's own. */
int lafem_vector_create(lafem_vector** x, const lafem_context* context, int format, int64_t size);
int lafem_vector_view(lafem_vector** x, const lafem_context* context, int format, void* entries,
                      int64_t size);
int lafem_vector_range(lafem_vector** part, lafem_vector* x, int64_t first, int64_t count);
void lafem_vector_destroy(lafem_vector* x);
int lafem_vector_size(int64_t* size, const lafem_vector* x);
int lafem_vector_data(void** entries, const lafem_vector* x); /* in the context's memory; not for Fixed16 */
int lafem_vector_upload(lafem_vector* x, const void* entries);
int lafem_vector_download(void* entries, const lafem_vector* x);

/* In these, x may have another format where C++ allows it. */
int lafem_copy(lafem_vector* y, const lafem_vector* x);
int lafem_scale(lafem_vector* y, const lafem_vector* x, lafem_number a);
int lafem_axpy(lafem_vector* y, const lafem_vector* x, lafem_number a);
int lafem_axpby(lafem_vector* y, const lafem_vector* x, lafem_number a, lafem_number b);
int lafem_axpy_then_axpby(lafem_vector* y, lafem_vector* x, const lafem_vector* z, lafem_number a,
                          lafem_number b, lafem_number c);
int lafem_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x);

/* In these, all vectors have one format. */
int lafem_fill(lafem_vector* y, lafem_number a);
int lafem_fill_random(lafem_vector* y, uint64_t seed);
int lafem_axpbypcz(lafem_vector* z, const lafem_vector* x, const lafem_vector* y, lafem_number a,
                   lafem_number b, lafem_number c);
int lafem_two_axpys_then_axpy(lafem_vector* z, const lafem_vector* x, lafem_vector* y, const lafem_vector* w,
                              lafem_number a, lafem_number b);
int lafem_component_product(lafem_vector* z, const lafem_vector* x, const lafem_vector* y);
int lafem_component_inverse(lafem_vector* y, const lafem_vector* x, lafem_number a);
int lafem_sum(lafem_number* result, const lafem_vector* x);
int lafem_norm1(double* result, const lafem_vector* x);
int lafem_norm2(double* result, const lafem_vector* x);
int lafem_norm2sqr(double* result, const lafem_vector* x);
int lafem_max_abs(double* value, int64_t* index, const lafem_vector* x);
int lafem_min(double* value, int64_t* index, const lafem_vector* x);
int lafem_max(double* value, int64_t* index, const lafem_vector* x);
int lafem_triple_dot(lafem_number* result, const lafem_vector* d, const lafem_vector* x,
                     const lafem_vector* y);
int lafem_dot_with_own_norm2sqr(lafem_number* dot, double* norm2sqr, const lafem_vector* y,
                                const lafem_vector* x);
int lafem_axpby_norm2sqr(double* result, lafem_vector* y, const lafem_vector* x, lafem_number a,
                         lafem_number b);
int lafem_axpby_dot(lafem_number* result, lafem_vector* y, const lafem_vector* x, const lafem_vector* z,
                    lafem_number a, lafem_number b);
int lafem_two_axpys_then_axpy_dot(lafem_number* dot, double* norm2sqr, lafem_vector* z, const lafem_vector* x,
                                  lafem_vector* y, const lafem_vector* w, const lafem_vector* u,
                                  lafem_number a, lafem_number b);

/* Dense matrices, column-major. `ld` is the leading dimension of the caller's array. */
int lafem_matrix_create(lafem_matrix** a, const lafem_context* context, int format, int64_t rows,
                        int64_t columns);
int lafem_matrix_view(lafem_matrix** a, const lafem_context* context, int format, void* entries, int64_t rows,
                      int64_t columns, int64_t ld);
void lafem_matrix_destroy(lafem_matrix* a);
int lafem_matrix_upload(lafem_matrix* a, const void* entries, int64_t ld);
int lafem_matrix_download(void* entries, int64_t ld, const lafem_matrix* a);
int lafem_gemm(lafem_matrix* c, const lafem_matrix* a, const lafem_matrix* b, int op_a, int op_b,
               lafem_number alpha, lafem_number beta);

/* In place if c is b. */
int lafem_trmm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);
int lafem_trsm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);

/* Sparse matrices, copied from CSR arrays on the host that count from `base`: 0, or 1 for Fortran. */
int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t* row_offsets, const int32_t* column_indices, const void* values, int base);
int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path);
void lafem_csr_destroy(lafem_csr* a);
int lafem_csr_shape(int64_t* rows, int64_t* columns, int64_t* nonzeros, const lafem_csr* a);
int lafem_csr_set_values(lafem_csr* a, const void* values); /* in the stored order: by row, then column */
int lafem_csr_apply(lafem_vector* y, const lafem_csr* a, const lafem_vector* x, lafem_number alpha,
                    lafem_number beta);

/* Solvers. Options take the command line's names; null options are the defaults. */
int lafem_options_create(lafem_options** options);
void lafem_options_destroy(lafem_options* options);
int lafem_options_set_tolerance(lafem_options* options, double tolerance);
int lafem_options_set_max_iterations(lafem_options* options, int64_t limit);

/* Any option of the command line, without its dashes: "solver" and "gmres", "block-size" and "3", ... */
int lafem_options_set(lafem_options* options, const char* name, const char* value);

/* Returns 0 to go on; any other value ends the solve with an error. */
typedef int (*lafem_progress)(int64_t iteration, double estimate, void* data);
int lafem_options_set_progress(lafem_options* options, lafem_progress function, void* data);

/* The same before each stage of a set-up, with a few words on it that live for the call alone. */
typedef int (*lafem_setup_progress)(const char* stage, void* data);
int lafem_options_set_setup_progress(lafem_options* options, lafem_setup_progress function, void* data);

/* For multigrid, from arrays on the host. Coordinates give the block size and the rigid-body modes. Levels
 * are added from the finest on; `restriction` may be null. */
int lafem_options_set_coordinates(lafem_options* options, const lafem_context* context,
                                  const double* coordinates, int64_t nodes, int dimensions);
int lafem_options_add_near_null_vector(lafem_options* options, const double* entries, int64_t size);
int lafem_options_add_level(lafem_options* options, const lafem_csr* prolongation,
                            const lafem_csr* restriction);

/* For saddle points: the number of each row's field, from an array on the host, with the multipliers' the
 * highest; and a matrix that is about the last field's Schur complement. Neither is needed. */
int lafem_options_set_fields(lafem_options* options, const int32_t* fields, int64_t rows);
int lafem_options_set_schur_matrix(lafem_options* options, const lafem_csr* matrix);

/* For lowest-order edge elements: the discrete gradient, edges by vertices, and on the host the coordinates
 * of one vertex after the other. */
int lafem_options_set_gradient(lafem_options* options, const lafem_csr* gradient, const double* coordinates,
                               int dimensions);

/* Filters for vectors of `size` entries, chained in the order of the calls. Null `values` are zeros; p and w
 * are of double. */
int lafem_options_add_unit_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  const int64_t* indices, const double* values, int64_t count, int base);
int lafem_options_add_mean_filter(lafem_options* options, const lafem_vector* p, const lafem_vector* w,
                                  double mean);
int lafem_options_add_slip_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  int block_size, const int64_t* nodes, const double* normals, int64_t count,
                                  int base);

/* Sets y = A x and returns 0; any other value ends the solve with an error. The handles live for the call
 * alone. */
typedef int (*lafem_apply)(lafem_vector* y, const lafem_vector* x, void* data);
int lafem_options_set_preconditioner(lafem_options* options, const lafem_context* context, int format,
                                     int64_t size, lafem_apply function, void* data);
int lafem_solver_create_matrix_free(lafem_solver** solver, const lafem_context* context, int format,
                                    int64_t size, lafem_apply function, void* data,
                                    const lafem_options* options);

int lafem_solver_create(lafem_solver** solver, const lafem_csr* a, const lafem_options* options);
void lafem_solver_destroy(lafem_solver* solver);
int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a);
int lafem_solver_set_limits(lafem_solver* solver, double tolerance, int64_t max_iterations);

/* x is the start. On LAFEM_NOT_CONVERGED the outputs are set too. `iterations` and `relative_residual` may be
 * null. */
int lafem_solver_solve(lafem_solver* solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
                       double* relative_residual);
int lafem_solve(const lafem_csr* a, lafem_vector* x, const lafem_vector* b, const lafem_options* options,
                int64_t* iterations, double* relative_residual);

/* For the columns of X and B. Each output has room for one number for each, or is null. */
int lafem_solver_solve_many(lafem_solver* solver, lafem_matrix* x, const lafem_matrix* b, int64_t* iterations,
                            double* relative_residuals);

/* K x = w M x, with the identity for a null M. There are as many pairs as X has columns: the lowest, or those
 * nearest to *near if that is not null. The values rise, and X^H M X = I. `values` and `residuals`, which are
 * |K x - w M x| / (|w| |M x|), have room on the host for a number for each; `residuals` may be null. On
 * LAFEM_NOT_CONVERGED the outputs are set too, and lafem_last_solved tells whether rounding alone is to
 * blame. */
int lafem_eigenpairs(double* values, lafem_matrix* x, double* residuals, const lafem_csr* k,
                     const lafem_csr* m, const double* near, const lafem_options* options);

/* The same for all pairs of small dense matrices, of which the lower triangles are used. */
int lafem_dense_eigenpairs(double* values, lafem_matrix* x, const lafem_matrix* a, const lafem_matrix* m);

/* MPI. The communicator is a Fortran handle, which MPI_Comm_c2f gives. Vectors in such a context hold a
 * rank's own entries, and their reductions and all of these calls are collective. A square matrix is given by
 * each rank's own rows, which count through the ranks in order, with global column indices. */
int lafem_context_create_mpi(lafem_context** context, int fortran_communicator, int backend);
int lafem_context_ranks(int* rank, int* count, const lafem_context* context);
int lafem_global_csr_create(lafem_global_csr** a, const lafem_context* context, int format, int64_t own_rows,
                            const int64_t* row_offsets, const int64_t* column_indices, const void* values,
                            int base);
void lafem_global_csr_destroy(lafem_global_csr* a);
int lafem_global_csr_apply(lafem_vector* y, const lafem_global_csr* a, const lafem_vector* x,
                           lafem_number alpha, lafem_number beta);
int lafem_solver_create_global(lafem_solver** solver, const lafem_global_csr* a,
                               const lafem_options* options);
int lafem_solver_refresh_global(lafem_solver* solver, const lafem_global_csr* a);

/* A matrix that is not square, of which this rank owns so many columns too. */
int lafem_global_csr_create_rectangular(lafem_global_csr** a, const lafem_context* context, int format,
                                        int64_t own_rows, int64_t own_columns, const int64_t* row_offsets,
                                        const int64_t* column_indices, const void* values, int base);

/* As above. A rank gives its own rows of the last field, and the coordinates of the vertices that it owns. */
int lafem_options_set_schur_matrix_global(lafem_options* options, const lafem_global_csr* matrix);
int lafem_options_set_gradient_global(lafem_options* options, const lafem_global_csr* gradient,
                                      const double* coordinates, int dimensions);
int lafem_eigenpairs_global(double* values, lafem_matrix* x, double* residuals, const lafem_global_csr* k,
                            const lafem_global_csr* m, const double* near, const lafem_options* options);

/* Of this thread's latest solve, until its next: the status's name, a colon and what was used; and the
 * relative residuals. */
const char* lafem_last_solve(void);
const double* lafem_last_history(int64_t* count);

/* Of the same solve, or the worst of its right-hand sides: 1 if it converged, or if rounding alone keeps its
 * residual above the tolerance, in which case it returned LAFEM_NOT_CONVERGED; and its largest |b - A x| over
 * |b| + |A| |x| in a row. */
int lafem_last_solved(void);
double lafem_last_backward_error(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#endif
