# SPDX-License-Identifier: LGPL-2.1-or-later
"""Image operators from their definitions, in double precision. Images are (y, x, c)."""

from fractions import Fraction

import numpy as np
from scipy import ndimage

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


def gaussian(image, sigma):
    radius = np.ceil(3 * sigma)
    return ndimage.gaussian_filter(
        image, (sigma, sigma, 0), mode="nearest", truncate=radius / sigma
    )


def along_x(image, weights):
    return ndimage.correlate1d(image, np.divide(weights, np.sum(weights)), axis=1, mode="nearest")


def window_filter(function, image, radius):
    return function(image, size=(2 * radius + 1, 2 * radius + 1, 1), mode="nearest")


def box(image, radius):
    return window_filter(ndimage.uniform_filter, image, radius)


def dilate(image, radius):
    return window_filter(ndimage.maximum_filter, image, radius)


def erode(image, radius):
    return window_filter(ndimage.minimum_filter, image, radius)


def median(image, radius):
    return window_filter(ndimage.median_filter, image, radius)


def per_channel(function, image, *arguments, **options):
    return np.dstack([function(plane, *arguments, **options) for plane in np.moveaxis(image, 2, 0)])


def bilateral(image, sigma, sigma_color, radius):
    """Over a disc, with the sum of the channels' differences as the distance in colour."""
    height, width = image.shape[:2]
    padded = np.pad(image, ((radius, radius), (radius, radius), (0, 0)), "edge")
    sums, total = 0, 0
    for j, i in np.ndindex(2 * radius + 1, 2 * radius + 1):
        near, distance = padded[j : j + height, i : i + width], np.hypot(j - radius, i - radius)
        unlike = np.abs(near - image).sum(axis=2, keepdims=True)
        weight = np.exp(-((distance / sigma) ** 2 + (unlike / sigma_color) ** 2) / 2)
        weight *= distance <= radius
        sums, total = sums + weight * near, total + weight
    return sums / total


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
        if method is None:
            row[:] = np.maximum(
                0, 1 - abs(np.arange(source) - float(centre)) / float(max(scale, 1))
            )
            row /= row.sum()
        elif method == "nearest":
            row[(2 * i + 1) * source // (2 * result)] = 1
        elif method == "area":
            edges = np.clip(np.arange(source + 1), float(i * scale), float((i + 1) * scale))
            row[:] = np.diff(edges) / float(scale)
        else:
            reach, weight = (2, _keys) if method == "cubic" else (1, lambda d: 1 - d)
            for j in range(centre // 1 - reach + 1, centre // 1 + reach + 1):
                row[min(max(j, 0), source - 1)] += weight(float(abs(j - centre)))
    return weights


def resize(image, width, height, method=None):
    down = _resize_weights(image.shape[0], height, method)
    across = _resize_weights(image.shape[1], width, method)
    return per_channel(lambda plane: down @ plane @ across.T, image)


def weighted_by_alpha(resample, image):
    """Resamples RGBA with each colour weighted by its alpha, unless the weights are all zero."""
    colour, alpha = image[..., :3], image[..., 3:]
    weight = resample(alpha)
    plain = resample(colour)
    return np.dstack(
        [np.divide(resample(colour * alpha), weight, plain, where=weight != 0), weight]
    )


def deinterlace(image, first_row, last=None):
    """Fills in the field that does not start at `first_row`, from the rows beside each of its own.

    The `last` frame bounds the result as in yadif: it stays near the mean of the second fields
    before and after it, by half of their difference or by the mean change of the rows beside.
    """
    result, height = image.copy(), len(image)
    for y in range(1 - first_row, height, 2):
        beside = [row for row in (y - 1, y + 1) if 0 <= row < height] or [y]
        result[y] = image[beside].mean(axis=0)
        if last is not None:
            change, middle = np.abs(image - last), (image[y] + last[y]) / 2
            bound = np.maximum(change[y] / 2, change[beside].mean(axis=0))
            result[y] = np.clip(result[y], middle - bound, middle + bound)
    return result


def place(image, left, top, width, height, fill):
    frame = np.full((height, width, image.shape[2]), fill, float)
    frame[top : top + image.shape[0], left : left + image.shape[1]] = image
    return frame


def sample(image, xs, ys, fill=None):
    border = {"mode": "nearest"} if fill is None else {"mode": "grid-constant", "cval": fill}
    return per_channel(ndimage.map_coordinates, image, [ys, xs], order=1, **border)


def bayer_mask(pattern, width, height):
    """(y, x, 3): 1 for the colour that each pixel samples."""
    cell = np.eye(3)[["rgb".index(colour) for colour in pattern[:4]]].reshape(2, 2, 3)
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
