#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws the before-and-after pictures of docs/video.md, and writes pipelines/lens-map.npy.

    GST_PLUGIN_PATH=$PWD/build/plugin docs/images/draw_video.py

Each "before" is a synthetic scene, and each "after" is what the element makes of it.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

IMAGES = Path(__file__).resolve().parent
PIPELINES = IMAGES.parents[1] / "pipelines"
WIDTH, HEIGHT = 320, 180
YS, XS = np.mgrid[:HEIGHT, :WIDTH].astype(np.float64)
# The lens of lens.msdag, with its focal length as a fraction of the width.
FOCAL, K1, K2 = 0.7, -0.28, 0.07


def disc(x: float, y: float, radius: float) -> Array:
    return np.asarray(np.clip(radius + 0.5 - np.hypot(XS - x, YS - y), 0, 1)[..., None])


def block(left: int, top: int, right: int, bottom: int) -> Array:
    return np.asarray(1.0 * ((left <= XS) & (right > XS) & (top <= YS) & (bottom > YS))[..., None])


def scene(ball_x: float = 215) -> Array:
    """A house, the sun and a ball."""
    image = np.array([0.35, 0.6, 0.9]) + YS[..., None] / HEIGHT * [0.5, 0.35, 0.1]
    for shape, colour in [
        (block(0, 125, WIDTH, HEIGHT), (0.25, 0.5, 0.2)),
        (disc(265, 38, 20), (1, 0.92, 0.45)),
        (block(40, 70, 140, 140), (0.92, 0.88, 0.8)),
        (block(0, 0, WIDTH, 70) * (np.abs(XS - 90) < 1.7 * (YS - 34))[..., None], (0.6, 0.2, 0.15)),
        (block(52, 85, 80, 110), (0.15, 0.25, 0.45)),
        (block(100, 92, 124, 140), (0.4, 0.25, 0.12)),
        (disc(ball_x, 148, 15), (1, 0.65, 0.55)),
    ]:
        image = image * (1 - shape) + shape * colour
    return np.asarray(image)


def to_bytes(image: Array) -> NDArray[np.uint8]:
    return np.asarray(np.rint(255 * np.clip(image, 0, 1)), np.uint8)


def run(graph: str, caps: str, frames: list[bytes], taken: str) -> bytes:
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"".join(frames))
        file.flush()
        line = (
            f"gst-launch-1.0 -q filesrc location={file.name} blocksize={len(frames[0])}"
            f" ! {caps},width={WIDTH},height={HEIGHT},framerate=30/1"
            f" ! msdagbin location={graph}.msdag ! {taken} ! fdsink"
        )
        return subprocess.check_output(line.split(), cwd=PIPELINES)


def last_frame(graph: str, caps: str, frames: list[bytes]) -> Array:
    made = run(graph, caps, frames, "video/x-raw,format=RGB")
    return np.asarray(np.frombuffer(made, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)[-1] / 255)


def save(name: str, before: Array, after: Array) -> None:
    sides = [np.broadcast_to(side, (*side.shape[:2], 3)) for side in (before, after)]
    pair = np.hstack([sides[0], np.ones((HEIGHT, 8, 3)), sides[1]])
    cv2.imwrite(str(IMAGES / f"video-{name}.png"), to_bytes(pair)[..., ::-1])


def draw_rgb(graph: str, images: list[Array]) -> None:
    frames = [to_bytes(image).tobytes() for image in images]
    save(graph, images[-1], last_frame(graph, "video/x-raw,format=RGB", frames))


def draw_detector() -> None:
    made = run("detector", "video/x-raw,format=RGB", [to_bytes(scene()).tobytes()], "other/tensors")
    tensor = np.frombuffer(made, np.float32).reshape(3, 640, 640).transpose(1, 2, 0)
    image = tensor * [0.229, 0.224, 0.225] + [0.485, 0.456, 0.406]
    save("detector", scene(), np.asarray(cv2.resize(image, (HEIGHT, HEIGHT))))


def lens_scale(u: Array, v: Array) -> Array:
    """For a point that lies u and v frame widths from the centre."""
    r2 = (u * u + v * v) / FOCAL**2
    return np.asarray(1 + r2 * (K1 + K2 * r2))


def write_lens_map() -> None:
    v, u = np.meshgrid(np.linspace(-0.5, 0.5, 19), np.linspace(-0.5, 0.5, 33), indexing="ij")
    scale = lens_scale(u, v * HEIGHT / WIDTH)
    np.save(PIPELINES / "lens-map.npy", np.dstack([0.5 + u * scale, 0.5 + v * scale]).astype("<f4"))


def draw_lens() -> None:
    seen_u, seen_v = (XS - (WIDTH - 1) / 2) / WIDTH, (YS - (HEIGHT - 1) / 2) / WIDTH
    u, v = seen_u, seen_v
    for _ in range(20):
        scale = lens_scale(u, v)
        u, v = seen_u / scale, seen_v / scale
    squares = np.clip(0.5 + 5 * np.sin(u * 12 * np.pi) * np.sin(v * 12 * np.pi), 0, 1)
    draw_rgb("lens", [squares[..., None] * [0.8, 0.7, 0.5] + [0.1, 0.2, 0.4]])


def draw_raw_camera() -> None:
    matrix = np.array([[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [0, -0.5, 1.5]])
    sensor = scene() ** 2.2 @ np.linalg.inv(matrix).T / [1.8, 1, 1.5]
    raw = np.take_along_axis(sensor, (XS % 2 + YS % 2).astype(int)[..., None], axis=2)
    frames = [to_bytes(raw).tobytes()]
    save("raw-camera", raw, last_frame("raw-camera", "video/x-bayer,format=rggb", frames))


def draw_thermal() -> None:
    warmth = np.asarray(cv2.GaussianBlur(scene() @ [1, 0, -0.6], (0, 0), 1.5))
    levels = np.rint(29000 + 500 * warmth).astype("<u2")
    levels[20, 30] = 65535
    after = last_frame("thermal", "video/x-raw,format=GRAY16_LE", [levels.tobytes()])
    save("thermal", levels[..., None] / 65535, after)


if __name__ == "__main__":
    write_lens_map()
    draw_rgb("edges", [scene()])
    draw_rgb("ten-kernels", [scene()])
    draw_rgb("motion", [scene(x) for x in range(-40, 216, 15)])
    draw_detector()
    draw_lens()
    draw_raw_camera()
    draw_thermal()
