! The heat equation on the inside of a Fortran array that has a rim of ghost cells.
program heat_example
    use, intrinsic :: iso_fortran_env, only: real64, error_unit
    use stenjit
    implicit none

    integer, parameter :: nx = 48, ny = 32, steps = 100
    real(real64), parameter :: rate = 0.2_real64
    character(*), parameter :: spec = &
        'axis x = 8 cells periodic;  axis y = 8 cells periodic;' // &
        'scalar rate = 0;  field T;' // &
        'step { T += rate * laplace(T) }'
    real(real64), parameter :: pi = acos(-1.0_real64), kx = 2 * pi / nx, ky = 4 * pi / ny

    real(real64), target :: temperature(0:nx + 1, 0:ny + 1)
    real(real64) :: mode(nx, ny), gain, error
    type(sj_program) :: heat
    integer :: i, j

    do concurrent (i = 1:nx, j = 1:ny)
        mode(i, j) = sin(kx * i) * cos(ky * j)
    end do
    temperature = 0
    temperature(1:nx, 1:ny) = mode

    heat = sj_open_text(spec)
    call sj_set(heat, 'nx', nx)
    call sj_set(heat, 'ny', ny)
    call sj_set(heat, 'rate', rate)
    call sj_bind(heat, 'T', temperature(1:nx, 1:ny))
    call sj_run(heat, steps)
    if (sj_error(heat) /= '') then
        write (error_unit, '(a)') sj_error(heat)
        error stop
    end if
    call sj_close(heat)

    ! Each step multiplies a Fourier mode by the same number.
    gain = 1 - 4 * rate * (sin(kx / 2)**2 + sin(ky / 2)**2)
    error = sum(abs(temperature(1:nx, 1:ny) - gain**steps * mode)) / size(mode)
    print '(a, es8.1)', 'mean difference from the exact solution:', error
    if (.not. error < 1e-13_real64) error stop
end program
