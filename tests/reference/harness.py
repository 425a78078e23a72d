# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the real element in this process, with NumPy arrays in and out.

    result = run("1 - in", video_caps("GRAY8", 8, 4), [frame_bytes], batch_size=2)
    result.out.caps, result.out.buffers[0].pts, result.out.array(), result.reports, result.stats

    blurred = run_images("gaussian(in, 1)", random_images(2, 31, 45, 3))    # float in, float out
    filtered = run_signal("in | lowpass(1e3)", samples, rate=48000, chunk=1001).array()

MSDAG_BUILD_DIR names the build folder (default build/), and MSDAG_TEST_BACKEND the back end.
"""

import ctypes
import functools
import json
import os
import re
import subprocess
import threading
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PIPELINES = ROOT / "pipelines"
BUILD_DIR = Path(os.environ.get("MSDAG_BUILD_DIR", ROOT / "build")).resolve()
MSDAG = BUILD_DIR / "lib/cli/msdag"
BACKEND = os.environ.get("MSDAG_TEST_BACKEND", "cpu")
TIMEOUT = 120 * int(os.environ.get("CK_TIMEOUT_MULTIPLIER", "1"))
SECOND = 10**9

needs_gpu = pytest.mark.skipif(BACKEND != "cuda", reason="needs MSDAG_TEST_BACKEND=cuda")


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

    def __init__(self, properties=None, **more):
        self.properties = {**(properties or {}), **more}


class NewCaps(NamedTuple):
    """Among the buffers: a caps event."""

    caps: str


class NewStream(NamedTuple):
    """Among the buffers: EOS, and once that is out, a new stream."""

    caps: str | None = None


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


@functools.cache
def _library():
    library = ctypes.CDLL(str(BUILD_DIR / "tests/reference/librig.so"))
    rig, text = c_void_p, c_void_p
    buffer = [c_char_p, c_size_t, c_int64, c_int64, c_uint, POINTER(c_int), POINTER(c_size_t)]
    for name, returns, takes in [
        ("load", c_char_p, [c_char_p]),
        ("free_text", None, [text]),
        ("video_layout", text, [c_char_p]),
        ("new", rig, [c_char_p]),
        ("free", None, [rig]),
        ("set", c_int, [rig, c_char_p, c_char_p]),
        ("add_output", c_int, [rig, c_char_p, c_char_p]),
        ("play", c_int, [rig]),
        ("start_stream", c_int, [rig, c_char_p]),
        ("set_caps", c_int, [rig, c_char_p]),
        ("flush", None, [rig]),
        ("push", c_int, [rig, *buffer]),
        ("end_stream", c_int, [rig]),
        ("describe", text, [rig]),
        ("get_data", c_void_p, [rig, c_uint]),
    ]:
        function = getattr(library, f"rig_{name}")
        function.restype, function.argtypes = returns, takes
    library.problem = library.rig_load(bytes(BUILD_DIR / "plugin/libgstmsdag.so"))
    return library


def _call(name, *arguments):
    encoded = [a.encode() if isinstance(a, str) else a for a in arguments]
    return getattr(_library(), f"rig_{name}")(*encoded)


def _take_json(pointer):
    value = json.loads(ctypes.string_at(pointer))
    _call("free_text", pointer)
    return value


def _set(rig, properties):
    for key, value in properties.items():
        name = key if "::" in key else key.replace("_", "-")
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if not _call("set", rig, name, text):
            raise ValueError(f"cannot set {name}={text}")
    return True


def _push(rig, buffer):
    data = buffer.data.tobytes() if isinstance(buffer.data, np.ndarray) else bytes(buffer.data)
    times = [-1 if time is None else time for time in (buffer.pts, buffer.duration)]
    layout = (c_int * 4)(*buffer.strides), (c_size_t * 4)(*buffer.offsets)
    return _call("push", rig, data, len(data), *times, len(buffer.strides), *layout)


def _step(rig, step):
    if isinstance(step, Set):
        return _set(rig, step.properties)
    if isinstance(step, NewCaps):
        return _call("set_caps", rig, step.caps)
    if isinstance(step, NewStream):
        return _call("end_stream", rig) and _call("start_stream", rig, step.caps)
    if isinstance(step, Flush):
        _call("flush", rig)
        return True
    return _push(rig, step)


def _stamp(caps, steps):
    """Wraps bare data as Buffers, with a frame's times where the caps have a frame rate."""
    rate = re.search(r"framerate=(?:\(fraction\))?([1-9]\d*/\d+)", caps or "")
    count = 0
    for step in steps:
        if isinstance(step, Set | NewCaps | NewStream | Flush):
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
    described = _take_json(_call("describe", rig))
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
            data = ctypes.string_at(_call("get_data", rig, entry["index"]), entry["size"])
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


def _drive(factory, properties, caps, steps, outputs):
    rig = _call("new", factory)
    if not rig:
        raise RuntimeError(f"no element {factory}: {_library().problem}")
    try:
        _set(rig, properties)
        for name, taken in outputs.items():
            if not _call("add_output", rig, "src" if name == "out" else f"src_{name}", taken):
                raise ValueError(f"cannot link output {name} to {taken}")
        completed = (
            _call("play", rig)
            and _call("start_stream", rig, caps)
            and all(_step(rig, step) for step in _stamp(caps, steps))
            and _call("end_stream", rig)
        )
        return _collect(rig, outputs, completed)
    finally:
        _call("free", rig)


def run_element(factory, properties, caps, buffers, outputs, timeout=TIMEOUT):
    """run() for any element. It works on a thread of its own, which a hang leaves behind."""
    outcome = []

    def work():
        try:
            outcome.append(_drive(factory, properties, caps, buffers, outputs))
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


def run(graph, caps, buffers, out_caps=None, outputs=(), timeout=TIMEOUT, **properties):
    """Runs a graph (text, or a Path) to EOS and returns a Result, or raises ElementError.

    `caps` is text, or None for bytes as from filesrc. `buffers` holds bytes, arrays, Buffer, Set,
    NewCaps, NewStream and Flush. `out_caps` is what downstream takes. `outputs` names more pads to
    request: a list, or a dict of what each takes. In `properties`, _ stands for -.
    """
    source = {"location": graph} if isinstance(graph, Path) else {"dag": graph}
    more = outputs if isinstance(outputs, dict) else dict.fromkeys(outputs)
    properties = {"backend": BACKEND, **source, **properties}
    return run_element("msdagbin", properties, caps, buffers, {"out": out_caps, **more}, timeout)


def video_caps(format, width, height, framerate="30/1", **fields):
    """Caps text. A lower-case format such as "rggb" is Bayer."""
    media = "video/x-bayer" if format.islower() else "video/x-raw"
    more = "".join(f",{key.replace('_', '-')}=(string){value}" for key, value in fields.items())
    more = more.replace("ratio=(string)", "ratio=")
    return f"{media},format={format},width={width},height={height},framerate={framerate}{more}"


def audio_caps(format="F32LE", rate=48000, channels=1, layout="interleaved"):
    mask = ",channel-mask=(bitmask)0" if channels > 2 else ""
    return f"audio/x-raw,format={format},rate={rate},channels={channels},layout={layout}{mask}"


class Component(NamedTuple):
    """Where R, G, B, A or Y, U, V lies: `offset` and `step` are bytes along a row of `plane`."""

    plane: int
    offset: int
    step: int
    width: int
    height: int
    depth: int
    shift: int


class Layout(NamedTuple):
    size: int
    offsets: tuple
    strides: tuple
    components: list


def video_layout(caps):
    """GstVideoInfo's default layout for raw video caps."""
    pointer = _call("video_layout", caps)
    if not pointer:
        raise ValueError(f"not video caps: {caps}")
    info = _take_json(pointer)
    offsets, strides = zip(*info["planes"], strict=True)
    components = [Component(*c) for c in info["components"]]
    if "P010" in caps:
        # GStreamer 1.22 describes V as starting at byte 1, though it packs it at byte 2.
        components[2] = components[2]._replace(offset=2)
    return Layout(info["size"], offsets, strides, components)


def component_views(layout, data):
    """Each component of a frame as a 2-D view of `data`, as stored (P010 is still shifted)."""
    return [
        np.ndarray(
            (c.height, c.width),
            "<u2" if c.depth > 8 else "u1",
            data,
            layout.offsets[c.plane] + c.offset,
            (layout.strides[c.plane], c.step),
        )
        for c in layout.components
    ]


def pack_frame(caps, components, fill=0):
    """A frame's bytes from 2-D integer arrays in the order R, G, B, A or Y, U, V."""
    layout = video_layout(caps)
    data = bytearray([fill]) * layout.size
    views = component_views(layout, data)
    for view, component, values in zip(views, layout.components, components, strict=True):
        view[:] = np.asarray(values, np.int64) << component.shift
    return bytes(data)


def unpack_frame(caps, data):
    """The inverse of pack_frame()."""
    layout = video_layout(caps)
    assert len(data) == layout.size, f"{len(data)} bytes, but {caps} has {layout.size}"
    views = component_views(layout, data)
    return [view >> c.shift for view, c in zip(views, layout.components, strict=True)]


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


def run_images(graph, images, **options):
    """Appends `| tensor` to the graph's last statement, and returns float32 (items, ...)."""
    return run(f"{graph.rstrip()}\n| tensor", *image_input(images), **options).out.array()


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


def shell(command, cwd=None, timeout=TIMEOUT):
    """Runs a command line with the built plugin and `msdag` in reach, and returns its output."""
    environment = {
        **os.environ,
        "GST_PLUGIN_PATH": str(BUILD_DIR / "plugin"),
        "PATH": f"{MSDAG.parent}:{os.environ['PATH']}",
    }
    done = subprocess.run(
        ["timeout", "-k", "5", str(timeout), "bash", "-e", "-o", "pipefail", "-c", command],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert done.returncode == 0, f"{command}\nexit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def launch_line(path):
    """The first gst-launch-1.0 command in a file's comments, with continued lines joined."""
    comments = [line[1:] for line in path.read_text().splitlines() if line.startswith("#")]
    lines = re.sub(r"\s*\\\n\s*", " ", "\n".join(comments)).splitlines()
    return next(line.strip() for line in lines if "gst-launch-1.0 " in line)


def launch(name, folder, replace=None):
    """Runs the launch line of pipelines/NAME in `folder`, such as tmp_path; returns its output.

    `replace` maps pieces of the line, which must be there, to stand-ins: a file for a camera, say.
    Automatic sinks that are left become fakesink. The line may name pipelines/FILE or just FILE.
    """
    line = launch_line(PIPELINES / name)
    for old, new in (replace or {}).items():
        assert old in line, f"{old!r} is not in: {line}"
        line = line.replace(old, str(new))
    line = re.sub(r"\bauto(video|audio)sink\b", "fakesink", line)
    line = re.sub(r"(?<=\s)msdagbin(?=\s)", f"msdagbin backend={BACKEND}", line)
    for target in [PIPELINES, *PIPELINES.glob("*.msdag"), *PIPELINES.glob("*.npy")]:
        if not (folder / target.name).exists():
            (folder / target.name).symlink_to(target)
    return shell(line, folder)
