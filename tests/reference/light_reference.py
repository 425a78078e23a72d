# SPDX-License-Identifier: LGPL-2.1-or-later
"""Transfer curves, primaries and tone mapping from the ITU's formulas. Light is in cd/m²."""

import numpy as np

# GStreamer's numbers.
LINEAR, SDR, SRGB, PQ, HLG = 1, 5, 7, 14, 15
BT709, BT601, BT2020, P3 = 1, 4, 7, 11

SDR_WHITE, HLG_PEAK, PQ_PEAK = 203, 1000, 10000
D65 = (0.3127, 0.3290)
CHROMATICITIES = {
    BT709: [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)],
    BT2020: [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)],
    P3: [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)],
}

# BT.2100, tables 4 and 5.
M1, M2, C1, C2, C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
A = 0.17883277
B, C = 1 - 4 * A, 0.5 - A * np.log(4 * A)
HLG_GAMMA, LUMINANCE = 1.2, np.array([[0.2627], [0.6780], [0.0593]])


def _to_xyz(primaries):
    *colours, white = (
        np.array([x, y, 1 - x - y]) / y for x, y in [*CHROMATICITIES[primaries], D65]
    )
    columns = np.transpose(colours)
    return columns * np.linalg.solve(columns, white)


def primaries_matrix(source, target):
    return np.linalg.solve(_to_xyz(target), _to_xyz(source))


def to_light(signal, transfer):
    if transfer == PQ:
        root = signal ** (1 / M2)
        return PQ_PEAK * (np.maximum(root - C1, 0) / (C2 - C3 * root)) ** (1 / M1)
    if transfer == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - C) / A) + B) / 12)
        return HLG_PEAK * (scene @ LUMINANCE) ** (HLG_GAMMA - 1) * scene
    return SDR_WHITE * signal ** (1 if transfer == LINEAR else 2.4)


def to_signal(light, transfer):
    if transfer == PQ:
        power = (light / PQ_PEAK) ** M1
        return ((C1 + C2 * power) / (1 + C3 * power)) ** M2
    if transfer == HLG:
        shown = np.maximum(light @ LUMINANCE / HLG_PEAK, 1e-30)
        scene = light / HLG_PEAK * shown ** (1 / HLG_GAMMA - 1)
        return np.where(
            scene <= 1 / 12, np.sqrt(3 * scene), A * np.log(np.maximum(12 * scene - B, 1e-30)) + C
        )
    return (light / SDR_WHITE) ** (1 if transfer == LINEAR else 1 / 2.4)


def tone_map(light, peak, target_peak):
    """BT.2390's EETF with black at 0, on each pixel's largest channel."""
    largest = np.maximum(light.max(axis=-1, keepdims=True), 1e-30)
    black = to_signal(0, PQ)
    span = to_signal(peak, PQ) - black
    level, top = (
        (to_signal(each, PQ) - black) / span for each in (np.minimum(largest, peak), target_peak)
    )
    knee = 1.5 * top - 0.5
    t = (level - knee) / (1 - knee)
    spline = (
        (2 * t**3 - 3 * t**2 + 1) * knee
        + (t**3 - 2 * t**2 + t) * (1 - knee)
        + (3 * t**2 - 2 * t**3) * top
    )
    mapped = to_light(np.maximum(spline, knee) * span + black, PQ)
    return light * np.where(level < knee, 1, mapped / largest)


def convert(image, source, target, peak=None):
    """`source` and `target` are a transfer and primaries; `peak` is the source's."""
    peaks = {PQ: PQ_PEAK, HLG: HLG_PEAK}
    peak, target_peak = peak or peaks.get(source[0], SDR_WHITE), peaks.get(target[0], SDR_WHITE)
    light = np.maximum(to_light(image, source[0]) @ primaries_matrix(source[1], target[1]).T, 0)
    if peak > target_peak:
        light = tone_map(light, peak, target_peak)
    return np.clip(to_signal(light, target[0]), 0, 1)
