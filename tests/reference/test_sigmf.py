# SPDX-License-Identifier: LGPL-2.1-or-later
"""unpack of recordings with SigMF metadata."""

import json

import numpy as np
import pytest
from harness import (
    ElementError,
    assert_close,
    run,
)


def metadata(captures=({"core:sample_start": 0},), **fields):
    given = {"datatype": "ci16_be", "sample_rate": 8000.0, "version": "1.0.0", **fields}
    described = {f"core:{key}": value for key, value in given.items() if value is not None}
    return json.dumps({"global": described, "captures": captures, "annotations": []}, indent=2)


@pytest.mark.parametrize(
    ("text", "more", "rate", "channels"),
    [
        (metadata().encode(), "", 8000, 2),
        (metadata(num_channels=3).replace("\n", "\r\n").encode("utf-8-sig"), "", 8000, 6),
        (metadata(sample_rate=None).encode("utf-16"), ", rate=8000", 8000, 2),
        (metadata(datatype="cu8", num_channels=5).encode(), ", 'ri16_be', 100, 3", 100, 3),
    ],
    ids=["plain", "channels", "no rate", "overruled"],
)
def test_sigmf_gives_what_the_arguments_leave_out(text, more, rate, channels, tmp_path):
    levels = np.arange(-12, 12).astype(">i2")
    (tmp_path / "x.sigmf-meta").write_bytes(text)
    (tmp_path / "graph").write_text(f"unpack(in{more}, meta='x.sigmf-meta')")
    out = run(tmp_path / "graph", None, [levels]).out
    assert out.fields["rate"] == rate
    assert_close(out.array(), levels.reshape(-1, channels) / 32768, 0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "cannot be read"),
        (metadata(sample_rate=None), "no .core:sample_rate.*rate=2.4e6"),
        (metadata(sample_rate="8 kHz"), "core:sample_rate.* must be a number"),
        (metadata(sample_rate=-1), "core:sample_rate.* must be a number"),
        (metadata(datatype=None), "needs a .core:datatype"),
        (metadata(datatype="cf16_le"), "unknown sample type 'cf16_le'"),
        (metadata(num_channels=1.5), "core:num_channels.* whole number"),
        (metadata(trailing_bytes=2), "core:trailing_bytes.*cut those off"),
        (metadata([{}, {"core:header_bytes": 2}]), "core:header_bytes.*cut those off"),
        (metadata().replace("0.0,", "0.0"), "line 4: expected ','"),
        (metadata()[:-1], "bracket is open"),
        ('{"global": ' + "[" * 100000, "nest more than"),
        ("[1, 2]", "name the .sigmf-meta file"),
        ('{"tasks": []}', "name the .sigmf-meta file"),
        ("\0\1\2\3" * 100, "name the .sigmf-meta file"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_mistakes_in_sigmf_name_their_cause(text, words, tmp_path):
    if text is not None:
        (tmp_path / "meta").write_text(text)
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(f"unpack(in, meta='{tmp_path}/meta')", None, [bytes(4)])


@pytest.mark.parametrize(("arguments", "missing"), [("in", "type"), ("in, 'cu8'", "rate")])
def test_without_sigmf_the_type_and_the_rate_are_needed(arguments, missing):
    with pytest.raises(ElementError, match=rf"(?s)needs its argument '{missing}'.*meta=.*\^"):
        run(f"unpack({arguments})", None, [bytes(4)])


@pytest.mark.parametrize(
    "graph",
    [
        "unpack(in, meta='@')",
        "in | unpack('cu8', 1, 1, 0, 2, 0, [0, 1], '@')",
        "def read(x, file) = unpack(x, meta=file); read(in, '@')",
    ],
)
def test_allow_code_refuses_sigmf(graph, tmp_path):
    (tmp_path / "meta").write_text(metadata())
    with pytest.raises(ElementError, match=r"(?s)'meta' of 'unpack' reads a file.*allow-code.*\^"):
        run(graph.replace("@", f"{tmp_path}/meta"), None, [bytes(4)], allow_code=False)
