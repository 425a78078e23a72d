# SPDX-License-Identifier: LGPL-2.1-or-later
"""The part of GStreamer's C interface that the package uses.

With ctypes, pip has nothing to compile, NumPy can work in a buffer's own memory, and other threads
run during each call.
"""

import contextlib
import ctypes
import functools
import os
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

import numpy as np

from ._results import Array, Error

SECOND = 10**9
STATE_NULL, STATE_PAUSED, STATE_PLAYING = 1, 3, 4
FORMAT_BYTES, FORMAT_TIME = 2, 3
MESSAGE_ERROR, MESSAGE_WARNING, MESSAGE_ELEMENT = 1 << 1, 1 << 2, 1 << 15
MAP_READ, MAP_WRITE = 1, 2
PAD_SRC = 1

# The result, a colon, and the arguments.
_TYPES = {
    "p": c_void_p,
    "s": c_char_p,
    "i": c_int,
    "z": c_size_t,
    "t": c_uint64,
    "d": c_double,
    "v": None,
}
_PROTOTYPES = """
g_error_free v:p  g_type_name s:z  g_value_init p:pz  g_value_unset v:p
g_value_get_boolean i:p  g_value_get_boxed p:p  g_value_get_double d:p  g_value_get_int i:p
g_value_get_string s:p  g_value_get_uint64 t:p  g_object_class_find_property p:ps
g_object_get_property v:psp  g_object_set_property v:psp  g_param_value_validate i:pp
g_signal_emit_by_name v:ps  g_value_set_string v:ps
gst_bin_add i:pp  gst_buffer_map i:ppi  gst_buffer_unmap v:pp  gst_buffer_new_allocate p:pzp
gst_bus_timed_pop p:pt  gst_caps_from_string p:s  gst_caps_get_structure p:pi  gst_caps_is_any i:p
gst_element_factory_make p:ss  gst_element_get_bus p:p  gst_element_get_static_pad p:ps
gst_element_link_pads i:psps  gst_element_request_pad_simple p:ps  gst_element_set_bus v:pp
gst_element_set_state i:pi
gst_event_has_name i:ps  gst_event_new_caps p:p  gst_event_new_eos p:  gst_event_new_gap p:tt
gst_event_new_segment p:p  gst_event_new_sink_message p:sp  gst_event_new_stream_start p:s
gst_init v:pp  gst_message_get_structure p:p  gst_message_new_element p:pp
gst_message_parse_error v:ppp  gst_message_parse_warning v:ppp  gst_mini_object_unref v:p
gst_object_ref_sink p:p  gst_object_unref v:p  gst_pad_get_current_caps p:p  gst_pad_link i:pp
gst_pad_new p:si  gst_pad_peer_query i:pp  gst_pad_peer_query_caps p:pp  gst_pad_push i:pp
gst_pad_push_event i:pp  gst_pad_set_active i:pi  gst_pipeline_new p:s
gst_query_get_n_allocation_params i:p  gst_query_new_allocation p:pi  gst_query_new_drain p:
gst_query_parse_nth_allocation_param v:pipp  gst_sample_get_buffer p:p  gst_segment_free v:p
gst_segment_init v:pi  gst_segment_new p:  gst_structure_get_name s:p  gst_structure_get_value p:ps
gst_structure_n_fields i:p  gst_structure_new_empty p:s  gst_structure_nth_field_name s:pi
gst_value_array_get_size i:p  gst_value_array_get_value p:pi  gst_value_deserialize i:ps
"""


class MiniObject(ctypes.Structure):
    _fields_ = [
        ("type", c_size_t),
        ("counts_and_flags", c_int * 3),
        ("functions", c_void_p * 3),
        ("private_count", c_uint),
        ("private_data", c_void_p),
    ]


class Buffer(ctypes.Structure):
    _fields_ = [
        ("parent", MiniObject),
        ("pool", c_void_p),
        ("pts", c_uint64),
        ("dts", c_uint64),
        ("duration", c_uint64),
    ]


class Message(ctypes.Structure):
    _fields_ = [
        ("parent", MiniObject),
        ("type", c_int),
    ]


class _MapInfo(ctypes.Structure):
    _fields_ = [
        ("memory", c_void_p),
        ("flags", c_int),
        ("data", c_void_p),
        ("size", c_size_t),
        ("most", c_size_t),
        ("private", c_void_p * 8),
    ]


class _Value(ctypes.Structure):
    _fields_ = [("type", c_size_t), ("data", c_uint64 * 2)]


class _ParamSpec(ctypes.Structure):
    _fields_ = [("klass", c_void_p), ("name", c_char_p), ("flags", c_int), ("type", c_size_t)]


class _GError(ctypes.Structure):
    _fields_ = [("domain", c_uint), ("code", c_int), ("message", c_char_p)]


@functools.cache
def _load() -> tuple[ctypes.CDLL, int]:
    try:
        library = ctypes.CDLL("libgstreamer-1.0.so.0")
    except OSError as error:
        raise Error(f"msdag needs GStreamer 1.22 or later, and msdagbin: {error}") from None
    words = _PROTOTYPES.split()
    for name, prototype in zip(words[::2], words[1::2], strict=True):
        function = getattr(library, name)
        function.restype = _TYPES[prototype[0]]
        function.argtypes = [_TYPES[letter] for letter in prototype[2:]]
    library.gst_init(None, None)
    return library, os.getpid()


def is_forked() -> bool:
    """A forked process lacks the threads that its parent has started, and cannot use CUDA."""
    return _load()[1] != os.getpid()


def call(name: str, *arguments: object) -> Any:
    encoded = [os.fsencode(a) if isinstance(a, str) else a for a in arguments]
    return getattr(_load()[0], name)(*encoded)


@contextlib.contextmanager
def owning(mini_object: int) -> Iterator[int]:
    try:
        yield mini_object
    finally:
        call("gst_mini_object_unref", mini_object)


@contextlib.contextmanager
def mapping(buffer: int, flags: int) -> Iterator[Array]:
    """A buffer's bytes, which must not be used after the block."""
    info = _MapInfo()
    if not buffer or not call("gst_buffer_map", buffer, byref(info), flags):
        raise MemoryError("GStreamer has no memory for a buffer")
    try:
        yield np.frombuffer((ctypes.c_char * info.size).from_address(info.data or 0), np.uint8)
    finally:
        call("gst_buffer_unmap", buffer, byref(info))


def get_type_name(address: int) -> str:
    """Of a GValue or a mini object, which both start with their type."""
    return str(call("g_type_name", c_size_t.from_address(address).value).decode())


def read_value(value: int) -> Any:
    """A GValue as plain data, or None for a type that the package does not need."""
    match get_type_name(value):
        case "gdouble" | "gint" | "guint64" as name:
            return call(f"g_value_get_{name[1:]}", value)
        case "gboolean":
            return bool(call("g_value_get_boolean", value))
        case "gchararray":
            return (call("g_value_get_string", value) or b"").decode(errors="replace")
        case "GstStructure":
            return read_structure(call("g_value_get_boxed", value))
        case "GstValueArray":
            size = call("gst_value_array_get_size", value)
            return [read_value(call("gst_value_array_get_value", value, i)) for i in range(size)]
    return None


def read_structure(structure: int) -> dict[str, Any]:
    count = call("gst_structure_n_fields", structure)
    names = [call("gst_structure_nth_field_name", structure, i) for i in range(count)]
    return {n.decode(): read_value(call("gst_structure_get_value", structure, n)) for n in names}


def read_problem(message: int, kind: str) -> str:
    """The text of an "error" or a "warning"."""
    error = c_void_p()
    call(f"gst_message_parse_{kind}", message, byref(error), None)
    text = str(_GError.from_address(error.value or 0).message.decode(errors="replace"))
    call("g_error_free", error)
    return text


@contextlib.contextmanager
def _new_value(instance: int, name: str) -> Iterator[tuple[int, int]]:
    """The GParamSpec of a property, and an empty GValue of its type."""
    spec = call("g_object_class_find_property", c_void_p.from_address(instance), name)
    if not spec:
        raise TypeError(
            f"msdagbin has no property '{name}'; a param goes in params=, and a further input "
            f"in inputs= of run(), or in push()"
        )
    value = _Value()
    call("g_value_init", byref(value), _ParamSpec.from_address(spec).type)
    try:
        yield spec, ctypes.addressof(value)
    finally:
        call("g_value_unset", byref(value))


def get_property(instance: int, name: str) -> Any:
    with _new_value(instance, name) as (_, value):
        call("g_object_get_property", instance, name, value)
        return read_value(value)


def set_property(instance: int, name: str, text: str) -> None:
    writable = 2
    with _new_value(instance, name) as (spec, value):
        if "\0" in text or not _ParamSpec.from_address(spec).flags & writable:
            is_valid = False
        elif get_type_name(value) == "gchararray":
            call("g_value_set_string", value, text)
            is_valid = True
        else:
            is_valid = call("gst_value_deserialize", value, text)
        if not is_valid or call("g_param_value_validate", spec, value):
            raise ValueError(f"msdagbin's property '{name}' cannot be set to {text!r}")
        call("g_object_set_property", instance, name, value)
