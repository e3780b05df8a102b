#!/bin/sh
# exports.sh BUILD: checks that each library exports the functions of stenjit.h, and nothing else.
declared=$(cc -E -P include/stenjit.h | grep -v '^typedef' | grep -o 'sj_[a-z0-9_]*(' |
    tr -d '(' | sort -u)
passed=0
failed=0

check() {
    exported=$(nm --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort)
    if [ -n "$exported" ] && [ "$exported" = "$declared" ]; then
        passed=$((passed + 1))
        return
    fi
    failed=$((failed + 1))
    echo "$2 and stenjit.h differ in these symbols:"
    printf '%s\n' "$exported" "$declared" | sort | uniq -u
}

check --extern-only "$1/libstenjit.a"
check --dynamic "$1/libstenjit.so"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
