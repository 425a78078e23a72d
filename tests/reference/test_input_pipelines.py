# SPDX-License-Identifier: LGPL-2.1-or-later
"""The graphs in pipelines/ that have several inputs: their launch lines, and their results."""

import json
import re

import cv2
import image_reference as reference
import numpy as np
import pytest
from commands import launch, shell
from harness import PIPELINES, audio_caps, run
from scipy import ndimage
from video_reference import Video

TO_FILE = {"videoconvert ! autovideosink": "filesink location=made"}
SHORT = {"num-buffers=300": "num-buffers=2", **TO_FILE}


def run_recipe(name, sources, levels):
    """`sources` has the Video of each input, and `in` first. Each sends one frame."""
    given = {key: (video.caps, [video.pack(levels[key])]) for key, video in sources.items()}
    return run(PIPELINES / name, *given.pop("in"), inputs=given).out


def test_mosaic():
    camera = Video("NV12", 32, 18, site="mpeg2")
    sources = {"in": camera, "b": camera, "c": camera, "d": Video("GRAY8", 48, 36)}
    levels = {key: video.random_levels(ord(key[0])) for key, video in sources.items()}
    output = run_recipe("mosaic.msdag", sources, levels)

    small = reference.resize(sources["d"].to_image(levels["d"]), 24, 18)
    levels["d"] = camera.to_levels(reference.place(small, 4, 0, 32, 18, 0))
    planes = camera.but(width=64, height=36).unpack(output.data)
    for actual, a, b, c, d in zip(planes, *levels.values(), strict=True):
        assert np.abs(actual - np.block([[a, b], [c, d]])).max() < 0.51


def test_a_mosaic_of_like_cameras_is_one_copy_for_each_plane():
    plan = json.loads(shell("msdag plan mosaic.msdag --input NV12:1920x1080 -f json", PIPELINES))
    assert [kernel["name"] for kernel in plan["kernels"]] == ["out: panes"] * 2


@pytest.mark.thorough
def test_the_launch_line_of_the_mosaic(tmp_path):
    launch("mosaic.msdag", tmp_path, SHORT)
    luma = np.fromfile(tmp_path / "made", np.uint8).reshape(2, 1080, 1280)[:, :720]
    assert all(np.ptp(luma[:, y : y + 360, x : x + 640]) > 200 for y in (0, 360) for x in (0, 640))
    assert (luma[:, 360:, :80] == 16).all() and (luma[:, 360:, 560:720] == 16).all()


def test_chroma_key():
    sources = {"in": Video("RGB", 32, 18), "behind": Video("I420", 16, 10)}
    levels = {key: video.random_levels() for key, video in sources.items()}
    output = run_recipe("chroma-key.msdag", sources, levels)

    front, behind = (video.to_image(levels[key]) for key, video in sources.items())
    others = front[..., [0, 2]].max(axis=2)
    key = np.interp(front[..., 1] - others, [0.1, 0.25], [0, 1])[..., None]
    front[..., 1] = np.minimum(front[..., 1], others)
    assert {0, 1} < set(key.ravel()) and output.fields["pixel-aspect-ratio"] == "1/1"
    sources["in"].assert_holds(
        output.data, front * (1 - key) + reference.resize(behind, 32, 18) * key
    )


@pytest.mark.thorough
def test_the_launch_line_of_the_chroma_key(tmp_path):
    launch("chroma-key.msdag", tmp_path, SHORT)
    video = Video("NV12", 640, 360, "bt601")
    image = video.to_image(video.unpack((tmp_path / "made").read_bytes()[: video.layout.size]))
    bars = [[1, 1, 1], [1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1]]
    np.testing.assert_allclose(image[10, 45::91], bars, atol=0.02)
    assert image[180, 320].min() > 0.95


@pytest.mark.thorough
def test_stereo(tmp_path):
    """A square stands before a wall. Each camera sees them through its matrix, backwards."""
    text = (PIPELINES / "stereo.msdag").read_text()
    matrices = [
        np.array(re.findall(r"-?[\d.]+", rows), float) for rows in re.findall(r"\[\[.*]]", text)
    ]
    wall, square = ndimage.gaussian_filter(
        np.random.default_rng(0).random((2, 360, 640)), (0, 1, 1)
    )
    for name, matrix, moves in zip(["left", "right"], matrices, [0, 1], strict=True):
        view = np.roll(wall, -5 * moves, axis=1)
        view[100:260, 240 - 22 * moves : 400 - 22 * moves] = square[100:260, 240:400]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(view, matrix.reshape(3, 3), (640, 360), flags=flags)
        np.uint8(np.clip(800 * seen - 272, 0, 255)).tofile(tmp_path / f"{name}.mkv")
    parse = "rawvideoparse format=gray8 width=640 height=360"
    launch("stereo.msdag", tmp_path, {"decodebin": parse, **TO_FILE})

    colours = np.fromfile(tmp_path / "made", np.uint8).reshape(360, 640, 3) / 255
    for part, disparity in [(colours[110:250, 250:390], 22), (colours[30:330, 420:600], 5)]:
        jet = np.clip(1.5 - np.abs(4 * disparity / 31 - np.array([3, 2, 1])), 0, 1)
        assert np.abs(part - jet).max() < 0.01


def test_microphones():
    random = np.random.default_rng(0)
    sound = random.normal(0, 0.1, 5 * 4096)
    delays = [37, -210, 0]
    parts = [np.roll(sound, delay)[4096 * k : 4096 * (k + 1)] for k, delay in enumerate(delays)]
    far = np.concatenate([*parts, np.zeros(4096)]) + random.normal(0, 0.05, 4 * 4096)
    caps = audio_caps("F32LE", 16000)
    inputs = {"far": (caps, [far.astype("<f4")])}
    result = run(PIPELINES / "microphones.msdag", caps, [sound.astype("<f4")], inputs=inputs)
    found = [np.ravel(report["value"])[0] * 16000 for report in result.reports]
    np.testing.assert_allclose(found, delays, atol=1e-3)


@pytest.mark.thorough
def test_the_launch_line_of_the_microphones(tmp_path):
    printed = launch("microphones.msdag", tmp_path)
    values = re.findall(r"name=\(string\)delay.*?value=\(\w+\)[< ]*([-\d.e]+)", printed)
    np.testing.assert_allclose(np.array(values, float), [0.0005] * 25, rtol=1e-5)
