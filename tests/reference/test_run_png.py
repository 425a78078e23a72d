# SPDX-License-Identifier: LGPL-2.1-or-later
"""`msdag run` on each kind of PNG. The files are written here, from the standard."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from msdag_runs import ffmpeg, run

thorough = pytest.mark.thorough
pytestmark = pytest.mark.usefixtures("in_folder")

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
DEPTHS = {GREY: (1, 2, 4, 8, 16), PALETTE: (1, 2, 4, 8)}
# Each pass of an interlaced file: its first row and column, and its steps between them.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]
COLOURS = np.random.default_rng(1).integers(0, 256, (256, 4), np.uint8)


def noise(kind, depth, seed=0):
    return np.random.default_rng(seed).integers(0, 2**depth, (11, 13, CHANNELS[kind]))


def chunk(name, data=b""):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def encode(samples, kind, depth, is_keyed=False, is_interlaced=False):
    """With a key, the first pixel's colour is transparent, or the palette has alpha."""
    passes = ADAM7 if is_interlaced else [(0, 0, 1, 1)]
    rows = [row for y, x, down, across in passes for row in samples[y::down, x::across]]
    bits = [row[..., None] >> np.arange(depth)[::-1] & 1 for row in rows]
    height, width = samples.shape[:2]
    file = b"\x89PNG\r\n\x1a\n"
    file += chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, is_interlaced))
    key = samples[0, 0].astype(">u2")
    if kind == PALETTE:
        file += chunk(b"PLTE", COLOURS[: 2**depth, :3].tobytes())
        key = COLOURS[: 2**depth, 3]
    if is_keyed:
        file += chunk(b"tRNS", key.tobytes())
    pixels = zlib.compress(b"".join(b"\0" + np.packbits(row).tobytes() for row in bits))
    return file + chunk(b"IDAT", pixels) + chunk(b"IEND")


def meaning(samples, kind, depth, is_keyed=False):
    """Grey, RGB or RGBA, with 8 or 16 bits."""
    if kind == PALETTE:
        return COLOURS[samples[..., 0], : 3 + is_keyed]
    dtype = np.uint16 if depth == 16 else np.uint8
    if is_keyed:
        samples = np.dstack([samples, (samples != samples[0, 0]).any(-1) * (2**depth - 1)])
    if samples.shape[-1] == 2:
        samples = samples[..., [0, 0, 0, 1]]
    return (samples * (np.iinfo(dtype).max // (2**depth - 1))).astype(dtype).squeeze()


def read(name):
    picture = cv2.imread(name, cv2.IMREAD_UNCHANGED)
    return picture if picture.ndim == 2 else picture[..., [2, 1, 0, 3][: picture.shape[2]]]


@pytest.mark.parametrize(
    ("kind", "depth", "is_keyed"),
    [
        pytest.param(kind, depth, is_keyed, marks=[] if (kind, depth) == (RGB, 16) else thorough)
        for kind in CHANNELS
        for depth in DEPTHS.get(kind, (8, 16))
        for is_keyed in ([False] if kind in (GREY_ALPHA, RGBA) else [False, True])
    ],
)
def test_a_png_keeps_all_its_bits(kind, depth, is_keyed):
    samples = noise(kind, depth)
    Path("a.png").write_bytes(encode(samples, kind, depth, is_keyed, is_interlaced=not is_keyed))
    assert run("output b = in; flip_x(in)", "a.png", "-o", "b.png", "-o", "b=b.npy").stderr == b""
    expected = meaning(samples, kind, depth, is_keyed)
    np.testing.assert_array_equal(read("b.png"), expected[:, ::-1], strict=True)
    if expected.dtype == np.uint16 and expected.shape[-1] == 3:
        expected = np.insert(expected, 3, 65535, axis=-1)
    np.testing.assert_array_equal(np.load("b.npy"), expected, strict=True)


def test_pngs_that_follow_each_other_are_frames_whatever_lies_between_them():
    frames = [noise(RGBA, 16, seed) for seed in range(3)]
    stream = b"".join(encode(frame, RGBA, 16) + b"old bytes" * 700 for frame in frames)
    run("1 * in", "-", "-o", "b-%d.png", input=stream)
    written = [read(str(name)) for name in sorted(Path().glob("b-*.png"))]
    np.testing.assert_array_equal(np.array(written), np.array(frames, np.uint16), strict=True)


@thorough
def test_a_film_of_pngs_keeps_their_bits_and_times():
    samples = noise(RGBA, 16)
    Path("a.png").write_bytes(encode(samples, RGBA, 16))
    ffmpeg("-loop 1 -r 4 -i a.png -t 1 -c:v png a.mov")
    done = run("report m = mean(in.a); in", "a.mov", "-o", "b.npy")
    np.testing.assert_array_equal(np.load("b.npy"), [samples] * 4)
    assert [line.split(b",")[1] for line in done.stdout.splitlines()][1::2] == [
        b'"time":0.25',
        b'"time":0.75',
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file[:-40], "cut short"),
        pytest.param(lambda file: file + file[:-40], "cut short", marks=thorough),
        pytest.param(lambda file: file[:20] + b"\1" + file[21:], "IHDR: CRC", marks=thorough),
        pytest.param(lambda file: file[:99] + b"x" + file[100:], "damaged: IDAT", marks=thorough),
    ],
)
def test_a_spoilt_png_is_refused(spoil, cause):
    Path("a.png").write_bytes(spoil(encode(noise(RGB, 8), RGB, 8)))
    message = run("in", "a.png", "-o", "b.npy", status=3).stderr.decode()
    assert "Cannot read a.png: the PNG is" in message and cause in message
    assert not Path("b.npy").exists()
