# SPDX-License-Identifier: LGPL-2.1-or-later
"""Further video inputs: which frame is current, and their own formats, sizes and colours."""

from fractions import Fraction

import light_reference as light
import numpy as np
import pytest
from frames import BAYER, FORMATS, pack_frame, roomy_width, video_caps
from harness import (
    INTERLACED,
    SECOND,
    TFF,
    Buffer,
    ElementError,
    NewCaps,
    Orientation,
    assert_close,
    image_input,
    random_images,
    run,
    run_images,
    usually,
)
from video_reference import Video

MS = SECOND // 1000
PAIR = "input b; merge(in, b) | tensor"
SIZE = 8 * 4


def grey(rate="30/1", width=8, height=4):
    return video_caps("GRAY8", width, height, rate)


def flat(level, size=SIZE):
    return bytes([level]) * size


def numbered(count, first=1):
    return [flat(first + i) for i in range(count)]


def shown(result):
    """The level of each frame of `b` that PAIR was given."""
    pairs = np.rint(result.out.array() * 255).reshape(-1, SIZE, 2).swapaxes(1, 2)
    assert (pairs == pairs[..., :1]).all()
    assert list(pairs[:, 0, 0]) == list(range(1, len(pairs) + 1))
    return [int(level) for level in pairs[:, 1, 0]]


SETTINGS = {
    "default": {},
    "one place": {"batch_size": 1, "depth": 1},
    "few places": {"batch_size": 3, "depth": 2, "batch_timeout": 600 * SECOND},
    "sliced": {"slices": 2},
    "unfused": {"fuse": False},
}


@pytest.mark.parametrize("settings", usually(SETTINGS, ["default", "few places", "sliced"]))
@pytest.mark.parametrize("rate", ["30/1", "25/1", "7/1", "60/1", "144/1", "30000/1001"])
def test_each_frame_meets_the_one_that_is_current(rate, settings):
    count = int(Fraction(rate))
    further = {"b": (grey(rate), numbered(count))}
    result = run(PAIR, grey(), numbered(40), inputs=further, **SETTINGS[settings])

    expected = [min(int(Fraction(n, 30) * Fraction(rate)), count - 1) + 1 for n in range(40)]
    assert shown(result) == expected
    assert [b.pts for b in result.out.buffers] == [n * SECOND // 30 for n in range(40)]
    assert result.stats["bytes-uploaded"] == (40 + len(set(expected))) * SIZE


def test_the_stream_ends_with_in():
    result = run(PAIR, grey(), numbered(3), inputs={"b": (grey(), numbered(250))})
    assert shown(result) == [1, 2, 3]


def test_a_still_picture_without_times_stays_and_is_uploaded_once():
    result = run(PAIR, grey(), numbered(50), inputs={"b": (grey("0/1"), [flat(9)])})
    assert shown(result) == [9] * 50
    assert result.stats["bytes-uploaded"] == 51 * SIZE


def test_frames_without_times_go_by_their_rate_or_else_one_by_one():
    bare = [Buffer(frame) for frame in numbered(3)]
    for rate, expected in [("15/1", [1, 1, 2, 2, 3]), ("0/1", [1, 2, 3, 3, 3])]:
        assert shown(run(PAIR, grey(), numbered(5), inputs={"b": (grey(rate), bare)})) == expected


def test_it_is_black_before_its_first_frame_and_stays_through_a_hole():
    frames = [Buffer(flat(7), 60 * MS, 10 * MS), Buffer(flat(8), 150 * MS)]
    result = run(PAIR, grey(), numbered(7), inputs={"b": (grey("0/1"), frames)})
    assert shown(result) == [0, 0, 7, 7, 7, 8, 8]


def test_an_empty_stream_is_black():
    assert shown(run(PAIR, grey(), numbered(3), inputs={"b": (grey(), [])})) == [0, 0, 0]


@pytest.mark.parametrize("rounded", ["in", "b"])
def test_timestamps_in_whole_milliseconds_still_pair_up(rounded):
    coarse = [Buffer(f, round(n * 1000 / 30) * MS, 33 * MS) for n, f in enumerate(numbered(20))]
    lead, other = (coarse, numbered(20)) if rounded == "in" else (numbered(20), coarse)
    assert shown(run(PAIR, grey(), lead, inputs={"b": (grey(), other)})) == list(range(1, 21))


def test_inputs_have_their_own_formats_and_sizes():
    a, b = random_images(3, 12, 18, 3, seed=1), random_images(3, 20, 30, 1, seed=2)
    c = np.random.default_rng(3).integers(0, 65536, (3, 12, 18, 1)) / 65535
    graph = "input b; input c; in * crop(b, 5, 3, 18, 12) - c + delay(c)"

    delayed = np.concatenate([c[:1], c[:-1]])
    expected = a * b[:, 3:15, 5:23] - c + delayed
    result = run_images(graph, a, inputs={"b": b, "c": c})
    assert_close(result, expected)


@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER[:8]], ["AYUV"]))
def test_a_further_input_reads_as_in_does_and_starts_black(format):
    video = Video(format, roomy_width(format, 12), 6)
    caps, frame = video_caps(format, video.width, video.height), video.pack(video.random_levels())

    further = {"b": (caps, [Buffer(frame, SECOND // 30)])}
    black, picture = run("input b; b | tensor", grey(), numbered(2), inputs=further).out.array()
    np.testing.assert_allclose(black, 0, atol=1e-6)
    np.testing.assert_array_equal(picture, run("in | tensor", caps, [frame]).out.array()[0])


def test_black_is_transparent():
    caps, frames = image_input(random_images(1, 4, 8, 4))
    further = {"b": (caps, [Buffer(frames[0], SECOND // 30)])}
    result = run("input b; b", grey(), numbered(2), "video/x-raw,format=RGBA", inputs=further)
    assert [buffer.data for buffer in result.out.buffers] == [bytes(4 * SIZE), frames[0]]


def test_a_moved_further_input_keeps_its_own_levels():
    caps = video_caps("I420", 16, 8)
    random = np.random.default_rng(0)
    planes = [random.integers(16, 236, shape) for shape in [(8, 16), (4, 8), (4, 8)]]
    lead = pack_frame(caps, [np.full_like(plane, 128) for plane in planes])

    further = {"b": (caps, [pack_frame(caps, planes)])}
    result = run("input b; crop(b, 0, 4, 16, 4)", caps, [lead], inputs=further)
    expected = [plane[len(plane) // 2 :] for plane in planes]
    assert result.out.data == pack_frame(video_caps("I420", 16, 4), expected)


def test_a_picture_takes_the_colour_of_in_where_they_meet():
    lead = video_caps("RGBA64_LE", 8, 4, colorimetry="1:1:14:7")
    logo = random_images(1, 4, 8, 3)
    result = run(
        "input b; in + b | tensor", lead, [bytes(8 * SIZE)], inputs={"b": image_input(logo)}
    )

    expected = light.convert(logo[0], (light.SDR, light.BT709), (light.PQ, light.BT2020))
    np.testing.assert_allclose(result.out.array()[0], expected, atol=2e-4)


def test_new_caps_and_orientation_apply_from_their_first_frame():
    picture = np.arange(32, dtype=np.uint8).reshape(4, 8)
    steps = [picture, picture, NewCaps(grey(width=4, height=2)), flat(5, 8), NewCaps(grey())]
    steps += [Orientation("rotate-90"), picture]
    result = run("input b; b", grey(), numbered(5), inputs={"b": (grey(), steps)})

    turned = np.rot90(picture, -1).tobytes()
    expected = [picture.tobytes()] * 2 + [flat(5, 8), turned, turned]
    assert [buffer.data for buffer in result.out.buffers] == expected
    assert [buffer.caps["width"] for buffer in result.out.buffers] == [8, 8, 4, 4, 4]


def test_time_runs_on_through_new_caps():
    steps = [flat(1), flat(1), NewCaps(grey(width=4, height=2)), flat(1, 8)]
    graph = "input b; report seconds = time(in) + 0 * mean(b)"
    result = run(graph, grey(), numbered(4), inputs={"b": (grey(), steps)})
    assert_close([np.ravel(report["value"])[0] for report in result.reports], np.arange(4) / 30)


def test_an_interlaced_input_never_shows_both_fields_of_a_moving_picture():
    caps = video_caps("GRAY8", 8, 4, "15/1", interlace_mode="mixed")
    rows = [np.repeat([top, 200, top, 200], 8).astype(np.uint8) for top in (10, 90, 50)]
    flags = [INTERLACED | TFF, 0, INTERLACED]
    frames = [Buffer(r, n * SECOND // 15, flags=flags[n]) for n, r in enumerate(rows)]
    result = run("input b; b", grey(), numbered(6), inputs={"b": (caps, frames)})

    data = [buffer.data for buffer in result.out.buffers]
    assert data[:4] == [flat(10)] * 2 + [rows[1].tobytes()] * 2 and data[5] == flat(200)
    assert result.out.fields.get("interlace-mode", "progressive") == "progressive"


def test_a_graph_without_out_passes_in_through():
    graph = "input b; report difference = mean(b - in)"
    result = run(graph, grey(), numbered(3), inputs={"b": (grey(), numbered(3, first=52))})
    assert result.out.data == b"".join(numbered(3))
    assert [report["value"] for report in result.reports] == pytest.approx([0.2] * 3)


@pytest.mark.parametrize(
    ("caps", "words"),
    [
        (grey(width=4), "y=4 x=4"),
        ("audio/x-raw,format=U8,rate=8000,channels=1,layout=interleaved", "'b' is audio, but 'in'"),
        (None, "Pad sink_b has application/octet-stream.*Put a decoder"),
        ("image/png", "Pad sink_b has image/png, which is not raw video or audio"),
        (video_caps("NV12_64Z32", 8, 4), "Pad sink_b: the video format 'NV12_64Z32'"),
        (grey(width=8, height=4), "Pad sink_b: A buffer of 16 bytes cannot be read as GRAY8:8x4"),
    ],
)
def test_an_input_that_does_not_suit_is_explained(caps, words):
    with pytest.raises(ElementError, match=words):
        run("input b; in - b", grey(), numbered(2), inputs={"b": (caps, [flat(1, 16)])})
