# Adds up the files that record.sh wrote, and fails unless some tests ran and all of them passed.
/^[0-9]+ passed, [0-9]+ failed$/ {
    passed += $1
    failed += $3
    if ($3 > 0)
        print "failures in " FILENAME
}

END {
    printf "%d passed, %d failed\n", passed, failed
    exit (failed > 0 || passed == 0)
}
