# SPDX-License-Identifier: LGPL-2.1-or-later
"""Portable kernels read at their constant offsets, whatever reach they state."""

import numpy as np
import pytest
from harness import assert_close, random_images, run_images, run_signal
from scipy import ndimage, signal


@pytest.mark.parametrize("option", ["", "reach=1"])
def test_pixels(option):
    images = random_images(2, 31, 17)
    graph = f"""
    kernel far(s, r) {option} {{ return s(-2 * r, r + 1); }}
    kernel flat(s) {option} {{
      const int half = 5 / 2;
      float sum = 0;
      for (int k = 0; k < 25; k++) sum += s(k % 5 - half, k / 5 - half);
      return sum / 25;
    }}
    merge(far(in, 3), flat(in))
    """
    far = ndimage.shift(images, (0, -4, 6, 0), order=0, mode="nearest")
    flat = ndimage.uniform_filter(images, (1, 5, 5, 1), mode="nearest")
    assert_close(run_images(graph, images, slices=4), np.concatenate([far, flat], -1))


def test_samples_across_buffers():
    samples = np.random.default_rng(1).normal(size=(300, 2))
    graph = """kernel echoes(s) {
      float sum = s;
      for (int k = 1; k <= 3; k++) sum += s(40 * k) / (1 << k);
      return sum;
    }
    echoes(in)"""
    taps = np.zeros(121)
    taps[::40] = [1, 0.5, 0.25, 0.125]
    expected = signal.lfilter(taps, 1, samples, axis=0)
    assert_close(run_signal(graph, samples, chunk=23).array(), expected)


def test_an_offset_from_the_data_stops_at_the_stated_reach():
    images = random_images(1, 5, 17)
    graph = "kernel push(s) reach=2 { return s(50 + s, 0); }; push(in)"
    assert_close(run_images(graph, images), images[:, :, np.minimum(np.arange(17) + 2, 16)])
