#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Redraws waterfall.png: pipelines/spectrum.msdag on a synthetic radio capture.

Run it with the built plugin in reach: GST_PLUGIN_PATH=build/plugin docs/images/draw_waterfall.py
"""

import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
LAUNCH = "gst-launch-1.0 -q fdsrc ! msdagbin location=spectrum.msdag ! filesink"
RATE = 2400000
SECONDS = 8
WIDTH, HEIGHT, SHOWN_ROWS = 1024, 480, 240


def one_second(second: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """An FM station, a keyed carrier, a sweep and a frequency hopper, over noise."""
    t = second + np.arange(RATE) / RATE
    loudness = 0.6 + 0.25 * np.sin(2.1 * t) + 0.15 * np.sin(7.3 * t)
    hops = np.repeat(random.integers(0, 8, 4), RATE // 4)
    signals = [
        (0.3, -750e3 * t + loudness * 75e3 / 440 / (2 * np.pi) * np.sin(2 * np.pi * 440 * t)),
        (0.03 * (np.sin(5 * t) + np.sin(8 * t) > -0.3), -400e3 * t),
        (0.03, -200e3 * t + 35e3 * t * t),
        (0.06, (550e3 + 70e3 * hops) * t + 2 * np.sin(2 * np.pi * 1500 * t)),
    ]
    z = np.sum([level * np.exp(2j * np.pi * turns) for level, turns in signals], axis=0)
    parts = z.view(np.float64) + random.normal(0, 0.02, 2 * RATE)
    levels: NDArray[np.uint8] = np.rint(127.5 + 127.5 * parts).astype(np.uint8)
    return levels


def main() -> None:
    random = np.random.default_rng(0)
    capture = b"".join(one_second(second, random).tobytes() for second in range(SECONDS))
    with tempfile.TemporaryDirectory() as folder:
        frames = Path(folder) / "frames.rgb"
        pipelines = HERE.parents[1] / "pipelines"
        subprocess.run(
            [*LAUNCH.split(), f"location={frames}"], input=capture, cwd=pipelines, check=True
        )
        last = np.fromfile(frames, np.uint8, offset=frames.stat().st_size - HEIGHT * WIDTH * 3)
    picture = last.reshape(HEIGHT, WIDTH, 3)[:SHOWN_ROWS, :, ::-1]
    cv2.imwrite(str(HERE / "waterfall.png"), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
