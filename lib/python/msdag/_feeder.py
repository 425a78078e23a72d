# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sends buffers and events to one input of the element, from the caller's thread."""

from ctypes import byref, c_void_p

from . import _gst
from ._gst import call, owning
from ._inputs import Format
from ._results import Array

# An event that follows an array through the element. A sink that has it has all that the array
# completed. The sink also posts it on the bus, where it follows the array's reports.
MARK = "msdag-mark"


class Feeder:
    """The pad upstream of one input."""

    def __init__(self, element: int, name: str) -> None:
        self._pad = call("gst_object_ref_sink", call("gst_pad_new", name, _gst.PAD_SRC))
        self._allocator = c_void_p()
        if name == "in":
            sink = call("gst_element_get_static_pad", element, "sink")
        else:
            sink = call("gst_element_request_pad_simple", element, f"sink_{name}")
        call("gst_pad_set_active", self._pad, True)
        call("gst_pad_link", self._pad, sink)
        call("gst_object_unref", sink)

    def takes_bytes(self) -> bool:
        """Whether the graph unpacks this input."""
        with owning(call("gst_pad_peer_query_caps", self._pad, None)) as caps:
            return bool(call("gst_caps_is_any", caps))

    def start(self, text: str, is_timed: bool) -> None:
        self._send_event(call("gst_event_new_stream_start", f"msdag/{self._pad:x}"))
        segment = call("gst_segment_new")
        call("gst_segment_init", segment, _gst.FORMAT_TIME if is_timed else _gst.FORMAT_BYTES)
        with owning(call("gst_caps_from_string", text)) as caps:
            self._send_event(call("gst_event_new_caps", caps))
            self._send_event(call("gst_event_new_segment", segment))
            call("gst_segment_free", segment)
            with owning(call("gst_query_new_allocation", caps, False)) as query:
                call("gst_pad_peer_query", self._pad, query)
                if call("gst_query_get_n_allocation_params", query):
                    found = byref(self._allocator)
                    call("gst_query_parse_nth_allocation_param", query, 0, found, None)

    def send(self, rows: Array, format: Format, span: range | None) -> bool:
        """Copies `rows` straight into the element's pinned memory. `span` is in nanoseconds."""
        buffer = call("gst_buffer_new_allocate", self._allocator, len(rows) * format.stride, None)
        with _gst.mapping(buffer, _gst.MAP_WRITE) as data:
            used = data.view(format.dtype).reshape(len(rows), -1)[:, : rows.size // len(rows)]
            used.reshape(rows.shape)[...] = rows
        if span is not None:
            fields = _gst.Buffer.from_address(buffer)
            fields.pts, fields.duration = span.start, len(span)
        return bool(call("gst_pad_push", self._pad, buffer) == 0)

    def drain(self) -> None:
        """Makes the element choose its outputs' caps, which it may put off until a buffer comes."""
        with owning(call("gst_query_new_drain")) as query:
            call("gst_pad_peer_query", self._pad, query)

    def send_gap(self, span: range) -> None:
        self._send_event(call("gst_event_new_gap", span.start, len(span)))

    def send_mark(self) -> None:
        message = call("gst_message_new_element", None, call("gst_structure_new_empty", MARK))
        with owning(message):
            self._send_event(call("gst_event_new_sink_message", MARK, message))

    def send_end(self) -> None:
        self._send_event(call("gst_event_new_eos"))

    def close(self) -> None:
        call("gst_object_unref", self._pad)
        if self._allocator:
            call("gst_object_unref", self._allocator)

    def _send_event(self, event: int) -> None:
        call("gst_pad_push_event", self._pad, event)
