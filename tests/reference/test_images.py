# SPDX-License-Identifier: LGPL-2.1-or-later
"""The image operators against OpenCV, PIL, SciPy and their formulas, whole and in slices."""

import cv2
import image_reference as reference
import numpy as np
import pytest
from frames import PATTERNS, video_caps
from harness import assert_close, image_input, random_images, usually
from mistakes import assert_refused
from PIL import Image
from scipy import ndimage
from video_reference import Video
from video_runs import run_each

WIDTH, HEIGHT = 131, 67
COLOUR = random_images(2, HEIGHT, WIDTH, 3)
GREY = random_images(2, HEIGHT, WIDTH)
YS, XS = np.mgrid[:HEIGHT, :WIDTH].astype(float)
BLACK = video_caps("RGB", 40, 24), [bytes(3 * 40 * 24)]
TINY = [(1, 1), (2, 2), (1, 5), (5, 1)]


def check(cases, images, tolerance=1e-5, given=None):
    """`cases` maps an expression to what it should make of one image."""
    given = given or image_input(images)
    whole = run_each(cases, *given, slices=1, batch_size=1)
    sliced = run_each(cases, *given, slices=7, batch_size=1)
    for (graph, function), values, in_slices in zip(cases.items(), whole, sliced, strict=True):
        expected = np.array([np.atleast_3d(function(image)) for image in images])
        try:
            assert_close(values[..., None] if values.ndim == 3 else values, expected, tolerance)
            np.testing.assert_array_equal(in_slices, values)
        except AssertionError as error:
            raise AssertionError(f"{graph}: {error}") from None


def filter2d(image, weights):
    return cv2.filter2D(image, -1, np.array(weights, float), borderType=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("images", [GREY, COLOUR], ids=["grey", "colour"])
def test_blurs(images):
    cases = {
        "gaussian(in, 1.3)": lambda i: reference.gaussian(i, 1.3),
        "gaussian(in, 1, radius=2)": lambda i: cv2.GaussianBlur(
            i, (5, 5), 1, borderType=cv2.BORDER_REPLICATE
        ),
        "gaussian(in, 24)": lambda i: reference.gaussian(i, 24),
        "gaussian(in, 0)": lambda i: i,
        "box(in, 9)": lambda i: reference.box(i, 9),
        "box(in, 16)": lambda i: reference.box(i, 16),
        "unsharp(in, 1.3, 0.8)": lambda i: i + 0.8 * (i - reference.gaussian(i, 1.3)),
    }
    check(cases, images)


def test_tiles_of_several_frames_in_one_batch():
    images = random_images(5, HEIGHT, WIDTH, 4)
    graphs = ["gaussian(rgba(in), 2)"]
    (values,) = run_each(graphs, *image_input(images), batch_size=3, batch_timeout=10**10)
    assert_close(values, [reference.gaussian(image, 2) for image in images])


def test_convolutions():
    random = np.random.default_rng(1)
    odd, even, large = (random.normal(size=size).round(2) for size in [(3, 5), (4, 2), (12, 13)])
    cases = {
        f"convolve(in, {weights.tolist()})": lambda i, weights=weights: filter2d(i, weights)
        for weights in (odd, even, large, np.array([[1, -2], [2, 1]]))
    }
    cases |= {
        "convolve(in, [1, 0, 2])": lambda i: filter2d(i, [[1, 0, 2]]),
        "convolve(in, [[0, 0]])": lambda i: 0 * i,
        "sobel_x(in)": lambda i: reference.per_channel(ndimage.sobel, i, 1, mode="nearest"),
        "sobel_y(in)": lambda i: reference.per_channel(ndimage.sobel, i, 0, mode="nearest"),
        "laplacian(in)": lambda i: reference.per_channel(ndimage.laplace, i, mode="nearest"),
    }
    check(cases, COLOUR)


def test_gradients_of_flat_ground_are_exactly_zero():
    flat = np.arange(256).reshape(256, 1, 1, 1) * np.ones((3, 4, 1)) / 255
    (values,) = run_each(["merge(sobel_x(in), sobel_y(in), laplacian(in))"], *image_input(flat))
    np.testing.assert_array_equal(values, np.zeros((256, 3, 4, 3)))


def test_rank_filters():
    cases = {
        "median(in)": lambda i: reference.median(i, 1),
        "median(in.g, 2)": lambda i: reference.median(i[..., 1:2], 2),
        "median(in - 0.5, 3)": lambda i: reference.median(i - 0.5, 3),
        "median(in.r > 0.5, 6)": lambda i: reference.median(1.0 * (i[..., :1] > 0.5), 6),
        "dilate(in - 2)": lambda i: cv2.dilate(i - 2, np.ones((3, 3))),
        "erode(in + 2, 2)": lambda i: cv2.erode(i + 2, np.ones((5, 5))),
        "dilate(in * xpos(in), 17)": lambda i: reference.dilate(i * XS[..., None], 17),
        "erode(in + ypos(in), 17)": lambda i: reference.erode(i + YS[..., None], 17),
    }
    check(cases, COLOUR, 1e-6)


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "area"])
def test_resize(method):
    cases = {
        f"resize(in, {w}, {h}, '{method}')": lambda i, w=w, h=h: reference.resize(i, w, h, method)
        for w, h in [(50, 29), (262, 101), (13, 200), (WIDTH, 1)]
    }
    check(cases, COLOUR)


def test_resize_agrees_with_opencv():
    methods = {"linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC, "area": cv2.INTER_AREA}
    cases = {
        f"resize(in, 50, 29, '{name}')": lambda i, m=m: cv2.resize(i, (50, 29), interpolation=m)
        for name, m in methods.items()
    }
    check(cases, GREY, 1e-4)


def test_resize_without_a_method_agrees_with_pil_and_its_formula():
    def pil(image, size):
        return Image.fromarray(image[..., 0].astype("f4")).resize(size, Image.BILINEAR)

    sizes = [(50, 29), (262, 101), (13, 200), (130, 66), (WIDTH, 1), (1, HEIGHT)]
    check({f"resize(in, {w}, {h})": lambda i, s=(w, h): pil(i, s) for w, h in sizes}, GREY)
    check(
        {f"resize(in, {w}, {h})": lambda i, s=(w, h): reference.resize(i, *s) for w, h in sizes},
        GREY,
    )


def test_a_thin_wire_survives_shrinking():
    wires = np.eye(64)[8:24, None, :, None].repeat(8, axis=1)
    (values,) = run_each(["resize(in, 8, 1)"], *image_input(wires))
    assert_close(values.reshape(16, 8)[4:].sum(axis=1), np.full(12, 1 / 8))


def test_resize_positions_are_exact_in_the_widest_frame():
    centres = (np.arange(16383) + 0.5) * 16384 / 16383
    nearest = (2 * np.arange(16383) + 1) * 16384 // (2 * 16383)

    def filtered(image):
        taps = nearest[:, None] + [-1, 0, 1]
        weights = np.maximum(0, 1 - abs(taps + 0.5 - centres[:, None]) * 16383 / 16384)
        weights *= (taps >= 0) & (taps < 16384)
        return np.average(image[0, taps % 16384, 0], axis=1, weights=weights)

    cases = {
        "resize(in, 16383, 1, 'nearest')": lambda i: i[:, nearest],
        "resize(in, 16383, 1, 'linear')": lambda i: np.interp(
            centres - 0.5, range(16384), i[0, :, 0]
        ),
        "resize(in, 16383, 1)": filtered,
    }
    check(cases, random_images(1, 1, 16384))


def test_a_size_left_out_and_letterbox():
    def boxed(size, left, top, frame, fill=0, method=None):
        return lambda i: reference.place(
            reference.resize(i, *size, method), left, top, *frame, fill
        )

    cases = {
        "resize(in, 40)": lambda i: reference.resize(i, 40, 20),
        "resize(in, height=20)": lambda i: reference.resize(i, 39, 20),
        "letterbox(in, 64, 64)": boxed((64, 33), 0, 15, (64, 64)),
        "letterbox(in, 64, 64, method='linear')": boxed((64, 33), 0, 15, (64, 64), 0, "linear"),
        "letterbox(in, 64, 64, 1, 'nearest')": boxed((64, 33), 0, 15, (64, 64), 1, "nearest"),
        "letterbox(in, 301, 80, fill=[0.1, 0.5, 1])": boxed(
            (156, 80), 72, 0, (301, 80), [0.1, 0.5, 1]
        ),
        "letterbox(crop(in, 0, 0, 20, 5), 10, 10)": lambda i: boxed((10, 3), 0, 3, (10, 10))(
            i[:5, :20]
        ),
        "letterbox(crop(in, 0, 0, 99, 1), 8, 8)": lambda i: boxed((8, 1), 0, 3, (8, 8))(i[:1, :99]),
    }
    check(cases, COLOUR)


@pytest.mark.parametrize(
    ("aspect", "size", "left", "top"), [("2/1", (64, 16), 0, 24), ("1/3", (42, 64), 11, 0)]
)
def test_letterbox_fits_the_displayed_shape(aspect, size, left, top):
    caps, frames = image_input(GREY)
    cases = {
        "letterbox(in, 64, 64, fill=1)": lambda i: reference.place(
            reference.resize(i, *size), left, top, 64, 64, 1
        )
    }
    check(cases, GREY, given=(f"{caps},pixel-aspect-ratio={aspect}", frames))


def test_moving_pixels():
    cases = {
        "crop(in, 7, 30, 101, 37)": lambda i: i[30:67, 7:108],
        "crop(in, 130, 66, 1, 1)": lambda i: i[66:, 130:],
        "pad(in, 3, 40, 0, 25, fill=0.5)": lambda i: reference.place(i, 3, 40, 134, 132, 0.5),
        "flip_x(in)": lambda i: i[:, ::-1],
        "flip_y(in)": lambda i: i[::-1],
        "transpose(in)": lambda i: i.transpose(1, 0, 2),
        "in | box(1) | transpose | flip_x | box(1)": lambda i: reference.box(
            np.rot90(reference.box(i, 1), -1), 1
        ),
    }
    check(cases, COLOUR, 1e-6)


def test_positions_sizes_and_channels():
    mean, deviation = np.array([0.4, 0.5, 0.6]), np.array([0.2, 0.3, 0.1])
    cases = {
        "merge(xpos(in), ypos(in))": lambda i: np.dstack([XS, YS]),
        "in.r * 0 + [width(in), height(in), channels(in), channels(xpos(in)), rate(in)]": (
            lambda i: i[..., :1] * 0 + [WIDTH, HEIGHT, 3, 1, 30]
        ),
        "luma(in)": reference.luma,
        "luma(rgba(in))": reference.luma,
        "rgba(in.b)": lambda i: np.dstack([i[..., [2, 2, 2]], np.ones_like(XS)]),
        "normalize(in, [0.4, 0.5, 0.6], [0.2, 0.3, 0.1])": lambda i: (i - mean) / deviation,
    }
    check(cases, COLOUR, 1e-6)


def test_sample(tmp_path):
    # In steps of 1/32 pixel, to which OpenCV rounds.
    random = np.random.default_rng(2)
    xs, ys = (
        random.integers(-96, 32 * n + 96, (45, 23)).astype("f4") / 32 for n in (WIDTH, HEIGHT)
    )
    np.save(tmp_path / "xs.npy", xs)
    np.save(tmp_path / "ys.npy", ys)
    maps = f"load('{tmp_path}/xs.npy'), load('{tmp_path}/ys.npy')"
    shifts = [-1.5, 0, 2.25]
    cases = {
        f"sample(in, {maps})": lambda i: cv2.remap(
            i, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        ),
        f"sample(in, {maps}, fill=[0.25, 0.5, 1])": lambda i: cv2.remap(
            i, xs, ys, cv2.INTER_LINEAR, borderValue=(0.25, 0.5, 1)
        ),
        "sample(in, xpos(in) + 9 * in.r, 70 - 1.125 * ypos(in), fill=1)": lambda i: (
            reference.sample(i, XS + 9 * i[..., 0], 70 - 1.125 * YS, fill=1)
        ),
        f"sample(in, xpos(in) + {shifts}, ypos(in))": lambda i: np.dstack(
            [reference.sample(i, XS + shift, YS)[..., c] for c, shift in enumerate(shifts)]
        ),
        "sample(in, log(-1 - xpos(in)), ypos(in), fill=0.5)": lambda i: 0 * i + 0.5,
        "sample(in, 1e30 + xpos(in), -1e30)": lambda i: 0 * i + i[0, -1],
    }
    check(cases, COLOUR, 2e-5)


def test_undistort():
    camera = np.array([[90, 0, 63.5], [0, 85, 35], [0, 0, 1]])
    lens = np.array([0.2, 0.05, 0.01, -0.02, 0.03])
    maps = cv2.initUndistortRectifyMap(camera, lens, None, camera, (WIDTH, HEIGHT), cv2.CV_32FC1)
    graph = "undistort(in, 90, 85, 63.5, 35, 0.2, 0.05, 0.01, -0.02, 0.03, fill=0.5)"
    check({graph: lambda i: reference.sample(i, *maps, fill=0.5)}, COLOUR, 1e-4)


@pytest.mark.parametrize(("height", "width"), usually(TINY, TINY[:1]))
def test_frames_smaller_than_the_window(height, width):
    cases = {
        "gaussian(in, 2)": lambda i: reference.gaussian(i, 2),
        "box(in, 20)": lambda i: reference.box(i, 20),
        "median(in)": lambda i: reference.median(i, 1),
        "resize(in, 4, 3, 'cubic')": lambda i: reference.resize(i, 4, 3, "cubic"),
        "resize(in, 3, 4)": lambda i: reference.resize(i, 3, 4),
        "pad(in, 1, 2, 1, 0)": lambda i: np.pad(i, ((2, 0), (1, 1), (0, 0))),
        "transpose(in)": lambda i: i.transpose(1, 0, 2),
    }
    check(cases, random_images(2, height, width, 3))


def test_complex_images_and_many_channels():
    cases = {
        "imag(gaussian(complex(in, 1 - in), 1))": lambda i: reference.gaussian(1 - i, 1),
        "imag(pad(complex(in, in), 1, 0, 0, 0, fill=1))": lambda i: np.pad(
            i, ((0, 0), (1, 0), (0, 0))
        ),
        "box(merge(in, 1 - in), 2)": lambda i: reference.box(np.dstack([i, 1 - i]), 2),
    }
    check(cases, COLOUR)


def bayer_input(pattern, raws):
    source = Video(pattern, raws.shape[2], raws.shape[1])
    return source.caps, [source.pack([np.rint(255 * raw[..., 0])]) for raw in raws]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_demosaic(pattern):
    cases = {"demosaic(in)": lambda i: reference.demosaic(i, pattern)}
    if pattern != "bggr":
        cases["demosaic(in, 'bggr')"] = lambda i: reference.demosaic(i, "bggr")
    check(cases, GREY, given=bayer_input(pattern, GREY))


@pytest.mark.parametrize(("pattern", "width", "height"), [("grbg", 12, 8), ("rggb", 11, 7)])
def test_the_bayer_pattern_follows_the_pixels(pattern, width, height):
    colour = np.array([1, 0.6, 0.2])
    raw = (reference.bayer_mask(pattern, width, height) @ colour)[None, ..., None]
    moves = [
        "in * 1",
        "flip_x(in)",
        "flip_y(in)",
        "transpose(in)",
        "crop(in, 1, 2, 6, 5)",
        "crop(in, 2, 3, 5, 4)",
    ]
    graphs = [f"demosaic({move})" for move in moves]
    graphs.append("in | pad(1, 3, 0, 0) | demosaic | crop(2, 4, 5, 5)")
    for graph, values in zip(graphs, run_each(graphs, *bayer_input(pattern, raw)), strict=True):
        np.testing.assert_allclose(values, np.broadcast_to(colour, values.shape), 1e-6, 0, graph)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("crop(in, 30, 0, 20, 10)", ["20x10", "left=30", "40x24"]),
        ("crop(in, 0, -1, 20, 10)", ["top=-1", "40x24"]),
        ("in + resize(in, 20, 12)", ["y=24 x=40", "y=12 x=20"]),
        ("sample(in, xpos(in), ypos(resize(in, 20, 12)))", ["y=24 x=40", "y=12 x=20"]),
        ("sample(in, xpos(in) + [0, 1], ypos(in))", ["c=2", "c=3"]),
        ("sample(in, xpos(decimate(in, 2)), 0)", ["15", "30"]),
        ("pad(in, 1, 1, 1, 1, fill=[0, 1])", ["c=2", "c=3"]),
        ("pad(in, 1, 1, 1, 1, fill=in)", ["not a stream"]),
        ("pad(in, 16384, 0, 0, 0)", ["16424x24", "16384x16384"]),
        ("resize(in)", ["a width, a height"]),
        ("resize(in, 0, 4)", ["width"]),
        ("resize(in, 8, method='lanczos')", ["cubic"]),
        ("gaussian(in, -1)", ["sigma"]),
        ("median(complex(in, in))", ["real image"]),
        ("luma(merge(in.r, in.g))", ["1, 3 or 4 channels"]),
        ("demosaic(in)", ["one channel"]),
        ("demosaic(in.g)", ["pattern='rggb'"]),
        ("demosaic(in.g, 'rgbg')", ["grbg"]),
    ],
)
def test_mistakes_get_a_caret_and_the_cause(graph, words):
    assert_refused(graph, ["^", *words], *BLACK)


def test_resizing_loses_the_bayer_pattern():
    mosaic = bayer_input("rggb", np.zeros((1, 24, 40, 1)))
    assert_refused("in | resize(20, 12) | demosaic", ["^", "before any resize"], *mosaic)


def test_bad_map_files(tmp_path):
    np.save(tmp_path / "xs.npy", np.zeros((24, 40)))
    np.save(tmp_path / "turned.npy", np.zeros((40, 24)))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "xs.npy").read_bytes()[:-9])
    graph = f"sample(in, load('{tmp_path}/xs.npy'), load('{tmp_path}/%s'))"
    assert_refused(graph % "turned.npy", ["^", "y=24 x=40", "y=40 x=24"], *BLACK)
    assert_refused(graph % "cut.npy", ["^", "cut.npy"], *BLACK)
    assert_refused(graph % "missing.npy", ["^", "missing.npy"], *BLACK)
