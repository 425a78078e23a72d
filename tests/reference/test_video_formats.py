# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every video format, in and out, and the rules for ranges and matrices."""

import itertools
from fractions import Fraction

import image_reference as reference
import numpy as np
import pytest
import video_runs
from frames import BAYER, FORMATS, GREY, YUV, names, planes, roomy_width, video_caps
from harness import Buffer, assert_close, run, usually
from image_reference import MATRICES
from mistakes import assert_refused
from video_reference import Video

# One of each way to lay out samples.
USUAL = names("""GRAY8 GRAY16_LE GRAY10_LE32 RGB xBGR BGRA RGBA64_LE GBRA_12BE RGB16 r210 RGB10A2_LE
    I420 NV21 P010_10LE A420_10BE NV12_10LE40 YUY2 v210 UYVP Y444 Y410 IYU1 YUV9""")
QUICK = names("GRAY8 GRAY16_LE RGB BGRA RGB16 I420 NV21 P010_10LE A420_10BE YUY2 v210 UYVP Y410")
THREE_WAYS = "output values = tensor(in); output soft = gaussian(in, 1); out = in"


def check_three_ways(source, frames, levels, **options):
    result = run(THREE_WAYS, source.caps, frames, outputs=["values", "soft"], **options)
    leaves = source.leaves_as()
    assert result.out.fields["format"] == leaves.format
    for i, frame_levels in enumerate(levels):
        image = source.to_image(frame_levels)
        if leaves.tops == source.tops:
            leaves.assert_levels(result.out.buffers[i].data, frame_levels)
        else:
            leaves.assert_holds(result.out.buffers[i].data, image)
        assert_close(result.outputs["values"].array()[i], image[..., :3], 1e-6)
        soft = np.dstack([reference.gaussian(image[..., :3], 1), image[..., 3:]])
        leaves.assert_holds(result.outputs["soft"].buffers[i].data, soft)


def check_random_frames(format, width, height, **options):
    source = Video(format, roomy_width(format, width), height)
    levels = [source.random_levels(seed) for seed in range(2)]
    check_three_ways(source, [source.pack(each) for each in levels], levels, **options)


@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], [*QUICK, "rggb", "bggr12be"]))
def test_format_is_read_copied_and_written_at_an_odd_size(format):
    check_random_frames(format, 321, 241, slices=3)


@pytest.mark.thorough
@pytest.mark.parametrize("width", range(7, 13))
@pytest.mark.parametrize(
    "format", ["v210", "UYVP", "IYU1", "YUV9", "GRAY10_LE32", "NV16_10LE32", "NV12_10LE40"]
)
def test_rows_that_end_anywhere_in_a_group(format, width):
    check_random_frames(format, width, width - 2, fuse=width % 2 == 0)


@pytest.mark.parametrize("side", [1, 2])
@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], ["NV12", "v210"]))
def test_tiny_frames(format, side):
    check_random_frames(format, side, side)


@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], ["I420"]))
def test_large_frames(format):
    check_random_frames(format, 1848, 1173)


def test_a_row_with_no_room_for_its_last_v_repeats_the_one_before():
    source = Video("NV12_10LE32", 9, 4)
    levels = source.random_levels()
    values = run("tensor(in)", source.caps, [source.pack(levels)]).out.array()
    levels[2][:, -1] = levels[2][:, -2]
    assert_close(values[0], source.to_image(levels), 1e-6)


def with_padding(source, data, extra):
    """The frame with longer rows and gaps between its planes, all padding 0xAA."""
    padded, strides, offsets = bytearray(), [], []
    for plane, values in enumerate(planes(source.layout, data)):
        stride = values.shape[1]
        strides.append(stride + extra * (plane + 1))
        offsets.append(len(padded))
        padded += np.pad(
            values, ((0, 7), (0, strides[-1] - stride)), constant_values=0xAA
        ).tobytes()
    return Buffer(padded, strides=tuple(strides), offsets=tuple(offsets))


@pytest.mark.parametrize("format", usually(FORMATS, QUICK))
def test_strides_that_differ_from_frame_to_frame(format):
    source = Video(format, roomy_width(format, 321), 241)
    levels = [source.random_levels(seed) for seed in range(4)]
    frames = [
        with_padding(source, source.pack(each), extra)
        for each, extra in zip(levels, (2, 0, 700, 1), strict=True)
    ]
    check_three_ways(source, frames, levels, slices=3)


def check_conversions(run_outputs, format, targets):
    source = Video(format, 37, 23)
    targets = {name: Video(name, 37, 23) for name in targets}
    levels = source.random_levels()
    graphs = {f"to_{name}": ("in", target.caps) for name, target in targets.items()}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name, target in targets.items():
        on_levels = format in YUV and name in YUV
        shared = [a == b for a, b in zip(source.block, target.block, strict=True)]
        how = {"clamp": not on_levels, "by_block": shared}
        image = source.to_image(levels, **how)
        if name in GREY:
            image = source.to_luma(levels)
        elif format in BAYER:
            image = reference.demosaic(image, format)
        target.assert_holds(outputs[f"to_{name}"].data, image, **how)


def test_conversion_between_families(run_outputs):
    check_conversions(run_outputs, "YUY2", ["GRAY16_BE", "xBGR", "r210", "NV12", "v210", "AYUV"])


@pytest.mark.thorough
@pytest.mark.parametrize("format", [*FORMATS, *BAYER])
def test_conversion_from_every_format(format):
    check_conversions(video_runs.run_outputs, format, USUAL)


@pytest.mark.thorough
@pytest.mark.parametrize("part", range(4))
@pytest.mark.parametrize("format", ["GRAY16_LE", "RGBA64_LE", "A420_10LE", "grbg12le"])
def test_conversion_to_every_format(format, part, run_outputs):
    check_conversions(run_outputs, format, FORMATS[part::4])


@pytest.mark.parametrize("format", ["GRAY16_LE", "grbg12le"])
def test_grey_goes_to_all_colours_and_a_mosaic_is_demosaiced(format, run_outputs):
    check_conversions(run_outputs, format, ["GRAY8", "RGB", "RGBA64_LE", "I420"])


def test_a_mosaic_that_has_become_a_grey_picture_is_not_demosaiced(run_outputs):
    source, target = Video("grbg", 9, 7), Video("RGB", 9, 7)
    levels = source.random_levels()
    raw = source.to_image(levels)
    cases = {
        "darker": ("0.5 * in", reference.demosaic(0.5 * raw, "grbg")),
        "grey": ("luma(in)", raw),
        "soft": ("box(in, 1)", reference.box(raw, 1)),
    }
    graphs = {name: (graph, target.caps) for name, (graph, _) in cases.items()}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name, (_, image) in cases.items():
        target.assert_holds(outputs[name].data, image, name)


def test_yuv_to_yuv_keeps_levels_and_rounds_ties_to_even(run_outputs):
    source, wide, narrow = (Video(name, 38, 22) for name in ("Y444", "P010_10LE", "NV21"))
    levels = source.random_levels()
    graphs = {"wide": ("in", wide.caps), "narrow": ("in", narrow.caps)}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    means = [levels[0], *(p.reshape(11, 2, 19, 2).mean(axis=(1, 3)) for p in levels[1:])]
    for i, mean in enumerate(means):
        np.testing.assert_array_equal(wide.unpack(outputs["wide"].data)[i], 4 * mean)
        np.testing.assert_array_equal(narrow.unpack(outputs["narrow"].data)[i], np.rint(mean))


def test_unused_bytes_are_written_as_255(run_outputs):
    source = Video("RGBA", 5, 3)
    formats = ["RGBx", "BGRx", "xRGB", "xBGR"]
    graphs = {name: ("in", Video(name, 5, 3).caps) for name in formats}
    outputs = run_outputs(source.caps, [source.pack(source.random_levels())], graphs)
    for name in formats:
        assert set(outputs[name].data[name.index("x") :: 4]) == {255}


@pytest.mark.parametrize(
    ("matrix", "full_range"),
    usually(list(itertools.product(MATRICES, [False, True])), [("bt601", True), ("bt2020", False)]),
)
def test_matrix_and_range(matrix, full_range, run_outputs):
    source = Video("I420_10LE" if matrix == "bt2020" else "NV12", 37, 23, matrix, full_range)
    targets = {
        "rgb": Video("RGB", 37, 23),
        "other_range": Video("Y444", 37, 23, matrix, not full_range),
        "other_matrix": Video(source.format, 37, 23, "bt601" if matrix == "bt709" else "bt709"),
    }
    graphs = {name: ("in", target.caps) for name, target in targets.items()}
    graphs["inverse"] = ("1 - in", None)
    graphs["grey"] = ("tensor(merge(luma(in), 1 - luma(1 - in)))", None)
    levels = source.random_levels()
    image = source.to_image(levels)
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    blocks = source.to_image(levels, by_block=True)
    targets["rgb"].assert_holds(outputs["rgb"].data, image)
    unclamped = source.to_image(levels, clamp=False)
    targets["other_range"].assert_holds(outputs["other_range"].data, unclamped, clamp=False)
    targets["other_matrix"].assert_holds(outputs["other_matrix"].data, blocks, by_block=True)
    source.assert_holds(outputs["inverse"].data, 1 - blocks, by_block=True)
    greys = np.dstack([source.to_luma(levels), reference.luma(image, matrix)])
    assert_close(outputs["grey"].array()[0], greys)


@pytest.mark.parametrize(
    "format", usually(["GRAY8", "GRAY16_BE", "RGB", "GBRA_10LE"], ["GRAY8", "RGB"])
)
def test_limited_range_of_grey_and_rgb(format, run_outputs):
    limited, full = (Video(format, 37, 23, full_range=each) for each in (False, True))
    for source, target in [(limited, full), (full, limited)]:
        levels = source.random_levels()
        image = source.to_image(levels)
        graphs = {"values": "tensor(in)", "other": ("in", target.caps), "moved": "flip_x(in)"}
        outputs = run_outputs(source.caps, [source.pack(levels)], graphs | {"half": "in / 2"})
        assert_close(outputs["values"].array()[0], image[..., :3], 1e-6)
        target.assert_holds(outputs["other"].data, image)
        source.assert_levels(outputs["moved"].data, [plane[:, ::-1] for plane in levels])
        source.assert_holds(outputs["half"].data, np.dstack([image[..., :3] / 2, image[..., 3:]]))


@pytest.mark.parametrize("colorimetry", [None, "1:0:0:0", "2:0:0:0"])
@pytest.mark.parametrize(
    ("height", "matrix", "site"), [(480, "bt601", "jpeg"), (720, "bt709", "mpeg2")]
)
def test_what_the_caps_leave_out_is_gstreamers_default(height, matrix, site, colorimetry):
    source = Video("NV12", 16, height, matrix, colorimetry == "1:0:0:0", site)
    levels = source.random_levels()
    caps = video_caps("NV12", 16, height, **{"colorimetry": colorimetry} if colorimetry else {})
    result = run("tensor(in)", caps, [source.pack(levels)])
    assert_close(result.out.array()[0], source.to_image(levels))


@pytest.mark.parametrize("format", ["P010_10LE", "I420_10LE"])
def test_ten_bit_white_is_255_and_grey_is_neutral(format):
    source = Video(format, 877, 2, "bt2020")
    frame = source.pack([np.arange(64, 941), 512, 512])
    rgb = run("in", source.caps, [frame], "video/x-raw,format=RGB").out.array()[0]
    assert (rgb[:, 0] == 0).all()
    assert (rgb[:, -1] == 255).all()
    assert (rgb == rgb[..., :1]).all()


def test_luma_of_yuv_uploads_only_the_y_plane():
    source = Video("I420", 256, 128)
    levels = source.random_levels()
    result = run("luma(in)", source.caps, [source.pack(levels)])
    Video("GRAY8", 256, 128).assert_holds(result.out.data, source.to_luma(levels))
    assert result.stats["bytes-uploaded"] == 256 * 128


@pytest.mark.parametrize(
    "format", usually([*FORMATS, "rggb", "rggb10le"], ["BGRx", "GRAY16_LE", "I420_10LE", "rggb"])
)
def test_default_format_follows_the_channel_count_and_the_depth(format):
    source = Video(format, 6, 4)
    levels = source.random_levels()
    graphs = {"one": "luma(in)", "three": "in * [1, 1, 1]", "four": "rgba(in)"}
    outputs = video_runs.run_outputs(source.caps, [source.pack(levels)], graphs)
    grey, colour, alpha = "GRAY8", "RGB", "RGBA"
    if source.tops[0] > 255:
        grey, colour, alpha = "GRAY16_LE", "RGBA64_LE", "RGBA64_LE"
    assert [outputs[name].fields["format"] for name in graphs] == [
        format if format in GREY else grey,
        colour if format in [*GREY, *BAYER] else format,
        format if source.has_alpha else alpha,
    ]
    how = {"by_block": source.has_alpha}
    source.but(format=outputs["four"].fields["format"]).assert_holds(
        outputs["four"].data, source.to_image(levels, **how), **how
    )


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("format", usually([*USUAL, "NV12"], ["NV12"]))
def test_storing_clamps_and_nan_is_black(format, full_range):
    source, target = Video("GRAY8", 4, 2), Video(format, 4, 2, full_range=full_range)
    graph = "x = xpos(in); x == 0 ? -1e9 : x == 1 ? 1e9 : x == 2 ? log(in - 2) : 1"
    result = run(graph, source.caps, [bytes(8)], target.caps)
    target.assert_holds(result.out.data, np.tile([[0.0], [1], [0], [1]], (2, 1, 1)))


def test_each_channel_is_clamped_before_it_is_mixed(run_outputs):
    source = Video("Y444", 13, 7)
    levels = source.random_levels()
    image = source.to_image(levels)
    graphs = {"root": "sqrt(in)", "bright": "3 * in - 1", "no_red": "sqrt(in - [2, 0, 0]) ^ 2"}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    source.assert_holds(outputs["root"].data, np.sqrt(image), error=1e-3)
    source.assert_holds(outputs["bright"].data, 3 * image - 1)
    source.assert_holds(outputs["no_red"].data, image * [0, 1, 1])


def test_pixel_aspect_keeps_the_displays_shape(run_outputs):
    source = Video("GRAY8", 40, 30, more={"pixel_aspect_ratio": "4/3"})
    cases = {
        "soft": ("box(in, 1)", "4/3"),
        "narrow": ("resize(in, 20, 30)", "8/3"),
        "half": ("resize(in, 20, method='area')", "4/3"),
        "turned": ("transpose(in)", "3/4"),
        "boxed": ("letterbox(in, 20, 20)", "1/1"),
    }
    outputs = run_outputs(source.caps, [bytes(1200)], {n: c[0] for n, c in cases.items()})
    for name, (_, aspect) in cases.items():
        assert Fraction(outputs[name].fields["pixel-aspect-ratio"]) == Fraction(aspect), name


@pytest.mark.parametrize("aspect", ["3/2", "2/3"])
def test_demanded_square_pixels_are_resized(aspect, run_outputs):
    source = Video("RGB", 24, 18, more={"pixel_aspect_ratio": aspect})
    levels = source.random_levels()
    graphs = {"square": ("1 - in", "video/x-raw,pixel-aspect-ratio=1/1")}
    square = run_outputs(source.caps, [source.pack(levels)], graphs)["square"]
    width, height = square.fields["width"], square.fields["height"]
    assert Fraction(width, height) == Fraction(24, 18) * Fraction(aspect)
    assert Fraction(square.fields["pixel-aspect-ratio"]) == 1
    resized = reference.resize(1 - source.to_image(levels), width, height)
    Video("RGB", width, height).assert_holds(square.data, resized)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("merge(in.r, in.g)", ["c=2", "1, 3 or 4 channels", "tensor"]),
        ("merge(in, in)", ["c=6", "1, 3 or 4 channels"]),
        ("complex(in, in)", ["complex", "abs"]),
    ],
)
def test_a_value_that_is_no_picture_gets_a_remedy(graph, words):
    assert_refused(graph, words, video_caps("RGB", 4, 4), [bytes(48)])
