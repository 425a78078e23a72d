# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in pipelines/: the two that embed the element, and the pair for a remote GPU."""

import socket
import sys

import numpy as np
import pytest
from harness import BACKEND, BUILD_DIR, PIPELINES, shell

# Of the 256 levels in each of the ramp's 16 rows, 192, 128 and 64 are above the three thresholds.
EMBEDDED = [
    "level 0.25: 3072 white pixels, reported as 0.75",
    "level 0.50: 2048 white pixels, reported as 0.50",
    "level 0.75: 1024 white pixels, reported as 0.25",
]


def test_embedded_in_c():
    assert shell(f"'{BUILD_DIR}/pipelines/embed'").splitlines() == EMBEDDED


def test_embedded_in_python():
    pytest.importorskip("gi")
    assert shell(f"'{sys.executable}' '{PIPELINES}/embed.py'").splitlines() == EMBEDDED


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


def test_every_frame_returns_from_a_remote_host(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (40, 240, 320), np.uint8)
    frames.tofile(tmp_path / "sent.raw")
    client, host = free_ports()
    ends = f"127.0.0.1:{client} 127.0.0.1:{host}"
    source = "filesrc location=sent.raw ! rawvideoparse format=gray8 width=320 height=240"
    shell(
        f"""
        '{PIPELINES}/remote-client.sh' {ends} '{source}' 'filesink location=returned.raw' &
        trap 'kill $! 2>/dev/null || true' EXIT
        until grep -q ':{client:04X} 0*:0000 0A' /proc/net/tcp; do kill -0 $!; sleep 0.05; done
        '{PIPELINES}/remote-host.sh' {ends} backend={BACKEND} dag='1 - in'
        wait $!
        """,
        tmp_path,
    )
    assert (tmp_path / "returned.raw").read_bytes() == (255 - frames).tobytes()
