# SPDX-License-Identifier: LGPL-2.1-or-later
""".ci/check_includes.py, on small made-up trees."""

import subprocess
import sys

import pytest
from command import ROOT


@pytest.fixture
def check(tmp_path):
    """Takes each file's includes, separated by blanks, and returns the script's complaints."""

    def run(files):
        for name, includes in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("".join(f'#include "{i}"\n' for i in includes.split()))
        command = [sys.executable, ROOT / ".ci/check_includes.py", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (int(bool(done.stdout)), "")
        return done.stdout

    return run


def test_includes_that_run_one_way_pass(check):
    assert not check(
        {
            "lib/a/x.h": "a/y.h b/z.h glib.h",
            "lib/a/y.h": "a/x.h a/deep/w.h",
            "lib/a/deep/w.h": "a/x.h",
            "lib/b/z.h": "",
            "plugin/top/p.c": "p.h low/q.h a/x.h",
            "plugin/top/p.h": "",
            "plugin/low/q.h": "b/z.h",
        }
    )


def test_each_cycle_of_folders_is_printed_with_its_includes(check):
    printed = check(
        {
            "lib/a/x.h": "glib.h b/y.h",
            "lib/b/y.h": "",
            "lib/b/deep/y.c": "c/z.h",
            "lib/c/z.h": "../a/x.h",
            "lib/d/v.h": "e/w.h a/x.h",
            "lib/e/w.h": "d/v.h",
        }
    )
    assert printed.count("Include cycle") == 2
    assert sorted(line.strip() for line in printed.splitlines() if " includes " in line) == [
        "lib/a/x.h:2 includes lib/b/y.h",
        "lib/b/deep/y.c:1 includes lib/c/z.h",
        "lib/c/z.h:1 includes lib/a/x.h",
        "lib/d/v.h:1 includes lib/e/w.h",
        "lib/e/w.h:1 includes lib/d/v.h",
    ]


@pytest.mark.parametrize("spelling", ["in/p.h", "plugin/in/p.h", "../../plugin/in/p.h"])
def test_the_library_may_not_include_the_plugin(check, spelling):
    printed = check({"lib/a/x.c": spelling, "plugin/in/p.h": ""})
    assert printed == "lib/ must not include plugin/:\n  lib/a/x.c:1 includes plugin/in/p.h\n"


def test_modules_of_the_plugin_may_not_form_a_cycle(check):
    printed = check(
        {
            "plugin/in/p.c": "q.h",
            "plugin/in/p.h": "",
            "plugin/in/q.c": "in/p.h",
            "plugin/in/q.h": "",
        }
    )
    assert "plugin/in/p -> plugin/in/q" in printed
    assert "plugin/in/q.c:1 includes plugin/in/p.h" in printed


def test_folders_of_the_plugin_may_not_form_a_cycle(check):
    printed = check(
        {
            "plugin/in/p.c": "out/r.h",
            "plugin/in/q.h": "",
            "plugin/out/r.h": "",
            "plugin/out/s.c": "in/q.h",
        }
    )
    assert printed.count("Include cycle") == 1 and "plugin/in -> plugin/out" in printed
