! Arrays of every type, rank and layout, bound, read and written through the Fortran module.
program arrays
    use, intrinsic :: iso_c_binding
    use checks
    implicit none

    character(*), parameter :: PLANE = 'axis x = 3 cells;  axis y = 2 cells;'
    character(*), parameter :: COUNTS = PLANE // 'field u;  step { u += 1 + ix + 3 * iy }'
    real(c_double), parameter :: COUNTED(3, 2) = reshape([1, 2, 3, 4, 5, 6], [3, 2])

    type :: cell
        real(c_double) :: before = -1, value = 0
        complex(c_double_complex) :: wave = 0
        real(c_double) :: after = -1
    end type

    type(sj_program) :: p

    call a_section_is_bound_in_place()
    call a_member_of_structures_is_bound_in_place()
    call a_complex_member_is_copied()
    call every_type_is_bound()
    call every_rank_is_bound()
    call copies_convert_and_follow_strides()
    call an_address_is_bound()
    call bad_arrays_are_errors()

contains

    subroutine a_section_is_bound_in_place()
        real(c_double), target :: whole(-2:6, 0:3)
        real(c_double) :: expected(-2:6, 0:3)
        whole = 0
        expected = 0
        expected(-1:5:3, 2:1:-1) = COUNTED
        p = opened(COUNTS)
        call sj_bind(p, 'u', whole(-1:5:3, 2:1:-1))
        call sj_run(p, 1)
        call expect(p, all(whole == expected), 'a section')
        call sj_close(p)
    end subroutine

    subroutine a_member_of_structures_is_bound_in_place()
        type(cell), target :: cells(3, 2), copies(3, 2)
        p = opened(COUNTS)
        call sj_bind(p, 'u', cells%value)
        call sj_run(p, 1)
        call expect(p, all(cells%value == COUNTED .and. cells%before == -1), 'a member')
        call sj_read(p, 'u', copies%value)
        call expect(p, all(copies%value == COUNTED .and. copies%before == -1), 'reading a member')
        call sj_write(p, 'u', copies%after)
        call expect(p, all(cells%value == -1), 'writing a member')
        call sj_close(p)
    end subroutine

    subroutine a_complex_member_is_copied()
        type(cell), target :: cells(3, 2), copies(3, 2)
        cells%wave = COUNTED * (1, 2)
        p = opened(PLANE // 'field w : complex')
        call sj_write(p, 'w', cells%wave)
        call sj_read(p, 'w', copies%wave)
        call expect(p, all(copies%wave == cells%wave .and. copies%after == -1), 'a complex member')
        call sj_close(p)
    end subroutine

    subroutine every_type_is_bound()
        real(c_float), target :: a(3, 2) = 0
        integer(c_int32_t), target :: b(3, 2) = 0
        integer(c_int8_t), target :: c(3, 2) = 0
        complex(c_double_complex), target :: d(3, 0:3) = 0
        complex(c_float_complex), target :: e(3, 2) = 0
        p = opened(PLANE // 'field a : f32;  field b : i32;  field c : u8;  field d : complex;' // &
                   'def n = 1 + ix + 3 * iy;  step { a, b, c, d = n, n, n, I * n }')
        call sj_bind(p, 'a', a)
        call sj_bind(p, 'b', b)
        call sj_bind(p, 'c', c)
        call sj_bind(p, 'd', d(:, 1:2))
        call sj_run(p, 1)
        call expect(p, all(a == COUNTED .and. b == COUNTED .and. c == COUNTED), 'real types')
        call expect(p, all(aimag(d(:, 1:2)) == COUNTED), 'c128')
        call sj_close(p)
        p = opened(PLANE // 'real f32;  field e : complex;  step { e = I * (1 + ix + 3 * iy) }')
        call sj_bind(p, 'e', e)
        call sj_run(p, 1)
        call expect(p, all(aimag(e) == COUNTED), 'c64')
        call sj_close(p)
    end subroutine

    subroutine every_rank_is_bound()
        real(c_double), allocatable, target :: line(:), box(:, :, :), pair(:, :, :, :)
        allocate (line(0:2), box(3, 1, -1:0), pair(2, 3, 1, 5:6), source=0.0_c_double)
        p = opened('axis x = 3 cells;  axis y = 1 cells;  axis z = 2 cells;' // &
                   'field box, pair[2];  field line over x;  def n = 1 + ix + 3 * iz;' // &
                   'step { line = 1 + ix;  box = n;  pair[q < 2] = q * n }')
        call sj_bind(p, 'line', line)
        call sj_bind(p, 'box', box)
        call sj_bind(p, 'pair', pair)
        call sj_run(p, 1)
        call expect(p, all(line == [1, 2, 3]) .and. all(box(:, 1, :) == COUNTED), 'ranks 1 and 3')
        call expect(p, all(pair(1, :, 1, :) == 0 .and. pair(2, :, 1, :) == COUNTED), 'rank 4')
        call sj_close(p)
    end subroutine

    subroutine copies_convert_and_follow_strides()
        real(c_float) :: single(6, 2) = 0
        integer(c_int32_t) :: whole(3, 2)
        integer(c_int8_t) :: small(3, 2)
        complex(c_double_complex) :: wide(3, 2)
        complex(c_float_complex) :: narrow(3, 2)
        p = opened(PLANE // 'field u;  field w : complex')
        call sj_write(p, 'u', 2 * COUNTED)
        call sj_read(p, 'u', single(6:1:-2, :))
        call expect(p, all(single(6:1:-2, :) == 2 * COUNTED .and. single(1::2, :) == 0), 'f32')
        call sj_write(p, 'u', single(6:1:-2, :) / 2)
        call sj_read(p, 'u', whole)
        call sj_write(p, 'u', whole + 1)
        call sj_read(p, 'u', small)
        call sj_write(p, 'w', small)
        call sj_read(p, 'w', wide)
        call sj_write(p, 'w', wide * (0, 1))
        call sj_read(p, 'w', narrow)
        call sj_write(p, 'w', conjg(narrow))
        call sj_read(p, 'w', wide)
        call expect(p, all(aimag(wide) == -1 - COUNTED), 'a round of every type')
        call sj_close(p)
    end subroutine

    subroutine an_address_is_bound()
        real(c_double), target :: memory(2, 3) = 0
        p = opened(COUNTS)
        call sj_bind(p, 'u', c_loc(memory), SJ_F64, SJ_HOST, [3_c_int64_t, 2_c_int64_t], &
                     [2_c_int64_t, 1_c_int64_t])
        call sj_run(p, 1)
        call expect(p, all(transpose(memory) == COUNTED), 'an address')
        call sj_close(p)
    end subroutine

    subroutine bad_arrays_are_errors()
        real(c_double), target :: turned(2, 3), deep(3, 2, 1, 1, 1), number
        real(c_double), pointer :: nothing(:, :) => null()
        p = opened(COUNTS)
        call sj_bind(p, 'u', turned)
        call expect_error(p, 'shape')
        call sj_bind(p, 'u', turned(2:1, :))
        call expect_error(p, 'shape')
        call sj_bind(p, 'u', number)
        call expect_error(p, 'shape')
        call sj_bind(p, 'u', deep)
        call expect_error(p, 'more than 4 dimensions')
        call sj_bind(p, 'u', nothing)
        call sj_bind(p, 'u', deep)
        call expect_error(p, 'not allocated or associated')
        call sj_set(p, 'missing', 1)
        call sj_bind(p, 'u', deep)
        call expect_error(p, 'missing')
        call expect(p, .true., 'clearing')
        call sj_close(p)
    end subroutine

end program
