# SPDX-License-Identifier: LGPL-2.1-or-later
"""Help, version and exit codes."""

import re

import pytest
from command import FILE, ROOT, USAGE, complaint, output, run

COMMANDS = ["ops", "plan", "run", "simulate", "doctor"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_its_options_are_in_the_manual(name):
    text = output(name, "--help")
    assert f"msdag {name}" in text and "Exit status" in text
    assert name in output("--help")
    for page in ("lib/cli/msdag.1", "docs/command.md"):
        manual = (ROOT / page).read_text().replace("\\-", "-")
        assert [option for option in re.findall(r"--[a-z-]+", text) if option not in manual] == []


def test_version_is_the_project_s():
    version = re.search(r"\bversion: '(.*?)'", (ROOT / "meson.build").read_text())[1]
    assert output("--version") == f"msdag {version}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND is missing"),
        ("plot", "'plot' is not a command"),
        ("plan", "GRAPH is missing"),
        ("plan in", "--input: missing"),
        ("plan in -i NV12", "NV12:1920x1080"),
        ("plan 1 + in -i bytes", "quotes"),
        ("plan in -i GRAY8:8x8 --format=png", "text, json, dot, source"),
        ("plan in -i GRAY8:8x8 --streams=33", "0 to 32"),
        ("plan in -i GRAY8:8x8 --depth=-1", "--depth"),
        ("plan in -i GRAY8:8x8 --output-format=preview=RGB", "'preview'"),
        ("run in", "INPUT is missing"),
        ("simulate x --scheduler=fast", "msdag, heft, serial"),
        ("simulate x --streams=2.5", "whole number"),
        ("ops --colour", "--colour"),
        ("doctor --colour", "--colour"),
    ],
)
def test_wrong_command_line_names_the_cause(line, cause):
    assert cause in complaint(USAGE, *line.split())


def test_missing_files_are_named():
    assert "absent.msdag" in complaint(FILE, "plan", "absent.msdag", "-i", "bytes")
    assert "absent.stg" in complaint(FILE, "simulate", "absent.stg")


def test_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        done = run("ops", "gaussian", stdout=full)
    assert done.returncode == FILE and "Cannot write" in done.stderr
