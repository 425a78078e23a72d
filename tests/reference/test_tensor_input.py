# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tensors, and complex audio, on the sink pads."""

import json

import numpy as np
import pytest
from commands import shell
from frames import video_caps
from harness import BACKEND, ElementError, NewCaps, assert_close, audio_caps, run, usually
from scipy import ndimage

SCALES = {"uint8": 255, "int8": 128, "uint16": 65535, "int16": 32768, "float32": 1, "float64": 1}


def tensor_caps(dtype, dimensions, more=""):
    return (
        f"other/tensors,format=static,num_tensors=1,types={dtype},"
        f"dimensions=(string){dimensions},framerate=30/1{more}"
    )


def as_input(frames):
    return tensor_caps(frames.dtype, ":".join(map(str, frames.shape[:0:-1]))), list(frames)


def random_frames(shape, dtype="float32"):
    rng = np.random.default_rng(0)
    if dtype.startswith("float"):
        return rng.normal(0, 100, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("dtype", usually(SCALES, ["float64", "int16"]))
def test_each_type_has_its_scale_and_leaves_as_it_came(dtype):
    frames = random_frames((3, 7, 9, 3), dtype)
    result = run("output floats = tensor(in); out = in", *as_input(frames), outputs=["floats"])
    assert_close(result.outputs["floats"].array(), frames / SCALES[dtype], 1e-7)
    kept = frames.astype("float32") if dtype == "float64" else frames
    assert result.out.array().dtype == kept.dtype
    np.testing.assert_array_equal(result.out.array(), kept)
    assert [buffer.pts for buffer in result.out.buffers] == [0, 33333333, 66666666]


@pytest.mark.parametrize(
    "dtype, shape, slices",
    usually(
        [("float32", (2, 37, 50, 2), 3)]
        + [
            (dtype, (3, *size, channels), 1)
            for dtype in ("float32", "float64", "uint8", "int16")
            for channels, size in [(1, (1, 1)), (1, (70, 131)), (3, (48, 64)), (4, (33, 64))]
            + [(5, (9, 33)), (70, (12, 16))]
        ],
        [("float32", (2, 37, 50, 2), 3)],
    ),
)
def test_filters_and_history(dtype, shape, slices):
    frames = random_frames(shape, dtype)
    result = run("box(in, 2) - delay(in) | tensor", *as_input(frames), slices=slices)
    values = frames.astype(float) / SCALES[dtype]
    expected = ndimage.uniform_filter(values, (1, 5, 5, 1), mode="nearest")
    expected -= np.concatenate([values[:1], values[:-1]])
    assert_close(result.out.array(), expected)


@pytest.mark.parametrize("dtype", usually(["uint16", "int16"], ["uint16"]))
def test_a_deep_tensor_is_equalised_by_all_its_levels(dtype):
    ranks = np.random.default_rng(0).permutation(48).reshape(1, 6, 8, 1)
    result = run("equalize(in) | tensor", *as_input((7000 + ranks).astype(dtype)))
    assert_close(result.out.array(), ranks / 47, 1e-4)


def test_a_picture_is_clamped_video_if_downstream_takes_only_that():
    frames = random_frames((1, 5, 7, 3)) / 100
    result = run("in", *as_input(frames), out_caps="video/x-raw,format=RGB")
    assert np.abs(result.out.array() - 255 * frames.clip(0, 1)).max() <= 0.501


@pytest.mark.thorough
def test_a_picture_may_leave_as_yuv():
    frames = np.broadcast_to(np.float32([2, -1, 0]), (1, 4, 8, 3)).copy()
    result = run("in", *as_input(frames), out_caps="video/x-raw,format=I420,colorimetry=bt601")
    assert result.out.data == bytes([81] * 32 + [90] * 8 + [240] * 8)


@pytest.mark.parametrize("lead", usually(["video", "tensor"], ["video"]))
def test_video_and_tensors_mix(lead):
    grey, gains = random_frames((2, 4, 8, 1), "uint8"), random_frames((2, 4, 8, 1)) / 100
    video, tensor = (video_caps("GRAY8", 8, 4), list(grey)), as_input(gains)
    first, second = (video, tensor) if lead == "video" else (tensor, video)
    result = run("input other; in * other", *first, inputs={"other": second}).out.array()
    if lead == "video":
        assert np.abs(result - (grey * gains).clip(0, 255)).max() <= 0.501
    else:
        assert_close(result, grey / 255 * gains)


@pytest.mark.thorough
def test_dimensions_of_one_may_be_added_or_left_out():
    row = random_frames((1, 1, 6, 2))
    steps = [row, NewCaps(tensor_caps("float32", "2:6:1:1:1")), row]
    result = run("mean(in)", tensor_caps("float32", "2:6"), steps)
    assert_close(result.out.array(), [row.mean((0, 1, 2))] * 2)


@pytest.mark.thorough
def test_without_out_tensors_pass_through():
    frames = random_frames((2, 3, 4, 1))
    result = run("report top = amax(in)", *as_input(frames))
    assert result.out.data == frames.tobytes()
    assert_close([report["value"] for report in result.reports], frames.max((1, 2, 3)))


@pytest.mark.parametrize(
    "caps, cause",
    [
        (tensor_caps("int64", "1:2:2"), "type 'int64' are not taken"),
        (tensor_caps("float32", "1:2:2:2"), "channels, width and height"),
        (tensor_caps("float32", "1:0:2"), "channels, width and height"),
        (tensor_caps("float32", "1:2:2", ",num_tensors=2"), "one static tensor"),
        ("other/tensors,format=flexible", "one static tensor"),
        (tensor_caps("float32", "1:20000:1"), "outside the limits"),
        (tensor_caps("float32", "2000000000:16384:16384"), "outside the limits"),
        (audio_caps(channels=1) + ",complex=true", "invalid"),
    ],
)
def test_what_cannot_be_read_is_named(caps, cause):
    with pytest.raises(ElementError, match=cause):
        run("in", caps, [bytes(16)])


def test_a_short_buffer_is_an_error():
    with pytest.raises(ElementError, match="cannot be read as float32:7x5x3"):
        run("in", tensor_caps("float32", "3:7:5"), [bytes(419)], out_caps="video/x-raw,format=RGB")


@pytest.mark.thorough
def test_two_elements_pass_floats_between_them(tmp_path):
    grey = random_frames((4, 8), "uint8")
    grey.tofile(tmp_path / "in")
    shell(
        "gst-launch-1.0 filesrc location=in ! rawvideoparse format=gray8 width=8 height=4"
        f" ! msdagbin backend={BACKEND} dag='tensor(100 * in - 50)' ! queue"
        f" ! msdagbin backend={BACKEND} dag='in / 100' ! other/tensors"
        f" ! msdagbin backend={BACKEND} dag='in + 0.5' ! videoconvert ! video/x-raw,format=GRAY8"
        " ! filesink location=out",
        tmp_path,
    )
    assert (tmp_path / "out").read_bytes() == grey.tobytes()


def test_the_command_plans_for_a_tensor():
    plan = json.loads(shell("msdag plan 'gaussian(in, 1)' --input float32:64x48x2 --format json"))
    assert "float32:64x48x2" in str(plan["input"]) and "float32 2:64:48" in str(plan["outputs"])
