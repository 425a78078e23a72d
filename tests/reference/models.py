# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes small ONNX models, with no package but NumPy.

    path = save_model(
        tmp_path / "half.onnx",
        [node("Mul", ["x", "k"], "y")],
        inputs={"x": ["N", 3, 8, 8]},
        outputs={"y": ["N", 3, 8, 8]},
        constants={"k": np.float32(0.5)},
    )

A length is a number, a name, or None. A shape is of float32, unless it is given as (dtype, shape).
The field numbers below are those of onnx.proto.
"""

import ctypes.util
import os
import struct
from pathlib import Path

import numpy as np
import pytest

INSTALLED = Path(__file__).resolve().parents[2] / "build-deps/onnxruntime/capi"
if INSTALLED.is_dir():
    os.environ.setdefault("ORT_DYLIB_PATH", str(INSTALLED))
HAS_ONNX = bool(os.environ.get("ORT_DYLIB_PATH") or ctypes.util.find_library("onnxruntime"))
NO_ONNX = "needs ONNX Runtime: run ./install-deps test, or set ORT_DYLIB_PATH"
needs_onnx = pytest.mark.skipif(not HAS_ONNX, reason=NO_ONNX)

TYPES = {"f4": 1, "u1": 2, "i1": 3, "u2": 4, "i2": 5, "i4": 6, "i8": 7, "b1": 9, "f2": 10, "f8": 11}


def type_number(dtype):
    return TYPES[np.dtype(dtype).str[1:]]


def _varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _field(number, *values):
    """The field once for each value: an integer, a float, text, or a message as bytes."""
    data = b""
    for value in values:
        if isinstance(value, int):
            data += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            data += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            body = value.encode() if isinstance(value, str) else value
            data += _varint(number << 3 | 2) + _varint(len(body)) + body
    return data


def _attribute(name, value):
    place, kind = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}[type(value)]
    values = value if isinstance(value, list) else [value]
    return _field(1, name) + _field(place, *values) + _field(20, kind)


def node(operator, inputs, output, **attributes):
    """An attribute is an integer, a float, text, or a list of integers."""
    settings = [_attribute(name, value) for name, value in attributes.items()]
    return _field(1, *inputs) + _field(2, output) + _field(4, operator) + _field(5, *settings)


def _constant(name, value):
    array = np.asarray(value)
    head = _field(1, *array.shape) + _field(2, type_number(array.dtype))
    return head + _field(8, name) + _field(9, array.tobytes())


def _port(name, shape):
    dtype, lengths = shape if isinstance(shape, tuple) else ("f4", shape)
    tensor = _field(1, type_number(dtype))
    if lengths is not None:
        axes = [b"" if n is None else _field(2 if isinstance(n, str) else 1, n) for n in lengths]
        tensor += _field(2, _field(1, *axes))
    return _field(1, name) + _field(2, _field(1, tensor))


def save_model(path, nodes, inputs, outputs, constants=None):
    """Writes a model of operator set 13, and returns `path`."""
    graph = _field(1, *nodes) + _field(2, "test")
    graph += _field(5, *(_constant(*pair) for pair in (constants or {}).items()))
    graph += _field(11, *(_port(*pair) for pair in inputs.items()))
    graph += _field(12, *(_port(*pair) for pair in outputs.items()))
    Path(path).write_bytes(_field(1, 7) + _field(7, graph) + _field(8, _field(2, 13)))
    return path


def save_tanh(path, shape):
    """The hyperbolic tangent of each element."""
    return save_model(path, [node("Tanh", ["x"], "y")], {"x": shape}, {"y": shape})
