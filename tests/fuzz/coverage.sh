#!/bin/sh
# coverage.sh NAME BUILD CORPUS: replays a corpus in a build that counts lines, and shows how many
# lines of the reader's files it ran. BUILD/NAME.txt has those files, with a count for each line.
set -eu
name=$1
fuzzer=$2/tests/fuzz-$1
result=$2/$1
corpus=$3

case $name in
cache_entry) files='src/jit/cache_entry.c' ;;
checkpoint) files='src/io/checkpoint_header.c src/api/resume*.c' ;;
mask) files='src/formats/libpng_read.c' ;;
record) files='src/tune/record.c' ;;
spec) files='src/lang/*.c' ;;
table) files='src/formats/table*.c src/formats/cell*.c src/formats/text_lines.c' ;;
*) files="src/formats/$name*.c" ;;
esac

mkdir -p "$corpus"
LLVM_PROFILE_FILE=$result.raw "$fuzzer" -runs=0 "$corpus" "tests/fuzz/seeds/$name" >"$result.log" 2>&1
llvm-profdata merge -o "$result.profile" "$result.raw"
llvm-cov show -instr-profile="$result.profile" "$fuzzer" $files >"$result.txt"
llvm-cov report -instr-profile="$result.profile" "$fuzzer" $files |
    awk -v name="$name" '$1 == "TOTAL" { printf "lines    %-12s %d of %d\n", name, $8 - $9, $8 }'
