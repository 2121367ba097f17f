! One call for each way in which the module passes an argument.
module callbacks
  use lafem
  implicit none
contains
  integer(c_int) function triple(y, x, data) bind(c)
    type(c_ptr), value :: y, x, data
    integer(c_int), pointer :: calls
    call c_f_pointer(data, calls)
    calls = calls + 1
    triple = lafem_scale(y, x, lafem_number(3))
  end function
end module

program module_test
  use callbacks
  implicit none

  integer(c_int64_t), parameter :: two = 2
  integer(c_int32_t), target :: offsets(3) = [0, 2, 4], columns(4) = [0, 1, 0, 1]
  real(c_double), target :: values(4) = [2, -1, -1, 2]
  integer(c_int), target :: calls = 0
  procedure(lafem_apply), pointer :: callback => null()
  character(20) :: padded = 'gmres'
  complex(c_double) :: numbers(2)
  real(c_double) :: entries(2), fact, gram(2, 2)
  type(lafem_number) :: dot
  type(c_ptr) :: host, a, op, analysis, options, solver, map, g, z, v(2)

  call lafem_check(lafem_context_create(host, LAFEM_GENERIC, -1))
  call lafem_check(lafem_vector_create(v(1), host, LAFEM_DOUBLE, two))
  call lafem_check(lafem_vector_create(v(2), host, LAFEM_DOUBLE, two))
  call lafem_check(lafem_vector_upload(v(1), [1d0, 4d0]))

  call lafem_check(lafem_csr_view(a, host, LAFEM_DOUBLE, two, two, c_loc(offsets), 4, c_loc(columns), c_loc(values)))
  call lafem_check(lafem_csr_apply(v(2), a, v(1), lafem_number(1), lafem_number(0)))
  call expect_vector(v(2), [-2d0, 7d0], 'a view')

  call lafem_check(lafem_matrix_create(g, host, LAFEM_DOUBLE, two, two))
  call lafem_check(lafem_block_dot(g, v, two, v, two))
  call lafem_check(lafem_matrix_download(gram, two, g))
  call expect(all(abs(gram - reshape([17, 26, 26, 53], [2, 2])) <= 0), 'arrays of handles')

  call lafem_check(lafem_index_map_create(map, host, [two, two], two, two, base=1))
  call lafem_check(lafem_gather(v(2), v(1), map))
  call expect_vector(v(2), [4d0, 4d0], 'indices from 1')
  call expect(lafem_index_map_create(z, host, [two, two + 1], two, two, base=1) == LAFEM_BAD_ARGUMENT, 'a status')
  call expect(lafem_last_error() == 'the index 3 at place 2 is outside 1 to 2', 'the cause')

  call lafem_check(lafem_operator_from_csr(op, a))
  call lafem_check(lafem_analysis_create(analysis, op, c_null_ptr))
  call lafem_check(lafem_analysis_fact(fact, analysis, 'nonzeros'))
  call expect(nint(fact) == 4, 'text in')
  call expect(index(lafem_analysis_plan(analysis), 'with preconditioner') > 0, 'text out')

  callback => triple
  call lafem_check(lafem_options_create(options))
  call lafem_check(lafem_options_set(options, 'solver', padded))
  call lafem_check(lafem_solver_create_matrix_free(solver, host, LAFEM_DOUBLE, two, c_funloc(callback), c_loc(calls), options))
  call lafem_check(lafem_solver_solve(solver, v(1), v(2)))
  call lafem_check(lafem_vector_download(entries, v(1)))
  call expect(all(abs(3*entries - 4) < 1d-7) .and. calls > 0, 'a callback, and outputs that are left out')
  call expect(index(lafem_last_solve(), 'converged: gmres') == 1, 'text with trailing blanks')

  numbers = [(1, 2), (0, -1)]
  call lafem_check(lafem_vector_create(z, host, LAFEM_COMPLEX_DOUBLE, two))
  call lafem_check(lafem_vector_upload(z, numbers))
  call lafem_check(lafem_sum(dot, z))
  call expect(nint(dot%re) == 1 .and. nint(dot%im) == 1, 'complex entries')

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine expect_vector(x, expected, what)
    type(c_ptr), intent(in) :: x
    real(c_double), intent(in) :: expected(2)
    character(*), intent(in) :: what
    call lafem_check(lafem_vector_download(entries, x))
    call expect(all(abs(entries - expected) <= 0), what)
  end subroutine

end program
