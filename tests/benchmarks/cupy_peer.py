# SPDX-License-Identifier: LGPL-2.1-or-later
"""The benchmark's CuPy peer: library calls on four streams, from and to pinned memory.

It answers msdag-benchmark's requests on standard input. Each job is first checked against the
same function on NumPy and SciPy.
"""

import statistics
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
from peer import serve

STREAMS, RING, RUNS = 4, 32, 5


def edges(lib, frame):
    soft = lib.ndimage.gaussian_filter(frame.astype("f4") / 255, 1, mode="nearest", truncate=2)
    across, down = (lib.ndimage.sobel(soft, axis, mode="nearest") for axis in (1, 0))
    return (lib.xp.hypot(across, down) > 0.235).astype("u1") * np.uint8(255)


def spectrum(lib, pairs):
    frames = (pairs.astype("f4") / 32768).view("c8").reshape(256, 1024)
    power = (lib.xp.abs(lib.xp.fft.fft(frames * lib.window)) ** 2).mean(axis=0)
    return 10 * lib.xp.log10(lib.xp.fft.fftshift(power) / (1e8 * 384))


def fm(lib, pairs):
    """Unlike the element, this neither tunes nor keeps history, which only saves it work.

    De-emphasis is folded into the audio filter's taps, since CuPy's recursive filter is slower.
    """
    samples = ((pairs.astype("f4") - 127.5) / 127.5).view("c8")
    station = lib.signal.upfirdn(lib.channel, samples, down=10)[: len(samples) // 10]
    turns = lib.xp.angle(station[1:] * station[:-1].conj()) * np.float32(3.2 / (2 * np.pi))
    sound = lib.signal.upfirdn(lib.audio, turns, down=5)[: len(turns) // 5]
    return to_levels(lib, sound)


def to_levels(lib, values):
    return lib.xp.clip(lib.xp.rint(values * 32768), -32768, 32767).astype("i2")


def channelize(count, lib, pairs):
    """This keeps no history either."""
    samples = (pairs.astype("f4") / 32768).view("c8")
    channels = lib.channelize_poly(samples, getattr(lib, f"bank{count}"), count)
    return to_levels(lib, lib.xp.ascontiguousarray(channels.T).view("f4"))


def channelize_poly(samples, taps, count):
    """CuPy's function of this name, which SciPy lacks."""
    from scipy.signal import lfilter

    branches = zip(taps.reshape(-1, count).T, samples.reshape(-1, count).T[::-1], strict=True)
    filtered = [lfilter(weights, 1, branch) for weights, branch in branches]
    return (count * np.fft.ifft(filtered, axis=0)).astype("c8")


def stft(lib, levels):
    """Four sums of slices do the overlap-add, since CuPy's own istft loops over the frames."""
    xp, count = lib.xp, len(levels) // 256 - 3
    samples = levels.astype("f4") / 32768
    frames = xp.lib.stride_tricks.as_strided(samples, (count, 1024), (256 * 4, 4))
    frames = xp.fft.irfft(xp.fft.rfft(frames * lib.window)) * lib.inverse_window
    sums = xp.zeros((count + 3, 256), "f4")
    for part in range(4):
        sums[part : part + count] += frames[:, 256 * part : 256 * (part + 1)]
    return to_levels(lib, sums.ravel())


# The function, its input's shape and type, and how far its output may be from SciPy's.
JOBS = {
    "edges": (edges, (1080, 1920), "u1", 0),
    "spectrum": (spectrum, (2 * 262144,), "i2", 0.01),
    "fm": (fm, (2 * 1048576,), "u1", 2),
    "channelize64": (partial(channelize, 64), (2 * 262144,), "i2", 1),
    "channelize1024": (partial(channelize, 1024), (2 * 262144,), "i2", 1),
    "stft": (stft, (524288,), "i2", 1),
}


def library(xp, ndimage, signal, polyphase):
    from scipy.signal import firwin, get_window, upfirdn

    de_emphasis = upfirdn([1], 0.24 * 0.76 ** np.arange(48), up=5)
    tables = {
        "window": get_window("hann", 1024),
        "channel": firwin(101, 100e3, fs=2.4e6),
        "audio": np.convolve(firwin(101, 15e3, fs=240e3), de_emphasis),
        "inverse_window": get_window("hann", 1024) / 1.5,
        "bank64": firwin(16 * 64, 1 / 64, window=("kaiser", 8)),
        "bank1024": firwin(16 * 1024, 1 / 1024, window=("kaiser", 8)),
    }
    arrays = {name: xp.asarray(table, "f4") for name, table in tables.items()}
    return SimpleNamespace(
        xp=xp, ndimage=ndimage, signal=signal, channelize_poly=polyphase, **arrays
    )


def measure(name, seconds):
    import cupy
    import cupyx
    import cupyx.scipy.ndimage
    import cupyx.scipy.signal
    import cupyx.signal
    import scipy.ndimage
    import scipy.signal

    job, shape, dtype, tolerance = JOBS[name]
    lib = library(cupy, cupyx.scipy.ndimage, cupyx.scipy.signal, cupyx.signal.channelize_poly)
    ring = cupyx.empty_pinned((RING, *shape), dtype)
    ring[:] = np.frombuffer(np.random.default_rng(1).bytes(ring.nbytes), dtype).reshape(ring.shape)
    first = job(lib, cupy.asarray(ring[0])).get()
    right = job(library(np, scipy.ndimage, scipy.signal, channelize_poly), ring[0])
    if np.mean(np.abs(first.astype("f8") - right) > tolerance) > 0.01:
        raise ValueError("wrong output")

    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(STREAMS)]
    inputs = [cupy.empty(shape, dtype) for _ in streams]
    outputs = [cupyx.empty_pinned(first.shape, first.dtype) for _ in streams]

    def run():
        count, start = 0, time.perf_counter()
        while count < RING or time.perf_counter() - start < seconds / RUNS:
            slot = count % STREAMS
            with streams[slot] as stream:
                stream.synchronize()
                inputs[slot].set(ring[count % RING], stream=stream)
                job(lib, inputs[slot]).get(stream=stream, out=outputs[slot], blocking=False)
            count += 1
        cupy.cuda.Device().synchronize()
        return count / (time.perf_counter() - start)

    run()
    return statistics.median(run() for _ in range(RUNS))


if __name__ == "__main__":
    serve(measure)
