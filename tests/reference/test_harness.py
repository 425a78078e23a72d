# SPDX-License-Identifier: LGPL-2.1-or-later
"""The harness itself, on stock elements: the other tests are only as good as it is."""

import numpy as np
import pytest
from frames import FORMATS, pack_frame, unpack_frame, video_caps, video_layout
from harness import (
    TFF,
    Buffer,
    ElementError,
    Set,
    assert_close,
    image_input,
    random_images,
    run_element,
)
from video_reference import Video


def test_frames_and_times_come_back():
    images = random_images(3, 5, 7, 3)
    outputs = {"out": "video/x-raw,format=BGRx"}
    out = run_element("videoconvert", {}, *image_input(images), outputs).out
    assert out.fields["format"] == "BGRx"
    assert_close(out.array() / 255, images, 0)
    assert [buffer.pts for buffer in out.buffers] == [0, 33333333, 66666666]


def test_strides_reach_the_element():
    padded = np.arange(64, dtype=np.uint8).reshape(4, 16)
    frame = Buffer(padded, strides=(16,), offsets=(2,))
    outputs = {"out": "video/x-raw,format=GRAY16_LE"}
    out = run_element("videoconvert", {}, video_caps("GRAY8", 4, 3), [frame], outputs).out
    assert np.array_equal(out.array()[0, ..., 0] >> 8, padded[:3, 2:6])


def test_layout_of_subsampled_planes():
    caps = video_caps("NV12", 3, 2)
    assert video_layout(caps)[:3] == (12, (0, 8), (4, 4))
    frame = pack_frame(caps, [[[1, 2, 3], [4, 5, 6]], [[7, 8]], [[9, 10]]])
    assert list(frame) == [1, 2, 3, 0, 4, 5, 6, 0, 7, 9, 8, 10]


@pytest.mark.parametrize(("width", "height"), [(1, 1), (5, 3), (50, 6)])
def test_levels_of_every_format_come_back(width, height):
    for format in FORMATS:
        video = Video(format, width, height)
        levels = video.random_levels()
        video.assert_levels(video.pack(levels), levels)


def test_a_row_of_v210_that_ends_inside_a_group():
    caps = video_caps("v210", 3, 1)
    words = np.zeros(32, "<u4")
    words[:3] = [4 | 1 << 10 | 6 << 20, 2 | 5 << 10 | 3 << 20, 7]
    assert [c.tolist() for c in unpack_frame(caps, words.tobytes())] == [
        [[1, 2, 3]],
        [[4, 5]],
        [[6, 7]],
    ]


def test_flags_reach_the_element():
    out = run_element("identity", {}, None, [Buffer(b"a", flags=TFF), b"b"], {"out": None}).out
    assert [buffer.flags & TFF for buffer in out.buffers] == [TFF, 0]


def test_a_posted_error_is_raised():
    steps = [b"a", Set(drop_probability=1), b"b", b"c"]
    with pytest.raises(ElementError, match="Failed after iterations") as caught:
        run_element("identity", {"error-after": 3}, None, steps, {"out": None})
    assert caught.value.result.out.data == b"a"


def test_a_hang_is_raised():
    with pytest.raises(TimeoutError):
        run_element("identity", {"sleep-time": 500000}, None, [b"a"], {"out": None}, timeout=0.05)


@pytest.mark.parametrize("actual", [[1, 100.01], [np.nan, 100], [[1, 100]]])
def test_closeness_refuses(actual):
    with pytest.raises(AssertionError):
        assert_close(actual, [1, 100])
