"""One module for each tool, with the functions that `peers.solver` describes."""
