! lafem from Fortran: -u'' = 2 on a line, whose solution is u(i) = i (n + 1 - i).
program solve
  use lafem
  implicit none

  integer(c_int64_t), parameter :: n = 50
  integer(c_int64_t) :: offsets(n + 1), iterations
  integer(c_int32_t) :: indices(3*n), row, column, k
  real(c_double) :: values(3*n), u(n), residual
  type(c_ptr) :: context, options, a, x, b

  k = 1
  do row = 1, n
    offsets(row) = k
    do column = max(row - 1, 1), min(row + 1, int(n))
      indices(k) = column
      values(k) = merge(2, -1, column == row)
      k = k + 1
    end do
  end do
  offsets(n + 1) = k

  call lafem_check(lafem_context_create(context, LAFEM_AUTOMATIC, -1))
  call lafem_check(lafem_csr_create(a, context, LAFEM_DOUBLE, n, n, offsets, indices, values, base=1))
  call lafem_check(lafem_vector_create(x, context, LAFEM_DOUBLE, n))
  call lafem_check(lafem_vector_create(b, context, LAFEM_DOUBLE, n))
  call lafem_check(lafem_fill(b, lafem_number(2)))
  call lafem_check(lafem_options_create(options))
  call lafem_check(lafem_options_set(options, 'tol', '1e-10'))

  call lafem_check(lafem_solve(a, x, b, options, iterations, residual))
  call lafem_check(lafem_vector_download(u, x))
  print '(a, a, i0, a, es8.1)', lafem_last_solve(), '; ', iterations, ' iterations, relative residual ', residual
  if (maxval(abs(u - [(row*(n + 1 - row), row=1, n)])) > 1e-4) error stop 'wrong solution'

  call lafem_options_destroy(options)
  call lafem_vector_destroy(b)
  call lafem_vector_destroy(x)
  call lafem_csr_destroy(a)
  call lafem_context_destroy(context)
end program
