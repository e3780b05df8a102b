#!/bin/sh
# run.sh NAME BUILD FLAG...: runs one fuzzer. Its corpus, its log and any input that fails stay in
# BUILD/NAME/. It shows the totals, or the end of the log after a failure.
set -eu
name=$1
fuzzer=$2/tests/fuzz-$1
work=$2/$1
shift 2
mkdir -p "$work/corpus"

# Copies each spec of the gallery and the tests without its comments, for a CPU and another machine.
gather_specs() {
    awk -v folder="$work/corpus" '
        BEGIN { count = split("cuda hip ranks depth f32", markers) }
        FNR == 1 || /^=== / {
            close(plain); close(marked)
            plain = folder "/plain-" NR
            marked = folder "/marked-" NR
            print "//@emit //@" markers[1 + specs++ % count] >marked
        }
        { sub(/^=== .*|\/\/.*/, "") }
        NF { print >plain; print >marked }
    ' stencils/*.stencil stencils/lib/*.stencil tests/language/*.stencil tests/language/errors/*.txt
}

# A spec that is near the limits of the language is slow under the sanitizers.
if [ "$name" = spec ]; then
    gather_specs
    set -- -timeout=60 -mutate_depth=3 "$@"
fi
[ ! -f "tests/fuzz/$name.dict" ] || set -- -dict="tests/fuzz/$name.dict" "$@"

export UBSAN_OPTIONS=print_stacktrace=1
if "$fuzzer" -timeout=10 -rss_limit_mb=2048 -print_final_stats=1 -max_len=4096 -artifact_prefix="$work/" "$@" \
    "$work/corpus" "tests/fuzz/seeds/$name" >"$work/log" 2>&1; then
    printf 'fuzz     %-12s %s\n' "$name" "$(grep DONE "$work/log")"
else
    tail -n 80 "$work/log"
    exit 1
fi
