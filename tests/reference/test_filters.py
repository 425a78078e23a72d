# SPDX-License-Identifier: LGPL-2.1-or-later
"""Filters and mixers against SciPy in double precision, however the stream is cut up."""

from fractions import Fraction

import numpy as np
import pytest
import signals as ref
from harness import SECOND, ElementError, Flush, Set, assert_close, audio_caps, chunks, run
from scipy import signal
from signal_runs import check, check_buffers, evaluate, run_many
from signals import RATE, as_text, noise


def random_taps(count):
    return noise(count, seed=count).ravel()


def fir_case(x, count, decimate):
    taps = random_taps(count)
    return {f"fir(x, {as_text(taps)}, {decimate})": ref.fir(x, taps, decimate)}


@pytest.mark.parametrize(
    ("channels", "is_complex", "shapes"),
    [
        (1, False, [(1, 1), (2, 7), (2500, 1), (700, 97)]),
        (1, True, [(101, 10), (1300, 17)]),
        (11, False, [(33, 1), (300, 3)]),
        (5, True, [(9, 2)]),
    ],
)
def test_fir_matches_convolution(channels, is_complex, shapes):
    x = noise(20011 // channels, channels, is_complex=is_complex)
    cases = {text: y for shape in shapes for text, y in fir_case(x, *shape).items()}
    check(cases, x, chunk=7001 // channels)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(40))
def test_random_filters_give_the_same_bits_for_any_batching(seed):
    rng = np.random.default_rng(seed)
    channels, count, decimate, chunk, batch = np.exp(rng.random(5) * [4.3, 9, 6, 8, 9]).astype(int)
    x = noise(30000, channels, seed, is_complex=seed % 2)
    up, down = Fraction(*map(int, rng.integers(2, 50, 2) * [2, 2] + [1, 0])).as_integer_ratio()
    cases = fir_case(x, count, decimate)
    cases[f"resample(shift(x, 1234.5), {up}, {down})"] = ref.resample(
        ref.shift(x, 1234.5), up, down
    )
    whole, cut = check(cases, x), check(cases, x, chunk=chunk, batch_size=batch)
    by_fft = count // decimate >= 768
    assert whole[1] == cut[1]
    assert whole[0] == cut[0] or by_fft
    check({"butter(x, 300, 3)": ref.butter(x, 300, 3)}, x, chunk=chunk, batch_size=batch)


@pytest.mark.parametrize("is_complex", [False, True])
def test_fir_takes_complex_taps(is_complex):
    x, taps = noise(999, 2, is_complex=is_complex), noise(13, is_complex=True).ravel()
    graph = f"fir(x, complex({as_text(taps.real)}, {as_text(taps.imag)}), decimate=2)"
    check({graph: ref.fir(x, taps, 2)}, x)


def test_fir_takes_more_taps_than_a_designed_filter_may_have(tmp_path):
    x, taps = noise(150000), random_taps(70001)
    np.save(tmp_path / "taps.npy", taps)
    check({f"fir(x, load('{tmp_path}/taps.npy'), 5)": ref.fir(x, taps, 5)}, x, batch_size=30000)


def test_filters_run_along_frames():
    x = noise(9000, 2)
    f = ref.frames(x, 37, 11)
    cases = {
        "frames(x, 37, 11) | fir([1, -2, 3, 0.5], 3)": ref.fir(f, [1, -2, 3, 0.5], 3),
        "frames(x, 37, 11) | resample(3, 2)": ref.resample(f, 3, 2),
        "frames(x, 37, 11) | ema(0.1)": ref.ema(f, 0.1),
    }
    check(cases, x, chunk=4001)


def test_designed_filters_are_firwin():
    impulse = np.eye(700, 1, -350)

    def response(count, edges, **kind):
        return ref.fir(impulse, signal.firwin(count, edges, fs=RATE, **kind), mode="same")

    cases = {
        "lowpass(x, 1000)": response(635, 1000),
        "lowpass(x, 19200)": response(33, 19200),
        "lowpass(x, 5000, taps=40, decimate=3)": response(40, 5000)[::3],
        "highpass(x, 4800)": response(133, 4800, pass_zero=False),
        "bandpass(x, 3000, 9000)": response(213, [3000, 9000], pass_zero=False),
        "bandpass(x, 9000, 9300)": response(529, [9000, 9300], pass_zero=False),
    }
    check(cases, impulse, tolerance=1e-7)


@pytest.mark.parametrize("is_complex", [False, True])
def test_resample_is_resample_poly(is_complex):
    x = noise(5003, 2, is_complex=is_complex)
    cases = {
        "resample(x, 44100, 48000)": ref.resample(x, 147, 160),
        "resample(x, 4, 1)": ref.resample(x, 4, 1),
        "resample(x, 2, 6)": ref.resample(x, 1, 3),
        "resample(x, 5, 5)": x,
    }
    check(cases, x, chunk=1001)


def test_taps_longer_than_a_batch_give_the_same_bits_in_any_buffers():
    x = noise(70001)
    cases = {
        "lowpass(x, 700, taps=1501, decimate=3)": ref.lowpass(x, 700, 1501, 3),
        "shift(x, 100.25) | resample(2, 3)": ref.resample(ref.shift(x, 100.25), 2, 3),
        "frames(x, 700, hop=333)": ref.frames(x, 700, 333),
    }
    whole = check(cases, x)
    for chunk, count in [(1, 1800), (7, 7000), (1001, len(x)), (65536, len(x))]:
        pieces = chunks(x[:count].astype("<f4"), chunk) + [x[count:].astype("<f4")]
        cut = check_buffers("in", cases, audio_caps(), pieces, batch_size=512)
        assert cut == whole, f"buffers of {chunk}"


def test_no_sample_is_lost_or_invented_at_the_end():
    graphs = [
        "fir(x, [1, 1, 1], 4)",
        "resample(x, 3, 7)",
        "frames(x, 5, 3)",
        "psd(x, 4, 4, average=3)",
    ]
    for count in [0, 1, 4, 5, 7, 8, 12, 13, 16, 29]:
        results = evaluate([f"{graph} | pack('rf32')" for graph in graphs], noise(count))
        items = [len(data) // 4 // size for data, size in zip(results, [1, 1, 5, 3], strict=True)]
        expected = [count / 4, count * 3 / 7, max(count - 4, 0) / 3, count // 4 / 3]
        assert items == np.ceil(expected).tolist(), f"{count} samples"


@pytest.mark.parametrize(
    ("count", "channels", "is_complex", "options"),
    [
        (1_200_007, 1, False, {"batch_size": 1_100_000}),
        (9001, 3, True, {"chunk": 997, "batch_size": 1000}),
        (2500, 131, False, {"chunk": 1700}),
    ],
)
def test_iir_is_lfilter(count, channels, is_complex, options):
    x = noise(count, channels, is_complex=is_complex)
    b, a = [0.4, -0.6, 0.2], [2, -3.9, 1.98]
    check({f"iir(x, {b}, {a})": signal.lfilter(b, a, x, axis=0)}, x, 1e-6, **options)


def test_iir_takes_first_order_filters_and_poles_on_the_circle():
    x = noise(30000)
    filters = [([1], [1, -1]), ([1, -1], [1, -0.995]), ([1], [1, 1.9999, 0.99995])]
    cases = {f"iir(x, {b}, {a})": signal.lfilter(b, a, x, axis=0) for b, a in filters}
    check(cases, x, 1e-6, chunk=9999)


def test_butter_is_scipys_even_far_below_the_rate():
    x = noise(400000) / 4 + 0.5
    x = x.astype("f4").astype(float)
    cases = {
        "butter(x, 3000, order=3)": ref.butter(x, 3000, 3),
        "butter(x, 0.5)": ref.butter(x, 0.5),
        "butter(x, 20, order=5, kind='high')": ref.butter(x, 20, 5, "high"),
    }
    check(cases, x, 1e-6, chunk=150001)


def test_ema_starts_at_the_first_sample_and_takes_any_alpha():
    x = noise(12345, 2)
    cases = {
        "ema(x, 1e-5)": ref.ema(x, 1e-5),
        "ema(x[0], [0.5, 1])": np.hstack([ref.ema(x[:, :1], 0.5), x[:, :1]]),
        "ema(x, abs(x[1]) / 8)": ref.smoothed(x, abs(x[:, 1]) / 8),
    }
    check(cases, x, 1e-6, chunk=5000, batch_size=5000)


def test_state_waits_for_an_operand_that_comes_later_also_unfused():
    x = noise(3000)
    ahead = ref.frames(x, 50, 1)[..., -1]
    turns = np.cumsum(np.r_[[[0]], 512 * ahead[:-1]], axis=0) / RATE
    late = "slice(frames(x, 50, 1), 49, 50, over='n')"
    cases = {
        f"shift(x, 512 * {late})": x[:-49] * np.exp(2j * np.pi * turns),
        f"ema(shift(x, 100), 0.25 + 0 * {late})": ref.ema(ref.shift(x[:-49], 100), 0.25),
    }
    check(cases, x, chunk=333, batch_size=200, fuse=False)


def test_a_flush_forgets_all_history():
    x = noise(3000).astype("<f4")
    graph = "in | shift(111) | fir([1, 2, 3]) | ema(0.01) | iir([1], [1, -0.9]) | pack('cf32')"
    y = ref.ema(ref.fir(ref.shift(x[1000:], 111), [1, 2, 3]), 0.01)
    out = run(graph, audio_caps(), [x[:1000], Flush(), x[1000:]]).out.array("<c8")
    assert_close(out[-2000:], signal.lfilter([1], [1, -0.9], y.ravel()))


@pytest.mark.parametrize("is_complex", [False, True])
def test_shift_and_fm_demod_follow_their_formulas(is_complex):
    x = noise(100003, is_complex=is_complex)
    hz = 5000 * x.real.astype("f4")
    turns = np.cumsum(np.r_[[[0]], hz[:-1]], axis=0, dtype=float) / RATE
    cases = {
        "shift(x, -1234.567)": ref.shift(x, -1234.567),
        "shift(x, [0, 24000, 70000.1])": ref.shift(x, [0, 24000, 70000.1]),
        "shift(x, 5000 * real(x))": x * np.exp(2j * np.pi * turns),
        "shift(1 + 0 * x, 5000 * real(x)) | fm_demod(5000)": np.r_[[[0]], x.real[:-1]],
    }
    whole = check(cases, x, 1e-6)
    if is_complex:
        assert whole == check(cases, x, 1e-6, chunk=777, batch_size=500)


def test_retuning_leaves_no_phase_jump():
    rng = np.random.default_rng(5)
    tunings, lengths = rng.uniform(-20000, 20000, 1000).round(3), rng.integers(1, 60, 1000)
    steps = []
    for hz, length in zip(tunings, lengths, strict=True):
        steps += [Set(params=f"tune={hz}"), np.ones(length, "<f4")]
    out = run("param tune = 0; shift(in, tune) | pack('cf32')", audio_caps(), steps).out
    turns = np.cumsum(np.r_[0, np.repeat(tunings, lengths)[:-1]]) / RATE
    assert_close(out.array("<c8"), np.exp(2j * np.pi * turns), 1e-6)


@pytest.mark.parametrize("first", [2**32 - 2000, 2**40 - 2000])
def test_a_long_stream_keeps_its_phase_and_its_time(first, monkeypatch):
    monkeypatch.setenv("MSDAG_FIRST_ITEM", str(first))
    rate, hz, x = 2400000, 987654.321, noise(5000, is_complex=True)
    graphs = [f"shift(x, {hz})", "lowpass(x, 1e5, taps=31, mode='causal') | pack('cf32')"]
    pieces = chunks(x.astype("<c8"), 999)
    shifted, filtered = run_many(f"unpack(in, 'cf32', {rate})", graphs, None, pieces)

    turns = [float(Fraction(hz) * (first + t) / rate % 1) for t in range(len(x))]
    error = np.angle(
        shifted.array().view("<c8")[:, 0] / x[:, 0] / np.exp(2j * np.pi * np.array(turns))
    )
    assert np.abs(error).max() < 1e-5
    assert_close(filtered.array("<c8"), ref.fir(x, signal.firwin(31, 1e5, fs=rate)).ravel())
    for i, buffer in enumerate(shifted.buffers):
        assert abs(Fraction(buffer.pts * rate, SECOND) - (first + 999 * i)) < 1


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("lowpass(in, 24000)", "Nyquist frequency, which is 24000 Hz.*lower it"),
        ("in | decimate(4) | butter(7000)", "6000 Hz at 12000 samples"),
        ("highpass(in, 0)", "above 0"),
        ("lowpass(in, 5)", "126721 taps.*butter"),
        ("lowpass(in, 5, taps=65537)", "65537 taps.*butter"),
        ("highpass(in, 1000, taps=100)", "odd number of taps.*use 101"),
        ("bandpass(in, 3000, 300)", "lower edge first"),
        ("bandpass(in, -3000, -300)", "real signal has no negative"),
        ("bandpass(shift(in, 1), -25000, 0)", "from -24000 to 24000"),
        ("fir(in, [1, 1], mode='valid')", "'causal', 'same', 'full'"),
        ("resample(in, 1, 2, taps=101)", "not a count"),
        ("iir(in, [1], [1, -1], start='steady')", "no steady state"),
        ("fm_demod(in, 5000)", "needs a complex signal.*iq"),
        ("fir(in, in)", "one list of numbers"),
        ("fir(in, [[[1, 2], [3, 4]]])", "one list of numbers"),
        ("resample(in, 100003, 48000)", "100003 / 48000.*in steps"),
        ("resample(in, 1, 7)", "6857.14.*resample.*pack"),
        ("iir(in, [1], [1, -1.25])", "unstable, with a pole at radius 1.25"),
        ("iir(in, [1], [1, 0, 4])", "unstable, with a pole at radius 2"),
        ("iir(in, [1], [1, 0.1, 0.1, 0.1])", "second order.*tf2sos"),
        ("iir(in, [1], [0, 1])", "must not be 0"),
        ("butter(in, 100, kind='band')", "low.*high"),
        ("shift(in, complex(1, 1))", "hz must be real"),
        ("shift(in, decimate(in, 2))", "48000.*24000"),
        ("in + lowpass(in, 1000, decimate=2)", "48000.*24000"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(graph, audio_caps(), [bytes(12)])
