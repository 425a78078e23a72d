# SPDX-License-Identifier: LGPL-2.1-or-later
"""Between a frame's levels and its image, by the rules of docs/video.md, in double precision."""

from dataclasses import dataclass, field, replace

import numpy as np
from frames import BAYER, RGB, YUV, pack_frame, unpack_frame, video_caps, video_layout
from image_reference import MATRICES, luma
from scipy.sparse import csr_matrix

# Whether a chroma sample lies on its block's first row, and on its first column.
SITES = {"jpeg": (False, False), "mpeg2": (False, True), "cosited": (True, True)}


class _ChromaAxis:
    """Weights between the pixels and the chroma samples along one axis.

    Rows of chroma belong to the fields in turn. Those in the middle of a block lie where they do in
    a progressive frame, as in MPEG-2; cosited ones lie on a row of their field, as in DV. Past the
    border, the field's edge repeats.
    """

    def __init__(self, pixels, block, cosited, fields=1):
        self.pixels, self.samples, self.block = pixels, -(-pixels // block), block
        rows, parities = np.divmod(np.arange(self.samples), fields)
        first_pixels = block * fields * rows + parities
        self.sites = first_pixels if cosited else block * np.arange(self.samples) + (block - 1) / 2
        self.fields = fields

    def _by_field(self):
        for first in range(min(self.fields, self.pixels)):
            samples = np.arange(min(first, self.samples - 1), self.samples, self.fields)
            yield np.arange(first, self.pixels, self.fields), samples

    def interpolated(self):
        weights = np.zeros((self.pixels, self.samples))
        for pixels, samples in self._by_field():
            for sample in samples:
                weights[pixels, sample] = np.interp(pixels, self.sites[samples], samples == sample)
        return weights

    def repeated(self):
        weights = np.zeros((self.pixels, self.samples))
        for pixels, samples in self._by_field():
            blocks = np.arange(len(pixels)) // self.block
            weights[pixels, samples[np.minimum(blocks, len(samples) - 1)]] = 1
        return weights

    def filtered(self):
        weights = np.zeros((self.samples, self.pixels))
        for sample, site in enumerate(self.sites):
            pixels = np.arange(sample % self.fields, self.pixels, self.fields)
            borders = np.array([-np.inf, *(pixels[:-1] + self.fields / 2), np.inf])
            reach = self.block * self.fields / 2
            weights[sample, pixels] = np.diff(np.clip(borders - site, -reach, reach)) / (2 * reach)
        return weights

    def averaged(self):
        weights = np.zeros((self.samples, self.pixels))
        for sample, row in enumerate(weights):
            pixels = np.arange(sample % self.fields, self.pixels, self.fields)
            places = sample // self.fields * self.block + np.arange(self.block)
            np.add.at(row, pixels[np.minimum(places, len(pixels) - 1)], 1 / self.block)
        return weights


@dataclass
class Video:
    """A format at a size. `light` is GStreamer's transfer and primaries; `more` is caps fields.

    With `by_block`, the methods keep each chroma sample with its block, as a pointwise graph does;
    a pair says so for rows and for columns.
    Without `clamp` they let colours lie outside 0 to 1, as a graph that works on levels does.
    """

    format: str
    width: int
    height: int
    matrix: str = "bt709"
    full_range: bool | None = None
    site: str = "jpeg"
    light: str | None = None
    interlaced: bool = False
    more: dict = field(default_factory=dict)

    def but(self, **changes):
        return replace(self, **changes)

    def sized_as(self, image):
        return self.but(width=image.shape[1], height=image.shape[0])

    @property
    def caps(self):
        fields = {"interlace_mode": "interleaved"} if self.interlaced else {}
        if self.format in YUV or self.full_range is not None or self.light:
            matrix = MATRICES[self.matrix][0] if self.format in YUV else int(self.format in RGB)
            fields["colorimetry"] = f"{1 if self._is_full else 2}:{matrix}:{self.light or '5:1'}"
        if self.format in YUV and self.block != (1, 1):
            fields["chroma_site"] = self.site
        return video_caps(self.format, self.width, self.height, **fields | self.more)

    @property
    def layout(self):
        return video_layout(self.caps)

    @property
    def tops(self):
        return [2**c.depth - 1 for c in self.layout.components]

    @property
    def has_alpha(self):
        return len(self.tops) == 4

    @property
    def block(self):
        """Pixels down and across that share a chroma sample."""
        components = video_layout(video_caps(self.format, 4, 4)).components
        return max(c.down for c in components), max(c.across for c in components)

    @property
    def _is_full(self):
        return self.format not in YUV if self.full_range is None else self.full_range

    def random_levels(self, seed=0):
        """Any levels, so that most YUV colours are out of range."""
        random = np.random.default_rng(seed)
        return [random.integers(0, 2**c.depth, (c.height, c.width)) for c in self.layout.components]

    def muted_levels(self, seed=0):
        """Random levels near the middle, whose colours are all well within range."""
        return [
            (top + 1) // 2 + (plane - top // 2) // 6
            for plane, top in zip(self.random_levels(seed), self.tops, strict=True)
        ]

    def pack(self, levels):
        return pack_frame(self.caps, levels)

    def unpack(self, data):
        return unpack_frame(self.caps, data)

    def _zeros_and_spans(self):
        """As in BT.2100. Alpha has the full range."""
        for i, top in enumerate(self.tops):
            unit, is_chroma = (top + 1) / 256, self.format in YUV and i in (1, 2)
            if self._is_full or i == 3:
                yield 128 * unit * is_chroma, top
            else:
                yield (128 * unit, 224 * unit) if is_chroma else (16 * unit, 219 * unit)

    def _to_yuv(self):
        weights = luma(np.eye(3)[None], self.matrix).ravel()
        red, _, blue = np.eye(3)
        u, v = (blue - weights) / (2 - 2 * weights[2]), (red - weights) / (2 - 2 * weights[0])
        return np.array([weights, u, v])

    def _resample_chroma(self, planes, by_block, plain, smooth):
        (down, across), (top, left) = self.block, SITES[self.site]
        along_y, along_x = (plain if each else smooth for each in np.broadcast_to(by_block, 2))
        if down > 1:
            rows = csr_matrix(along_y(_ChromaAxis(self.height, down, top, 1 + self.interlaced)))
            planes = [rows @ plane for plane in planes]
        if across > 1:
            columns = csr_matrix(along_x(_ChromaAxis(self.width, across, left)))
            planes = [plane @ columns.T for plane in planes]
        return planes

    def _scaled(self, levels):
        scales = zip(levels, self._zeros_and_spans(), strict=True)
        return [(np.asarray(plane, float) - zero) / span for plane, (zero, span) in scales]

    def to_image(self, levels, by_block=False, clamp=True):
        """Grey, RGB or RGBA."""
        planes = self._scaled(levels)
        if self.format in YUV:
            ways = by_block, _ChromaAxis.repeated, _ChromaAxis.interpolated
            yuv = np.dstack([planes[0], *self._resample_chroma(planes[1:3], *ways)])
            planes[:3] = [yuv @ np.linalg.inv(self._to_yuv()).T]
        return np.clip(np.dstack(planes), 0, 1) if clamp else np.dstack(planes)

    def to_luma(self, levels):
        if self.format in YUV:
            return np.clip(self._scaled(levels)[0], 0, 1)[..., None]
        return luma(self.to_image(levels))

    def to_levels(self, image, by_block=False, clamp=True):
        """Saturated, but not rounded."""
        if len(self.tops) == 1:
            image = luma(image)
        elif image.shape[2] == 1:
            image = image.repeat(3, axis=2)
        image = np.clip(np.nan_to_num(image), 0, 1) if clamp else image
        planes = [*np.moveaxis(image, 2, 0), np.ones(image.shape[:2])]
        if self.format in YUV:
            y, *chroma = np.moveaxis(image[..., :3] @ self._to_yuv().T, 2, 0)
            if not clamp:  # A deep level may lie above the top of a shallow format.
                _, (zero, span), *_ = self._zeros_and_spans()
                chroma = np.minimum(chroma, (self.tops[1] - zero) / span)
            ways = by_block, _ChromaAxis.averaged, _ChromaAxis.filtered
            planes[:3] = [y, *self._resample_chroma(chroma, *ways)]
        scales = zip(planes, self._zeros_and_spans(), self.tops, strict=False)
        return [np.clip(zero + span * plane, 0, top) for plane, (zero, span), top in scales]

    def assert_holds(self, data, image, name="", error=4e-6, **options):
        """Each sample of the frame is the nearest level, give or take float32's `error`."""
        exact = self.to_levels(image, **options)
        for i, (actual, top) in enumerate(zip(self.unpack(data), self.tops, strict=True)):
            where = f"{name}: component {i} of {self.caps}"
            np.testing.assert_allclose(actual, exact[i], 0, 0.5 + error * top, err_msg=where)

    def assert_levels(self, data, levels, name=""):
        for i, (actual, wanted) in enumerate(zip(self.unpack(data), levels, strict=True)):
            np.testing.assert_array_equal(actual, wanted, f"{name}: component {i} of {self.caps}")

    def leaves_as(self):
        """What `in` is by default: a mosaic is grey."""
        if self.format not in BAYER:
            return self
        return self.but(format="GRAY16_LE" if self.tops[0] > 255 else "GRAY8")
