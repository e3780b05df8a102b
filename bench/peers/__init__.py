"""Races stenjit against Devito, pystencils and Halide; `make bench-peers` runs it."""
