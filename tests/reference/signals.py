# SPDX-License-Identifier: LGPL-2.1-or-later
"""Test signals, their files, and reference answers in double precision."""

from itertools import accumulate

import numpy as np
from scipy import signal
from scipy.io import wavfile

RATE = 48000


def noise(count, channels=1, seed=0, is_complex=False):
    """(count, channels) in double precision, but with values that float32 holds exactly."""
    parts = np.random.default_rng(seed).uniform(-1, 1, (count, channels, 2)).astype(np.float32)
    return (
        parts.view(np.complex64)[..., 0].astype(complex)
        if is_complex
        else parts[..., 0].astype(float)
    )


def as_text(numbers):
    return "[" + ", ".join(repr(float(number)) for number in numbers) + "]"


def recur(step, items, start=0):
    """Each `state = step(state, item)` in turn."""
    return np.array(list(accumulate(items, step, initial=start))[1:])


def fir(x, taps, decimate=1, mode="causal"):
    full = signal.oaconvolve(x, np.reshape(taps, (-1,) + (1,) * (x.ndim - 1)), axes=0)
    start = (len(taps) - 1) // 2 if mode == "same" else 0
    return full[start : None if mode == "full" else start + len(x) : decimate]


def lowpass(x, cutoff, taps, decimate=1, rate=RATE):
    return fir(x, signal.firwin(taps, cutoff, fs=rate), decimate, "same")


def butter(x, cutoff, order=2, kind="low", rate=RATE):
    return signal.sosfilt(signal.butter(order, cutoff, kind, fs=rate, output="sos"), x, axis=0)


def resample(x, up, down):
    """`up` and `down` are in lowest terms."""
    larger = max(up, down)
    taps = signal.firwin(120 * larger + 1, 0.95 / larger, window=("kaiser", 9.4))
    return signal.resample_poly(x, up, down, window=taps)


def ema(x, alpha):
    return signal.lfilter([alpha], [1, alpha - 1], x, axis=0, zi=(1 - alpha) * x[:1])[0]


def averaged(items, k):
    return np.array([items[i : i + k].mean(0) for i in range(0, len(items), k)])


def smoothed(items, alphas):
    """ema() with an alpha for each item."""
    result = [items[0]]
    for item, alpha in zip(items[1:], alphas[1:], strict=True):
        result.append(result[-1] + alpha * (item - result[-1]))
    return np.array(result)


def shift(x, hz, rate=RATE):
    return x * np.exp(2j * np.pi * np.arange(len(x))[:, None] * np.asarray(hz) / rate)


def fm_demod(x, deviation, rate=RATE):
    turn = x * np.conj(np.concatenate([np.zeros_like(x[:1]), x[:-1]]))
    return np.where(turn == 0, 0, np.angle(turn)) * rate / (2 * np.pi * deviation)


def frames(x, size, hop=None):
    return np.lib.stride_tricks.sliding_window_view(x, size, axis=0)[:: hop or size]


def _stft_options(x, size, hop, window):
    return {"window": window, "nperseg": size, "noverlap": size - hop}, not np.iscomplexobj(x)


def stft(x, size, hop, window="hann", boundary="zeros"):
    options, real = _stft_options(x, size, hop, window)
    spectra = signal.stft(x.T, **options, return_onesided=real, boundary=boundary)[2]
    return np.moveaxis(spectra, -1, 0) * signal.get_window(window, size).sum()


def istft(spectra, x, size, hop, window="hann"):
    options, real = _stft_options(x, size, hop, window)
    scaled = np.moveaxis(spectra, 0, -1) / signal.get_window(window, size).sum()
    return signal.istft(scaled, **options, input_onesided=real)[1].T[: len(x)]


def psd(x, size, hop=None, window="hann", average=1, rate=RATE):
    """Welch's estimate of each stretch of `average` frames; the last may be shorter."""
    hop, is_complex = hop or -(-size // 2), np.iscomplexobj(x)
    spectra = [
        signal.welch(
            x[start : start + (average - 1) * hop + size].T,
            rate,
            window,
            size,
            size - hop,
            detrend=False,
            return_onesided=not is_complex,
        )[1]
        for start in range(0, len(x) - size + 1, average * hop)
    ]
    return np.fft.fftshift(spectra, axes=-1) if is_complex else np.array(spectra)


def mel(power, rate, bands, low=0, high=None, size=None):
    """Slaney's filter bank, as a dense matrix."""
    step = np.log(6.4) / 27
    ends = [
        3 * f / 200 if f < 1000 else 15 + np.log(f / 1000) / step for f in (low, high or rate / 2)
    ]
    mels = np.linspace(*ends, bands + 2)
    edges = np.where(mels < 15, 200 * mels / 3, 1000 * np.exp((mels - 15) * step))
    hz = np.fft.rfftfreq(size or 2 * (power.shape[-1] - 1), 1 / rate)
    rows = [np.interp(hz, e, [0, 2 / (e[2] - e[0]), 0]) for e in frames(edges, 3, 1)]
    return power @ np.transpose(rows)


def mel_power(x):
    """Of speech at 16 kHz."""
    spectrum = np.fft.rfft(frames(x, 400, 160) * signal.get_window("hann", 400))
    return mel(np.abs(spectrum) ** 2, 16000, 80)


def to_cu8(z):
    return np.rint(np.ravel(z).view(float) * 127.5 + 127.5).clip(0, 255).astype(np.uint8)


def from_cu8(data):
    return ((np.frombuffer(data, np.uint8) - 127.5) / 127.5).view(complex)[:, None]


def write_wav(path, rate, x):
    """Returns what the file holds, as (samples, channels) at full scale 1."""
    wavfile.write(path, rate, np.rint(x * 32767).astype(np.int16))
    return read_wav(path)[1]


def read_wav(path):
    rate, levels = wavfile.read(path)
    return rate, levels.reshape(len(levels), -1) / 2.0 ** (8 * levels.itemsize - 1)


def fit_tone(sound, hz):
    """The tone's amplitude, and its power over that of all else in dB."""
    angle = 2 * np.pi * hz * np.arange(len(sound)) / RATE
    weights, [rest], *_ = np.linalg.lstsq(np.c_[np.cos(angle), np.sin(angle)], sound, rcond=None)
    return np.hypot(*weights), 10 * np.log10(np.sum(weights**2) / 2 * len(sound) / rest)
