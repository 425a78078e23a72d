# SPDX-License-Identifier: LGPL-2.1-or-later
"""The signal graphs in pipelines/, by their own launch lines, and real recordings against SciPy."""

import re

import numpy as np
import pytest
import signals as ref
from commands import launch
from harness import PIPELINES, assert_close, audio_caps, chunks, run
from signal_runs import check_buffers
from signals import fit_tone, read_wav, write_wav

RADIO_RATE = 2400000


def fm_station(seconds, centre, tone=1000, depth=0.8):
    """A station that plays one tone, over a little noise."""
    t = np.arange(round(seconds * RADIO_RATE)) / RADIO_RATE
    phase = 2 * np.pi * centre * t + depth * 75e3 / tone * np.sin(2 * np.pi * tone * t)
    return 0.5 * np.exp(1j * phase) + 0.01 * ref.noise(len(t), is_complex=True).ravel()


def receive_fm(capture, tune):
    station = ref.shift(ref.from_cu8(capture), -tune, RADIO_RATE)
    frequency = ref.fm_demod(ref.lowpass(station, 100e3, 101, 10, RADIO_RATE), 75e3, 240000)
    return ref.ema(ref.lowpass(frequency, 15e3, 101, 5, 240000), 0.24).ravel()


def test_the_fm_receiver_plays_a_stations_tone(tmp_path):
    capture = ref.to_cu8(fm_station(0.25, 0) + 0.5 * fm_station(0.25, 400e3, tone=3000))
    capture.tofile(tmp_path / "capture.cu8")
    launch("fm.msdag", tmp_path)

    rate, sound = read_wav(tmp_path / "station.wav")
    assert (rate, sound.shape) == (48000, (12000, 1))
    assert_close(sound[100:, 0], receive_fm(capture, 0)[100:], 3e-5)
    amplitude, snr = fit_tone(sound[100:, 0], 1000)
    assert amplitude == pytest.approx(0.72, abs=0.01)
    assert snr >= 50

    other = run(
        PIPELINES / "fm.msdag",
        None,
        chunks(capture, 100001),
        "audio/x-raw,format=S16LE",
        params="tune=400e3",
    )
    assert fit_tone(other.out.array()[100:, 0] / 32768, 3000)[1] >= 50


def test_the_spectrum_monitor_shows_and_reports_a_carrier(tmp_path):
    carrier = ref.shift(np.ones((3 * 156 * 512 + 512, 1)), 300e3, RADIO_RATE).ravel()
    capture = ref.to_cu8(0.5 * carrier + 0.05 * ref.noise(len(carrier), is_complex=True).ravel())
    capture.tofile(tmp_path / "capture.cu8")
    log = launch("spectrum.msdag", tmp_path, {"autovideosink": "filesink location=pictures.rgb"})

    assert re.findall(r"strongest_hz,.* value=\(double\)([\d.]+)", log) == ["300000"] * 3
    pictures = np.fromfile(tmp_path / "pictures.rgb", np.uint8).reshape(3, 480, 1024, 3)
    brightness = pictures[-1].sum(axis=-1, dtype=int)
    assert (brightness[:3, 512 + 128] == 765).all()
    assert (np.delete(brightness[:3], range(637, 644), axis=1) < 300).all()
    assert not brightness[3:].any()


def test_log_mel_features_match_numpy(tmp_path):
    x = write_wav(tmp_path / "speech.wav", 44100, ref.noise(30000, 2))
    launch("log-mel.msdag", tmp_path)
    features = np.fromfile(tmp_path / "features.f32", "<f4").reshape(-1, 1, 80)
    assert_close(
        10 ** (features / 10), ref.mel_power(ref.resample(x.mean(axis=1, keepdims=True), 160, 441))
    )


def test_the_envelope_spectrum_finds_a_bearings_knocks(tmp_path):
    t = np.arange(48000 * 5 // 2)[:, None] / 48000
    since_knock = t % (1 / 108)
    knocks = 0.1 * np.exp(-since_knock * 600) * np.sin(2 * np.pi * 4200 * since_knock)
    shaft = 0.6 * np.sin(2 * np.pi * 30 * t)
    x = write_wav(tmp_path / "bearing.wav", 48000, shaft + knocks + 0.05 * ref.noise(len(t)))
    launch("envelope.msdag", tmp_path)

    spectra = np.fromfile(tmp_path / "spectra.f32", "<f4").reshape(-1, 1, 1501)
    envelope = ref.butter(
        2 * np.abs(ref.lowpass(ref.shift(x, -4000), 2000, 317, 8)), 5, 2, "high", 6000
    )
    assert_close(spectra, ref.psd(envelope, 3000, average=8, rate=6000))
    assert 2 * spectra[0].argmax() == 108


def test_the_vibration_alarm_reports_only_while_the_machine_shakes(tmp_path):
    t = np.arange(8000)[:, None] / 8000
    shaking = 0.4 * np.sin(2 * np.pi * 120 * t) * ((t >= 0.5) & (t < 0.8)) * [0, 1]
    whine = 0.3 * np.sin(2 * np.pi * 3500 * t)
    x = write_wav(tmp_path / "machine.wav", 8000, shaking + whine + [0.65, -0.2])
    log = launch("vibration-alarm.msdag", tmp_path)

    reports = re.findall(r"vibration, timestamp=\(\w+\)(\d+).*<(.*)>", log)
    assert [int(time) for time, _ in reports] == [500_000_000, 600_000_000, 700_000_000]
    band = ref.butter(ref.butter(x - x[0], 10, 2, "high", 8000), 1000, 4, rate=8000)
    levels = [re.findall(r"\d[\d.e-]*", value) for _, value in reports]
    assert_close(np.array(levels, float), np.sqrt(np.mean(ref.frames(band, 800) ** 2, -1))[5:8])


def test_the_vibration_alarm_takes_no_bad_sample_for_a_jolt():
    still = np.full(9600, 9.81, "<f4")
    still[5000] = np.nan
    assert run(PIPELINES / "vibration-alarm.msdag", audio_caps(), [still]).reports == []


def test_an_ads_b_capture_matches_scipy(samples):
    data = (samples / "modes1.bin").read_bytes()
    x = ref.from_cu8(data)
    shifted = ref.shift(x, 25e4, 2e6)
    cases = {
        "abs(x)": np.abs(x),
        "shift(x, 25e4) | lowpass(4e5, 63, 2)": ref.lowpass(shifted, 4e5, 63, 2, 2e6),
        "psd(x, 1024, average=64)": ref.psd(x, 1024, average=64, rate=2e6),
    }
    check_buffers("unpack(in, 'cu8', 2e6)", cases, None, chunks(data, 65537))


def test_speech_features_match_numpy(samples, tmp_path):
    launch("log-mel.msdag", tmp_path, {"speech.wav": samples / "jfk.wav"})
    features = np.fromfile(tmp_path / "features.f32", "<f4").reshape(-1, 1, 80)
    assert_close(10 ** (features / 10), ref.mel_power(read_wav(samples / "jfk.wav")[1]))


@pytest.mark.parametrize(
    ("name", "format"),
    [("ao73.wav", "S16LE"), ("sine_16ch_s16.wav", "S16LE"), ("sine_mono_s24.wav", "S24LE")],
)
def test_recordings_match_scipy(samples, name, format):
    rate, x = read_wav(samples / name)
    stored = (samples / name).read_bytes().split(b"data", 1)[1][4:]
    size = x.shape[1] * int(format[1:3]) // 8
    high = ref.butter(x, 300, 2, "high", rate)
    cases = {
        "lowpass(x, 2000, 151, 4)": ref.lowpass(x, 2000, 151, 4, rate),
        "butter(x, 300, kind='high') | resample(2, 3)": ref.resample(high, 2, 3),
        "psd(x, 960, average=10)": ref.psd(x, 960, average=10, rate=rate),
    }
    pieces = chunks(stored[: len(x) * size], 4801 * size)
    check_buffers("in", cases, audio_caps(format, rate, x.shape[1]), pieces)
