#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Embeds msdagbin in Python: pushes NumPy frames, turns a param, and reads frames and reports."""

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

GRAPH = """
param level = 0.5, 0 .. 1
mask = in > level
report share = mean(mask)
out = mask
"""
PIPELINE = """
appsrc name=source format=time caps=video/x-raw,format=GRAY8,width=256,height=16,framerate=10/1
! msdagbin name=graph ! appsink name=sink sync=false
"""


def ramp(number: int) -> Gst.Buffer:
    """A frame whose rows run from black to white."""
    pixels = np.tile(np.arange(256, dtype=np.uint8), (16, 1))
    buffer = Gst.Buffer.new_wrapped(pixels.tobytes())
    buffer.duration = Gst.SECOND // 10
    buffer.pts = number * buffer.duration
    return buffer


def read_report(bus: Gst.Bus) -> float:
    """Waits for the next report."""
    while True:
        kinds = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
        message = bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, kinds)
        if message.type == Gst.MessageType.ERROR:
            raise SystemExit(message.parse_error()[0].message)
        if message.has_name("msdag-report"):
            return float(message.get_structure().get_value("value"))


def run(pipeline: Gst.Pipeline) -> None:
    """One frame at a time, so that it is plain which level each frame sees.

    A program that wants speed keeps pushing, and takes what comes out in appsink's callback.
    """
    source, graph, sink = (pipeline.get_by_name(name) for name in ("source", "graph", "sink"))
    for number, level in enumerate([0.25, 0.5, 0.75]):
        graph.set_property("params", f"level={level}")
        source.emit("push-buffer", ramp(number))
        share = read_report(pipeline.get_bus())
        buffer = sink.emit("pull-sample").get_buffer()
        mask = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
        print(f"level {level:.2f}: {np.count_nonzero(mask)} white pixels, reported as {share:.2f}")


def main() -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("graph").set_property("dag", GRAPH)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        run(pipeline)
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
