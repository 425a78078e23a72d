# SPDX-License-Identifier: LGPL-2.1-or-later
"""Chains of stencils and filters on integers, on frames that are made in several strips and parts.

Each graph has one output, since a value that two kernels share is not kept in line buffers.
"""

import random

import image_reference as reference
import numpy as np
import pytest
from frames import video_caps
from harness import assert_close, image_input, random_images, run, run_images, usually
from stencil_chains import CHAINS, LARGE, random_chain


@pytest.mark.parametrize("seed", range(CHAINS))
def test_a_random_chain_of_stencils_is_right_however_it_is_cut(seed):
    rng = random.Random(seed)
    images = random_images(2, rng.randint(20, 90), rng.randint(300, 1500), rng.choice([1, 3]), seed)
    graph, expected = random_chain(rng, images[1], LARGE)
    print(images.shape, graph)

    whole = run_images(graph, images, threads=1, slices=1, batch_size=2)
    np.testing.assert_allclose(np.atleast_3d(whole[1]), expected, rtol=0, atol=1e-5)
    np.testing.assert_array_equal(run_images(graph, images, threads=5, batch_size=2), whole)
    np.testing.assert_array_equal(run_images(graph, images, slices=7), whole)


def test_a_wide_blur_has_no_seam_between_strips():
    images = random_images(1, 70, 1001, 4)
    blurred = run_images("gaussian(rgba(in), 8)", images, threads=3)
    assert_close(blurred[0], reference.gaussian(images[0], 8))


ON_LEVELS = {
    "median(in)": lambda v: reference.median(v, 1),
    "median(in, 2)": lambda v: reference.median(v, 2),
    "erode(dilate(in, 7), 4)": lambda v: reference.erode(reference.dilate(v, 7), 4),
    "box(in, 1)": lambda v: reference.box(v, 1),
    "box(in, 15)": lambda v: reference.box(v, 15),
    "box(in, 130)": lambda v: reference.box(v, 130),
    "dilate(box(in, 2), 2)": lambda v: reference.dilate(reference.box(v, 2), 2),
    "erode(in > 0.01, 3)": lambda v: reference.erode(1.0 * (v > 0.01), 3),
    "box(flip_x(in) > 0.5, 9)": lambda v: reference.box(1.0 * (v[:, ::-1] > 0.5), 9),
}


@pytest.mark.parametrize(
    ("graph", "format"),
    usually(
        [(graph, format) for graph in ON_LEVELS for format in ("GRAY8", "GRAY16_LE", "RGB")],
        [
            ("median(in)", "RGB"),
            ("erode(dilate(in, 7), 4)", "GRAY16_LE"),
            ("box(in, 15)", "GRAY8"),
            ("erode(in > 0.01, 3)", "GRAY8"),
        ],
    ),
)
def test_filters_on_levels_give_the_nearest_level(graph, format):
    top = 65535 if format == "GRAY16_LE" else 255
    shape = (1, 45, 203, 3 if format == "RGB" else 1)
    images = np.random.default_rng(1).integers(0, top + 1, shape) / top
    images[:, 5:40, 100:140] = 1  # the largest sums that there can be
    output = run(graph, *image_input(images), f"video/x-raw,format={format}").out
    error = output.array()[0] - top * ON_LEVELS[graph](images[0])
    assert np.abs(error).max() <= 0.5 + 1e-6 * top


@pytest.mark.parametrize(
    ("pattern", "width"),
    usually(
        [(p, w) for p in ("rggb", "bggr", "grbg", "gbrg") for w in (2, 3, 132)], [("grbg", 132)]
    ),
)
def test_demosaic_of_levels_gives_the_nearest_level(pattern, width):
    raw = random_images(1, 9, width)
    output = run(f"demosaic(in, '{pattern}')", *image_input(raw), video_caps("RGB", width, 9)).out
    assert np.abs(output.array()[0] - 255 * reference.demosaic(raw[0], pattern)).max() <= 0.5001


def test_levels_that_are_not_whole_keep_their_value():
    caps = "video/x-raw,format=RGB15,width=8,height=4,framerate=30/1,colorimetry=2:1:5:1"
    frame = np.full((4, 8), 20 << 10 | 20 << 5 | 20, "<u2")
    values = run("dilate(in) | tensor", caps, [frame]).out.array()
    np.testing.assert_allclose(values, np.full((1, 4, 8, 3), (20 - 16 / 8) / (219 / 8)), atol=1e-6)


def test_a_wide_median_of_colours_removes_a_lone_nan():
    images = np.full((1, 9, 9, 3), 1.0)
    images[0, 4, 4] = 0
    np.testing.assert_array_equal(run_images("median(-in / in, 2)", images), -np.ones(images.shape))
