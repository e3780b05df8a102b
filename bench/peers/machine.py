"""What the results depend on, besides the tools."""

import os
import platform
import subprocess
from pathlib import Path


def processor_field(name: str) -> str:
    """A line of /proc/cpuinfo, or nothing where this architecture lacks it."""
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return ""


def processor_name() -> str:
    return processor_field("model name") or platform.machine()


def processor_identity() -> str:
    """Virtual machines give one name to processors of several generations."""
    return f"{processor_name()} {processor_field('cpu family')}/{processor_field('model')}"


def available_threads() -> int:
    return len(os.sched_getaffinity(0))


def compiler_version() -> str:
    return subprocess.check_output(["gcc", "-dumpfullversion"], text=True).strip()
