# SPDX-License-Identifier: LGPL-2.1-or-later
"""warp, rotate, equalize, otsu, clahe and bilateral, against OpenCV."""

import cv2
import image_reference as reference
import numpy as np
import pytest
from harness import (
    Set,
    assert_close,
    image_input,
    random_images,
    run,
    usually,
)
from manual import run_page
from mistakes import assert_refused_at_mark
from scipy import ndimage
from video_reference import Video
from video_runs import run_each

AFFINE = [[0.9, 0.3, -2.5], [-0.2, 1.1, 4.25]]
PERSPECTIVE = [[1.1, 0.1, -1], [0.05, 0.9, 2], [0.004, -0.006, 1]]


def warped(image, matrix, width, height, fill=0):
    """As OpenCV, which rounds each place to 1/32 of a pixel where this does not."""
    ys, xs = np.mgrid[:height, :width]
    inverse = np.linalg.inv(np.vstack([matrix, [0, 0, 1]])[:3])
    x, y, w = np.tensordot(inverse, [xs, ys, np.ones_like(xs)], 1)
    return reference.sample(image, x / w, y / w, fill)


def turn(image, degrees):
    height, width = image.shape[:2]
    return cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)


def test_the_reference_warps_as_opencv_does():
    image = random_images(1, 21, 30, 3)[0]
    for function, matrix in [(cv2.warpAffine, AFFINE), (cv2.warpPerspective, PERSPECTIVE)]:
        expected = function(image, np.array(matrix), (33, 19))
        assert np.abs(warped(image, matrix, 33, 19) - expected).max() < 1 / 32


def test_warp_and_rotate():
    images = random_images(2, 21, 30, 3)
    graphs = [
        f"warp(in, {AFFINE}, 33, 19)",
        f"warp(in, {PERSPECTIVE}, fill=0.25)",
        "warp(in, [[k, 0.3, -2.5], [-0.2, 1.1, 4.25]], 33, 19)",
        "rotate(in, 25)",
        "rotate(in, 100 * k + 600 * time(in))",
    ]
    outputs = run_each(graphs, *image_input(images), "param k = 0.9")
    for i, image in enumerate(images):
        expected = [
            warped(image, AFFINE, 33, 19),
            warped(image, PERSPECTIVE, 30, 21, 0.25),
            warped(image, AFFINE, 33, 19),
            warped(image, turn(image, 25), 30, 21),
            warped(image, turn(image, 90 + 20 * i), 30, 21),
        ]
        for output, wanted in zip(outputs, expected, strict=True):
            assert_close(output[i], wanted, 2e-5)


@pytest.mark.thorough
def test_rotate_of_yuv_turns_the_displayed_shape(run_outputs):
    source = Video("NV12", 24, 32, site="mpeg2", more={"pixel_aspect_ratio": "2/1"})
    levels = source.random_levels()
    output = run_outputs(source.caps, [source.pack(levels)], {"turned": "rotate(in, -40)"})[
        "turned"
    ]
    image = source.to_image(levels)
    wide = np.diag([2.0, 1, 1])
    matrix = np.linalg.inv(wide)[:2, :2] @ cv2.getRotationMatrix2D((23, 15.5), -40, 1) @ wide
    source.assert_holds(output.data, warped(image, matrix, 24, 32), error=2e-5)


@pytest.mark.thorough
def test_a_turned_picture_with_alpha_has_a_transparent_border():
    images = random_images(1, 15, 20, 4)
    images[..., 3] = np.maximum(images[..., 3], 0.2)
    clear, channel, filled = run_each(
        ["rgba(rotate(in, 30))", "rotate(rgba(in), 30)", "rotate(in, 30, fill=1).a"],
        *image_input(images),
    )
    image, matrix = images[0], turn(images[0], 30)
    expected = reference.weighted_by_alpha(lambda x: warped(x, matrix, 20, 15), image)
    assert expected[0, 0, 3] == 0
    assert_close(clear[0], expected, 1e-4)
    assert_close(channel[0], expected, 1e-4)
    assert_close(filled[0], warped(image[..., 3:], matrix, 20, 15, 1))


def uneven_levels(frames, height, width, top=255):
    ramp = np.linspace(0.3, 1, width)[:, None]
    noise = np.random.default_rng(1).random((frames, height, width, 1))
    return np.rint(top * (0.1 + 0.8 * noise**2 * ramp)).astype(np.min_scalar_type(top))


def assert_levels(actual, expected, top=255):
    """Rounded, nearly all are the same. The rest lie on a tie, here or in a tile's curve."""
    distance = np.abs(top * actual[..., 0] - expected)
    assert distance.max() < 1.51 and np.mean(distance > 0.51) < 0.02


@pytest.mark.parametrize(
    ("width", "height", "clip", "tiles"),
    usually(
        [(96, 61, 3, 4), (640, 360, 2, 8), (50, 40, 0, 1), (35, 33, 40, 16), (64, 64, 0.01, 2)],
        [(96, 61, 3, 4)],
    ),
)
def test_histogram_tools(width, height, clip, tiles):
    levels = uneven_levels(3, height, width)
    levels[1], levels[2] = 255 - levels[1], 77
    graphs = "equalize(in)", "otsu(in)", f"clahe(in, clip, {tiles})"
    outputs = run_each(graphs, *image_input(levels / 255), f"param clip = {clip}")
    for frame, equalized, mask, limited in zip(levels, *outputs, strict=True):
        assert np.abs(255 * equalized[..., 0] - cv2.equalizeHist(frame)).max() < 0.501
        np.testing.assert_array_equal(mask[..., 0], cv2.threshold(frame, 0, 1, cv2.THRESH_OTSU)[1])
        assert_levels(limited, cv2.createCLAHE(clip, (tiles, tiles)).apply(frame))


@pytest.mark.thorough
def test_deep_video_keeps_all_its_levels():
    """A thermal camera's scene may lie within one 8-bit level."""
    levels = 30000 + uneven_levels(1, 64, 96, 200).astype(np.uint16)
    graphs = ["equalize(in)", "otsu(in)", "clahe(in)"]
    equalized, mask, limited = run_each(graphs, *image_input(levels / 65535))
    frame, narrow = levels[0], (levels[0] - 30000).astype(np.uint8)
    assert np.abs(255 * equalized[0, ..., 0] - cv2.equalizeHist(narrow)).max() < 0.501
    np.testing.assert_array_equal(mask[0, ..., 0], cv2.threshold(narrow, 0, 1, cv2.THRESH_OTSU)[1])
    assert_levels(limited[0], cv2.createCLAHE(2, (8, 8)).apply(frame), 65535)


@pytest.mark.thorough
def test_of_colour_only_the_luma_is_equalised():
    source = Video("AYUV", 40, 24, full_range=True)
    levels = source.muted_levels()
    graph = "equalize(rgba(in)) | tensor"
    result = run(graph, source.caps, [source.pack(levels)]).out.array()[0]
    even = cv2.equalizeHist(levels[0].astype(np.uint8))
    assert_close(result, source.to_image([even, *levels[1:]], clamp=False), 0.501 / 255)


@pytest.mark.parametrize(
    ("channels", "arguments", "diameter", "sigma"),
    usually(
        [(1, "", 5, 1.5), (3, "", 5, 1.5), (3, "sigma=3,", 9, 3), (1, "2, radius=6,", 13, 2)],
        [(1, "", 5, 1.5), (3, "", 5, 1.5)],
    ),
)
def test_bilateral(channels, arguments, diameter, sigma):
    smooth = ndimage.uniform_filter(random_images(1, 23, 37, channels), (1, 2, 2, 1))
    levels = np.rint(255 * smooth).astype(np.uint8)
    caps, [frame] = image_input(levels / 255)
    graph = f"param s = 0.1; bilateral(in, {arguments} sigma_color=s) | tensor"
    results = run(graph, caps, [frame, Set(params="s=0.4"), frame], slices=3).out.array()
    for result, spread in zip(results, [0.1, 0.4], strict=True):
        expected = cv2.bilateralFilter(
            levels[0], diameter, 255 * spread, sigma, borderType=cv2.BORDER_REPLICATE
        )
        # Some builds of OpenCV round down.
        assert np.abs(255 * result - expected.reshape(result.shape)).max() < 1.01
        assert_close(result, reference.bilateral(levels[0] / 255, sigma, spread, diameter // 2))


@pytest.mark.thorough
def test_bilateral_of_yuv(run_outputs):
    source = Video("NV12", 34, 22, site="mpeg2")
    levels = source.muted_levels()
    output = run_outputs(source.caps, [source.pack(levels)], {"soft": "bilateral(in)"})["soft"]
    source.assert_holds(output.data, reference.bilateral(source.to_image(levels), 1.5, 0.1, 2))


@pytest.mark.thorough
def test_the_commands_of_the_manual(tmp_path):
    assert "Got EOS" in run_page("docs/pictures.md", tmp_path)[0]


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("warp(in, @[[1, 0], [0, 1]])", "2 or 3 rows of 3 real numbers"),
        ("warp(in, @in)", "2 or 3 rows of 3 real numbers"),
        ("warp(in, @[[1, 2, 0], [2, 4, 0]])", "has no inverse"),
        ("warp(in, [1, 0, 0, 0, 1, 0], @0)", "a whole number from 1"),
        ("rotate(in, @[1, 2])", "one number for each frame"),
        ("rotate(in, @'left')", "must be a number"),
        ("clahe(in, tiles=@0)", "a whole number from 1 to 64"),
        ("clahe(in, clip=@-1)", "clip must not be negative"),
        ("equalize(@merge(in, in))", "1, 3 or 4 channels"),
        ("@otsu(rename(in, 'c', 'n'))", "one picture for each frame"),
        ("otsu(in, @1)", "a whole number from 2"),
        ("bilateral(in, @75)", "'sigma' of 'bilateral' must be a number from"),
        ("bilateral(in, 2, @0)", "above 0"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_remedy(graph, words):
    assert_refused_at_mark(graph, words)
