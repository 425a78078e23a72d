# SPDX-License-Identifier: LGPL-2.1-or-later
"""Short interlaced clips of each kind, and checks of the fields in what comes out."""

import image_reference as reference
from harness import INTERLACED, TFF, Buffer
from video_reference import Video

TOP, BOTTOM, PROGRESSIVE = 0, 1, None  # the row at which a frame's first field starts
ORDERS = {TOP: "top-field-first", BOTTOM: "bottom-field-first"}
# The caps fields of each kind of stream, and how its frames are interlaced.
STREAMS = {
    "top": ({"interlace_mode": "interleaved", "field_order": ORDERS[TOP]}, [TOP] * 4),
    "bottom": ({"interlace_mode": "interleaved", "field_order": ORDERS[BOTTOM]}, [BOTTOM] * 4),
    "flagged": ({"interlace_mode": "interleaved"}, [BOTTOM, TOP, BOTTOM, TOP]),
    "mixed": ({"interlace_mode": "mixed"}, [BOTTOM, PROGRESSIVE, TOP, BOTTOM]),
}


class Clip:
    """Four frames of noise, of which the third is the same as the second."""

    def __init__(self, stream, format="RGB", width=11, height=12, **options):
        fields, self.firsts = STREAMS[stream]
        self.video = Video(format, width, height, **options)
        self.stream = self.video.but(more=fields)
        self.caps = self.stream.caps
        self.levels = [self.video.muted_levels(seed) for seed in (0, 1, 1, 2)]
        self.buffers = [
            Buffer(self.stream.pack(levels), flags=self._flags(first, fields))
            for levels, first in zip(self.levels, self.firsts, strict=True)
        ]
        self.images = [
            self.frame(first).to_image(levels)
            for levels, first in zip(self.levels, self.firsts, strict=True)
        ]

    @staticmethod
    def _flags(first, fields):
        if first is PROGRESSIVE or "field_order" in fields:
            return 0
        return INTERLACED * (fields["interlace_mode"] == "mixed") | TFF * (first == TOP)

    def frame(self, first):
        return self.video.but(interlaced=first is not PROGRESSIVE)

    def deinterlaced(self, move=lambda image: image, swaps=False):
        """The frames after a `move`, which `swaps` the fields or not."""
        images = [move(image) for image in self.images]
        return [
            image if first is PROGRESSIVE else reference.deinterlace(image, first ^ swaps, last)
            for image, first, last in zip(images, self.firsts, [None, *images], strict=False)
        ]


def first_field(buffer):
    """What an element downstream takes the buffer for."""
    mode, order = buffer.caps.get("interlace-mode", "progressive"), buffer.caps.get("field-order")
    if mode == "progressive":
        assert not buffer.flags & (INTERLACED | TFF)
        assert order is None
        return PROGRESSIVE
    if mode == "mixed" and not buffer.flags & INTERLACED:
        return PROGRESSIVE
    assert not (order == ORDERS[BOTTOM] and buffer.flags & TFF)
    return TOP if order == ORDERS[TOP] or buffer.flags & TFF else BOTTOM


def assert_frames(clip, output, images, firsts, name):
    assert [first_field(buffer) for buffer in output.buffers] == firsts, name
    for buffer, image, first in zip(output.buffers, images, firsts, strict=True):
        mode = {"interlace_mode": buffer.caps.get("interlace-mode", "progressive")}
        clip.frame(first).but(more=mode).sized_as(image).assert_holds(buffer.data, image, name)
