# SPDX-License-Identifier: LGPL-2.1-or-later
"""WAV files as tables, a row of taps for each channel, and responses at another rate."""

import wave

import numpy as np
import pytest
import signals as ref
from commands import launch
from harness import PIPELINES, ElementError, assert_close, run_signal, usually
from scipy.io import wavfile
from signal_runs import check
from signals import RATE, noise


def by_rows(x, rows, decimate=1, mode="causal"):
    channels = [x[:, i % x.shape[1]] for i in range(len(rows))]
    return np.stack(
        [ref.fir(*pair, decimate, mode) for pair in zip(channels, rows, strict=True)], 1
    )


def test_each_kind_of_sample_has_its_full_scale_at_1(tmp_path):
    levels = np.array([-128, 127, 3, 0, -50])
    wavfile.write(tmp_path / "u8", RATE, (levels + 128).astype("u1"))
    wavfile.write(tmp_path / "s16", RATE, (levels << 8).astype("i2"))
    wavfile.write(tmp_path / "s32", RATE, (levels << 24).astype("i4"))
    wavfile.write(tmp_path / "f32", RATE, (levels / 32).astype("f4"))
    with wave.open(str(tmp_path / "s24"), "wb") as file:
        file.setparams((1, 3, 8000, 0, "NONE", ""))
        file.writeframes(b"".join(bytes([0, 0, level % 256]) for level in levels))

    scales = {"u8": 128, "s16": 128, "s24": 128, "s32": 128, "f32": 32}
    cases = {f"x * load('{tmp_path}/{name}')": levels[None] / top for name, top in scales.items()}
    check(cases, np.ones((1, 1)), 0)


SIZES = [
    (2, 2, 31, 1, "same", 333),
    (1, 2, 5000, 1, "full", 1500),
    (2, 2, 5000, 3, "causal", None),
    (1, 3, 100, 7, "full", 50),
    (11, 11, 700, 1, "causal", 999),
    (5, 5, 300, 40, "same", None),
]


@pytest.mark.parametrize(
    ("channels", "rows", "count", "decimate", "mode", "chunk"), usually(SIZES, SIZES[:2])
)
def test_each_channel_has_its_row(channels, rows, count, decimate, mode, chunk, tmp_path):
    x, taps = noise(9000, channels), noise(count, rows, seed=1)
    wavfile.write(tmp_path / "h.wav", RATE, taps.astype("f4"))
    text = f"fir(x, load('{tmp_path}/h.wav'), {decimate}, '{mode}')"
    check({text: by_rows(x, taps.T, decimate, mode)}, x, chunk=chunk)


def test_rows_may_be_complex_or_params_and_filter_frames(tmp_path):
    x, taps = noise(3000, 2), noise(1000, 2, 1, is_complex=True).T
    np.save(tmp_path / "h.npy", taps)
    frames = ref.frames(x, 3)
    expected = [ref.fir(frames[:, 0], [1, 2]), ref.fir(frames[:, 1], [0.5, -1])]
    cases = {
        "fir(frames(x, 3), [[1, 2], [p, -1]])": np.stack(expected, 1),
        f"fir(x, load('{tmp_path}/h.npy'))": by_rows(x, taps),
    }
    check(cases, x, header="param p = 0.5")


def test_a_bad_sample_in_a_long_filter_is_summed_with_its_own_row(tmp_path):
    x, taps = noise(3000, 2), noise(800, 2, seed=1)
    wavfile.write(tmp_path / "h.wav", RATE, taps.astype("f4"))
    expected = by_rows(x, taps.T)
    x[1000, 1], expected[1000:1800, 1] = np.nan, np.nan
    check({f"fir(x, load('{tmp_path}/h.wav'))": expected}, x)


def tones(seconds):
    """A smooth burst with nothing above 6 kHz, at any time."""
    window = np.exp(-(((seconds - 0.04) / 0.006) ** 2))
    return window * (np.sin(2 * np.pi * 300 * seconds) + np.cos(2 * np.pi * 5500 * seconds))


def echoes(count, taps, rate, early=0):
    """The burst through taps at `rate`, with each echo worked out at its exact time."""
    delays = (np.arange(len(taps)) - early) / rate
    return tones(np.arange(count)[:, None] / RATE - delays) @ taps


@pytest.mark.parametrize("rate", usually([16000, 44100, 96000], [44100]))
def test_a_response_at_another_rate_keeps_its_times_and_its_level(rate, tmp_path):
    taps = 0.1 * noise(800, 2)
    taps[0] = 1
    wavfile.write(tmp_path / "h.wav", rate, taps.astype("f4"))
    x, h = tones(np.arange(4000) / RATE)[:, None], f"load('{tmp_path}/h.wav')"
    cases = {
        f"fir(x, {h})": echoes(4000, taps, rate),
        f"fir(x, [2 * {h}[1], -{h}[0]], mode='same')": echoes(4000, taps, rate, 399)[:, ::-1]
        * [2, -1],
        f"fir(x, load('{tmp_path}/h.wav', rate=rate(x)))": by_rows(x, taps.T),
    }
    check(cases, x, 1e-4, chunk=700)


@pytest.mark.parametrize(("rate", "channels"), usually([(48000, 2), (44100, 1)], [(48000, 2)]))
def test_the_reverb_plays_out_its_tail(rate, channels, tmp_path):
    x = 0.3 * tones(np.arange(4000) / rate)[:, None] * [1, -0.5][:channels]
    wavfile.write(tmp_path / "dry.wav", rate, x.astype("f4"))
    (tmp_path / "room.wav").symlink_to(PIPELINES / "room.wav")
    launch("reverb.msdag", tmp_path)

    room = wavfile.read(PIPELINES / "room.wav")[1] / 32768
    wet = by_rows(
        0.3 * tones(np.arange(4400) / RATE)[:, None] * [1, -0.5][:channels], room.T, 1, "full"
    )
    expected = 0.3 * (wet if rate == RATE else ref.resample(wet, 147, 160))
    expected[:4000] += 0.7 * x
    actual_rate, actual = wavfile.read(tmp_path / "wet.wav")
    length = 4000 + len(room) * rate // RATE - 1
    assert actual_rate == rate
    assert length <= len(actual) <= length + (0 if rate == RATE else 61)
    assert_close(actual[: length - 100], expected[: length - 100], 1e-4)


@pytest.mark.parametrize("columns", [1, 2])
def test_a_response_in_columns_is_not_taken_for_many_channels(columns, tmp_path):
    np.save(tmp_path / "h.npy", noise(31, columns))
    with pytest.raises(ElementError, match=rf"(?s)31 rows of {columns}.*transposed.*\^"):
        run_signal(f"fir(in, load('{tmp_path}/h.npy'))", noise(1))


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("fir(in, [[1, 2, 3], [3, 4, 5]])", "2 rows of 3.*3 channels.*transposed"),
        ("fir(in, load('@/stereo.wav'))", r"2 rows of 10.*3 channels.*taps\[0\]"),
        ("param p = 1; fir(in, p * load('@/slow.wav'))", "8000 Hz.*48000 Hz.*gain to the result"),
        ("fir(in, load('@/slow.wav') + load('@/stereo.wav')[0])", "different rates"),
        ("fir(in, load('@/slow.wav', rate=0.01))", "taps are past the limit"),
        ("fir(in, load('@/empty.wav'))", "empty.wav: this WAV file has no samples"),
        ("fir(in, load('@/broken.wav'))", "broken.wav: this WAV file cannot be read"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words, tmp_path):
    wavfile.write(tmp_path / "stereo.wav", RATE, np.ones((10, 2), "i2"))
    wavfile.write(tmp_path / "slow.wav", 8000, np.ones(10, "i2"))
    wavfile.write(tmp_path / "empty.wav", RATE, np.ones(0, "i2"))
    (tmp_path / "broken.wav").write_bytes((tmp_path / "slow.wav").read_bytes()[:30])
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run_signal(graph.replace("@", str(tmp_path)), noise(1, 3))
