! stenjit for Fortran 2018. Compile this file with your program, and link with libstenjit.
!
! The names are those of stenjit.h, which describes them. What returns a status there is a
! subroutine here: the first error stays in the program, and sj_error is '' until there is one.
! Strings lose their trailing blanks on the way in, and C's NULL comes out as ''. Whatever C counts
! from 0 is counted from 0 here. An array's subscripts are in the order of the field's shape.
module stenjit
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: sj_version, sj_open_file, sj_open_text, sj_close
    public :: sj_error, sj_clear_error, sj_callback, sj_set_callback
    public :: sj_set_option, sj_set_stream, sj_set, sj_set_table, sj_bind
    public :: sj_prepare, sj_run, sj_steps_made, sj_stop_reason, sj_stiff_steps
    public :: sj_call, sj_enqueue, sj_wait, sj_checkpoint, sj_resume
    public :: sj_tune, sj_sweep, sj_stop_tuning, sj_trial, sj_schedule
    public :: sj_get, sj_read, sj_write, sj_shape, sj_name, sj_source

    integer(c_int), parameter, public :: SJ_MAX_RANK = 4, SJ_TO_END = -1
    integer(c_int), parameter, public :: SJ_HOST = 0, SJ_DEVICE = 1
    integer(c_int), parameter, public :: SJ_WARNING = 0, SJ_PROGRESS = 1
    integer(c_int), parameter, public :: SJ_F64 = 0, SJ_F32 = 1, SJ_I32 = 2, SJ_U8 = 3
    integer(c_int), parameter, public :: SJ_C128 = 4, SJ_C64 = 5
    integer(c_int), parameter, public :: SJ_CONST = 0, SJ_SCALAR = 1, SJ_AXIS = 2, SJ_FIELD = 3
    integer(c_int), parameter, public :: SJ_OUTPUT = 4, SJ_PROC = 5
    integer(c_int), parameter, public :: SJ_STOP_NONE = 0, SJ_STOP_STEPS = 1, SJ_STOP_TIME = 2
    integer(c_int), parameter, public :: SJ_STOP_UNTIL = 3

    integer(c_intptr_t), parameter :: ELEMENT_BYTES(SJ_F64:SJ_C64) = [8, 4, 4, 1, 16, 8]

    ! A procedure that used ieee_arithmetic would save and restore the floating-point state.
    real(c_double), parameter :: QUIET_NAN = transfer(-1_c_int64_t, 0.0_c_double)

    ! An empty array has no element whose address could be taken.
    real(c_double), target :: stand_in_for_empty

    ! The arrays that C cannot be told about.
    integer(c_int), parameter :: NO_REFUSAL = 0, IS_ABSENT = 1, HAS_TOO_MANY_DIMENSIONS = 2
    integer(c_int), parameter :: IS_UNEVEN = 3
    character(*), parameter :: REFUSALS(3) = [character(80) :: &
        'the array is not allocated or associated', &
        'the array has more than 4 dimensions', &
        'the elements of the array are not a whole number of elements apart']

    type, bind(c), public :: sj_program
        type(c_ptr) :: handle = c_null_ptr ! the sj_program * of C
        integer(c_int), private :: refusal = NO_REFUSAL
    end type

    type, bind(c) :: array_view
        type(c_ptr) :: origin = c_null_ptr
        integer(c_int) :: type = SJ_F64, rank = 0, refusal = NO_REFUSAL
        integer(c_int64_t), dimension(SJ_MAX_RANK) :: first = 1, shape = 1, strides = 1
    end type

    abstract interface
        subroutine sj_callback(level, message)
            import
            integer(c_int), intent(in) :: level
            character(*), intent(in) :: message
        end subroutine
    end interface

    interface sj_set
        module procedure set_f64, set_f32, set_i32, set_i64
    end interface

    interface sj_run
        module procedure run_i32, run_i64
    end interface

    interface sj_tune
        module procedure tune_i32, tune_i64
    end interface

    interface sj_bind
        module procedure bind_f64, bind_f32, bind_i32, bind_u8, bind_c128, bind_c64, bind_address
    end interface

    interface sj_read
        module procedure read_f64, read_f32, read_i32, read_u8, read_c128, read_c64
    end interface

    interface sj_write
        module procedure write_f64, write_f32, write_i32, write_u8, write_c128, write_c64
    end interface

    interface
        type(c_ptr) function c_version() bind(c, name='sj_version')
            import
        end function

        type(c_ptr) function c_open_file(path) bind(c, name='sj_open_file')
            import
            character(kind=c_char), intent(in) :: path(*)
        end function

        type(c_ptr) function c_open_text(text) bind(c, name='sj_open_text')
            import
            character(kind=c_char), intent(in) :: text(*)
        end function

        subroutine c_close(handle) bind(c, name='sj_close')
            import
            type(c_ptr), value :: handle
        end subroutine

        type(c_ptr) function c_error(handle) bind(c, name='sj_error')
            import
            type(c_ptr), value :: handle
        end function

        subroutine c_clear_error(handle) bind(c, name='sj_clear_error')
            import
            type(c_ptr), value :: handle
        end subroutine

        integer(c_int) function c_set_callback(handle, callback, context) &
            bind(c, name='sj_set_callback')
            import
            type(c_ptr), value :: handle
            type(c_funptr), value :: callback, context
        end function

        integer(c_int) function c_set_option(handle, name, value) bind(c, name='sj_set_option')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*), value(*)
        end function

        integer(c_int) function c_set_stream(handle, stream) bind(c, name='sj_set_stream')
            import
            type(c_ptr), value :: handle
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_set(handle, name, value) bind(c, name='sj_set')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), value :: value
        end function

        integer(c_int) function c_set_table(handle, name, values, count) &
            bind(c, name='sj_set_table')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), intent(in) :: values(*)
            integer(c_int64_t), value :: count
        end function

        integer(c_int) function c_bind(handle, name, data, type, memory, rank, shape, strides) &
            bind(c, name='sj_bind')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), value :: data
            integer(c_int), value :: type, memory, rank
            integer(c_int64_t), intent(in) :: shape(*), strides(*)
        end function

        integer(c_int) function c_prepare(handle) bind(c, name='sj_prepare')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_run(handle, steps) bind(c, name='sj_run')
            import
            type(c_ptr), value :: handle
            integer(c_int64_t), value :: steps
        end function

        integer(c_int64_t) function c_steps_made(handle) bind(c, name='sj_steps_made')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_stop_reason(handle) bind(c, name='sj_stop_reason')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_stiff_steps(handle, accepted, rejected, most, worst_cell) &
            bind(c, name='sj_stiff_steps')
            import
            type(c_ptr), value :: handle
            integer(c_int64_t), intent(out), optional :: accepted, rejected, most, worst_cell(3)
        end function

        integer(c_int) function c_call(handle, name) bind(c, name='sj_call')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
        end function

        integer(c_int) function c_enqueue(handle, name) bind(c, name='sj_enqueue')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
        end function

        integer(c_int) function c_wait(handle) bind(c, name='sj_wait')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_checkpoint(handle, path) bind(c, name='sj_checkpoint')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_resume(handle, path) bind(c, name='sj_resume')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_tune(handle, seconds, steps) bind(c, name='sj_tune')
            import
            type(c_ptr), value :: handle
            real(c_double), value :: seconds
            integer(c_int64_t), value :: steps
        end function

        integer(c_int) function c_sweep(handle, key, values) bind(c, name='sj_sweep')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: key(*), values(*)
        end function

        subroutine c_stop_tuning(handle) bind(c, name='sj_stop_tuning')
            import
            type(c_ptr), value :: handle
        end subroutine

        type(c_ptr) function c_trial(handle, rank, seconds, reason) bind(c, name='sj_trial')
            import
            type(c_ptr), value :: handle
            integer(c_int), value :: rank
            real(c_double), intent(out), optional :: seconds
            type(c_ptr), intent(inout) :: reason
        end function

        type(c_ptr) function c_schedule(handle) bind(c, name='sj_schedule')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function c_get(handle, name, value) bind(c, name='sj_get')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), intent(inout) :: value
        end function

        integer(c_int) function c_read(handle, name, data, type, rank, shape, strides) &
            bind(c, name='sj_read')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), value :: data
            integer(c_int), value :: type, rank
            integer(c_int64_t), intent(in) :: shape(*), strides(*)
        end function

        integer(c_int) function c_write(handle, name, data, type, rank, shape, strides) &
            bind(c, name='sj_write')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), value :: data
            integer(c_int), value :: type, rank
            integer(c_int64_t), intent(in) :: shape(*), strides(*)
        end function

        integer(c_int) function c_shape(handle, name, type, rank, shape) bind(c, name='sj_shape')
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), intent(inout) :: type, rank
            integer(c_int64_t), intent(inout) :: shape(*)
        end function

        type(c_ptr) function c_name(handle, kind, index) bind(c, name='sj_name')
            import
            type(c_ptr), value :: handle
            integer(c_int), value :: kind, index
        end function

        type(c_ptr) function c_source(handle) bind(c, name='sj_source')
            import
            type(c_ptr), value :: handle
        end function

        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    function sj_version() result(text)
        character(:), allocatable :: text
        text = from_c(c_version())
    end function

    type(sj_program) function sj_open_file(path)
        character(*), intent(in) :: path
        sj_open_file%handle = c_open_file(to_c(path))
    end function

    type(sj_program) function sj_open_text(text)
        character(*), intent(in) :: text
        sj_open_text%handle = c_open_text(to_c(text))
    end function

    subroutine sj_close(program)
        type(sj_program), intent(inout) :: program
        call c_close(program%handle)
        program = sj_program()
    end subroutine

    function sj_error(program) result(text)
        type(sj_program), intent(in) :: program
        character(:), allocatable :: text
        if (program%refusal == NO_REFUSAL) then
            text = from_c(c_error(program%handle))
        else
            text = trim(REFUSALS(program%refusal))
        end if
    end function

    subroutine sj_clear_error(program)
        type(sj_program), intent(inout) :: program
        call c_clear_error(program%handle)
        program%refusal = NO_REFUSAL
    end subroutine

    ! With no callback, messages are dropped again.
    subroutine sj_set_callback(program, callback)
        type(sj_program), intent(in) :: program
        procedure(sj_callback), optional :: callback
        if (present(callback)) then
            call drop(c_set_callback(program%handle, c_funloc(relay), c_funloc(callback)))
        else
            call drop(c_set_callback(program%handle, c_null_funptr, c_null_funptr))
        end if
    end subroutine

    subroutine relay(context, level, message) bind(c, name='')
        type(c_funptr), value :: context
        integer(c_int), value :: level
        type(c_ptr), value :: message
        procedure(sj_callback), pointer :: callback
        call c_f_procpointer(context, callback)
        call callback(level, from_c(message))
    end subroutine

    subroutine sj_set_option(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name, value
        call drop(c_set_option(program%handle, to_c(name), to_c(value)))
    end subroutine

    subroutine sj_set_stream(program, stream)
        type(sj_program), intent(in) :: program
        type(c_ptr), intent(in) :: stream
        call drop(c_set_stream(program%handle, stream))
    end subroutine

    subroutine set_f64(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        real(c_double), intent(in) :: value
        call drop(c_set(program%handle, to_c(name), value))
    end subroutine

    subroutine set_f32(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        real(c_float), intent(in) :: value
        call drop(c_set(program%handle, to_c(name), real(value, c_double)))
    end subroutine

    subroutine set_i32(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        integer(c_int32_t), intent(in) :: value
        call drop(c_set(program%handle, to_c(name), real(value, c_double)))
    end subroutine

    subroutine set_i64(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: value
        call drop(c_set(program%handle, to_c(name), real(value, c_double)))
    end subroutine

    ! A nested table is given row after row.
    subroutine sj_set_table(program, name, values)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        real(c_double), intent(in) :: values(:)
        call drop(c_set_table(program%handle, to_c(name), values, size(values, kind=c_int64_t)))
    end subroutine

    subroutine sj_prepare(program)
        type(sj_program), intent(in) :: program
        call drop(c_prepare(program%handle))
    end subroutine

    subroutine run_i32(program, steps)
        type(sj_program), intent(in) :: program
        integer(c_int32_t), intent(in) :: steps
        call run_i64(program, int(steps, c_int64_t))
    end subroutine

    subroutine run_i64(program, steps)
        type(sj_program), intent(in) :: program
        integer(c_int64_t), intent(in) :: steps
        call drop(c_run(program%handle, steps))
    end subroutine

    integer(c_int64_t) function sj_steps_made(program)
        type(sj_program), intent(in) :: program
        sj_steps_made = c_steps_made(program%handle)
    end function

    integer(c_int) function sj_stop_reason(program)
        type(sj_program), intent(in) :: program
        sj_stop_reason = c_stop_reason(program%handle)
    end function

    subroutine sj_stiff_steps(program, accepted, rejected, most, worst_cell)
        type(sj_program), intent(in) :: program
        integer(c_int64_t), intent(out), optional :: accepted, rejected, most, worst_cell(3)
        call drop(c_stiff_steps(program%handle, accepted, rejected, most, worst_cell))
    end subroutine

    subroutine sj_call(program, name)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        call drop(c_call(program%handle, to_c(name)))
    end subroutine

    subroutine sj_enqueue(program, name)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        call drop(c_enqueue(program%handle, to_c(name)))
    end subroutine

    subroutine sj_wait(program)
        type(sj_program), intent(in) :: program
        call drop(c_wait(program%handle))
    end subroutine

    subroutine sj_checkpoint(program, path)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: path
        call drop(c_checkpoint(program%handle, to_c(path)))
    end subroutine

    subroutine sj_resume(program, path)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: path
        call drop(c_resume(program%handle, to_c(path)))
    end subroutine

    subroutine tune_i32(program, seconds, steps)
        type(sj_program), intent(in) :: program
        real(c_double), intent(in) :: seconds
        integer(c_int32_t), intent(in) :: steps
        call tune_i64(program, seconds, int(steps, c_int64_t))
    end subroutine

    subroutine tune_i64(program, seconds, steps)
        type(sj_program), intent(in) :: program
        real(c_double), intent(in) :: seconds
        integer(c_int64_t), intent(in) :: steps
        call drop(c_tune(program%handle, seconds, steps))
    end subroutine

    subroutine sj_sweep(program, key, values)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: key, values
        call drop(c_sweep(program%handle, to_c(key), to_c(values)))
    end subroutine

    subroutine sj_stop_tuning(program)
        type(sj_program), intent(in) :: program
        call c_stop_tuning(program%handle)
    end subroutine

    subroutine sj_trial(program, rank, schedule, seconds, reason)
        type(sj_program), intent(in) :: program
        integer(c_int), intent(in) :: rank
        character(:), allocatable, intent(out) :: schedule
        real(c_double), intent(out), optional :: seconds
        character(:), allocatable, intent(out), optional :: reason
        type(c_ptr) :: c_reason
        c_reason = c_null_ptr
        schedule = from_c(c_trial(program%handle, rank, seconds, c_reason))
        if (present(reason)) reason = from_c(c_reason)
    end subroutine

    function sj_schedule(program) result(text)
        type(sj_program), intent(in) :: program
        character(:), allocatable :: text
        text = from_c(c_schedule(program%handle))
    end function

    ! The value is NaN after an error.
    subroutine sj_get(program, name, value)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        real(c_double), intent(out) :: value
        value = QUIET_NAN
        call drop(c_get(program%handle, to_c(name), value))
    end subroutine

    ! The shape is empty for a number, and after an error.
    subroutine sj_shape(program, name, shape, type)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        integer(c_int64_t), allocatable, intent(out) :: shape(:)
        integer(c_int), intent(out), optional :: type
        type(array_view) :: view
        call drop(c_shape(program%handle, to_c(name), view%type, view%rank, view%shape))
        shape = view%shape(:view%rank)
        if (present(type)) type = view%type
    end subroutine

    function sj_name(program, kind, index) result(text)
        type(sj_program), intent(in) :: program
        integer(c_int), intent(in) :: kind, index
        character(:), allocatable :: text
        text = from_c(c_name(program%handle, kind, index))
    end function

    function sj_source(program) result(text)
        type(sj_program), intent(in) :: program
        character(:), allocatable :: text
        text = from_c(c_source(program%handle))
    end function

    ! For memory that is no Fortran array, such as a GPU's.
    subroutine bind_address(program, name, data, type, memory, shape, strides)
        type(sj_program), intent(in) :: program
        character(*), intent(in) :: name
        type(c_ptr), intent(in) :: data
        integer(c_int), intent(in) :: type, memory
        integer(c_int64_t), intent(in) :: shape(:), strides(size(shape))
        call drop(c_bind(program%handle, to_c(name), data, type, memory, size(shape, kind=c_int), &
                         shape, strides))
    end subroutine

    subroutine bind_view(program, name, view)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        type(array_view), intent(in) :: view
        call note_refusal(program, view)
        call drop(c_bind(program%handle, to_c(name), view%origin, view%type, SJ_HOST, view%rank, &
                         view%shape, view%strides))
    end subroutine

    subroutine read_view(program, name, view)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        type(array_view), intent(in) :: view
        call note_refusal(program, view)
        call drop(c_read(program%handle, to_c(name), view%origin, view%type, view%rank, &
                         view%shape, view%strides))
    end subroutine

    subroutine write_view(program, name, view)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        type(array_view), intent(in) :: view
        call note_refusal(program, view)
        call drop(c_write(program%handle, to_c(name), view%origin, view%type, view%rank, &
                          view%shape, view%strides))
    end subroutine

    ! A refused view has no memory, so the library fails on it too. Only the words are ours.
    subroutine note_refusal(program, view)
        type(sj_program), intent(inout) :: program
        type(array_view), intent(in) :: view
        if (.not. c_associated(c_error(program%handle))) program%refusal = view%refusal
    end subroutine

    ! Four procedures follow for each type. A pointer argument cannot be a temporary copy, and makes
    ! the compiler insist on a target. Without bind(c), gfortran 12 gives it the wrong address and
    ! strides for a member of an array of structures.
    subroutine bind_f64(program, name, array) bind(c, name='')
        type(sj_program), intent(inout) :: program
        character(*, c_char), intent(in) :: name
        real(c_double), pointer, intent(in) :: array(..)
        call bind_view(program, name, view_f64(array))
    end subroutine

    subroutine read_f64(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        real(c_double), target, intent(inout) :: array(..)
        call read_view(program, name, view_f64(array))
    end subroutine

    subroutine write_f64(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        real(c_double), target, intent(in) :: array(..)
        call write_view(program, name, view_f64(array))
    end subroutine

    type(array_view) function view_f64(array) result(view) bind(c, name='')
        real(c_double), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_F64, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    subroutine bind_f32(program, name, array) bind(c, name='')
        type(sj_program), intent(inout) :: program
        character(*, c_char), intent(in) :: name
        real(c_float), pointer, intent(in) :: array(..)
        call bind_view(program, name, view_f32(array))
    end subroutine

    subroutine read_f32(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        real(c_float), target, intent(inout) :: array(..)
        call read_view(program, name, view_f32(array))
    end subroutine

    subroutine write_f32(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        real(c_float), target, intent(in) :: array(..)
        call write_view(program, name, view_f32(array))
    end subroutine

    type(array_view) function view_f32(array) result(view) bind(c, name='')
        real(c_float), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_F32, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    subroutine bind_i32(program, name, array) bind(c, name='')
        type(sj_program), intent(inout) :: program
        character(*, c_char), intent(in) :: name
        integer(c_int32_t), pointer, intent(in) :: array(..)
        call bind_view(program, name, view_i32(array))
    end subroutine

    subroutine read_i32(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        integer(c_int32_t), target, intent(inout) :: array(..)
        call read_view(program, name, view_i32(array))
    end subroutine

    subroutine write_i32(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        integer(c_int32_t), target, intent(in) :: array(..)
        call write_view(program, name, view_i32(array))
    end subroutine

    type(array_view) function view_i32(array) result(view) bind(c, name='')
        integer(c_int32_t), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_I32, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    subroutine bind_u8(program, name, array) bind(c, name='')
        type(sj_program), intent(inout) :: program
        character(*, c_char), intent(in) :: name
        integer(c_int8_t), pointer, intent(in) :: array(..)
        call bind_view(program, name, view_u8(array))
    end subroutine

    subroutine read_u8(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        integer(c_int8_t), target, intent(inout) :: array(..)
        call read_view(program, name, view_u8(array))
    end subroutine

    subroutine write_u8(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        integer(c_int8_t), target, intent(in) :: array(..)
        call write_view(program, name, view_u8(array))
    end subroutine

    type(array_view) function view_u8(array) result(view) bind(c, name='')
        integer(c_int8_t), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_U8, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    ! A bound complex array must be contiguous, since gfortran 12 gives wrong strides for a member
    ! of structures whose size is no multiple of the member's, and then it looks like a section.
    subroutine bind_c128(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_double_complex), pointer, contiguous, intent(in) :: array(..)
        call bind_view(program, name, view_c128(array))
    end subroutine

    subroutine read_c128(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_double_complex), target, intent(inout) :: array(..)
        call read_view(program, name, view_c128(array))
    end subroutine

    subroutine write_c128(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_double_complex), target, intent(in) :: array(..)
        call write_view(program, name, view_c128(array))
    end subroutine

    type(array_view) function view_c128(array) result(view) bind(c, name='')
        complex(c_double_complex), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_C128, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    subroutine bind_c64(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_float_complex), pointer, contiguous, intent(in) :: array(..)
        call bind_view(program, name, view_c64(array))
    end subroutine

    subroutine read_c64(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_float_complex), target, intent(inout) :: array(..)
        call read_view(program, name, view_c64(array))
    end subroutine

    subroutine write_c64(program, name, array)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: name
        complex(c_float_complex), target, intent(in) :: array(..)
        call write_view(program, name, view_c64(array))
    end subroutine

    type(array_view) function view_c64(array) result(view) bind(c, name='')
        complex(c_float_complex), pointer, intent(in) :: array(..)
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        integer :: axis
        view = array_view(refusal=IS_ABSENT)
        if (.not. associated(array)) return
        view = outline(SJ_C64, lbound(array, kind=c_int64_t), shape(array, c_int64_t))
        do axis = 0, last_measured(view)
            at = neighbour(view, axis)
            select rank (array)
            rank (0); call measure(view, axis, c_loc(array))
            rank (1); call measure(view, axis, c_loc(array(at(1))))
            rank (2); call measure(view, axis, c_loc(array(at(1), at(2))))
            rank (3); call measure(view, axis, c_loc(array(at(1), at(2), at(3))))
            rank (4); call measure(view, axis, c_loc(array(at(1), at(2), at(3), at(4))))
            end select
        end do
    end function

    type(array_view) function outline(type, first, shape) result(view)
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: first(:), shape(:)
        view = array_view(refusal=HAS_TOO_MANY_DIMENSIONS)
        if (size(shape) > SJ_MAX_RANK) return
        view = array_view(origin=c_loc(stand_in_for_empty), type=type, rank=size(shape))
        view%first(:view%rank) = first
        view%shape(:view%rank) = shape
    end function

    ! Standard Fortran does not tell strides, so they are worked out from the addresses of the first
    ! element, which stands for axis 0, and of its neighbour along each axis.
    integer function last_measured(view)
        type(array_view), intent(in) :: view
        last_measured = view%rank
        if (view%refusal /= NO_REFUSAL .or. any(view%shape == 0)) last_measured = -1
    end function

    function neighbour(view, axis) result(at)
        type(array_view), intent(in) :: view
        integer, intent(in) :: axis
        integer(c_int64_t) :: at(SJ_MAX_RANK)
        at = view%first
        if (axis == 0) return
        if (view%shape(axis) > 1) at(axis) = at(axis) + 1
    end function

    subroutine measure(view, axis, address)
        type(array_view), intent(inout) :: view
        integer, intent(in) :: axis
        type(c_ptr), value :: address
        integer(c_intptr_t) :: bytes
        if (view%refusal /= NO_REFUSAL) return
        if (axis == 0) then
            view%origin = address
        else if (view%shape(axis) > 1) then
            bytes = transfer(address, 0_c_intptr_t) - transfer(view%origin, 0_c_intptr_t)
            view%strides(axis) = bytes / ELEMENT_BYTES(view%type)
            if (mod(bytes, ELEMENT_BYTES(view%type)) /= 0) view = array_view(refusal=IS_UNEVEN)
        end if
    end subroutine

    function to_c(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: to_c
        to_c = trim(text) // c_null_char
    end function

    function from_c(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = transfer(letters, repeat(' ', size(letters)))
    end function

    ! A status says nothing that sj_error does not.
    subroutine drop(status)
        integer(c_int), intent(in) :: status
        if (status == 0) return
    end subroutine

end module
