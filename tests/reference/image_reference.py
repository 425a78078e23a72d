# SPDX-License-Identifier: LGPL-2.1-or-later
"""Video formats and image operators from their definitions, in double precision.

Images are (y, x, c). Only where each sample lies in a frame comes from GStreamer.
"""

from fractions import Fraction

import numpy as np
from harness import Component, Layout, pack_frame, unpack_frame, video_caps, video_layout
from scipy import ndimage

GREY = ["GRAY8", "GRAY16_LE"]
WITH_ALPHA = ["RGBA", "BGRA", "ARGB", "ABGR", "RGBA64_LE"]
RGB = ["RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBP", *WITH_ALPHA]
# Pixels down and across that share a chroma sample.
YUV = {
    **dict.fromkeys(["NV12", "NV21", "I420", "YV12", "P010_10LE", "I420_10LE"], (2, 2)),
    **dict.fromkeys(["Y42B", "YUY2", "UYVY"], (1, 2)),
    "Y444": (1, 1),
}
FORMATS = [*GREY, *RGB, *YUV]
BAYER = ["bggr", "gbrg", "grbg", "rggb"]
# GStreamer's number for the matrix, then the weights of red and blue in luma.
MATRICES = {
    "fcc": (2, 0.30, 0.11),
    "bt709": (3, 0.2126, 0.0722),
    "bt601": (4, 0.299, 0.114),
    "smpte240m": (5, 0.212, 0.087),
    "bt2020": (6, 0.2627, 0.0593),
}


def luma(image, matrix="bt709"):
    _, red, blue = MATRICES[matrix]
    return image if image.shape[2] == 1 else image[..., :3] @ [[red], [1 - red - blue], [blue]]


class Video:
    """A format at a size. A frame's `levels` are its components, as 2-D arrays."""

    def __init__(self, format, width, height, matrix="bt709", full_range=False):
        self.format, self.width, self.height = format, width, height
        self.matrix, self.full_range = matrix, full_range
        colorimetry = f"{1 if full_range else 2}:{MATRICES[matrix][0]}:5:1"
        more = {"colorimetry": colorimetry} if format in YUV else {}
        self.caps = video_caps(format, width, height, **more)
        stride = (width + 3) // 4 * 4
        bayer = Layout(stride * height, (0,), (stride,), [Component(0, 0, 1, width, height, 8, 0)])
        self.layout = bayer if format in BAYER else video_layout(self.caps)
        self.top = 2 ** self.layout.components[0].depth - 1

    def random_levels(self, seed=0):
        random = np.random.default_rng(seed)
        return [
            random.integers(0, self.top + 1, (c.height, c.width)) for c in self.layout.components
        ]

    def pack(self, levels):
        if self.format in BAYER:
            return np.pad(levels[0], ((0, 0), (0, -self.width % 4))).astype(np.uint8).tobytes()
        return pack_frame(self.caps, levels)

    def unpack(self, data):
        return unpack_frame(self.caps, data)

    def _zeros_and_spans(self):
        unit = (self.top + 1) // 256
        if self.full_range:
            return np.array([[0, 128 * unit, 128 * unit], [self.top] * 3])
        return unit * np.array([[16, 128, 128], [219, 224, 224]])

    def _to_yuv(self):
        weights = luma(np.eye(3)[None], self.matrix).ravel()
        red, _, blue = np.eye(3)
        u, v = (blue - weights) / (2 - 2 * weights[2]), (red - weights) / (2 - 2 * weights[0])
        return np.array([weights, u, v])

    def to_image(self, levels):
        """Grey, RGB or RGBA."""
        if self.format not in YUV:
            return np.dstack(levels) / self.top
        block = np.ones(YUV[self.format])
        chroma = [np.kron(plane, block)[: self.height, : self.width] for plane in levels[1:]]
        zeros, spans = self._zeros_and_spans()
        return (np.dstack([levels[0], *chroma]) - zeros) / spans @ np.linalg.inv(self._to_yuv()).T

    def to_levels(self, image):
        """Saturated, but not rounded."""
        if self.format in GREY:
            return [np.clip(luma(image)[..., 0], 0, 1) * self.top]
        if image.shape[2] == 1:
            image = image.repeat(3, axis=2)
        if self.format in RGB:
            planes = [*np.moveaxis(image, 2, 0), np.ones(image.shape[:2])]
            return [np.clip(p, 0, 1) * self.top for p in planes[: len(self.layout.components)]]
        zeros, spans = self._zeros_and_spans()
        y, u, v = np.moveaxis(image[..., :3] @ self._to_yuv().T * spans + zeros, 2, 0)
        chroma = [_block_means(plane, *YUV[self.format]) for plane in (u, v)]
        return [np.clip(plane, 0, self.top) for plane in (y, *chroma)]

    def assert_holds(self, data, image):
        """Each sample of the frame is the nearest level, give or take float32's error."""
        for actual, exact in zip(self.unpack(data), self.to_levels(image), strict=True):
            np.testing.assert_allclose(
                actual, exact, rtol=0, atol=0.5 + 4e-6 * self.top, err_msg=self.format
            )


def _block_means(plane, down, across):
    def sums(values):
        rows = np.add.reduceat(values, range(0, values.shape[0], down), axis=0)
        return np.add.reduceat(rows, range(0, values.shape[1], across), axis=1)

    return sums(plane) / sums(np.ones_like(plane))


def gaussian(image, sigma, radius=None):
    radius = np.ceil(3 * sigma) if radius is None else radius
    return ndimage.gaussian_filter(
        image, (sigma, sigma, 0), mode="nearest", truncate=radius / sigma
    )


def window_filter(function, image, radius):
    return function(image, size=(2 * radius + 1, 2 * radius + 1, 1), mode="nearest")


def box(image, radius):
    return window_filter(ndimage.uniform_filter, image, radius)


def dilate(image, radius):
    return window_filter(ndimage.maximum_filter, image, radius)


def erode(image, radius):
    return window_filter(ndimage.minimum_filter, image, radius)


def per_channel(function, image, *arguments, **options):
    return np.dstack([function(plane, *arguments, **options) for plane in np.moveaxis(image, 2, 0)])


def gradient(image):
    sobels = [per_channel(ndimage.sobel, image, axis, mode="nearest") for axis in (0, 1)]
    return np.hypot(*sobels)


def _keys(distance, a=-0.75):
    if distance <= 1:
        return (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    return a * (distance**3 - 5 * distance**2 + 8 * distance - 4)


def _resize_weights(source, result, method):
    weights = np.zeros((result, source))
    scale = Fraction(source, result)
    for i, row in enumerate(weights):
        centre = (i + Fraction(1, 2)) * scale - Fraction(1, 2)
        if method == "nearest":
            row[(2 * i + 1) * source // (2 * result)] = 1
        elif method == "area":
            edges = np.clip(np.arange(source + 1), float(i * scale), float((i + 1) * scale))
            row[:] = np.diff(edges) / float(scale)
        else:
            reach, weight = (2, _keys) if method == "cubic" else (1, lambda d: 1 - d)
            for j in range(centre // 1 - reach + 1, centre // 1 + reach + 1):
                row[min(max(j, 0), source - 1)] += weight(float(abs(j - centre)))
    return weights


def resize(image, width, height, method="linear"):
    down = _resize_weights(image.shape[0], height, method)
    across = _resize_weights(image.shape[1], width, method)
    return per_channel(lambda plane: down @ plane @ across.T, image)


def place(image, left, top, width, height, fill):
    frame = np.full((height, width, image.shape[2]), fill, float)
    frame[top : top + image.shape[0], left : left + image.shape[1]] = image
    return frame


def sample(image, xs, ys, fill=None):
    border = {"mode": "nearest"} if fill is None else {"mode": "grid-constant", "cval": fill}
    return per_channel(ndimage.map_coordinates, image, [ys, xs], order=1, **border)


def bayer_mask(pattern, width, height):
    """(y, x, 3): 1 for the colour that each pixel samples."""
    cell = np.eye(3)[["rgb".index(colour) for colour in pattern]].reshape(2, 2, 3)
    return np.tile(cell, (height, width, 1))[:height, :width]


def demosaic(raw, pattern):
    sparse = raw * bayer_mask(pattern, raw.shape[1], raw.shape[0])
    square, cross = np.outer([1, 2, 1], [1, 2, 1]) / 4, np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]])
    weights = [square, cross / 4, square]
    return np.dstack(
        [ndimage.correlate(sparse[..., c], weights[c], mode="mirror") for c in range(3)]
    )


def assert_threshold(mask, value, level, margin=1e-5):
    """`mask` is `value > level` wherever float32 can tell, and that is nearly everywhere."""
    clear = np.abs(value - level) > margin
    assert clear.mean() > 0.99
    np.testing.assert_array_equal(mask[clear], 255 * (value > level)[clear])
