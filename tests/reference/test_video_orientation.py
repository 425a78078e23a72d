# SPDX-License-Identifier: LGPL-2.1-or-later
"""`in` is the upright picture, whichever way the image-orientation tag says that it lies."""

import image_reference as reference
import numpy as np
import pytest
from harness import TFF, Orientation, assert_close, run, usually
from PIL import Image
from video_reference import Video

# The EXIF orientation that GStreamer's tag library reads as each tag, as PIL undoes it.
TAGS = {
    "rotate-0": None,
    "rotate-90": Image.ROTATE_270,
    "rotate-180": Image.ROTATE_180,
    "rotate-270": Image.ROTATE_90,
    "flip-rotate-0": Image.FLIP_LEFT_RIGHT,
    "flip-rotate-90": Image.TRANSVERSE,
    "flip-rotate-180": Image.FLIP_TOP_BOTTOM,
    "flip-rotate-270": Image.TRANSPOSE,
}


def upright(array, tag):
    """Moves the rows and columns of any array as PIL moves pixels."""
    height, width = array.shape[:2]
    places = Image.fromarray(np.arange(height * width, dtype=np.int32).reshape(height, width))
    moved = places if TAGS[tag] is None else places.transpose(TAGS[tag])
    return array[np.divmod(np.array(moved), width)]


@pytest.mark.parametrize("tag", TAGS)
def test_colour_and_alpha_are_upright(tag, run_outputs):
    source = Video("RGBA", 13, 9)
    levels = source.random_levels()
    image = upright(source.to_image(levels), tag)
    graphs = {"values": "tensor(rgba(in))", "corner": "crop(1 - in, 1, 0, 5, 7)"}
    outputs = run_outputs(source.caps, [Orientation(tag), source.pack(levels)], graphs)
    assert_close(outputs["values"].array()[0], image, 1e-6)
    corner = np.dstack([1 - image[..., :3], image[..., 3]])[:7, 1:6]
    source.sized_as(corner).assert_holds(outputs["corner"].data, corner)


@pytest.mark.parametrize("tag", usually(TAGS, ["rotate-90"]))
@pytest.mark.parametrize("format", usually(["NV12", "YUY2"], ["NV12"]))
def test_chroma_is_read_where_it_is_stored(format, tag, run_outputs):
    source = Video(format, 14, 9, site="mpeg2", more={"pixel_aspect_ratio": "4/3"})
    levels = source.random_levels()
    image = upright(source.to_image(levels), tag)
    graphs = {
        "values": "tensor(in)",
        "grey": "luma(in)",
        "soft": ("box(in, 1)", "video/x-raw,chroma-site=mpeg2"),
    }
    outputs = run_outputs(source.caps, [Orientation(tag), source.pack(levels)], graphs)
    assert_close(outputs["values"].array()[0], image, 2e-6)
    target = source.sized_as(image)
    Video("GRAY8", target.width, target.height).assert_holds(
        outputs["grey"].data, upright(source.to_luma(levels), tag)
    )
    target.assert_holds(outputs["soft"].data, reference.box(image, 1))
    assert outputs["soft"].fields["pixel-aspect-ratio"] == ("4/3" if len(image) == 9 else "3/4")


@pytest.mark.parametrize("tag", usually(TAGS, ["rotate-270"]))
@pytest.mark.parametrize(("width", "height"), usually([(12, 8), (11, 8), (12, 7)], [(12, 7)]))
def test_the_bayer_pattern_turns_with_the_picture(width, height, tag, run_outputs):
    source = Video("grbg", width, height)
    levels = source.random_levels()
    image = upright(reference.demosaic(source.to_image(levels), "grbg"), tag)
    graphs = {"values": "tensor(demosaic(in))"}
    outputs = run_outputs(source.caps, [Orientation(tag), source.pack(levels)], graphs)
    assert_close(outputs["values"].array()[0], image)


@pytest.mark.parametrize("tag", usually(TAGS, ["rotate-90", "rotate-180"]))
def test_fields_are_kept_unless_rows_become_columns(tag, run_outputs):
    source = Video("GRAY8", 6, 8, interlaced=True, more={"field_order": "top-field-first"})
    levels = source.random_levels()
    image = source.to_image(levels)
    made = run_outputs(source.caps, [Orientation(tag), source.pack(levels)], {"made": "1 - in"})[
        "made"
    ]
    if upright(image, tag).shape == image.shape:
        first_is_top = upright(np.indices((8, 6))[0], tag)[0, 0] == 0
        assert made.fields["field-order"] == f"{'top' if first_is_top else 'bottom'}-field-first"
        assert first_is_top or not made.buffers[0].flags & TFF
    else:
        image = reference.deinterlace(image, 0)
        assert made.fields.get("interlace-mode", "progressive") == "progressive"
    image = upright(image, tag)
    source.sized_as(image).assert_holds(made.data, 1 - image)


def test_a_plain_copy_keeps_its_bits():
    source = Video("NV12", 14, 9)
    levels = source.random_levels()
    frames = [Orientation("rotate-90"), source.pack(levels)]
    result = run("output values = tensor(in); out = in", source.caps, frames, outputs=["values"])
    source.assert_levels(result.out.data, levels)
    assert_close(result.outputs["values"].array()[0], upright(source.to_image(levels), "rotate-90"))


def test_the_tag_may_change_within_a_stream():
    source = Video("GRAY8", 5, 3)
    levels = source.random_levels()
    tags = ["rotate-0", "rotate-90", "rotate-180", "rotate-0"]
    steps = [step for tag in tags for step in (Orientation(tag), source.pack(levels))]
    buffers = run("1 - in", source.caps, steps).out.buffers
    for tag, buffer in zip(tags, buffers, strict=True):
        image = upright(source.to_image(levels), tag)
        assert (buffer.caps["height"], buffer.caps["width"]) == image.shape[:2]
        source.sized_as(image).assert_holds(buffer.data, 1 - image, tag)
