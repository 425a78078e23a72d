# SPDX-License-Identifier: LGPL-2.1-or-later
"""Slices, matrices, lists of rows and lookups, against NumPy."""

import numpy as np
import pytest
from harness import (
    Set,
    assert_close,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)
from scipy import ndimage


def test_slices_of_an_image():
    images = random_images(2, 19, 23, 3)
    graph = "in | slice(3, -2, over='y') | slice(-9, 22, over='x') | slice(1, 3)"
    assert_close(run_images(graph, images, slices=4), images[:, 3:-2, -9:22, 1:], 1e-7)


def test_matrices_over_channels_and_rows():
    images = random_images(2, 5, 7, 3)
    rng = np.random.default_rng(1)
    colours, rows = rng.normal(size=(2, 3)), rng.normal(size=(4, 5))
    graph = f"in | matrix({colours.tolist()}) | matrix({rows.tolist()}, over='y')"
    expected = np.einsum("tyxc,dc,ry->trxd", images, colours, rows)
    assert_close(run_images(graph, images, slices=2), expected, 1e-6)


def test_a_long_chain_of_colour_matrices_stays_small_enough_to_compile():
    images = random_images(1, 5, 7, 3)
    colours = np.array([[0.5, 0.5, 0], [0, 0.75, 0.25], [0.125, 0, 1]])
    graph = "in" + f" | matrix({colours.tolist()})" * 12
    assert_close(run_images(graph, images), images @ np.linalg.matrix_power(colours, 12).T)


def test_slice_and_matrix_along_complex_frames():
    rng = np.random.default_rng(2)
    samples, weights = rng.normal(size=(120, 2)).astype(np.float32), rng.normal(size=(3, 33))
    graph = f"in | iq | frames(40) | slice(5, 38) | matrix({weights.tolist()}, over='n')"
    actual = run_signal(graph, samples, chunk=17).array().view(np.complex64)[:, 0, :, 0]
    assert_close(actual, samples.view(np.complex64).reshape(3, 40)[:, 5:38] @ weights.T, 1e-6)


@pytest.mark.parametrize("options", [{}, {"slices": 3, "fuse": False}])
def test_params_stand_in_lists_of_rows(options):
    images = random_images(2, 12, 7, 3)
    graph = """param k = 0.5
        merge(matrix(in, [[k, 0, 1], [0, 2, 0], [1 - k, k * k, 0]]), matrix(in, k * [1, 2, 3]),
            convolve(in, [[0, k, 0], [1, 2, -k]]), convolve(in, [[k], [1], [2]]),
            convolve(in, [k, 1, 2]), convolve(in, k * [[1, 2], [3, 4]]), lut(in, [0, k, 1]),
            lut(in.r, [[0, k], [k, 1]]), in * [[1, 2, 3], [k, 0, 1]][1],
            in * [[[k, 1, 2]]]) | tensor"""
    caps, frames = image_input(images)
    actual = run(graph, caps, [frames[0], Set(params="k=-2"), frames[1]], **options).out.array()
    for k, image, result in zip([0.5, -2], images, actual, strict=True):
        windows = [
            [[0, k, 0], [1, 2, -k]],
            [[k], [1], [2]],
            [[k, 1, 2]],
            [[k, 2 * k], [3 * k, 4 * k]],
        ]
        expected = [
            image @ np.array([[k, 0, 1], [0, 2, 0], [1 - k, k * k, 0], [k, 2 * k, 3 * k]]).T,
            *(ndimage.correlate(image, np.array(w)[..., None], mode="nearest") for w in windows),
            interpolated(image, [0, k, 1]),
            *(interpolated(image[..., :1], column) for column in ([0, k], [k, 1])),
            image * [k, 0, 1],
            image * [k, 1, 2],
        ]
        assert_close(result, np.concatenate(expected, -1))


def test_a_param_pans_a_signal():
    samples = np.random.default_rng(5).normal(size=(50, 2))
    graph = "param a = 0.3; matrix(in, [[cos(a), -sin(a)], [sin(a), cos(a)]])"
    turned = (samples @ [1, 1j]) * np.exp(0.3j)
    assert_close(run_signal(graph, samples, chunk=7).array(), np.c_[turned.real, turned.imag])


def test_a_chain_of_comparisons_is_a_range():
    x = np.arange(-4, 13)[:, None] / 8
    graph = "param hi = 1; merge(0.25 < in <= hi, 1 > 2 * in > [0, -0.5], (0.25 < in) <= 0)"
    expected = [(x > 0.25) & (x <= 1), (x < 0.5) & (2 * x > [0, -0.5]), x <= 0.25]
    np.testing.assert_array_equal(run_signal(graph, x).array(), np.hstack(expected))


def interpolated(x, table):
    return np.interp(x, np.linspace(0, 1, len(table)), table)


def test_lookup_tables():
    rng = np.random.default_rng(3)
    images, curve, rows = random_images(2, 9, 11, 3), rng.random(200), rng.random((5, 3))
    graph = f"""v = in * 1.4 - 0.2; rows = {rows.tolist()}
        merge(lut(v, {curve.tolist()}), lut(v, rows), lut(v.r, slice(rows, 1, 3, over='x')))"""
    r, g, b = np.moveaxis(images * 1.4 - 0.2, -1, 0)
    tables = [curve] * 3 + [rows[:, column] for column in (0, 1, 2, 1, 2)]
    pairs = zip([r, g, b, r, g, b, r, r], tables, strict=True)
    expected = np.stack([interpolated(*pair) for pair in pairs], -1)
    assert_close(run_images(graph, images), expected, 5e-5)


def test_colour_maps():
    x = np.linspace(-0.25, 1.25, 97)[:, None]
    names = ["heat", "jet", "diverging", "gray", "iron"]
    graph = f"merge({', '.join(f'colormap(in, {name!r})' for name in names)})"
    heat, jet, diverging, gray, iron = np.split(run_signal(graph, x).array(), 5, 1)
    x = np.clip(x, 0, 1)
    assert_close(heat, np.clip(3 * x - [0, 1, 2], 0, 1))
    assert_close(jet, np.clip(1.5 - np.abs(4 * x - [3, 2, 1]), 0, 1))
    assert_close(diverging, np.minimum(np.hstack([2 * x, 1 - np.abs(2 * x - 1), 2 - 2 * x]), 1))
    assert_close(gray, np.hstack([x, x, x]))
    assert_close(iron[[0, -1]], [[0, 0, 0], [1, 1, 1]])
    assert (np.diff(iron @ [0.2126, 0.7152, 0.0722]) >= 0).all()
