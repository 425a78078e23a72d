# SPDX-License-Identifier: LGPL-2.1-or-later
"""Bad samples, denormals, double precision, and what a signal knows about itself."""

import numpy as np
import pytest
import signals as ref
from harness import (
    SECOND,
    Buffer,
    Flush,
    assert_close,
    audio_caps,
    chunks,
    image_input,
    random_images,
    run,
    run_signal,
)
from scipy import signal
from signal_runs import check, run_many
from signals import RATE, as_text, noise


def spoiled(x, places):
    x = x.copy()
    x[places] = np.resize([np.nan, np.inf, -np.inf], len(places))[:, None]
    return x


def holding_ema(x, alpha):
    """One item at a time. An element is 0 until it has had a finite value."""
    y, state = np.zeros_like(x), np.full_like(x[0], np.nan)
    for t, value in enumerate(x):
        with np.errstate(invalid="ignore"):
            moved = np.where(np.isnan(state), value, state + alpha * (value - state))
        state = np.where(np.isfinite(value), moved, state)
        y[t] = np.nan_to_num(state)
    return y


def test_recursive_filters_keep_bad_samples_out_of_their_state():
    x = spoiled(noise(9000, 2), [0, 1, 15, 16, *range(2040, 2100), 8999])
    zeros = np.where(np.isfinite(x), x, 0)
    cases = {
        "butter(x, 900, 3)": ref.butter(zeros, 900, 3),
        "iir(x, [2, 1], [1, -0.9])": signal.lfilter([2, 1], [1, -0.9], zeros, axis=0),
        "ema(x, 0.01)": holding_ema(x, 0.01),
        "ema(time(x), 0.5 + 0 * x)": holding_ema(
            np.arange(9000)[:, None] / RATE + np.where(zeros == x, 0, x), 0.5
        ),
    }
    check(cases, x, 1e-6, chunk=2050)


def test_an_alpha_out_of_range_cannot_blow_ema_up():
    x = noise(5000)
    assert_close(run_signal("param a = 30; ema(in, a)", x).array(), x)


def test_bad_samples_are_counted_and_warned_of_once():
    x = spoiled(noise(3000), [5, 6, 2500]).astype("<f4")
    steps = [*chunks(x, 500), Flush(), x[:10]]
    result = run("butter(in, 900, order=6)", audio_caps(), steps)
    assert result.stats["not-finite"] == 5
    assert len(result.warnings) == 1
    assert "NaN" in result.warnings[0]

    clean = run("butter(in, 900, order=6)", audio_caps(), [x[10:2000]])
    assert (clean.stats["not-finite"], clean.warnings) == (0, [])


def test_ema_of_video_holds_through_its_own_zero_over_zero():
    images = random_images(6, 9, 70)
    images[:2, :3], images[3, 5:, 10:] = 0, 0
    result = run("ema(in * in / in, 0.25) | tensor", *image_input(images), slices=2)
    assert_close(result.out.array(), holding_ema(np.where(images > 0, images, np.nan), 0.25))
    assert result.stats["not-finite"] == np.count_nonzero(images == 0)


def test_recursive_filters_can_start_from_steady_state():
    x = (noise(7000, 2) / 8 + [0.75, -0.5]).astype("f4").astype(float)
    sections, (b, a) = signal.butter(5, 50, fs=RATE, output="sos"), ([1, 0.3, -0.2], [2, 1.5, 1.2])
    cases = {
        "butter(x, 50, 5, start='steady')": signal.sosfilt(
            sections, x, axis=0, zi=signal.sosfilt_zi(sections)[..., None] * x[0]
        )[0],
        f"iir(x, {b}, {a}, 'steady')": signal.lfilter(
            b, a, x, axis=0, zi=signal.lfilter_zi(b, a)[:, None] * x[0]
        )[0],
    }
    check(cases, x, 1e-6, chunk=2500)


def test_steady_state_is_that_of_the_first_finite_sample():
    x = spoiled(np.ones((500, 1)), range(40))
    assert (
        np.abs(run_signal("butter(in, 10, 4, 'high', 'steady')", x, chunk=33).array()).max() < 1e-9
    )


def test_denormals_are_flushed_in_the_graph_and_not_in_the_application():
    x = np.array([1e-40, -1e-44, 3e-38, 1], "<f4")
    kept = []

    def buffers():
        """This runs on the thread that pushes, and each thread has its own floating-point mode."""
        yield x
        kept.append(np.float32(3e-38) / np.float32(4) > 0)

    outputs = run_many("in", ["x * 1", "x / 4", "x"], audio_caps(), buffers(), threads=1)
    for output, expected in zip(outputs, [x * [0, 0, 1, 1], [0, 0, 0, 0.25], x], strict=True):
        np.testing.assert_array_equal(output.array().ravel(), expected)
    assert kept == [True]


def test_a_filters_tail_ends_in_zeros():
    y = run_signal("iir(in, [1], [1, -0.5])", np.eye(1500, 1)).array().ravel()
    np.testing.assert_array_equal(y, np.r_[0.5 ** np.arange(127), np.zeros(1373)])


def test_a_chain_of_sections_stays_in_double_precision():
    sections, x = signal.butter(12, 2, fs=RATE, output="sos"), np.ones((60000, 1))
    texts = [f"iir({as_text(row[:3])}, {as_text(row[3:])})" for row in sections]
    assert sections[0, 0] < 1e-45
    chain = f"-delay(x | {texts[0]}) * 2 | {' | '.join(texts[1:])}"
    check({chain: -2 * signal.sosfilt(sections, np.r_[[[0]], x[1:]], axis=0)}, x, 1e-6)


def test_a_phase_made_from_time_stays_in_double_precision(monkeypatch):
    first = 2**33
    monkeypatch.setenv("MSDAG_FIRST_ITEM", str(first))
    x = noise(1000)
    t = (first + np.arange(1000))[:, None] / RATE
    phase, turns = 2 * np.pi * 1001 * t + x, 440 * t + x / 4
    cases = {
        "sin(2 * pi * 1001 * time(x) + x)": np.sin(phase),
        "exp(complex(0, 1) * (x + 2 * pi * 1001 * time(x)))": np.exp(1j * phase),
        "cos((time(x) + x / 1000) * [100.1, 200.2])": np.cos((t + x / 1000) * [100.1, 200.2]),
        "sin([x, x + 6000 * time(x)][1] | decimate(2))": np.sin(x + 6000 * t)[::2],
        "440 * time(x) + x / 4 - floor(440 * time(x) + x / 4)": turns % 1,
        "(440 * time(x) + x / 4) % 1": turns % 1,
    }
    check(cases, x)


def test_a_running_sum_is_a_phase_in_double_precision():
    x = np.full((20000, 1), 1001.5)
    turns = np.cumsum(x, 0) / 7
    check({"sin(2 * pi * iir(x, [1 / 7], [1, -1]))": np.sin(2 * np.pi * turns)}, x)


def test_a_wave_across_a_picture_is_as_exact_after_a_month():
    caps, frames = image_input(random_images(2, 3, 20))
    seconds = np.array([0, 2_600_000.25])
    buffers = [Buffer(f, round(s * SECOND)) for f, s in zip(frames, seconds, strict=True)]
    y = run("sin(xpos(in) / 4 + 5 * time(in)) | tensor", caps, buffers).out.array()
    assert_close(y[:, 0], np.sin(np.arange(20) / 4 + 5 * seconds[:, None]))


def test_a_signal_leaves_as_float_after_a_logarithm_that_is_not_undone():
    formats = {
        "db20(x) | ema(0.5)": "F32LE",
        "x + log2(2 + x)": "F32LE",
        "x * 10 ^ (-db20(x) / 40)": "S16LE",
        "exp(log(x))": "S16LE",
        "db20(x) > -40 ? x : 0": "S16LE",
        "x * log(2)": "S16LE",
    }
    outputs = run_many("in", list(formats), audio_caps("S16LE"), [np.full(9, 328, "<i2")])
    assert [output.fields["format"] for output in outputs] == list(formats.values())
    assert_close(outputs[0].array(), np.full((9, 1), 20 * np.log10(328 / 32768)))


@pytest.mark.parametrize(("channels", "format"), [(3, "ci16"), (7, "rf32")])
def test_packed_frames_are_the_samples_that_went_in(channels, format):
    data = np.random.default_rng(0).integers(-99, 99, 20 * channels * 2).astype("<i2")
    data = data if format == "ci16" else data[::2].astype("<f4")
    graph = f"unpack(in, '{format}', 8000, {channels}) | frames(5) | pack('{format}')"
    assert run(graph, None, [data]).out.data == data.tobytes()


def test_a_list_as_long_as_a_frame_lies_along_it():
    x, w = noise(600, 2), np.array([0.5, -1, 0.25])
    f = ref.frames(x, 3)
    cases = {
        f"frames(x, 3) * {as_text(w)}": f * w,
        f"complex({as_text(w)}, 1) + frames(x[0], 3)": f[:, :1] + w + 1j,
        "ema(frames(x, 3), [1, 1, 0.5])": np.dstack([f[..., :2], ref.ema(f[..., 2:], 0.5)]),
        "shift(frames(x, 3), [0, 8000, 0])": f
        * (-1 + 0j) ** (np.arange(200)[:, None, None] * [0, 1, 0]),
        # Channels come first where both fit.
        "frames(x, 2) * [1, 3]": ref.frames(x, 2) * [[1], [3]],
    }
    check(cases, x)
