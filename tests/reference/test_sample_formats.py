# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every audio format and SigMF type, in and out, against NumPy's reading of the same bytes."""

import re

import numpy as np
import pytest
from frames import video_caps
from harness import SECOND, ElementError, assert_close, audio_caps, chunks, run
from signal_runs import run_many
from signals import noise

WIDE = ["S16", "S24", "S24_32", "S32", "U16", "U24", "U24_32", "U32", "F32", "F64"]
AUDIO = ["U8", "S8", *(name + order for name in WIDE for order in ("LE", "BE"))]
NUMBERS = ["u8", "i8"] + [
    name + order for name in ("u16", "i16", "u32", "i32", "f32", "f64") for order in ("_le", "_be")
]


class Format:
    """An audio format or a SigMF type, as NumPy would store and read it."""

    def __init__(self, name):
        kind, depth = re.search(r"([siuf])(\d+)", name.lower()).groups()
        self.kind, self.depth = kind, int(depth)
        self.width = 4 if "24_32" in name else self.depth // 8
        self.order = ">" if name.lower().endswith("be") else "<"
        self.scale = 127.5 if name in ("cu8", "ru8") else 2.0 ** (self.depth - 1)
        self.zero = self.scale if kind == "u" else 0
        self.lowest = 0 if kind == "u" else -(2 ** (self.depth - 1))

    def store(self, values):
        if self.kind == "f":
            return np.asarray(values).astype(f"{self.order}f{self.width}").tobytes()
        exact = np.nan_to_num(values * self.scale + self.zero)
        levels = np.rint(exact.astype("f4") if self.scale == 127.5 else exact)
        levels = levels.clip(self.lowest, self.lowest + 2**self.depth - 1).astype("<i8")
        low_bytes = levels.reshape(-1, 1).view(np.uint8)[:, : self.width]
        return (low_bytes[:, ::-1] if self.order == ">" else low_bytes).tobytes()

    def read(self, data):
        if self.kind == "f":
            return np.frombuffer(data, f"{self.order}f{self.width}").astype(float)
        digits = np.frombuffer(data, np.uint8).reshape(-1, self.width)
        words = (digits[:, ::-1] if self.order == ">" else digits) @ 256 ** np.arange(self.width)
        return ((words - self.lowest) % 2**self.depth + self.lowest - self.zero) / self.scale

    def random(self, count):
        """Every bit is in use, and both ends of the range come first."""
        return self.store(np.r_[-1, 1, 0, np.random.default_rng(1).uniform(-1, 1, count - 3)])


def hard_to_store(count):
    """Ties of each depth, values out of range, and what is no number."""
    ties = np.outer([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5], 2.0 ** -np.array([7, 15, 23, 31])).ravel()
    special = np.r_[ties, -1, 1, -1.5, 1.5, 1e30, -1e30, np.inf, -np.inf, np.nan, 0]
    return np.r_[special, noise(count - len(special)).ravel()].astype("<f4")


def assert_stored(output, name, values):
    with np.errstate(over="ignore"):
        expected = Format(name).store(values.astype(float))
    np.testing.assert_array_equal(Format(name).read(output.data), Format(name).read(expected), name)
    assert output.data[-400:] == expected[-400:], name


@pytest.mark.parametrize("name", AUDIO)
def test_audio_is_read_at_full_scale_and_passes_through_exactly(name):
    data = Format(name).random(3 * 501)
    same, floats = run_many("in", ["in", "pack(x, 'rf32')"], audio_caps(name, 8000, 3), [data])
    assert (same.fields["format"], same.fields["channels"], same.data) == (name, 3, data)
    np.testing.assert_array_equal(floats.array("<f4"), Format(name).read(data).astype("f4"))


def test_audio_is_written_in_whichever_format_downstream_takes():
    values = hard_to_store(2 * 333)
    graph = "\n".join(f"output o{name} = in" for name in AUDIO) + "\nout = in"
    taken = {f"o{name}": f"audio/x-raw,format={name}" for name in AUDIO}
    result = run(graph, audio_caps("F32LE", 8000, 2), [values], outputs=taken)
    for name in AUDIO:
        assert result.outputs[f"o{name}"].fields["format"] == name
        assert_stored(result.outputs[f"o{name}"], name, values)


@pytest.mark.parametrize(("given", "taken"), [("S32LE", "F64BE"), ("F64BE", "U32LE")])
def test_converting_wide_audio_keeps_more_bits_than_a_float_has(given, taken):
    data = Format(given).random(400)
    out = run("in", audio_caps(given), [data], f"audio/x-raw,format={taken}").out
    assert out.data == Format(taken).store(Format(given).read(data))


def test_64_channels_keep_their_order_and_format():
    data = Format("S16LE").random(64 * 101)
    gains = np.arange(64) / 64
    out = run(f"in * {gains.tolist()}", audio_caps("S16LE", 8000, 64), [data]).out
    assert out.data == Format("S16LE").store(Format("S16LE").read(data).reshape(-1, 64) * gains)


def test_a_changed_channel_count_leaves_as_floats_and_complex_as_i_and_q():
    data = Format("S16LE").random(4 * 50)
    x = Format("S16LE").read(data).reshape(-1, 4)
    one, pairs = run_many("iq(in)", ["imag(x[1])", "conj(x)"], audio_caps("S16LE", 8000, 4), [data])
    assert (one.fields["format"], pairs.fields["format"]) == ("F32LE", "S16LE")
    np.testing.assert_array_equal(one.array(), x[:, 3:])
    assert pairs.data == Format("S16LE").store(x * [1, -1, 1, -1])


@pytest.mark.parametrize("first", ["cu8", "ri16_be", "cf64_le"])
def test_the_same_bytes_read_as_every_sigmf_type(first):
    """The first unpack decides which words the others must take apart, or put together."""
    names = [first] + [part + number for part in "rc" for number in NUMBERS]
    names = names if first == "cu8" else names[:1] + names[1::3]
    data = np.random.default_rng(2).integers(0, 256, 48 * 37, np.uint8).tobytes()
    graphs = [
        f"unpack(in, '{name}', 1e3, {48 // Format(name).width // (1 + (name[0] == 'c'))})"
        f" | pack('{name[0]}f32')"
        for name in names
    ]
    outputs = run_many(graphs[0], ["x", *graphs[1:]], None, chunks(data, 101))
    for name, output in zip(names, outputs, strict=True):
        with np.errstate(over="ignore", invalid="ignore"):
            expected = Format(name).read(data).astype("f4")
        expected[np.abs(expected) < np.finfo("f4").tiny] = 0
        np.testing.assert_array_equal(output.array("<f4"), expected, name)


def test_a_byte_order_means_nothing_to_a_type_of_one_byte():
    names = [kind + order for kind in ("cu8", "ci8", "ru8", "ri8") for order in ("_le", "_be")]
    data = bytes(range(256))
    read = [f"unpack(in, '{name}', 1e3, {1 + (name[0] == 'r')})" for name in names]
    graphs = [
        f"{x} | pack('{to}')" for x, n in zip(read, names, strict=True) for to in (n[0] + "f32", n)
    ]
    outputs = run_many(read[0], graphs, None, [data])
    for name, floats, same in zip(names, outputs[::2], outputs[1::2], strict=True):
        expected = Format(name[:3]).read(data).astype("f4")
        np.testing.assert_array_equal(floats.array("<f4"), expected, name)
        assert same.data == data, name


def test_every_sigmf_type_is_written():
    values = hard_to_store(4 * 201)
    names = [part + number for part in "rc" for number in NUMBERS]
    graphs = [f"{'iq(x)' if name[0] == 'c' else 'x'} | pack('{name}')" for name in names]
    outputs = run_many("unpack(in, 'rf32', 0.5, 4)", graphs, None, [values])
    for name, output in zip(names, outputs, strict=True):
        assert_stored(output, name, values)


def test_zero_moves_the_middle_and_bytes_survive_a_round_trip():
    data = np.arange(256, dtype=np.uint8)
    graphs = ["pack(x, 'cu8')", "unpack(in, 'cu8', 1e3, zero=127.4)"]
    same, moved = run_many("unpack(in, 'cu8', 1e3)", graphs, None, [data])
    assert same.data == data.tobytes()
    assert (moved.fields["format"], moved.fields["rate"]) == ("F32LE", 1000)
    assert_close(moved.array().ravel(), (data - 127.4) / 127.5, 2e-7)


def test_buffers_may_cut_samples_in_two():
    data = Format("ci16").random(2 * 3000)
    pieces = chunks(data + b"\x7f", 1001)
    pieces.insert(3, b"")
    result = run("unpack(in, 'ci16', 44100)", None, pieces)

    np.testing.assert_array_equal(result.out.array().ravel(), Format("ci16").read(data))
    counts = np.cumsum([0] + [len(buffer.data) // 8 for buffer in result.out.buffers])
    times = [buffer.pts for buffer in result.out.buffers]
    np.testing.assert_allclose(times, counts[:-1] * SECOND / 44100, rtol=0, atol=1)
    assert len([text for text in result.warnings if "1 byte" in text]) == 1


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("unpack(in, 'cs16', 1e3)", "unknown sample type 'cs16'.*'ci16'"),
        ("unpack(in, 'cu8_me', 1e3)", "unknown sample type"),
        ("unpack(in, 'cu8', 0)", "rate"),
        ("unpack(in, 'cu8', 1e3) + unpack(in, 'ci16', 1e3)", "4 bytes.*earlier one takes 2"),
        ("unpack(in, 'cu8', 1e3) + unpack(in, 'ci8', 2e3)", "earlier unpack has the rate 1000"),
        ("unpack(in, 'cu8', 1e3) | unpack('cu8', 1e3)", r"write unpack\(in"),
        ("unpack(in, 'cu8', 1e3) | pack('ri16')", "pack it as 'ci16_le'"),
        ("unpack(in, 'ru8', 1e3) | pack('cf32')", "pack it as 'rf32_le'.*iq"),
        ("unpack(in, 'ru8', 1e3, 3) | iq", "channels in pairs, but this signal has 3"),
        ("unpack(in, 'cu8', 1e3) | iq", "complex already"),
        ("unpack(in, 'ru8', 1e3) | decimate(3)", "333.33.*resample.*pack"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(graph, words):
    with pytest.raises(ElementError, match=rf"(?s){words}.*\^"):
        run(graph, None, [bytes(12)])


@pytest.mark.parametrize("graph", ["lowpass(in, 5)", "frames(in, 4)", "pack(in, 'ru8')"])
def test_signal_operators_refuse_video(graph):
    with pytest.raises(ElementError, match="a signal, from audio or from unpacked bytes"):
        run(graph, video_caps("GRAY8", 4, 4), [bytes(16)])


def test_unpack_takes_the_bytes_whatever_their_caps_say():
    data = Format("ri16_be").random(8)
    out = run("unpack(in, 'ri16_be', 8000)", audio_caps("F32LE"), [data]).out
    assert out.fields["rate"] == 8000
    np.testing.assert_array_equal(out.array().ravel(), Format("ri16_be").read(data))
