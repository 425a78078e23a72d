# SPDX-License-Identifier: LGPL-2.1-or-later
"""How an array becomes a picture, a signal or raw bytes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._results import Array

_VIDEO_FORMATS = {1: "GRAY8", 3: "RGB", 4: "RGBA"}
_PICTURE_TYPES = ["uint8", "int8", "uint16", "int16", "float32", "float64"]
_SIGNAL_TYPES = [*_PICTURE_TYPES, "uint32", "int32", "complex64", "complex128"]
_MOST_USUAL_CHANNELS = 64


@dataclass(frozen=True)
class Format:
    """What all the arrays of one input have in common."""

    caps: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    """Of a picture, or of one sample."""
    stride: int
    """The bytes from one row or sample to the next."""


BYTES = Format("application/octet-stream", np.dtype(np.uint8), (), 1)


def to_array(given: ArrayLike, as_bytes: bool, as_picture: bool) -> Array:
    if isinstance(given, bytes | bytearray) and not as_bytes:
        raise TypeError(
            "bytes do not say what type their numbers are; call unpack in the graph, or make an "
            "array with numpy.frombuffer()"
        )
    array = np.asarray(memoryview(given) if isinstance(given, bytes) else given)
    if as_bytes:
        if isinstance(given, list | tuple) or array.dtype.kind not in "uifc":
            raise TypeError("a graph that calls unpack takes bytes, or a NumPy array of numbers")
        return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    if array.dtype == bool:
        return np.where(array, np.uint8(255), np.uint8(0)) if as_picture else array.astype("f4")
    return array


def _choose_type(array: Array, kind: str, names: list[str]) -> np.dtype[Any]:
    name = "float32" if array.dtype.name == "float16" else array.dtype.name
    if name not in names:
        raise TypeError(
            f"{kind} cannot be of type {array.dtype}; convert it with .astype(), "
            f"to one of {', '.join(names)}"
        )
    return np.dtype(name).newbyteorder("<")


def describe_picture(array: Array, fps: Fraction) -> Format:
    if array.ndim not in (2, 3) or array.size == 0:
        raise ValueError(
            f"a picture has the shape (height, width) or (height, width, channels), "
            f"not {array.shape}; for a signal give rate=, and for many pictures use Stream.map()"
        )
    dtype = _choose_type(array, "a picture", _PICTURE_TYPES)
    height, width, channels = (*array.shape, 1)[:3]
    stride = width * channels * dtype.itemsize
    if dtype == np.uint8 and channels in _VIDEO_FORMATS:
        caps = f"video/x-raw,format={_VIDEO_FORMATS[channels]},width={width},height={height}"
        stride += -stride % 4
    else:
        caps = (
            f"other/tensors,format=static,num_tensors=1,types={dtype.name},"
            f"dimensions=(string){channels}:{width}:{height}"
        )
    return Format(f"{caps},framerate={fps.numerator}/{fps.denominator}", dtype, array.shape, stride)


def describe_signal(array: Array, rate: int) -> Format:
    if array.ndim not in (1, 2) or 0 in array.shape[1:]:
        raise ValueError(
            f"a signal has the shape (samples,) or (samples, channels), not {array.shape}"
        )
    dtype = _choose_type(array, "a signal", _SIGNAL_TYPES)
    parts = 2 if dtype.kind == "c" else 1
    channels = parts * (*array.shape, 1)[1]
    bits = 8 * dtype.itemsize // parts
    letter = {"u": "U", "i": "S"}.get(dtype.kind, "F")
    caps = (
        f"audio/x-raw,format={letter}{bits}{'LE' * (bits > 8)},layout=interleaved,rate={rate},"
        f"channels={channels}{',channel-mask=(bitmask)0' * (channels > 2)}"
        f"{',complex=true' * (parts == 2)}"
    )
    return Format(caps, dtype, array.shape[1:], channels * bits // 8)


def check_picture(array: Array) -> None:
    """Some libraries put the channels first, which would run here and give nonsense."""
    if array.ndim == 3 and len(array) in _VIDEO_FORMATS and array.shape[2] > _MOST_USUAL_CHANNELS:
        raise ValueError(
            f"a picture has the shape (height, width, channels), so {array.shape} would have "
            f"{array.shape[2]} channels; use .transpose(1, 2, 0), or a Stream if that is meant"
        )


def check_whole_signal(array: Array) -> None:
    """As check_picture(). A piece of a signal may well be shorter than it has channels."""
    if array.ndim == 2 and array.shape[1] > max(len(array), _MOST_USUAL_CHANNELS):
        raise ValueError(
            f"a signal has the shape (samples, channels), so {array.shape} would be "
            f"{array.shape[1]} channels; transpose it with .T, or use a Stream if that is meant"
        )


def check_series(given: object, name: str, of_pictures: bool) -> None:
    """One array in place of many would be taken apart into its rows, and give nonsense."""
    if not isinstance(given, np.ndarray):
        return
    kind, axes, most_channels = ("picture", 2, 4) if of_pictures else ("signal", 1, 2)
    if given.ndim == axes or (given.ndim == axes + 1 and given.shape[-1] <= most_channels):
        raise ValueError(
            f"map() takes a series of arrays, but '{name}', of shape {given.shape}, looks like one "
            f"{kind}; write [array] for one, or list(array) if its rows are meant"
        )
