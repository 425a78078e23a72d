# SPDX-License-Identifier: LGPL-2.1-or-later
"""Chroma is read from its site and written to it, and kept as it is where nothing needs more."""

import itertools

import image_reference as reference
import numpy as np
import pytest
from harness import assert_close, usually
from video_reference import SITES, Video
from video_runs import zscale

SUBSAMPLED = ["I420_10LE", "NV12", "v210", "UYVY", "Y41B", "YUV9"]


@pytest.mark.parametrize(
    ("format", "site"),
    usually(
        list(itertools.product(SUBSAMPLED, SITES)),
        [("NV12", "mpeg2"), ("I420_10LE", "cosited"), ("Y41B", "mpeg2")],
    ),
)
@pytest.mark.parametrize(("width", "height"), usually([(21, 14), (22, 15), (3, 2)], [(21, 14)]))
def test_chroma_is_read_from_its_site(format, site, width, height, run_outputs):
    source = Video(format, width, height, site=site)
    moved = source.but(site="mpeg2" if site == "jpeg" else "jpeg")
    levels = source.random_levels()
    graphs = {"values": "tensor(in)", "moved": ("in", moved.caps)}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    assert_close(outputs["values"].array()[0], source.to_image(levels), 2e-6)
    how = {"clamp": False, "by_block": np.equal(SITES[site], SITES[moved.site])}
    moved.assert_holds(outputs["moved"].data, source.to_image(levels, **how), **how)


@pytest.mark.parametrize(("width", "height"), usually([(21, 14), (22, 15), (3, 2)], [(21, 14)]))
@pytest.mark.parametrize("format", usually(SUBSAMPLED, ["I420_10LE"]))
def test_chroma_is_filtered_to_its_site(format, width, height, run_outputs):
    source = Video("RGB", width, height)
    targets = {site: Video(format, width, height, site=site) for site in SITES}
    levels = source.random_levels()
    graphs = {f"to_{name}": ("in", target.caps) for name, target in targets.items()}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name, target in targets.items():
        target.assert_holds(outputs[f"to_{name}"].data, source.to_image(levels))


@pytest.mark.parametrize(
    ("site", "location"), [("jpeg", "center"), ("mpeg2", "left"), ("cosited", "topleft")]
)
def test_the_reference_places_chroma_as_zscale_does(site, location):
    """zscale's bilinear filter is wider on the way out, so there they agree only on a slope."""
    half, whole = Video("I420_12LE", 32, 16, site=site), Video("Y444_12LE", 32, 16)
    levels = half.muted_levels()
    up = zscale(levels, "yuv420p12le", "yuv444p12le", f"f=bilinear:cin={location}")
    assert np.abs(up - np.ravel(whole.to_levels(half.to_image(levels)))).max() < 1.01

    ys, xs = np.mgrid[:16, :32]
    slopes = [np.full((16, 32), 2048), 1700 + 12 * xs + 20 * ys, 2300 - 8 * xs - 16 * ys]
    down = zscale(slopes, "yuv444p12le", "yuv420p12le", f"f=bilinear:c={location}")
    difference = down[512:].reshape(2, 8, 16) - half.to_levels(whole.to_image(slopes))[1:]
    assert np.abs(difference[:, 1:-1, 1:-1]).max() < 1.01


@pytest.mark.parametrize(
    ("format", "site", "interlaced"),
    usually(
        list(itertools.product(SUBSAMPLED, SITES, [False, True])),
        [("NV12", "mpeg2", True)],
    ),
)
def test_pointwise_graphs_keep_chroma_with_its_block(format, site, interlaced, run_outputs):
    source = Video(format, 21, 16, site=site, interlaced=interlaced)
    levels = [source.muted_levels(), source.random_levels()]
    graphs = {
        "same": "gain * in",
        "bright": "bright",
        "values": "tensor(bright)",
        "soft": "convolve(bright, [0.25, 0.5, 0.25])",
    }
    header = "param gain = 1; bright = 1.2 * in"
    outputs = run_outputs(source.caps, [source.pack(each) for each in levels], graphs, header)
    source.assert_levels(outputs["same"].buffers[0].data, levels[0])
    for i, each in enumerate(levels):
        blocks, smooth = 1.2 * source.to_image(each, by_block=True), 1.2 * source.to_image(each)
        source.assert_holds(outputs["bright"].buffers[i].data, blocks, by_block=True)
        assert_close(outputs["values"].array()[i], smooth, 2e-6)
        source.assert_holds(outputs["soft"].buffers[i].data, reference.along_x(smooth, [1, 2, 1]))


@pytest.mark.parametrize(
    ("format", "interlaced"),
    usually(
        list(itertools.product([*SUBSAMPLED, "A420", "Y410"], [False, True])),
        [("NV12", False)],
    ),
)
def test_moves_on_the_chroma_grid_keep_every_level(format, interlaced, run_outputs):
    source = Video(format, 24, 32, interlaced=interlaced)
    levels = [source.random_levels(seed) for seed in range(3)]
    black = source.but(width=28, height=48).to_levels(np.zeros((48, 28, 3)))

    def each(move):
        components = source.layout.components
        return [
            [move(p, c, i) for i, (p, c) in enumerate(zip(f, components, strict=True))]
            for f in levels
        ]

    def padded(plane, c, i):
        frame = np.rint(black[i])
        frame[8 // c.down : 40 // c.down, 4 // c.across :] = plane
        return frame

    cases = {
        "cropped": (
            "crop(in, 4, 8, 16, 16)",
            each(lambda p, c, _: p[8 // c.down : 24 // c.down, 4 // c.across : 20 // c.across]),
        ),
        "sliced": ("slice(in, 8, 32, over='y')", each(lambda p, c, _: p[8 // c.down :])),
        "padded": ("pad(in, 4, 8, 0, 8)", each(padded)),
        "mirrored": ("flip_x(in)", each(lambda p, *_: p[:, ::-1])),
        "upside_down": ("flip_y(in)", each(lambda p, *_: p[::-1])),
        "late": ("delay(in)", [levels[0], *levels[:2]]),
        "fewer": ("decimate(in, 2)", levels[::2]),
    }
    if not interlaced and source.block[0] == source.block[1]:
        cases["turned"] = ("in | transpose | flip_x", each(lambda p, *_: np.rot90(p, -1)))
    graphs = {name: graph for name, (graph, _) in cases.items()}
    outputs = run_outputs(source.caps, [source.pack(frame) for frame in levels], graphs)
    for name, (_, frames) in cases.items():
        for buffer, frame in zip(outputs[name].buffers, frames, strict=True):
            source.sized_as(frame[0]).assert_levels(buffer.data, frame, name)


@pytest.mark.thorough
def test_moves_off_the_chroma_grid_resample_chroma_and_keep_luma(run_outputs):
    source = Video("I420", 22, 15, site="mpeg2")
    levels = source.random_levels()
    # Each move, and whether it stays on the grid down and across.
    cases = {
        "cropped": ("crop(in, 3, 1, 16, 12)", lambda i: i[1:13, 3:19], False),
        "padded": (
            "pad(in, 1, 1, 0, 0, fill=0.5)",
            lambda i: reference.place(i, 1, 1, 23, 16, 0.5),
            False,
        ),
        "mirrored": ("flip_x(in)", lambda i: i[:, ::-1], (True, False)),
        "upside_down": ("flip_y(in)", lambda i: i[::-1], (False, True)),
        "turned": ("transpose(in)", lambda i: i.transpose(1, 0, 2), False),
        "nearest": (
            "resize(in, 30, 9, 'nearest')",
            lambda i: reference.resize(i, 30, 9, "nearest"),
            False,
        ),
    }
    taken = "video/x-raw,chroma-site=mpeg2"
    graphs = {name: (case[0], taken) for name, case in cases.items()}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name, (_, move, by_block) in cases.items():
        moved = move(source.to_image(levels, by_block, clamp=False))
        source.sized_as(moved).assert_holds(
            outputs[name].data, moved, name, by_block=by_block, clamp=False
        )
