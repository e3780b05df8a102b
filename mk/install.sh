#!/bin/sh
# Puts the whole tree together in a temporary folder, and only then copies it under the prefix, in
# place of any earlier installation. mk/install.mk sets the variables in capitals.
set -eu
export LC_ALL=C
umask 022

refuse() {
    echo "make install: $*" >&2
    exit 1
}

# The paths go into C, sed, pkg-config and CMake, each of which has its own special characters.
check_path() {
    odd=$(printf '%s.' "$2" | tr -d 'A-Za-z0-9 /._+=@~\200-\377-' | wc -c)
    [ "$odd" = 0 ] || refuse "$1 may hold only letters, digits, spaces and / . _ + = @ ~ -: $2"
    case /$2/ in
    */./* | */../*) refuse "$1 must not have . or .. among its folders: $2" ;;
    esac
}

without_spare_slashes() {
    printf '%s\n' "$1" | sed 's,//*,/,g; s,/$,,'
}

# Sets `prefix`, and `libdir`, which is relative to it.
read_paths() {
    check_path PREFIX "$PREFIX"
    check_path LIBDIR "$LIBDIR"
    [ "${PREFIX#/}" != "$PREFIX" ] || refuse "PREFIX must be an absolute path: $PREFIX"
    prefix=$(without_spare_slashes "$PREFIX")
    libdir=$(without_spare_slashes "$LIBDIR")
    libdir=${libdir#"$prefix"/}
    case $libdir in
    '' | /* | '~'*) refuse "LIBDIR must be a folder under PREFIX ($PREFIX): $LIBDIR" ;;
    esac
}

# relink RECIPE OUTPUT FOLDER: FOLDER is where the code will run from, or empty if that is unknown.
relink() {
    places=$work/places.o
    recipe=$1
    # shellcheck disable=SC2034 # the recipe names it
    output=$2
    set -- "-DSJ_OWN_DIRECTORY=\"$3\"" "-DSJ_SHARED_DIRECTORY=\"$prefix/$libdir\"" \
        "-DSJ_LIBRARY_DIRECTORY=\"$prefix/share/stenjit/stencils/lib\"" -o "$places"
    eval "$COMPILE"' -c src/api/places.c "$@"'
    eval "$recipe"
}

# fill_in FILE FOLDER [SPACE]: SPACE is how the file's format writes a space in a path.
fill_in() {
    sed -e "s|@PREFIX@|$prefix|g; s|@LIBDIR@|$libdir|g" \
        -e "/^prefix=/s/ /${3:- }/g; /^libdir=/s/ /${3:- }/g" \
        -e "s|@VERSION@|$VERSION|g; s|@MAJOR@|$MAJOR|g; s|@HAS_MPI@|${HAS_MPI:-no}|g" \
        -e "s|@PRIVATE_LIBRARIES@|$PRIVATE_LIBRARIES|g" "packaging/$1.in" >"$2/$1"
}

stage_interface() {
    ln -s "lib$1.so.$VERSION" "$tree/$libdir/lib$1.so.$MAJOR"
    ln -s "lib$1.so.$MAJOR" "$tree/$libdir/lib$1.so"
    cp "include/$1.h" "$tree/include"
    fill_in "$1.pc" "$tree/$libdir/pkgconfig" '\\ '
}

stage_code() {
    mkdir -p "$tree/bin" "$tree/include" "$tree/$libdir/pkgconfig" "$tree/$libdir/cmake/stenjit"
    relink "$RELINK_COMMAND" "$tree/bin/stenjit" "$prefix/bin"
    relink "$RELINK_SHARED" "$tree/$libdir/libstenjit.so.$VERSION" "$prefix/$libdir"
    relink "$RELINK_STATIC" "$work/stenjit.o" ''
    $AR rcs "$tree/$libdir/libstenjit.a" "$work/stenjit.o"
    stage_interface stenjit
    cp include/stenjit.f90 "$tree/include"
    fill_in stenjit-config.cmake "$tree/$libdir/cmake/stenjit"
    fill_in stenjit-config-version.cmake "$tree/$libdir/cmake/stenjit"
}

stage_mpi() {
    cp "$BUILD/libstenjit_mpi.a" "$tree/$libdir"
    cp "$BUILD/libstenjit_mpi.so.$MAJOR" "$tree/$libdir/libstenjit_mpi.so.$VERSION"
    stage_interface stenjit_mpi
}

# The manual keeps the layout of the sources, so that its links to specs and examples work.
stage_data() {
    mkdir -p "$tree/share/stenjit" "$tree/share/doc/stenjit"
    cp -R stencils editors "$tree/share/stenjit"
    cp -R README.md LICENSE docs examples "$tree/share/doc/stenjit"
    ln -s ../../stenjit/stencils "$tree/share/doc/stenjit/stencils"
}

stage_help() {
    mkdir -p "$tree/share/bash-completion/completions" "$tree/share/zsh/site-functions"
    cp packaging/completion.bash "$tree/share/bash-completion/completions/stenjit"
    cp packaging/completion.zsh "$tree/share/zsh/site-functions/_stenjit"
    if STENJIT_MPI=0 "$BUILD/stenjit" --version >/dev/null 2>&1; then
        mkdir -p "$tree/share/man/man1"
        sh mk/man-page.sh "$BUILD/stenjit" "$prefix" >"$tree/share/man/man1/stenjit.1"
    else
        echo "make install: $BUILD/stenjit does not run here, so there is no man page" >&2
    fi
}

# Prints what uninstall removes: every file, and the folders not there yet, inner ones first.
list_new_paths() {
    (cd "$tree" && find . -depth) | while IFS= read -r path; do
        if [ -L "$tree/$path" ] || [ ! -d "$tree/$path" ] || [ ! -e "$root/$path" ]; then
            printf '%s\n' "$path"
        fi
    done
}

# install(1) replaces a file with a new one, so a program that is running keeps the old.
copy_folder() {
    [ -d "$root/$1" ] || mkdir -p "$root/$1"
    case $1 in
    ./bin) mode=755 ;;
    *) mode=644 ;;
    esac
    find "$tree/$1" -maxdepth 1 -type f -exec install -m $mode -t "$root/$1" {} +
    find "$tree/$1" -maxdepth 1 -type l -exec cp -P --remove-destination -t "$root/$1" {} +
}

# The list goes first, so that uninstall can clear up after a copy that fails.
copy_tree() {
    list=share/stenjit/installed-files
    [ ! -f "$root/$list" ] || sh mk/uninstall.sh >/dev/null
    touch "$tree/$list"
    list_new_paths >"$tree/$list"
    copy_folder ./share/stenjit
    (cd "$tree" && find . -type d) | while IFS= read -r folder; do
        copy_folder "$folder"
    done
}

read_paths
root=$DESTDIR$prefix
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
tree=$work/tree

stage_code
[ -z "$HAS_MPI" ] || stage_mpi
stage_data
stage_help
copy_tree
[ -n "$HAS_MPI" ] && support=with || support=without
echo "Installed stenjit $VERSION in ${root:-/}, $support MPI"
