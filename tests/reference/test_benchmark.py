# SPDX-License-Identifier: LGPL-2.1-or-later
"""The benchmark runs and checks its output. No figure is judged here."""

from harness import BACKEND, BUILD_DIR, ROOT, shell

BENCHMARK = (
    f"'{BUILD_DIR}/tests/benchmarks/msdag-benchmark' --source '{ROOT}' --seconds 0.01 --no-peers"
)


def test_a_job_is_measured():
    table = shell(f"{BENCHMARK} --job small,packets --set backend={BACKEND}")
    rates = [row.split("|")[4] for row in table.split("\n\n")[1].splitlines()[2:]]
    assert len(rates) == 5
    assert all(float(rate.replace(",", "")) > 0 for rate in rates)


def test_wrong_output_gives_no_figure():
    table = shell(f"! {BENCHMARK} --job small --input pool --set dag=1-in")
    assert "| small | pool | dag=1-in | - |" in table
    assert "wrong output" in table
