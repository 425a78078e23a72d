# SPDX-License-Identifier: LGPL-2.1-or-later
"""`previous` over samples and frames of samples, against plain loops in double precision."""

import json

import numpy as np
import pytest
import signals as ref
from commands import launch, shell
from harness import ElementError, Flush, Set, assert_close, audio_caps, chunks, run
from scipy import ndimage, signal
from scipy.io import wavfile
from signal_runs import compare, evaluate, packed
from signals import RATE, recur


def check_graphs(cases, x, cuts=(None, 37)):
    """`cases` maps statements in `x` to their answer for `y`. All cuts must give equal bytes."""
    header = "kernel back(s) { return s(0) - s(2); }"
    header += "".join(f"\ndef f{i}(x) = {{ {body}; y }}" for i, body in enumerate(cases))
    calls = packed((f"f{i}(x)", y) for i, y in enumerate(cases.values()))
    results = [evaluate(calls, x, cut, header) for cut in cuts]
    compare(cases.items(), results[0])
    assert all(result == results[0] for result in results)


def delayed(x, start=0):
    return np.concatenate([np.full_like(x[:1], start), x[:-1]])


def test_recurrences_over_samples():
    x = ref.noise(1500, 3)
    two_names = recur(lambda s, v: np.array([v + 0.5 * s[1], np.tanh(s[0])]), x, np.zeros((2, 3)))
    count = np.arange(1.0, 1501)[:, None]
    check_graphs(
        {
            "y = max(abs(x), 0.99 * previous(y))": recur(
                lambda y, v: np.maximum(abs(v), 0.99 * y), x
            ),
            "y = previous(y, start=[1, 2, 3]) + 0.1 * (x - previous(y, [1, 2, 3]))": recur(
                lambda y, v: y + 0.1 * (v - y), x, np.array([1.0, 2, 3])
            ),
            "y = mix(y | previous(start=x), x, 0.1)": ref.ema(x, 0.1),
            "a = x + 0.5 * previous(b); b = tanh(previous(a)); y = a - b": (
                two_names[:, 0] - two_names[:, 1]
            ),
            "y = previous(later, 7); later = 2 * x": delayed(2 * x, 7),
            "y = x - previous(x)": x - delayed(x),
            "y = previous(y) + 1": count,
            "y = x + 0.7 * delay(previous(y), 99)": signal.lfilter(
                [1], np.r_[1, np.zeros(99), -0.7], x, axis=0
            ),
            "y = x + 0.9 * merge(previous(y)[2], previous(y)[0], 0)": recur(
                lambda y, v: v + 0.9 * np.array([y[2], y[0], 0]), x, np.zeros(3)
            ),
            "y = x - 0.3 * sum(previous(y), over='c')": recur(lambda y, v: v - 0.3 * np.sum(y), x),
            "y = lowpass(x, 5000, taps=31) + 0.5 * previous(y) + x": signal.lfilter(
                [1], [1, -0.5], ref.lowpass(x, 5000, 31) + x, axis=0
            ),
            "y = x + 0.5 * back(previous(y))": signal.lfilter([1], [1, -0.5, 0, 0.5], x, axis=0),
            "y = x + complex(0, 0.9) * previous(y)": signal.lfilter([1], [1, -0.9j], x, axis=0),
        },
        x,
        cuts=(None, 37, 1),
    )


def test_a_complex_cycle_on_many_channels():
    x = ref.noise(300, 70, is_complex=True)
    check_graphs(
        {
            "y = x + complex(0.6, 0.7) * conj(previous(y, 1))": recur(
                lambda y, v: v + (0.6 + 0.7j) * np.conj(y), x, 1
            ),
            "y = abs(x) + 0.5 * real(previous(y, complex(1, 2)))": recur(
                lambda y, v: abs(v) + 0.5 * y, x, 1
            ),
        },
        x,
    )


def test_cycles_over_frames_of_samples():
    x = ref.noise(64 * 12 + 5, 2)
    f = ref.frames(x, 64)
    check_graphs(
        {
            "y = max(abs(rfft(frames(x, 64))), 0.9 * previous(y))": recur(
                lambda y, v: np.maximum(v, 0.9 * y), abs(np.fft.rfft(f))
            ),
            "y = frames(x, 64) + 0.5 * (previous(y) - mean(previous(y)))": recur(
                lambda y, v: v + 0.5 * (y - y.mean(-1, keepdims=True)), f, np.zeros((2, 64))
            ),
        },
        x,
    )
    transformed = recur(lambda y, v: v + 0.1 * np.fft.fft(y), f, np.zeros((2, 64)))
    check_graphs({"y = frames(x, 64) + 0.1 * fft(previous(y))": transformed}, x, cuts=(None,))


def test_an_adaptive_filter_learns_its_taps():
    taps = np.array([0.5, -0.25, 0.125, 0.3, 0, 0, 0.1, -0.2])
    body = f"""f = frames(x, 8, 1)
        error = sum(f * {ref.as_text(taps)}) - sum(f * previous(y))
        y = previous(y) + 0.1 * error * f"""
    x = ref.noise(1000)
    learnt = recur(lambda w, f: w + 0.1 * np.sum(f * (taps - w)) * f, ref.frames(x, 8, 1))
    assert_close(learnt[-1, 0], taps)
    check_graphs({body: learnt}, x)


def test_a_cycle_whose_long_frames_mix():
    x = ref.noise(200 * 9, 3)
    graph = "y = frames(x, 200) + 0.5 * delay(fftshift(previous(y))) - 0.1 * amax(previous(y))"

    def step(state, f):
        y = f + 0.5 * np.fft.fftshift(state[1], -1) - 0.1 * state[0].max(-1, keepdims=True)
        return np.array([y, state[0]])

    check_graphs({graph: recur(step, ref.frames(x, 200), np.zeros((2, 3, 200)))[:, 0]}, x)


def test_a_state_equals_the_number_that_it_was_given():
    x = ref.noise(200)
    latched = recur(lambda was, v: np.where(abs(v) > 0.9, v > 0, was), x, np.zeros(1))
    check_graphs(
        {
            "y = previous(m) == 0.1; m = x > 0 ? 0.1 : 0.2": delayed(1.0 * (x > 0)),
            "y = 0.1 >= previous(m); m = 0.1 + (x > 0)": delayed(1.0 * (x <= 0), 1),
            "m = abs(x) > 0.9 ? (x > 0 ? 0.1 : 0.2) : previous(m); y = m == 0.1": latched,
            "y = previous(n) == 2^24 + 1; n = max(previous(n), 2^24) + 1": np.eye(200, 1, -1),
        },
        x,
    )


def test_a_cycle_over_padded_frames_of_any_length():
    x = ref.noise(5000, 2)
    padded = np.pad(x, [(2048, 2048 + 120), (0, 0)])
    smoothed = recur(
        lambda y, f: f + 0.5 * ndimage.uniform_filter1d(y, 5, mode="nearest"),
        ref.frames(padded, 4096, 512),
        np.zeros((2, 4096)),
    )
    check_graphs({"y = frames(x, 4096, 512, pad='zeros') + 0.5 * box(previous(y), 2)": smoothed}, x)

    with pytest.raises(ElementError, match=r"(?s)1:29: .*through 'y' must .* one by one.*\^"):
        run("y = stft(in, 256, 64) + fft(previous(y)); y", audio_caps(), [x.astype("<f4")])


def test_a_held_value_inside_a_cycle():
    x = ref.noise(103)
    held = np.repeat(x[:100].reshape(10, 10).mean(1), [10] * 9 + [13])[:, None]
    graph = "y = x + 0.5 * previous(y) + hold(mean(frames(x, 10)), x + previous(y))"
    check_graphs({graph: signal.lfilter([1], [1, -0.5], x + held, axis=0)}, x)


def test_a_start_that_ends_sooner_does_not_cut_the_tail():
    x = ref.noise(100)
    filtered = ref.fir(x, [0.5, 0.2, 0.1], mode="full")
    source = "f = fir(x, [0.5, 0.2, 0.1], mode='full')"
    cases = {
        f"{source}; y = f + 0.5 * previous(y, x)": recur(lambda y, v: v + y / 2, filtered, x[0]),
        f"{source}; y = previous(f, x)": delayed(filtered, x[0]),
    }
    check_graphs(cases, x)


def test_a_cycle_inside_a_def_inside_a_cycle():
    graph = """def smooth(x) = { y = mix(previous(y), x, 0.25); y }
        f = frames(in, 4)
        out = f - 0.5 * smooth(previous(out))"""
    x = ref.noise(400)

    def step(state, f):
        smooth = 0.75 * state[1] + 0.25 * state[0]
        return np.array([f - 0.5 * smooth, smooth])

    expected = recur(step, ref.frames(x, 4), np.zeros((2, 1, 4)))[:, 0]
    out = run(graph, audio_caps(), chunks(x.astype("<f4"), 30)).out
    assert_close(out.array().reshape(expected.shape), expected)


def test_a_phase_and_a_small_step_keep_their_digits():
    silence = np.zeros((400000, 1))
    t = np.arange(1.0, 400001)[:, None]
    check_graphs(
        {
            "phase = previous(phase) + 3 + x; y = cos(phase)": np.cos(3 * t),
            "phase = (previous(phase) + 3.1 + x) % (2 * pi); y = cos(phase)": np.cos(3.1 * t),
            "y = clamp(previous(y, 0.5) + 1e-8 + x)": 0.5 + 1e-8 * t,
        },
        silence,
        cuts=(None,),
    )


def test_the_state_refuses_what_is_not_finite():
    x = ref.noise(200, 2)
    x[[0, 50, 51], 0], x[120, 1] = np.nan, np.inf
    graph = "y = in + 0.5 * previous(y, in); out = previous(y)"
    result = run(graph, audio_caps(channels=2), chunks(x.astype("<f4"), 64))

    held = recur(lambda y, v: np.where(np.isfinite(v), v + 0.5 * y, y), x, np.nan_to_num(x[0]))
    assert_close(result.out.array(), delayed(held))
    assert result.stats["not-finite"] == 2 * 4
    assert len(result.warnings) == 1

    unstable = run("y = 2 * previous(y) + in; previous(y)", audio_caps(), [np.ones(300, "<f4")])
    assert np.isfinite(unstable.out.array()).all()


def test_a_param_reaches_the_cycle_and_a_flush_starts_it_again():
    ones = np.ones(3, "<f4")
    graph = "param step = 1; out = previous(out, 10) + step * in"
    steps = [ones, Set(params="step=2"), ones]
    assert list(run(graph, audio_caps(), steps).out.array().ravel()) == [11, 12, 13, 15, 17, 19]
    again = run(graph, audio_caps(), [ones, Flush(), ones]).out
    assert list(again.array().ravel()[-3:]) == [11, 12, 13]


def test_a_cycle_over_samples_is_one_kernel_with_one_state():
    graph = "y = previous(y) + 0.1 * (tanh(in) - previous(y)); y"
    plan = json.loads(shell(f"msdag plan '{graph}' --input F32LE:64:48000 --format json"))
    assert [kernel["name"] for kernel in plan["kernels"]].count("y: remember") == 1
    assert [array["kind"] for array in plan["arrays"]].count("state") == 1


def follow_peaks(size, decay, towards):
    return recur(lambda p, v: np.maximum(v, decay * p + (1 - decay) * towards * v), size)


def test_agc_and_limiter():
    loudness = np.repeat([0, 0.01, 3, 0.1], 2500)[:, None] * [1, 0.2]
    x = (loudness * ref.noise(10000, 2)).astype("<f4").astype(float)
    decay = np.exp(-1 / (0.005 * RATE))
    levelled = x * 0.5 / np.maximum(follow_peaks(abs(x), decay, 1), 0.5 / 1000)
    limited = x * 0.8 / np.maximum(follow_peaks(abs(x).max(1, keepdims=True), decay, 0), 0.8)
    check_graphs({"y = agc(x, release=0.005)": levelled, "y = limiter(x, 0.8, 0.005)": limited}, x)

    for start in (4000, 6500, 9500):
        assert_close(abs(levelled[start : start + 500]).max(0), [0.5, 0.5], 1e-3)
    assert abs(limited).max() == pytest.approx(0.8)
    assert_close(limited[9000:], x[9000:], 1e-12)


def test_the_limiter_is_exact_on_both_sides_of_its_level():
    x = (ref.noise(2000, 2) * np.repeat([0.9, 40], 1000)[:, None]).astype("<f4")
    x[1500] = np.nan, 1000
    out = run("limiter(in, 0.9)", audio_caps(channels=2), [x]).out.array()
    np.testing.assert_array_equal(out[:1000], x[:1000])
    assert np.nanmax(abs(out)) == np.float32(0.9)


def test_a_pll_runs_on_through_a_dropout_and_bad_samples():
    tone = np.exp(2j * np.pi * 5030 * np.arange(12000)[:, None] / RATE + 2j)
    x = tone.copy()
    x[8000:9000], x[[10000, 10500], 0] = 0, [np.nan, np.inf]
    [data] = evaluate(["pll(x, 5000, 100) | pack('cf32')"], x)
    assert_close(np.frombuffer(data, "<c8")[7000:], tone[7000:, 0], 1e-3)


def test_a_pll_follows_a_plain_loop_and_locks():
    angle = 2 * np.pi * np.arange(24000)[:, None] / RATE * [5030, 4950] + [1, -2]
    x = (0.1 * np.exp(1j * angle) + 0.01 * ref.noise(24000, 2, is_complex=True)).astype("<c8")
    w = 100 / RATE / (np.sqrt(0.5) / 2 + np.sqrt(2) / 8)

    def step(state, heard):
        error = np.angle(heard * np.exp(-1j * state[0]))
        speed = state[1] + w * w * error
        return np.array([state[0] + speed + np.sqrt(2) * w * error, speed])

    phase = delayed(recur(step, ref.shift(x, -5000), np.zeros((2, 2)))[:, 0])
    expected = ref.shift(np.exp(1j * phase), 5000)
    check_graphs({"y = pll(x, 5000, 100)": expected}, x.astype(complex), cuts=(1000,))

    [data] = evaluate(["pll(x, 5000, 100) | pack('cf32')"], x.real)
    for locked in (expected, np.frombuffer(data, "<c8").reshape(-1, 2)):
        assert abs(locked - np.exp(1j * angle))[8000:-200].max() < 0.03


def test_the_stereo_receiver_separates_left_and_right(tmp_path):
    t = np.arange(720000) / 2.4e6
    left, right, pilot = (2 * np.pi * hz * t for hz in (1000, 3000, 19002))
    left, right = np.sin(left), np.sin(right)
    multiplex = 0.45 * (left + right + (left - right) * np.sin(2 * pilot + 2))
    multiplex += 0.09 * np.sin(pilot + 1)
    station = 0.5 * np.exp(2j * np.pi * 75e3 * np.cumsum(multiplex) / 2.4e6)
    ref.to_cu8(station + 0.01 * ref.noise(len(t), is_complex=True).ravel()).tofile(
        tmp_path / "capture.cu8"
    )
    launch("stereo-fm.msdag", tmp_path)

    rate, sound = wavfile.read(tmp_path / "station.wav")
    assert (rate, sound.shape) == (48000, (14400, 2))
    tones = abs(np.fft.rfft(sound[9000:13800] / 32768, axis=0))[[100, 300]] / 2400
    assert tones[0, 0] == pytest.approx(0.81, abs=0.02)
    separation = 20 * np.log10([tones[0, 0] / tones[0, 1], tones[1, 1] / tones[1, 0]])
    assert separation.min() >= 35, separation
