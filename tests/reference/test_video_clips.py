# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real clips from MSDAG_SAMPLES: every frame comes out, in order, and matches the reference."""

import cv2
import image_reference as reference
import numpy as np
import pytest
from commands import has_element, shell
from harness import chunks, run
from video_reference import Video

CLIPS = [
    ("bottle-detection.mp4", "avdec_h264", 1189, ("I420", 640, 360, "bt601")),
    ("bt2020_10bit.mp4", "avdec_h265", 60, ("I420_10LE", 320, 240, "bt2020")),
    ("testsrc2_odd_height_and_width_vp9.mp4", "vp9dec", 25, ("I420", 321, 241, "bt601")),
]
EDGES = "s = in | luma | gaussian(1); hypot(sobel_x(s), sobel_y(s)) > 0.25"


def decode(path, decoder, video, folder):
    """Returns a Video and its frames: as decoded, or from OpenCV as BGR without the decoder."""
    if has_element(decoder):
        shell(
            f"gst-launch-1.0 filesrc location='{path}' ! decodebin ! videoconvert"
            f" ! video/x-raw,format={video.format} ! filesink location=raw",
            folder,
        )
        data = np.fromfile(folder / "raw", np.uint8)
        (folder / "raw").unlink()
        return video, chunks(data, video.layout.size)
    capture = cv2.VideoCapture(str(path))
    assert capture.isOpened(), f"neither {decoder} nor OpenCV can read {path}"
    video, frames = Video("BGR", video.width, video.height), []
    while (pixels := capture.read()[1]) is not None:
        frames.append(video.pack(pixels.transpose(2, 0, 1)[::-1]))
    return video, frames


@pytest.mark.parametrize(("name", "decoder", "count", "format"), CLIPS, ids=[c[0] for c in CLIPS])
def test_every_frame_of_a_clip(name, decoder, count, format, samples, tmp_path):
    video, frames = decode(samples / name, decoder, Video(*format), tmp_path)
    assert len(frames) == count
    graph = f"output row = tensor(crop(in, 0, {video.height - 1}, {video.width}, 1)); {EDGES}"
    result = run(graph, video.caps, frames, "video/x-raw,format=GRAY8", outputs=["row"])
    assert [b.pts for b in result.out.buffers] == [i * 10**9 // 30 for i in range(count)]

    # The last row's chroma comes from the last two rows of it at most.
    rows = 4 - video.height % 2
    foot = video.but(height=rows)
    for frame, row in zip(frames, result.outputs["row"].array(), strict=True):
        planes = zip(video.unpack(frame), foot.layout.components, strict=True)
        expected = foot.to_image([plane[-c.height :] for plane, c in planes])[-1:]
        np.testing.assert_allclose(row, expected, rtol=0, atol=1e-6)

    masks = result.out.array()
    for i in np.linspace(0, count - 1, 12).astype(int):
        grey = video.to_luma(video.unpack(frames[i]))
        reference.assert_threshold(masks[i], reference.gradient(reference.gaussian(grey, 1)), 0.25)
        assert 0 < masks[i].mean() < 128
