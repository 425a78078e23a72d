# SPDX-License-Identifier: LGPL-2.1-or-later
"""Interlaced video: chroma goes by field, and each operator keeps the fields or deinterlaces."""

import itertools

import image_reference as reference
import numpy as np
import pytest
from harness import assert_close, run, usually
from interlaced_clips import ORDERS, PROGRESSIVE, STREAMS, TOP, Clip, assert_frames
from video_reference import Video

KERNELS = """kernel negative(src) { return 1 - src(0, 0); }
kernel below(src) reach=1 { return src(0, 1); }"""


@pytest.mark.parametrize("stream", usually(STREAMS, ["mixed"]))
@pytest.mark.parametrize("site", usually(["mpeg2", "cosited"], ["mpeg2"]))
@pytest.mark.parametrize("height", usually([12, 14, 13, 11, 4, 3, 2, 1], [14]))
def test_chroma_goes_by_field(stream, site, height, run_outputs):
    clip = Clip(stream, "NV12", 7, height, site=site)
    graphs = {
        "rgb": ("in", "video/x-raw,format=RGBA64_LE"),
        "soft": "convolve(in, [0.25, 0.5, 0.25])",
    }
    outputs = run_outputs(clip.caps, clip.buffers, graphs)
    for buffer, image in zip(outputs["rgb"].buffers, clip.images, strict=True):
        Video("RGBA64_LE", 7, height).assert_holds(buffer.data, image)
    soft = [reference.along_x(image, [1, 2, 1]) for image in clip.images]
    assert_frames(clip, outputs["soft"], soft, clip.firsts, "soft")


@pytest.mark.parametrize("format", usually(["I420", "P010_10LE", "YUV9"], ["I420"]))
def test_a_red_field_and_a_blue_one_stay_apart(format):
    rgb, yuv = (Video(name, 8, 16, interlaced=True) for name in ("RGB", format))
    image = np.tile([[[1.0, 0, 0]], [[0, 0, 1]]], (8, 8, 1))
    there = run("in", rgb.caps, [rgb.pack(rgb.to_levels(image))], yuv.caps).out.data
    yuv.assert_holds(there, image)
    back = run("in", yuv.caps, [there], rgb.caps).out.array()[0]
    assert np.abs(back - 255 * image).max() <= 2


@pytest.mark.parametrize("stream", usually(STREAMS, ["top"]))
def test_operators_that_keep_rows_apart_keep_the_fields(stream, run_outputs):
    clip = Clip(stream)
    cases = {
        "negated": ("negative(in) * 0.5", lambda i: (1 - i) / 2, False),
        "even_crop": ("crop(in, 1, 2, 8, 7)", lambda i: i[2:9, 1:9], False),
        "odd_crop": ("crop(in, 1, 3, 8, 7)", lambda i: i[3:10, 1:9], True),
        "odd_pad": ("pad(in, 0, 1, 0, 0)", lambda i: reference.place(i, 0, 1, 11, 13, 0), True),
        "mirrored": ("flip_x(in)", lambda i: i[:, ::-1], False),
        "even_flip": ("flip_y(in)", lambda i: i[::-1], True),
        "odd_flip": ("flip_y(crop(in, 0, 0, 11, 7))", lambda i: i[6::-1], False),
        "soft": (
            "convolve(in, [0.25, 0.5, 0.25])",
            lambda i: reference.along_x(i, [1, 2, 1]),
            False,
        ),
        "narrow": ("resize(in, 6, 12)", lambda i: reference.resize(i, 6, 12), False),
    }
    graphs = {name: case[0] for name, case in cases.items()}
    outputs = run_outputs(clip.caps, clip.buffers, graphs, KERNELS)
    for name, (_, move, swaps) in cases.items():
        firsts = [first if first is PROGRESSIVE else first ^ swaps for first in clip.firsts]
        assert_frames(clip, outputs[name], [move(i) for i in clip.images], firsts, name)


@pytest.mark.parametrize("stream", usually(STREAMS, ["mixed"]))
def test_other_operators_deinterlace_first(stream, run_outputs):
    clip = Clip(stream)
    whole = clip.deinterlaced()
    ys, xs = np.mgrid[:12, :11]
    cases = {
        "named": ("deinterlace(in)", whole),
        "twice": ("deinterlace(deinterlace(in))", whole),
        "demanded": (("1 - in", "video/x-raw,interlace-mode=progressive"), [1 - i for i in whole]),
        "soft": ("box(in, 1)", [reference.box(i, 1) for i in whole]),
        "lower": ("resize(in, 11, 7)", [reference.resize(i, 11, 7) for i in whole]),
        "turned": ("transpose(in)", [i.transpose(1, 0, 2) for i in whole]),
        "warped": (
            "sample(in, xpos(in), ypos(in) + 0.25)",
            [reference.sample(i, xs, ys + 0.25) for i in whole],
        ),
        "reaching": ("below(in)", [i[[*range(1, 12), 11]] for i in whole]),
        "combined": ("in - box(in, 1) + 0.5", [i - reference.box(i, 1) + 0.5 for i in whole]),
        "flipped": ("deinterlace(flip_y(in))", clip.deinterlaced(lambda i: i[::-1], True)),
        "cropped": (
            "deinterlace(crop(in, 0, 3, 11, 7))",
            clip.deinterlaced(lambda i: i[3:10], True),
        ),
    }
    graphs = {name: graph for name, (graph, _) in cases.items()}
    outputs = run_outputs(clip.caps, clip.buffers, graphs, KERNELS)
    for name, (_, images) in cases.items():
        assert_frames(clip, outputs[name], images, [PROGRESSIVE] * 4, name)


@pytest.mark.parametrize("stream", usually(STREAMS, ["flagged", "mixed"]))
def test_history_keeps_the_fields_unless_they_are_mixed(stream, run_outputs):
    clip = Clip(stream, "GRAY8")
    images, firsts = np.array(clip.images), clip.firsts
    if stream == "mixed":
        images, firsts = np.array(clip.deinterlaced()), [PROGRESSIVE] * 4
    graphs = {"late": "delay(in)", "pairs": "average(in, 2)", "slow": "ema(in, 0.25)"}
    outputs = run_outputs(clip.caps, clip.buffers, graphs | {"fewer": "decimate(in, 2)"})
    slow = list(itertools.accumulate(images, lambda last, image: last + (image - last) / 4))
    assert_frames(clip, outputs["late"], images[[0, 0, 1, 2]], [firsts[0], *firsts[:3]], "late")
    assert_frames(clip, outputs["pairs"], (images[::2] + images[1::2]) / 2, firsts[::2], "pairs")
    assert_frames(clip, outputs["slow"], slow, firsts, "slow")
    assert_frames(clip, outputs["fewer"], clip.images[::2], clip.firsts[::2], "fewer")


@pytest.mark.parametrize("stream", usually(["top", "bottom"], ["top"]))
@pytest.mark.parametrize(
    ("format", "height"),
    usually(
        [("I420", 12), ("RGBA", 7), ("GRAY8", 1), ("GRAY8", 2), ("GRAY8", 3)],
        [("I420", 12), ("RGBA", 7)],
    ),
)
def test_deinterlacing_with_chroma_alpha_and_few_rows(stream, format, height, run_outputs):
    clip = Clip(stream, format, height=height)
    graphs = {"values": "tensor(rgba(deinterlace(in)))"}
    values = run_outputs(clip.caps, clip.buffers, graphs)["values"].array()
    expected = np.array(clip.deinterlaced())
    assert_close(values[..., : min(3, expected.shape[3])], expected[..., :3])
    if clip.video.has_alpha:
        assert_close(values[..., 3:], clip.deinterlaced(lambda image: image[..., 3:]))


def test_a_moving_bar_is_not_combed_and_still_stripes_stay(run_outputs):
    video = Video("GRAY8", 48, 12, interlaced=True, more={"field_order": ORDERS[TOP]})

    def scene(time):
        levels = np.zeros((12, 48), int)
        levels[:, 4 * time : 4 * time + 8] = 255
        levels[::2, 40:] = 200
        return levels

    odd = np.arange(12)[:, None] % 2
    frames = [video.pack([np.where(odd, scene(t + 1), scene(t))]) for t in (0, 2, 4)]
    made = run_outputs(video.caps, frames, {"made": "deinterlace(in)"})["made"].array()
    np.testing.assert_array_equal(made[1:, ..., 0], [scene(2), scene(4)])


def test_deinterlace_leaves_progressive_video_alone():
    video = Video("NV12", 11, 7)
    levels = video.random_levels()
    video.assert_levels(run("deinterlace(in)", video.caps, [video.pack(levels)]).out.data, levels)


@pytest.mark.parametrize("site", usually(["mpeg2", "jpeg", "cosited"], ["mpeg2"]))
def test_progressive_frames_of_a_mixed_stream_keep_their_levels(site, run_outputs):
    video = Video("NV12", 10, 12, site=site, more={"interlace_mode": "mixed"})
    levels = video.random_levels()
    graphs = {
        "named": "deinterlace(in)",
        "late": "delay(in)",
        "demanded": ("in", "video/x-raw,interlace-mode=progressive"),
    }
    for name, output in run_outputs(video.caps, [video.pack(levels)] * 2, graphs).items():
        video.assert_levels(output.buffers[1].data, levels, name)


@pytest.mark.parametrize("stream", usually(["top", "mixed"], ["mixed"]))
def test_yuv_is_deinterlaced_level_by_level(stream, run_outputs):
    clip = Clip(stream, "NV12", 10, 12, site="mpeg2")
    frames = [
        clip.frame(first).to_image(levels, (first is PROGRESSIVE, True))
        for levels, first in zip(clip.levels, clip.firsts, strict=True)
    ]
    planes = [np.dstack(Video("Y444", 10, 12).to_levels(frame)) for frame in frames]
    made = run_outputs(clip.caps, clip.buffers, {"made": "deinterlace(in)"})["made"]
    for i, (first, last) in enumerate(zip(clip.firsts, [None, *planes], strict=False)):
        whole = planes[i] if first is PROGRESSIVE else reference.deinterlace(planes[i], first, last)
        chroma = whole[..., 1:].reshape(6, 2, 5, 2, 2).mean(axis=(1, 3))
        wanted = [whole[..., 0], chroma[..., 0], chroma[..., 1]]
        for actual, exact in zip(clip.video.unpack(made.buffers[i].data), wanted, strict=True):
            np.testing.assert_allclose(actual, exact, rtol=0, atol=0.501)
