# SPDX-License-Identifier: LGPL-2.1-or-later
"""Random chains of stencils, each with its right answer."""

import os
from collections.abc import Callable
from typing import NamedTuple

import image_reference as reference
import numpy as np
from scipy import ndimage

CHAINS = int(os.environ.get("MSDAG_RANDOM_GRAPHS", 3))


class Sizes(NamedTuple):
    radii: list
    sigmas: list
    windows: list
    scale: Callable


LARGE = Sizes(
    [1, 2, 3, 7, 12, 20],
    [0.7, 2, 5, 11],
    [(3, 3), (2, 5), (7, 1), (5, 5), (12, 11)],
    lambda rng: rng.uniform(0.5, 1.4),
)
# Several of these fit a GPU thread's registers together.
SMALL = Sizes(
    [1, 1, 2, 3],
    [0.3, 0.6, 1],
    [(3, 3), (2, 5), (3, 1), (1, 2)],
    lambda rng: rng.choice([0.5, 1, 1, 1.5, 2]),
)

RAMP = """kernel ramp(s) {
  float sum = 0;
  for (int k = -1; k <= 2; k++) sum += s(k, -k);
  return sum * (x + 2 * y) / (4 * (width + 2 * height));
}"""


def ramp(image):
    height, width = image.shape[:2]
    y, x = np.mgrid[:height, :width]
    total = sum(
        image[(y - k).clip(0, height - 1), (x + k).clip(0, width - 1)] for k in range(-1, 3)
    )
    return total * ((x + 2 * y) / (4 * (width + 2 * height)))[..., None]


def convolve(image, weights):
    return ndimage.correlate(image, np.array(weights)[..., None], mode="nearest")


def random_link(rng, name, image, sizes):
    """One more operator after the node `name`: its text, and what it makes of `image`."""
    height, width = image.shape[:2]
    radius, sigma = rng.choice(sizes.radii), rng.choice(sizes.sigmas)
    rows, columns = rng.choice(sizes.windows)
    weights = [
        [rng.randint(1, 9) / (5 * rows * columns) for _ in range(columns)] for _ in range(rows)
    ]
    left, top = rng.randint(0, width // 8), rng.randint(0, height // 4)
    size = [max(round(side * sizes.scale(rng)), 4) for side in (width, height)]
    method = rng.choice(["nearest", "linear", "cubic", "area", None])
    named = f", method='{method}'" if method else ""
    links = {
        f"gaussian({name}, {sigma})": lambda: reference.gaussian(image, sigma),
        f"box({name}, {radius})": lambda: reference.box(image, radius),
        f"dilate({name}, {radius})": lambda: reference.dilate(image, radius),
        f"erode({name}, {radius})": lambda: reference.erode(image, radius),
        f"median({name}, {1 + radius % 2})": lambda: reference.median(image, 1 + radius % 2),
        f"convolve({name}, {weights})": lambda: convolve(image, weights),
        f"ramp({name})": lambda: ramp(image),
        f"unsharp({name}, {sigma}, 1)": lambda: 2 * image - reference.gaussian(image, sigma),
        f"resize({name}, {size[0]}, {size[1]}{named})": lambda: reference.resize(
            image, *size, method
        ),
        f"crop({name}, {left}, {top}, {width - 2 * left}, {height - 2 * top})": lambda: image[
            top : height - top, left : width - left
        ],
        f"pad({name}, {radius}, {radius}, {radius}, {radius})": lambda: np.pad(
            image, [(radius, radius), (radius, radius), (0, 0)]
        ),
    }
    text = rng.choice(list(links))
    return text, links[text]()


def random_chain(rng, image, sizes):
    """A graph's text, and what it makes of `image`."""
    statements = [RAMP, "v0 = in"]
    links = rng.randint(2, 5)
    for i in range(links):
        text, image = random_link(rng, f"v{i}", image, sizes)
        statements.append(f"v{i + 1} = {text}")
    return "\n".join([*statements, f"v{links}"]), image
