# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames, transforms and spectra against NumPy and SciPy in double precision."""

import numpy as np
import pytest
import signals as ref
from harness import (
    ElementError,
    assert_close,
    audio_caps,
    chunks,
    image_input,
    random_images,
    run,
    usually,
)
from scipy import signal
from signal_runs import check, evaluate, run_many
from signals import RATE, noise

WINDOWS = ["hann", "hamming", "blackman", "blackmanharris", "flattop", "boxcar"]


def test_frames_overlap_or_skip_and_windows_are_periodic():
    x = noise(1000, 3)
    cases = {"frames(x, 10)": ref.frames(x, 10), "frames(x, 7, hop=31)": ref.frames(x, 7, 31)}
    for name, size in [*zip(WINDOWS, [64, 33, 17, 100, 51, 8], strict=True), ("hann", 1)]:
        weighed = ref.frames(x, size, 5) * signal.get_window(name, size)
        cases[f"frames(x, {size}, 5) | window('{name}')"] = weighed
    check(cases, x, 2e-7, chunk=99)


def test_frames_leave_as_tensors_at_their_own_rate():
    x = noise(1000, 2)
    out = run("frames(in, 300, hop=100)", audio_caps(channels=2), [x.astype("<f4")]).out
    np.testing.assert_array_equal(out.array(), ref.frames(x, 300, 100))
    assert [buffer.pts for buffer in out.buffers] == [i * 10**9 // 480 for i in range(8)]


def test_transforms_of_any_length():
    x = noise(3 * 20480 + 5, 2)
    z = x[:, :1] + 1j * x[:, 1:]
    cases = {}
    for size in [1, 2, 45, 251, 960, 20480]:
        hop = max(size, 1000)
        cases[f"frames(x, {size}, {hop}) | rfft"] = np.fft.rfft(ref.frames(x, size, hop))
        cases[f"frames(iq(x), {size}, {hop}) | fft"] = np.fft.fft(ref.frames(z, size, hop))
    check(cases, x, chunk=25001)


@pytest.mark.parametrize("size", usually([2**k for k in range(4, 14)], [128]))
def test_a_gpus_own_transforms_of_powers_of_two(size, monkeypatch):
    monkeypatch.setenv("MSDAG_GPU_KERNELS", "1")
    x = noise(20000 + size, 2)
    f = ref.frames(x, size - 3, 499)
    frames = f"frames(x, {size - 3}, 499)"
    cases = {
        f"{frames} | rfft({size})": np.fft.rfft(f, size),
        f"{frames} * complex(1, 2) | fft({size})": np.fft.fft(f * (1 + 2j), size),
        f"{frames} * complex(1, 2) | irfft({size})": np.fft.irfft(f * (1 + 2j), size),
        f"{frames} | ifft({size})": np.fft.ifft(f, size),
    }
    check(cases, x, chunk=7001)


def test_transforms_pad_cut_scale_and_centre_as_numpy():
    x = noise(2000, 2)
    f = ref.frames(x, 101)
    cases = {
        "frames(x, 101) | fft(128) | fftshift": np.fft.fftshift(np.fft.fft(f, 128), axes=-1),
        "frames(x, 101) | fftshift": np.fft.fftshift(f, axes=-1),
        "frames(x, 101) | rfft(size=63)": np.fft.rfft(f, 63),
        "frames(x, 101) | ifft(120)": np.fft.ifft(f, 120),
        "frames(x, 101) | fft | ifft": f + 0j,
        "frames(x, 101) | fft | fir([1, -1])": ref.fir(np.fft.fft(f), [1, -1]),
    }
    check(cases, x, chunk=333, batch_size=700)


def test_irfft_is_numpys():
    x = noise(2000, 2)
    f = ref.frames(x, 101)
    spectra = np.fft.fft(f)
    cases = {
        "frames(x, 101) | rfft | irfft": f,
        "irfft(frames(x, 51, 101) * rfft(frames(x, 101)))": np.fft.irfft(
            f[..., :51] * np.fft.rfft(f), 101
        ),
        "frames(x, 101) | irfft": np.fft.irfft(f),
    }
    for size in [1, 2, 45, 64, 251]:
        turned = f"frames(x, 101) | fft * complex(1, 2) | irfft({size})"
        cases[turned] = np.fft.irfft(spectra * (1 + 2j), size)
    check(cases, x, chunk=333)


def check_tensors(source, cases, caps, buffers, **options):
    texts = [f"{text} | tensor" for text in cases]
    outputs = run_many(source, texts, caps, buffers, **options)
    for output, (text, expected) in zip(outputs, cases.items(), strict=True):
        parts = (
            np.stack([expected.real, expected.imag], -1) if np.iscomplexobj(expected) else expected
        )
        assert output.array().shape == parts.shape, text
        assert_close(output.array(), parts)


def test_stacked_frames_are_transformed_over_any_axis():
    x = noise(1000, 3)
    f = np.moveaxis(ref.frames(ref.frames(x, 10), 7), -1, 1)
    cases = {
        "fft(x)": np.fft.fft(f),
        "window(x, over='y') | fft(9, over='y') | fftshift(over='y')": np.fft.fftshift(
            np.fft.fft(f * signal.get_window("hann", 7)[:, None, None], 9, axis=1), axes=1
        ),
        "ifft(x, over='c')": np.fft.ifft(f, axis=2),
        "rfft(x, over='ny')": np.fft.rfftn(f, axes=(3, 1)),
        "rfft(x, over='ny') | irfft(over='n, y')": f,
    }
    source = "in | frames(10) | frames(7, axis='y')"
    check_tensors(source, cases, audio_caps(channels=3), chunks(x.astype("<f4"), 111))


def test_images_are_transformed_over_y_and_x():
    images = random_images(3, 18, 35, 3)
    weights = np.outer(signal.get_window("hamming", 18), signal.get_window("hamming", 35))
    spectra = np.fft.fft2(images * weights[..., None], axes=(1, 2))
    cases = {
        "x | window('hamming') | fft | fftshift": np.fft.fftshift(spectra, axes=(1, 2)),
        "rfft(x, 40, over='x')": np.fft.rfft(images, 40, axis=2),
        "ifft(x, over='y')": np.fft.ifft(images, axis=1),
        "rfft(x, over='yx') | irfft": images,
        "mean(x, over='y') | fft": np.fft.fft(images.mean(axis=1), axis=1),
    }
    check_tensors("in", cases, *image_input(images), slices=2)


@pytest.mark.parametrize("is_complex", [False, True])
def test_psd_is_welch(is_complex):
    x = noise(9000, 2, is_complex=is_complex)
    cases = {
        "psd(x, 256)": ref.psd(x, 256),
        "psd(x, 75, window='flattop', average=7)": ref.psd(x, 75, None, "flattop", 7),
        "psd(x, 960, hop=100, average=16)": ref.psd(x, 960, 100, average=16),
    }
    check(cases, x, chunk=2001)


def test_a_tone_lands_at_its_frequency():
    bins = np.fft.fftshift(np.fft.fftfreq(480, 1 / RATE))
    tones = ref.shift(np.ones((480, 1)), [7000, -300])
    [data] = evaluate(["psd(x, 480)"], tones)
    density = np.frombuffer(data, "<f4").reshape(2, 480)
    np.testing.assert_allclose(bins[density.argmax(axis=1)], [7000, -300])
    assert_close(density.sum(axis=1) * RATE / 480, [1, 1])


def test_white_noise_has_one_density_under_every_window_and_size():
    x = noise(400000)
    sizes = [64, 255, 960, 1024, 100, 4096]
    graphs = [f"psd(x, {n}, window='{w}')" for w, n in zip(WINDOWS, sizes, strict=True)]
    for size, data in zip(sizes, evaluate(graphs, x), strict=True):
        density = np.frombuffer(data, "<f4").reshape(-1, size // 2 + 1)[:, 1:-1]
        assert density.mean() == pytest.approx(x.var() / (RATE / 2), rel=0.01)


def test_mel_is_slaneys_filter_bank():
    x = noise(4000, 2)
    power = np.abs(np.fft.rfft(ref.frames(x, 512))) ** 2
    odd = np.abs(np.fft.rfft(ref.frames(x, 512), 551)) ** 2
    spectrum = "frames(x, 512) | rfft | power"
    cases = {
        f"{spectrum} | mel(16000, 40)": ref.mel(power, 16000, 40),
        f"{spectrum} | mel(48000, 128, low=20, high=7600)": ref.mel(power, 48000, 128, 20, 7600),
        f"{spectrum} | mel(8000, 1, 1500)": ref.mel(power, 8000, 1, 1500),
        "frames(x, 512) | fft(551) | power | slice(0, 276) | mel(22050, 9)": ref.mel(
            odd, 22050, 9, size=551
        ),
        "frames(x, 512) | rfft(551) | power | mel(22050, 40)": ref.mel(odd, 22050, 40, size=551),
    }
    check(cases, x)


def test_waterfall_scrolls_averaged_rows_down():
    x = noise(20 * 63, 2)
    graph = "param hi = 0.5; waterfall(frames(in, 21), 6, -0.5, hi, fps=50)"
    out = run(graph, audio_caps(rate=4000, channels=2), chunks(x.astype("<f4"), 100)).out
    assert [out.fields[key] for key in ("format", "width", "height")] == ["RGB", 42, 6]

    levels = ref.frames(x, 21).reshape(15, 4, 42).mean(axis=1) + 0.5
    heat = np.clip(3 * levels[..., None] - [0, 1, 2], 0, 1)
    rows = np.r_[np.zeros((5, 42, 3)), heat]
    expected = [rows[t : t + 6][::-1] * 255 for t in range(15)]
    np.testing.assert_allclose(out.array(), expected, rtol=0, atol=0.51)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("fft(in)", r"put frames\(size\) before it"),
        ("window(in)", r"put frames\(size\) before it"),
        ("in | frames(8) | frames(8)", "in frames already"),
        ("in | frames(0)", "size"),
        ("in | frames(8) | window('hanning')", "hann.*hamming"),
        ("psd(in, 8, window='kaiser')", "in 'psd': 'window' must be one of 'hann.*hamming"),
        ("in | frames(8) | fft | rfft", "use fft"),
        ("in | frames(8) | fft(over='y')", "no axis y"),
        ("in | frames(8) | window(over='t')", "the axes are y, x, c and n"),
        ("in | frames(8) | fft(16, over='cn')", "one axis.*once for each"),
        ("in | frames(8) | irfft(0)", "'size' of 'irfft' must be a whole number from 1"),
        ("in | frames(8) | rfft | mel(48000, 4)", "take its power"),
        ("in | frames(8) | fft | power | mel(48000, 4)", "one-sided.*use rfft"),
        ("in | psd(64) | slice(0, 32) | mel(48000, 4)", "all 33 bins.*low and high"),
        ("2 * rms(frames(in, 64, 32)) * psd(in, 64) | slice(0, 9) | mel(48000, 4)", "all 33 bins"),
        ("in | frames(64) | fft | power | slice(1, 34) | mel(48000, 4)", "cut or moved"),
        ("in | psd(64) | fftshift | mel(48000, 4)", "cut or moved"),
        ("in | psd(8) | mel(48000, 4, high=30000)", "Nyquist.*at most 24000"),
        ("in | psd(8) | mel(48000, 4, low=24000)", "below high"),
        ("in | psd(8) | waterfall(10, 3, 3)", "hi must differ from lo"),
        ("in | psd(32768) | waterfall(10, 0, 1)", "16385 pixels wide.*16384"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(graph, audio_caps(), [bytes(12)])
