"""Reads the manual's pages: their fenced blocks, links and headings."""

import re
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    words: list[str]  # after the language
    text: str

    def file_name(self) -> str | None:
        return next((word for word in self.words if "." in word), None)

    def status(self) -> int:
        return next((int(word[7:]) for word in self.words if word.startswith("status=")), 0)


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    blocks = []
    for match in FENCED.finditer(text):
        language, *words = match[1].split() or [""]
        blocks.append(Block(text.count("\n", 0, match.start()) + 1, language, words, match[2]))
    return blocks


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if "://" not in link and not (
            target.exists() and (not anchor or anchor in anchors_of(target))
        ):
            broken.append(link)
    return broken
