# SPDX-License-Identifier: LGPL-2.1-or-later
"""msdag ops, and the reference page that it writes."""

import re
import sys

from command import REFUSED, ROOT, as_json, complaint, output, run

sys.path.append(str(ROOT / "tests/reference"))

from models import HAS_ONNX, node, save_model  # noqa: E402

INPUTS = ["NV12:1280x720", "S16LE:2:48000", "bytes", "rggb:1280x720", "GRAY16_LE:1280x720"]


def test_reference_page_is_current():
    page = (ROOT / "docs/operators.md").read_text(encoding="utf-8")
    remedy = "build/lib/cli/msdag ops --format markdown > docs/operators.md"
    assert page == output("ops", "--format=markdown"), remedy


def test_every_example_uses_its_operator_and_plans_for_some_input(tmp_path):
    (tmp_path / "taps.csv").write_text("0.25\n0.5\n0.25\n")
    ports = {"x": ["N", 3, 224, 224]}, {"y": ["N", 3]}
    mean = node("ReduceMean", ["x"], "y", axes=[2, 3], keepdims=0)
    save_model(tmp_path / "classifier.onnx", [mean], *ports)
    (tmp_path / "look.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    operators = as_json("ops")
    assert len({operator["name"] for operator in operators}) == len(operators) > 80
    failures = {}
    for operator in operators:
        name, example = operator["name"], operator["example"]
        assert operator["summary"] and name in example, name
        for spec in INPUTS:
            done = run("plan", "--input", spec, "--", example, cwd=tmp_path)
            if done.returncode == 0 or (not HAS_ONNX and "ONNX Runtime" in done.stderr):
                failures.pop(name, None)
                break
            failures.setdefault(name, []).append(done.stderr)
    assert failures == {}


def test_one_operator():
    text = output("ops", "gaussian")
    assert text.startswith("gaussian(x, sigma, radius=") and "Example: " in text
    assert [operator["name"] for operator in as_json("ops", "psd")] == ["psd"]


def test_unknown_operator_gets_a_suggestion():
    assert "did you mean 'gaussian'" in complaint(REFUSED, "ops", "gausian")
    assert "like luma(x)" in complaint(REFUSED, "ops", "CVTCOLOR")


def test_names_page_is_current_and_its_advice_is_valid():
    page = (ROOT / "docs/names.md").read_text(encoding="utf-8")
    assert page == output("ops", "--format=names"), "msdag ops --format names > docs/names.md"
    rows = [re.findall("`(.*?)`", line) for line in page.splitlines() if line.startswith("| `")]
    operators = {operator["name"] for operator in as_json("ops")}
    assert len(rows) > 50 and not operators & {name for row in rows for name in row[1:]}
    for ours, *_ in rows:
        # Regions and complex pictures cannot leave as they are.
        last = {"blobs": " | count", "fft": " | abs"}.get(ours.split("(")[0], "")
        graph = f"x = in; y = in; {ours}{last}"
        specs = "RGB:1280x720", "GRAY8:1280x720", "F32LE:2:48000"
        assert any(run("plan", graph, "-i", spec).returncode == 0 for spec in specs), ours
