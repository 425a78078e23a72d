# SPDX-License-Identifier: LGPL-2.1-or-later
"""Starts `msdag run`, and makes and reads its files with other programs."""

import json
import os
import subprocess

import numpy as np
from harness import BACKEND
from PIL import Image
from rig import BUILD_DIR

FRAMES = 10
COLOURS = np.array([[0, 0, 0], [255, 255, 255], [200, 40, 40], [30, 160, 90]])
BARS = np.tile(np.repeat(COLOURS, 16, axis=0), (48, 1, 1)).astype(np.uint8)
TIMEOUT = 60


def start(*arguments, env=(), **options):
    """With no GST_PLUGIN_PATH, so that the command has to find the plugin beside it."""
    settings = {
        **os.environ,
        "GST_REGISTRY": str(BUILD_DIR / "tests/registry.bin.run"),
        **dict(env),
    }
    settings.pop("GST_PLUGIN_PATH", None)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [BUILD_DIR / "lib/cli/msdag", "run", "--set", f"backend={BACKEND}", *arguments]
    return subprocess.Popen(command, env=settings, **{**pipes, **options})


def finish(process, status=0, input=None):
    try:
        printed = process.communicate(input, timeout=TIMEOUT)
    finally:
        process.kill()
    assert process.returncode == status, printed[1]
    return subprocess.CompletedProcess(process.args, status, *printed)


def run(*arguments, status=0, input=None, **options):
    return finish(start(*arguments, **options), status, input)


def ffmpeg(line, program="ffmpeg -nostdin -y"):
    command = f"{program} -v error {line}".split()
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=TIMEOUT).stdout


def probe(path):
    """Its streams, with video first."""
    streams = json.loads(ffmpeg(f"-show_streams -of json {path}", "ffprobe"))["streams"]
    return sorted(streams, key=lambda stream: stream["codec_type"] != "video")


def decode(path):
    video = probe(path)[0]
    line = f"-i {path} -vsync passthrough -sws_flags accurate_rnd -pix_fmt rgb24 -f rawvideo -"
    return np.frombuffer(ffmpeg(line), np.uint8).reshape(-1, video["height"], video["width"], 3)


def make_png():
    Image.fromarray(BARS).save("bars.png")
    return "bars.png"


def make_film(path, options="-pix_fmt yuv420p"):
    """One second of BARS, and a tone of 440 Hz."""
    ffmpeg(f"-loop 1 -r {FRAMES} -i {make_png()} -f lavfi -i sine=440 -t 1 {options} {path}")


def tone(rate=8000):
    """One second that grows louder."""
    time = np.arange(rate) / rate
    return np.rint(20000 * time * np.sin(2 * np.pi * 440 * time)).astype(np.int16)
