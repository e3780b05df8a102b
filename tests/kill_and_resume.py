"""Kills runs at random moments after their first checkpoint, and resumes them.

Each must end with the same checkpoint, log and series as a run that was never killed.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SPEC = """
axis x = 160 cells periodic
axis y = 160 cells periodic
scalar gain = 0.2
field u, old
init { u = random(1) }
step {
    u, old = u + gain * laplace(u) + 0.01 * (random(2) - old), u
    gain = 0.2 / (1 + t / 100)
    t += gain
}
output top = maxval(u)
output line = u[ix, 3]
run 400 steps
"""
FLAGS = "--every 10 --log log.csv --save line=line{step}.vti --checkpoint state --quiet".split()
DRAFTS = ".stenjit-*.part"


def start(command: list[str], folder: Path, *flags: str) -> subprocess.Popen[bytes]:
    folder.mkdir(exist_ok=True)
    return subprocess.Popen(
        [*command, "run", "../spec.stencil", *FLAGS, *flags],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )


def await_checkpoint(run: subprocess.Popen[bytes], folder: Path) -> None:
    while not (folder / "state").exists():
        if run.poll() is not None and not (folder / "state").exists():
            sys.exit("a run ended before its first checkpoint")
        time.sleep(0.001)


def results(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.match(DRAFTS)}


def time_unbroken_run(command: list[str], folder: Path) -> float:
    """Gives the seconds from its first checkpoint to its end."""
    run = start(command, folder)
    await_checkpoint(run, folder)
    first = time.monotonic()
    if run.wait() != 0:
        sys.exit("the unbroken run failed")
    return time.monotonic() - first


def kill_after(command: list[str], folder: Path, seconds: float) -> bool:
    """Tells whether the run was still going."""
    run = start(command, folder)
    await_checkpoint(run, folder)
    time.sleep(seconds)
    if run.poll() is None:
        os.killpg(run.pid, signal.SIGKILL)
    return run.wait() != 0


def was_writing_checkpoint(folder: Path) -> bool:
    return any(path.read_bytes().startswith(b"\x89SJCKPT") for path in folder.glob(DRAFTS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stenjit", type=Path)
    parser.add_argument("--runs", type=int, default=100, help="how many to kill")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    command = [str(options.stenjit.resolve())]
    dice = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "spec.stencil").write_text(SPEC)
        seconds = time_unbroken_run(command, root / "whole")
        expected = results(root / "whole")
        killed = during_write = attempts = 0
        while killed < options.runs:
            attempts += 1
            folder = root / str(attempts)
            if not kill_after(command, folder, dice.uniform(0, seconds)):
                seconds *= 0.9
                continue
            killed += 1
            during_write += was_writing_checkpoint(folder)
            if start(command, folder, "--resume", "state").wait() or results(folder) != expected:
                sys.exit(f"run {killed} did not resume to the unbroken run's files")
    print(f"{killed} killed runs resumed; {during_write} were killed while writing a checkpoint")


if __name__ == "__main__":
    main()
