! lafem from Fortran: -u'' = 2 on a line, whose solution is u(i) = i (n + 1 - i).
! Handles are type(c_ptr), and the interface declares the functions of lafem.h that are used.
program solve
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: lafem_number
    real(c_double) :: re, im
  end type

  interface
    integer(c_int) function lafem_context_create(context, backend, device) bind(c)
      import
      type(c_ptr), intent(out) :: context
      integer(c_int), value :: backend, device
    end function
    integer(c_int) function lafem_csr_create(a, context, format, rows, columns, offsets, indices, values, base) bind(c)
      import
      type(c_ptr), intent(out) :: a
      type(c_ptr), value :: context
      integer(c_int), value :: format, base
      integer(c_int64_t), value :: rows, columns
      integer(c_int64_t), intent(in) :: offsets(*)
      integer(c_int32_t), intent(in) :: indices(*)
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function lafem_vector_create(x, context, format, size) bind(c)
      import
      type(c_ptr), intent(out) :: x
      type(c_ptr), value :: context
      integer(c_int), value :: format
      integer(c_int64_t), value :: size
    end function
    integer(c_int) function lafem_fill(x, a) bind(c)
      import
      type(c_ptr), value :: x
      type(lafem_number), value :: a
    end function
    integer(c_int) function lafem_solve(a, x, b, options, iterations, residual) bind(c)
      import
      type(c_ptr), value :: a, x, b, options
      integer(c_int64_t), intent(out) :: iterations
      real(c_double), intent(out) :: residual
    end function
    integer(c_int) function lafem_vector_download(entries, x) bind(c)
      import
      real(c_double), intent(out) :: entries(*)
      type(c_ptr), value :: x
    end function
    subroutine lafem_vector_destroy(x) bind(c)
      import
      type(c_ptr), value :: x
    end subroutine
    subroutine lafem_csr_destroy(a) bind(c)
      import
      type(c_ptr), value :: a
    end subroutine
    subroutine lafem_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine
  end interface

  integer(c_int), parameter :: lafem_automatic = 0, lafem_double = 3
  integer(c_int64_t), parameter :: n = 50
  integer(c_int64_t) :: offsets(n + 1), iterations
  integer(c_int32_t) :: indices(3*n), row, column, k
  real(c_double) :: values(3*n), u(n), residual
  type(c_ptr) :: context, a, x, b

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

  if (lafem_context_create(context, lafem_automatic, -1) /= 0) error stop 'no context'
  if (lafem_csr_create(a, context, lafem_double, n, n, offsets, indices, values, 1) /= 0) error stop 'bad matrix'
  if (lafem_vector_create(x, context, lafem_double, n) /= 0) error stop 'no memory'
  if (lafem_vector_create(b, context, lafem_double, n) /= 0) error stop 'no memory'
  if (lafem_fill(b, lafem_number(2, 0)) /= 0) error stop 'fill failed'
  if (lafem_solve(a, x, b, c_null_ptr, iterations, residual) /= 0) error stop 'not converged'
  if (lafem_vector_download(u, x) /= 0) error stop 'download failed'
  print '(i0, a, es8.1)', iterations, ' iterations, relative residual ', residual
  if (maxval(abs(u - [(row*(n + 1 - row), row=1, n)])) > 1e-4) error stop 'wrong solution'

  call lafem_vector_destroy(b)
  call lafem_vector_destroy(x)
  call lafem_csr_destroy(a)
  call lafem_context_destroy(context)
end program
