#!/bin/sh
# manual.sh BUILD [PAGE...]: runs what the manual shows.
exec /usr/bin/python3 -B tests/manual/run.py "$@"
