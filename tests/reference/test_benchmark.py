# SPDX-License-Identifier: LGPL-2.1-or-later
"""The benchmark runs and checks its output. No figure is judged here."""

import json
import re

import numpy as np
import pytest
from commands import has_element, shell
from harness import BACKEND, PIPELINES, ROOT, TIMEOUT, usually
from models import needs_onnx, node, save_model
from rig import BUILD_DIR

BENCHMARK = (
    f"'{BUILD_DIR}/tests/benchmarks/msdag-benchmark' --source '{ROOT}' --seconds 0.01 --no-peers"
    f" --timeout {TIMEOUT // 2}"
)
REHEARSAL = f"{BENCHMARK} --rehearse 16 --set backend={BACKEND}"
USUAL_4K = ["convert", "median1", "harris", "demosaic"]
OTHER_4K = ["edges", "blur2", "blur8", "convolve7", "median2", "bilateral", "cubic", "area"]
OTHER_4K += ["dilate7", "box15"]


def figures(report):
    """The element's figure in each row of the table of targets, or None where it has none."""
    table = report[report.index("| Measure |") :].split("\n\n")[0]
    rows = [row.split(" | ") for row in table.splitlines()[2:]]
    return {
        row[0].removeprefix("| ").removesuffix(f", backend={BACKEND}"): (
            None if row[1] == "-" else float(row[1].split()[0].removesuffix("/s").replace(",", ""))
        )
        for row in rows
    }


def test_a_job_is_measured():
    table = shell(f"{BENCHMARK} --job small,packets --set backend={BACKEND}")
    rates = [row.split("|")[4] for row in table.split("\n\n")[1].splitlines()[2:]]
    assert len(rates) == 5
    assert all(float(rate.replace(",", "")) > 0 for rate in rates)


def test_wrong_output_gives_no_figure():
    table = shell(f"! {BENCHMARK} --job small --input pool --set dag=1-in")
    assert "| small | pool | dag=1-in | - |" in table
    assert "wrong output" in table


@pytest.mark.parametrize("name", usually(USUAL_4K + OTHER_4K, USUAL_4K))
def test_a_4k_job_meets_its_formula(name):
    found = figures(shell(f"{REHEARSAL} --job 4k-{name}"))
    assert found[f"4k-{name}, the plan's estimate"] > 0
    assert name == "edges" or found[f"4k-{name}, a frame"] > 0


def test_wrong_output_costs_only_its_own_job():
    settings = f"backend={BACKEND} dag=median(luma(in),2)"
    report = shell(f"! {BENCHMARK} --rehearse 16 --job '4k-median*' --set '{settings}'")
    timed = [title for title, time in figures(report).items() if time and "a frame" in title]
    assert [title.split(",")[0] for title in timed] == ["4k-median2"]
    assert "wrong output" in report


def test_the_estimate_is_that_of_msdag_plan():
    plan = json.loads(
        shell("msdag plan in -i NV12:3840x2160 --output-format RGBA --batch-size 8 -f json")
    )
    found = figures(shell(f"{REHEARSAL} --job 4k-convert"))
    assert found["4k-convert, the plan's estimate"] == pytest.approx(plan["makespan"] / 8, rel=0.01)


def test_schedulers_are_compared_on_each_graph_that_can_be_fed(tmp_path):
    graphs = {
        "alarm": "report bright = mean(luma(in))",
        "bytes": "unpack(in, 'ru8', 48000)",
        "large": "crop(in, 0, 0, 4000, 4000)",
        "mistake": "1 +",
        "pair": "input b; in + b",
        "sound": "input b; fir(in + b, [0.5, 0.5])",
    }
    (tmp_path / "pipelines").mkdir()
    for name, text in graphs.items():
        (tmp_path / f"pipelines/{name}.msdag").write_text(text)
    report = shell(f"! {REHEARSAL} --job schedulers --source '{tmp_path}'")
    assert {title for title, rate in figures(report).items() if rate} == {
        "alarm.msdag, NV12:1920x1080, 1 stream",
        "bytes.msdag, bytes, 1 stream",
        "pair.msdag, NV12:1920x1080, 1 stream",
        "sound.msdag, S16LE:2:48000, 1 stream",
    }, report
    assert "| large.msdag, which takes none" in report
    assert "- mistake.msdag feed: " in report and "- large.msdag" not in report


@pytest.mark.thorough
def test_schedulers_are_compared_on_all_of_pipelines():
    found = figures(shell(f"{REHEARSAL} --job 'schedulers,ten-kernels-*'"))
    assert len(found) == len(list(PIPELINES.glob("*.msdag"))) + 3
    assert all(rate or "takes none" in title for title, rate in found.items())


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name", ["blur8", "long-filter", "channelize64", "channelize1024", "stft", "pll"]
)
def test_a_heavy_job_meets_its_formula(name):
    rates = figures(shell(f"{REHEARSAL} --job {name}")).values()
    assert rates and all(rates)


@pytest.mark.thorough
def test_the_picture_tools_and_the_mosaic_are_measured():
    rates = figures(shell(f"{BENCHMARK} --set backend={BACKEND} --job 'tool-*,mosaic'")).values()
    assert len(rates) == 10 and all(rates)


@pytest.mark.thorough
def test_the_mosaic_is_rehearsed_against_a_compositor():
    if not has_element("compositor"):
        pytest.skip("needs compositor")
    rehearsal = REHEARSAL.replace(" --no-peers", "").replace("--rehearse 16", "--rehearse 4")
    assert re.search(r"/s \| `compositor` \| [\d,.]+/s", shell(f"{rehearsal} --job cuda-mosaic"))


def save_detector(path, height, width, outputs):
    """Each output is the start of the input, as rows of that many numbers from 0 to 1."""
    nodes = [node("Sigmoid", ["x"], "odds"), node("Flatten", ["odds"], "flat")]
    constants = {"zero": np.array([0]), "one": np.array([1])}
    for name, length in outputs.items():
        constants |= {f"{name}_end": np.array([20 * length]), f"{name}_shape": [0, 20, length]}
        nodes += [node("Slice", ["flat", "zero", f"{name}_end", "one"], f"{name}_flat")]
        nodes += [node("Reshape", [f"{name}_flat", f"{name}_shape"], name)]
    shapes = {name: ["N", 20, length] for name, length in outputs.items()}
    return save_model(path, nodes, {"x": ["N", 3, height, width]}, shapes, constants)


@needs_onnx
@pytest.mark.thorough
def test_the_jobs_with_models_are_measured(tmp_path):
    faces = save_detector(tmp_path / "faces.onnx", 240, 320, {"scores": 2, "boxes": 4})
    objects = save_detector(tmp_path / "objects.onnx", 416, 416, {"rows": 85})
    jobs = f"{REHEARSAL} --job faces,two-models"
    assert list(figures(shell(jobs)).values()) == [None, None]
    rates = figures(shell(f"{jobs} --face-model '{faces}' --object-model '{objects}'"))
    assert len(rates) == 2 and all(rates.values())
