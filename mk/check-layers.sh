#!/bin/sh
# Checks that each folder of src/ includes only from itself and from those above it in the table of
# docs/architecture.md.
exec awk '
    function complain(message) {
        print message
        failed = 1
    }
    FILENAME ~ /\.md$/ {
        if (split($0, cells, "`") > 2 && cells[1] == "| " && sub(/^src\//, "", cells[2]))
            row[cells[2]] = ++rows
        next
    }
    FNR == 1 {
        split(FILENAME, path, "/")
        own = path[2]
        if (!(own in row) && !reported[own]++)
            complain("src/" own " has no row in the table of docs/architecture.md")
    }
    own in row && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
        split($0, words, /["<>]/)
        used = substr(words[2], 1, index(words[2], "/") - 1)
        if (used == ".." || used == "." || (used in row && row[used] > row[own]))
            complain(FILENAME ":" FNR ": src/" own " may not include " words[2])
    }
    END { exit failed }
' docs/architecture.md $(find src -name '*.[ch]' | sort)
