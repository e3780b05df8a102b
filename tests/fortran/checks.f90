! What the tests of the Fortran module share. The first check that fails ends the program.
module checks
    use stenjit
    implicit none

contains

    function opened(spec) result(program)
        character(*), intent(in) :: spec
        type(sj_program) :: program
        program = sj_open_text(spec)
        call sj_set_option(program, 'backend', 'reference')
    end function

    subroutine expect(program, holds, what)
        type(sj_program), intent(in) :: program
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (sj_error(program) /= '' .or. .not. holds) error stop what // ': ' // sj_error(program)
    end subroutine

    subroutine expect_error(program, text)
        type(sj_program), intent(inout) :: program
        character(*), intent(in) :: text
        if (index(sj_error(program), text) == 0) error stop text // ', not: ' // sj_error(program)
        call sj_clear_error(program)
    end subroutine

end module
