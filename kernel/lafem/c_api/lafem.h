/* lafem for C and Fortran. The output comes first, except in solves. Indices count from 0, unless a call
 * takes a `base`, which is 0 or 1. A parameter with brackets is an array on the host.
 *
 * Every function that can fail returns a status, and lafem_last_error() then has the cause. Its outputs are
 * unchanged, except that a solve may leave an iterate in x. Handles are opaque, keep what they need alive,
 * and may be destroyed in any order; destroying null does nothing. Enumerations are passed as int. Entries on
 * the host have the format's own type: 16 bits for the two halves, two parts for complex ones, and float for
 * Fixed16. */
#ifndef LAFEM_H
#define LAFEM_H

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lafem_context lafem_context;
typedef struct lafem_vector lafem_vector;
typedef struct lafem_index_map lafem_index_map;
typedef struct lafem_matrix lafem_matrix;
typedef struct lafem_csr lafem_csr;
typedef struct lafem_global_csr lafem_global_csr;
typedef struct lafem_gate lafem_gate;
typedef struct lafem_operator lafem_operator;
typedef struct lafem_options lafem_options;
typedef struct lafem_solver lafem_solver;
typedef struct lafem_analysis lafem_analysis;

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

/* The library's version, such as "0.1.0". */
const char* lafem_version(void);

/* The cause of this thread's last call that did not succeed. It is valid until the next such call. */
const char* lafem_last_error(void);

/* ---- Contexts ---- */

/* The default context of a backend. `device` is a GPU's number, or -1 for the current one. */
int lafem_context_create(lafem_context** context, int backend, int device);

/* A context that queues its work on the caller's cudaStream_t, which must outlive it and its containers. */
int lafem_context_create_on_stream(lafem_context** context, void* stream, int device);
void lafem_context_destroy(lafem_context* context);

/* LAFEM_GENERIC or LAFEM_CUDA. */
int lafem_context_backend(int* backend, const lafem_context* context);

/* The context's cudaStream_t; null on the CPU. */
int lafem_context_stream(void** stream, const lafem_context* context);

/* Waits for all that is queued. */
int lafem_synchronize(const lafem_context* context);

/* Whether launch shapes are searched for; and one set by hand, for an operation's name and its output's
 * format. */
int lafem_set_tuning(const lafem_context* context, int tuning);
int lafem_set_launch_shape(const lafem_context* context, const char* operation, int format, int threads,
                           int tiles_per_block, int blocks_per_processor);

/* The work that has been queued since the last reset. */
int lafem_counters(int64_t* operations, int64_t* flops, int64_t* bytes, const lafem_context* context);
int lafem_reset_counters(const lafem_context* context);

/* ---- Vectors. An operation waits for the GPU only if it returns a number. ---- */

/* x = 0 */
int lafem_vector_create(lafem_vector** x, const lafem_context* context, int format, int64_t size);

/* Wraps the caller's array in the context's memory, which must outlive the view. */
int lafem_vector_view(lafem_vector** x, const lafem_context* context, int format, void* entries,
                      int64_t size);

/* part_i is x_(first + i), in the same memory. */
int lafem_vector_range(lafem_vector** part, lafem_vector* x, int64_t first, int64_t count);
void lafem_vector_destroy(lafem_vector* x);

/* The number of entries; and their address in the context's memory, which Fixed16 does not have. */
int lafem_vector_size(int64_t* size, const lafem_vector* x);
int lafem_vector_data(void** entries, const lafem_vector* x);

/* Copies from and to the host, and waits. */
int lafem_vector_upload(lafem_vector* x, const void* entries);
int lafem_vector_download(void* entries, const lafem_vector* x);

/* In the next six, x may have a narrower format than y, and in a copy any format. */

/* y = x */
int lafem_copy(lafem_vector* y, const lafem_vector* x);
/* y = a x */
int lafem_scale(lafem_vector* y, const lafem_vector* x, lafem_number a);
/* y += a x */
int lafem_axpy(lafem_vector* y, const lafem_vector* x, lafem_number a);
/* y = a x + b y */
int lafem_axpby(lafem_vector* y, const lafem_vector* x, lafem_number a, lafem_number b);
/* y += a x; then x = b z + c x */
int lafem_axpy_then_axpby(lafem_vector* y, lafem_vector* x, const lafem_vector* z, lafem_number a,
                          lafem_number b, lafem_number c);
/* result = y^H x, the sum of conj(y_i) x_i */
int lafem_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x);

/* In the others, all vectors have one format. */

/* y_i = a */
int lafem_fill(lafem_vector* y, lafem_number a);
/* Draws each real number from (-1, 1). A seed gives the same numbers on every backend. */
int lafem_fill_random(lafem_vector* y, uint64_t seed);
/* z = a x + b y + c z */
int lafem_axpbypcz(lafem_vector* z, const lafem_vector* x, const lafem_vector* y, lafem_number a,
                   lafem_number b, lafem_number c);
/* z += a x + b y; then y -= b w */
int lafem_two_axpys_then_axpy(lafem_vector* z, const lafem_vector* x, lafem_vector* y, const lafem_vector* w,
                              lafem_number a, lafem_number b);
/* z_i = x_i y_i */
int lafem_component_product(lafem_vector* z, const lafem_vector* x, const lafem_vector* y);
/* y_i = a / x_i */
int lafem_component_inverse(lafem_vector* y, const lafem_vector* x, lafem_number a);
/* result = the sum of x_i */
int lafem_sum(lafem_number* result, const lafem_vector* x);
/* result = the sum of |x_i| */
int lafem_norm1(double* result, const lafem_vector* x);
/* result = sqrt(x^H x), free of overflow on the way */
int lafem_norm2(double* result, const lafem_vector* x);
/* result = x^H x */
int lafem_norm2sqr(double* result, const lafem_vector* x);
/* The largest |x_i|, the least x_i and the greatest x_i, each with the first index that has it. */
int lafem_max_abs(double* value, int64_t* index, const lafem_vector* x);
int lafem_min(double* value, int64_t* index, const lafem_vector* x);
int lafem_max(double* value, int64_t* index, const lafem_vector* x);
/* result = the sum of conj(x_i) d_i y_i */
int lafem_triple_dot(lafem_number* result, const lafem_vector* d, const lafem_vector* x,
                     const lafem_vector* y);
/* dot = y^H x, and norm2sqr = y^H y */
int lafem_dot_with_own_norm2sqr(lafem_number* dot, double* norm2sqr, const lafem_vector* y,
                                const lafem_vector* x);
/* y = a x + b y; then result = y^H y */
int lafem_axpby_norm2sqr(double* result, lafem_vector* y, const lafem_vector* x, lafem_number a,
                         lafem_number b);
/* y = a x + b y; then result = z^H y */
int lafem_axpby_dot(lafem_number* result, lafem_vector* y, const lafem_vector* x, const lafem_vector* z,
                    lafem_number a, lafem_number b);
/* z += a x + b y; then y -= b w; then dot = u^H y, and norm2sqr = y^H y */
int lafem_two_axpys_then_axpy_dot(lafem_number* dot, double* norm2sqr, lafem_vector* z, const lafem_vector* x,
                                  lafem_vector* y, const lafem_vector* w, const lafem_vector* u,
                                  lafem_number a, lafem_number b);

/* A list of `count` indices into vectors of `extent` entries. Indices may repeat. */
int lafem_index_map_create(lafem_index_map** map, const lafem_context* context, const int64_t indices[],
                           int64_t count, int64_t extent, int base);
void lafem_index_map_destroy(lafem_index_map* map);
/* y_i = x_map(i) */
int lafem_gather(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map);
/* y_map(i) += a x_i, summed in the map's order */
int lafem_scatter_add(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map, lafem_number a);

/* ---- Dense matrices, column-major. `ld` is the leading dimension of the caller's array. ---- */

/* A = 0 */
int lafem_matrix_create(lafem_matrix** a, const lafem_context* context, int format, int64_t rows,
                        int64_t columns);
/* Wraps the caller's array in the context's memory, which must outlive the view. */
int lafem_matrix_view(lafem_matrix** a, const lafem_context* context, int format, void* entries, int64_t rows,
                      int64_t columns, int64_t ld);
/* x_i is A_ij, in the same memory. */
int lafem_matrix_column(lafem_vector** x, lafem_matrix* a, int64_t j);
void lafem_matrix_destroy(lafem_matrix* a);
/* Copies from and to the host, and waits. */
int lafem_matrix_upload(lafem_matrix* a, const void* entries, int64_t ld);
int lafem_matrix_download(void* entries, int64_t ld, const lafem_matrix* a);
/* C = alpha op_a(A) op_b(B) + beta C */
int lafem_gemm(lafem_matrix* c, const lafem_matrix* a, const lafem_matrix* b, int op_a, int op_b,
               lafem_number alpha, lafem_number beta);
/* C = alpha op(T) B on the left, or alpha B op(T) on the right, for the triangle `uplo` of T. C may be B. */
int lafem_trmm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);
/* C = alpha op(T)^-1 B on the left, or alpha B op(T)^-1 on the right. C may be B. */
int lafem_trsm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);

/* ---- Block operations, which read each vector once. X has m vectors and Y has n, all of one format. The
 * coefficients A and G are m x n, in LAFEM_DOUBLE or, for complex vectors, LAFEM_COMPLEX_DOUBLE. ---- */

/* Y += X A */
int lafem_block_axpy(lafem_vector* const y[], int64_t n, lafem_vector* const x[], int64_t m,
                     const lafem_matrix* a);
/* Y = X A */
int lafem_block_combine(lafem_vector* const y[], int64_t n, lafem_vector* const x[], int64_t m,
                        const lafem_matrix* a);
/* G = X^H Y */
int lafem_block_dot(lafem_matrix* g, lafem_vector* const x[], int64_t m, lafem_vector* const y[], int64_t n);
/* X^H X = I, for the `rank` vectors before the first that depends on earlier ones. The others stay as they
 * were. */
int lafem_block_orthonormalize(int64_t* rank, lafem_vector* const x[], int64_t m);

/* ---- Sparse matrices ---- */

/* Copies CSR arrays. A row's columns may come in any order, and repeated ones are summed. */
int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t row_offsets[], const int32_t column_indices[], const void* values,
                     int base);

/* Wraps CSR arrays in the context's memory, which must outlive the view and all that is made from it. Indices
 * count from 0, and rise in each row. An offset has `offset_bytes`: 4 or 8. */
int lafem_csr_view(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                   const void* row_offsets, int offset_bytes, const int32_t* column_indices, void* values);

/* Reads a matrix file of any format that the command reads, but a checkpoint. */
int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path);
void lafem_csr_destroy(lafem_csr* a);

/* The rows, the columns and the stored entries. */
int lafem_csr_shape(int64_t* rows, int64_t* columns, int64_t* nonzeros, const lafem_csr* a);

/* New values for the stored entries, from arrays in the caller's order, as for lafem_csr_create. */
int lafem_csr_set_entries(lafem_csr* a, const int64_t row_offsets[], const int32_t column_indices[],
                          const void* values, int base);

/* New values in the STORED order: by row, then by rising column, with no repeats. Unless the arrays that made
 * the matrix had that order, this scrambles it; then use lafem_csr_set_entries. */
int lafem_csr_set_values(lafem_csr* a, const void* values);

/* y = alpha A x + beta y */
int lafem_csr_apply(lafem_vector* y, const lafem_csr* a, const lafem_vector* x, lafem_number alpha,
                    lafem_number beta);

/* ---- Options. Null options stand for the defaults. ---- */

/* The defaults. */
int lafem_options_create(lafem_options** options);
void lafem_options_destroy(lafem_options* options);

/* The bound on |b - A x| / |b|, and that on the iterations. */
int lafem_options_set_tolerance(lafem_options* options, double tolerance);
int lafem_options_set_max_iterations(lafem_options* options, int64_t limit);

/* Any option of the command line, without its dashes: "solver" and "gmres", "block-size" and "3", ... */
int lafem_options_set(lafem_options* options, const char* name, const char* value);

/* Is called for each iteration. It returns 0 to go on; any other value ends the solve with an error. */
typedef int (*lafem_progress)(int64_t iteration, double estimate, void* data);
int lafem_options_set_progress(lafem_options* options, lafem_progress function, void* data);

/* The same before each stage of a set-up, with a few words on it that live for the call alone. */
typedef int (*lafem_setup_progress)(const char* stage, void* data);
int lafem_options_set_setup_progress(lafem_options* options, lafem_setup_progress function, void* data);

/* For multigrid. Coordinates, one node after the other, give the block size and the rigid-body modes. Levels
 * are added from the finest on; `restriction` may be null. */
int lafem_options_set_coordinates(lafem_options* options, const lafem_context* context,
                                  const double coordinates[], int64_t nodes, int dimensions);
int lafem_options_add_near_null_vector(lafem_options* options, const double entries[], int64_t size);
int lafem_options_add_level(lafem_options* options, const lafem_csr* prolongation,
                            const lafem_csr* restriction);

/* For saddle points: the number of each row's field, with the multipliers' the highest; and a matrix that is
 * about the last field's Schur complement. Neither is needed. */
int lafem_options_set_fields(lafem_options* options, const int32_t fields[], int64_t rows);
int lafem_options_set_schur_matrix(lafem_options* options, const lafem_csr* matrix);

/* For lowest-order edge elements: the discrete gradient, edges by vertices, and the coordinates
 * of one vertex after the other. */
int lafem_options_set_gradient(lafem_options* options, const lafem_csr* gradient, const double coordinates[],
                               int dimensions);

/* Filters for vectors of `size` entries, chained in the order of the calls. */

/* x_index(k) = values_k; null `values` are zeros. */
int lafem_options_add_unit_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  const int64_t indices[], const double values[], int64_t count, int base);
/* w^T x / w^T p = mean, by a multiple of p. Both vectors are of double. */
int lafem_options_add_mean_filter(lafem_options* options, const lafem_vector* p, const lafem_vector* w,
                                  double mean);
/* n^T x = 0 at each of the nodes, for its normal n. */
int lafem_options_add_slip_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  int block_size, const int64_t nodes[], const double normals[],
                                  int64_t count, int base);

/* Sets y = A x and returns 0; any other value ends the solve with an error. The handles live for the call
 * alone. */
typedef int (*lafem_apply)(lafem_vector* y, const lafem_vector* x, void* data);

/* A preconditioner of your own, which is about A^-1: a function, or any operator. */
int lafem_options_set_preconditioner(lafem_options* options, const lafem_context* context, int format,
                                     int64_t size, lafem_apply function, void* data);
int lafem_options_set_preconditioner_operator(lafem_options* options, const lafem_operator* m);

/* A matrix to build the preconditioner from, in place of A. */
int lafem_options_set_preconditioner_matrix(lafem_options* options, const lafem_operator* p);

/* ---- Operators: matrices, functions, preconditioners and their combinations. Each shares its operands, and
 * sees their new values. ---- */

/* A matrix as an operator. */
int lafem_operator_from_csr(lafem_operator** a, const lafem_csr* matrix);
int lafem_operator_from_global_csr(lafem_operator** a, const lafem_global_csr* matrix);
/* A square operator whose product is the function. */
int lafem_operator_from_function(lafem_operator** a, const lafem_context* context, int format, int64_t size,
                                 lafem_apply function, void* data);
/* C = alpha A + beta B; with a null B, C = alpha A */
int lafem_operator_sum(lafem_operator** c, const lafem_operator* a, const lafem_operator* b,
                       lafem_number alpha, lafem_number beta);
/* C = A B */
int lafem_operator_product(lafem_operator** c, const lafem_operator* a, const lafem_operator* b);
/* C = A^H */
int lafem_operator_adjoint(lafem_operator** c, const lafem_operator* a);
/* C is a grid of `count` x `count` blocks, given row by row. A null block is zero. */
int lafem_operator_blocks(lafem_operator** c, lafem_operator* const blocks[], int count);
void lafem_operator_destroy(lafem_operator* a);
/* y = alpha op(A) x + beta y */
int lafem_operator_apply(lafem_vector* y, const lafem_operator* a, const lafem_vector* x, int op,
                         lafem_number alpha, lafem_number beta);

/* M is about A^-1, by the option "precond". With "auto" it is the preconditioner that a solver would start
 * with. */
int lafem_preconditioner_create(lafem_operator** m, const lafem_operator* a, const lafem_options* options);
/* Sets such an M up again, for new values. */
int lafem_preconditioner_refresh(lafem_operator* m, const lafem_operator* a);
/* M x is: from y = 0, y += M_k (x - A y) for each of the steps M_k. */
int lafem_preconditioner_in_turn(lafem_operator** m, const lafem_operator* a, lafem_operator* const steps[],
                                 int count);
/* For an A from lafem_operator_blocks, M x is y_i = M_i (x_i - the sum of A_ij y_j) over the triangle `uplo`.
 */
int lafem_preconditioner_block_triangular(lafem_operator** m, const lafem_operator* a, int uplo,
                                          lafem_operator* const inverses[], int count);

/* What the direct solver would take for A, by its analysis alone. `bytes` is the peak. */
int lafem_direct_cost(double* flops, int64_t* factor_entries, int64_t* bytes, const lafem_operator* a,
                      const lafem_options* options);

/* Looks at A as a solver would, but sets nothing up. */
int lafem_analysis_create(lafem_analysis** analysis, const lafem_operator* a, const lafem_options* options);
void lafem_analysis_destroy(lafem_analysis* analysis);
/* A number of lafem::MatrixFacts, by its name: "symmetric", "block_size", "identity_rows", "floating_parts",
 * ... */
int lafem_analysis_fact(double* value, const lafem_analysis* analysis, const char* name);
/* The method and the preconditioner that a solver starts with, a colon, and why. It lives as long as the
 * handle. */
const char* lafem_analysis_plan(const lafem_analysis* analysis);

/* ---- Solvers ---- */

/* Sets up for A x = b, where A is a matrix, a function or any operator. */
int lafem_solver_create(lafem_solver** solver, const lafem_csr* a, const lafem_options* options);
int lafem_solver_create_matrix_free(lafem_solver** solver, const lafem_context* context, int format,
                                    int64_t size, lafem_apply function, void* data,
                                    const lafem_options* options);
int lafem_solver_create_operator(lafem_solver** solver, const lafem_operator* a,
                                 const lafem_options* options);
void lafem_solver_destroy(lafem_solver* solver);

/* Sets up again, for new values. On the same pattern that is much quicker than a new solver. */
int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a);
int lafem_solver_refresh_operator(lafem_solver* solver, const lafem_operator* a);

/* For later solves, in place of the options' limits. */
int lafem_solver_set_limits(lafem_solver* solver, double tolerance, int64_t max_iterations);

/* x = A^-1 b, where x is also the start. On LAFEM_NOT_CONVERGED the outputs are set too. `iterations` and
 * `relative_residual`, which is |b - A x| / |b|, may be null. lafem_solve sets up and solves once. */
int lafem_solver_solve(lafem_solver* solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
                       double* relative_residual);
int lafem_solve(const lafem_csr* a, lafem_vector* x, const lafem_vector* b, const lafem_options* options,
                int64_t* iterations, double* relative_residual);

/* X = A^-1 B. Each array has room for a number for each column, or is null. */
int lafem_solver_solve_many(lafem_solver* solver, lafem_matrix* x, const lafem_matrix* b,
                            int64_t iterations[], double relative_residuals[]);

/* These tell of this thread's latest solve, until its next; of several right-hand sides, they tell of the
 * worst. */

/* The status's name, a colon, and what was used. */
const char* lafem_last_solve(void);
/* The relative residual at the start, and its estimate after each iteration. */
const double* lafem_last_history(int64_t* count);
/* 1 if it converged, or if rounding alone keeps its residual above the tolerance, in which case it returned
 * LAFEM_NOT_CONVERGED. */
int lafem_last_solved(void);
/* The largest |b - A x| over |b| + |A| |x| in a row. */
double lafem_last_backward_error(void);

/* ---- Eigenvalues ---- */

/* K x = w M x, with the identity for a null M. There are as many pairs as X has columns: the lowest, or those
 * nearest to *near if that is not null. The values rise, and X^H M X = I. `values` and `residuals`, which are
 * |K x - w M x| / (|w| |M x|), have room for a number for each; `residuals` may be null. On
 * LAFEM_NOT_CONVERGED the outputs are set too, and lafem_last_solved tells whether rounding alone is to
 * blame. */
int lafem_eigenpairs(double values[], lafem_matrix* x, double residuals[], const lafem_csr* k,
                     const lafem_csr* m, const double* near, const lafem_options* options);

/* The same for all pairs of small dense matrices, of which the lower triangles are used. */
int lafem_dense_eigenpairs(double values[], lafem_matrix* x, const lafem_matrix* a, const lafem_matrix* m);

/* ---- MPI. Vectors in such a context hold a rank's own entries. Their reductions, and all calls that
 * communicate, are collective. ---- */

/* The communicator is a Fortran handle, which MPI_Comm_c2f gives. */
int lafem_context_create_mpi(lafem_context** context, int fortran_communicator, int backend);
/* This process's rank, and the number of ranks. */
int lafem_context_ranks(int* rank, int* count, const lafem_context* context);
/* The same queue, for containers that belong to this rank alone. */
int lafem_context_local(lafem_context** local, const lafem_context* context);

/* A square matrix from each rank's own rows, which count through the ranks in order, with global column
 * indices. */
int lafem_global_csr_create(lafem_global_csr** a, const lafem_context* context, int format, int64_t own_rows,
                            const int64_t row_offsets[], const int64_t column_indices[], const void* values,
                            int base);
/* A matrix that is not square, of which this rank owns so many columns too. */
int lafem_global_csr_create_rectangular(lafem_global_csr** a, const lafem_context* context, int format,
                                        int64_t own_rows, int64_t own_columns, const int64_t row_offsets[],
                                        const int64_t column_indices[], const void* values, int base);
void lafem_global_csr_destroy(lafem_global_csr* a);
/* New values for the stored entries, from such arrays. */
int lafem_global_csr_set_entries(lafem_global_csr* a, const int64_t row_offsets[],
                                 const int64_t column_indices[], const void* values, int base);
/* y = alpha A x + beta y */
int lafem_global_csr_apply(lafem_vector* y, const lafem_global_csr* a, const lafem_vector* x,
                           lafem_number alpha, lafem_number beta);

/* As for one process. A rank gives its own rows of the last field, and the coordinates of the vertices that
 * it owns. */
int lafem_solver_create_global(lafem_solver** solver, const lafem_global_csr* a,
                               const lafem_options* options);
int lafem_solver_refresh_global(lafem_solver* solver, const lafem_global_csr* a);
int lafem_options_set_schur_matrix_global(lafem_options* options, const lafem_global_csr* matrix);
int lafem_options_set_gradient_global(lafem_options* options, const lafem_global_csr* gradient,
                                      const double coordinates[], int dimensions);
int lafem_eigenpairs_global(double values[], lafem_matrix* x, double residuals[], const lafem_global_csr* k,
                            const lafem_global_csr* m, const double* near, const lafem_options* options);

/* A gate joins the ranks' parts of a mesh that is partitioned by cells. It is made from the global id of each
 * local node, which has `block_size` unknowns. Local vectors and matrices lie in the local context. A vector
 * of type 0, as after assembly, has the true value as the sum over the ranks; one of type 1 has it on each.
 */
int lafem_gate_create(lafem_gate** gate, const lafem_context* context, const int64_t ids[], int64_t nodes,
                      int block_size);
void lafem_gate_destroy(lafem_gate* gate);
/* The unknowns of a local vector, and those of them that this rank owns. */
int lafem_gate_sizes(int64_t* local, int64_t* own, const lafem_gate* gate);
/* x_i = the sum of its copies, which takes type 0 to type 1 */
int lafem_gate_sync_0(lafem_vector* x, const lafem_gate* gate);
/* x_i = the mean of its copies */
int lafem_gate_sync_1(lafem_vector* x, const lafem_gate* gate);
/* result = y^H x for vectors of type 1, with each unknown counted once */
int lafem_gate_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x,
                   const lafem_gate* gate);
/* From a local vector of type 1 to a distributed one, and back. */
int lafem_gate_to_distributed(lafem_vector* distributed, const lafem_vector* local, const lafem_gate* gate);
int lafem_gate_to_local(lafem_vector* local, const lafem_vector* distributed, const lafem_gate* gate);
/* A = the sum of the ranks' local matrices */
int lafem_gate_matrix(lafem_global_csr** a, const lafem_csr* local, const lafem_gate* gate);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#endif
