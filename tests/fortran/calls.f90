! The procedures of the Fortran module that take no array of a field.
module listener
    use stenjit
    implicit none
    character(:), allocatable :: heard

contains

    subroutine listen(level, message)
        integer, intent(in) :: level
        character(*), intent(in) :: message
        if (level == SJ_WARNING) heard = message
    end subroutine

end module

program calls
    use, intrinsic :: iso_c_binding
    use checks
    use listener
    implicit none

    character(*), parameter :: RAMP = &
        'axis x = 4 cells periodic;  const w = [1, 2];  scalar a = 1, b = 0, c = 0, d = 0;' // &
        'field u;  step { u += a * w[1] };  proc double { u *= 2 };' // &
        'output level = mean(u);  output all = a + b + c + d;  run 5 steps'

    type(sj_program) :: p

    call values_are_set_and_steps_are_run()
    call the_spec_is_described()
    call a_run_is_resumed()
    call errors_and_warnings_are_text()
    call stiff_steps_are_counted()
    call a_sweep_is_ranked()

contains

    real(c_double) function number(name)
        character(*), intent(in) :: name
        call sj_get(p, name, number)
    end function

    subroutine values_are_set_and_steps_are_run()
        character(20) :: padded = 'a'
        p = opened(RAMP)
        call sj_set(p, padded, 0.5_c_double)
        call sj_set(p, 'b', 0.25_c_float)
        call sj_set(p, 'c', 3)
        call sj_set(p, 'd', 2_c_int64_t**40)
        call sj_set_table(p, 'w', [0.0_c_double, 4.0_c_double])
        call sj_set_stream(p, c_null_ptr)
        call sj_prepare(p)
        call expect(p, number('all') == 3.75_c_double + 2_c_int64_t**40, 'sj_set')
        call sj_run(p, SJ_TO_END)
        call expect(p, sj_steps_made(p) == 5, 'sj_steps_made')
        call expect(p, sj_stop_reason(p) == SJ_STOP_STEPS, 'sj_stop_reason')
        call sj_run(p, 2_c_int64_t)
        call sj_call(p, 'double')
        call sj_enqueue(p, 'double')
        call sj_wait(p)
        call expect(p, number('level') == 56, 'steps and procs')
        call sj_close(p)
    end subroutine

    subroutine the_spec_is_described()
        integer(c_int64_t), allocatable :: shape(:)
        integer :: type
        p = sj_open_text('axis x = 4 cells;  field f[3] : i32;  step { f[0] = 1 }')
        call sj_shape(p, 'f', shape, type)
        call expect(p, all(shape == [3, 4]) .and. type == SJ_I32, 'sj_shape')
        call sj_shape(p, 'nx', shape)
        call expect(p, size(shape) == 0, 'the shape of a number')
        call expect(p, sj_name(p, SJ_FIELD, 0) == 'f', 'sj_name')
        call expect(p, len(sj_name(p, SJ_FIELD, 1)) == 0, 'past the last name')
        call expect(p, index(sj_source(p), 'void') > 0, 'sj_source')
        call expect(p, index(sj_version(), '.') > 0, 'sj_version')
        call sj_close(p)
    end subroutine

    subroutine a_run_is_resumed()
        p = opened(RAMP)
        call sj_run(p, 3)
        call sj_checkpoint(p, 'ramp.checkpoint')
        call sj_close(p)
        p = opened(RAMP)
        call sj_resume(p, 'ramp.checkpoint')
        call expect(p, number('level') == 6, 'sj_resume')
        call sj_close(p)
    end subroutine

    subroutine errors_and_warnings_are_text()
        real(c_double) :: value
        p = sj_open_file('absent.stencil')
        value = number('t')
        if (value == value) error stop 'no NaN after an error'
        call expect_error(p, 'cannot read absent.stencil:')
        call sj_close(p)
        call sj_close(p)
        heard = ''
        p = opened('axis x = 4 cells;  field f[2];  step { for q < 2 { f[q] = f[1 - q] } }')
        call sj_set_callback(p, listen)
        call sj_run(p, 1)
        call sj_set_callback(p)
        call expect(p, index(heard, 'warning') > 0, 'a warning')
        call sj_close(p)
    end subroutine

    subroutine stiff_steps_are_counted()
        integer(c_int64_t) :: accepted, worst_cell(3)
        p = opened('axis x = 3 cells;  field u;  init { u = 1 };' // &
                   'step { integrate 1 with method = stiff { ddt(u) = -ix * u } }')
        call sj_run(p, 1)
        call sj_stiff_steps(p, accepted, worst_cell=worst_cell)
        call expect(p, accepted > 3 .and. all(worst_cell == [2, -1, -1]), 'sj_stiff_steps')
        call sj_close(p)
    end subroutine

    subroutine a_sweep_is_ranked()
        character(:), allocatable :: schedule, reason
        real(c_double) :: seconds
        p = sj_open_text(RAMP)
        call sj_sweep(p, 'fuse', '1')
        call sj_tune(p, 60.0_c_double, 1)
        call sj_stop_tuning(p)
        call sj_trial(p, 0, schedule, seconds, reason)
        call expect(p, seconds > 0 .and. len(reason) == 0, 'sj_trial')
        call expect(p, schedule == sj_schedule(p), 'sj_schedule')
        call sj_trial(p, 99, schedule)
        call expect(p, len(schedule) == 0, 'past the last trial')
        call sj_close(p)
    end subroutine

end program
