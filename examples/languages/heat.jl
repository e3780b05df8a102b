# The heat equation on a view of a Julia array, through ccall.
# The argument is the path of libstenjit.so, unless the loader can find it.

const LIBRARY = isempty(ARGS) ? "libstenjit.so.0" : abspath(ARGS[1])
const Program = Ptr{Cvoid}
const SJ_F64, SJ_HOST = 0, 0
const RATE, STEPS = 0.2, 100
const SPEC = """
axis x = 8 cells periodic
axis y = 8 cells periodic
scalar rate = 0
field T
step { T += rate * laplace(T) }
"""

set(program, name, value) =
    ccall((:sj_set, LIBRARY), Cint, (Program, Cstring, Cdouble), program, name, value)

# Julia's strides count elements, as stenjit's do.
bind_array(program, name, array::StridedArray{Float64}) =
    ccall((:sj_bind, LIBRARY), Cint,
          (Program, Cstring, Ptr{Float64}, Cint, Cint, Cint, Ptr{Int64}, Ptr{Int64}),
          program, name, array, SJ_F64, SJ_HOST, ndims(array),
          collect(Int64, size(array)), collect(Int64, strides(array)))

function run_steps(program, steps)
    if ccall((:sj_run, LIBRARY), Cint, (Program, Int64), program, steps) != 0
        error(unsafe_string(ccall((:sj_error, LIBRARY), Cstring, (Program,), program)))
    end
end

function diffuse!(temperature)
    program = ccall((:sj_open_text, LIBRARY), Program, (Cstring,), SPEC)
    # The collector cannot see that the program holds the array.
    GC.@preserve temperature try
        set(program, "nx", size(temperature, 1))
        set(program, "ny", size(temperature, 2))
        set(program, "rate", RATE)
        bind_array(program, "T", temperature)
        run_steps(program, STEPS)
    finally
        ccall((:sj_close, LIBRARY), Cvoid, (Program,), program)
    end
end

nx, ny = 48, 32
kx, ky = 2pi / nx, 4pi / ny
mode = [sin(kx * i) * cos(ky * j) for i in 1:nx, j in 1:ny]
whole = zeros(nx + 2, ny + 2)
inside = @view whole[2:end-1, 2:end-1]
inside .= mode
diffuse!(inside)

# Each step multiplies a Fourier mode by the same number.
gain = 1 - 4 * RATE * (sin(kx / 2)^2 + sin(ky / 2)^2)
difference = maximum(abs, inside - gain^STEPS * mode)
println("largest difference from the exact solution: ", difference)
exit(difference < 1e-13 ? 0 : 1)
