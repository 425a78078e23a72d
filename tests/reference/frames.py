# SPDX-License-Identifier: LGPL-2.1-or-later
"""Video formats, and where each sample lies in a frame, which GStreamer's own functions decide.

A frame's `levels` are its components, as 2-D integer arrays in the order R, G, B, A or Y, U, V, A.
"""

import functools
import re
from typing import NamedTuple

import numpy as np
from rig import call, take_json


def names(text):
    """The words of `text`. One that ends in * stands for both LE and BE."""
    both = [word.replace("*", order) for word in text.split() for order in ("LE", "BE")]
    return list(dict.fromkeys(both))


# Every raw format of GStreamer 1.22 but the tiled and the paletted ones.
GREY = names("GRAY8 GRAY10_LE32 GRAY16_*")
RGB = names("""RGB BGR RGBx BGRx xRGB xBGR RGBP BGRP GBR RGB16 BGR16 RGB15 BGR15 r210 GBR_10*
    GBR_12* RGBA BGRA ARGB ABGR GBRA ARGB64 RGB10A2_LE BGR10A2_LE GBRA_10* GBRA_12* RGBA64_*
    BGRA64_* ARGB64_* ABGR64_*""")
YUV = names("""I420 YV12 NV12 NV21 A420 AV12 NV12_10LE32 NV12_10LE40 I420_10* I420_12* P010_10*
    P012_* P016_* A420_10* Y41B IYU1 YUV9 YVU9 Y42B NV16 NV61 YUY2 YVYU UYVY VYUY UYVP v210 v216
    Y210 NV16_10LE32 I422_10* I422_12* Y212_* A422_10* Y444 NV24 v308 IYU2 AYUV VUYA AYUV64 Y410
    Y444_10* Y444_12* Y444_16* Y412_* A444_10*""")
FORMATS = [*GREY, *RGB, *YUV]
PATTERNS = ["bggr", "gbrg", "grbg", "rggb"]
BAYER = [p + depth.lower() for depth in ["", *names("10* 12* 14* 16*")] for p in PATTERNS]


class Component(NamedTuple):
    """`across` by `down` pixels share a sample."""

    plane: int
    width: int
    height: int
    depth: int
    across: int = 1
    down: int = 1


class Colorimetry(NamedTuple):
    """GStreamer's numbers."""

    range: int
    matrix: int
    transfer: int
    primaries: int


class Layout(NamedTuple):
    size: int
    offsets: tuple
    strides: tuple
    components: list
    colorimetry: Colorimetry | None = None
    unpacked_bits: int = 0


def video_caps(format, width, height, framerate="30/1", **fields):
    """Caps text. A format such as "rggb" is Bayer."""
    media = "video/x-bayer" if format[:4] in PATTERNS else "video/x-raw"
    more = "".join(f",{key.replace('_', '-')}=(string){value}" for key, value in fields.items())
    more = more.replace("ratio=(string)", "ratio=")
    return f"{media},format={format},width={width},height={height},framerate={framerate}{more}"


def _format_and_size(caps):
    format, width, height = (
        re.search(rf"\b{key}=(?:\(\w+\))?(\w+)", caps)[1] for key in ("format", "width", "height")
    )
    return format, int(width), int(height)


def _bayer_type(format):
    return np.dtype({"le": "<u2", "be": ">u2"}.get(format[-2:], "u1"))


@functools.cache
def video_layout(caps):
    """GstVideoInfo's default layout. Bayer rows are padded to 4 samples, as bayer2rgb has them."""
    format, width, height = _format_and_size(caps)
    if format in BAYER:
        stride = (width + -width % 4) * _bayer_type(format).itemsize
        component = Component(0, width, height, int(format[4:6] or 8))
        return Layout(stride * height, (0,), (stride,), [component])
    pointer = call("video_layout", caps)
    if not pointer:
        raise ValueError(f"not video caps: {caps}")
    info = take_json(pointer)
    offsets, strides = zip(*info["planes"], strict=True)
    components = [Component(*c) for c in info["components"]]
    colorimetry = Colorimetry(*info["colorimetry"])
    return Layout(info["size"], offsets, strides, components, colorimetry, info["unpacked_bits"])


def roomy_width(format, width):
    """`width`, or one more where GStreamer's rows are too short for the last pair of pixels."""
    if format == "UYVP":
        return width + (width % 8 in (1, 3))
    return width + (format in ("NV12_10LE32", "NV16_10LE32") and width % 6 == 3)


def planes(layout, data):
    """Each plane of a frame as a 2-D view of its bytes."""
    rows = {c.plane: c.height for c in layout.components}
    return [
        np.ndarray((rows[plane], stride), np.uint8, data, offset)
        for plane, (offset, stride) in enumerate(zip(layout.offsets, layout.strides, strict=True))
    ]


class _WideFrame:
    """A frame of whole groups of pixels, of which the one in the caps is the top left corner.

    Several of GStreamer's functions drop or misplace samples when a row ends inside a group, as
    with v210's six pixels. By each format's definition, such a row starts as a longer one does.
    """

    def __init__(self, caps):
        format, width, height = _format_and_size(caps)
        width, height = width + -width % 48, height + -height % 4
        self.caps = video_caps(format, width, height)
        self.layout, self.corner = video_layout(self.caps), video_layout(caps)
        self.data = np.zeros(self.layout.size, np.uint8)
        self.pixels = np.zeros((height, width, 4), f"u{self.layout.unpacked_bits // 8}")

    def convert(self, pack):
        assert call(
            "convert_frame", self.caps, self.data.ctypes.data, self.pixels.ctypes.data, pack
        )

    def components(self):
        """A view of each component's samples among the pixels, and how far they are shifted."""
        for i, c in enumerate(self.corner.components):
            samples = self.pixels[:: c.down, :: c.across, (i + 1) % 4]
            yield samples[: c.height, : c.width], self.layout.unpacked_bits - c.depth

    def shared_bytes(self, data):
        """For each plane, the corner's bytes in this frame and in `data`."""
        for wide, own in zip(
            planes(self.layout, self.data), planes(self.corner, data), strict=True
        ):
            yield wide[: len(own), : own.shape[1]], own[:, : wide.shape[1]]


def pack_frame(caps, levels):
    format, width, _ = _format_and_size(caps)
    if format in BAYER:
        return np.pad(levels[0], ((0, 0), (0, -width % 4))).astype(_bayer_type(format)).tobytes()
    frame = _WideFrame(caps)
    for (samples, shift), values in zip(frame.components(), levels, strict=True):
        samples[:] = np.asarray(values, np.int64) << shift
    frame.convert(pack=True)
    data = bytearray(frame.corner.size)
    for wide, own in frame.shared_bytes(data):
        own[:] = wide
    return bytes(data)


def unpack_frame(caps, data):
    """The inverse of pack_frame()."""
    size = video_layout(caps).size
    assert len(data) == size, f"{len(data)} bytes, but {caps} has {size}"
    format, width, height = _format_and_size(caps)
    if format in BAYER:
        return [np.frombuffer(data, _bayer_type(format)).reshape(height, -1)[:, :width]]
    frame = _WideFrame(caps)
    for wide, own in frame.shared_bytes(data):
        wide[:] = own
    frame.convert(pack=False)
    return [samples >> shift for samples, shift in frame.components()]
