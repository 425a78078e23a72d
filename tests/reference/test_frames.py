# SPDX-License-Identifier: LGPL-2.1-or-later
"""Padded and stacked frames, the way back to a signal, hold and channelize, against SciPy."""

import json

import numpy as np
import pytest
import signals as ref
from commands import shell
from harness import (
    SECOND,
    ElementError,
    NewStream,
    assert_close,
    audio_caps,
    chunks,
    image_input,
    random_images,
    run,
    usually,
)
from scipy import signal
from signal_runs import check, check_buffers, evaluate, run_many
from signals import RATE, as_text, istft, noise, stft
from video_reference import Video

# The buffers' length and the batch size. A batch of 7 has the smallest rings.
CUTS = [(None, 0), (1, 0), (97, 7), (333, 256)]
CUTS_AND_KINDS = usually(
    [(*cut, is_complex) for cut in CUTS for is_complex in (False, True)],
    [(97, 7, False), (None, 0, True)],
)


def padded(x, size, hop, pad="zeros"):
    count = -(-(len(x) - size % 2) // hop) + 1
    ends = [(size // 2, size + hop)] + [(0, 0)] * (x.ndim - 1)
    longer = np.pad(x, ends, "constant" if pad == "zeros" else pad)
    return ref.frames(longer, size, hop)[:count]


def overlap_add(frames, hop):
    count, channels, size = frames.shape
    total = np.zeros((count * hop + max(size - hop, 0), channels), frames.dtype)
    for k, frame in enumerate(frames):
        total[k * hop : k * hop + size] += frame.T
    return total


def held(slow, count, each, lead=0):
    return slow[np.minimum((np.arange(count) + lead) // each, len(slow) - 1).astype(int)]


def rms(frames):
    return np.sqrt(np.mean(np.abs(frames) ** 2, axis=-1))


def check_streams(make_cases, lengths, chunk, **options):
    """Runs a stream of each length through one element. `make_cases(x)` is as for check()."""
    streams = [noise(length, 2, seed=length) for length in lengths]
    answers = [make_cases(x) for x in streams]
    cases = {text: np.concatenate([each[text] for each in answers]) for text in answers[0]}
    steps = [step for x in streams for step in (NewStream(), *chunks(x.astype("<f4"), chunk))]
    check_buffers("in", cases, audio_caps(channels=2), steps[1:], **options)


@pytest.mark.parametrize(("chunk", "batch_size"), usually(CUTS, [(97, 7)]))
def test_streams_of_every_length_keep_their_ends(chunk, batch_size):
    def make_cases(x):
        count = len(x)
        levels = rms(ref.frames(x, 10)) if count >= 10 else np.zeros((1, 2))
        floored = np.maximum([rms(part.T) for part in chunks(x, 10)], 0.01)
        return {
            "frames(x, 16, 4, pad='zeros')": padded(x, 16, 4),
            "frames(x, 16, 5, pad='reflect')": padded(x, 16, 5, "reflect"),
            "frames(x, 7, 11, pad='reflect')": padded(x, 7, 11, "reflect"),
            "frames(x, 9, pad='zeros') | unframe": x,
            "stft(x, 32, 16) | istft": x,
            "stft(x, 15, 4, 'blackman', 'reflect') | istft": x,
            "stft(x, 8, 8, 'boxcar') | istft": x,
            "hold(rms(frames(x, 10)), x)": held(levels, count, 10),
            "x / max(hold(sqrt(average(x * x, 10)), x), 0.01)": x / held(floored, count, 10),
        }

    check_streams(make_cases, [*range(1, 50), 1000], chunk, batch_size=batch_size)


@pytest.mark.parametrize(("chunk", "batch_size", "is_complex"), CUTS_AND_KINDS)
def test_stft_and_istft_are_scipys(chunk, batch_size, is_complex):
    x = noise(1535, 2, is_complex=is_complex)
    s, odd = stft(x, 256, 128), stft(x, 75, 20, "hamming")
    level = rms(padded(x, 256, 128))[..., None]
    cases = {
        "stft(x, 256, 128)": s,
        "stft(x, 75, 20, 'hamming')": odd,
        "stft(x, 256, 128) | istft": x,
        "stft(x, 100, 1, 'flattop') | istft": x,
        "istft(stft(x, 75, 20, 'hamming') ^ 2)": istft(odd**2, x, 75, 20, "hamming"),
        "istft(abs(stft(x, 256, 128)))": istft(np.abs(s), x, 256, 128),
        "istft(rms(frames(x, 256, 128, 'zeros')) * stft(x, 256, 128))": istft(
            level * s, x, 256, 128
        ),
    }
    check(cases, x, chunk=chunk, batch_size=batch_size)


def test_istft_follows_a_signal_through_other_rates_and_tails():
    x = noise(1001)
    slow = ref.resample(x, 2, 3)
    echo = np.r_[x, np.zeros((32, 1))] + np.r_[np.zeros((32, 1)), x]
    cases = {
        "resample(x, 2, 3) | stft(64, 16) | istft": slow,
        "fir(x, [1, 2, 3], mode='full') | stft(64, 16) | istft": ref.fir(x, [1, 2, 3], 1, "full"),
        "stft(x, 16, 16, 'boxcar') | fir([1, 0, 1], mode='full') | istft": echo,
        "istft((abs(stft(x, 64, 16, 'boxcar')) >= 0) * stft(x, 64, 16))": x,
        "istft(hold(abs(stft(x, 64, 32)) >= 0, stft(x, 64, 16)) * stft(x, 64, 16))": x,
        "x - istft(0.25 * stft(x, 64, 16)) | stft(20, 7) | istft": 0.75 * x,
    }
    check(cases, x, chunk=50, batch_size=64)


def test_istft_keeps_its_count_when_a_mask_ends_early():
    x = noise(1000)
    [data] = evaluate(["istft((psd(x, 64, 16) >= 0) * stft(x, 64, 16))"], x, 99)
    sound = np.frombuffer(data, "<f4")
    assert len(sound) == 1000
    assert_close(sound[:928], x[:928, 0])
    assert np.abs(sound).max() <= 1


def test_the_way_back_is_audio_in_the_inputs_format_and_time():
    levels = np.random.default_rng(0).integers(-32768, 32768, (3000, 2)).astype("<i2")
    graph = (
        "s = stft(in, 512, 128); output scaled = hold(amax(frames(in, 70)) * 0 + 1, in) * in;"
        "istft((db20(s) > -600) * s)"
    )
    result = run(graph, audio_caps("S16LE", channels=2), chunks(levels, 480), outputs=["scaled"])
    for output in result.outputs.values():
        assert (output.fields["format"], output.fields["rate"]) == ("S16LE", RATE)
        np.testing.assert_array_equal(output.array(), levels)
        starts = np.cumsum([0] + [len(buffer.data) // 4 for buffer in output.buffers[:-1]])
        assert_close([buffer.pts for buffer in output.buffers], starts * 1e9 / RATE, 1e-7)


@pytest.mark.parametrize(
    ("graph", "wait"),
    [
        ("stft(in, 512, 128)", 255),
        ("stft(in, 512, 128) | istft", 511),
        ("frames(in, 512, 128) | unframe(128)", 511),
        ("hold(rms(frames(in, 100)), in)", 99),
        ("channelize(in, 4)", 31),
    ],
)
def test_the_wait_is_in_the_plan(graph, wait):
    plan = json.loads(shell(f"msdag plan '{graph}' --input F32LE:1:48000 --format json"))
    assert plan["outputs"][0]["lookahead"] == wait


@pytest.mark.parametrize(("chunk", "batch_size"), usually(CUTS, [(333, 256)]))
def test_unframe_adds_frames_up(chunk, batch_size):
    x = noise(1000, 2)
    z = x[:, :1] + 1j * x[:, 1:]
    response = np.fft.rfft([1, 2, 3, 2, 1], 64) * np.exp(2j * np.pi * np.arange(33) * 2 / 64)
    filtered = np.fft.irfft(np.fft.rfft(ref.frames(x, 40), 64) * response.real)
    cases = {
        "frames(x, 30) | unframe": x[:990],
        "frames(x, 30, 7) | unframe(7)": overlap_add(ref.frames(x, 30, 7), 7),
        "frames(x, 5, 9) | unframe(hop=9)": overlap_add(ref.frames(x, 5, 9), 9),
        "frames(iq(x), 70, 10) | unframe(2)": overlap_add(ref.frames(z, 70, 10), 2),
        "frames(x, 64, 32, 'zeros') | window | unframe(32)": x,
        "frames(x, 32, 16, 'zeros') | slice(8, 24) | unframe": x,
        "frames(x, 16, pad='zeros') | rfft(33) | irfft | unframe(16)": x,
        "frames(x, 8, 4, 'zeros') | unframe(6)": overlap_add(padded(x, 8, 4), 6)[4:1504],
        f"rfft(frames(x, 40), 64) * {as_text(response.real)} | irfft | unframe(40)": overlap_add(
            filtered, 40
        ),
    }
    check(cases, x, chunk=chunk, batch_size=batch_size)


@pytest.mark.parametrize(("chunk", "batch_size"), usually(CUTS, [(97, 7)]))
def test_hold_covers_every_item(chunk, batch_size):
    x = noise(1037, 2)
    means = ref.averaged(x, 100)
    f = ref.frames(x, 8)
    cases = {
        "x - hold(average(x, 100), x)": x - held(means, 1037, 100),
        "hold(decimate(x, 3), x)": held(x[::3], 1037, 3),
        "hold(rms(frames(x, 300, 20)), x)": held(rms(ref.frames(x, 300, 20)), 1037, 20),
        "hold(rms(frames(x, 50, pad='zeros')), x)": held(rms(padded(x, 50, 50)), 1037, 50, 25),
        "hold(decimate(x, 5), decimate(x, 2))": held(x[::5], 519, 2.5),
        "hold(decimate(frames(x, 8), 4), frames(x, 8))": held(f[::4], len(f), 4),
        "hold(x, fir(x, [1, 1, 1], mode='full'))": held(x, 1039, 1),
        "hold(decimate(iq(x), 9), x)": held(x[::9, :1] + 1j * x[::9, 1:], 1037, 9),
        "hold([2, 3], x)": np.tile([2.0, 3.0], (1037, 1)),
    }
    check(cases, x, chunk=chunk, batch_size=batch_size)


@pytest.mark.parametrize(
    "options",
    usually(
        [{"batch_size": 1, "slices": 3}, {"batch_size": 3}, {}], [{"batch_size": 1, "slices": 3}]
    ),
)
def test_video_is_held_and_stacked(options):
    images = random_images(11, 12, 20, 3)
    means = ref.averaged(images, 4)
    grey = images[..., :1]
    cases = {
        "in - hold(average(in, 4), in)": images - held(means, 11, 4),
        "box(hold(decimate(in, 3), in), 0)": held(images[::3], 11, 3),
        "in * hold(mean(decimate(in, 5)), in)": images
        * held(images[::5].mean(axis=(1, 2), keepdims=True), 11, 5),
        "frames(in, 3, 2, axis='n')": ref.frames(images, 3, 2),
        "frames(in.r, 3, 1, 'reflect', 'c')": padded(grey, 3, 1, "reflect")[..., 0, :],
        "frames(mean(in, over='y'), 4, 1, axis='y')": np.moveaxis(
            ref.frames(images.mean(axis=1), 4, 1), -1, 1
        ),
        "frames(mean(in), 5, pad='zeros')": padded(images.mean(axis=(1, 2)), 5, 5),
    }
    texts = [f"{text} | tensor" for text in cases]
    outputs = run_many("in", texts, *image_input(images), **options)
    for output, expected in zip(outputs, cases.values(), strict=True):
        assert_close(output.array().ravel(), expected.ravel())


def test_held_video_keeps_each_frames_time_and_its_own_alpha():
    images = random_images(7, 6, 10, 4)
    out = run("hold(decimate(in, 3), in)", *image_input(images)).out
    np.testing.assert_array_equal(out.array(), held(np.rint(255 * images[::3]), 7, 3))
    assert [buffer.pts for buffer in out.buffers] == [n * SECOND // 30 for n in range(7)]


@pytest.mark.parametrize("format", usually(["NV12", "AYUV", "P010_10LE", "YUY2"], ["NV12"]))
def test_held_video_keeps_levels_outside_the_gamut(run_outputs, format):
    source = Video(format, 32, 12)
    levels = [source.random_levels(seed) for seed in range(7)]
    graphs = {
        "still": "hold(decimate(in, 3), in)",
        "late": "delay(hold(decimate(flip_y(in), 3), in))",
    }
    outputs = run_outputs(source.caps, [source.pack(each) for each in levels], graphs)
    for buffer, k in zip(outputs["still"].buffers, [0, 0, 0, 3, 3, 3, 6], strict=True):
        source.assert_levels(buffer.data, levels[k])
    for buffer, k in zip(outputs["late"].buffers, [0, 0, 0, 0, 3, 3, 3], strict=True):
        source.assert_levels(buffer.data, [plane[::-1] for plane in levels[k]])


def test_a_held_measurement_leaves_as_floats():
    levels = np.random.default_rng(0).integers(-32768, 32768, (200, 1)).astype("<i2")
    graph = "output steps = hold(decimate(in, 4), in); 2 * hold(argmax(frames(in, 50)), in)"
    result = run(graph, audio_caps("S16LE"), [levels], outputs=["steps"])
    places = ref.frames(levels, 50).argmax(axis=-1)
    np.testing.assert_array_equal(result.out.array(), 2 * held(places, 200, 50))
    np.testing.assert_array_equal(result.outputs["steps"].array(), held(levels[::4], 200, 4))


def test_frames_of_a_signal_stack_along_another_axis():
    x = noise(1000, 2)
    f = ref.frames(x, 10)
    cases = {
        "frames(x, 10) | frames(8, axis='y')": np.moveaxis(ref.frames(f, 8), -1, 1),
        "frames(x, 10) | frames(3, 2, 'zeros', 'x')": np.moveaxis(padded(f, 3, 2), -1, 1),
        "frames(x, 6, axis='y')": np.moveaxis(ref.frames(x, 6), -1, 1),
    }
    for data, expected in zip(evaluate(list(cases), x, 77), cases.values(), strict=True):
        assert_close(np.frombuffer(data, "<f4"), expected.ravel(), 0)


def channelize(x, count, taps=None):
    """Each channel by itself: a shift, and then a filter."""
    if np.ndim(taps) == 0:
        taps = signal.firwin(taps or 16 * count - 1, 1 / count, window=("kaiser", 8))
    hz = -np.arange(count) * RATE / count
    return np.hstack([ref.fir(ref.shift(c[:, None], hz), taps, count, "same") for c in x.T])


@pytest.mark.parametrize(("chunk", "batch_size", "is_complex"), CUTS_AND_KINDS)
def test_channelize_is_a_shift_and_a_filter_for_each_channel(chunk, batch_size, is_complex):
    x = noise(1501, 2, is_complex=is_complex)
    own = noise(23).ravel()
    cases = {
        "channelize(x, 64)": channelize(x, 64),
        "channelize(x, 2, taps=101)": channelize(x, 2, 101),
        f"channelize(x, 5, {as_text(own)})": channelize(x, 5, own),
        "channelize(x[0], 7, [1, 2])": channelize(x[:, :1], 7, [1, 2]),
    }
    check(cases, x, chunk=chunk, batch_size=batch_size)


def test_a_tone_has_unit_gain_in_its_channel_and_none_in_the_others():
    spacing = RATE / 1024
    tone = ref.shift(np.ones((40 * 1024, 1)), [-(3 + 1 / 3) * spacing])
    [data] = evaluate(["channelize(x, 1024) | pack('cf32')"], tone, 5000)
    levels = np.abs(np.frombuffer(data, "<c8").reshape(40, 1024)[8:32])
    np.testing.assert_allclose(levels[:, -3], 1, atol=3e-4)
    assert np.delete(levels, -3, axis=1).max() < 1e-4


def test_a_bad_sample_spoils_only_what_is_made_from_it():
    x = noise(2000)
    x[1000] = np.nan
    graphs = ["stft(x, 64, 16) | istft", "channelize(x, 4, 21)[0] | real | pack('rf32')"]
    sound, channel = (np.frombuffer(data, "<f4") for data in evaluate(graphs, x, 30))
    assert list(np.flatnonzero(np.isnan(sound))) == list(range(944, 1056))
    assert list(np.flatnonzero(np.isnan(channel))) == list(range(248, 253))


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("frames(in, 8, pad='edge')", "one of 'zeros', 'reflect'"),
        ("frames(in, 8, axis='z')", "one of 'y', 'x', 'c', 'n'"),
        ("in | frames(8) | frames(4)", "axis='y'"),
        ("in | frames(8) | frames(4, axis='n')", "n is taken.*axis that it lacks"),
        ("unframe(in)", r"put frames\(size\) before it"),
        ("in | frames(8) | unframe(0)", "'hop' of 'unframe' must be a whole number from 1"),
        ("in | frames(8) | stft(8, 2)", "in frames of 8; leave out frames"),
        ("stft(in, 8, 2, pad='none')", "one of 'zeros', 'reflect'"),
        ("stft(in, 512, 512) | istft", "cannot be inverted.*smaller hop, such as 256"),
        ("stft(in, 512, 500) | istft", "cannot be inverted"),
        ("stft(in, 16, 17, 'boxcar') | istft", "cannot be inverted.*such as 8"),
        ("in | frames(8, pad='zeros') | rfft | istft", "result of stft.*irfft and unframe"),
        ("istft(in)", r"put stft\(size, hop\) before it"),
        ("in * rms(frames(in, 8))", "different rates.*hold"),
        ("frames(in, 8, axis='y') | unframe", "without y and x.*rename"),
        ("stft(in, 16, 4) | slice(0, 5) | istft", "all 9 bins.*multiply them by 0"),
        ("stft(in, 16, 4) | average(2) | istft", "rate has changed.*hold"),
        ("hold(in, decimate(in, 4))", "4 times as fast.*swap"),
        ("hold(in, 3)", "'like' of 'hold' must be a stream"),
        ("hold(decimate(decimate(in, 65536), 65536), in)", "limit.*two steps"),
        ("channelize(in, 1)", "whole number from 2"),
        ("channelize(in, 64, taps=12)", r"whole filter.*taps=12 \* 64"),
        ("channelize(in, 4, taps=[[1, 2], [3, 4]])", "one list of real numbers"),
        ("channelize(frames(in, 4), 4)", "in frames of 4"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(graph, audio_caps(), [bytes(12)])


def test_images_are_stacked_only_along_a_named_axis():
    with pytest.raises(ElementError, match=r"(?s)y is taken.*\^"):
        run("frames(in, 4, axis='y')", *image_input(random_images(1, 4, 4)))
    assert "axis='n'" in shell("! msdag plan 'frames(in, 4)' --input GRAY8:4x4 2>&1")
