# SPDX-License-Identifier: LGPL-2.1-or-later
"""Filters that are long enough for the FFT, against SciPy in double precision."""

import numpy as np
import pytest
import signals as ref
from harness import assert_close, usually
from scipy import signal
from signal_runs import check, evaluate
from signals import noise


@pytest.fixture
def saved(tmp_path):
    """Returns the text that loads these taps."""

    def save(taps):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.npy"
        np.save(path, taps)
        return f"load('{path}')"

    return save


def filtered(graph, x, **options):
    (data,) = evaluate([f"{graph} | pack('rf32')"], x, **options)
    return np.frombuffer(data, "<f4")


# Channels, whether the signal is complex, the count of taps, whether they are, `decimate`, `mode`.
CASES = [
    (3, False, 768, False, 1, "same"),
    (1, True, 9001, True, 3, "full"),
    (2, False, 4097, True, 1, "causal"),
    (2, True, 16385, False, 1, "same"),
    (1, False, 8000, False, 7, "full"),
    (1, False, 4096, False, 2, "same"),
]


@pytest.mark.parametrize("number", usually(range(len(CASES)), [0, 1, 2]))
def test_long_filters_match_convolution_in_any_buffers(saved, number):
    channels, is_complex, count, complex_taps, decimate, mode = CASES[number]
    x = noise(25013, channels, is_complex=is_complex)
    taps = noise(count, seed=1, is_complex=complex_taps).ravel()
    graph = f"fir(x, {saved(taps)}, {decimate}, '{mode}')"
    for chunk, length in [(None, len(x)), (311, len(x)), (1, 5)]:
        cases = {graph: ref.fir(x[:length], taps, decimate, mode)}
        check(cases, x[:length], tolerance=2e-6, chunk=chunk, batch_size=16384)


def test_a_long_filter_runs_along_frames(saved):
    x, taps = noise(6000, 2), noise(900, seed=1).ravel()
    check({f"frames(x, 3) | fir({saved(taps)})": ref.fir(ref.frames(x, 3), taps)}, x)


def test_a_bad_sample_spoils_only_the_outputs_that_it_belongs_to(saved):
    x, taps = noise(20000), noise(1000, seed=1).ravel()
    x[[5000, 12000, 19990], 0] = np.nan, np.inf, -np.inf
    actual = filtered(f"fir(x, {saved(taps)}, mode='full')", x, chunk=7000)
    expected = signal.convolve(x.ravel(), taps, method="direct")
    good = np.isfinite(expected)
    np.testing.assert_array_equal(actual[~good], expected[~good])
    assert_close(actual[good], expected[good])


def test_a_long_mean_of_powers_is_never_negative(saved):
    x = noise(9000) * (np.arange(9000) < 1500)[:, None]
    actual = filtered(f"fir(x * x, {saved(np.full(1000, 0.001))})", x)
    assert (actual[:2499] > 0).all()
    assert not actual[2499:].any()
