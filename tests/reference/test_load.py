# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tables that `load` reads from .npy and text files."""

import numpy as np
import pytest
from harness import (
    ElementError,
    assert_close,
    audio_caps,
    run,
    run_images,
    run_signal,
)
from scipy import signal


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
