# shellcheck shell=sh disable=SC2154 # script_support.sh comes first
# What the suites that use an installed tree share.
version=$(sed -n 's/^#define SJ_VERSION "\(.*\)"$/\1/p' include/stenjit.h)
unset LD_LIBRARY_PATH DESTDIR PREFIX LIBDIR

cat >"$scratch/spec.stencil" <<'SPEC'
include "marker.stencil"
axis x = 8 cells periodic
axis y = 8 cells periodic
include "d2q9.stencil"
field u
step { u += marker }
output answer = mean(u)
run 6 steps
SPEC
echo 'include "absent.stencil"' >"$scratch/broken.stencil"

# The checkout's library has no such file, so it cannot stand in for the tree's.
add_marker_to() {
    echo 'const marker = 7' >"$1/share/stenjit/stencils/lib/marker.stencil"
}

# finds_library_in TREE COMMAND...
finds_library_in() (
    library=$1/share/stenjit/stencils/lib
    shift
    cd "$scratch"
    [ "$("$@" "$scratch/spec.stencil")" = 'answer = 42' ]
    fails_with "absent.stencil, $library/absent.stencil (" "$@" "$scratch/broken.stencil"
)

# pkg_config_builds_with TREE LIBDIR
pkg_config_builds_with() {
    flags=$(PKG_CONFIG_PATH="$1/$2/pkgconfig" pkg-config --cflags --libs stenjit)
    eval "cc tests/installed/user.c $flags" '-o "$scratch/shared"'
    finds_library_in "$1" env LD_LIBRARY_PATH="$1/$2" "$scratch/shared"
}

# cmake_builds_with TREE ARGUMENT...
cmake_builds_with() {
    tree=$1
    shift
    rm -rf "$scratch/cmake"
    unset MAKEFLAGS
    cmake -S tests/installed -B "$scratch/cmake" -DVERSION="$version" "$@"
    cmake --build "$scratch/cmake"
    finds_library_in "$tree" "$scratch/cmake/shared"
}

on_two_ranks() {
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_orte_tmpdir_base=$scratch \
        timeout -k 5 120 sh mk/mpirun.sh -np 2 "$@"
}

the_command_runs_on_ranks() {
    on_two_ranks "$1" run "$scratch/spec.stencil" --json | grep '"answer": *42.*"ranks": *2'
}

check_with_mpi() {
    if [ -e "$build/libstenjit_mpi.so" ] || [ "${STENJIT_TEST_REQUIRE_MPI-}" = 1 ]; then
        check "$@"
    else
        echo "skipped $1, since this build has no MPI"
    fi
}
