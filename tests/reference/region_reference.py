# SPDX-License-Identifier: LGPL-2.1-or-later
"""Regions by OpenCV and NumPy. A region is a row of left, top, right, bottom, score and class."""

import cv2
import numpy as np

# The red, green and blue of each class's outline, in thirds.
INKS = np.array([[0, 3, 0], [3, 0, 0], [0, 3, 3], [3, 0, 3], [0, 2, 3], [3, 3, 0], [3, 2, 0]])
INKS = np.vstack([INKS, [0, 3, 2]]) / 3


def reported(result, name):
    """For each message of that report, its regions."""
    return [
        np.reshape(
            [
                [r["x"], r["y"], r["x"] + r["width"], r["y"] + r["height"], r["score"], r["class"]]
                for r in report["value"]
            ],
            (-1, 6),
        )
        for report in result.reports
        if report["name"] == name
    ]


def suppress(corners, scores, threshold, overlap):
    """Best first, and of equal ones the earlier box. `scores` has a column for each class."""
    rectangles = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).tolist()
    kept = sorted(
        (-scores[box, kind], box, kind)
        for kind in range(scores.shape[1])
        for box in np.ravel(
            cv2.dnn.NMSBoxes(rectangles, scores[:, kind].tolist(), threshold, overlap)
        )
    )
    return np.reshape([[*corners[box], -score, kind] for score, box, kind in kept], (-1, 6))


def components(mask, min_area=1):
    """Largest first."""
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=8)[2][1:]
    rows = [[x, y, x + w, y + h, area / mask.size, 0] for x, y, w, h, area in stats]
    rows = np.reshape(rows, (-1, 6))[stats[:, 4] >= min_area]
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def cover(region, shape, grow=0):
    """The rows and the columns of a frame that a region covers."""
    margin = grow * (region[2:4] - region[:2])
    first = np.clip(np.floor(region[:2] - margin + 1 / 256), 0, shape[1::-1]).astype(int)
    end = np.clip(np.ceil(region[2:4] + margin - 1 / 256), 0, shape[1::-1]).astype(int)
    return slice(first[1], end[1]), slice(first[0], end[0])


def inside(regions, shape, grow=0):
    mask = np.zeros(shape[:2], bool)
    for region in regions:
        mask[cover(region, shape, grow)] = True
    return mask


def draw(image, regions, thickness=2):
    image = image.copy()
    for region in regions[::-1]:
        box = image[cover(region, image.shape)]
        middle = box[thickness:-thickness, thickness:-thickness].copy()
        box[:] = INKS[int(region[5]) % 8] if image.shape[2] == 3 else 1
        box[thickness:-thickness, thickness:-thickness] = middle
    return image


def pixelate(image, size):
    blocks = image.astype(float)
    for top in range(0, image.shape[0], size):
        for left in range(0, image.shape[1], size):
            block = blocks[top : top + size, left : left + size]
            block[:] = block.mean(axis=(0, 1))
    return blocks
