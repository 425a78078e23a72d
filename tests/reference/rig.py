# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls the functions of rig.h, with the test plugin loaded."""

import ctypes
import functools
import json
import os
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("MSDAG_BUILD_DIR", ROOT / "build")).resolve()
TEST_PLUGIN = BUILD_DIR / "tests/plugin/libgstmsdag.so"


@functools.cache
def library():
    """Its `problem` says why the plugin did not load, if it did not."""
    loaded = ctypes.CDLL(str(BUILD_DIR / "tests/reference/librig.so"))
    rig, text = c_void_p, c_void_p
    layout = [c_uint, POINTER(c_int), POINTER(c_size_t)]
    for name, returns, takes in [
        ("load", c_char_p, [c_char_p]),
        ("free_text", None, [text]),
        ("video_layout", text, [c_char_p]),
        ("convert_frame", c_int, [c_char_p, c_void_p, c_void_p, c_int]),
        ("new", rig, [c_char_p]),
        ("stop", None, [rig]),
        ("free", None, [rig]),
        ("set", c_int, [rig, c_char_p, c_char_p]),
        ("add_output", c_int, [rig, c_char_p, c_char_p]),
        ("add_input", rig, [rig, c_char_p]),
        ("play", c_int, [rig]),
        ("start_stream", c_int, [rig, c_char_p]),
        ("set_caps", c_int, [rig, c_char_p]),
        ("flush", None, [rig]),
        ("set_orientation", c_int, [rig, c_char_p]),
        ("push", c_int, [rig, c_char_p, c_size_t, c_int64, c_int64, c_uint, *layout]),
        ("end_stream", c_int, [rig]),
        ("describe", text, [rig]),
        ("get_data", c_void_p, [rig, c_uint]),
    ]:
        function = getattr(loaded, f"rig_{name}")
        function.restype, function.argtypes = returns, takes
    loaded.problem = loaded.rig_load(bytes(TEST_PLUGIN))
    return loaded


def call(name, *arguments):
    encoded = [a.encode() if isinstance(a, str) else a for a in arguments]
    return getattr(library(), f"rig_{name}")(*encoded)


def take_json(pointer):
    value = json.loads(ctypes.string_at(pointer))
    call("free_text", pointer)
    return value
