# SPDX-License-Identifier: LGPL-2.1-or-later
"""Options and fixtures shared by the reference tests."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("commands", "harness", "interlaced_clips", "mistakes", "video_runs")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the exhaustive tests")
    parser.addoption("--shard", default="1/1", metavar="K/N", help="run every N-th test, from K")
    parser.addoption(
        "--no-children", action="store_true", help="skip a test when it starts another process"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: exhaustive, and run only with --thorough")


def pytest_collection_modifyitems(config, items):
    shard, shards = (int(n) for n in config.getoption("shard").split("/"))
    thorough = config.getoption("thorough")
    wanted = [item for item in items if thorough or not item.get_closest_marker("thorough")]
    kept = wanted[shard - 1 :: shards]
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept


@pytest.fixture(scope="session", autouse=True)
def children(pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("no_children"):
            patch.setattr(subprocess, "Popen", lambda *_, **__: pytest.skip("starts a process"))
        yield


@pytest.fixture
def samples():
    """The folder of real recordings, which are not part of the project."""
    if not os.environ.get("MSDAG_SAMPLES"):
        pytest.skip("needs MSDAG_SAMPLES")
    return Path(os.environ["MSDAG_SAMPLES"]).resolve()


@pytest.fixture(params=["fused", pytest.param("unfused", marks=pytest.mark.thorough)])
def run_outputs(request):
    """video_runs.run_outputs, and in a thorough run the same with fuse=false."""
    from video_runs import run_outputs

    return functools.partial(run_outputs, fuse=request.param == "fused")


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    """For the tests of `msdag run`, whose files FFmpeg makes and reads."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs FFmpeg, and GStreamer's codecs")
    monkeypatch.chdir(tmp_path)
