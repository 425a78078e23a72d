# SPDX-License-Identifier: LGPL-2.1-or-later
"""A GPU's code stays short as a loop grows. NVRTC's time rises with the square of its length."""

import numpy as np
import pytest
from harness import ElementError, random_images, run_images, run_signal


@pytest.fixture
def gpu_code_size(monkeypatch, tmp_path_factory):
    """Runs a graph with an empty cache, and returns the bytes that NVRTC made of it."""
    monkeypatch.setenv("MSDAG_CHECK_NVRTC", "1")

    def measure(run, graph, data):
        cache = tmp_path_factory.mktemp("cache")
        monkeypatch.setenv("MSDAG_CACHE_DIR", str(cache))
        try:
            run(graph, data, backend="cpu")
        except ElementError as error:
            if "NVRTC" in str(error) and "could not compile" not in str(error):
                pytest.skip("needs NVRTC")
            raise
        (code,) = [data for file in cache.iterdir() if b".nv.info" in (data := file.read_bytes())]
        return len(code)

    return measure


def test_ten_times_the_taps_take_under_twice_the_code(gpu_code_size):
    short, long = (
        gpu_code_size(run_signal, f"lowpass(in, 1234, taps={taps})", np.zeros(100))
        for taps in (63, 635)
    )
    assert long < 2 * short


def test_counting_a_large_frame_takes_little_more_code(gpu_code_size):
    small, large = (
        gpu_code_size(run_images, "histogram(in, 19)", random_images(1, height, 1024, 3))
        for height in (256, 1024)
    )
    assert large < 1.2 * small
