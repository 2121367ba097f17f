/* lafem from C: a sparse solve, checked by its residual, and a triangular product with its inverse. */
#include <lafem.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 100 };

static void check(int status) {
  if (status == LAFEM_SUCCESS) return;
  fprintf(stderr, "lafem: %s\n", lafem_last_error());
  exit(1);
}

/* The second difference: 2 on the diagonal, -1 beside it. */
static lafem_csr* second_difference(const lafem_context* context) {
  int64_t offsets[n + 1] = {0};
  int32_t columns[3 * n];
  double values[3 * n];
  for (int row = 0, k = 0; row < n; offsets[++row] = k) {
    for (int column = row > 0 ? row - 1 : 0; column <= row + 1 && column < n; ++column, ++k) {
      columns[k] = column;
      values[k] = column == row ? 2 : -1;
    }
  }
  lafem_csr* a;
  check(lafem_csr_create(&a, context, LAFEM_DOUBLE, n, n, offsets, columns, values, 0));
  return a;
}

static int sparse_solve_is_right(const lafem_context* context) {
  const lafem_number one = {1, 0}, minus_one = {-1, 0};
  lafem_csr* a = second_difference(context);
  lafem_vector *x, *b;
  check(lafem_vector_create(&x, context, LAFEM_DOUBLE, n));
  check(lafem_vector_create(&b, context, LAFEM_DOUBLE, n));
  check(lafem_fill(b, one));

  lafem_options* options;
  int64_t iterations;
  double residual;
  check(lafem_options_create(&options));
  check(lafem_options_set_tolerance(options, 1e-10));
  check(lafem_options_set(options, "precond", "jacobi"));
  check(lafem_solve(a, x, b, options, &iterations, NULL));
  check(lafem_csr_apply(b, a, x, minus_one, one)); /* b -= A x */
  check(lafem_norm2(&residual, b));
  printf("%d iterations, |b - A x| = %g\n", (int)iterations, residual);

  lafem_options_destroy(options);
  lafem_vector_destroy(b);
  lafem_vector_destroy(x);
  lafem_csr_destroy(a);
  return residual <= 1e-9;
}

static int dense_products_are_right(const lafem_context* context) {
  const lafem_number one = {1, 0}, zero = {0, 0};
  float entries[4] = {1, 2, 3, 4}; /* column by column */
  lafem_matrix *t, *c;
  check(lafem_matrix_create(&t, context, LAFEM_FLOAT, 2, 2));
  check(lafem_matrix_create(&c, context, LAFEM_FLOAT, 2, 2));
  check(lafem_matrix_upload(t, entries, 2));
  check(lafem_gemm(c, t, t, LAFEM_OP_TRANSPOSE, LAFEM_OP_NONE, one, zero));
  check(lafem_trmm(c, t, c, LAFEM_LEFT, LAFEM_LOWER, LAFEM_OP_NONE, LAFEM_DIAG_NON_UNIT, one));
  check(lafem_trsm(c, t, c, LAFEM_LEFT, LAFEM_LOWER, LAFEM_OP_NONE, LAFEM_DIAG_UNIT, one));
  check(lafem_matrix_download(entries, 2, c));
  lafem_matrix_destroy(c);
  lafem_matrix_destroy(t);
  return entries[0] == 5 && entries[1] == 44 && entries[2] == 11 && entries[3] == 100;
}

int main(void) {
  lafem_context* context;
  int64_t operations, flops, bytes;
  check(lafem_context_create(&context, LAFEM_AUTOMATIC, -1));
  check(lafem_set_tuning(context, LAFEM_TUNING_OFF));
  const int right = sparse_solve_is_right(context) && dense_products_are_right(context);
  check(lafem_counters(&operations, &flops, &bytes, context));
  printf("%d operations moved %d bytes\n", (int)operations, (int)bytes);
  lafem_context_destroy(context);
  return right && flops > 0 ? 0 : 1;
}
