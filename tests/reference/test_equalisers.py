# SPDX-License-Identifier: LGPL-2.1-or-later
"""biquad, tables of sections, and recursive filters whose settings are params."""

import numpy as np
import pytest
import signals as ref
from harness import ElementError, Flush, Set, assert_close, audio_caps, chunks, run, usually
from scipy import signal
from signals import RATE, noise

RAMP = 960


def section(kind, hz, q=0.5**0.5, gain=0):
    """The bilinear transform of the equaliser's analogue section."""
    a = 10 ** (gain / 40)
    middle = a**0.5 / q
    top, bottom = {
        "lowpass": ([1], [1, 1 / q, 1]),
        "highpass": ([1, 0, 0], [1, 1 / q, 1]),
        "bandpass": ([1 / q, 0], [1, 1 / q, 1]),
        "notch": ([1, 0, 1], [1, 1 / q, 1]),
        "allpass": ([1, -1 / q, 1], [1, 1 / q, 1]),
        "peak": ([1, a / q, 1], [1, 1 / (a * q), 1]),
        "lowshelf": ([a, a * middle, a * a], [a, middle, 1]),
        "highshelf": ([a * a, a * middle, a], [1, middle, a]),
    }[kind]
    return signal.bilinear(top, bottom, 0.5 / np.tan(np.pi * hz / RATE))


def filtered(x, *design):
    return signal.lfilter(*section(*design), x, axis=0)


def play(defaults, expressions, steps, channels=1, **options):
    """Each expression of `in` and the params as (samples, channels), and the element's Result."""
    lines = [f"param {name} = {float(value)!r}" for name, value in defaults.items()]
    graph = "\n".join([*lines, f"merge({', '.join(expressions)})"])
    steps = [step.astype("<f4") if isinstance(step, np.ndarray) else step for step in steps]
    result = run(graph, audio_caps(channels=channels), steps, **options)
    return np.split(result.out.array().astype(float), len(expressions), axis=1), result


def compare(params, cases, x, chunk=None, **options):
    results, result = play(params, list(cases), chunks(x, chunk), x.shape[1], **options)
    assert not result.warnings
    for actual, expected in zip(results, cases.values(), strict=True):
        assert_close(actual, expected, 1e-6)


def as_rows(table):
    return "[" + ", ".join(ref.as_text(row) for row in table) + "]"


def test_each_kind_is_its_analogue_section():
    x = noise(5000, 2)
    kinds = ["lowpass", "highpass", "bandpass", "notch", "allpass", "peak", "lowshelf", "highshelf"]
    cases = {f"biquad(in, '{kind}', 3000, 2, -9)": filtered(x, kind, 3000, 2, -9) for kind in kinds}
    cases["biquad(in, 'high', 3000, 2)"] = filtered(x, "highpass", 3000, 2)
    cases["biquad(in, 'peaking', 3000, 2, -9)"] = filtered(x, "peak", 3000, 2, -9)
    compare({}, cases, x, 777)


def test_a_table_of_sections_is_sosfilt(tmp_path):
    x, sos = noise(5000, 2) + 1, signal.ellip(3, 1, 60, 40, fs=RATE, output="sos")
    np.save(tmp_path / "sos.npy", sos)
    np.savetxt(tmp_path / "one.csv", 2 * sos[:1], delimiter=",")
    at_rest = signal.sosfilt_zi(sos)[..., None] * x[0]
    cases = {
        f"iir(in, sos=load('{tmp_path}/sos.npy'))": signal.sosfilt(sos, x, axis=0),
        f"iir(in, sos={as_rows(sos)}, start='steady')": signal.sosfilt(sos, x, 0, at_rest)[0],
        f"iir(in, sos=load('{tmp_path}/one.csv'))": signal.sosfilt(sos[:1], x, axis=0),
    }
    compare({}, cases, x, 1001)


@pytest.mark.parametrize(
    ("channels", "chunk", "batch"),
    usually([(2, None, 0), (2, 7, 0), (2, 3001, 500), (35, 999, 0)], [(2, None, 0), (2, 7, 0)]),
)
def test_params_that_stay_put_give_what_constants_do(channels, chunk, batch):
    x, sos = noise(6000, channels) + 0.5, signal.cheby1(4, 1, 3, fs=RATE, output="sos")
    b, a = section("highshelf", 900, 3, 7)
    table = as_rows(sos).replace(repr(float(sos[1, 4])), "a1")
    cases = {
        "biquad(in, 'highshelf', [1, hz][1], q, gain, 'steady')": signal.lfilter(
            b, a, x, 0, np.outer(signal.lfilter_zi(b, a), x[0])
        )[0],
        "butter(in, hz / 1800)": ref.butter(x, 0.5),
        "butter(in, 23000 + hz, 1, 'high')": ref.butter(x, 23900, 1, "high"),
        f"iir(in, sos={table})": signal.sosfilt(sos, x, axis=0),
        "iir(in, gain, [q, -q])": np.cumsum(x, axis=0) * 7 / 3,
        "iir(in, [1, 2, 3] * q, [gain, 1, 2], 'steady')": signal.lfilter(
            [3, 6, 9], [7, 1, 2], x, 0, np.outer(signal.lfilter_zi([3, 6, 9], [7, 1, 2]), x[0])
        )[0],
    }
    compare({"hz": 900, "q": 3, "gain": 7, "a1": sos[1, 4]}, cases, x, chunk, batch_size=batch)


# The last is a low pass whose coefficients the graph works out.
LIVE = [
    "biquad(in, 'lowpass', hz)",
    "butter(in, hz, 3, 'high')",
    "biquad(in, 'peak', 300, q, gain)",
    "biquad(in, 'lowshelf', 2000, gain=gain)",
    "iir(in, [1, 2, 1] * k^2, [1 + sqrt(2) * k + k^2, 2 * k^2 - 2, 1 - sqrt(2) * k + k^2])".replace(
        "k", "tan(pi * hz / 48000)"
    ),
]


def live(steps, **options):
    return play({"hz": 1000, "q": 1, "gain": 0}, LIVE, steps, **options)


def settled(x, hz, q, gain):
    low = filtered(x, "lowpass", hz)
    peak, shelf = filtered(x, "peak", 300, q, gain), filtered(x, "lowshelf", 2000, 0.5**0.5, gain)
    return [low, ref.butter(x, hz, 3, "high"), peak, shelf, low]


def jump(x, at, params, chunk=None):
    return [*chunks(x[:at], chunk), Set(params=params), *chunks(x[at:], chunk)]


@pytest.mark.parametrize("params", ["hz=20, q=9", "hz=20000, q=0.1"])
def test_an_offset_does_not_notice_a_jump(params):
    x = np.full((12000, 1), 0.75)
    for actual, level in zip(live(jump(x, 4000, params))[0], [1, 0, 1, 1, 1], strict=True):
        assert np.abs(actual[3000:] - 0.75 * level).max() < 1e-6


@pytest.mark.parametrize("at", [6000, 6040])
@pytest.mark.parametrize(("hz", "q", "gain"), [(100, 4, 12), (8000, 0.5, -18)])
def test_a_tone_gets_no_click_and_settles_as_scipy_has_it(at, hz, q, gain):
    x = np.sin(2 * np.pi * 300 / RATE * np.arange(30000)).astype("f4").astype(float)[:, None]
    results, _ = live(jump(x, at, f"hz={hz}, q={q}, gain={gain}"))
    above_the_tone = signal.butter(8, 3000, "high", fs=RATE, output="sos")
    for text, actual, before, after in zip(
        LIVE, results, settled(x, 1000, 1, 0), settled(x, hz, q, gain), strict=True
    ):
        assert np.abs(actual[:at] - before[:at]).max() < 1e-6, text
        assert np.abs(actual[-1000:] - after[-1000:]).max() < 1e-5, text
        loudest = max(np.abs(before[3000:]).max(), np.abs(after[-1000:]).max(), 1)
        swell = 1.6 if text.startswith("iir") else 1.2
        assert np.abs(actual[3000:]).max() < swell * loudest, text
        click, switched = (
            np.abs(signal.sosfilt(above_the_tone, sound, axis=0)[3000:]).max()
            for sound in (actual, np.r_[before[:at], after[at:]])
        )
        assert click < min(1e-3 * loudest, switched / 30), (text, click, switched)


def test_changes_in_quick_succession_do_not_depend_on_the_cut():
    x, starts = noise(3000), [0, 500, 501, 502, 900, 3000]

    def steps(chunk):
        for i, (start, end) in enumerate(zip(starts, starts[1:], strict=False)):
            yield Set(params=f"hz={200 * 3**i}, gain={5 * i}")
            yield from chunks(x[start:end], chunk)

    for whole, cut in zip(live(steps(None))[0], live(steps(13))[0], strict=True):
        assert_close(cut, whole, 1e-6)


POLE = ["iir(in, 1 - p, [1, -p])"]


def test_coefficients_glide_through_the_difference_equation():
    x = noise(3000)
    poles, expected, y = np.interp(np.arange(3000), [1001, 1001 + RAMP], [0.5, 0.99]), [], 0
    for sample, pole in zip(x, poles, strict=True):
        expected.append(y := pole * y + (1 - pole) * sample)
    assert_close(play({"p": 0.5}, POLE, jump(x, 1000, "p=0.99", 333))[0][0], expected, 1e-6)


def test_a_flush_forgets_the_ramp():
    x = noise(500)
    actual = play({"p": 0.5}, POLE, [*jump(x, 400, "p=0.9"), Flush(), x])[0][0]
    assert_close(actual[-500:], signal.lfilter([0.1], [1, -0.9], x, axis=0), 1e-6)


def test_an_unstable_setting_is_passed_over_with_a_warning():
    x = noise(4000)
    expected = signal.lfilter([0.5], [1, -0.5], x, axis=0)
    [actual], result = play({"p": 0.5}, POLE, jump(x, 1000, "p=1.5", 700))
    assert_close(actual, expected, 1e-6)
    assert result.stats["not-finite"] == 3000
    assert ["unstable" in warning for warning in result.warnings] == [True]

    [actual], _ = play({"p": 0.5}, POLE, jump(x, 1000, "p=0.5"), params="p=-7")
    assert not actual[:1000].any()
    assert_close(actual[2100:], expected[2100:], 1e-6)


@pytest.mark.parametrize(
    "params", ["hz=0, q=0", "hz=-5, q=-1, gain=-1e9", "hz=24000", "hz=1e300, q=1e300, gain=1e300"]
)
def test_a_filter_comes_back_from_params_out_of_range(params):
    x = noise(16000)
    steps = [*jump(x[:4000], 1000, params), Set(params="hz=1000, q=1, gain=3"), x[4000:]]
    for actual, expected in zip(live(steps)[0], settled(x, 1000, 1, 3), strict=True):
        assert np.isfinite(actual).all()
        assert_close(actual[-2000:], expected[-2000:])


def test_a_cutoff_past_the_nyquist_frequency_passes_everything():
    x = np.sin(np.arange(3000.0))[:, None] * np.hanning(3000)[:, None]
    assert_close(live([x], params="hz=30000")[0][0], x, 1e-3)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("biquad(in, 'shelf', 100)", "'lowshelf', 'highshelf'"),
        ("biquad(in, 'peak', 24000)", "Nyquist"),
        ("biquad(in, 'peak', 100, 0)", "'q'.*from 0.001"),
        ("biquad(in, 'peak', 100, gain=200)", "'gain'.*to 120"),
        ("biquad(in, 'peak', [100, 200])", "one number or a param"),
        ("butter(in, 100 + in)", "one number or a param, but is a signal"),
        ("iir(in, [[1, 0, 0, 1, 0, 0]])", "both b and a.*sos="),
        ("iir(in, [1], [1], sos=[1, 0, 0, 1, 0, 0])", "either"),
        ("iir(in, [[1, 0, 0]], [1])", "flat list.*sos="),
        ("iir(in, sos=[[1, 0, 0, 0.5, 0]])", "six numbers.*have 5"),
        ("iir(in, sos=[[1, 0, 0, 1, 0, 0], [1, 0, 0, 1, -2, 0]])", "row 1 is unstable"),
        ("iir(in, sos=[1, 0, 0, 0, 1, 0])", "must not be 0"),
        ("param p = 1; iir(in, [p], [1, -2])", "unstable"),
        ("param p = 0; iir(in, [1], [1, 0, 0, p])", "second order.*sos="),
        ("iir(in, [in], [1])", "constants and params"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(graph, audio_caps(), [bytes(12)])
