# SPDX-License-Identifier: LGPL-2.1-or-later
"""The two programs in pipelines/ that embed the element."""

import sys

import pytest
from commands import shell
from harness import PIPELINES
from rig import BUILD_DIR

# Of the 256 levels in each of the ramp's 16 rows, 192, 128 and 64 are above the three thresholds.
EMBEDDED = [
    "level 0.25: 3072 white pixels, reported as 0.75",
    "level 0.50: 2048 white pixels, reported as 0.50",
    "level 0.75: 1024 white pixels, reported as 0.25",
]


def test_embedded_in_c():
    assert shell(f"'{BUILD_DIR}/pipelines/embed'").splitlines() == EMBEDDED


def test_embedded_in_python():
    pytest.importorskip("gi")
    assert shell(f"'{sys.executable}' '{PIPELINES}/embed.py'").splitlines() == EMBEDDED
