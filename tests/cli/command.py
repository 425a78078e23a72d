# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the built `msdag`. MSDAG_BUILD_DIR names the build folder (default build/)."""

import json
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks/paper"))

import experiments  # noqa: E402

ROOT = experiments.ROOT
REFUSED, USAGE, FILE, LIMIT = 1, 2, 3, 4


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [experiments.BUILD_DIR / "lib/cli/msdag", *map(str, arguments)]
    return subprocess.run(command, encoding="utf-8", timeout=60, check=False, **options)


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_json(*arguments):
    return json.loads(output(*arguments, "--format=json"))


def complaint(status, *arguments):
    """The message of a run that must fail with this status, and print nothing else."""
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    return done.stderr
