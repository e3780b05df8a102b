"""The problem of bench/start.stencil as a script for each peer, which prints the heat."""
