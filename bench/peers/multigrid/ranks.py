"""The driver's end of hypre's MPI ranks. Between calls they sleep, and leave the cores free."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from peers.messages import Failure
from peers.options import Options
from peers.process import Process
from peers.tools import Release, environment

MPIRUN = ["sh", str(Path(__file__).parents[3] / "mk/mpirun.sh")]
START_SECONDS = 60
VARIABLES = {
    # hypre allocates in its set-up. With these it reuses huge pages that it has touched, as
    # stenjit does.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{item}" for item in ("hugetlb=1", "mmap_max=0", f"trim_threshold={1 << 40}")
    ),
    "OMP_NUM_THREADS": "1",
}


class Ranks:
    def __init__(self, processes: list[Process]) -> None:
        self._processes = processes

    def call(self, method: str, *arguments: object) -> list[Any]:
        """The results come in no particular order."""
        for process in self._processes:
            process.begin(method, *arguments)
        return [process.finish(method) for process in self._processes]


@contextmanager
def start_ranks(options: Options) -> Iterator[Ranks]:
    """mpirun passes no descriptors on, so the ranks connect to a socket."""
    with ExitStack() as stack:
        address = f"{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
        listener = stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        listener.settimeout(START_SECONDS)
        command = [*MPIRUN, "-np", str(options.threads)]
        child = subprocess.Popen(
            [*command, sys.executable, "-m", "peers.multigrid.hypre", address],
            env=environment(options, options.folder / "cache", Release("hypre")) | VARIABLES,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
        stack.enter_context(child)
        try:
            connections = [
                stack.enter_context(Connection(listener.accept()[0].detach()))
                for _ in range(options.threads)
            ]
            yield Ranks([Process("hypre", connection) for connection in connections])
        except BaseException as error:
            child.terminate()
            if isinstance(error, TimeoutError):
                raise Failure("hypre: the ranks did not start") from None
            raise
