"""Picks a peer's fastest variant: a short trial of each, and then a final among the leaders."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from peers.choices import Choice, recall, remember
from peers.example import Example, set_example
from peers.messages import progress
from peers.options import Options
from peers.process import Process, start_process
from peers.solver import describe
from peers.tools import PEERS, Peer

FINALISTS = 3
FINAL_ROUNDS = 3


@dataclass(frozen=True)
class Candidate:
    choice: Choice
    process: Process
    number: int
    rate: float


def try_variants(example: Example, release: int, process: Process) -> Iterator[Candidate]:
    for number, offered in enumerate(process.call("variants", example.problem)):
        variant = process.call("build", number, example.problem, offered, example.initial)
        # Noise only ever slows a run.
        trials = [process.measure("trial", number) for _ in range(2)]
        best = max(trials, key=lambda timing: timing.rate)
        progress(f"  trial: {best}, {process.name} {describe(variant)}")
        yield Candidate(Choice(release, variant), process, number, best.rate)


def find_finalists(example: Example, processes: list[Process]) -> list[Candidate]:
    """Only the leaders stay built, which bounds the memory."""
    leaders: list[Candidate] = []
    for release, process in enumerate(processes):
        for candidate in try_variants(example, release, process):
            leaders = sorted([*leaders, candidate], key=lambda leader: -leader.rate)
            if len(leaders) > FINALISTS:
                loser = leaders.pop()
                loser.process.call("discard", loser.number)
    return leaders


def hold_final(finalists: list[Candidate]) -> Choice:
    rounds = [
        [finalist.process.measure("trial", finalist.number).rate for finalist in finalists]
        for _ in range(FINAL_ROUNDS)
    ]
    medians = [statistics.median(rates) for rates in zip(*rounds)]
    winner = finalists[medians.index(max(medians))]
    description = f"{winner.process.name} {describe(winner.choice.variant)}"
    progress(f"  best:  {max(medians):.3f}, {description}")
    return winner.choice


def choose(options: Options, peer: Peer, example: Example) -> Choice:
    if not options.retune and (choice := recall(options, peer, example.problem)):
        return choice
    progress(f"{example.problem.workload.name}: tuning {peer.name}")
    with ExitStack() as stack:
        processes = [stack.enter_context(start_process(options, item)) for item in peer.releases]
        choice = hold_final(find_finalists(example, processes))
    remember(options, peer, example.problem, choice)
    return choice


def section_tune(options: Options) -> None:
    """The race tunes as it goes; this does so without racing."""
    for workload in options.workloads:
        with set_example(options, workload) as example:
            for peer in PEERS:
                choose(options, peer, example)
