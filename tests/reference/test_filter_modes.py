# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where a filter's output lies in time, where it ends, and what the default designs let through."""

import numpy as np
import pytest
import signals as ref
from harness import SECOND, Set, assert_close, audio_caps, chunks, run, run_signal, usually
from scipy import signal
from signal_runs import check, evaluate
from signals import RATE, as_text, noise


def resampled(x, taps, up, down, mode):
    stuffed = np.zeros((len(x) * up, *x.shape[1:]), x.dtype)
    stuffed[::up] = up * x
    if mode == "full":
        return signal.upfirdn(up * taps, x, up, down, axis=0)
    return ref.fir(stuffed, taps, down, mode)


@pytest.mark.parametrize(("count", "channels"), usually([(1500, 2), (3, 2), (1, 1)], [(1500, 2)]))
def test_modes_keep_their_part_of_the_full_convolution(count, channels):
    x, short, long = noise(count, channels), noise(4, seed=1).ravel(), noise(401, seed=2).ravel()
    cases = {}
    for mode in ["same", "full"]:
        cases[f"fir(x, {as_text(short)}, mode='{mode}')"] = ref.fir(x, short, 1, mode)
        cases[f"fir(x, {as_text(long)}, 37, '{mode}')"] = ref.fir(x, long, 37, mode)
    for mode in ["causal", "same", "full"]:
        text = f"resample(x, 14, 6, {as_text(long[1:])}, '{mode}')"
        cases[text] = resampled(x, long[1:], 7, 3, mode)
    assert check(cases, x) == check(cases, x, chunk=77, batch_size=50)


def test_tails_pass_through_later_stages_and_outlast_what_they_are_added_to():
    x, taps = noise(300), noise(90, seed=1).ravel()
    wet, text = ref.fir(x, taps, mode="full"), f"fir(x, {as_text(taps)}, mode='full')"

    def extended(short):
        return np.pad(short, ((0, 89), (0, 0)))

    dry = extended(x)
    cases = {
        f"{text} | lowpass(3000, 31) | frames(8)": ref.frames(ref.lowpass(wet, 3000, 31), 8),
        f"{text} | fir([1, 1], mode='full') | ema(0.5)": ref.ema(
            ref.fir(wet, [1, 1], 1, "full"), 0.5
        ),
        f"x + {text}": dry + wet,
        f"0.5 * {text} - lowpass(x, 3000, 31) + 1": wet / 2
        - extended(ref.lowpass(x, 3000, 31))
        + 1,
        f"merge(x, {text})": np.hstack([dry, wet]),
        f"decimate(x, 4) + decimate({text}, 4)": (dry + wet)[::4],
        f"x * {text}": x * wet[:300],
    }
    check(cases, x, chunk=7, batch_size=16)
    assert evaluate([text], x[:0]) == [b""]


@pytest.mark.parametrize("graph", ["highpass(in, 100)", "resample(in, 44100, rate(in))"])
def test_clicks_keep_their_time_and_their_height_to_the_end(graph):
    x = np.zeros(9600)
    x[[160, 9440]] = 1
    out = run_signal(graph, x, chunk=480)
    y, rate = out.array().ravel(), out.fields["rate"]
    assert len(y) == rate // 5
    clicks = np.sort(np.argsort(y)[-2:])
    assert (clicks * RATE == np.array([160, 9440]) * rate).all()
    assert y[clicks[0]] == pytest.approx(y[clicks[1]], rel=1e-6)
    starts = np.cumsum([0] + [len(buffer.data) // 4 for buffer in out.buffers[:-1]])
    assert np.abs([buffer.pts for buffer in out.buffers] - starts * SECOND / rate).max() <= 1


@pytest.mark.parametrize(
    ("up", "down"), usually([(1, 3), (2, 1), (147, 160), (160, 441), (1, 50)], [(1, 3), (147, 160)])
)
def test_resample_is_flat_and_lets_nothing_fold_back(up, down):
    """Impulses at every phase of the input give all taps of the filter at the raised rate."""
    larger = max(up, down)
    gap = down * (140 * larger // (up * down) + 1) + 1
    places = gap * np.arange(1, down + 1)
    x = np.zeros(places[-1] + gap)
    x[places] = 1
    y = run_signal(f"resample(in, {up}, {down}) | pack('rf32')", x).array("<f4")
    taps = np.zeros(gap * up)
    for place in places:
        lag = np.arange(len(y)) * down - place * up + len(taps) // 2
        near = (lag >= 0) & (lag < len(taps))
        taps[lag[near]] = y[near] / up

    gain = np.abs(np.fft.rfft(taps, 1 << 19))
    nyquists = np.linspace(0, larger, len(gain))
    assert np.abs(gain[nyquists <= 0.9] - 1).max() < 1e-4
    assert 20 * np.log10(gain[nyquists >= 1].max()) < -90


def test_a_band_of_a_complex_signal_has_one_side():
    hz = np.array([-23000, -5000, -1500, 0, 1500, 5000, 23000])
    tones = ref.shift(np.ones((4000, 1)), hz)
    bands = [(500, 3000), (-3000, -500), (-3000, 9000), (-RATE / 2, -3000), (4900, 5100)]
    texts = [f"bandpass(x, {low}, {high}) | pack('cf32')" for low, high in bands]
    for (low, high), data in zip(bands, evaluate(texts, tones), strict=True):
        middle = np.frombuffer(data, "<c8").reshape(tones.shape)[1000:3000]
        assert_close(middle, tones[1000:3000] * ((low < hz) & (hz < high)), 0.01)


def test_a_new_graph_loses_no_sample_that_the_old_one_was_waiting_with():
    x = noise(6000).astype("<f4")
    steps = [*chunks(x[:3000], 500), Set(dag="lowpass(in, 2000)"), *chunks(x[3000:], 500)]
    assert len(run("lowpass(in, 1000)", audio_caps(), steps).out.array()) == len(x)
