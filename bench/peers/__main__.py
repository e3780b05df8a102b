"""Runs the sections that the command line names."""

import sys

from peers.messages import Failure
from peers.options import parse_options
from peers.race import section_race
from peers.start_up import section_start_up
from peers.tuning import section_tune

SECTIONS = {"tune": section_tune, "race": section_race, "start-up": section_start_up}


def main() -> None:
    options = parse_options(list(SECTIONS))
    try:
        for name in options.sections:
            SECTIONS[name](options)
    except Failure as failure:
        sys.exit(f"bench-peers: error: {failure}")


if __name__ == "__main__":
    main()
