# SPDX-License-Identifier: LGPL-2.1-or-later
"""One msdagbin in a pipeline, with a feeder before each input and an appsink after each output."""

import contextlib
import functools
import sys
import warnings
from collections import deque
from collections.abc import Iterator, Mapping
from ctypes import byref, c_uint64, c_void_p
from itertools import takewhile
from traceback import walk_stack
from typing import Any

from . import _gst
from ._feeder import MARK, Feeder
from ._gst import call, owning
from ._outputs import Reader, read_report
from ._results import Array, Error, GraphWarning, Report

# No wait for a result is longer, so that Ctrl-C and errors are noticed.
_PATIENCE = _gst.SECOND // 20
_OUTPUT_CAPS = (
    "video/x-raw; audio/x-raw,format={F32LE,F64LE},layout=interleaved; other/tensors; "
    "application/octet-stream"
)
_REMEDIES = {
    "msdagbin": "Install msdagbin, or set GST_PLUGIN_PATH to the folder that has libgstmsdag.so.",
    "appsink": "Install gstreamer1.0-plugins-base.",
}


class Element:
    def __init__(self) -> None:
        if _gst.is_forked():
            raise Error(
                "This process was forked from one that had used msdag, so it cannot use it. "
                "Start workers with multiprocessing.get_context('spawn'), or use threads."
            )
        self.feeders: dict[str, Feeder] = {}
        self.outputs: list[str] = []
        self._sinks: dict[str, int] = {}
        self._readers: dict[str, Reader] = {}
        # A list for each mark that has come, and one for the reports since.
        self._reports: deque[list[dict[str, Any]]] = deque([[]])
        self._warnings: list[str] = []
        self._pipeline = call("gst_object_ref_sink", call("gst_pipeline_new", None))
        self._bus = call("gst_element_get_bus", self._pipeline)

    def start(self, properties: Mapping[str, str]) -> None:
        self._element = self._add("msdagbin")
        for name, text in properties.items():
            _gst.set_property(self._element, name, text)
        self._set_state(_gst.STATE_PAUSED)
        ports = self.get("ports")
        self.outputs = ports["outputs"]
        for name in dict.fromkeys(["out", *self.outputs]):
            sink = self._sinks[name] = self._add("appsink")
            for switch in ("sync", "async", "wait-on-eos", "enable-last-sample"):
                _gst.set_property(sink, switch, "false")
            if name != "out":
                # Only src posts reports, so only its marks belong on the bus.
                call("gst_element_set_bus", sink, None)
            if name in self.outputs:
                _gst.set_property(sink, "caps", _OUTPUT_CAPS)
            pad = "src" if name == "out" else f"src_{name}"
            call("gst_element_link_pads", self._element, pad, sink, "sink")
        self.feeders = {name: Feeder(self._element, name) for name in ports["inputs"]}
        self._set_state(_gst.STATE_PLAYING)

    def close(self) -> None:
        if _gst.is_forked():
            return
        call("gst_element_set_state", self._pipeline, _gst.STATE_NULL)
        call("gst_object_unref", self._bus)
        call("gst_object_unref", self._pipeline)
        for feeder in self.feeders.values():
            feeder.close()

    def get(self, name: str) -> Any:
        return _gst.get_property(self._element, name)

    def set_params(self, text: str) -> None:
        """The element only warns of a wrong param while it plays, but here that is an error."""
        self.read_bus()
        _gst.set_property(self._element, "params", text)
        self.read_bus()
        for warning in self._warnings:
            if warning.endswith("No param has changed."):
                self._warnings.remove(warning)
                raise Error(warning)

    def take(self, keeps_channel: bool, at_end: bool) -> tuple[dict[str, Array], list[Report]]:
        """The outputs and the reports up to the next mark, or up to the end."""
        outputs = {}
        for name, sink in self._sinks.items():
            with contextlib.ExitStack() as held:
                buffers = [call("gst_sample_get_buffer", s) for s in self._pull(sink, held)]
                if name in self.outputs:
                    data = [held.enter_context(_gst.mapping(b, _gst.MAP_READ)) for b in buffers]
                    outputs[name] = self._get_reader(name, keeps_channel).read(data)
        self.read_bus()
        while not at_end and len(self._reports) < 2:
            self.read_bus(_PATIENCE)
        reports = [
            read_report(fields, self._ports["report-axes"].get(fields["name"]), keeps_channel)
            for fields in self._reports.popleft()
        ]
        return outputs, reports

    def read_bus(self, timeout: int = 0) -> None:
        """Raises the element's error if it has posted one. It waits for the first message only."""
        while message := call("gst_bus_timed_pop", self._bus, timeout):
            with owning(message):
                self._note(message)
            timeout = 0

    def warn(self) -> None:
        """Passes the element's warnings on, as those of the line that called the package."""
        while self._warnings:
            callers = walk_stack(sys._getframe())
            inside = (frame.f_globals.get("__package__") == __package__ for frame, _ in callers)
            level = sum(takewhile(bool, inside)) + 1
            warnings.warn(self._warnings.pop(0), GraphWarning, stacklevel=level)

    @functools.cached_property
    def _ports(self) -> dict[str, Any]:
        """For use once the graph is compiled, when it has the axes."""
        self.read_bus()
        return dict(self.get("ports"))

    def _get_reader(self, output: str, keeps_channel: bool) -> Reader:
        if output not in self._readers:
            axes = self._ports["output-axes"][output]
            pad = call("gst_element_get_static_pad", self._sinks[output], "sink")
            with owning(call("gst_pad_get_current_caps", pad)) as caps:
                call("gst_object_unref", pad)
                fields = call("gst_caps_get_structure", caps, 0)
                media = call("gst_structure_get_name", fields).decode()
                reader = Reader(media, _gst.read_structure(fields), axes, keeps_channel)
            self._readers[output] = reader
        return self._readers[output]

    def _pull(self, sink: int, held: contextlib.ExitStack) -> Iterator[int]:
        """Each sample up to the next mark or the end. `held` owns them."""
        found = c_void_p()
        while True:
            call(
                "g_signal_emit_by_name", sink, "try-pull-object", c_uint64(_PATIENCE), byref(found)
            )
            if not found.value:
                self.read_bus()
                if _gst.get_property(sink, "eos"):
                    return
            elif _gst.get_type_name(held.enter_context(owning(found.value))) == "GstSample":
                yield found.value
            elif call("gst_event_has_name", found, MARK):
                return

    def _note(self, message: int) -> None:
        header = _gst.Message.from_address(message)
        if header.type == _gst.MESSAGE_ERROR:
            raise Error(_gst.read_problem(message, "error"))
        if header.type == _gst.MESSAGE_WARNING:
            self._warnings.append(_gst.read_problem(message, "warning"))
        if header.type == _gst.MESSAGE_ELEMENT:
            fields = call("gst_message_get_structure", message)
            name = call("gst_structure_get_name", fields).decode()
            if name == "msdag-report":
                self._reports[-1].append(_gst.read_structure(fields))
            elif name == MARK:
                self._reports.append([])

    def _add(self, factory: str) -> int:
        element: int = call("gst_element_factory_make", factory, None)
        if not element:
            raise Error(f"GStreamer has no element '{factory}'. {_REMEDIES[factory]}")
        call("gst_bin_add", self._pipeline, element)
        return element

    def _set_state(self, state: int) -> None:
        succeeded = call("gst_element_set_state", self._pipeline, state)
        self.read_bus()
        if not succeeded:
            raise Error("The element did not start, and gave no reason.")
