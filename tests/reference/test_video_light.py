# SPDX-License-Identifier: LGPL-2.1-or-later
"""Transfer curves and primaries travel with a value, and are converted on demand."""

import light_reference as reference
import numpy as np
import pytest
from frames import video_layout
from harness import assert_close, random_images, run_images, usually
from light_reference import BT601, BT709, BT2020, HLG, LINEAR, P3, PQ, SDR, SRGB
from video_reference import Video
from video_runs import zscale

LIGHTS = {
    "sdr": (SDR, BT709),
    "wide": (SDR, BT2020),
    "p3": (SRGB, P3),
    "linear": (LINEAR, BT709),
    "pq": (PQ, BT2020),
    "hlg": (HLG, BT2020),
}
MASTERED = {"mastering_display_info": "35400:14600:8500:39850:6550:2300:15635:16450:40000000:0"}
MEASURED = {"content_light_level": "600:200"}
HDR_FIELDS = {"mastering-display-info", "content-light-level"}


def video(light, format="RGBA64_LE", **more):
    matrix = "bt2020" if light[1] == BT2020 else "bt709"
    return Video(format, 32, 12, matrix, light=f"{light[0]}:{light[1]}", more=more)


def chart(source):
    """Random colours under a ramp of greys from black to white, as levels."""
    image = random_images(1, source.height, source.width, 3)[0]
    image[0] = np.linspace(0, 1, source.width)[:, None]
    return [np.rint(plane) for plane in source.to_levels(image)]


def light_of(output):
    return video_layout(output.caps).colorimetry[2:]


def assert_same_light(actual, expected, name=""):
    """Signals agree closely. Just above black the curves are too steep for float32 to say."""
    np.testing.assert_allclose(actual**2.4, expected**2.4, 1e-3, 2e-5, err_msg=name)


def test_the_reference_has_the_published_numbers():
    bt2087 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    bt2407 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
    np.testing.assert_allclose(reference.primaries_matrix(BT709, BT2020), bt2087, atol=5e-5)
    np.testing.assert_allclose(reference.primaries_matrix(BT2020, BT709), bt2407, atol=5e-5)
    # BT.2408 puts reference white at 58% of PQ and 75% of HLG.
    for transfer, signal in [(PQ, 0.58), (HLG, 0.75)]:
        np.testing.assert_allclose(
            reference.to_signal(np.full(3, 203), transfer), signal, atol=1e-3
        )


@pytest.mark.parametrize(
    ("target", "options"),
    [("wide", "t=bt709:p=bt2020"), ("p3", "t=bt709:p=smpte432"), ("pq", "t=smpte2084:p=bt2020")],
)
def test_the_reference_converts_as_zscale_does(target, options):
    image = random_images(1, 12, 32, 3)[0]
    planes = list(np.moveaxis(image[..., [1, 2, 0]], 2, 0))
    options += ":tin=bt709:pin=bt709:npl=203:agamma=0"
    made = zscale(planes, "gbrpf32le", "gbrpf32le", options).reshape(3, 12, 32)[[2, 0, 1]]
    expected = reference.convert(image, LIGHTS["sdr"], LIGHTS[target])
    assert_close(np.moveaxis(made, 0, 2), expected, 1e-3)


@pytest.mark.parametrize("name", usually(LIGHTS, ["sdr", "pq", "hlg"]))
def test_conversion_to_what_downstream_asks_for(name, run_outputs):
    source = video(LIGHTS[name])
    levels = chart(source)
    image = source.to_image(levels)[..., :3]
    graphs = {other: ("in", video(light).caps) for other, light in LIGHTS.items()}
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs | {"mapped": "tonemap(in)"})
    for other, light in (LIGHTS | {"mapped": LIGHTS["sdr"]}).items():
        expected = reference.convert(image, LIGHTS[name], light)
        assert_same_light(outputs[other].array()[0, ..., :3] / 65535, expected, other)
    assert light_of(outputs["mapped"]) in [(SDR, BT709), (SRGB, BT709)]


@pytest.mark.parametrize(
    ("fields", "peak"),
    [(MASTERED | MEASURED, 4000), pytest.param(MEASURED, 600, marks=pytest.mark.thorough)],
    ids=["mastered", "measured"],
)
def test_hdr10_keeps_its_labels_until_it_is_tone_mapped(fields, peak, run_outputs):
    source, sdr = video(LIGHTS["pq"], "Y444_10LE", **fields), video(LIGHTS["sdr"], "Y444")
    levels = chart(source)
    image = source.to_image(levels)
    graphs = {
        "soft": "box(in, 1)",
        "rgb": ("flip_x(in)", "video/x-raw,format=RGBA64_LE"),
        "asked": ("in", "video/x-raw,format=Y444,colorimetry=bt709"),
        "mapped": ("tonemap(in)", "video/x-raw,format=Y444"),
        "painted": "colormap(luma(in))",
        "values": "tensor(tonemap(0.9 * in))",
        "twice": "tensor(tonemap(tonemap(0.9 * in)))",
    }
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name in ["soft", "rgb"]:
        assert light_of(outputs[name]) == LIGHTS["pq"], name
        assert {key: outputs[name].fields[key.replace("_", "-")] for key in fields} == fields, name
    assert_close(outputs["rgb"].array()[0, ..., :3] / 65535, image[:, ::-1])
    for name in ["asked", "mapped", "painted"]:
        assert light_of(outputs[name]) == LIGHTS["sdr"], name
        assert not HDR_FIELDS & set(outputs[name].fields), name
    expected = reference.convert(image, LIGHTS["pq"], LIGHTS["sdr"], peak)
    for name in ["asked", "mapped"]:
        assert video_layout(outputs[name].caps).colorimetry == sdr.layout.colorimetry, name
        sdr.assert_holds(outputs[name].data, expected, name, error=2e-3)
    for name in ["values", "twice"]:
        expected = reference.convert(0.9 * image, LIGHTS["pq"], LIGHTS["sdr"], peak)
        assert_same_light(outputs[name].array()[0], expected, name)


def test_tone_mapping_keeps_the_hue_of_bright_colours(run_outputs):
    source = video(LIGHTS["pq"])
    colours = 0.05 + 0.95 * random_images(1, 12, 32, 3)[0]
    light = 2000 * colours @ reference.primaries_matrix(BT709, BT2020).T
    frame = source.pack(
        [np.rint(plane) for plane in source.to_levels(reference.to_signal(light, PQ))]
    )
    mapped = (
        run_outputs(source.caps, [frame], {"mapped": "tensor(tonemap(in))"})["mapped"].array()[0]
        ** 2.4
    )
    assert_close(*(each / each.sum(axis=2, keepdims=True) for each in (mapped, colours)), 2e-3)


def test_the_usual_curves_and_primaries_count_as_one(run_outputs):
    source = video((SDR, BT601), "I420")
    levels = source.random_levels()
    # Powers of 2.2 and 2.8, SMPTE 240M, sRGB, BT.2020 twice and BT.601; then BT.470 BG's primaries.
    lights = [*((transfer, BT709) for transfer in (4, 8, 6, 7, 11, 13, 16)), (SDR, 3)]
    graphs = {f"as{i}": ("in", video(light, "I420").caps) for i, light in enumerate(lights)}
    graphs["mapped"] = "tonemap(in)"
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    for name in graphs:
        source.assert_levels(outputs[name].data, levels, name)


def test_grey_and_alpha_through_tone_mapping(run_outputs):
    source = video(LIGHTS["pq"])
    levels = source.random_levels()
    image = source.to_image(levels)
    graphs = {
        "carried": "tonemap(in)",
        "four": "tonemap(rgba(in))",
        "grey": "tensor(tonemap(in.g))",
    }
    outputs = run_outputs(source.caps, [source.pack(levels)], graphs)
    expected = reference.convert(image[..., :3], LIGHTS["pq"], LIGHTS["sdr"])
    for name in ["carried", "four"]:
        assert_same_light(outputs[name].array()[0, ..., :3] / 65535, expected, name)
        np.testing.assert_array_equal(outputs[name].array()[0, ..., 3], levels[3], name)
    grey = reference.convert(image[..., [1, 1, 1]], LIGHTS["pq"], LIGHTS["sdr"])
    assert_same_light(outputs["grey"].array().reshape(12, 32), grey[..., 0])


@pytest.mark.parametrize("name", ["tonemap", "deinterlace"])
@pytest.mark.parametrize(
    "graph",
    [
        "def NAME(x, k) = k - x; NAME(in, 1)",
        "kernel NAME(src) { return 1 - src(0, 0); }\nNAME(in)",
        "NAME = 1 - in; NAME",
        "param NAME = 1; (NAME - in)",
    ],
    ids=["def", "kernel", "node", "param"],
)
def test_a_graph_may_have_its_own_use_for_the_name(graph, name):
    images = random_images(1, 3, 5, 3)
    assert_close(run_images(graph.replace("NAME", name), images), 1 - images)
