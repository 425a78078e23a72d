# SPDX-License-Identifier: LGPL-2.1-or-later
"""`msdag doctor` names what is missing, and its status says whether a back end works."""

import os
import re

import pytest
from command import REFUSED, USAGE, complaint, output, run


def test_working_cpu_back_end_and_unusable_cache():
    text = output("doctor", "--backend=cpu", env={**os.environ, "MSDAG_CACHE_DIR": "/dev/null/x"})
    assert re.search(r"^C compiler +ok", text, re.M)
    assert re.search(r"^Cache +NO .*/dev/null/x.*MSDAG_CACHE_DIR", text, re.M)
    assert text.endswith("The CPU back end works.\n")


def test_no_back_end_gives_remedies_and_fails():
    done = run("doctor", env={**os.environ, "CC": "no-such-cc", "CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == REFUSED
    assert re.search(r"^Driver +NO", done.stdout, re.M)
    assert re.search(r"^C compiler +NO .*no-such-cc.*apt install gcc", done.stdout, re.M)


def test_takes_no_operand():
    assert "'everything'" in complaint(USAGE, "doctor", "everything")


@pytest.mark.skipif(os.environ.get("MSDAG_TEST_BACKEND") != "cuda", reason="needs a GPU")
def test_measures_the_bus():
    assert re.search(r"^Bus 0 +ok +GB/s: [\d.]+ up", output("doctor", "--backend=cuda"), re.M)
