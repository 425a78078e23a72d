#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws the pictures of docs/pictures.md, from what the recipes make of synthetic sources.

GST_PLUGIN_PATH=$PWD/build/plugin docs/images/draw_inputs.py
"""

import re
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from draw_video import HEIGHT, IMAGES, PIPELINES, WIDTH, XS, YS, Array, block, disc, scene, to_bytes

RATE = 48000
# The rectifying matrices of stereo.msdag.
LEFT = [[1, 0.01, -2], [-0.01, 1, 3], [0.00001, 0, 1]]
RIGHT = [[1, -0.02, 4], [0.02, 1, -9], [-0.00002, 0, 1]]


def run(graph: str, sources: dict[str, tuple[str, bytes]], sink: str, option: str) -> bytes:
    """`sources` has a parser and its data for each sink pad."""
    with tempfile.TemporaryDirectory() as folder:
        line = f"gst-launch-1.0 {option} msdagbin name=m location={graph}.msdag ! {sink}"
        for pad, (parser, data) in sources.items():
            Path(folder, pad).write_bytes(data)
            line += f" filesrc location={folder}/{pad} ! {parser} ! m.{pad}"
        return subprocess.check_output(line.split(), cwd=PIPELINES)


def run_pictures(graph: str, width: int, **images: Array) -> Array:
    sources = {}
    for pad, image in images.items():
        rows, columns, channels = image.shape
        parser = f"rawvideoparse format={'rgb' if channels == 3 else 'gray8'}"
        sources[pad] = f"{parser} width={columns} height={rows}", to_bytes(image).tobytes()
    made = run(graph, sources, "video/x-raw,format=RGB ! fdsink", "-q")
    return np.asarray(np.frombuffer(made, np.uint8).reshape(-1, width, 3) / 255)


def save(name: str, *images: Array) -> None:
    gap = np.ones((len(images[0]), 8, 3))
    row = [part for image in images for part in (gap, image * np.ones(3))][1:]
    path = str(IMAGES / f"inputs-{name}.png")
    cv2.imwrite(path, to_bytes(np.hstack(row))[..., ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 9])


def draw_mosaic() -> None:
    dusk, near = scene(170)[:, ::-1] * [0.9, 0.6, 0.6], scene()[90:, 120:280]
    grey = scene(180)[:, :240, 1:2]
    save(
        "mosaic",
        run_pictures("mosaic", 2 * WIDTH, sink=scene(), sink_b=dusk, sink_c=near, sink_d=grey),
    )


def draw_chroma_key() -> None:
    front = np.array([0.15, 0.7, 0.25]) * (1 - 0.3 * YS[..., None] / HEIGHT)
    for shape, colour in [
        (np.maximum(disc(190, 140, 36), block(154, 140, 227, HEIGHT)), (0.5, 0.15, 0.45)),
        (disc(190, 84, 24), (0.9, 0.7, 0.55)),
    ]:
        front = front * (1 - shape) + shape * colour
    behind = scene(280)
    save(
        "chroma-key",
        front,
        behind,
        run_pictures("chroma-key", WIDTH, sink=front, sink_behind=behind),
    )


def view_of_layers(matrix: list[list[float]], moves: int) -> Array:
    """A wall, a box and a ball, each with a texture of its own."""
    random = np.random.default_rng(0)
    view: Array = np.zeros((HEIGHT, WIDTH, 1))
    for shape, disparity, grey in [
        (np.ones_like(view), 3, 0.7),
        (block(60, 50, 150, 150), 14, 0.5),
        (disc(225, 100, 45), 27, 0.3),
    ]:
        cells = random.integers(-1, 2, (HEIGHT // 3 + 1, WIDTH // 3 + 1))
        texture = grey + 0.15 * cells[YS.astype(int) // 3, XS.astype(int) // 3, None]
        moved, paint = (np.roll(each, -moves * disparity, axis=1) for each in (shape, texture))
        view = np.asarray(view * (1 - moved) + moved * paint, np.float64)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    seen = cv2.warpPerspective(
        view, np.array(matrix), (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(seen)[..., None]


def draw_stereo() -> None:
    left, right = view_of_layers(LEFT, 0), view_of_layers(RIGHT, 1)
    save("stereo", left, right, run_pictures("stereo", WIDTH, sink=left, sink_right=right))


def draw_microphones() -> None:
    """For 4 s, a noise moves along a line 2 m from the microphones."""
    random = np.random.default_rng(0)
    times = np.arange(4 * RATE) / RATE
    delays = (np.hypot(2 * times - 4.5, 2) - np.hypot(2 * times - 3.5, 2)) / 343
    near = np.convolve(random.normal(0, 0.05, len(times)), np.ones(4), "same")
    far = np.interp(times - delays, times, near) + random.normal(0, 0.02, len(times))
    parser = f"rawaudioparse pcm-format=f32le sample-rate={RATE} num-channels=1"
    sounds = {"sink": near, "sink_far": far}
    sources = {pad: (parser, sound.astype("<f4").tobytes()) for pad, sound in sounds.items()}
    printed = run("microphones", sources, "fakesink", "-m").decode()
    reports = re.findall(r"timestamp=\(guint64\)(\d+).*?value=\(\w+\)[< ]*([-\d.e]+)", printed)

    def place(time: float, delay: float) -> tuple[int, int]:
        return round(64 + 140 * time), round(85 - 24000 * delay)

    chart = np.full((190, 648, 3), 255, np.uint8)
    labels = {f"{ms:+} ms": (8, place(0, ms / 1000)[1] + 4) for ms in (-3, 0, 3)}
    labels |= {f"{second} s": (place(second, 0)[0] - 10, 182) for second in range(5)}
    for text, corner in labels.items():
        cv2.putText(
            chart, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4, (60, 60, 60), 1, cv2.LINE_AA
        )
    curve = np.array([place(*point) for point in zip(times[::4800], delays[::4800], strict=True)])
    cv2.polylines(chart, [curve], False, (160, 160, 160), 1, cv2.LINE_AA)
    for start, delay in reports:
        middle = int(start) / 1e9 + 2048 / RATE
        cv2.circle(chart, place(middle, float(delay)), 3, (30, 90, 200), -1, cv2.LINE_AA)
    save("microphones", np.asarray(chart / 255))


if __name__ == "__main__":
    draw_mosaic()
    draw_chroma_key()
    draw_stereo()
    draw_microphones()
