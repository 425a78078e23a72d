# SPDX-License-Identifier: LGPL-2.1-or-later
"""The video graphs in pipelines/: each launch line runs, and its result matches a reference."""

import json
import re

import cv2
import image_reference as reference
import numpy as np
import pytest
from commands import has_element, launch, launch_line, shell
from frames import PATTERNS
from harness import PIPELINES, assert_close, chunks, run
from PIL import Image
from video_reference import Video

WIDTH, HEIGHT, FRAMES = 640, 360, 4
NV12, RGB, GREY = (Video(name, WIDTH, HEIGHT, "bt601") for name in ("NV12", "RGB", "GRAY8"))
YS, XS = np.mgrid[:HEIGHT, :WIDTH]


def record(name, folder, source=NV12, frames=FRAMES, read=Video.to_image):
    """Runs the launch line with its input and output recorded; returns images, frames and text."""
    line = launch_line(PIPELINES / name)
    tap = "tee name=t ! queue ! filesink location=given t. ! queue ! msdagbin"
    replace = {
        re.search(r"num-buffers=\d+", line)[0]: f"num-buffers={frames}",
        "! msdagbin": f"! {tap}",
        re.search(r"\.msdag ! .*", line)[0]: ".msdag ! filesink location=made",
    }
    printed = launch(name, folder, replace)
    given = chunks((folder / "given").read_bytes(), source.layout.size)
    made = (folder / "made").read_bytes()
    assert len(given) == frames
    images = [read(source, source.unpack(frame)) for frame in given]
    return images, chunks(made, len(made) // frames), printed


def as_grey(frame):
    return np.dstack(GREY.unpack(frame))


def assert_near(video, frame, image):
    """Within a level: float32 coordinates and powers may tip a rounding."""
    for actual, exact in zip(video.unpack(frame), video.to_levels(image), strict=True):
        np.testing.assert_allclose(actual, exact, rtol=0, atol=0.6)


def test_edges(tmp_path):
    images, frames, _ = record("edges.msdag", tmp_path, read=Video.to_luma)
    for image, frame in zip(images, frames, strict=True):
        strength = reference.gradient(reference.gaussian(image, 1))
        reference.assert_threshold(as_grey(frame), strength, 0.25)


def test_detector(tmp_path):
    source = Video("NV12", 1920, 1080, site="mpeg2")
    images, frames, _ = record("detector.msdag", tmp_path, source, 1)
    small = reference.per_channel(
        lambda plane: Image.fromarray(plane.astype("f4")).resize((640, 360), Image.BILINEAR),
        images[0],
    )
    boxed = reference.place(small, 0, 140, 640, 640, 114 / 255)
    expected = (boxed - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert_close(np.frombuffer(frames[0], "<f4").reshape(3, 640, 640), expected.transpose(2, 0, 1))


def lens_maps():
    camera = np.array([[448, 0, 319.5], [0, 448, 179.5], [0, 0, 1]])
    lens = np.array([-0.28, 0.07, 0, 0])
    return cv2.initUndistortRectifyMap(camera, lens, None, camera, (WIDTH, HEIGHT), cv2.CV_32FC1)


def test_lens(tmp_path):
    images, frames, _ = record("lens.msdag", tmp_path)
    assert_near(NV12, frames[-1], reference.sample(images[-1], *lens_maps(), fill=0))


def test_lens_map(tmp_path):
    images, frames, _ = record("lens-map.msdag", tmp_path)
    grid = np.load(PIPELINES / "lens-map.npy").astype(float)
    steps = (np.array(grid.shape[1::-1]) - 1) / [WIDTH - 1, HEIGHT - 1]
    places = reference.sample(grid, XS * steps[0], YS * steps[1]) * [WIDTH - 1, HEIGHT - 1]
    assert np.abs(places - np.dstack(lens_maps())).max() < 0.5
    assert_near(NV12, frames[-1], reference.sample(images[-1], *places.transpose(2, 0, 1), fill=0))


def develop(raw, pattern):
    balanced = np.clip(reference.demosaic(raw, pattern) * [1.8, 1, 1.5], 0, 1)
    linear = balanced @ np.array([[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [0, -0.5, 1.5]]).T
    return np.maximum(linear, 0) ** (1 / 2.2)


def test_raw_camera(tmp_path):
    # Bayer frames are laid out as GRAY8.
    images, frames, _ = record("raw-camera.msdag", tmp_path, GREY)
    assert_near(RGB, frames[-1], develop(images[-1], "rggb"))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_pure_red_through_rgb2bayer_is_red_everywhere(pattern, tmp_path):
    if not has_element("rgb2bayer"):
        pytest.skip("needs GStreamer's bayer plugin")
    shell(
        "gst-launch-1.0 videotestsrc pattern=red num-buffers=1"
        " ! video/x-raw,format=ARGB,width=36,height=21"
        f" ! rgb2bayer ! video/x-bayer,format={pattern} ! filesink location=raw",
        tmp_path,
    )
    result = run("demosaic(in)", Video(pattern, 36, 21).caps, [(tmp_path / "raw").read_bytes()])
    np.testing.assert_array_equal(result.out.array(), np.full((1, 21, 36, 3), [255, 0, 0]))


THERMAL = Video("GRAY16_LE", WIDTH, HEIGHT)


def false_colour(image):
    """The heat map, black to red to yellow to white, of the range less 1% at each end."""
    low, high = np.quantile(image, [0.01, 0.99])
    return np.clip(3 * (image - low) / (high - low) - [0, 1, 2], 0, 1)


def test_thermal(tmp_path):
    images, frames, _ = record("thermal.msdag", tmp_path, THERMAL)
    RGB.but(format="RGBA64_LE").assert_holds(frames[-1], false_colour(images[-1]), error=0.1 / 255)


def test_thermal_is_unmoved_by_a_hot_pixel():
    scene = np.random.default_rng(0).integers(29000, 29400, (HEIGHT, WIDTH))
    hot = scene.copy()
    hot[100, 200] = 65535
    frames = [THERMAL.pack([levels]) for levels in (scene, hot)]
    result = run(PIPELINES / "thermal.msdag", THERMAL.caps, frames, RGB.caps)
    plain, with_hot = result.out.array().astype(int)
    assert np.abs(plain - 255 * false_colour(scene[..., None])).max() <= 2
    assert with_hot[100, 200].tolist() == [255, 255, 255]
    with_hot[100, 200] = plain[100, 200]
    assert np.abs(with_hot - plain).max() <= 1


def differences_from_background(greys):
    background = greys[0]
    for frame in greys:
        background = background + 0.05 * (frame - background)
        yield np.abs(frame - background)


def test_motion(tmp_path):
    images, frames, _ = record("motion.msdag", tmp_path, frames=8, read=Video.to_luma)
    differences = differences_from_background(images)
    for difference, frame in zip(differences, frames, strict=True):
        reference.assert_threshold(as_grey(frame), reference.dilate(difference, 2), 0.1)
    assert not as_grey(frames[0]).any()
    assert as_grey(frames[-1]).any()


def test_motion_alarm(tmp_path):
    images, frames, printed = record("motion-alarm.msdag", tmp_path, frames=8, read=Video.to_luma)
    greys = [reference.gaussian(image, 1) for image in images]
    moving = np.array([(d > 0.1).mean() for d in differences_from_background(greys)])
    reports = re.findall(
        r"msdag-report, name=\(string\)motion,.* value=\(double\)([^,;]+)", printed
    )
    assert 0 < len(reports) < 8
    assert_close(np.array(reports, float), moving[moving > 0.002], 2e-3)
    assert b"".join(frames) == (tmp_path / "given").read_bytes()


def test_ten_kernels(tmp_path):
    images, frames, _ = record("ten-kernels.msdag", tmp_path, read=Video.to_luma)
    soft = reference.gaussian(images[-1], 1)
    bright, dark = reference.dilate(soft, 2), reference.erode(soft, 2)
    tone = reference.box(reference.gaussian(soft, 3), 4)
    outline = reference.gaussian((bright - dark) / (np.abs(reference.gaussian(soft, 2)) + 0.5), 1)
    grain = reference.box(np.abs((bright + dark) / 2 - reference.box(soft, 5)), 1)
    GREY.assert_holds(frames[-1], 0.6 + 0.4 * tone - 0.6 * outline - grain)


def test_ten_kernels_are_partly_fused_and_run_side_by_side():
    command = "msdag plan ten-kernels.msdag --input NV12:1920x1080 --format json"
    kernels = json.loads(shell(command, PIPELINES))["kernels"]
    assert 5 <= len(kernels) < 10
    assert len({kernel["stream"] for kernel in kernels}) >= 3
