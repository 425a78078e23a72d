# SPDX-License-Identifier: LGPL-2.1-or-later
"""Further signals: they line up by sample, and read as zeros where they have none."""

import numpy as np
import pytest
import scipy.signal
from harness import (
    DISCONT,
    GAP,
    SECOND,
    Buffer,
    ElementError,
    NewCaps,
    assert_close,
    audio_caps,
    chunks,
    run,
    usually,
)

RATE = 8000
MONO = audio_caps("F32LE", RATE)
PAIR = "input b; merge(in, b)"


def noise(count, seed, channels=None):
    shape = count if channels is None else (count, channels)
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype("<f4")


def at(sample, data, flags=0):
    return Buffer(data, sample * SECOND // RATE, flags=flags)


def placed(count, *runs):
    """Zeros, but for each (first, samples)."""
    signal = np.zeros(count + 10_000, runs[0][1].dtype)
    for first, samples in runs:
        signal[first : first + len(samples)] = samples
    return signal[:count]


def second_of(lead, caps, buffers, **properties):
    """What PAIR reads from `b`."""
    result = run(PAIR, MONO, lead, inputs={"b": (caps, buffers)}, **properties).out.array()
    return result[:, 1]


@pytest.mark.parametrize("batch_size", [0, 97])
@pytest.mark.parametrize(
    ("size", "other_size"), [(1000, 1000), (7, 3001), (30_000, 13), (999, 20_000)]
)
def test_samples_line_up_however_they_are_cut(size, other_size, batch_size):
    a, b = noise(30_000 if size > 7 else 3000, 1), noise(25_000, 2)
    further = {"b": (MONO, chunks(b, other_size))}
    result = run(PAIR, MONO, chunks(a, size), inputs=further, batch_size=batch_size)
    np.testing.assert_array_equal(result.out.array().T, [a, placed(len(a), (0, b[: len(a)]))])


def test_a_signal_is_zero_before_between_and_after_its_buffers():
    b, c = noise(300, 1), noise(200, 2)
    buffers = [at(123, b[:100]), Buffer(b[100:]), at(500, b"", GAP), at(1501, c, DISCONT)]
    result = second_of(chunks(noise(2000, 0), 256), MONO, buffers)
    np.testing.assert_array_equal(result, placed(2000, (123, b), (1501, c)))


def test_what_comes_before_in_is_passed_over():
    b = noise(2000, 1)
    result = second_of([at(777, noise(500, 0))], MONO, [at(0, b[:300]), at(300, b[300:])])
    np.testing.assert_array_equal(result, b[777:1277])


def test_timestamps_that_jitter_move_no_sample():
    b = noise(1000, 1)
    buffers = [at(100 * n + 9 * (n % 3), piece) for n, piece in enumerate(chunks(b, 100))]
    np.testing.assert_array_equal(second_of([noise(1000, 0)], MONO, buffers), b)


def test_missing_samples_of_an_unsigned_format_are_zero():
    b = np.arange(100, 200, dtype=np.uint8)
    lead = chunks(noise(900, 0), 150)
    result = second_of(lead, audio_caps("U8", RATE), [at(130, b)], batch_size=64, depth=2)
    np.testing.assert_array_equal(result, placed(900, (130, (b - 128.0) / 128)))


def test_new_caps_lose_no_sample():
    b = np.random.default_rng(1).integers(-30000, 30000, 1000).astype("<i2")
    steps = [b[:450], NewCaps(MONO), (b[450:] / 32768).astype("<f4")]
    result = second_of(chunks(noise(1000, 0), 300), audio_caps("S16LE", RATE), steps)
    np.testing.assert_array_equal(result, b / 32768)


def test_a_filter_runs_across_a_signal_of_other_channels_and_layout():
    a, b = noise(1500, 1), noise(1200, 2, channels=2)
    caps = audio_caps("F32LE", RATE, 2, "non-interleaved")
    further = {"b": (caps, [piece.T.copy() for piece in chunks(b, 500)])}
    graph = "input b; in - iir(b[0] + 2 * b[1], [0.5], [1, -0.5])"
    result = run(graph, MONO, chunks(a, 333), inputs=further).out.array()

    mixed = placed(1500, (0, b[:, 0] + 2 * b[:, 1]))
    assert_close(result[:, 0], a - scipy.signal.lfilter([0.5], [1, -0.5], mixed))


@pytest.mark.parametrize(("size", "other_size"), [(4096, 4096), (1001, 333), (50_000, 1)])
def test_raw_bytes_line_up_and_end_in_zeros(size, other_size):
    random = np.random.default_rng(0)
    a = random.integers(-30000, 30000, (3000, 2)).astype("<i2")
    b = random.integers(0, 256, (2000, 2)).astype(np.uint8)
    graph = """input b; def radio(x, type) = unpack(x, type, 2.4e6)
        other = radio(b, 'cu8'); radio(in, 'ci16') * conj(other) | pack('cf32')"""
    further = {"b": (None, chunks(b.tobytes(), other_size))}
    result = run(graph, None, chunks(a.tobytes(), size), inputs=further).out.array(np.complex64)

    other = placed(3000, (0, (b - 127.5) / 127.5 @ [1, 1j]))
    assert_close(result, a / 32768 @ [1, 1j] * other.conj())
    assert not result[2000:].any()


@pytest.mark.parametrize("unpacked", usually(["in", "b"], ["b"]))
def test_audio_and_raw_bytes_go_together(unpacked):
    audio, raw = noise(1000, 1), noise(1000, 2)
    inputs = {"in": (MONO, chunks(audio, 300)), "b": (MONO, chunks(audio, 300))}
    inputs[unpacked] = (None, chunks(raw.tobytes(), 777))
    other = "b" if unpacked == "in" else "in"
    graph = f"input b; {other} - unpack({unpacked}, 'rf32', {RATE})"
    result = run(graph, *inputs.pop("in"), inputs=inputs).out.array()
    np.testing.assert_array_equal(result[:, 0], audio - raw)


def test_both_inputs_may_lose_packets():
    a, b = np.random.default_rng(0).integers(1, 30000, (2, 12, 20)).astype("<i2")
    graph = """input b; def read(x) = unpack(x, 'ri16', 8000, packet=42, header=2, counter=[0, 2])
        merge(read(in), read(b)) | pack('ri16')"""

    def send(samples, lost):
        kept = [n for n in range(12) if n not in lost]
        packets = [n.to_bytes(2, "big") + samples[n].tobytes() for n in kept]
        samples[lost] = 0
        return [*packets[:-1], packets[-1][:-4]]

    result = run(graph, None, send(a, [3, 4, 5]), inputs={"b": (None, send(b, [8]))})
    expected = np.stack([a.ravel(), b.ravel()], axis=1)[:-2]
    np.testing.assert_array_equal(result.out.array("<i2").reshape(-1, 2), expected)
    assert result.stats["packets-lost"] == 4


def test_another_rate_is_refused_with_the_remedy():
    further = {"b": (audio_caps("F32LE", 44100), [noise(10, 1)])}
    with pytest.raises(ElementError, match=r"44100.*audioresample ! audio/x-raw,rate=8000.*sink_b"):
        run(PAIR, MONO, [noise(10, 0)], inputs=further)
