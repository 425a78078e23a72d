# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reductions, histograms and stretch, against NumPy."""

import numpy as np
import pytest
from harness import (
    assert_close,
    audio_caps,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)


def argmax(x, axis):
    moved = np.moveaxis(x, axis, range(-len(axis), 0))
    return moved.reshape(*moved.shape[: -len(axis)], -1).argmax(-1)


REDUCTIONS = {
    "sum": np.sum,
    "mean": np.mean,
    "rms": lambda x, axis: np.sqrt(np.mean(np.abs(x) ** 2, axis)),
    "amin": np.min,
    "amax": np.max,
    "argmax": argmax,
}


def check_reductions(source, caps, buffers, values, axes, over=None, **options):
    named = f", over='{over}'" if over else ""
    calls = ", ".join(f"{name}(v{named})" for name in REDUCTIONS)
    result = run(f"v = {source}; merge({calls}) | tensor", caps, buffers, **options).out.array()
    channel_axis = -2 if over == "c" and "frames" in source else -1
    for name, actual in zip(REDUCTIONS, np.split(result, 6, channel_axis), strict=True):
        expected = REDUCTIONS[name](values, axes)
        assert actual.size == expected.size
        tolerance = 0 if name == "argmax" else 1e-6
        assert_close(actual.reshape(expected.shape), expected, tolerance)
    return result


@pytest.mark.parametrize(
    ("size", "over", "axes"),
    [
        ((1, 1, 1), None, (1, 2)),
        ((37, 53, 1), "y", (1,)),
        ((9, 131, 1), "x", (2,)),
        ((5, 7, 3), "c", (3,)),
        ((19, 7, 3), "y, x, c", (1, 2, 3)),
    ],
)
def test_reductions_of_images(size, over, axes):
    images = random_images(3, *size)
    check_reductions("in", *image_input(images), images, axes, over)


def test_reductions_do_not_depend_on_slices_or_batches():
    images = random_images(5, 67, 45, 3)
    results = [
        check_reductions("in - 2", *image_input(images), images - 2, (1, 2), **options)
        for options in [{"batch_size": 1, "slices": 5}, {"batch_size": 4, "batch_timeout": 10**9}]
    ]
    np.testing.assert_array_equal(*results)


def test_a_4k_frame_is_summed_to_a_millionth():
    images = np.stack([np.full((2160, 3840, 1), 77 / 255), random_images(1, 2160, 3840)[0]])
    assert_close(run_images("mean(in)", images), images.mean((1, 2)), 1e-6)


@pytest.mark.parametrize(("channels", "size", "over"), [(2, 1001, None), (37, 3, "c")])
def test_reductions_of_frames_of_samples(channels, size, over):
    samples = np.random.default_rng(1).normal(1, 1, (size * 4, channels)).astype(np.float32)
    frames = samples.astype(float).reshape(4, size, channels).transpose(0, 2, 1)
    caps, axes = audio_caps(channels=channels), (1 if over else 2,)
    check_reductions(f"frames(in, {size})", caps, np.array_split(samples, 7), frames, axes, over)


def test_sums_of_complex_values():
    frames = np.random.default_rng(2).normal(size=(3, 70, 2)).astype(np.float32)
    graph = "f = frames(iq(in), 70); merge(sum(f), mean(f), rms(f))"
    actual = run_signal(graph, frames.reshape(-1, 2)).array().view(np.complex64)[..., 0]
    values = frames.view(np.complex64)[..., 0].astype(complex)
    expected = np.stack([REDUCTIONS[name](values, 1) for name in ("sum", "mean", "rms")], 1)
    assert_close(actual, expected, 1e-6)


def test_nan_spreads_and_ties_take_the_first():
    frames = np.array([[1, np.nan, 3, np.nan], [-0.0, 0, -1, 0], [-np.inf] * 4, [-3, -2, -2, -5]])
    graph = "f = frames(in, 4); [amin(f), amax(f), argmax(f)]"
    expected = np.stack([frames.min(1), frames.max(1), frames.argmax(1)], 1)
    np.testing.assert_array_equal(run_signal(graph, frames.ravel()).array(), expected)


def test_reductions_of_constant_lists_are_constants():
    values = [3, -1, 4, 1, 4]
    graph = f"in * [{', '.join(f'{name}({values})' for name in REDUCTIONS)}]"
    expected = [[reduce(np.array(values), (0,)) for reduce in REDUCTIONS.values()]]
    assert_close(run_signal(graph, [1]).array(), expected, 1e-7)


def test_reductions_of_params_and_tables_need_no_stream():
    table = np.random.default_rng(4).random((9, 11, 2))
    graph = f"param g = 3; in * [g, 1] / sum([g, 1], over='c') * amax({table.tolist()})"
    expected = np.outer([1, 2], [0.75, 0.25] * table.max((0, 1)))
    assert_close(run_signal(graph, [1, 2], chunk=1).array(), expected, 1e-6)


def histograms(items, bins, lo, hi):
    """`items` is (items, channels, anything), and is rounded as the element rounds it."""
    edges = np.linspace(lo, hi, bins + 1).astype(np.float32)
    return [[np.histogram(np.float32(channel), edges)[0] for channel in item] for item in items]


@pytest.mark.parametrize(
    ("size", "bins", "lo", "hi"),
    [((101, 131, 3), 256, 0, 1), ((7, 9, 1), 3, 0.2, 0.8), ((33, 45, 3), 5001, 0, 1)],
)
def test_histograms_of_images(size, bins, lo, hi):
    images = random_images(3, *size)
    actual = run_images(f"histogram(in, {bins}, {lo}, {hi})", images, slices=3)
    np.testing.assert_array_equal(actual, histograms(np.moveaxis(images, -1, 1), bins, lo, hi))


def test_histogram_edges_follow_numpy():
    edges = np.linspace(-0.7, 1.3, 21).astype(np.float32)
    frame = np.concatenate(
        [edges, np.nextafter(edges, np.float32(9)), np.nextafter(edges, np.float32(-9))]
    )
    samples = np.concatenate([frame, [np.nan, np.inf, -np.inf]])
    graph = f"histogram(frames(in, {len(samples)}), 20, -0.7, 1.3)"
    actual = run_signal(graph, np.tile(samples, 2), chunk=50).array()
    np.testing.assert_array_equal(actual, histograms([[frame]] * 2, 20, -0.7, 1.3))


def stretched(images, clip):
    ordered = np.sort(images.reshape(len(images), 1, -1, images.shape[-1]), axis=2)
    skipped = int(clip * ordered.shape[2])
    low, high = ordered[:, :, [skipped]], ordered[:, :, [-1 - skipped]]
    return np.clip((images - low) / (high - low), 0, 1)


@pytest.mark.parametrize("clip", [0, 0.07])
def test_stretch_treats_each_frame_and_channel_alone(clip):
    images = np.rint(random_images(3, 67, 71, 3) ** [1, 2, 3] * [255, 200, 99]) / 255
    images[1] = np.rint(images[1] * 100) / 255
    actual = run_images(f"stretch(in - 0.3, {clip})", images, slices=2)
    assert_close(actual, stretched(images, clip), 1e-6)


def test_stretch_of_a_narrow_range_is_unmoved_by_a_hot_pixel():
    levels = np.random.default_rng(3).integers(30000, 30040, (3, 41, 53, 1))
    levels[:, 5, 5], levels[:, 6, 6] = 65535, 0
    levels[2] = 1234
    actual = run_images("stretch(round(in * 65535), 0.001)", levels / 65535)
    assert_close(actual[:2], stretched(levels[:2], 0.001), 1e-6)
    assert not actual[2].any()
