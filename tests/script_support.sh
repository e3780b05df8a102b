# shellcheck shell=sh
# What the suites that are scripts share. Each runs in the repository root, given the build folder.
build=$(cd "$1" && pwd -P)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
export STENJIT_CACHE="$scratch/cache" CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1
passed=0
failed=0

# check FUNCTION ARGUMENT...: one test, which ends at its first command that fails.
check() {
    (set -e -x; "$@") >"$scratch/output" 2>&1
    # shellcheck disable=SC2181 # as the condition of an `if`, the test would ignore set -e
    if [ $? = 0 ]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "$* failed:"
        tail -n 40 "$scratch/output"
    fi
}

# check_with PROGRAM FUNCTION ARGUMENT...
check_with() {
    if command -v "$1" >/dev/null; then
        shift
        check "$@"
    else
        echo "skipped $2, since $1 is not installed"
    fi
}

# fails_with TEXT COMMAND...
fails_with() {
    text=$1
    shift
    if "$@" >"$scratch/failure" 2>&1; then
        return 1
    fi
    cat "$scratch/failure"
    grep -q -F -e "$text" "$scratch/failure"
}

# grep_finds_nothing ARGUMENT...: a file that cannot be read is a failure too.
grep_finds_nothing() {
    status=0
    grep "$@" || status=$?
    [ "$status" = 1 ]
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ]
}
