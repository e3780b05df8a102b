#!/bin/sh
# other_languages.sh BUILD: runs examples/languages, each of which checks its own result, and tests
# the Fortran module.
. tests/script_support.sh
examples=examples/languages

# link_and_run COMPILER ARGUMENT...
link_and_run() {
    "$@" -L"$build" -lstenjit -Wl,-rpath,"$build" -o "$scratch/program"
    (cd "$scratch" && ./program)
}

# gfortran 12 warns of a length that it does not use, for each string argument of a bind(c).
FORTRAN='gfortran -std=f2018 -Wall -Wextra -Wno-uninitialized -Wno-compare-reals -Werror'
FORTRAN="$FORTRAN -fcheck=all,no-array-temps"

the_module_compiles() {
    $FORTRAN -O1 -J "$scratch" -c include/stenjit.f90 -o "$scratch/stenjit.o"
}

run_fortran() {
    # shellcheck disable=SC2086 # it is a list of words
    link_and_run $FORTRAN -J "$scratch" "$@" "$scratch/stenjit.o"
}

# compiles_binding_of ARRAY
compiles_binding_of() {
    printf '%s\n' 'use stenjit' 'type(sj_program) :: p' 'real :: plain(4)' \
        'complex, target :: waves(4)' "call sj_bind(p, 'u', $1)" end >"$scratch/binding.f90"
    gfortran -I "$scratch" -fsyntax-only "$scratch/binding.f90"
}

unsafe_bindings_do_not_compile() {
    compiles_binding_of waves
    fails_with Error compiles_binding_of 'waves(::2)'
    fails_with Error compiles_binding_of plain
}

run_cpp() {
    link_and_run c++ -std=c++11 -Wall -Wextra -Werror -Iinclude "$1"
}

run_python() {
    /usr/bin/python3 "$1" "$build/libstenjit.so"
}

run_julia() {
    julia --startup-file=no "$1" "$build/libstenjit.so"
}

the_module_has_every_function() {
    grep '^SJ_API' include/stenjit.h | grep -o 'sj_[a-z0-9_]*(' | tr -d '(' | sort >"$scratch/c"
    grep -q -x sj_run "$scratch/c"
    sed -n "s/.*name='\(sj_.*\)'.*/\1/p" include/stenjit.f90 | sort | diff "$scratch/c" -
    grep '^ *public ::' include/stenjit.f90 | grep -o 'sj_[a-z0-9_]*' | grep -v -x sj_callback |
        sort | diff "$scratch/c" -
}

# Fortran ignores case, so SJ_ERROR could not stand beside sj_error. Nothing returns a status.
the_module_has_every_constant() {
    constant='SJ_[A-Z0-9_]* = -\?[0-9]\+'
    sed 's/^#define \(SJ_[A-Z_]*\) (\?/\1 = /' include/stenjit.h | grep -o "$constant" |
        grep -v -w -e SJ_OK -e SJ_ERROR | sort >"$scratch/c"
    grep -q -x 'SJ_TO_END = -1' "$scratch/c"
    grep 'public ::' include/stenjit.f90 | grep -o "$constant" | sort | diff "$scratch/c" -
}

check the_module_has_every_function
check the_module_has_every_constant
check_with gfortran the_module_compiles
check_with gfortran run_fortran tests/fortran/checks.f90 tests/fortran/arrays.f90
check_with gfortran run_fortran tests/fortran/checks.f90 tests/fortran/calls.f90
check_with gfortran unsafe_bindings_do_not_compile
check_with gfortran run_fortran $examples/heat.f90
check_with c++ run_cpp $examples/wave.cpp
check_with /usr/bin/python3 run_python $examples/heat.py
check_with julia run_julia $examples/heat.jl
finish
