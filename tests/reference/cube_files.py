# SPDX-License-Identifier: LGPL-2.1-or-later
"""Colour tables as arrays (blue, green, red, 3), their .cube text, and a lookup in them."""

import numpy as np


def identity(size):
    return np.stack(np.mgrid[:size, :size, :size][::-1], axis=-1) / (size - 1)


def random_table(size):
    return np.random.default_rng(0).random((size, size, size, 3)).round(6)


def rows(table):
    return "".join("{:.6f} {:.6f} {:.6f}\n".format(*row) for row in np.reshape(table, (-1, 3)))


def text(table, header=""):
    return f'TITLE "A look"\nLUT_3D_SIZE {len(table)}\n{header}\n{rows(table)}'


def look_up(table, image):
    """Tetrahedral: from a cell's first corner, one step along each colour, largest part first."""
    place = np.clip(np.broadcast_to(image, (*image.shape[:2], 3)), 0, 1) * (len(table) - 1)
    corner = np.minimum(place.astype(int), len(table) - 2)
    fraction = place - corner
    result = before = table[corner[..., 2], corner[..., 1], corner[..., 0]]
    for colour in np.moveaxis(np.argsort(-fraction), -1, 0):
        step = np.eye(3, dtype=int)[colour]
        corner = corner + step
        after = table[corner[..., 2], corner[..., 1], corner[..., 0]]
        result = result + (fraction * step).sum(axis=-1, keepdims=True) * (after - before)
        before = after
    return result
