# SPDX-License-Identifier: LGPL-2.1-or-later
"""How buffers become arrays, and messages become reports."""

import math
from typing import Any

import numpy as np

from ._gst import SECOND
from ._results import Array, Region, Report

_VIDEO_FORMATS = {
    "GRAY8": ("u1", 1),
    "GRAY16_LE": ("<u2", 1),
    "RGB": ("u1", 3),
    "RGBA": ("u1", 4),
    "RGBA64_LE": ("<u2", 4),
}


def _parse_axes(text: str) -> dict[str, int]:
    return {axis[0]: int(axis[2:]) for axis in text.split()}


def _shape_items(numbers: Array, axes: dict[str, int], keeps_channel: bool) -> Array:
    """The first axis of the result counts the items."""
    if "z" in axes:
        if numbers.dtype.kind != "f" or numbers.itemsize == 2:
            # `tensor` has asked for a type that NumPy has no complex form of.
            return numbers.reshape(-1, *axes.values())
        numbers = numbers.reshape(-1).view(f"c{2 * numbers.itemsize}")
    dropped = [("z", 2)] if keeps_channel else [("z", 2), ("c", 1)]
    return numbers.reshape(-1, *(n for axis, n in axes.items() if (axis, n) not in dropped))


class Reader:
    """Reads the buffers of one output."""

    def __init__(self, media: str, caps: dict[str, Any], axes: str, keeps_channel: bool) -> None:
        self._axes = _parse_axes(axes)
        self._keeps_channel = keeps_channel
        self._is_video = media == "video/x-raw"
        if self._is_video:
            dtype, channels = _VIDEO_FORMATS[caps["format"]]
            self._axes = {"y": caps["height"], "x": caps["width"], "c": channels}
        elif media == "audio/x-raw":
            dtype = "<f4" if caps["format"] == "F32LE" else "<f8"
        elif media == "other/tensors":
            dtype = caps["types"]
        else:
            dtype, self._axes = "u1", {}
        self._dtype = np.dtype(dtype)

    def read(self, buffers: list[Array]) -> Array:
        """The result is a copy, so it keeps no pinned memory."""
        if self._is_video:
            row = self._axes["x"] * self._axes["c"] * self._dtype.itemsize
            buffers = [data.reshape(self._axes["y"], -1)[:, :row] for data in buffers]
        numbers = np.concatenate(buffers or [np.empty(0, np.uint8)]).reshape(-1).view(self._dtype)
        return _shape_items(numbers, self._axes, self._keeps_channel)


def read_report(fields: dict[str, Any], axes: str | None, keeps_channel: bool) -> Report:
    """`axes` is None for regions."""
    value: Any = fields["value"]
    if axes is None:
        names = ("x", "y", "width", "height", "score", "class", "label")
        value = [Region(*(box[name] for name in names)) for box in value]
    else:
        value = _shape_items(np.array(value), _parse_axes(axes), keeps_channel)[0]
        value = value if value.ndim else value.item()
    time, duration = (
        math.nan if fields[name] == 2**64 - 1 else fields[name] / SECOND
        for name in ("timestamp", "duration")
    )
    return Report(fields["name"], time, duration, value, fields["skipped"])
