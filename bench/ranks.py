"""Sets ranks of one thread beside one process with as many threads, and times halos by axis."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

SPECS = Path(__file__).parent
STEPS = {"heat3d": 96, "wave3d": 48, "d3q19": 120, "taylor_green": 10}
HALOS = [("f64", 1), ("f64", 8), ("f32", 16)]
MPIRUN = ["sh", str(SPECS.parent / "mk/mpirun.sh")]


def bench(options: argparse.Namespace, ranks: int, spec: str, *flags: str) -> Any:
    launcher = [*MPIRUN, "-np", str(ranks)]
    command = [options.command, "bench", str(SPECS / f"{spec}.stencil"), "--backend", "cpu"]
    command += ["--json", "--threads", str(options.cores // ranks), *flags]
    finished = subprocess.run(
        launcher + command if ranks > 1 else command,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(finished.stdout)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def spread(ratios: list[float]) -> tuple[str, str]:
    return f"{statistics.median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"


def check_outputs(name: str, lone: Any, shared: Any) -> None:
    for output, value in lone["outputs"].items():
        if abs(shared["outputs"][output] - value) > 1e-9 * abs(value):
            raise SystemExit(f"{name}: the ranks' {output} differs from one process's")


def race(options: argparse.Namespace, name: str) -> None:
    flags = ["--steps", str(STEPS[name]), "--schedule", options.schedule]
    runs: dict[int, list[Any]] = {1: [], options.cores: []}
    for number in range(options.rounds):
        for ranks in sorted(runs, reverse=number % 2 == 1):
            runs[ranks].append(bench(options, ranks, name, *flags))
    check_outputs(name, runs[1][0], runs[options.cores][0])
    lone, shared = ([run["gcells_per_second"] for run in turns] for turns in runs.values())
    times = [run["mean_rank_seconds"] for run in runs[options.cores]]
    shares = [statistics.median(t[key] / sum(t.values()) for t in times) for key in times[0]]
    print_row(
        name,
        f"{statistics.median(lone):.3g}",
        f"{statistics.median(shared):.3g}",
        *spread([ranks / threads for threads, ranks in zip(lone, shared)]),
        ", ".join(f"{100 * share:.0f}%" for share in shares),
    )


def time_halos(options: argparse.Namespace, real: str, reach: int) -> None:
    flags = ["--real", real, "--set", f"reach={reach}", "--schedule", "depth=0"]
    rates: dict[str, list[float]] = {f"{options.cores}x1x1": [], f"1x1x{options.cores}": []}
    for _ in range(options.rounds):
        for parts, turns in rates.items():
            (halo,) = bench(options, options.cores, "halo", "--parts", parts, *flags)["halos"]
            turns.append(halo["gb_per_second"])
    outermost, contiguous = rates.values()
    print_row(
        f"{reach} of {real}",
        f"{statistics.median(outermost):.1f}",
        f"{statistics.median(contiguous):.1f}",
        *spread([outer / inner for outer, inner in zip(outermost, contiguous)]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the stenjit to time")
    parser.add_argument("--only", nargs="+", choices=[*STEPS, "halos"], default=[*STEPS, "halos"])
    parser.add_argument("--cores", type=int, default=2, help="at least 2")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--schedule", default="default")
    options = parser.parse_args()
    names = [name for name in options.only if name in STEPS]
    if names:
        print_header("Workload", "Threads", "Ranks", "Ratio", "Range", "Compute, exchange, wait")
    for name in names:
        race(options, name)
    if "halos" in options.only:
        print_header("Depth", "Outermost, GB/s", "Contiguous, GB/s", "Cost of a byte", "Range")
        for real, reach in HALOS:
            time_halos(options, real, reach)


if __name__ == "__main__":
    main()
