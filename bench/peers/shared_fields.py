"""Passes fields between processes in memory, so that no write to disk disturbs a timing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from peers.solver import Fields

# The path of each field's file.
FieldFiles = dict[str, Path]


@contextmanager
def memory_files(names: tuple[str, ...]) -> Iterator[FieldFiles]:
    descriptors = {name: os.memfd_create(name) for name in names}
    try:
        yield {name: Path(f"/proc/{os.getpid()}/fd/{file}") for name, file in descriptors.items()}
    finally:
        for descriptor in descriptors.values():
            os.close(descriptor)


def write_fields(files: FieldFiles, fields: Fields) -> None:
    for name, path in files.items():
        with path.open("wb") as file:
            np.save(file, fields[name])


def map_fields(files: FieldFiles) -> Fields:
    # NumPy would resolve a Path, and the link of a file in memory leads nowhere.
    return {name: np.load(str(path), mmap_mode="r") for name, path in files.items()}
