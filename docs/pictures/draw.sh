#!/bin/sh
# draw.sh STENJIT FOLDER [FLAG]...: runs the gallery's specs and saves their pictures in FOLDER.
# The flags go to each run, after its own. `make gallery-pictures` calls this.
set -eu
stenjit=$1
folder=$2
shift 2
extra_flags=$*
gallery=$(dirname "$0")/../../stencils

# draw_as PICTURE SPEC ARRAY [FLAG]...
draw_as() {
    picture=$folder/$1.png
    spec=$gallery/$2.stencil
    array=$3
    shift 3
    echo "draw     $picture"
    "$stenjit" run "$spec" --quiet --save "$array=$picture" "$@" $extra_flags >/dev/null
}

# draw SPEC ARRAY [FLAG]...
draw() {
    draw_as "$1" "$@"
}

draw_as readme gray_scott v
draw heat2d T
draw heat3d T --set n=128
draw advection_diffusion c --set n=128 --steps 100
draw waves u --set n=127
draw staggered_acoustic p --set order=4 --set nt=250
draw seismic_shot p --steps 480
draw shock_tube U
draw poisson_fft phi --set n=128
draw poisson_multigrid phi --set n=128
draw taylor_green vorticity_x --set n=64 --set nu=0.005 --set dt=0.0625 --set end=5 --slice x=0.4
draw turbulence2d vorticity --set n=256 --set nu=0.0004 --set end=5
draw cahn_hilliard c --set n=256 --set end=0.05
draw condensate density --set n=128
draw projection_cavity vorticity --set n=128 --set Re=1000 --set end=6 --range -8,8
draw lbm_cavity u --set n=128 --set Re=400 --set end=12
draw heated_cavity T --set n=128 --set Ra=1e6 --set end=0.007
draw lbm_cylinder u --set n=20 --set Re=150 --set U=0.08 --set end=10
draw lbm_duct u --set n=63 --set nx=1 --slice ix=0
draw stokes v --set n=128
draw reacting_flow c
draw ionisation_front ions --set end=2e13
