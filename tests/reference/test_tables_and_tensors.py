# SPDX-License-Identifier: LGPL-2.1-or-later
"""Slices, matrices, lookups, loaded tables, tensors and reports, against NumPy."""

import numpy as np
import pytest
from harness import (
    ElementError,
    Set,
    assert_close,
    audio_caps,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)
from scipy import ndimage, signal


def test_slices_of_an_image():
    images = random_images(2, 19, 23, 3)
    graph = "in | slice(3, -2, over='y') | slice(-9, 22, over='x') | slice(1, 3)"
    assert_close(run_images(graph, images, slices=4), images[:, 3:-2, -9:22, 1:], 1e-7)


def test_matrices_over_channels_and_rows():
    images = random_images(2, 5, 7, 3)
    rng = np.random.default_rng(1)
    colours, rows = rng.normal(size=(2, 3)), rng.normal(size=(4, 5))
    graph = f"in | matrix({colours.tolist()}) | matrix({rows.tolist()}, over='y')"
    expected = np.einsum("tyxc,dc,ry->trxd", images, colours, rows)
    assert_close(run_images(graph, images, slices=2), expected, 1e-6)


def test_a_long_chain_of_colour_matrices_stays_small_enough_to_compile():
    images = random_images(1, 5, 7, 3)
    colours = np.array([[0.5, 0.5, 0], [0, 0.75, 0.25], [0.125, 0, 1]])
    graph = "in" + f" | matrix({colours.tolist()})" * 12
    assert_close(run_images(graph, images), images @ np.linalg.matrix_power(colours, 12).T)


def test_slice_and_matrix_along_complex_frames():
    rng = np.random.default_rng(2)
    samples, weights = rng.normal(size=(120, 2)).astype(np.float32), rng.normal(size=(3, 33))
    graph = f"in | iq | frames(40) | slice(5, 38) | matrix({weights.tolist()}, over='n')"
    actual = run_signal(graph, samples, chunk=17).array().view(np.complex64)[:, 0, :, 0]
    assert_close(actual, samples.view(np.complex64).reshape(3, 40)[:, 5:38] @ weights.T, 1e-6)


@pytest.mark.parametrize("options", [{}, {"slices": 3, "fuse": False}])
def test_params_stand_in_lists_of_rows(options):
    images = random_images(2, 12, 7, 3)
    graph = """param k = 0.5
        merge(matrix(in, [[k, 0, 1], [0, 2, 0], [1 - k, k * k, 0]]), matrix(in, k * [1, 2, 3]),
            convolve(in, [[0, k, 0], [1, 2, -k]]), convolve(in, [[k], [1], [2]]),
            convolve(in, [k, 1, 2]), convolve(in, k * [[1, 2], [3, 4]]), lut(in, [0, k, 1]),
            lut(in.r, [[0, k], [k, 1]]), in * [[1, 2, 3], [k, 0, 1]][1],
            in * [[[k, 1, 2]]]) | tensor"""
    caps, frames = image_input(images)
    actual = run(graph, caps, [frames[0], Set(params="k=-2"), frames[1]], **options).out.array()
    for k, image, result in zip([0.5, -2], images, actual, strict=True):
        windows = [
            [[0, k, 0], [1, 2, -k]],
            [[k], [1], [2]],
            [[k, 1, 2]],
            [[k, 2 * k], [3 * k, 4 * k]],
        ]
        expected = [
            image @ np.array([[k, 0, 1], [0, 2, 0], [1 - k, k * k, 0], [k, 2 * k, 3 * k]]).T,
            *(ndimage.correlate(image, np.array(w)[..., None], mode="nearest") for w in windows),
            interpolated(image, [0, k, 1]),
            *(interpolated(image[..., :1], column) for column in ([0, k], [k, 1])),
            image * [k, 0, 1],
            image * [k, 1, 2],
        ]
        assert_close(result, np.concatenate(expected, -1))


def test_a_param_pans_a_signal():
    samples = np.random.default_rng(5).normal(size=(50, 2))
    graph = "param a = 0.3; matrix(in, [[cos(a), -sin(a)], [sin(a), cos(a)]])"
    turned = (samples @ [1, 1j]) * np.exp(0.3j)
    assert_close(run_signal(graph, samples, chunk=7).array(), np.c_[turned.real, turned.imag])


def test_a_chain_of_comparisons_is_a_range():
    x = np.arange(-4, 13)[:, None] / 8
    graph = "param hi = 1; merge(0.25 < in <= hi, 1 > 2 * in > [0, -0.5], (0.25 < in) <= 0)"
    expected = [(x > 0.25) & (x <= 1), (x < 0.5) & (2 * x > [0, -0.5]), x <= 0.25]
    np.testing.assert_array_equal(run_signal(graph, x).array(), np.hstack(expected))


def interpolated(x, table):
    return np.interp(x, np.linspace(0, 1, len(table)), table)


def test_lookup_tables():
    rng = np.random.default_rng(3)
    images, curve, rows = random_images(2, 9, 11, 3), rng.random(200), rng.random((5, 3))
    graph = f"""v = in * 1.4 - 0.2; rows = {rows.tolist()}
        merge(lut(v, {curve.tolist()}), lut(v, rows), lut(v.r, slice(rows, 1, 3, over='x')))"""
    r, g, b = np.moveaxis(images * 1.4 - 0.2, -1, 0)
    tables = [curve] * 3 + [rows[:, column] for column in (0, 1, 2, 1, 2)]
    pairs = zip([r, g, b, r, g, b, r, r], tables, strict=True)
    expected = np.stack([interpolated(*pair) for pair in pairs], -1)
    assert_close(run_images(graph, images), expected, 5e-5)


def test_colour_maps():
    x = np.linspace(-0.25, 1.25, 97)[:, None]
    names = ["heat", "jet", "diverging", "gray", "iron"]
    graph = f"merge({', '.join(f'colormap(in, {name!r})' for name in names)})"
    heat, jet, diverging, gray, iron = np.split(run_signal(graph, x).array(), 5, 1)
    x = np.clip(x, 0, 1)
    assert_close(heat, np.clip(3 * x - [0, 1, 2], 0, 1))
    assert_close(jet, np.clip(1.5 - np.abs(4 * x - [3, 2, 1]), 0, 1))
    assert_close(diverging, np.minimum(np.hstack([2 * x, 1 - np.abs(2 * x - 1), 2 - 2 * x]), 1))
    assert_close(gray, np.hstack([x, x, x]))
    assert_close(iron[[0, -1]], [[0, 0, 0], [1, 1, 1]])
    assert (np.diff(iron @ [0.2126, 0.7152, 0.0722]) >= 0).all()


def test_every_kind_of_npy_file_loads(tmp_path):
    types = ["?", "i1", "u1", *(o + kind + size for o in "<>" for kind in "iuf" for size in "248")]
    rng, arrays = np.random.default_rng(4), []
    for i, name in enumerate(types):
        array = (rng.uniform(0 if "u" in name else -120, 120, (3, 5, 2))).astype(name)
        arrays.append(np.asfortranarray(array) if i % 2 else array)
        with open(tmp_path / f"{i}.npy", "wb") as file:
            np.lib.format.write_array(file, arrays[-1], (1 + i % 3, 0))
    loads = ", ".join(f"load('{tmp_path}/{i}.npy')" for i in range(len(types)))
    actual = run_images(
        f"merge({loads}, load('{tmp_path}/1.npy')[1]) + 0 * in", np.zeros((1, 3, 5, 1))
    )
    expected = np.concatenate([a.astype(np.float32) for a in [*arrays, arrays[1][..., 1:]]], -1)
    np.testing.assert_array_equal(actual[0], expected)


def test_complex_tables_are_taps_and_factors(tmp_path):
    rng = np.random.default_rng(6)
    taps, samples = (rng.normal(size=(n, 2)) @ [1, 1j] for n in (12, 100))
    rows = np.asfortranarray(taps.reshape(3, 4))
    np.save(tmp_path / "wide.npy", taps.astype(">c16"))
    np.save(tmp_path / "rows.npy", rows.astype("<c8"))
    np.save(tmp_path / "one.npy", taps[0])
    np.savetxt(tmp_path / "saved.txt", taps)
    texts = {"str": str(taps), "repr": repr(taps), "list": str(taps.tolist())}
    texts["radio"] = "restype,fir\nntaps,12\ntaps," + ",".join(map(str, taps.tolist()))
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    filters = ", ".join(f"fir(x, load('{name}'))" for name in ["wide.npy", "saved.txt", *texts])
    graph = tmp_path / "graph.msdag"
    graph.write_text(f"""x = unpack(in, 'cf32', 1000)
        merge({filters}, x * load('rows.npy')[1], x / load('one.npy')) | pack('cf32')""")
    filtered = signal.lfilter(taps, 1, samples)
    expected = np.column_stack([*[filtered] * 6, np.outer(samples, rows[1]), samples / taps[0]])
    assert_close(run_signal(graph, samples).array(np.complex64).reshape(100, -1), expected)


def test_gnu_radios_recursive_filter_has_the_rows_b_and_a(tmp_path):
    b, a = signal.ellip(2, 1, 40, 0.2)
    lines = [["restype", "iir"], ["filttype", "ellip"], ["gpass", 1.0], ["b", *b], ["a", *a]]
    (tmp_path / "f").write_text("".join(",".join(map(str, line)) + "\r\n" for line in lines))
    samples = np.random.default_rng(7).normal(size=(200, 1))
    actual = run_signal(f"f = load('{tmp_path}/f'); iir(in, f[0], f[1])", samples).array()
    assert_close(actual, signal.lfilter(b, a, samples, axis=0))


def test_printed_arrays_keep_their_axes(tmp_path):
    array = np.random.default_rng(8).normal(size=(2, 3, 9)) * [[1], [1e-3], [10]]
    for i, text in enumerate([str(array), repr(array.astype(np.float32)), str(array.tolist())]):
        (tmp_path / str(i)).write_text(text)
    loads = ", ".join(f"load('{tmp_path}/{i}')" for i in range(3))
    actual = run_images(f"merge({loads}) + 0 * in", np.zeros((1, 2, 3, 1)))
    assert_close(actual[0], np.tile(array, 3), 1e-6)


def test_a_table_is_found_beside_its_graph_and_lies_along_its_axis(tmp_path):
    (tmp_path / "gains.csv").write_text("Gain\r\n0,5\r\n1\r\n-2,25\r\n", encoding="utf-16")
    np.save(tmp_path / "offset.npy", 3.0)
    graph = tmp_path / "graph.msdag"
    graph.write_text("frames(in, 3) * load('gains.csv', axis='n') + load('offset.npy')")
    actual = run(graph, audio_caps(), [np.ones(3, np.float32)]).out.array()
    np.testing.assert_array_equal(actual, [[[3.5, 4, 0.75]]])


def test_a_bad_table_is_named_with_its_line_and_value(tmp_path):
    (tmp_path / "taps.txt").write_text("0.25\n0.5O\n0.25\n")
    with pytest.raises(ElementError, match=r"(?s)taps.txt: line 2: '0.5O'.*\^"):
        run_signal(f"in * load('{tmp_path}/taps.txt')", [1])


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
