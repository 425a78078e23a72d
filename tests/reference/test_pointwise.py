# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arithmetic element by element, on streams, params and constants, against NumPy."""

import numpy as np
import pytest
from harness import (
    ElementError,
    Set,
    assert_close,
    audio_caps,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)
from mistakes import assert_refused


def power(a, b):
    return np.where((a < 0) & (b != np.floor(b)), 0, np.sign(a) ** np.floor(b) * np.abs(a) ** b)


REAL = {
    "a + b": lambda a, b: a + b,
    "a - b": lambda a, b: a - b,
    "a * b": lambda a, b: a * b,
    "a / b": lambda a, b: a / b,
    "a % b": np.fmod,
    "a ^ b": power,
    "pow(a, round(b))": lambda a, b: a ** np.trunc(b + np.copysign(0.5, b)),
    "a ^ 2": lambda a, b: a**2,
    "a ^ -3": lambda a, b: a**-3,
    "a ^ 0": lambda a, b: a**0,
    "a ^ 0.5": lambda a, b: np.sqrt(np.maximum(a, 0)),
    "a ^ 2.2": lambda a, b: np.maximum(a, 0) ** 2.2,
    "a < b": np.less,
    "a <= b": np.less_equal,
    "a > b": np.greater,
    "a >= b": np.greater_equal,
    "a == b": np.equal,
    "a != b": np.not_equal,
    "floor(a) && floor(b)": lambda a, b: np.logical_and(np.floor(a), np.floor(b)),
    "floor(a) || floor(b)": lambda a, b: np.logical_or(np.floor(a), np.floor(b)),
    "-a": lambda a, b: -a,
    "!floor(a)": lambda a, b: np.floor(a) == 0,
    "a > 0 ? a : b": lambda a, b: np.where(a > 0, a, b),
    "abs(a)": lambda a, b: np.abs(a),
    "sqrt(abs(a))": lambda a, b: np.sqrt(np.abs(a)),
    "exp(a)": lambda a, b: np.exp(a),
    "log(abs(a))": lambda a, b: np.log(np.abs(a)),
    "log2(abs(a))": lambda a, b: np.log2(np.abs(a)),
    "log10(abs(a))": lambda a, b: np.log10(np.abs(a)),
    "sin(a)": lambda a, b: np.sin(a),
    "cos(a)": lambda a, b: np.cos(a),
    "tan(a)": lambda a, b: np.tan(a),
    "tanh(a)": lambda a, b: np.tanh(a),
    "ceil(a)": lambda a, b: np.ceil(a),
    "sign(floor(a))": lambda a, b: np.sign(np.floor(a)),
    "atan2(a, b)": np.arctan2,
    "hypot(a, b)": np.hypot,
    "min(a, b)": np.fmin,
    "max(a, b)": np.fmax,
    "clamp(a)": lambda a, b: np.clip(a, 0, 1),
    "clamp(a, -abs(b), 2)": lambda a, b: np.clip(a, -np.abs(b), 2),
    "mix(a, 3, b)": lambda a, b: a + (3 - a) * b,
    "threshold(a, b)": np.greater,
    "db10(a)": lambda a, b: 10 * np.log10(np.maximum(a, 1e-30)),
    "db20(a)": lambda a, b: 20 * np.log10(np.abs(a)),
    "real(a) + imag(b) + conj(b)": lambda a, b: a + b,
    "arg(a)": lambda a, b: np.angle(a),
    "power(a)": lambda a, b: a**2,
}

COMPLEX = {
    "a + b": lambda a, b: a + b,
    "a - 1": lambda a, b: a - 1,
    "real(b) - a": lambda a, b: b.real - a,
    "-a": lambda a, b: -a,
    "a * b": lambda a, b: a * b,
    "2 * a * imag(b)": lambda a, b: 2 * a * b.imag,
    "a / b": lambda a, b: a / b,
    "(a * 1e-25) / (b * 1e-25)": lambda a, b: a / b,
    "1 / a": lambda a, b: 1 / a,
    "a / 4": lambda a, b: a / 4,
    "a ^ 3": lambda a, b: a**3,
    "a ^ -2": lambda a, b: a**-2,
    "a ^ 0.3": lambda a, b: a**0.3,
    "a ^ (b / 4)": lambda a, b: a ** (b / 4),
    "exp(a)": lambda a, b: np.exp(a),
    "log(a)": lambda a, b: np.log(a),
    "sqrt(a)": lambda a, b: np.sqrt(a),
    "conj(a)": lambda a, b: np.conj(a),
    "abs(a)": lambda a, b: np.abs(a),
    "arg(a)": lambda a, b: np.angle(a),
    "power(a)": lambda a, b: np.abs(a) ** 2,
    "db20(a)": lambda a, b: 20 * np.log10(np.abs(a)),
    "complex(imag(a), 2)": lambda a, b: a.imag + 2j,
    "a * complex(0, 1)": lambda a, b: a * 1j,
    "real(a) > 0 ? b : 7": lambda a, b: np.where(a.real > 0, b, 7),
}


def merged(expressions):
    return f"merge({', '.join(expressions)})"


def check_columns(cases, actual, a, b, tolerance):
    for column, (text, reference) in enumerate(cases.items()):
        expected = reference(np.asarray(a), np.asarray(b)) + np.zeros(len(actual))
        np.testing.assert_allclose(actual[:, column], expected, tolerance, tolerance, err_msg=text)


def test_real_functions_of_a_signal():
    samples = np.random.default_rng(1).uniform(-3, 3, (501, 2)).astype(np.float32)
    samples[:6] = [[1.5, 1.5], [-2, 2], [-2, 0.5], [2, -2.5], [-1.5, -3], [0.25, 2.5]]
    actual = run_signal(f"a = in[0]; b = in[1]; {merged(REAL)}", samples, chunk=77).array()
    check_columns(REAL, actual, *samples.astype(float).T, 3e-6)


@pytest.mark.parametrize("declaration", ["", "param "])
def test_constants_and_params_mean_the_same_in_double_precision(declaration):
    graph = f"""{declaration}a = -1.7; {declaration}b = 2.5
        report all = {merged(REAL)} when mean(in) >= 0"""
    (report,) = run(graph, *image_input(random_images(1, 2, 2))).reports
    check_columns(REAL, np.array([report["value"]]), -1.7, 2.5, 1e-14)


def test_a_changed_param_is_folded_again():
    ones = np.ones(4, np.float32)
    graph = "param g = 2; in * (g ^ 2 + 1) * [1, -g]"
    actual = run(graph, audio_caps(), [ones, Set(params="g=3"), ones]).out.array()
    np.testing.assert_array_equal(actual, [[5, -10]] * 4 + [[10, -30]] * 4)


def test_complex_functions():
    samples = np.random.default_rng(2).uniform(-2, 2, (333, 4)).astype(np.float32)
    graph = f"a = complex(in[0], in[1]); b = complex(in[2], in[3]); {merged(COMPLEX)}"
    actual = run_signal(graph, samples, chunk=100).array().view(np.complex64)
    check_columns(COMPLEX, actual, *samples.view(np.complex64).astype(complex).T, 1e-5)


def test_zeros_nans_and_extreme_sizes():
    nan, inf = np.nan, np.inf
    pairs = [[0, 0], [-0.0, -0.0], [nan, 1], [1, nan], [3e30, 4e30], [3e-30, 4e-30], [inf, 1]]
    a, b = np.float32(pairs).astype(float).T
    graph = "a = in[0]; b = in[1]; [min(a, b), max(a, b), hypot(a, b), arg(complex(a, b)), sign(a)]"
    angle = np.where((a == 0) & (b == 0), 0, np.arctan2(b, a))
    expected = np.stack([np.fmin(a, b), np.fmax(a, b), np.hypot(a, b), angle, np.sign(a)], axis=1)
    np.testing.assert_allclose(run_signal(graph, pairs).array(), expected, rtol=1e-6)


def test_a_constant_is_rounded_to_float_before_it_meets_an_array():
    np.testing.assert_array_equal(run_signal("[in == 0.1, in > 0.1]", [0.1]).array(), [[1, 0]])


def test_time_keeps_double_precision_through_arithmetic():
    graph = "turn = exp(complex(0, 2 * pi * [1000.1, 77.7] * (time(in) + 1e5))); in * turn"
    actual = run_signal(graph, np.ones(300), rate=8000, chunk=64).array().view(np.complex64)
    seconds = np.arange(300)[:, None] / 8000 + 1e5
    assert_close(actual, np.exp(2j * np.pi * np.array([1000.1, 77.7]) * seconds), 1e-6)


def test_lists_fold_and_operands_stretch_by_axis():
    images = random_images(2, 2, 3, 3)
    graph = """taps = [1, 2, 1]
        in * (taps / sum(taps)) + [[1, 2, 3], [4, 5, 6]] * 2 - in.g * (2 ^ taps)[1]"""
    plane = np.arange(1, 7).reshape(2, 3, 1)
    expected = images * [0.25, 0.5, 0.25] + plane * 2 - images[..., 1:2] * 4
    assert_close(run_images(graph, images), expected, 1e-6)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_picking_and_joining_channels(channels):
    images = random_images(2, 5, 7, channels)
    colours = images[..., :3]
    r, g, b = np.moveaxis(np.broadcast_to(colours, (2, 5, 7, 3)), -1, 0)
    alpha = images[..., 3] if channels == 4 else np.ones_like(r)
    expected = np.concatenate([np.stack([b, g, r, alpha, b, 0 * r + 0.5], -1), colours], -1)
    assert_close(run_images("merge([in.b, in.g, in.r], in.a, in[-1], 0.5, in)", images), expected)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("in * [1, 2]", ["y=5 x=7 c=3", "c=2"]),
        ("merge(in, crop(in, 0, 0, 4, 4))", ["y=5 x=7 c=3", "y=4 x=4 c=3"]),
        ("in + decimate(in, 2)", ["30", "15"]),
        ("in[3]", ["no channel 3", "has 3"]),
        ("mean(in).a", ["no alpha", "in.a"]),
        ("[in, 1]", ["3 channels", "merge"]),
        ("sin(complex(in, 1))", ["'sin'", "complex", "abs"]),
        ("complex(in, 1) > 0", ["'>'", "complex"]),
        ("complex(in, 1) ? 1 : 0", ["real condition"]),
        ("complex(1, complex(in, 1))", ["must be real"]),
        ("slice(in, 1, 9, over='x')", ["y=5 x=7 c=3", "0 to 7"]),
        ("slice(in, 0, 1, over='yx')", ["one axis"]),
        ("sum(in, over='n')", ["no axis n"]),
        ("sum(in, over='t')", ["y, x, c and n"]),
        ("amax(complex(in, 1))", ["'amax'", "complex"]),
        ("matrix(in, [[1, 2], [3, 4]])", ["2 rows of 2", "y=5 x=7 c=3"]),
        ("lut(in, [[0, 0], [1, 1]])", ["2 rows of 2", "y=5 x=7 c=3"]),
        ("lut(in, [1])", ["two entries"]),
        ("colormap(in)", ["one channel", "luma"]),
        ("colormap(in.r, 'hot')", ["heat"]),
        ("histogram(in, lo=1, hi=1)", ["above lo"]),
        ("histogram(in, 1000, 1e6, 1e6 + 1)", ["narrower"]),
        ("ema(in, 2)", ["alpha"]),
        ("average(in, 0)", ["k"]),
        ("tensor(in, 'f64')", ["f32"]),
        ("in * load('no such file.csv')", ["no such file.csv", "No such file"]),
        ("report r = mean(in) when mean(in) > 0", ["one number", "c=3", "amax"]),
        ("report r = mean(in) when mean(decimate(in.r, 2))", ["another rate", "decimate"]),
        ("report r = resize(in, 300, 300)", ["65536", "y=300 x=300 c=3"]),
    ],
)
def test_a_mistake_gets_a_caret_and_its_cause(graph, words):
    assert_refused(graph, ["^", *words], *image_input(random_images(1, 5, 7, 3)))


@pytest.mark.parametrize("graph", ["rms(in)", "histogram(in)", "report level = abs(in)"])
def test_raw_samples_are_told_to_use_frames(graph):
    with pytest.raises(ElementError, match="frames"):
        run_signal(graph, np.zeros(8))


def test_a_threshold_on_a_magnitude_agrees_with_the_magnitude_to_the_last_bit():
    limit = np.float32(0.235)
    angle = np.random.default_rng(0).uniform(0, 7, 4000)
    x = (limit * np.stack([np.cos(angle), np.sin(angle)], 1)).astype("<f4")
    x[:5] = [[np.nan, 0], [np.inf, 1], [3e38, 3e38], [1e-30, 1e-30], [0, 0]]
    with np.errstate(over="ignore"):
        size = np.sqrt(x[:, 0] * x[:, 0] + x[:, 1] * x[:, 1])
    assert (size == limit).any() and (size < limit).sum() > 9 and (size > limit).sum() > 9

    graph = """h = hypot(in[0], in[1]); a = abs(complex(in[0], in[1]))
               merge(h < 0.235, h <= 0.235, a > 0.235, a >= 0.235)"""
    expected = np.stack([size < limit, size <= limit, size > limit, size >= limit], 1)
    np.testing.assert_array_equal(run_signal(graph, x).array(), expected)
