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

/* ---- Types, constants and errors ---- */

/** Where containers live and operations run: the CPU, or one stream of one GPU. */
typedef struct lafem_context lafem_context;
/** A dense vector of any format, in a context's memory. */
typedef struct lafem_vector lafem_vector;
/** A list of indices into vectors, for lafem_gather and lafem_scatter_add. */
typedef struct lafem_index_map lafem_index_map;
/** A dense column-major matrix, in a context's memory. */
typedef struct lafem_matrix lafem_matrix;
/** A sparse matrix in compressed rows, of real or complex float or double. */
typedef struct lafem_csr lafem_csr;
/** A sparse matrix of which each MPI rank owns some rows. */
typedef struct lafem_global_csr lafem_global_csr;
/** The unknowns that ranks share, in a mesh that is partitioned by cells. */
typedef struct lafem_gate lafem_gate;
/** Anything that multiplies vectors: a matrix, a function, a preconditioner or a combination. */
typedef struct lafem_operator lafem_operator;
/** The settings and the side data of solvers and preconditioners. */
typedef struct lafem_options lafem_options;
/** A set-up for A x = b, which solves any number of times. */
typedef struct lafem_solver lafem_solver;
/** The facts of a matrix, and the method that a solver would start with. */
typedef struct lafem_analysis lafem_analysis;

/** A coefficient or a sum. With real entries, a coefficient's imaginary part must be zero. */
typedef struct lafem_number {
  double re; /**< The real part. */
  double im; /**< The imaginary part. */
} lafem_number;

/** The statuses that functions return. */
enum {
  LAFEM_SUCCESS = 0,          /**< The call has done what it says. */
  LAFEM_NOT_CONVERGED = 1,    /**< A solve has missed its tolerance; its outputs are set. */
  LAFEM_BAD_ARGUMENT = 2,     /**< A handle is null, a value is out of range, or operands do not fit. */
  LAFEM_BAD_FILE = 3,         /**< A file cannot be opened or understood. */
  LAFEM_OUT_OF_RESOURCES = 4, /**< Memory or disk space ran out. */
  LAFEM_DEVICE_FAILURE = 5,   /**< A GPU or MPI is missing, or has failed. */
  LAFEM_OTHER_FAILURE = 6     /**< Anything else, such as a pivot that defeats a set-up. */
};

/** The backends of a context. */
enum {
  LAFEM_AUTOMATIC = 0, /**< What LAFEM_BACKEND says; failing that a GPU if there is one, else the CPU. */
  LAFEM_GENERIC = 1,   /**< The CPU, with SIMD and threads. */
  LAFEM_CUDA = 2       /**< One NVIDIA GPU. */
};

/** The formats of entries. */
enum {
  LAFEM_HALF = 0,           /**< IEEE half precision. */
  LAFEM_BFLOAT16 = 1,       /**< The upper 16 bits of a float. */
  LAFEM_FLOAT = 2,          /**< IEEE single precision. */
  LAFEM_DOUBLE = 3,         /**< IEEE double precision. */
  LAFEM_COMPLEX_FLOAT = 4,  /**< Two floats, with the real part first. */
  LAFEM_COMPLEX_DOUBLE = 5, /**< Two doubles, with the real part first. */
  LAFEM_FIXED16 = 6,        /**< 16-bit integers with a scale for each 32; for vectors alone. */
  LAFEM_COMPLEX_FIXED16 = 7 /**< Pairs of such integers; for vectors alone. */
};

/** What is done to a matrix before it is used. */
enum {
  LAFEM_OP_NONE = 0,                /**< op(A) = A */
  LAFEM_OP_TRANSPOSE = 1,           /**< op(A) = A^T */
  LAFEM_OP_CONJUGATE_TRANSPOSE = 2, /**< op(A) = A^H */
  LAFEM_OP_CONJUGATE = 3            /**< op(A) = conj(A) */
};

/** The side from which a triangular matrix multiplies. */
enum {
  LAFEM_LEFT = 0, /**< The product is op(T) B. */
  LAFEM_RIGHT = 1 /**< The product is B op(T). */
};

/** The triangle that is stored, before any op. */
enum {
  LAFEM_LOWER = 0, /**< The entries on and below the diagonal are read. */
  LAFEM_UPPER = 1  /**< The entries on and above the diagonal are read. */
};

/** Whether the diagonal of a triangular matrix is stored. */
enum {
  LAFEM_DIAG_NON_UNIT = 0, /**< The diagonal is read from the matrix. */
  LAFEM_DIAG_UNIT = 1      /**< The diagonal is taken as ones, and not read. */
};

/** Whether the launch shapes of vector operations are searched for. */
enum {
  LAFEM_TUNING_OFF = 0,   /**< The default shapes are used, and those set by hand. */
  LAFEM_TUNING_SEARCH = 1 /**< An operation's first use searches, which waits. */
};

/** The library's version, such as "0.2.0". */
const char* lafem_version(void);

/** The cause of this thread's last call that did not succeed. It is valid until the next such call. */
const char* lafem_last_error(void);

/* ---- Contexts ---- */

/** The default context of a backend. `device` is a GPU's number, or -1 for the current one. */
int lafem_context_create(lafem_context** context, int backend, int device);

/** A context that queues its work on the caller's cudaStream_t, which must outlive it and its containers. */
int lafem_context_create_on_stream(lafem_context** context, void* stream, int device);
/** Releases the handle. The context lives on as long as its containers do. */
void lafem_context_destroy(lafem_context* context);

/** Gives the context's backend, which is LAFEM_GENERIC or LAFEM_CUDA. */
int lafem_context_backend(int* backend, const lafem_context* context);

/** The context's cudaStream_t; null on the CPU. */
int lafem_context_stream(void** stream, const lafem_context* context);

/** Waits for all that is queued. */
int lafem_synchronize(const lafem_context* context);

/** Turns the search for launch shapes on or off. No shape changes a result's bits. */
int lafem_set_tuning(const lafem_context* context, int tuning);
/** Sets a launch shape by hand, for an operation's name and its output's format. `threads` is for the CPU,
 * and the other two for a GPU; zero leaves a setting at its default. */
int lafem_set_launch_shape(const lafem_context* context, const char* operation, int format, int threads,
                           int tiles_per_block, int blocks_per_processor);

/** The work that has been queued since the last reset. */
int lafem_counters(int64_t* operations, int64_t* flops, int64_t* bytes, const lafem_context* context);
/** Sets the counts of operations, flops and bytes to zero. */
int lafem_reset_counters(const lafem_context* context);

/* ---- Vectors. An operation waits for the GPU only if it returns a number. Its vectors have one format,
 * unless it says otherwise. ---- */

/** Makes a vector of `size` zeros. */
int lafem_vector_create(lafem_vector** x, const lafem_context* context, int format, int64_t size);

/** Wraps the caller's array in the context's memory, which must outlive the view. */
int lafem_vector_view(lafem_vector** x, const lafem_context* context, int format, void* entries,
                      int64_t size);

/** part_i is x_(first + i), in the same memory. */
int lafem_vector_range(lafem_vector** part, lafem_vector* x, int64_t first, int64_t count);
/** Releases the handle, and the memory once no range of it is left. A view's array stays the caller's. */
void lafem_vector_destroy(lafem_vector* x);

/** Gives the number of entries; under MPI, of those that this rank holds. */
int lafem_vector_size(int64_t* size, const lafem_vector* x);
/** Gives the entries' address in the context's memory. It fails for Fixed16, whose entries have none. */
int lafem_vector_data(void** entries, const lafem_vector* x);

/** Copies all entries from an array on the host, and waits. */
int lafem_vector_upload(lafem_vector* x, const void* entries);
/** Copies all entries to an array on the host, and waits. */
int lafem_vector_download(void* entries, const lafem_vector* x);

/** y = x, rounded once. x may have any format. */
int lafem_copy(lafem_vector* y, const lafem_vector* x);
/** y = a x. x may have a narrower format than y. */
int lafem_scale(lafem_vector* y, const lafem_vector* x, lafem_number a);
/** y += a x. x may have a narrower format than y. */
int lafem_axpy(lafem_vector* y, const lafem_vector* x, lafem_number a);
/** y = a x + b y. x may have a narrower format than y. */
int lafem_axpby(lafem_vector* y, const lafem_vector* x, lafem_number a, lafem_number b);
/** y += a x; then x = b z + c x. x and z may have a narrower format than y. */
int lafem_axpy_then_axpby(lafem_vector* y, lafem_vector* x, const lafem_vector* z, lafem_number a,
                          lafem_number b, lafem_number c);
/** result = y^H x, the sum of conj(y_i) x_i. x may have a narrower format than y. */
int lafem_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x);

/** y_i = a */
int lafem_fill(lafem_vector* y, lafem_number a);
/** Draws each real number from (-1, 1). A seed gives the same numbers on every backend. */
int lafem_fill_random(lafem_vector* y, uint64_t seed);
/** z = a x + b y + c z */
int lafem_axpbypcz(lafem_vector* z, const lafem_vector* x, const lafem_vector* y, lafem_number a,
                   lafem_number b, lafem_number c);
/** z += a x + b y; then y -= b w */
int lafem_two_axpys_then_axpy(lafem_vector* z, const lafem_vector* x, lafem_vector* y, const lafem_vector* w,
                              lafem_number a, lafem_number b);
/** z_i = x_i y_i */
int lafem_component_product(lafem_vector* z, const lafem_vector* x, const lafem_vector* y);
/** y_i = a / x_i */
int lafem_component_inverse(lafem_vector* y, const lafem_vector* x, lafem_number a);
/** result = the sum of x_i */
int lafem_sum(lafem_number* result, const lafem_vector* x);
/** result = the sum of |x_i| */
int lafem_norm1(double* result, const lafem_vector* x);
/** result = sqrt(x^H x), free of overflow on the way */
int lafem_norm2(double* result, const lafem_vector* x);
/** result = x^H x */
int lafem_norm2sqr(double* result, const lafem_vector* x);
/** Gives the largest |x_i|, and the first index that has it. */
int lafem_max_abs(double* value, int64_t* index, const lafem_vector* x);
/** Gives the least x_i of a real vector, and the first index that has it. */
int lafem_min(double* value, int64_t* index, const lafem_vector* x);
/** Gives the greatest x_i of a real vector, and the first index that has it. */
int lafem_max(double* value, int64_t* index, const lafem_vector* x);
/** result = the sum of conj(x_i) d_i y_i */
int lafem_triple_dot(lafem_number* result, const lafem_vector* d, const lafem_vector* x,
                     const lafem_vector* y);
/** dot = y^H x, and norm2sqr = y^H y */
int lafem_dot_with_own_norm2sqr(lafem_number* dot, double* norm2sqr, const lafem_vector* y,
                                const lafem_vector* x);
/** y = a x + b y; then result = y^H y */
int lafem_axpby_norm2sqr(double* result, lafem_vector* y, const lafem_vector* x, lafem_number a,
                         lafem_number b);
/** y = a x + b y; then result = z^H y */
int lafem_axpby_dot(lafem_number* result, lafem_vector* y, const lafem_vector* x, const lafem_vector* z,
                    lafem_number a, lafem_number b);
/** z += a x + b y; then y -= b w; then dot = u^H y, and norm2sqr = y^H y */
int lafem_two_axpys_then_axpy_dot(lafem_number* dot, double* norm2sqr, lafem_vector* z, const lafem_vector* x,
                                  lafem_vector* y, const lafem_vector* w, const lafem_vector* u,
                                  lafem_number a, lafem_number b);

/** A list of `count` indices into vectors of `extent` entries. Indices may repeat. */
int lafem_index_map_create(lafem_index_map** map, const lafem_context* context, const int64_t indices[],
                           int64_t count, int64_t extent, int base);
/** Releases the handle and its copy of the indices. */
void lafem_index_map_destroy(lafem_index_map* map);
/** y_i = x_map(i) */
int lafem_gather(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map);
/** y_map(i) += a x_i, summed in the map's order */
int lafem_scatter_add(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map, lafem_number a);

/* ---- Dense matrices. They are column-major. `ld` is the leading dimension of the caller's array. ---- */

/** Makes a matrix of zeros. */
int lafem_matrix_create(lafem_matrix** a, const lafem_context* context, int format, int64_t rows,
                        int64_t columns);
/** Wraps the caller's array in the context's memory, which must outlive the view. */
int lafem_matrix_view(lafem_matrix** a, const lafem_context* context, int format, void* entries, int64_t rows,
                      int64_t columns, int64_t ld);
/** x_i is A_ij, in the same memory. */
int lafem_matrix_column(lafem_vector** x, lafem_matrix* a, int64_t j);
/** Releases the handle, and the memory once no column of it is left. A view's array stays the caller's. */
void lafem_matrix_destroy(lafem_matrix* a);
/** Copies all entries from a column-major array on the host, and waits. */
int lafem_matrix_upload(lafem_matrix* a, const void* entries, int64_t ld);
/** Copies all entries to a column-major array on the host, and waits. */
int lafem_matrix_download(void* entries, int64_t ld, const lafem_matrix* a);
/** C = alpha op_a(A) op_b(B) + beta C */
int lafem_gemm(lafem_matrix* c, const lafem_matrix* a, const lafem_matrix* b, int op_a, int op_b,
               lafem_number alpha, lafem_number beta);
/** C = alpha op(T) B on the left, or alpha B op(T) on the right, for the triangle `uplo` of T. C may be B. */
int lafem_trmm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);
/** C = alpha op(T)^-1 B on the left, or alpha B op(T)^-1 on the right. C may be B. */
int lafem_trsm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha);

/* ---- Block operations. They read each vector once. X has m vectors and Y has n, all of one format. The
 * coefficients A and G are m x n, in LAFEM_DOUBLE or, for complex vectors, LAFEM_COMPLEX_DOUBLE. ---- */

/** Y += X A */
int lafem_block_axpy(lafem_vector* const y[], int64_t n, lafem_vector* const x[], int64_t m,
                     const lafem_matrix* a);
/** Y = X A */
int lafem_block_combine(lafem_vector* const y[], int64_t n, lafem_vector* const x[], int64_t m,
                        const lafem_matrix* a);
/** G = X^H Y */
int lafem_block_dot(lafem_matrix* g, lafem_vector* const x[], int64_t m, lafem_vector* const y[], int64_t n);
/** X^H X = I, for the `rank` vectors before the first that depends on earlier ones. The others stay as they
 * were. */
int lafem_block_orthonormalize(int64_t* rank, lafem_vector* const x[], int64_t m);

/* ---- Sparse matrices ---- */

/** Copies CSR arrays. A row's columns may come in any order, and repeated ones are summed. */
int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t row_offsets[], const int32_t column_indices[], const void* values,
                     int base);

/** Wraps CSR arrays in the context's memory, which must outlive the view and all that is made from it.
 * Indices count from 0, and rise in each row. An offset has `offset_bytes`: 4 or 8. */
int lafem_csr_view(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                   const void* row_offsets, int offset_bytes, const int32_t* column_indices, void* values);

/** Reads a matrix file of any format that the command reads, but a checkpoint. */
int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path);
/** Releases the handle. Solvers and operators that share the matrix keep it alive. */
void lafem_csr_destroy(lafem_csr* a);

/** Gives the numbers of rows, columns and stored entries. */
int lafem_csr_shape(int64_t* rows, int64_t* columns, int64_t* nonzeros, const lafem_csr* a);

/** New values for the stored entries, from arrays in the caller's order, as for lafem_csr_create. */
int lafem_csr_set_entries(lafem_csr* a, const int64_t row_offsets[], const int32_t column_indices[],
                          const void* values, int base);

/** New values in the STORED order: by row, then by rising column, with no repeats. Unless the arrays that
 * made the matrix had that order, this scrambles it; then use lafem_csr_set_entries. */
int lafem_csr_set_values(lafem_csr* a, const void* values);

/** y = alpha A x + beta y */
int lafem_csr_apply(lafem_vector* y, const lafem_csr* a, const lafem_vector* x, lafem_number alpha,
                    lafem_number beta);

/* ---- Options. Null options stand for the defaults. ---- */

/** Makes options with the defaults, with which a solver chooses its method by itself. */
int lafem_options_create(lafem_options** options);
/** Releases the handle. Solvers that were made with the options keep their own copy. */
void lafem_options_destroy(lafem_options* options);

/** Sets the bound on the true residual |b - A x| / |b|, which is 1e-8 by default. */
int lafem_options_set_tolerance(lafem_options* options, double tolerance);
/** Sets the limit on the iterations of one solve, which is 100000 by default. */
int lafem_options_set_max_iterations(lafem_options* options, int64_t limit);

/** Sets any option of the command line, without its dashes: "solver" and "gmres", "block-size" and "3",
 * and so on. */
int lafem_options_set(lafem_options* options, const char* name, const char* value);

/** A function that is called for each iteration, with an estimate of the relative residual. It returns 0 to
 * go on; any other value ends the solve with an error. */
typedef int (*lafem_progress)(int64_t iteration, double estimate, void* data);
/** Has solves call the function for each iteration, and hand it `data`. */
int lafem_options_set_progress(lafem_options* options, lafem_progress function, void* data);

/** A function that is called before each stage of a set-up, with a few words on it that live for the call
 * alone. It returns 0 to go on; any other value ends the set-up with an error. */
typedef int (*lafem_setup_progress)(const char* stage, void* data);
/** Has set-ups call the function before each stage, and hand it `data`. */
int lafem_options_set_setup_progress(lafem_options* options, lafem_setup_progress function, void* data);

/** Copies the coordinates of one node after the other, in 2 or 3 dimensions. They give multigrid the block
 * size and the rigid-body modes, in place of any near-null vectors added so far. */
int lafem_options_set_coordinates(lafem_options* options, const lafem_context* context,
                                  const double coordinates[], int64_t nodes, int dimensions);
/** Copies a vector that A nearly annihilates, which multigrid then represents on its coarse levels. */
int lafem_options_add_near_null_vector(lafem_options* options, const double entries[], int64_t size);
/** Adds a level of your own to multigrid, from the finest on. The prolongation takes the new level to the
 * next finer. If all restrictions are null, the conjugate transposes serve. */
int lafem_options_add_level(lafem_options* options, const lafem_csr* prolongation,
                            const lafem_csr* restriction);

/** Copies the number of each row's field in a saddle point, with the multipliers' the highest. Without it,
 * the fields are found from the diagonal. */
int lafem_options_set_fields(lafem_options* options, const int32_t fields[], int64_t rows);
/** Gives field splitting a matrix that is about the last field's Schur complement, with either sign. It is
 * optional. */
int lafem_options_set_schur_matrix(lafem_options* options, const lafem_csr* matrix);

/** For lowest-order edge elements: the discrete gradient, edges by vertices, and the coordinates
 * of one vertex after the other. */
int lafem_options_set_gradient(lafem_options* options, const lafem_csr* gradient, const double coordinates[],
                               int dimensions);

/** Adds the constraint x_index(k) = values_k on vectors of `size` entries; null `values` are zeros. Filters
 * are chained in the order of the calls. */
int lafem_options_add_unit_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  const int64_t indices[], const double values[], int64_t count, int base);
/** Adds the constraint w^T x / w^T p = mean, which is met by adding a multiple of p. Both vectors are of
 * double. */
int lafem_options_add_mean_filter(lafem_options* options, const lafem_vector* p, const lafem_vector* w,
                                  double mean);
/** Adds the constraint n^T x = 0 at each of the nodes, for its normal n of `block_size` numbers, on vectors
 * of `size` entries. */
int lafem_options_add_slip_filter(lafem_options* options, const lafem_context* context, int64_t size,
                                  int block_size, const int64_t nodes[], const double normals[],
                                  int64_t count, int base);

/** A function of yours that sets y = A x and returns 0; any other value ends the solve with an error. The
 * handles live for the call alone. */
typedef int (*lafem_apply)(lafem_vector* y, const lafem_vector* x, void* data);

/** Sets a preconditioner of your own: a function that sets y to about A^-1 x. */
int lafem_options_set_preconditioner(lafem_options* options, const lafem_context* context, int format,
                                     int64_t size, lafem_apply function, void* data);
/** Sets a preconditioner of your own: any operator that is about A^-1. */
int lafem_options_set_preconditioner_operator(lafem_options* options, const lafem_operator* m);

/** A matrix to build the preconditioner from, in place of A. */
int lafem_options_set_preconditioner_matrix(lafem_options* options, const lafem_operator* p);

/* ---- Operators. Matrices, functions, preconditioners and their combinations. Each shares its operands, and
 * sees their new values. ---- */

/** Makes an operator that shares the matrix's arrays. */
int lafem_operator_from_csr(lafem_operator** a, const lafem_csr* matrix);
/** Makes an operator that shares a distributed matrix's arrays. Its products are collective. */
int lafem_operator_from_global_csr(lafem_operator** a, const lafem_global_csr* matrix);
/** A square operator whose product is the function. */
int lafem_operator_from_function(lafem_operator** a, const lafem_context* context, int format, int64_t size,
                                 lafem_apply function, void* data);
/** C = alpha A + beta B; with a null B, C = alpha A */
int lafem_operator_sum(lafem_operator** c, const lafem_operator* a, const lafem_operator* b,
                       lafem_number alpha, lafem_number beta);
/** C = A B */
int lafem_operator_product(lafem_operator** c, const lafem_operator* a, const lafem_operator* b);
/** C = A^H */
int lafem_operator_adjoint(lafem_operator** c, const lafem_operator* a);
/** C is a grid of `count` x `count` blocks, given row by row. A null block is zero. */
int lafem_operator_blocks(lafem_operator** c, lafem_operator* const blocks[], int count);
/** Releases the handle. Combinations and solvers that hold the operator keep it alive. */
void lafem_operator_destroy(lafem_operator* a);
/** y = alpha op(A) x + beta y */
int lafem_operator_apply(lafem_vector* y, const lafem_operator* a, const lafem_vector* x, int op,
                         lafem_number alpha, lafem_number beta);

/** M is about A^-1, by the option "precond". With "auto" it is the preconditioner that a solver would start
 * with. */
int lafem_preconditioner_create(lafem_operator** m, const lafem_operator* a, const lafem_options* options);
/** Sets an M from lafem_preconditioner_create up again, for new values. */
int lafem_preconditioner_refresh(lafem_operator* m, const lafem_operator* a);
/** M x is: from y = 0, y += M_k (x - A y) for each of the steps M_k. */
int lafem_preconditioner_in_turn(lafem_operator** m, const lafem_operator* a, lafem_operator* const steps[],
                                 int count);
/** For an A from lafem_operator_blocks, M x is y_i = M_i (x_i - the sum of A_ij y_j) over the triangle
 * `uplo`. */
int lafem_preconditioner_block_triangular(lafem_operator** m, const lafem_operator* a, int uplo,
                                          lafem_operator* const inverses[], int count);

/** What the direct solver would take for A, by its analysis alone. `bytes` is the peak. */
int lafem_direct_cost(double* flops, int64_t* factor_entries, int64_t* bytes, const lafem_operator* a,
                      const lafem_options* options);

/** Looks at A as a solver would, but sets nothing up. */
int lafem_analysis_create(lafem_analysis** analysis, const lafem_operator* a, const lafem_options* options);
/** Releases the handle, and with it the text of lafem_analysis_plan. */
void lafem_analysis_destroy(lafem_analysis* analysis);
/** A number of lafem::MatrixFacts, by its name: "symmetric", "block_size", "identity_rows", "floating_parts",
 * ... */
int lafem_analysis_fact(double* value, const lafem_analysis* analysis, const char* name);
/** The method and the preconditioner that a solver starts with, a colon, and why. It lives as long as the
 * handle. */
const char* lafem_analysis_plan(const lafem_analysis* analysis);

/* ---- Solvers ---- */

/** Analyses a sparse matrix, and sets up for A x = b. The solver shares the matrix's arrays. */
int lafem_solver_create(lafem_solver** solver, const lafem_csr* a, const lafem_options* options);
/** Sets up for A x = b, where the function gives the product with A on vectors of `size` entries. */
int lafem_solver_create_matrix_free(lafem_solver** solver, const lafem_context* context, int format,
                                    int64_t size, lafem_apply function, void* data,
                                    const lafem_options* options);
/** Sets up for A x = b, where A is any square operator. */
int lafem_solver_create_operator(lafem_solver** solver, const lafem_operator* a,
                                 const lafem_options* options);
/** Releases the handle and the set-up. */
void lafem_solver_destroy(lafem_solver* solver);

/** Sets up again, for new values. On the same pattern that is much quicker than a new solver. */
int lafem_solver_refresh(lafem_solver* solver, const lafem_csr* a);
/** Sets up again, as lafem_solver_refresh does, for any operator of the solver's format. */
int lafem_solver_refresh_operator(lafem_solver* solver, const lafem_operator* a);

/** Replaces the options' tolerance and limit of iterations for later solves. The set-up stays. */
int lafem_solver_set_limits(lafem_solver* solver, double tolerance, int64_t max_iterations);

/** x = A^-1 b, where x is also the start. On LAFEM_NOT_CONVERGED the outputs are set too. `iterations` and
 * `relative_residual`, which is |b - A x| / |b|, may be null. */
int lafem_solver_solve(lafem_solver* solver, lafem_vector* x, const lafem_vector* b, int64_t* iterations,
                       double* relative_residual);
/** Sets up a solver and solves once, with the outputs of lafem_solver_solve. */
int lafem_solve(const lafem_csr* a, lafem_vector* x, const lafem_vector* b, const lafem_options* options,
                int64_t* iterations, double* relative_residual);

/** X = A^-1 B. Each array has room for a number for each column, or is null. */
int lafem_solver_solve_many(lafem_solver* solver, lafem_matrix* x, const lafem_matrix* b,
                            int64_t iterations[], double relative_residuals[]);

/** Describes this thread's latest solve: the status's name, a colon, and what was used. The text is valid
 * until its next solve. Of several right-hand sides, this call and the next three tell of the worst. */
const char* lafem_last_solve(void);
/** Returns `count` numbers of the latest solve: the relative residual at the start, and its estimate after
 * each iteration. They are valid until this thread's next solve. */
const double* lafem_last_history(int64_t* count);
/** Returns 1 if the latest solve converged, or if rounding alone keeps its residual above the tolerance, in
 * which case it returned LAFEM_NOT_CONVERGED. */
int lafem_last_solved(void);
/** Returns the latest solve's backward error, which is the largest |b - A x| over |b| + |A| |x| in a row. */
double lafem_last_backward_error(void);

/* ---- Eigenvalues ---- */

/** K x = w M x, with the identity for a null M. There are as many pairs as X has columns: the lowest, or
 * those nearest to `*near` if that is not null. The values rise, and X^H M X = I. `values` and `residuals`,
 * which are |K x - w M x| / (|w| |M x|), have room for a number for each; `residuals` may be null. On
 * LAFEM_NOT_CONVERGED the outputs are set too, and lafem_last_solved tells whether rounding alone is to
 * blame. */
int lafem_eigenpairs(double values[], lafem_matrix* x, double residuals[], const lafem_csr* k,
                     const lafem_csr* m, const double* near, const lafem_options* options);

/** Finds all pairs of A x = w M x for small dense matrices, with the identity for a null M. The lower
 * triangles are used. The values rise, and X^H M X = I. */
int lafem_dense_eigenpairs(double values[], lafem_matrix* x, const lafem_matrix* a, const lafem_matrix* m);

/* ---- MPI. Vectors in a context that spans ranks hold a rank's own entries. Their reductions, and all calls
 * that communicate, are collective. ---- */

/** Makes a context that spans the ranks of a communicator, which is given as the Fortran handle from
 * MPI_Comm_c2f. */
int lafem_context_create_mpi(lafem_context** context, int fortran_communicator, int backend);
/** This process's rank, and the number of ranks. */
int lafem_context_ranks(int* rank, int* count, const lafem_context* context);
/** The same queue, for containers that belong to this rank alone. */
int lafem_context_local(lafem_context** local, const lafem_context* context);

/** A square matrix from each rank's own rows, which count through the ranks in order, with global column
 * indices. */
int lafem_global_csr_create(lafem_global_csr** a, const lafem_context* context, int format, int64_t own_rows,
                            const int64_t row_offsets[], const int64_t column_indices[], const void* values,
                            int base);
/** A matrix that is not square, of which this rank owns so many columns too. */
int lafem_global_csr_create_rectangular(lafem_global_csr** a, const lafem_context* context, int format,
                                        int64_t own_rows, int64_t own_columns, const int64_t row_offsets[],
                                        const int64_t column_indices[], const void* values, int base);
/** Releases the handle. Solvers and operators that share the matrix keep it alive. */
void lafem_global_csr_destroy(lafem_global_csr* a);
/** Sets new values for the stored entries, from arrays as for lafem_global_csr_create. */
int lafem_global_csr_set_entries(lafem_global_csr* a, const int64_t row_offsets[],
                                 const int64_t column_indices[], const void* values, int base);
/** y = alpha A x + beta y */
int lafem_global_csr_apply(lafem_vector* y, const lafem_global_csr* a, const lafem_vector* x,
                           lafem_number alpha, lafem_number beta);

/** Sets up for A x = b with a distributed matrix. The solver then takes distributed vectors. */
int lafem_solver_create_global(lafem_solver** solver, const lafem_global_csr* a,
                               const lafem_options* options);
/** Sets up again, as lafem_solver_refresh does, for a distributed matrix. */
int lafem_solver_refresh_global(lafem_solver* solver, const lafem_global_csr* a);
/** Sets a distributed Schur matrix, of which a rank gives its own rows of the last field. */
int lafem_options_set_schur_matrix_global(lafem_options* options, const lafem_global_csr* matrix);
/** Sets a distributed discrete gradient. A rank gives the coordinates of the vertices that it owns. */
int lafem_options_set_gradient_global(lafem_options* options, const lafem_global_csr* gradient,
                                      const double coordinates[], int dimensions);
/** Finds eigenpairs as lafem_eigenpairs does, for distributed matrices. X has this rank's rows. */
int lafem_eigenpairs_global(double values[], lafem_matrix* x, double residuals[], const lafem_global_csr* k,
                            const lafem_global_csr* m, const double* near, const lafem_options* options);

/** A gate joins the ranks' parts of a mesh that is partitioned by cells. It is made from the global id of
 * each local node, which has `block_size` unknowns. Local vectors and matrices lie in the local context. A
 * vector of type 0, as after assembly, has the true value as the sum over the ranks; one of type 1 has it on
 * each. */
int lafem_gate_create(lafem_gate** gate, const lafem_context* context, const int64_t ids[], int64_t nodes,
                      int block_size);
/** Releases the handle. Matrices that were made through the gate stay valid. */
void lafem_gate_destroy(lafem_gate* gate);
/** The unknowns of a local vector, and those of them that this rank owns. */
int lafem_gate_sizes(int64_t* local, int64_t* own, const lafem_gate* gate);
/** x_i = the sum of its copies, which takes type 0 to type 1 */
int lafem_gate_sync_0(lafem_vector* x, const lafem_gate* gate);
/** x_i = the mean of its copies */
int lafem_gate_sync_1(lafem_vector* x, const lafem_gate* gate);
/** result = y^H x for vectors of type 1, with each unknown counted once */
int lafem_gate_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x,
                   const lafem_gate* gate);
/** Copies the entries that this rank owns from a local vector of type 1 into a distributed one. */
int lafem_gate_to_distributed(lafem_vector* distributed, const lafem_vector* local, const lafem_gate* gate);
/** Copies a distributed vector into a local one of type 1, fetching the entries that other ranks own. */
int lafem_gate_to_local(lafem_vector* local, const lafem_vector* distributed, const lafem_gate* gate);
/** A = the sum of the ranks' local matrices */
int lafem_gate_matrix(lafem_global_csr** a, const lafem_csr* local, const lafem_gate* gate);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#endif
