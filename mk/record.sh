#!/bin/sh
# record.sh FILE COMMAND...: runs tests whose output ends with "N passed, N failed", and keeps that
# output in FILE. It shows the totals and what was skipped, or everything after a failure, and
# always succeeds.
file=$1
shift
mkdir -p "${file%/*}"
start=$(date +%s)
if ! "$@" >"$file" 2>&1; then
    tail -n 1 "$file" | grep -q ' passed, [1-9][0-9]* failed$' ||
        echo '0 passed, 1 failed' >>"$file"
    cat "$file"
else
    grep '^skipped' "$file" | sort -u
fi
printf 'test     %-28s %s in %s s\n' "${file##*/results/}" "$(tail -n 1 "$file")" \
    $(($(date +%s) - start))
