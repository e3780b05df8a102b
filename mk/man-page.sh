#!/bin/sh
# man-page.sh COMMAND PREFIX: prints the man page. All that it says of commands and flags comes from
# the command's help, and the rest from packaging/stenjit.1.in.
set -eu
export STENJIT_MPI=0

all_help() {
    "$1" --help
    for name in $("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'); do
        "$1" "$name" --help
    done
}

all_help "$1" | awk -v prefix="$2" -v version="$("$1" --version)" \
    -f mk/man-page.awk - packaging/stenjit.1.in
