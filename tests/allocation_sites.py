"""Counts the lines of src/ that allocate, and lists those at which no test made an allocation fail.

Usage: allocation_sites.py LOG PROGRAM...

LOG is the file that $STENJIT_TEST_FAILED_SITES named. The programs must be built without
optimisation, so that each call in the source is one call in the code.
"""

import os
import re
import subprocess
import sys

RELEASES = {"free", "munmap"}


def output_of(command: list[str], text: str = "") -> list[str]:
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return result.stdout.splitlines()


def lines_at(program: str, addresses: list[int]) -> list[str]:
    places = output_of(["addr2line", "-e", program], "".join(f"{a:x}\n" for a in addresses))
    return [os.path.relpath(place.split(" ")[0]) for place in places]


def sites_in(program: str) -> dict[str, str]:
    """Gives the function that each line calls."""
    calls = {}
    for line in output_of(["objdump", "--disassemble", "--no-show-raw-insn", program]):
        call = re.match(r"\s*([0-9a-f]+):.*<__wrap_(\w+)>$", line)
        if call and call[2] not in RELEASES:
            calls[int(call[1], 16)] = call[2]
    return dict(zip(lines_at(program, list(calls)), calls.values()))


def failed_in(program: str, log: str) -> set[str]:
    """The log has return addresses, which lie just after the calls."""
    with open(log, encoding="utf-8") as file:
        entries = {tuple(line.split()) for line in file}
    name = os.path.basename(program)
    return set(lines_at(program, [int(site, 16) - 1 for owner, site in entries if owner == name]))


def main(log: str, *programs: str) -> None:
    sites: dict[str, str] = {}
    failed: set[str] = set()
    for program in programs:
        sites |= sites_in(program)
        failed |= failed_in(program, log)
    for place in sorted(sites.keys() - failed):
        print(f"never failed: {place} ({sites[place]})")
    in_arenas = {place for place, function in sites.items() if function.startswith("arena_")}
    for kind, places in (("the C library", sites.keys() - in_arenas), ("an arena", in_arenas)):
        print(f"{len(places & failed)} of {len(places)} lines that allocate from {kind} failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
