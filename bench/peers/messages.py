"""What goes to standard error, which leaves standard output to the tables."""

import sys


class Failure(Exception):
    """Ends the benchmark with a message, and with no result."""


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
