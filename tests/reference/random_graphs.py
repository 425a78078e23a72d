# SPDX-License-Identifier: LGPL-2.1-or-later
"""A seeded generator of valid graphs, with their input. `make_case(seed)` is all there is to it.

This file makes the input and the outputs, and random_steps.py all that lies between.
"""

import re
from dataclasses import dataclass, field

from frames import BAYER, FORMATS, GREY, RGB, YUV, roomy_width
from harness import INTERLACED, SECOND, TFF, Buffer, audio_caps
from random_steps import RATE, Steps, Value
from video_reference import SITES, Video

COMMON = ["NV12", "I420", "P010_10LE", "A420", "RGBA", "RGBA64_LE"]
# GStreamer's transfer and primaries: BT.709, sRGB, BT.2020, linear P3, PQ and HLG.
LIGHTS = ["5:1", "7:1", "13:7", "1:11", "14:7", "15:7"]
INTERLACINGS = [
    {"interlace_mode": "interleaved", "field_order": "top-field-first"},
    {"interlace_mode": "interleaved", "field_order": "bottom-field-first"},
    {"interlace_mode": "interleaved"},
    *[{"interlace_mode": "mixed"}] * 2,
]
AUDIO = {"U8": 1, "S8": 1, "S16LE": 2, "S24LE": 3, "S32LE": 4, "F32LE": "<f4", "F64LE": "<f8"}
BYTES = {"cu8": 1, "ci8": 1, "ci16": 2, "ci16_be": 2, "ru8": 1, "ri16": 2, "cf32": "<f4"}


@dataclass
class Port:
    """An output or a report. `items` is None where the generator does not work it out."""

    exact: bool
    items: int | None
    item_bytes: int | None = None  # None for a buffer, or a report, for each item
    floats: bool = True
    caps: str | None = None


@dataclass
class Case:
    graph: str = ""
    caps: str | None = None
    items: int = 0
    frames: list | None = None  # video
    orientation: str | None = None
    data: bytes = b""  # a signal
    grain: int = 1  # buffers of `data` are a multiple of this long
    outputs: dict = field(default_factory=dict)
    reports: dict = field(default_factory=dict)


class Builder(Steps):
    def __init__(self, seed):
        super().__init__(seed)
        self.case = Case()

    # Sources

    def random_video(self, format, x, y):
        video = Video(format, x, y)
        if format in BAYER:
            return video
        return video.but(
            matrix=self.pick(["bt601", "bt709", "bt2020"]),
            full_range=self.pick([None, None, False, True]),
            site=self.pick(list(SITES)),
            light=self.pick(LIGHTS) if self.chance(0.4) else None,
        )

    def random_frame(self, video):
        levels = video.random_levels(self.between(0, 1 << 30))
        if video.has_alpha:
            levels[3] *= self.noise.random(levels[3].shape) < 0.8
        flags = 0
        if video.more.get("interlace_mode") == "mixed":
            flags = self.pick([0, INTERLACED, INTERLACED | TFF])
        elif "interlace_mode" in video.more and "field_order" not in video.more:
            flags = self.pick([0, TFF])
        return Buffer(video.pack(levels), flags=flags)

    def start_video(self):
        self.is_video = True
        format = self.pick(self.pick([COMMON, COMMON, RGB, YUV, YUV, GREY, BAYER]))
        least = 2 if format in BAYER else 1
        x, y = (self.pick([self.between(least, 6), *[self.between(7, 70)] * 4]) for _ in "xy")
        x = roomy_width(format, x)
        case, video = self.case, self.random_video(format, x, y)
        if format not in BAYER and self.chance(0.4):
            video.more = self.pick(INTERLACINGS)
        case.caps, case.items = video.caps, self.between(1, 19)
        case.frames = [self.random_frame(video) for _ in range(case.items)]
        for i, frame in enumerate(case.frames):
            frame.pts, frame.duration = i * SECOND // 30, SECOND // 30
        if self.chance(0.3):
            degrees = self.pick([0, 90, 180, 270])
            case.orientation = f"{self.pick(['', 'flip-'])}rotate-{degrees}"
            x, y = (y, x) if degrees % 180 else (x, y)
        v = Value("in", case.items, 1 if format in GREY + BAYER else 3, y, x)
        if format in BAYER:
            self.node(v, "demosaic(@)", c=3)
        else:
            choices = [("@", v.c), ("@", v.c), ("luma(@)", 1), ("rgba(@)", 4)]
            text, c = self.pick([*choices, ("tonemap(@)", v.c), ("deinterlace(@)", v.c)])
            self.node(v, text, c=c)

    def start_signal(self):
        case, c = self.case, self.pick([1, 1, 2, 3, 5])
        case.items = self.pick([self.between(1, 40), *[self.between(300, 3000)] * 7])
        v, is_audio = Value("in", case.items, c), self.chance(0.5)
        format, stored = self.pick(list((AUDIO if is_audio else BYTES).items()))
        numbers = case.items * c * (2 if format[0] == "c" else 1)
        if isinstance(stored, int):
            case.data = self.noise.bytes(numbers * stored)
        else:
            case.data = self.noise.uniform(-1, 1, numbers).astype(stored).tobytes()
        if is_audio:
            case.caps, case.grain = audio_caps(format, RATE, c), len(case.data) // case.items
            self.node(v, "@")
        else:
            self.node(v, f"unpack(@, '{format}', {RATE}, channels={c})", complex=format[0] == "c")

    # Outputs

    def video_port(self, v):
        caps, roomy = None, [name for name in FORMATS if roomy_width(name, v.x) == v.x]
        # `in` itself leaves as it was stored, and not upright.
        if self.chance(0.7) and not (self.case.orientation and f"{v.name} = in" in self.lines):
            video = self.random_video(self.pick(self.pick([COMMON, roomy])), v.x, v.y)
            if self.chance(0.2):
                video.more = {"interlace_mode": "progressive"}
            caps = re.sub(",framerate=[^,]*", "", video.caps)
        return v.name, Port(True, v.count, floats=False, caps=caps)

    def sample_port(self, v):
        kind, numbers = ("c", 2 * v.c) if v.complex else ("r", v.c)
        if (RATE * v.pace).denominator == 1 and self.chance(0.5):
            return v.name, Port(v.exact, v.count, 4 * numbers, caps="audio/x-raw,format=F32LE")
        if v.exact and self.chance(0.4):
            return f"pack({v.name}, '{kind}i16')", Port(True, v.count, 2 * numbers, floats=False)
        return f"pack({v.name}, '{kind}f32')", Port(v.exact, v.count, 4 * numbers)

    def port(self, v):
        if v.axes == "yx" and v.exact and v.c in (1, 3, 4) and self.chance(0.6):
            return self.video_port(v)
        if self.is_samples(v) and not v.framed:
            return self.sample_port(v)
        if v.axes == "n" and v.framed and v.exact and not v.complex and self.chance(0.4):
            text = f"waterfall({v.name}, {self.between(2, 9)}, -1, gain, fps=400)"
            return text, Port(True, None, floats=False)
        kind = self.pick(["f32", "f32", "f16", "u8", "s16"]) if v.exact else "f32"
        layout = self.pick(["hwc", "chw"]) if v.axes == "yx" else "hwc"
        return f"tensor({v.name}, '{kind}', '{layout}')", Port(
            v.exact, v.count, None, kind == "f32"
        )

    def finish(self):
        ends = [
            self.unread.pop(),
            *self.unread,
            *self.random.sample(self.values, self.between(0, 1)),
        ]
        for i, v in enumerate(ends):
            small = not v.axes and not v.complex and (v.framed or self.is_video)
            if i > 0 and small and self.chance(0.7):
                self.case.reports[f"r{i}"] = Port(v.exact, v.count)
                self.lines.append(f"report r{i} = {v.name}")
                continue
            text, self.case.outputs[f"o{i}" if i else "out"] = self.port(v)
            self.lines.append(f"output o{i} = {text}" if i else f"out = {text}")
        self.case.graph = "\n".join(self.lines)
        return self.case


def make_case(seed):
    """The graph may load gains.csv, of three numbers, and run pictures.onnx and frames.onnx."""
    builder = Builder(seed)
    (builder.start_signal if builder.chance(0.45) else builder.start_video)()
    for _ in range(builder.between(2, 9)):
        builder.step(builder.pick(builder.values if builder.chance(0.3) else builder.unread))
    return builder.finish()
