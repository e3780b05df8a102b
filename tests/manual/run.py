"""Runs the specs and commands of the manual, and follows its links.

Each page gets a folder that looks like the checkout, in which its blocks run in order.
What happens to a block depends on the words after its opening fence:

    stencil [FILE]    a whole spec: it makes two steps, and is kept under that name
    stencil fragment  the same, inside the spec that fragments.py has for it
    sh                commands, which must succeed
       status=N       ... or end with that status
       gpu            on the double of the GPU drivers
       quickly        with runs and tuning cut short
       by-hand        not run, since they build, install, take long or have a suite of their own
    sh FILE           a script, kept under that name
    output            pieces of what the commands before it print, with ... for more digits
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import which

from fragments import whole_spec
from pages import Block, blocks_of, broken_links

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(sys.argv[1]).resolve()
NEEDS_MPI = ("mpirun", "mpicc", "sbatch")

# Files that pages speak of as the reader's own.
READERS_FILES = {"app.c": "examples/heat.c", "heat.stencil": "stencils/heat2d.stencil"}


class Reader:
    """Someone who works through one page."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder = folder
        self.cache = cache
        self.printed = ""
        (folder / "build").mkdir()
        for built in BUILD / "stenjit", *BUILD.glob("libstenjit*"):
            (folder / "build" / built.name).symlink_to(built)
        for name in "bench", "examples", "include", "stencils":
            (folder / name).symlink_to(ROOT / name)
        for name, source in READERS_FILES.items():
            (folder / name).write_bytes((ROOT / source).read_bytes())

    def environment(self, words: list[str]) -> dict[str, str]:
        settings = os.environ | {
            "PATH": f"{HERE / 'stand_ins'}:{os.environ['PATH']}",
            "REAL_PATH": f"{BUILD}:{os.environ['PATH']}",
            "STENJIT_CACHE": str(self.cache),
            "TMPDIR": str(self.cache.parent),
            "QUICKLY": "1" if "quickly" in words else "",
        }
        if "gpu" in words:
            return settings | {"LD_LIBRARY_PATH": f"{BUILD}/gpu-double", "GPU_DOUBLE_DEVICES": "2"}
        return settings | {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}

    def type(self, commands: str, words: list[str], status: int = 0) -> None:
        trail = self.cache.parent / "folder"
        done = subprocess.run(
            ["bash", "-e", "-c", f"trap 'pwd >\"$0\"' EXIT\n{commands}", trail],
            cwd=self.folder,
            env=self.environment(words),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        self.printed = done.stdout
        self.folder = Path(trail.read_text().rstrip("\n"))
        assert done.returncode == status, f"status {done.returncode}:\n{done.stdout}"

    def try_spec(self, block: Block) -> None:
        name = block.file_name() or "unnamed.stencil"
        text = whole_spec(block.text) if "fragment" in block.words else block.text
        (self.folder / name).write_text(text)
        self.type(f"stenjit run {name} --steps 2", [])
        assert "warning" not in self.printed, self.printed

    def follow(self, block: Block) -> None:
        assert block.language, "the block names no language; plain text is `text`"
        name = block.file_name()
        if block.language == "stencil":
            self.try_spec(block)
        elif name:
            (self.folder / name).write_text(block.text)
        elif block.language == "sh" and "by-hand" not in block.words:
            self.type(block.text, block.words, block.status())
        elif block.language == "output":
            for piece in block.text.splitlines():
                pattern = r"\d*".join(map(re.escape, piece.split("...")))
                assert re.search(pattern, self.printed), f"'{piece}' is not in:\n{self.printed}"


def find_missing(block: Block) -> str | None:
    words = block.text.split() if block.language == "sh" else []
    if set(words) & set(NEEDS_MPI) and not (BUILD / "libstenjit_mpi.so").exists():
        return "MPI"
    return "gfortran" if "gfortran" in words and not which("gfortran") else None


def find_faults(page: Path, reader: Reader) -> list[str]:
    faults = [f"{page}: the link {link} leads nowhere" for link in broken_links(page)]
    missing = None
    for block in blocks_of(page):
        if block.language != "output":
            missing = find_missing(block)
        if missing:
            print(f"skipped a block of {page.name}, since {missing} is not installed")
            continue
        try:
            reader.follow(block)
        except (AssertionError, subprocess.TimeoutExpired) as fault:
            faults.append(f"{page}:{block.line}: {fault}")
    return faults


def main() -> int:
    pages = [Path(name) for name in sys.argv[2:]] or [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for page in sorted(pages):
            folder = Path(scratch, page.stem)
            folder.mkdir()
            faults = find_faults(page, Reader(folder, Path(scratch, ".cache")))
            failed += bool(faults)
            for fault in faults:
                print(fault)
    print(f"{len(pages) - failed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
