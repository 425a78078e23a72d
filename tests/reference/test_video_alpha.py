# SPDX-License-Identifier: LGPL-2.1-or-later
"""Alpha moves with the pixels, and weights their colour when they are resampled."""

import functools

import image_reference as reference
import numpy as np
import pytest
from harness import assert_close, usually
from PIL import Image
from video_reference import Video

YS, XS = np.mgrid[:17, :23].astype(float)


def test_alpha_moves_with_the_pixels(run_outputs):
    source = Video("BGRA", 13, 9)
    levels = [source.random_levels(seed) for seed in range(4)]
    images = np.array([source.to_image(each) for each in levels])
    rgb, alpha, opaque = images[..., :3], images[..., 3:], np.ones((4, 9, 13, 1))
    late, border = [0, 0, 1, 2], ((0, 0), (2, 0), (1, 0), (0, 0))
    cases = {
        "kept": ("1 - in", 1 - rgb, alpha),
        "grey": ("in.g", rgb[..., [1, 1, 1]], alpha),
        "filtered": ("dilate(in)", [reference.dilate(each, 1) for each in rgb], alpha),
        "moved": ("flip_x(in)", rgb[:, :, ::-1], alpha[:, :, ::-1]),
        "cut": ("crop(1 - in, 1, 2, 5, 6)", 1 - rgb[:, 2:8, 1:6], alpha[:, 2:8, 1:6]),
        "turned": ("transpose(in)", rgb.swapaxes(1, 2), alpha.swapaxes(1, 2)),
        "padded": (
            "pad(in, 1, 2, 0, 0)",
            np.pad(rgb, border),
            np.pad(alpha, border, constant_values=1),
        ),
        "clear": (
            "pad(rgba(in), 1, 2, 0, 0, [0, 0, 0, 0])",
            np.pad(rgb, border),
            np.pad(alpha, border),
        ),
        "partly_moved": ("max(in, flip_y(in))", np.maximum(rgb, rgb[:, ::-1]), opaque),
        "moved_alike": (
            "min(flip_y(in), flip_y(1 - in))",
            np.minimum(rgb, 1 - rgb)[:, ::-1],
            alpha[:, ::-1],
        ),
        "carried": ("flip_x(rgba(in))", rgb[:, :, ::-1], alpha[:, :, ::-1]),
        "shown": ("flip_x(in).a", alpha[:, :, ::-1].repeat(3, axis=3), opaque),
        "own": ("merge(in, 1 - in.a)", rgb, 1 - alpha),
        "slower": ("decimate(in, 3)", rgb[::3], alpha[::3]),
        "late": ("delay(in)", rgb[late], alpha[late]),
    }
    graphs = {name: (case[0], "video/x-raw,format=BGRA") for name, case in cases.items()}
    outputs = run_outputs(source.caps, [source.pack(each) for each in levels], graphs)
    for name, (_, *expected) in cases.items():
        expected = np.rint(255 * np.concatenate(expected, axis=-1))
        np.testing.assert_array_equal(outputs[name].array(), expected, name)


def with_a_hole(source):
    """Levels whose top left corner is transparent, and whose other alpha is a third at least."""
    *colour, alpha = source.random_levels()
    alpha = np.maximum(alpha, source.tops[3] // 3)
    alpha[:9, :11] = 0
    return [*colour, alpha]


@pytest.mark.parametrize("format", usually(["RGBA", "A420_10LE", "Y410"], ["RGBA"]))
def test_resampling_weights_colour_by_alpha(format, run_outputs):
    source = Video(format, 23, 17)
    levels = with_a_hole(source)
    image = source.to_image(levels)

    def resized(*how):
        return reference.weighted_by_alpha(lambda i: reference.resize(i, *how), image)

    def sampled(fill=None):
        # A border is opaque, so its colour is the same weighted or not.
        xs, ys = XS - 1.25, 1.125 * YS + 0.25
        return reference.weighted_by_alpha(
            functools.partial(reference.sample, xs=xs, ys=ys, fill=fill), image
        )

    warp = "sample(in, xpos(in) - 1.25, 1.125 * ypos(in) + 0.25"
    cases = {
        "small": ("rgba(resize(in, 9, 7))", resized(9, 7)),
        "large": ("resize(rgba(in), 32, 20)", resized(32, 20)),
        "boxed": (
            "rgba(letterbox(in, 12, 12, 0.5))",
            reference.place(resized(12, 9), 0, 1, 12, 12, [0.5, 0.5, 0.5, 1]),
        ),
        "warped": (f"rgba({warp}))", sampled()),
        "filled": (f"rgba({warp}, fill=1))", sampled(1)),
        "colour": ("resize(in, 9, 7)", resized(9, 7)[..., :3]),
        "merged": ("resize(merge(in, in.a), 9, 7)", resized(9, 7)),
    }
    for method in ["nearest", "linear", "area"]:
        cases[method] = (f"rgba(resize(in, 10, 20, '{method}'))", resized(10, 20, method))
    graphs = {name: f"tensor({graph})" for name, (graph, _) in cases.items()}
    graphs |= {"cubic": "tensor(rgba(resize(in, 10, 20, 'cubic')))", "video": "resize(in, 9, 7)"}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name, (_, expected) in cases.items():
        np.testing.assert_allclose(outputs[name].array()[0], expected, 0, 1e-5, err_msg=name)
    source.but(width=9, height=7).assert_holds(outputs["video"].data, resized(9, 7))

    # Cubic weights may be negative, and leave next to no alpha to divide by.
    cubic, expected = outputs["cubic"].array()[0], resized(10, 20, "cubic")
    sound = (expected[..., 3] > 0.05) | (expected[..., 3] == 0)
    assert_close(cubic[sound].clip(0, 1), expected[sound].clip(0, 1))
    assert np.isfinite(cubic).all()


def test_a_fourth_channel_is_alpha_only_when_merged_with_a_colour(run_outputs):
    source = Video("RGB", 23, 17)
    levels = source.random_levels()
    image = source.to_image(levels)[..., [0, 1, 2, 1]]
    graphs = {
        "merged": "tensor(resize(merge(in, in.g), 9, 7))",
        "numbers": "tensor(resize([in.r, in.g, in.b, in.g], 9, 7))",
    }
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    shrink = functools.partial(reference.resize, width=9, height=7)
    assert_close(outputs["merged"].array()[0], reference.weighted_by_alpha(shrink, image))
    assert_close(outputs["numbers"].array()[0], shrink(image))


def test_shrinking_agrees_with_pil(run_outputs):
    source = Video("RGBA", 23, 17)
    levels = with_a_hole(source)
    small = run_outputs(source.caps, [source.pack(levels)], {"small": "resize(in, 9, 7)"})["small"]
    given = Image.fromarray(np.dstack(levels).astype(np.uint8))
    expected = np.array(given.resize((9, 7), Image.BILINEAR), int)
    # PIL rounds colour times alpha to 8 bits three times, so compare those products.
    difference = small.array()[0] - expected
    assert np.abs(difference[..., 3]).max() <= 1
    assert np.abs(difference[..., :3] * expected[..., 3:] / 255).max() <= 2.5


def test_an_alpha_plane_waits_for_colours_that_are_ready_later(run_outputs):
    source = Video("A420", 8, 6)
    levels = [source.random_levels(seed) for seed in range(5)]
    cases = {
        "averaged": ("average(in, 3)", [0, 3]),
        "held": ("in - hold(average(mean(in), 3), in)", range(5)),
    }
    graphs = {name: (text, "video/x-raw,format=A420") for name, (text, _) in cases.items()}
    outputs = run_outputs(source.caps, [source.pack(each) for each in levels], graphs)
    for name, (_, frames) in cases.items():
        alphas = [source.unpack(buffer.data)[3] for buffer in outputs[name].buffers]
        np.testing.assert_array_equal(alphas, [levels[i][3] for i in frames])
