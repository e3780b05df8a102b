#!/bin/sh
# distribution.sh BUILD: builds and installs from that build's archive, and from a clone of the last
# commit. It deletes those sources, and then uses what was installed.
. tests/script_support.sh
. tests/install_support.sh

unpack() {
    tar -x -f "$build/stenjit-$version.tar.gz" -C "$scratch"
    mv "$scratch/stenjit-$version" "$1"
}

clone() {
    git clone --quiet "file://$PWD" "$1"
}

# installs_from unpack|clone TREE
installs_from() {
    "$1" "$scratch/sources"
    (cd "$scratch/sources" && make BUILD=build install PREFIX="$2")
    rm -rf "$scratch/sources"
    add_marker_to "$2"
}

check_installation() {
    check installs_from "$1" "$2"
    check finds_library_in "$2" "$2/bin/stenjit" run --quiet
    check pkg_config_builds_with "$2" lib
    check_with cmake cmake_builds_with "$2" -DCMAKE_PREFIX_PATH="$2"
    check_with_mpi the_command_runs_on_ranks "$2/bin/stenjit"
    rm -rf "$scratch/sources" "$2"
}

check_installation unpack "$scratch/from the archive"
if [ -e .git ]; then
    check_installation clone "$scratch/from-a-clone"
else
    echo 'skipped the clone, since this is not a git repository'
fi
finish
