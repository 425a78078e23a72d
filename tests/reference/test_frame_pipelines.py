# SPDX-License-Identifier: LGPL-2.1-or-later
"""The graphs in pipelines/ that work on frames, by their own launch lines."""

import numpy as np
import signals as ref
from commands import launch
from harness import assert_close
from scipy import ndimage, signal
from signals import fit_tone, istft, read_wav, stft, write_wav


def test_the_spectral_gate_returns_the_sound_with_less_noise(tmp_path):
    tone = 0.3 * np.sin(2 * np.pi * 1000 * np.arange(30001) / 48000)[:, None]
    hiss = np.random.default_rng(0).normal(0, 0.01, (30001, 2))
    x = write_wav(tmp_path / "noisy.wav", 48000, tone + hiss)
    launch("spectral-gate.msdag", tmp_path)

    rate, sound = read_wav(tmp_path / "clean.wav")
    spectra = stft(x, 1024, 256)
    above = 10 * np.log10(ref.ema(np.abs(spectra) ** 2, 0.5) / 384) + 40
    assert rate == 48000
    assert_close(sound, istft(spectra * np.clip((above - 4) / 6, 0.05, 1), x, 1024, 256), 1e-4)
    amplitude, snr = fit_tone(sound[1024:-1024, 0], 1000)
    assert abs(amplitude - 0.3) < 0.001
    assert snr > fit_tone(x[:, 0], 1000)[1] + 15


def check_whisper(folder, speech):
    """Whisper's log_mel_spectrogram: torch.stft with its defaults, less the last frame."""
    frames = ref.frames(np.pad(speech, 200, "reflect"), 400, 160)[:-1]
    power = np.abs(np.fft.rfft(frames * signal.get_window("hann", 400))) ** 2
    expected = (np.log10(np.maximum(ref.mel(power, 16000, 80), 1e-10)) + 4) / 4

    features = np.fromfile(folder / "features.f32", "<f4").reshape(-1, 80)
    assert_close(10 ** (4 * features), 10 ** (4 * expected))
    assert_close(*(np.maximum(each, each.max() - 2) for each in (features, expected)), 1e-4)
    return features


def test_whispers_features_of_a_sweep(tmp_path):
    t = np.arange(8100) / 16000
    sweep = 0.5 * signal.chirp(t, 100, t[-1], 7000) + 0.01 * ref.noise(len(t))[:, 0]
    speech = write_wav(tmp_path / "speech.wav", 16000, sweep)
    launch("whisper-mel.msdag", tmp_path)
    assert len(check_whisper(tmp_path, speech[:, 0])) == 50


def test_whispers_features_of_speech(samples, tmp_path):
    launch("whisper-mel.msdag", tmp_path, {"speech.wav": samples / "jfk.wav"})
    assert len(check_whisper(tmp_path, read_wav(samples / "jfk.wav")[1][:, 0])) == 1100


def test_the_radar_detects_its_targets_and_nothing_else(tmp_path):
    chirp, sample = np.mgrid[:128, :256]
    targets = [(10, 40, 1), (-20, 200, 0.02), (10, 48, 0.02)]
    echoes = sum(
        a * np.exp(2j * np.pi * (d * chirp / 64 + r * sample / 256)) for d, r, a in targets
    )
    capture = (echoes + 0.1 * ref.noise(128, 256, is_complex=True)).astype("<c8")
    capture.tofile(tmp_path / "radar.cf32")
    launch("range-doppler.msdag", tmp_path, {"autovideosink": "filesink location=maps.rgb"})

    weights = np.outer(signal.get_window("hann", 64), signal.get_window("hann", 256))
    cells = np.fft.fftshift(np.fft.fft2(capture.reshape(2, 64, 256) * weights), axes=1)
    level = 20 * np.log10(np.abs(cells))
    detected = level > ndimage.median_filter(level, (1, 9, 9), mode="nearest") + 16
    expected = np.where(detected[..., None], [1, 0, 0], np.clip(level / 80, 0, 1)[..., None])
    maps = np.fromfile(tmp_path / "maps.rgb", np.uint8).reshape(2, 64, 256, 3)
    np.testing.assert_allclose(maps, 255 * expected, rtol=0, atol=0.51)

    truth = np.zeros((64, 256), bool)
    for doppler, distance, _ in targets:
        truth[32 + doppler, distance] = True
    red = maps[..., 0] > maps[..., 1]
    assert red[:, truth].all()
    assert not red[:, ~ndimage.binary_dilation(truth, np.ones((3, 3)))].any()
