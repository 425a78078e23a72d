# SPDX-License-Identifier: LGPL-2.1-or-later
"""The harness itself, on stock elements: the other tests are only as good as it is."""

import numpy as np
import pytest
from harness import (
    Buffer,
    ElementError,
    Set,
    assert_close,
    image_input,
    pack_frame,
    random_images,
    run_element,
    video_caps,
    video_layout,
)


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
