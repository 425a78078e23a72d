# SPDX-License-Identifier: LGPL-2.1-or-later
"""concat and overlay, and positions that change while playing."""

import image_reference as reference
import light_reference
import numpy as np
import pytest
from harness import Set, assert_close, image_input, random_images, run, usually
from interlaced_clips import Clip
from light_reference import BT709, BT2020, PQ, SDR
from mistakes import assert_refused_at_mark
from PIL import Image
from video_reference import Video
from video_runs import run_each

# One format for each way in which words and planes are laid out.
LAYOUTS = ["NV12", "RGB", "GRAY8", "RGBA64_LE", "A420", "YUY2", "v210", "YUV9", "NV12_10LE40"]


def over(base, picture, left, top):
    """Porter and Duff's "over" of two RGBA images, in premultiplied form."""
    height, width = base.shape[:2]
    room = 100
    above = reference.place(picture, room + left, room + top, width + 200, height + 200, 0)
    above = above[room : room + height, room : room + width]
    through = base[..., 3:] * (1 - above[..., 3:])
    alpha = above[..., 3:] + through
    colour = above[..., :3] * above[..., 3:] + base[..., :3] * through
    return np.dstack([np.divide(colour, alpha, base[..., :3].copy(), where=alpha > 0), alpha])


def opaque(image):
    return np.dstack([np.broadcast_to(image, (*image.shape[:2], 3)), np.ones(image.shape[:2])])


def tensors(source, levels, graphs):
    results = run_each(graphs.values(), source.caps, [source.pack(levels)])
    return {name: frames[0] for name, frames in zip(graphs, results, strict=True)}


def assert_cases(source, levels, cases):
    results = tensors(source, levels, {name: case[0] for name, case in cases.items()})
    for name, (graph, expected) in cases.items():
        assert results[name].shape == expected.shape, graph
        np.testing.assert_allclose(results[name], expected, 0, 3e-6, err_msg=graph)


def test_concat_joins_channels_and_alphas():
    source = Video("BGRA", 7, 5)
    levels = source.random_levels()
    image = source.to_image(levels)
    rgb, green = image[..., :3], image[..., [1, 1, 1]]
    ramp = np.arange(14).reshape(2, 7) / 16
    assert_cases(
        source,
        levels,
        {
            "across": (
                "concat(in, in.g, crop(1 - in, 2, 0, 1, 5))",
                np.hstack([rgb, green, 1 - rgb[:, 2:3]]),
            ),
            "carried": (
                f"rgba(concat({ramp.tolist()}, in, over='y'))",
                np.vstack([opaque(ramp[..., None]), image]),
            ),
            "fourth": (
                "concat(in.g, rgba(in) / 2)",
                np.hstack([np.dstack([green, image[..., 3]]), image / 2]),
            ),
            "channels": ("concat(in, in.r, in.a, over='c')", image[..., [0, 1, 2, 0, 3]]),
            "lists": (
                "concat(rename(in, 'c', 'n'), rename(in.a, 'c', 'n'), over='n')",
                image[:, :, None],
            ),
        },
    )


@pytest.mark.parametrize("format", usually(LAYOUTS, ["NV12"]))
def test_a_grid_keeps_each_pane_as_it_would_be_alone(format):
    """Levels outside the range survive, and no chroma crosses a seam."""
    source = Video(format, 48, 8, site="mpeg2")
    levels = source.random_levels()
    grid = "concat(concat(in, part, in), concat(part, in, 1 - in), over='y')"
    graph = f"output part = crop(in, 4, 0, 12, 8); output negative = 1 - in; {grid}"
    result = run(graph, source.caps, [source.pack(levels)], outputs=["part", "negative"], slices=3)
    outputs = result.outputs
    part = source.but(width=12).unpack(outputs["part"].data)
    negative = source.unpack(outputs["negative"].data)
    planes = zip(levels, part, negative, strict=True)
    expected = [np.block([[a, b, a], [b, a, c]]) for a, b, c in planes]
    source.but(width=108, height=16).assert_levels(result.out.data, expected)


@pytest.mark.thorough
def test_a_grid_off_the_chroma_blocks(run_outputs):
    source = Video("NV12", 9, 7)
    levels = source.muted_levels()
    graphs = {"grid": "concat(gaussian(in, 1), flip_x(gaussian(in, 1)))"}
    output = run_outputs(source.caps, [source.pack(levels)], graphs)["grid"]
    soft = reference.gaussian(source.to_image(levels), 1)
    source.but(width=18).assert_holds(output.data, np.hstack([soft, soft[:, ::-1]]))


def test_overlay_blends_by_alpha():
    source = Video("RGBA", 13, 9)
    levels = source.random_levels()
    levels[3][:4, :5], levels[3][6:] = 0, 255
    image = source.to_image(levels)
    small, rgb = image[1:8, 2:8], image[..., :3]
    ramp = np.arange(9 * 13).reshape(9, 13) / 128
    cases = {
        "both": ("rgba(overlay(in, crop(in, 2, 1, 6, 7), 1, -1))", over(image, small, 1, -1)),
        "fourth": (
            "overlay(rgba(in), rgba(flip_x(in)))",
            over(image, image[:, ::-1], 0, 0),
        ),
        "on_grey": (
            f"overlay({ramp.tolist()}, crop(in, 2, 1, 6, 7), 8.5, 3.4)",
            over(opaque(ramp[..., None]), small, 9, 3)[..., :3],
        ),
        "larger": (
            "overlay(merge(crop(in, 2, 1, 6, 7), 1), merge(in, 0.25), -3, -1)",
            over(opaque(small[..., :3]), opaque(rgb) * [1, 1, 1, 0.25], -3, -1),
        ),
        "outside": ("overlay(in, 1 - in, 1e9, 0)", rgb),
    }
    assert_cases(source, levels, cases)


def test_the_reference_blends_as_pil_does():
    base, picture = random_images(2, 9, 13, 4)
    below, above = (Image.fromarray(np.uint8(np.rint(255 * each))) for each in (base, picture))
    expected = np.asarray(Image.alpha_composite(below, above))
    assert np.abs(255 * over(base, picture, 0, 0) - expected).max() < 0.6


@pytest.mark.parametrize("format", usually(["NV12", "P010_10LE", "YUY2"], ["YUY2"]))
def test_what_an_overlay_leaves_uncovered_keeps_its_levels(format, run_outputs):
    source = Video(format, 32, 16, site="mpeg2")
    levels = source.random_levels()
    header = "patch = merge(crop(1 - in, 0, 0, 6, 4), 0.5)"
    graphs = {"twice": "in | overlay(patch, 4, 2) | overlay(patch, 20, 8)"}
    output = run_outputs(source.caps, [source.pack(levels)], graphs, header)["twice"]
    image = source.to_image(levels, by_block=True)
    patch = opaque(1 - image[:4, :6]) * [1, 1, 1, 0.5]
    blended = source.to_levels(over(over(opaque(image), patch, 4, 2), patch, 20, 8), by_block=True)
    covered = np.zeros((16, 32), bool)
    covered[2:6, 4:10] = covered[8:12, 20:26] = True
    for actual, given, made in zip(source.unpack(output.data), levels, blended, strict=True):
        where = covered[:: 16 // len(given), :: 32 // given.shape[1]]
        assert np.abs(actual - np.where(where, made, given)).max() < 0.51


def test_inputs_of_different_kinds_in_one_picture():
    lead = Video("NV12", 16, 8, site="mpeg2")
    others = {
        "same": lead,
        "sd": Video("YUY2", 8, 8, "bt601", site="mpeg2"),
        "grey": Video("GRAY8", 6, 8),
        "logo": Video("BGRA", 5, 3),
    }
    levels = {name: video.random_levels(len(name)) for name, video in others.items()}
    inputs = {name: (video.caps, [video.pack(levels[name])]) for name, video in others.items()}
    graph = """input same; input sd; input grey; input logo
        out = concat(sd, same, grey, overlay(in, logo, 3, 2), overlay(same, merge(in, 0.25)))"""
    own = lead.muted_levels()
    output = run(graph, lead.caps, [lead.pack(own)], inputs=inputs).out
    wide = lead.but(width=62)
    assert output.fields["format"] == "NV12" and output.fields["colorimetry"] == "bt709"

    sd, grey, logo = (others[name].to_image(levels[name], True) for name in ("sd", "grey", "logo"))
    image, behind = lead.to_image(own, True), lead.to_image(levels["same"], True)
    panes = [
        lead.sized_as(sd).to_levels(sd, (False, True)),
        levels["same"],
        lead.sized_as(grey).to_levels(grey),
        lead.to_levels(over(opaque(image), logo, 3, 2), True),
        lead.to_levels(0.75 * behind + 0.25 * image, True),
    ]
    for actual, *planes in zip(wide.unpack(output.data), *panes, strict=True):
        assert np.abs(actual - np.hstack(planes)).max() < 0.51


def test_positions_change_while_playing():
    images = random_images(1, 9, 13, 3)
    caps, [frame] = image_input(images)
    graph = """param left = 2; param top = 1
        output cut = crop(in, left, top, 5, 4)
        output laid = overlay(in, crop(1 - in, 0, 0, 5, 4), left, top)
        output found = crop(in, argmax(amax(in.r, over='y')), 2, 1, 3)"""
    places = [(2, 1), (7.5, -2), (-1.6, 70)]
    steps = [step for x, y in places for step in (Set(params=f"left={x},top={y}"), frame)]
    outputs = run(graph, caps, steps, outputs=["cut", "laid", "found"]).outputs
    levels = np.rint(255 * images[0])
    cut = [levels[y : y + 4, x : x + 5] for x, y in [(2, 1), (8, 0), (0, 5)]]
    np.testing.assert_array_equal(outputs["cut"].array(), cut)
    patch = opaque(255 - levels[:4, :5])
    laid = [over(opaque(levels), patch, x, y)[..., :3] for x, y in [(2, 1), (8, -2), (-2, 70)]]
    np.testing.assert_array_equal(outputs["laid"].array(), laid)
    column = levels[..., 0].max(axis=0).argmax()
    np.testing.assert_array_equal(outputs["found"].array()[0], levels[2:5, column : column + 1])


@pytest.mark.thorough
def test_a_moving_crop_keeps_the_bayer_pattern():
    source = Video("rggb", 16, 8)
    levels = source.random_levels()
    graph = "param left = 5; crop(in, left, 1, 8, 6)"
    output = run(graph, source.caps, [source.pack(levels)], "video/x-raw,format=RGB").out
    expected = reference.demosaic(levels[0][1:7, 4:12, None] / 255, "gbrg")
    assert np.abs(output.array()[0] - 255 * expected).max() < 0.51


@pytest.mark.thorough
def test_pictures_take_the_colours_of_the_first():
    source = Video("RGBA64_LE", 8, 4, light=f"{PQ}:{BT2020}")
    levels = source.muted_levels()
    levels[3][:] = 65535
    graphs = {"sdr": "tonemap(in)", "joined": "concat(tonemap(in), in)"}
    results = tensors(source, levels, graphs | {"laid": "overlay(in, tonemap(in))"})
    assert_close(results["joined"], np.hstack([results["sdr"]] * 2))
    back = light_reference.convert(results["sdr"].astype(float), (SDR, BT709), (PQ, BT2020))
    assert_close(results["laid"], back, 1e-3)


@pytest.mark.parametrize("stream", usually(["top", "bottom", "mixed"], []))
def test_fields_stay_where_they_line_up(stream):
    clip = Clip(stream)
    graphs = {
        "beside": "concat(in, flip_x(in))",
        "odd": "concat(crop(in, 0, 0, 11, 3), in, over='y')",
        "even_place": "overlay(in, in, 3, 2)",
        "odd_place": "overlay(in, in, 3, 1)",
    }
    text = "\n".join(f"output {name} = {graph}" for name, graph in graphs.items())
    outputs = run(text, clip.caps, clip.buffers, outputs=list(graphs)).outputs
    whole, top = clip.deinterlaced(), clip.deinterlaced(lambda image: image[:3])
    pairs = list(zip(clip.images, whole, strict=True))
    expected = {
        "beside": [np.hstack([image, image[:, ::-1]]) for image in clip.images],
        "odd": [np.vstack(pair) for pair in zip(top, whole, strict=True)],
        "even_place": [over(opaque(image), opaque(image), 3, 2)[..., :3] for image, _ in pairs],
        "odd_place": [over(opaque(image), opaque(made), 3, 1)[..., :3] for image, made in pairs],
    }
    for name, images in expected.items():
        assert np.abs(outputs[name].array() - 255 * np.array(images)).max() < 0.51, name
        is_progressive = outputs[name].fields.get("interlace-mode", "progressive") == "progressive"
        assert is_progressive == (name == "odd"), name


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("concat(in, in, @crop(in, 0, 0, 5, 3))", "same height, but this is 5x3 and an earlier"),
        ("concat(in, @transpose(in), over='y')", "the same width"),
        ("concat(in, in, @'y')", "by name, as in over='y'"),
        ("concat(in, in, over=@'z')", "one of 'y', 'x', 'c', 'n'"),
        ("concat(in, @0.5)", "which this value (one number) lacks"),
        ("concat(in, @merge(in, in))", "must match along the other axes"),
        ("@concat(in, decimate(in, 2))", "different rates"),
        ("@concat(in)", "it is concat(a, b, ..., over='x')"),
        ("overlay(in, @merge(in.r, in.g))", "1, 3 or 4 channels"),
        ("overlay(in, @rename(in, 'c', 'n'))", "3 pictures along n"),
        ("overlay(in, in, @[1, 2], 0)", "a constant, a param or one number for each frame"),
        ("@overlay(in, decimate(in, 2))", "different rates"),
        ("crop(in, @in.r, 0, 2, 2)", "a constant, a param or one number for each frame"),
        ("param left = 0; @crop(in, left, 0, 6, 2)", "reaches outside the frame"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_remedy(graph, words):
    assert_refused_at_mark(graph, words)
