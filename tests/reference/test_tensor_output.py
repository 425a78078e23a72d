# SPDX-License-Identifier: LGPL-2.1-or-later
"""Values that leave as tensors and as reports, against NumPy."""

import numpy as np
import pytest
from harness import (
    ElementError,
    assert_close,
    audio_caps,
    image_input,
    random_images,
    run,
    run_signal,
)


def test_tensor_types_round_to_even_and_saturate():
    halves = np.arange(0, 0x7C00, 7, dtype=np.uint16).view(np.float16)
    ties = (halves.astype(float) + np.nextafter(halves, np.float16(np.inf))) / 2
    steps = np.arange(-300, 300) + 0.5
    values = np.concatenate([ties, ties * 1.0001, steps / 128, steps / 32768, [65520, 1e9, np.inf]])
    values = np.concatenate([values, -values, [np.nan]]).astype(np.float32)
    scales = {"u8": ("u1", 255), "s8": ("i1", 128), "u16": ("u2", 65535), "s16": ("i2", 32768)}
    graph = f"f = frames(in, {len(values)}); out = tensor(f)"
    graph += "".join(f"; output {name} = tensor(f, '{name}')" for name in ["f16", *scales])
    outputs = run(graph, audio_caps(), [values], outputs=["f16", *scales]).outputs

    expected = {"out": values}
    with np.errstate(over="ignore"):
        expected["f16"] = values.astype(np.float16)
    for name, (dtype, scale) in scales.items():
        levels, limits = np.rint(values * np.float32(scale)), np.iinfo(dtype)
        expected[name] = np.nan_to_num(np.clip(levels, limits.min, limits.max)).astype(dtype)
    for name, array in expected.items():
        assert outputs[name].array().dtype == array.dtype
        np.testing.assert_array_equal(outputs[name].array(), array[None, None], err_msg=name)


def test_tensor_layouts():
    images = random_images(3, 9, 11, 3)
    graph = "output planar = tensor(in, 'u8', 'chw'); out = tensor(complex(in, 2))"
    outputs = run(graph, *image_input(images), outputs=["planar"], slices=3).outputs
    assert outputs["planar"].fields["dimensions"] == "11:9:3"
    np.testing.assert_array_equal(
        outputs["planar"].array(), np.rint(np.moveaxis(images, 3, 1) * 255)
    )
    assert_close(outputs["out"].array(), np.stack([images, 0 * images + 2], -1), 1e-7)


def test_what_went_through_tensor_or_pack_leaves_that_way():
    images = random_images(1, 3, 5, 3)
    out = run("-1 + 2 * tensor(in, layout='chw')", *image_input(images)).out
    assert_close(out.array(), 2 * np.moveaxis(images, 3, 1) - 1)
    out = run_signal("in | pack('ri8') / 2", [0.5, -1])
    assert out.array(np.int8).tolist() == [32, -64]
    with pytest.raises(ElementError, match="make pack the last step"):
        run_signal("shift(in, 100) | pack('ci16') | abs", [0.5])


def test_reports_hold_the_values_of_the_items_that_meet_their_condition():
    images = random_images(9, 2, 3, 3)
    graph = """level = mean(in.r)
        report pixels = in when level > 0.5; report level = level
        report alarm = 7 when level > 0.5"""
    reports = run(graph, *image_input(images)).reports
    values = {
        name: [r["value"] for r in reports if r["name"] == name]
        for name in ("pixels", "level", "alarm")
    }
    levels = images[..., 0].mean((1, 2))
    assert 0 < (levels > 0.5).sum() < 9
    assert_close(values["level"], levels)
    assert_close(values["pixels"], images[levels > 0.5].reshape(-1, 18))
    assert values["alarm"] == [7] * (levels > 0.5).sum()
