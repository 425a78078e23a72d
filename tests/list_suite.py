# SPDX-License-Identifier: LGPL-2.1-or-later
"""list_suite.py BUILD_DIR SUITE: the suite's Meson tests, for a build that may have been moved.

Each line has a test's name, its working folder and its command's words, separated by tabs.
"""

import json
import sys
from pathlib import Path

build, suite = Path(sys.argv[1]), sys.argv[2]
source = Path(__file__).resolve().parents[1]
former = json.loads((build / "meson-info/meson-info.json").read_text())["directories"]


def moved(word):
    for old, new in ((former["build"], build), (former["source"], source)):
        if word.startswith(old):
            return f"{new}{word.removeprefix(old)}"
    return word


for test in json.loads((build / "meson-info/intro-tests.json").read_text()):
    if f"msdagbin:{suite}" in test["suite"]:
        words = [test["workdir"] or former["build"], *test["cmd"]]
        print(test["name"], *map(moved, words), sep="\t")
