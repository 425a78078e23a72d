# SPDX-License-Identifier: LGPL-2.1-or-later
"""Operators along time, on video and on signals, against their formulas."""

import numpy as np
import pytest
from harness import (
    SECOND,
    Buffer,
    NewStream,
    Set,
    assert_close,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)
from signals import averaged, smoothed

VIDEO_SETTINGS = [{"batch_size": 1, "slices": 3}, {"batch_size": 4, "batch_timeout": SECOND}]


def run_every_way(graph, images):
    first, *others = (run_images(graph, images, **settings) for settings in VIDEO_SETTINGS)
    for other in others:
        np.testing.assert_array_equal(first, other)
    return first


def test_delay_and_ema_of_video():
    images = random_images(11, 9, 13, 3)
    actual = run_every_way("merge(delay(in), delay(in, 6), ema(in, 0.3), ema(in, in.g))", images)
    ago = [images[np.maximum(np.arange(11) - k, 0)] for k in (1, 6)]
    means = [smoothed(images, [0.3] * 11), smoothed(images, images[..., 1:2])]
    assert_close(actual, np.concatenate(ago + means, -1), 1e-6)


def test_a_delayed_frame_keeps_the_params_of_its_own_time():
    images = random_images(4, 3, 5)
    caps, frames = image_input(images)
    steps = [*frames[:2], Set(params="g=3"), *frames[2:]]
    actual = run("param g = 2; delay(g * in) | tensor", caps, steps).out.array()
    assert_close(actual, [2 * images[0], 2 * images[0], 2 * images[1], 3 * images[2]], 1e-6)


def test_ema_follows_its_param_and_starts_afresh_with_a_new_stream():
    images = random_images(6, 3, 5)
    caps, frames = image_input(images)
    steps = [*frames[:2], Set(params="a=0.9"), *frames[2:4], NewStream(caps), *frames[4:]]
    actual = run("param a = 0.2; ema(in, a) | tensor", caps, steps).out.array()
    expected = [smoothed(images[:4], [0.2, 0.2, 0.9, 0.9]), smoothed(images[4:], [0.9] * 2)]
    assert_close(actual, np.concatenate(expected), 1e-6)


@pytest.mark.parametrize("k", [3, 19])
def test_average_and_decimate_of_video(k):
    images = random_images(41, 5, 7)
    actual = run_every_way(f"merge(average(in, {k}), decimate(in, {k}))", images)
    assert_close(actual, np.concatenate([averaged(images, k), images[::k]], -1), 1e-6)


def test_delay_ema_and_time_of_a_signal():
    samples = np.random.default_rng(1).normal(size=700).astype(np.float32).astype(float)
    graph = "[delay(in), delay(in, 300), delay(in, 0), ema(in, 0.05), time(in)]"
    actual = run_signal(graph, samples, rate=1000, chunk=37, batch_size=64).array()
    ago = [np.concatenate([np.zeros(k), samples])[:700] for k in (1, 300, 0)]
    expected = [*ago, smoothed(samples, [0.05] * 700), np.arange(700) / 1000]
    assert_close(actual, np.stack(expected, 1))


@pytest.mark.parametrize(("k", "count"), [(4, 1001), (256, 1024), (1009, 3100), (1009, 5)])
def test_average_and_decimate_of_a_complex_signal(k, count):
    samples = np.random.default_rng(2).normal(1, 1, (count, 2)).astype(np.float32).view("c8")
    graph = f"""s = unpack(in, 'cf32', 1000); few = decimate(s, {k})
        merge(average(s, {k}), few, time(few)) | pack('cf32')"""
    whole, pieces = (
        run_signal(graph, samples, chunk=chunk, batch_size=128).array(np.complex64).reshape(-1, 3)
        for chunk in (None, 7)
    )
    np.testing.assert_array_equal(whole, pieces)
    seconds = np.arange(0, count, k)[:, None] / 1000
    assert_close(whole, np.hstack([averaged(samples.astype(complex), k), samples[::k], seconds]))


def test_time_of_video_follows_the_timestamps():
    seconds = np.array([0, 0.04, 0.05, 0.31, 0.32, 1000.001, 1000.002])
    caps, frames = image_input(random_images(7, 2, 2))
    buffers = [Buffer(f, round((5 + s) * SECOND)) for f, s in zip(frames, seconds, strict=True)]
    graph = "report each = time(in); report some = time(average(in, 3))"
    reports = run(graph, caps, buffers, batch_size=2).reports
    for name, expected in [("each", seconds), ("some", seconds[::3])]:
        assert_close([r["value"] for r in reports if r["name"] == name], expected, 1e-12)
