# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the real element in this process, with NumPy arrays in and out.

    result = run("1 - in", video_caps("GRAY8", 8, 4), [frame_bytes], batch_size=2)
    result.out.caps, result.out.buffers[0].pts, result.out.array(), result.reports, result.stats

    blurred = run_images("gaussian(in, 1)", random_images(2, 31, 45, 3))    # float in, float out
    filtered = run_signal("in | lowpass(1e3)", samples, rate=48000, chunk=1001).array()

MSDAG_BUILD_DIR names the build folder (default build/), and MSDAG_TEST_BACKEND the back end.
This process loads the test plugin, which obeys the switches in docs/testing.md.
"""

import ctypes
import os
import re
import threading
from ctypes import c_int, c_size_t
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from frames import pack_frame, unpack_frame, video_caps
from rig import ROOT, call, library, take_json

PIPELINES = ROOT / "pipelines"
BACKEND = os.environ.get("MSDAG_TEST_BACKEND", "cpu")
TIMEOUT = 120 * int(os.environ.get("CK_TIMEOUT_MULTIPLIER", "1"))
SECOND = 10**9
DISCONT, GAP = 1 << 6, 1 << 11  # GstBufferFlags
INTERLACED, TFF = 1 << 20, 1 << 21  # GstVideoBufferFlags

needs_gpu = pytest.mark.skipif(BACKEND != "cuda", reason="needs MSDAG_TEST_BACKEND=cuda")


def usually(values, usual):
    """Parameters of which all but the `usual` ones are for thorough runs."""
    return [
        pytest.param(
            *(value if isinstance(value, tuple) else [value]),
            marks=[] if value in usual else pytest.mark.thorough,
        )
        for value in values
    ]


class ElementError(Exception):
    """The element posted an error, or refused its input. `result` has what came out before."""

    def __init__(self, text, result):
        super().__init__(text)
        self.result = result


@dataclass
class Buffer:
    """A buffer going in or coming out. Times are nanoseconds; strides add a GstVideoMeta."""

    data: object
    pts: int | None = None
    duration: int | None = None
    strides: tuple = ()
    offsets: tuple = ()
    flags: int = 0
    caps: dict = field(default_factory=dict)  # coming out: the fields of the caps in force


class Set:
    """Among the buffers: changes properties, as in Set(params="level=2")."""

    def __init__(self, **properties):
        self.properties = properties


class NewCaps(NamedTuple):
    """Among the buffers: a caps event."""

    caps: str


class NewStream(NamedTuple):
    """Among the buffers: EOS, and once that is out, a new stream."""

    caps: str | None = None


class Orientation(NamedTuple):
    """Among the buffers: an image-orientation tag, such as "rotate-90"."""

    tag: str


class Flush:
    """Among the buffers: a flush and a new segment."""


@dataclass
class Output:
    """What left one pad. `caps` is the last caps as text, and `fields` the same as a dict."""

    caps: str | None = None
    fields: dict = field(default_factory=dict)
    buffers: list = field(default_factory=list)

    @property
    def data(self):
        return b"".join(buffer.data for buffer in self.buffers)

    def array(self, dtype=np.uint8):
        """Everything, unscaled, in the shape that the caps give it.

        Tensors: (buffers, *dimensions outermost first). Interleaved audio: (samples, channels).
        Video without subsampling: (frames, y, x, components). Bytes: a flat array of `dtype`.
        """
        media = (self.caps or "").split(",")[0]
        if media == "other/tensors":
            shape = [int(n) for n in reversed(str(self.fields["dimensions"]).split(":"))]
            return np.frombuffer(self.data, self.fields["types"]).reshape(-1, *shape)
        if media == "audio/x-raw":
            kind, bits = re.match(r"([SUF])(\d+)", self.fields["format"]).groups()
            sample = f"<{kind.lower().replace('s', 'i')}{int(bits) // 8}"
            return np.frombuffer(self.data, sample).reshape(-1, self.fields["channels"])
        if media == "video/x-raw":
            return np.array([np.dstack(unpack_frame(b.caps["text"], b.data)) for b in self.buffers])
        return np.frombuffer(self.data, dtype)


@dataclass
class Result:
    """`outputs` are by name, with "out" for the src pad. Reports and stats are dicts of fields."""

    outputs: dict
    reports: list
    warnings: list
    stats: dict

    @property
    def out(self):
        return self.outputs["out"]


def _set(rig, properties):
    for key, value in properties.items():
        name = key.replace("_", "-")
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if not call("set", rig, name, text):
            raise ValueError(f"cannot set {name}={text}")
    return True


def _push(rig, buffer):
    data = buffer.data.tobytes() if isinstance(buffer.data, np.ndarray) else bytes(buffer.data)
    times = [-1 if time is None else time for time in (buffer.pts, buffer.duration)]
    layout = (c_int * 4)(*buffer.strides), (c_size_t * 4)(*buffer.offsets)
    return call("push", rig, data, len(data), *times, buffer.flags, len(buffer.strides), *layout)


def _step(rig, step):
    if isinstance(step, Set):
        return _set(rig, step.properties)
    if isinstance(step, NewCaps):
        return call("set_caps", rig, step.caps)
    if isinstance(step, NewStream):
        return call("end_stream", rig) and call("start_stream", rig, step.caps)
    if isinstance(step, Orientation):
        return call("set_orientation", rig, step.tag)
    if isinstance(step, Flush):
        call("flush", rig)
        return True
    return _push(rig, step)


def _stamp(caps, steps):
    """Wraps bare data as Buffers, with a frame's times where the caps have a frame rate."""
    rate = re.search(r"framerate=(?:\(fraction\))?([1-9]\d*/\d+)", caps or "")
    count = 0
    for step in steps:
        if isinstance(step, Set | NewCaps | NewStream | Orientation | Flush):
            count = 0 if isinstance(step, NewStream) else count
            yield step
            continue
        if isinstance(step, Buffer):
            yield step
        elif rate:
            start, end = (n * SECOND // Fraction(rate[1]) for n in (count, count + 1))
            yield Buffer(step, start, end - start)
        else:
            yield Buffer(step)
        count += 1


def _collect(rig, names, completed):
    described = take_json(call("describe", rig))
    result = Result({name: Output() for name in names}, [], [], described["stats"])
    problems = {"error": [], "flow": [], "warning": result.warnings}
    for entry in described["log"]:
        kind = entry.pop("@")
        output = result.outputs.get(
            entry.get("pad", "").removeprefix("src").removeprefix("_") or "out"
        )
        if kind == "caps":
            output.caps, output.fields = entry["text"], entry
        elif kind == "buffer":
            data = ctypes.string_at(call("get_data", rig, entry["index"]), entry["size"])
            times = [None if entry[key] < 0 else entry[key] for key in ("pts", "duration")]
            output.buffers.append(Buffer(data, *times, flags=entry["flags"], caps=output.fields))
        elif kind == "msdag-report":
            result.reports.append(entry)
        elif kind in problems:
            problems[kind].append(entry["text"])
    if problems["error"]:
        raise ElementError("\n".join(problems["error"]), result)
    if not completed:
        raise ElementError(f"input refused with no error posted {problems['flow']}", result)
    return result


def _feed(rig, caps, steps):
    return (
        call("start_stream", rig, caps)
        and all(_step(rig, step) for step in _stamp(caps, steps))
        and call("end_stream", rig)
    )


def _drive(factory, properties, caps, steps, outputs, inputs):
    rig = call("new", factory)
    if not rig:
        raise RuntimeError(f"no element {factory}: {library().problem}")
    threads = []
    try:
        _set(rig, properties)
        for name, taken in outputs.items():
            if not call("add_output", rig, "src" if name == "out" else f"src_{name}", taken):
                raise ValueError(f"cannot link output {name} to {taken}")
        feeders = [call("add_input", rig, f"sink_{name}") for name in inputs]
        plays = call("play", rig)
        for feeder, given in zip(feeders, inputs.values(), strict=True):
            threads.append(threading.Thread(target=_feed, args=(feeder, *given), daemon=True))
            threads[-1].start()
        return _collect(rig, outputs, plays and _feed(rig, caps, steps))
    finally:
        call("stop", rig)
        for thread in threads:
            thread.join()
        call("free", rig)


def run_element(factory, properties, caps, buffers, outputs, timeout=TIMEOUT, inputs=None):
    """run() for any element. It works on a thread of its own, which a hang leaves behind."""
    outcome = []

    def work():
        try:
            outcome.append(_drive(factory, properties, caps, buffers, outputs, inputs or {}))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(timeout)
    if not outcome:
        raise TimeoutError(f"{factory} did not finish in {timeout} s: {properties}")
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def run(
    graph, caps, buffers, out_caps=None, outputs=(), inputs=None, timeout=TIMEOUT, **properties
):
    """Runs a graph (text, or a Path) to EOS and returns a Result, or raises ElementError.

    `caps` is text, or None for bytes as from filesrc. `buffers` holds bytes, arrays, Buffer, Set,
    NewCaps, NewStream, Orientation and Flush. `out_caps` is what downstream takes. `outputs` names
    more pads to request: a list, or a dict of what each takes. `inputs` gives the name of each
    further input its (caps, buffers), which a thread of its own sends. In `properties`, _ stands
    for -.
    """
    source = {"location": graph} if isinstance(graph, Path) else {"dag": graph}
    more = outputs if isinstance(outputs, dict) else dict.fromkeys(outputs)
    properties = {"backend": BACKEND, **source, **properties}
    return run_element(
        "msdagbin", properties, caps, buffers, {"out": out_caps, **more}, timeout, inputs
    )


def audio_caps(format="F32LE", rate=48000, channels=1, layout="interleaved"):
    mask = ",channel-mask=(bitmask)0" if channels > 2 else ""
    return f"audio/x-raw,format={format},rate={rate},channels={channels},layout={layout}{mask}"


def random_images(frames, height, width, channels=1, seed=0):
    """Float64 (frames, y, x, c) on 8-bit levels, so that run_images() sends them exactly."""
    return np.random.default_rng(seed).integers(0, 256, (frames, height, width, channels)) / 255


def image_input(images):
    """Caps and buffers for floats (frames, y, x, c) in 0..1: 8-bit if that is exact, else 16."""
    _, height, width, channels = images.shape
    if np.allclose(images * 255, np.rint(images * 255), rtol=0, atol=1e-4):
        format, top = {1: "GRAY8", 3: "RGB", 4: "RGBA"}[channels], 255
    else:
        format, top = "GRAY16_LE" if channels == 1 else "RGBA64_LE", 65535
        if channels == 3:
            images = np.concatenate([images, np.ones_like(images[..., :1])], axis=-1)
    caps = video_caps(format, width, height)
    return caps, [pack_frame(caps, np.moveaxis(np.rint(i * top), -1, 0)) for i in images]


def run_images(graph, images, inputs=None, **options):
    """Appends `| tensor` to the graph's last statement, and returns float32 (items, ...).

    `inputs` gives the name of each further input its images.
    """
    further = {name: image_input(given) for name, given in (inputs or {}).items()}
    graph = f"{graph.rstrip()}\n| tensor"
    return run(graph, *image_input(images), inputs=further, **options).out.array()


def chunks(data, size):
    """`data` cut along its first axis into pieces of `size`, or whole for None."""
    return [data] if size is None else [data[i : i + size] for i in range(0, len(data), size)]


def run_signal(graph, samples, rate=48000, chunk=None, **options):
    """Runs (samples,) or (samples, channels) in buffers of `chunk` samples; returns the Output.

    Real samples go in as F32LE audio. Complex ones go in as cf32 bytes with no caps, for a graph
    that begins with unpack(in, 'cf32', rate). Read packed output with .array(np.complex64).
    """
    samples = np.asarray(samples)
    if np.iscomplexobj(samples):
        return run(graph, None, chunks(samples.astype("<c8"), chunk), **options).out
    caps = audio_caps("F32LE", rate, samples.shape[1] if samples.ndim > 1 else 1)
    return run(graph, caps, chunks(samples.astype("<f4"), chunk), **options).out


def assert_close(actual, expected, tolerance=1e-5):
    """The same shape, and no element off by more than `tolerance` of the largest expected."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape, f"shape {actual.shape}, expected {expected.shape}"
    assert expected.size, "nothing to compare"
    wide = np.result_type(actual, expected, np.float64)
    largest = np.abs(expected[np.isfinite(expected)].astype(wide)).max(initial=0)
    np.testing.assert_allclose(actual.astype(wide), expected, rtol=0, atol=tolerance * largest)
