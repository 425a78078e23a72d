# SPDX-License-Identifier: LGPL-2.1-or-later
"""unpack of bytes in packets."""

import numpy as np
import pytest
from harness import (
    DISCONT,
    SECOND,
    Buffer,
    ElementError,
    Flush,
    NewCaps,
    NewStream,
    assert_close,
    chunks,
    run,
)

GRAPH = "unpack(in, 'ri16', 8000, packet=44, header=4, counter=[0, 2]) | pack('ri16')"
PERIOD = 20 * SECOND // 8000
LOST = None


def samples(name):
    """The samples of a packet. Names that differ by 65,536 have the same count."""
    if name is LOST:
        return np.zeros(20, "<i2")
    return np.random.default_rng(name).integers(1, 30000, 20).astype("<i2")


def packet(name):
    return (name % 65536).to_bytes(2, "big") + b"\xaa\xbb" + samples(name).tobytes()


def stream(names):
    return b"".join(map(packet, names))


def counts(result):
    return [result.stats[name] for name in ("packets-lost", "packets-dropped", "packet-restarts")]


def starts(result):
    """Each output buffer with the index of its first sample."""
    sizes = [len(buffer.data) // 2 for buffer in result.out.buffers]
    return zip(result.out.buffers, np.cumsum([0, *sizes]), strict=False)


AGAIN = 65536
# What is sent, what comes out, the counts, and the packets that begin with a DISCONT.
CASES = {
    "in order": ([7, 8, 9], [7, 8, 9], [0, 0, 0], []),
    "wrapping": ([65534, 65535, 0, 1], [65534, 65535, 0, 1], [0, 0, 0], []),
    "lost at the wrap": ([65534, 1], [65534, LOST, LOST, 1], [2, 0, 0], []),
    "duplicates": ([0, 1, 1, 2, 0, 1, 3], [0, 1, 2, 3], [0, 3, 0], []),
    "late": ([5, 4, 7, 6, 8], [5, LOST, 7, 8], [1, 2, 0], []),
    "as late as can be": ([0, 64, 1, 65], [0, *[LOST] * 63, 64, 65], [63, 1, 0], []),
    "a second lost": ([0, 401], [0, *[LOST] * 400, 401], [400, 0, 0], []),
    "more lost": ([0, 402, 403], [0, 402, 403], [0, 0, 1], [1]),
    "restart": ([900, 901, 0, 2], [900, 901, 0, LOST, 2], [1, 0, 1], [2]),
    "early restart": ([0, 1, 2, AGAIN, AGAIN + 1], [0, 1, 2, AGAIN, AGAIN + 1], [0, 0, 1], [3]),
    "stray": ([200, 100, 201, 202], [200, 100, 201, 202], [0, 0, 1], [1]),
}


@pytest.mark.parametrize("chunk", [None, 1, 44, 61])
@pytest.mark.parametrize("case", CASES)
def test_the_counter_decides_however_the_bytes_are_cut(case, chunk):
    sent, kept, expected_counts, restarts = CASES[case]
    result = run(GRAPH, None, chunks(stream(sent), chunk))
    assert result.out.data == b"".join(samples(name).tobytes() for name in kept)
    assert counts(result) == expected_counts
    assert len(result.warnings) == any(expected_counts)
    assert all(buffer.pts == start * SECOND // 8000 for buffer, start in starts(result))
    marked = [start // 20 for buffer, start in starts(result) if buffer.flags & DISCONT and start]
    assert marked == restarts


def test_a_long_loss_comes_in_pieces():
    result = run(GRAPH, None, [stream([0, 400, 800])], batch_size=512)
    kept = [0, *[LOST] * 399, 400, *[LOST] * 399, 800]
    assert result.out.data == b"".join(samples(name).tobytes() for name in kept)
    assert max(len(buffer.data) for buffer in result.out.buffers) <= 2 * 4096


def arriving(arrivals):
    """Runs packets that are stamped as they arrive, in periods after the first second."""
    buffers = [Buffer(packet(name), SECOND + at * PERIOD) for name, at in arrivals]
    result = run(GRAPH, "application/octet-stream", buffers)
    return [
        ((b.pts - SECOND) / PERIOD, b.duration / PERIOD, bool(b.flags & DISCONT))
        for b in result.out.buffers
    ]


def test_zeros_take_the_time_of_the_lost_packets():
    times = arriving([(0, 0), (101, 101), (100, 150), (102, 102)])
    assert times[1:] == [(1, 101, False), (102, 1, False)]


def test_time_follows_a_sender_that_restarts():
    assert arriving([(900, 0), (0, 5), (1, 6)])[1:] == [(5, 1, True), (6, 1, False)]


@pytest.mark.parametrize("event", [Flush(), NewStream()])
def test_a_flush_or_a_new_stream_forgets_the_count_and_the_place(event):
    result = run(GRAPH, None, [stream([0, 1])[:48], event, stream([5, 6])])
    assert result.out.data.endswith(samples(5).tobytes() + samples(6).tobytes())
    assert len(result.out.data) <= 120
    assert counts(result) == [0, 0, 0]


def test_new_caps_keep_the_count_and_the_place():
    data = stream([0, 1, 3])
    result = run(GRAPH, "a/b", [data[:51], NewCaps("a/c"), data[51:]])
    assert result.out.data == b"".join(samples(name).tobytes() for name in [0, 1, LOST, 3])


@pytest.mark.parametrize(("size", "kept", "left"), [(2, 0, 2), (4, 0, 0), (10, 3, 0), (11, 3, 1)])
def test_a_short_last_packet_gives_its_samples(size, kept, left):
    result = run(GRAPH, None, [packet(0) + packet(1)[:size]])
    assert result.out.data == samples(0).tobytes() + samples(1)[:kept].tobytes()
    assert [f"last {left} byte" in warning for warning in result.warnings] == [True] * bool(left)


@pytest.mark.parametrize(
    ("kind", "stored", "channels", "counter", "first"),
    [("cu8", "u1", 1, [3, 1], 254), ("ru16_be", ">u2", 3, [1, 8], 2**64 - 2)],
)
def test_lost_samples_of_an_unsigned_type_are_exactly_zero(kind, stored, channels, counter, first):
    levels = np.random.default_rng(0).integers(0, 256, (5, 12)).astype(stored)
    offset, size = counter
    data = b"".join(
        bytes(offset) + ((first + i) % 256**size).to_bytes(size, "big") + levels[i].tobytes()
        for i in (0, 1, 4)
    )
    layout = f"packet={len(data) // 3}, header={offset + size}, counter={counter}"
    actual = run(
        f"unpack(in, '{kind}', 8000, {channels}, {layout})", None, chunks(data, 7)
    ).out.array()
    expected = levels / (127.5 if kind == "cu8" else 32768) - 1
    expected[2:4] = 0
    assert_close(actual.reshape(5, 12), expected, 1e-6)
    assert not actual.reshape(5, 12)[2:4].any()


def test_without_a_counter_every_packet_is_kept():
    result = run(GRAPH.replace(", counter=[0, 2]", ""), None, chunks(stream([5, 5, 1]), 50))
    assert result.out.data == b"".join(samples(name).tobytes() for name in [5, 5, 1])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("header=4", "also needs.*packet=44"),
        ("packet=44, header=44", "from 0 to 43"),
        ("packet=44, header=2", "42 bytes.*samples of 4 bytes"),
        ("packet=44, header=4, counter=2", r"\[offset, size\]"),
        ("packet=44, header=12, counter=[0, 9]", "size from 1 to 8"),
        ("packet=44, header=4, counter=[3, 2]", "ends after 5 bytes.*header has 4"),
        ("packet=44) + unpack(in, 'ci16', 8000", "earlier unpack reads packets in another way"),
    ],
)
def test_mistakes_in_packets_get_a_caret_and_a_remedy(arguments, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(f"unpack(in, 'ci16', 8000, {arguments})", None, [bytes(44)])


def test_allow_code_false_leaves_unpack_alone():
    assert run(GRAPH, None, [packet(0)], allow_code=False).out.data == samples(0).tobytes()
