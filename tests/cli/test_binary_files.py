# SPDX-License-Identifier: LGPL-2.1-or-later
"""A binary file in place of a graph, a table or a task graph is named for what it is."""

import gzip
import struct
from pathlib import Path

import pytest
from command import FILE, ROOT, complaint

PICTURE = (ROOT / "docs/images/waterfall.png").read_bytes()
needs_types = pytest.mark.skipif(
    not Path("/usr/share/mime/magic").exists(), reason="needs shared-mime-info"
)


def complaints(path):
    graph = complaint(FILE, "plan", path, "--input=F32LE:1:8000")
    table = complaint(FILE, "plan", f"fir(in, load('{path}'))", "--input=F32LE:1:8000")
    return [graph, table, complaint(FILE, "simulate", path)]


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        pytest.param(PICTURE, "image/png", marks=needs_types),
        pytest.param(PICTURE + bytes(2 << 20), "image/png", marks=needs_types),
        pytest.param(b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1", "image/jpeg", marks=needs_types),
        pytest.param(gzip.compress(b"0.5\n0.25\n"), "gzip", marks=needs_types),
        (struct.pack("<4f", 0.125, 0.5, 2, 0.125), "binary data"),
        (struct.pack("<6h", 3, 70, 500, 70, 3, 0), "binary data"),
    ],
    ids=["png", "large", "jpeg", "gzip", "floats", "shorts"],
)
def test_the_kind_is_named(tmp_path, data, kind):
    (tmp_path / "file").write_bytes(data)
    for message in complaints(tmp_path / "file"):
        assert "file: this is not text" in message and kind in message
        assert "UTF" not in message


def test_an_array_is_no_graph():
    message = complaint(FILE, "plan", ROOT / "pipelines/lens-map.npy", "--input=RGB:8x8")
    assert "a NumPy array" in message
