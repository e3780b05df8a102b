"""stenjit's run of a workload, which sets the problem and the answer for the peers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from peers.options import Options
from peers.process import Process, start_process
from peers.shared_fields import FieldFiles, memory_files
from peers.workloads import Problem, Workload


@dataclass(frozen=True)
class Example:
    problem: Problem
    initial: FieldFiles
    final: FieldFiles
    stenjit: Process


@contextmanager
def set_example(options: Options, workload: Workload) -> Iterator[Example]:
    results = workload.levels + ((workload.change,) if workload.change else ())
    with (
        memory_files(workload.fields) as initial,
        memory_files(results) as final,
        start_process(options, None) as stenjit,
    ):
        problem = stenjit.call("set_example", options, workload, initial, final)
        yield Example(problem, initial, final, stenjit)
