# SPDX-License-Identifier: LGPL-2.1-or-later
"""What people do at gst-launch-1.0: feed raw samples from a pipe or a socket, and read the log."""

import os
import socket
import sys

import numpy as np
import pytest
from commands import shell
from harness import BACKEND, assert_close, chunks
from scipy import signal

SAMPLES = np.random.default_rng(0).integers(-30000, 30000, 2000).astype("<i2")
FILTER = (
    f"msdagbin backend={BACKEND} dag=\"unpack(in, 'ri16', 8000) | fir([0.5, 0.25, 0.125])\""
    " ! audio/x-raw,format=F32LE ! filesink location=out"
)


def assert_filtered(path):
    assert_close(np.fromfile(path, "<f4"), signal.lfilter([0.5, 0.25, 0.125], 1, SAMPLES / 32768))


def test_samples_from_a_pipe(tmp_path):
    SAMPLES.tofile(tmp_path / "in")
    shell(f"cat in | gst-launch-1.0 -q fdsrc blocksize=333 ! {FILTER}", tmp_path)
    assert_filtered(tmp_path / "out")


def receive(datagrams, elements, folder, more=""):
    """Sends datagrams to `udpsrc more ! elements` on loopback, and returns what that prints."""
    (folder / "in").write_text("\n".join(datagram.hex() for datagram in datagrams))
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    send = (
        "import socket; out = socket.socket(type=socket.SOCK_DGRAM);"
        f" [out.sendto(bytes.fromhex(line), ('127.0.0.1', {port})) for line in open('in')]"
    )
    source = f"udpsrc address=127.0.0.1 port={port} num-buffers={len(datagrams)}"
    return shell(
        f"""
        gst-launch-1.0 {source} {more} ! {elements} 2>&1 &
        trap 'kill $! 2>/dev/null || true' EXIT
        until grep -q '0100007F:{port:04X} ' /proc/net/udp; do kill -0 $!; sleep 0.05; done
        '{sys.executable}' -c "{send}"
        wait $!
        """,
        folder,
    )


def test_samples_from_datagrams(tmp_path):
    receive(chunks(SAMPLES.tobytes(), 1001), FILTER, tmp_path)
    assert_filtered(tmp_path / "out")


@pytest.mark.parametrize("before", ["", "retrieve-sender-address=false ! queue"])
def test_a_datagram_of_another_size_costs_only_its_own_packet(tmp_path, before):
    levels = SAMPLES[:160].reshape(8, 20).copy()
    p = [i.to_bytes(4, "big") + row.tobytes() for i, row in enumerate(levels)]
    printed = receive(
        [b"hello", p[0], p[1][:30], p[2], b"", p[3] + p[4], p[5] + b"!", p[6], p[7]],
        f"msdagbin backend={BACKEND} dag=\"unpack(in, 'ri16', 8000, packet=44, header=4,"
        " counter=[2, 2]) | pack('ri16')\" ! filesink location=out",
        tmp_path,
        before,
    )
    levels[[1, 5]] = 0
    assert (tmp_path / "out").read_bytes() == levels.tobytes()
    assert "datagram of 5 bytes was dropped, since a packet has 44" in printed
    assert "datagram of 30 bytes" not in printed


def test_datagrams_that_are_cut_anew_are_read_as_from_a_pipe(tmp_path):
    levels = SAMPLES[:160].reshape(8, 20)
    receive(
        [bytes(4) + row.tobytes() for row in levels],
        f"rndbuffersize min=11 max=11 ! msdagbin backend={BACKEND}"
        " dag=\"unpack(in, 'ri16', 8000, packet=44, header=4) | pack('ri16')\""
        " ! filesink location=out",
        tmp_path,
        "retrieve-sender-address=false",
    )
    assert (tmp_path / "out").read_bytes() == levels.tobytes()


def test_the_log_explains_each_choice():
    log = shell(
        "GST_DEBUG='msdag*:4' gst-launch-1.0 -q videotestsrc num-buffers=2"
        f" ! identity drop-allocation=true ! msdagbin backend={BACKEND} dag=1-in ! fakesink 2>&1"
    )
    # In random order, the CPU back end copies its input as a GPU does.
    copies = BACKEND == "cuda" or "MSDAG_CPU_SHUFFLE" in os.environ
    where = "input is staged" if copies else "the CPU back end can read"
    for words in ("running on", "batch-size=", "depth=", "slices=", where):
        assert words in log
