"""Times bench/start.stencil and its equivalents, from the start of a process to its result."""

import math
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from peers.messages import Failure, progress
from peers.options import BENCH_FOLDER, Options
from peers.tables import print_table
from peers.tools import PEERS, Release, environment

# Each round compiles everything afresh, which takes seconds.
MOST_ROUNDS = 3
TOLERANCE = 1e-10


@dataclass(frozen=True)
class Starter:
    name: str
    command: list[str]
    release: Release | None


@dataclass(frozen=True)
class Outcome:
    seconds: float
    heat: float


def list_starters(options: Options) -> list[Starter]:
    spec = BENCH_FOLDER / "start.stencil"
    command = [str(options.build.resolve() / "stenjit"), "run", str(spec), "--backend", "cpu"]
    starters = [Starter("stenjit", [*command, "--threads", str(options.threads)], None)]
    for peer in PEERS:
        for release in peer.releases:
            script = [sys.executable, "-m", f"peers.first_result.{release.package}"]
            starters.append(Starter(f"{peer.name} {release.version(options)}", script, release))
    return starters


def run_once(options: Options, starter: Starter, cache: Path) -> Outcome:
    """Stops the clock at the line with the result, since Python takes a while to exit."""
    variables = environment(options, cache, starter.release)
    start = time.perf_counter()
    with subprocess.Popen(starter.command, env=variables, stdout=subprocess.PIPE) as child:
        line = next((line for line in child.stdout or () if line.startswith(b"heat = ")), None)
        seconds = time.perf_counter() - start
        child.communicate()
    if child.returncode != 0 or line is None:
        raise Failure(f"{starter.name}: the start-up run gave no result")
    return Outcome(seconds, float(line.split()[-1]))


def run_cold_and_warm(options: Options, starter: Starter) -> list[Outcome]:
    with tempfile.TemporaryDirectory(dir=options.folder) as cache:
        return [run_once(options, starter, Path(cache)) for _ in range(2)]


def run_round(options: Options, starters: list[Starter]) -> list[list[Outcome]]:
    outcomes = [run_cold_and_warm(options, starter) for starter in starters]
    expected = outcomes[0][0].heat
    for starter, pair in zip(starters, outcomes):
        for outcome in pair:
            if not math.isclose(outcome.heat, expected, rel_tol=TOLERANCE):
                raise Failure(f"{starter.name}: the heat is {outcome.heat}, not {expected}")
    return outcomes


def section_start_up(options: Options) -> None:
    progress("start-up: racing")
    starters = list_starters(options)
    rounds = [run_round(options, starters) for _ in range(min(options.rounds, MOST_ROUNDS))]
    rows = []
    for starter, pairs in zip(starters, zip(*rounds)):
        medians = [statistics.median(run.seconds for run in runs) for runs in zip(*pairs)]
        rows.append([starter.name, *(f"{seconds:.2f}" for seconds in medians)])
    caption = "Seconds from the start of a process to the result of `bench/start.stencil`."
    print_table(caption, ["Tool", "Cold cache", "Warm cache"], rows)
