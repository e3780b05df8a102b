"""Checks the sample that test_editors.c wrote against the VS Code extension's grammar.

A line's first word is the kind of its last. This applies patterns as TextMate does: the match that
starts first wins, and of those the one that is listed first.
"""

import json
import re
import sys
from pathlib import Path

EXTENSION = Path("editors/vscode")
KINDS = {
    "comment": "Comment",
    "string": "String",
    "constant.numeric": "Number",
    "support.function": "Function",
    "keyword.operator": "Operator",
}


def read_patterns() -> list[dict[str, str]]:
    parts = json.loads((EXTENSION / "package.json").read_text())["contributes"]
    json.loads((EXTENSION / parts["languages"][0]["configuration"]).read_text())
    grammar = json.loads((EXTENSION / parts["grammars"][0]["path"]).read_text())
    assert grammar["scopeName"] == parts["grammars"][0]["scopeName"]
    return grammar["patterns"]


def expression_of(pattern: dict[str, str]) -> str:
    return pattern.get("match") or f"{pattern['begin']}(?s:.*?){pattern['end']}"


def kind_of(scope: str) -> str:
    return next((kind for start, kind in KINDS.items() if scope.startswith(start)), "Keyword")


def kinds_of_characters(text: str) -> list[str]:
    patterns = read_patterns()
    groups = (f"(?P<p{i}>{expression_of(pattern)})" for i, pattern in enumerate(patterns))
    kinds = ["Plain"] * len(text)
    for match in re.finditer("|".join(groups), text):
        scope = patterns[int(str(match.lastgroup)[1:])]["name"]
        kinds[match.start() : match.end()] = [kind_of(scope)] * len(match.group())
    return kinds


def main() -> int:
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    kinds = kinds_of_characters(text)
    status = 0
    for line in re.finditer(r"^(\w+) .*?([^(\n])\(?$", text, re.MULTILINE):
        if kinds[line.start(2)] != line[1]:
            print(line[0], "is", kinds[line.start(2)])
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
