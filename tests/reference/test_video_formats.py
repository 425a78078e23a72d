# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every video format, in and out, and the rules for colour and alpha."""

from fractions import Fraction

import image_reference as reference
import numpy as np
import pytest
from harness import Buffer, ElementError, assert_close, run, video_caps
from image_reference import BAYER, FORMATS, GREY, MATRICES, WITH_ALPHA, YUV, Video

thorough = pytest.mark.thorough
THREE_WAYS = "output values = tensor(in); output soft = gaussian(in, 1); out = in"


def usually(values, usual):
    """Parameters of which all but the `usual` ones are for thorough runs."""
    return [v if v in usual else pytest.param(v, marks=thorough) for v in values]


def run_outputs(source, frames, graphs, **options):
    """`graphs` maps a name to an expression and the caps to take it in; returns the Outputs."""
    text = "\n".join(f"output {name} = {graph}" for name, (graph, _) in graphs.items())
    taken = {name: caps for name, (_, caps) in graphs.items()}
    return run(text, source.caps, frames, outputs=taken, **options).outputs


def check_three_ways(source, frames, levels, **options):
    result = run(THREE_WAYS, source.caps, frames, outputs=["values", "soft"], **options)
    leaves = Video("GRAY8", source.width, source.height) if source.format in BAYER else source
    assert result.out.fields["format"] == leaves.format
    for i, frame_levels in enumerate(levels):
        image = source.to_image(frame_levels)
        for actual, given in zip(
            leaves.unpack(result.out.buffers[i].data), frame_levels, strict=True
        ):
            np.testing.assert_array_equal(actual, given)
        assert_close(result.outputs["values"].array()[i], image[..., :3], 1e-6)
        soft = np.dstack([reference.gaussian(image[..., :3], 1), image[..., 3:]])
        leaves.assert_holds(result.outputs["soft"].buffers[i].data, soft)


def check_random_frames(format, width, height, **options):
    source = Video(format, width, height)
    levels = [source.random_levels(seed) for seed in range(2)]
    check_three_ways(source, [source.pack(each) for each in levels], levels, **options)


@pytest.mark.parametrize("format", [*FORMATS, *BAYER])
def test_format_is_read_copied_and_written_at_an_odd_size(format):
    check_random_frames(format, 321, 241, slices=3)


@pytest.mark.parametrize("side", [1, 2])
@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], ["NV12", "UYVY", "RGB"]))
def test_tiny_frames(format, side):
    check_random_frames(format, side, side)


@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], ["I420"]))
def test_large_frames(format):
    check_random_frames(format, 1848, 1173)


def with_padding(source, data, extra):
    """The frame with longer rows and gaps between its planes, all padding 0xAA."""
    layout, padded, strides, offsets = source.layout, bytearray(), [], []
    for plane, (offset, stride) in enumerate(zip(layout.offsets, layout.strides, strict=True)):
        rows = next(c.height for c in layout.components if c.plane == plane)
        values = np.frombuffer(data, np.uint8, rows * stride, offset).reshape(rows, stride)
        strides.append(stride + extra * (plane + 1))
        offsets.append(len(padded))
        padded += np.pad(
            values, ((0, 7), (0, strides[-1] - stride)), constant_values=0xAA
        ).tobytes()
    return Buffer(padded, strides=tuple(strides), offsets=tuple(offsets))


@pytest.mark.parametrize("format", FORMATS)
def test_strides_that_differ_from_frame_to_frame(format):
    source = Video(format, 321, 241)
    levels = [source.random_levels(seed) for seed in range(3)]
    frames = [
        with_padding(source, source.pack(each), extra)
        for each, extra in zip(levels, (2, 0, 700), strict=True)
    ]
    check_three_ways(source, frames, levels, slices=3)


@pytest.mark.parametrize("format", usually([*FORMATS, *BAYER], ["YUY2", "GRAY16_LE"]))
def test_conversion_to_every_format(format):
    source = Video(format, 37, 23)
    targets = {name: Video(name, 37, 23) for name in FORMATS}
    levels = source.random_levels()
    graphs = {name: ("in", target.caps) for name, target in targets.items()}
    outputs = run_outputs(source, [source.pack(levels)], graphs)
    for name, target in targets.items():
        target.assert_holds(outputs[name].data, source.to_image(levels))


def test_yuv_to_yuv_keeps_levels_and_rounds_ties_to_even():
    source, wide, narrow = (Video(name, 38, 22) for name in ("Y444", "P010_10LE", "NV21"))
    levels = source.random_levels()
    graphs = {"wide": ("in", wide.caps), "narrow": ("in", narrow.caps)}
    outputs = run_outputs(source, [source.pack(levels)], graphs)
    means = [levels[0], *(p.reshape(11, 2, 19, 2).mean(axis=(1, 3)) for p in levels[1:])]
    for i, mean in enumerate(means):
        np.testing.assert_array_equal(wide.unpack(outputs["wide"].data)[i], 4 * mean)
        np.testing.assert_array_equal(narrow.unpack(outputs["narrow"].data)[i], np.rint(mean))


def test_unused_bytes_are_written_as_255():
    source = Video("RGBA", 5, 3)
    names = ["RGBx", "BGRx", "xRGB", "xBGR"]
    graphs = {name: ("in", Video(name, 5, 3).caps) for name in names}
    outputs = run_outputs(source, [source.pack(source.random_levels())], graphs)
    for name in names:
        assert set(outputs[name].data[name.index("x") :: 4]) == {255}


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("matrix", usually(MATRICES, ["bt601", "bt709", "bt2020"]))
def test_matrix_and_range(matrix, full_range):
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
    outputs = run_outputs(source, [source.pack(levels)], graphs)
    for name, target in targets.items():
        target.assert_holds(outputs[name].data, image)
    source.assert_holds(outputs["inverse"].data, 1 - image)
    assert_close(outputs["grey"].array()[0], reference.luma(image, matrix).repeat(2, axis=2))


@pytest.mark.parametrize(("height", "matrix"), [(480, "bt601"), (720, "bt709")])
def test_no_colorimetry_means_gstreamers_default(height, matrix):
    source = Video("NV12", 16, height, matrix)
    levels = source.random_levels()
    result = run("tensor(in)", video_caps("NV12", 16, height), [source.pack(levels)])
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
    Video("GRAY8", 256, 128).assert_holds(result.out.data, source.to_image(levels))
    assert result.stats["bytes-uploaded"] == 256 * 128


def test_alpha_stays_unless_pixels_move():
    source = Video("BGRA", 13, 9)
    levels = [source.random_levels(seed) for seed in range(4)]
    images = np.array([source.to_image(each) for each in levels])
    rgb, alpha, opaque = images[..., :3], images[..., 3:], np.ones((4, 9, 13, 1))
    cases = {
        "kept": ("1 - in", 1 - rgb, alpha),
        "grey": ("in.g", rgb[..., [1, 1, 1]], alpha),
        "moved": ("flip_x(in)", rgb[:, :, ::-1], opaque),
        "partly_moved": ("max(in, flip_y(in))", np.maximum(rgb, rgb[:, ::-1]), opaque),
        "carried": ("flip_x(rgba(in))", rgb[:, :, ::-1], alpha[:, :, ::-1]),
        "own": ("merge(in, 1 - in.a)", rgb, 1 - alpha),
        "slower": ("decimate(in, 3)", rgb[::3], alpha[::3]),
    }
    graphs = {name: (case[0], "video/x-raw,format=BGRA") for name, case in cases.items()}
    outputs = run_outputs(source, [source.pack(each) for each in levels], graphs)
    for name, (_, *expected) in cases.items():
        expected = np.rint(255 * np.concatenate(expected, axis=-1))
        np.testing.assert_array_equal(outputs[name].array(), expected, name)


@pytest.mark.parametrize("format", usually([*FORMATS, "rggb"], ["BGRx", "GRAY16_LE", "rggb"]))
def test_default_format_follows_the_channel_count(format):
    source = Video(format, 6, 4)
    levels = source.random_levels()
    graphs = {"one": "luma(in)", "three": "in * [1, 1, 1]", "four": "rgba(in)"}
    outputs = run_outputs(source, [source.pack(levels)], {n: (g, None) for n, g in graphs.items()})
    assert [outputs[name].fields["format"] for name in graphs] == [
        format if format in GREY else "GRAY8",
        "RGB" if format in [*GREY, *BAYER] else format,
        format if format in WITH_ALPHA else "RGBA",
    ]
    Video(outputs["four"].fields["format"], 6, 4).assert_holds(
        outputs["four"].data, source.to_image(levels)
    )


@pytest.mark.parametrize("format", usually(YUV, ["NV12"]))
def test_storing_saturates_and_nan_is_zero(format):
    source, target = Video("GRAY8", 4, 2), Video(format, 4, 2)
    graph = "x = xpos(in); x == 0 ? -1e9 : x == 1 ? 1e9 : x == 2 ? log(in - 2) : 1"
    result = run(graph, source.caps, [bytes(8)], target.caps)
    y, u, v = target.unpack(result.out.data)
    assert y[0].tolist() == [0, target.top, 0, 235 * (target.top + 1) // 256]
    assert (np.array([u, v]) == (target.top + 1) // 2).all()


def test_pixel_aspect_keeps_the_displays_shape():
    source = Video("GRAY8", 40, 30)
    source.caps += ",pixel-aspect-ratio=4/3"
    cases = {
        "soft": ("box(in, 1)", "4/3"),
        "narrow": ("resize(in, 20, 30)", "8/3"),
        "half": ("resize(in, 20, method='area')", "4/3"),
        "turned": ("transpose(in)", "3/4"),
        "boxed": ("letterbox(in, 20, 20)", "4/3"),
    }
    outputs = run_outputs(source, [bytes(1200)], {n: (c[0], None) for n, c in cases.items()})
    for name, (_, aspect) in cases.items():
        assert Fraction(outputs[name].fields["pixel-aspect-ratio"]) == Fraction(aspect), name


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("merge(in.r, in.g)", ["c=2", "1, 3 or 4 channels", "tensor"]),
        ("merge(in, in)", ["c=6", "1, 3 or 4 channels"]),
        ("complex(in, in)", ["complex", "abs"]),
    ],
)
def test_a_value_that_is_no_picture_gets_a_remedy(graph, words):
    with pytest.raises(ElementError) as error:
        run(graph, video_caps("RGB", 4, 4), [bytes(48)])
    assert all(word in str(error.value) for word in words), error.value
