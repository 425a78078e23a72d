# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the dead links of the manual in a folder: the project's, or the package's documentation."""

import re
import sys
from pathlib import Path

LINK = re.compile(r"\]\((?!https?:)([^)\s]+)\)")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def find_dead_links(folder):
    return [
        f"{page.relative_to(folder)}: {link}"
        for page in [folder / "README.md", *sorted(folder.glob("docs/*.md"))]
        for link in LINK.findall(page.read_text(encoding="utf-8"))
        if not leads_somewhere(page, link)
    ]


if __name__ == "__main__":
    if dead := find_dead_links(Path(sys.argv[1])):
        sys.exit("\n".join(["Dead links:", *dead]))
