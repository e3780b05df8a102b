"""Remembers each peer's best variant between runs."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from peers.machine import compiler_version, processor_identity
from peers.options import Options
from peers.solver import Variant
from peers.tools import Peer
from peers.workloads import Problem

FILE_NAME = "choices.json"


@dataclass(frozen=True)
class Choice:
    # An index into the peer's releases.
    release: int
    variant: Variant


def key(options: Options, peer: Peer, problem: Problem) -> str:
    shape = "x".join(map(str, problem.shape))
    parts = [
        f"{problem.workload.name} {shape} {problem.dtype}, {problem.steps} steps",
        peer.versions(options),
        f"gcc {compiler_version()}",
        processor_identity(),
        f"{options.threads} threads",
    ]
    return "; ".join(parts)


def read_all(options: Options) -> dict[str, Any]:
    path = options.folder / FILE_NAME
    return json.loads(path.read_text()) if path.exists() else {}


def recall(options: Options, peer: Peer, problem: Problem) -> Choice | None:
    entry = read_all(options).get(key(options, peer, problem))
    return Choice(**entry) if entry else None


def remember(options: Options, peer: Peer, problem: Problem, choice: Choice) -> None:
    entries = read_all(options) | {key(options, peer, problem): asdict(choice)}
    partial = options.folder / f"{FILE_NAME}.part"
    partial.write_text(json.dumps(entries, indent=2) + "\n")
    partial.replace(options.folder / FILE_NAME)
