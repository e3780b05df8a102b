#!/bin/sh
# install.sh BUILD: installs that build in scratch folders, and uses it as its users would. The
# tests follow one tree, from staging to removal. Run it by make, which hands on the build's flags.
. tests/script_support.sh
. tests/install_support.sh
build_name=$1
major=${version%%.*}
prefix="$scratch/the prefix"
libdir=lib/multi-arch
export PKG_CONFIG_PATH="$prefix/$libdir/pkgconfig"

run_make() {
    make -j1 BUILD="$build_name" "$@"
}

staging_builds_nothing_and_stays_in_destdir() {
    umask 077
    run_make install DESTDIR="$scratch/stage" PREFIX="$prefix/" LIBDIR="$prefix/$libdir" \
        >"$scratch/log"
    [ "$(grep -c -v '^Installed' "$scratch/log")" = 0 ]
    [ ! -e "$prefix" ]
    mv "$scratch/stage$prefix" "$prefix"
    [ -z "$(find "$scratch/stage" ! -type d)$(find -L "$prefix" -type l -o ! -perm -444)" ]
    grep_finds_nothing -r -l -F -e "$scratch/stage" -e "$PWD/stencils/lib" "$prefix"
    add_marker_to "$prefix"
}

pkg_config_links_the_shared_library() {
    [ "$(pkg-config --modversion stenjit)" = "$version" ]
    pkg_config_builds_with "$prefix" "$libdir"
    readelf -d "$scratch/shared" | grep -F "[libstenjit.so.$major]"
}

pkg_config_links_the_static_library() {
    eval "cc tests/installed/user.c -l:libstenjit.a -Wl,--as-needed" \
        "$(pkg-config --static --cflags --libs stenjit)" '-o "$scratch/static"'
    finds_library_in "$prefix" "$scratch/static"
}

pkg_config_links_the_mpi_library() {
    eval "mpicc examples/mpi/chosen_parts.c $(pkg-config --cflags --libs stenjit_mpi) -lm" \
        '-Wl,-rpath,"$prefix/$libdir" -o "$scratch/ranks"'
    on_two_ranks "$scratch/ranks"
}

# CMake looks in lib/ARCH only for the machine's own, so it is shown the way by a link.
cmake_finds_by_a_link() {
    mkdir -p "$scratch/search"
    ln -s -f -n "$1/$libdir" "$scratch/search/lib"
    cmake_builds_with "$1" -DCMAKE_PREFIX_PATH="$scratch/search" \
        -DCMAKE_DISABLE_FIND_PACKAGE_MPI="$2"
}

cmake_links_both_libraries() {
    cmake_finds_by_a_link "$prefix" NO
    finds_library_in "$prefix" "$scratch/cmake/static"
    if [ -e "$build/libstenjit_mpi.so" ]; then
        on_two_ranks "$scratch/cmake/mpi" : -np 1 "$scratch/cmake/mpi_static"
    fi
}

the_fortran_module_is_installed() {
    cd "$scratch"
    eval "gfortran $(pkg-config --variable=fortran_source stenjit)" \
        '"$prefix/share/doc/stenjit/examples/languages/heat.f90"' "$(pkg-config --libs stenjit)"
    LD_LIBRARY_PATH="$prefix/$libdir" ./a.out
}

the_help_is_installed() {
    grep -F "the prefix/share/doc/stenjit" "$prefix/share/man/man1/stenjit.1"
    cmp packaging/completion.bash "$prefix/share/bash-completion/completions/stenjit"
    cmp packaging/completion.zsh "$prefix/share/zsh/site-functions/_stenjit"
}

a_copied_command_and_a_link_find_the_library() {
    cp "$prefix/bin/stenjit" "$scratch/copied"
    finds_library_in "$prefix" "$scratch/copied" run --quiet
    ln -s "$moved/bin/stenjit" "$scratch/linked"
    mv "$prefix" "$moved"
    finds_library_in "$moved" "$scratch/linked" run --quiet
}

uninstall_leaves_only_what_the_user_added() {
    run_make uninstall PREFIX="$moved"
    [ "$(find "$moved" ! -type d -o -empty)" = "$moved/share/stenjit/stencils/lib/marker.stencil" ]
    fails_with 'not installed' run_make uninstall PREFIX="$moved"
}

a_second_install_replaces_the_first() {
    mkdir -p "$scratch/used/bin" "$scratch/used/lib"
    touch "$scratch/used/lib/libother.so"
    find "$scratch/used" | sort >"$scratch/before"
    run_make install PREFIX="$scratch/used" LIBDIR=lib64
    run_make install PREFIX="$scratch/used" MPICC=
    [ ! -e "$scratch/used/lib64" ]
    [ -z "$(find "$scratch/used" -name '*stenjit_mpi*')" ]
    run_make uninstall DESTDIR="$scratch" PREFIX=/used
    find "$scratch/used" | sort | diff "$scratch/before" -
}

bad_paths_are_refused() {
    set -- install DESTDIR="$scratch/refused/"
    fails_with 'absolute path' run_make "$@" PREFIX=relative
    fails_with 'may hold only' run_make "$@" PREFIX="/it's"
    fails_with 'under PREFIX' run_make "$@" PREFIX=/usr LIBDIR=/lib
    [ ! -e "$scratch/refused" ]
}

mpi_is_not_dropped_unasked() {
    fails_with 'MPICC=PATH' run_make install PREFIX="$scratch/refused" MPICC=false
}

the_archive_has_all_the_sources() {
    run_make dist
    tar -x -f "$build/stenjit-$version.tar.gz" -C "$scratch"
    [ ! -e .git ] || git ls-files | sed 's,/.*,,' | uniq >"$scratch/tracked"
    cd "$scratch/stenjit-$version"
    [ ! -e "$scratch/tracked" ] || xargs ls -d <"$scratch/tracked"
    [ -z "$(find . -name .git -o -name build -o -name '*.pyc')" ]
    diff -r -x __pycache__ src "$OLDPWD/src"
    make -j1 --dry-run BUILD=build all install >/dev/null
}

moved=$scratch/moved
check staging_builds_nothing_and_stays_in_destdir
check finds_library_in "$prefix" "$prefix/bin/stenjit" run --quiet
check_with_mpi the_command_runs_on_ranks "$prefix/bin/stenjit"
check pkg_config_links_the_shared_library
check pkg_config_links_the_static_library
check_with_mpi pkg_config_links_the_mpi_library
check_with cmake cmake_links_both_libraries
check_with gfortran the_fortran_module_is_installed
check the_help_is_installed
check a_copied_command_and_a_link_find_the_library
check finds_library_in "$moved" env LD_LIBRARY_PATH="moved/$libdir" "$scratch/shared"
check_with_mpi the_command_runs_on_ranks "$moved/bin/stenjit"
check_with cmake cmake_finds_by_a_link "$moved" YES
check uninstall_leaves_only_what_the_user_added
check a_second_install_replaces_the_first
check bad_paths_are_refused
check_with_mpi mpi_is_not_dropped_unasked
check the_archive_has_all_the_sources
finish
