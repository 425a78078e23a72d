# SPDX-License-Identifier: LGPL-2.1-or-later
"""`msdag run` on each kind of PNG. The files are written here, from the standard."""

import json
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from msdag_runs import decode, ffmpeg, run
from PIL import Image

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


def header(width, height, kind=RGB, depth=8, is_interlaced=False):
    return chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, is_interlaced))


def encode(samples, kind, depth, is_keyed=False, is_interlaced=False):
    """With a key, the first pixel's colour is transparent, or the palette has alpha."""
    passes = ADAM7 if is_interlaced else [(0, 0, 1, 1)]
    rows = [row for y, x, down, across in passes for row in samples[y::down, x::across]]
    bits = [row[..., None] >> np.arange(depth)[::-1] & 1 for row in rows]
    height, width = samples.shape[:2]
    file = b"\x89PNG\r\n\x1a\n" + header(width, height, kind, depth, is_interlaced)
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


def list_times(done):
    return [json.loads(line)["time"] for line in done.stdout.splitlines()]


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
    done = run("1 * in", "-", "-o", "b-%d.png", input=stream + stream[:500])
    assert b"The last PNG is cut short" in done.stderr
    written = [read(str(name)) for name in sorted(Path().glob("b-*.png"))]
    np.testing.assert_array_equal(np.array(written), np.array(frames, np.uint16), strict=True)


@pytest.mark.parametrize("codec", ["png", pytest.param("mjpeg", marks=thorough)])
def test_pictures_in_a_pipe_become_a_film_of_30_frames_a_second(codec):
    stream = ffmpeg(f"-f lavfi -i testsrc=s=64x48:r=5:d=1 -c:v {codec} -f image2pipe -")
    done = run("report m = mean(in); in", "-", "-o", "b.mp4", input=stream)
    assert list_times(done) == pytest.approx(np.arange(5) / 30, abs=1e-6)
    assert len(decode("b.mp4")) == 5


@pytest.mark.parametrize("source", ["a.png", pytest.param("a.npy", marks=thorough)])
def test_a_grey_result_of_16_bit_colour_is_grey(source):
    samples = noise(RGB, 16).astype(np.uint16)
    Path("a.png").write_bytes(encode(samples, RGB, 16))
    np.save("a.npy", samples)
    run("output b = in; in.g", source, "-o", "g.png", "-o", "b=b.png")
    np.testing.assert_array_equal(read("g.png"), samples[..., 1], strict=True)
    np.testing.assert_array_equal(read("b.png"), samples, strict=True)


@thorough
def test_an_orientation_counts_wherever_it_is_in_a_pipe():
    samples, exif = noise(RGB, 8), Image.Exif()
    exif[0x0112] = 6
    file = encode(samples, RGB, 8)
    late = chunk(b"tEXt", b"Comment\0" + b"long" * 9000) + chunk(b"eXIf", exif.tobytes()[6:])
    run("in", "-", "-o", "b.png", input=file[:-12] + late + file[-12:])
    np.testing.assert_array_equal(read("b.png"), np.rot90(samples, -1))


@thorough
@pytest.mark.parametrize("film", ["a.mov", "a.mkv"])
def test_a_film_of_pngs_keeps_their_bits_and_times(film):
    samples = noise(RGBA, 16)
    Path("a.png").write_bytes(encode(samples, RGBA, 16))
    ffmpeg(f"-loop 1 -r 4 -i a.png -t 1 -c:v png -color_range tv {film}")
    done = run("report m = mean(in.a); 1 * in", film, "-o", "b.npy")
    np.testing.assert_array_equal(np.load("b.npy"), [samples] * 4)
    assert list_times(done) == [0, 0.25, 0.5, 0.75]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file[:-40], "cut short"),
        pytest.param(lambda file: file[:8], "cut short", marks=thorough),
        (lambda file: file[:33] + chunk(b"acTL", struct.pack(">II", 2, 0)) + file[33:], "animated"),
        pytest.param(lambda file: file[:20] + b"\1" + file[21:], "IHDR: CRC", marks=thorough),
        pytest.param(lambda file: file[:99] + b"x" + file[100:], "damaged: IDAT", marks=thorough),
    ],
)
def test_a_png_that_cannot_be_read_whole_is_refused(spoil, cause):
    Path("a.png").write_bytes(spoil(encode(noise(RGB, 8), RGB, 8)))
    message = run("in", "a.png", "-o", "b.npy", status=3).stderr.decode()
    assert "Cannot read a.png: the PNG is" in message and cause in message
    assert not Path("b.npy").exists()


@thorough
def test_a_huge_png_is_refused_by_its_header():
    file = encode(noise(RGB, 8), RGB, 8)
    Path("a.png").write_bytes(file[:8] + header(2**20, 2**20) + file[33:])
    # The decoder's end races with the command's, so one try would prove little.
    for _ in range(30):
        assert b"1048576x1048576" in run("in", "a.png", "-o", "b.npy", status=4).stderr
