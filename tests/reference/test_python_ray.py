# SPDX-License-Identifier: LGPL-2.1-or-later
"""pipelines/archive.py, on a Ray cluster that the test starts."""

import json
import os
import runpy
import shlex
import sys
from importlib.machinery import PathFinder
from types import ModuleType

import cv2
import numpy as np
import pytest
from commands import shell
from harness import BACKEND, PIPELINES, ROOT, TIMEOUT, assert_close

RAY = ROOT / "build-deps/ray-cluster"


def test_reports_become_valid_json(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "lib/python")
    monkeypatch.setitem(sys.modules, "ray", ModuleType("ray"))
    to_json = runpy.run_path(str(PIPELINES / "archive.py"))["to_json"]
    values = [1 + 2j, -np.inf, np.array([[np.nan, 3j]]), [{"label": "é"}]]
    assert to_json(values) == [[1, 2], None, [[[None, 0], [0, 3]]], [{"label": "é"}]]


@pytest.mark.thorough
@pytest.mark.skipif(
    not PathFinder.find_spec("ray", [str(RAY), *sys.path]), reason="needs ./install-deps ray"
)
def test_an_archive_is_spread_over_a_cluster(tmp_path):
    clips = np.random.default_rng(0).integers(0, 256, (5, 6, 16, 24, 3), np.uint8)
    clips //= np.uint8([1, 2, 4])
    for number, clip in enumerate(clips):
        path, lossless = str(tmp_path / f"{number}.avi"), cv2.VideoWriter_fourcc(*"FFV1")
        writer = cv2.VideoWriter(path, lossless, 10, (24, 16))
        for frame in clip:
            writer.write(np.ascontiguousarray(frame[..., ::-1]))
        writer.release()
    (tmp_path / "2-broken.avi").write_text("This is no video.")
    (tmp_path / "sums.msdag").write_text("sums = previous(sums) + mean(in)\nreport total = sums\n")

    folders = [ROOT / "lib/python", RAY, *filter(None, [os.environ.get("PYTHONPATH")])]
    python = shlex.quote(sys.executable)
    output = shell(
        f"export PYTHONPATH={shlex.quote(':'.join(map(str, folders)))}\n"
        f"{python} {shlex.quote(str(ROOT / 'tests/reference/ray_cluster.py'))}"
        f" {int(BACKEND == 'cuda')} {python} {shlex.quote(str(PIPELINES / 'archive.py'))}"
        " sums.msdag *.avi 2>errors || echo $? >status",
        tmp_path,
        2 * TIMEOUT,
    )

    errors = (tmp_path / "errors").read_text()
    assert "2-broken.avi: OpenCV cannot read this" in errors, errors
    assert (tmp_path / "status").read_text() == "1\n"
    lines = [json.loads(line) for line in output.splitlines()]
    assert [(line["file"], line["name"], line["time"]) for line in lines] == [
        (str(tmp_path / f"{number}.avi"), "total", frame / 10)
        for number in range(5)
        for frame in range(6)
    ]
    expected = (clips / 255).mean((2, 3)).cumsum(1).reshape(-1, 3)
    assert_close([line["value"] for line in lines], expected)
