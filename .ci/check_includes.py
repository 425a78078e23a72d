#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""check_includes.py [ROOT]: fails unless the includes of lib/ and plugin/ run one way.

There may be no cycle among their folders, no include of plugin/ from lib/, and no cycle among the
modules of plugin/. A sub-folder counts with its parent, and a module is x.c with x.h.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

TREES = ("lib", "plugin")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


class Include(NamedTuple):
    """Both paths are relative to the project's root."""

    source: Path
    line: int
    target: Path

    def __str__(self) -> str:
        return f"  {self.source}:{self.line} includes {self.target}"


def find_includes(root: Path) -> Iterator[Include]:
    """Looks beside the file first, then in its own tree, then in the other one and the root."""
    files = {path.relative_to(root) for tree in TREES for path in (root / tree).rglob("*.[ch]")}
    for source in sorted(files):
        folders = [str(source.parent), source.parts[0], *TREES, "."]
        for number, line in enumerate((root / source).read_text("utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                places = (Path(os.path.normpath(Path(folder, match[1]))) for folder in folders)
                if target := next((place for place in places if place in files), None):
                    yield Include(source, number, target)


def folder_of(path: Path) -> str:
    return "/".join(path.parent.parts[:2])


def module_of(path: Path) -> str:
    return str(path.with_suffix(""))


def find_cycles(includes: list[Include], group_of: Callable[[Path], str]) -> Iterator[str]:
    """Describes a cycle, drops its edge with the fewest includes, and looks again."""
    edges: dict[tuple[str, str], list[Include]] = {}
    for include in includes:
        if group_of(include.source) != group_of(include.target):
            edges.setdefault((group_of(include.source), group_of(include.target)), []).append(
                include
            )
    while True:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for source, target in edges:
            sorter.add(target, source)
        try:
            sorter.prepare()
            return
        except CycleError as error:
            cycle: list[str] = error.args[1]
        weakest = min(pairwise(cycle), key=lambda edge: len(edges[edge]))
        shown = [
            include
            for edge in pairwise(cycle)
            for include in (edges[edge] if edge == weakest else edges[edge][:1])
        ]
        yield "\n".join([f"Include cycle: {' -> '.join(cycle)}", *map(str, shown)])
        del edges[weakest]


def find_faults(root: Path) -> Iterator[str]:
    between: dict[tuple[str, str], list[Include]] = {(a, b): [] for a in TREES for b in TREES}
    for include in find_includes(root):
        between[include.source.parts[0], include.target.parts[0]].append(include)
    if between["lib", "plugin"]:
        yield "\n".join(["lib/ must not include plugin/:", *map(str, between["lib", "plugin"])])
    yield from find_cycles(between["lib", "lib"], folder_of)
    yield from find_cycles(between["plugin", "plugin"], folder_of)
    yield from find_cycles(between["plugin", "plugin"], module_of)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    faults = list(find_faults(root))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
