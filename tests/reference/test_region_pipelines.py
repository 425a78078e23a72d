# SPDX-License-Identifier: LGPL-2.1-or-later
"""The graphs in pipelines/ that find regions, against the same steps in OpenCV and NumPy.

Each runs with small models that are made here. With MSDAG_MODELS, a thorough run also tries the
real ones against ONNX Runtime's Python package.
"""

import os
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import region_reference as reference
from commands import launch
from harness import PIPELINES, SECOND, image_input, run
from models import needs_onnx, node, save_model
from region_reference import reported
from scipy.special import expit, softmax

HEIGHT, WIDTH = 360, 640
STRIDES = [8, 16, 32]


def draw_face(image, x, y, size):
    def oval(dx, dy, width, height, colour):
        centre = round(x + dx * size), round(y + dy * size)
        cv2.ellipse(
            image, centre, (round(width * size), round(height * size)), 0, 0, 360, colour, -1
        )

    oval(0, 1.9, 1.5, 0.9, (40, 60, 120))
    oval(0, -0.25, 0.85, 0.95, (50, 30, 20))
    oval(0, 0.05, 0.72, 1, (225, 175, 145))
    for side in (-0.3, 0.3):
        oval(side, -0.15, 0.2, 0.13, (190, 140, 115))
        oval(side, -0.33, 0.2, 0.04, (60, 40, 30))
        oval(side, -0.15, 0.14, 0.06, (240, 235, 230))
        oval(side, -0.15, 0.06, 0.06, (40, 25, 20))
    oval(0, 0.25, 0.14, 0.06, (170, 115, 95))
    oval(0, 0.55, 0.26, 0.08, (170, 80, 80))


def scenes():
    """Two faces and a stop sign that move, and then a frame with nothing."""
    frames = np.full((3, HEIGHT, WIDTH, 3), (70, 110, 100), np.uint8)
    angles = np.pi / 8 + np.arange(8) * np.pi / 4
    for shift, frame in zip([0, 23], frames, strict=False):
        draw_face(frame, 110 + shift, 140, 62)
        draw_face(frame, 300, 200 - shift, 41)
        for radius, colour in [(90, (250, 250, 250)), (83, (200, 20, 30))]:
            corners = np.column_stack([np.cos(angles), np.sin(angles)]) * radius + [
                510,
                120 + shift,
            ]
            cv2.fillPoly(frame, [np.rint(corners).astype(np.int32)], colour)
        cv2.putText(frame, "STOP", (443, 138 + shift), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (255,) * 3, 6)
    return np.array([cv2.GaussianBlur(frame, (0, 0), 1.2) for frame in frames]) / 255


def pool(x, size):
    """The means of blocks, from (c, y, x) to (block, c)."""
    channels, height, width = x.shape
    blocks = x.reshape(channels, height // size, size, width // size, size)
    return blocks.mean(axis=(2, 4)).reshape(channels, -1).T


def pool_nodes(size, name):
    """As pool(), from "x" to `name`, with the constant "flat"."""
    return [
        node("AveragePool", ["x"], f"{name}1", kernel_shape=[size] * 2, strides=[size] * 2),
        node("Reshape", [f"{name}1", "flat"], f"{name}2"),
        node("Transpose", [f"{name}2"], name, perm=[0, 2, 1]),
    ]


def save_pooling(path, nodes, shape, outputs, **constants):
    constants = {name: np.float32(value) for name, value in constants.items()}
    save_model(path, nodes, {"x": shape}, outputs, constants | {"flat": np.int64([0, 0, -1])})


def small_faces(folder):
    """A box around each block, whose score rises with its red. Returns the model in NumPy."""
    centres = (np.mgrid[:12, :16][::-1].reshape(2, -1).T + 0.5) / [16, 12]
    priors = np.hstack([centres - 0.16, centres + 0.16])
    nudge, tell = np.arange(12).reshape(3, 4) / 700, np.array([[0, 3], [0, 1.5], [0, 0]])
    nodes = [
        *pool_nodes(20, "p"),
        node("MatMul", ["p", "nudge"], "moves"),
        node("Add", ["moves", "priors"], "boxes"),
        node("MatMul", ["p", "tell"], "logits"),
        node("Softmax", ["logits"], "scores", axis=2),
    ]
    shapes = ["N", 3, 240, 320], {"scores": ["N", 192, 2], "boxes": ["N", 192, 4]}
    save_pooling(folder / "faces.onnx", nodes, *shapes, nudge=nudge, priors=priors, tell=tell)
    return lambda x: (softmax(pool(x, 20) @ tell, axis=1), pool(x, 20) @ nudge + priors)


def small_yolox(folder):
    """Blocks that are bright red are stop signs, and those that are bright green are people."""
    weights, bias = np.zeros((3, 85)), np.full(85, -9.0)
    weights[:, :4], bias[:5] = np.arange(12).reshape(3, 4) / 900, [0, 0, 0, 0, 2]
    weights[:, 5], weights[:, 5 + 11] = [0, 0.0369, 0], [0, -0.05, 0.0491]
    # Flat areas would give equal scores, whose order rounding would decide.
    bias = bias + np.random.default_rng(0).uniform(-0.2, 0.2, (3549, 85))
    nodes = [
        *(n for stride in STRIDES for n in pool_nodes(stride, f"p{stride}_")),
        node("Concat", [f"p{stride}_" for stride in STRIDES], "p", axis=1),
        node("MatMul", ["p", "weights"], "sums"),
        node("Add", ["sums", "bias"], "logits"),
        node("Sigmoid", ["logits"], "y"),
    ]
    shapes = ["N", 3, 416, 416], {"y": ["N", 3549, 85]}
    save_pooling(folder / "yolox.onnx", nodes, *shapes, weights=weights, bias=bias)
    return lambda x: [expit(np.vstack([pool(x, stride) for stride in STRIDES]) @ weights + bias)]


def small_expressions(folder):
    """As in FER+, the batch is fixed at 1."""
    weights = np.random.default_rng(1).normal(0, 0.02, (4, 8))
    weights -= weights.mean(axis=0)
    nodes = [
        node("AveragePool", ["x"], "p", kernel_shape=[32, 32], strides=[32, 32]),
        node("Flatten", ["p"], "quarters"),
        node("MatMul", ["quarters", "weights"], "y"),
    ]
    save_pooling(folder / "expressions.onnx", nodes, [1, 1, 64, 64], {"y": [1, 8]}, weights=weights)
    return lambda x: pool(x, 32).T[0] @ weights


def real_model(name, target):
    if not os.environ.get("MSDAG_MODELS"):
        pytest.skip("needs MSDAG_MODELS")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    onnxruntime = pytest.importorskip("onnxruntime")
    shutil.copy(Path(os.environ["MSDAG_MODELS"]) / name, target)
    session = onnxruntime.InferenceSession(str(target), providers=["CPUExecutionProvider"])
    given = session.get_inputs()[0].name
    return lambda x: [y[0] for y in session.run(None, {given: np.float32(x[None])})]


def find_faces(model, image):
    scores, boxes = model((255 * cv2.resize(image, (320, 240)).transpose(2, 0, 1) - 127) / 128)
    return reference.suppress(boxes * [WIDTH, HEIGHT, WIDTH, HEIGHT], scores[:, 1:], 0.7, 0.3)


def find_objects(model, image):
    small = np.full((416, 416, 3), 114.0)
    small[91:325] = 255 * cv2.resize(image, (416, 234))
    y = model(small[..., ::-1].transpose(2, 0, 1))[0]
    cells = [(x, y, s) for s in STRIDES for y in range(416 // s) for x in range(416 // s)]
    grid, strides = np.hsplit(np.array(cells), [2])
    centres, sizes = (y[:, :2] + grid) * strides - [0, 91], np.exp(y[:, 2:4]) * strides
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2]) * WIDTH / 416
    return reference.suppress(corners, y[:, 4:5] * y[:, 5:], 0.4, 0.45)


def run_recipe(name, folder, images, more=""):
    """From a copy beside the models. Returns the frames, from 0 to 1, and the Result."""
    shutil.copy(PIPELINES / "models/coco.txt", folder)
    (folder / name).write_text((PIPELINES / "models" / name).read_text() + more)
    result = run(folder / name, *image_input(images), batch_size=2, batch_timeout=60 * SECOND)
    assert result.warnings == []
    return result.out.array() / 255, result


def assert_same_regions(found, expected):
    """In any order, since rounding decides that of scores which are nearly equal."""
    assert found.shape == expected.shape
    distances = np.abs(found[:, None] - expected[None]) / [0.5, 0.5, 0.5, 0.5, 0.005, 0.5]
    assert (distances.max(axis=2).min(axis=0, initial=np.inf) < 1).all(), (found, expected)


SIZES = ["small", pytest.param("real", marks=pytest.mark.thorough)]


@needs_onnx
@pytest.mark.parametrize("size", SIZES)
def test_faces(size, tmp_path):
    real = size == "real"
    model = real_model("faces-320.onnx", tmp_path / "faces.onnx") if real else small_faces(tmp_path)
    images = scenes()
    frames, result = run_recipe("faces.msdag", tmp_path, images, "report found = faces")
    found = reported(result, "found")
    assert [len(faces) >= 2 for faces in found] == [True, True, False]
    for image, frame, faces in zip(images, frames, found, strict=True):
        assert_same_regions(faces, find_faces(model, image))
        hidden = reference.inside(faces, image.shape, 0.15)[..., None]
        expected = np.where(hidden, reference.pixelate(image, 16), image)
        np.testing.assert_allclose(frame, expected, rtol=0, atol=0.51 / 255)


@needs_onnx
@pytest.mark.thorough
def test_faces_on_a_grey_picture(tmp_path):
    model, image = small_faces(tmp_path), scenes()[0, ..., :1]
    result = run_recipe("faces.msdag", tmp_path, image[None], "report found = faces")[1]
    expected = find_faces(model, image.repeat(3, axis=2))
    assert len(expected) > 0
    assert_same_regions(reported(result, "found")[0], expected)


@needs_onnx
@pytest.mark.parametrize("size", SIZES)
def test_yolox(size, tmp_path):
    real = size == "real"
    model = (
        real_model("yolox-nano.onnx", tmp_path / "yolox.onnx") if real else small_yolox(tmp_path)
    )
    images = scenes()
    frames, result = run_recipe("yolox.msdag", tmp_path, images, "report found = objects")
    assert "stop sign" in [region["label"] for region in result.reports[0]["value"]]
    for image, frame, found in zip(images, frames, reported(result, "found"), strict=True):
        assert_same_regions(found, find_objects(model, image))
        np.testing.assert_allclose(frame, reference.draw(image, found), rtol=0, atol=1e-6)


@needs_onnx
def test_expressions(tmp_path):
    detector, classifier = small_faces(tmp_path), small_expressions(tmp_path)
    images = scenes()
    frames, result = run_recipe("expressions.msdag", tmp_path, images)
    centres = (np.arange(64) + 0.5) / 64
    for image, frame, found in zip(images, frames, reported(result, "expressions"), strict=True):
        expected = find_faces(detector, image)
        for face in expected:
            left, top, right, bottom = np.clip(face[:4], 0, [WIDTH, HEIGHT, WIDTH, HEIGHT])
            places = np.meshgrid(left + centres * (right - left), top + centres * (bottom - top))
            grey = 255 * image @ [0.2126, 0.7152, 0.0722]
            crop = cv2.remap(grey, *np.float32(places) - 0.5, cv2.INTER_LINEAR, None, 1)
            odds = softmax(classifier(crop[None]))
            face[4:] = odds.max(), odds.argmax()
        assert_same_regions(found, expected)
        np.testing.assert_allclose(frame, reference.draw(image, found), rtol=0, atol=1e-6)
    assert len({region["label"] for region in result.reports[0]["value"]}) > 1


def test_motion_boxes():
    images = np.zeros((5, 60, 90, 1))
    for i, image in enumerate(images):
        image[10:22, 5 + 15 * i : 17 + 15 * i] = image[50, 10 * i] = 0.8
    frames = run(PIPELINES / "motion-boxes.msdag", *image_input(images)).out.array() / 255
    background = images[0]
    for image, frame in zip(images, frames, strict=True):
        background = background + 0.05 * (image - background)
        moving = cv2.dilate(np.uint8(abs(image - background) > 0.1), np.ones((5, 5)))
        np.testing.assert_allclose(frame, reference.draw(image, reference.components(moving, 100)))
    assert (frames[-1] == 1).any()


@pytest.mark.thorough
def test_the_launch_line_of_motion_boxes(tmp_path):
    replace = {"=300": "=3", "autovideosink": "filesink location=made"}
    launch("motion-boxes.msdag", tmp_path, replace)
    assert (tmp_path / "made").stat().st_size == 3 * WIDTH * HEIGHT * 3 // 2


@needs_onnx
@pytest.mark.thorough
@pytest.mark.parametrize("name", ["faces", "yolox", "expressions"])
def test_the_launch_line_of_a_graph_with_models(name, tmp_path):
    shutil.copytree(PIPELINES / "models", tmp_path, dirs_exist_ok=True)
    for save in (small_faces, small_yolox, small_expressions):
        save(tmp_path)
    camera = f"videotestsrc num-buffers=3 ! video/x-raw,format=YUY2,width={WIDTH},height={HEIGHT}"
    replace = {"v4l2src": camera, "autovideosink": "filesink location=made"}
    printed = launch(f"models/{name}.msdag", tmp_path, replace)
    assert (tmp_path / "made").stat().st_size == 3 * WIDTH * HEIGHT * 2
    assert len(re.findall("msdag-report", printed)) == 3 * (name == "expressions")
