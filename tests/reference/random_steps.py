# SPDX-License-Identifier: LGPL-2.1-or-later
"""The steps of a random graph.

Each step makes one node from earlier ones and works out, apart from the compiler, its shape, its
rate and how many items it will have. Steps keep values near 1, so that one tolerance suits all.
"""

import math
import random
import re
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

RATE = 48000

SMOOTH = """abs(@); tanh(@); sin(@); cos(@); tan(tanh(@)); exp(-abs(@)); sqrt(1 + abs(@)); -@;
    log(1 + abs(@)); log2(1 + abs(@)); log10(1 + abs(@)); pow(1 + abs(@), 0.3); clamp(@, -0.5, 0.7);
    db10(1 + abs(@)) / 10; db20(1 + abs(@)) / 20; normalize(@, 0.2, 1.5); gain * @; 1 / (1 + @ ^ 2);
    @ * sin(90 * time(@)); @ / channels(@); lut(@, [0, 0.1, 0.6, 1]); @ * min(rate(@), 1);
    asin(tanh(@) / 2); acos(tanh(@) / 2); atan(@); @ + index(@, 'c') / 9"""
ABRUPT = """floor(4 * @) / 4; ceil(4 * @) / 4; round(4 * @) / 4; sign(@ - 0.4); @ % 0.3;
    threshold(@, gain / 2); @ > 0.2 && @ <= 0.7; !(@ < 0.5) || @ == 0"""
LINEAR = "gain * @; 0.3 - @; conj(@)"
TO_REAL = "real(@); imag(@); abs(@); tanh(power(@))"
PAIRS = "(@ + $) / 2; @ - $; mix(@, $, gain)"
REAL_PAIRS = "min(@, $); max(@, $); hypot(@, $) / 2; @ * tanh($); atan2(@, 2 + abs($))"
STENCILS = """sobel_x(@) / 4; sobel_y(@) / 4; laplacian(@) / 4; unsharp(@, 0.8, gain); flip_x(@);
    flip_y(@); median(@); @ * xpos(@) / width(@); @ * ypos(@) / height(@); corners(@, gain);
    undistort(@, 30, 30, width(@) / 2, height(@) / 2, k1=-0.2); deinterlace(@);
    rotate(@, 40 * gain); warp(@, [[1, 0.2, -1], [0, 0.9, 2], [0.002, 0, 1]], fill=0.3)"""
# What the input's regions may be unable to follow.
WARPS = re.compile(r"(sample|undistort|warp|rotate|crop|overlay|rename|take|roll)\(|over=")
HEADER = """param gain = 0.75
kernel corners(src, g) reach=2 { return g * (src(-2, 1) + src(1, -2) + src(2, 2)) / 3; }
kernel echo(src, g) reach=9 { return g * (src(0) + src(4) - src(9)) / 2; }"""


@dataclass(frozen=True)
class Value:
    """A node. A length of 0 is a missing axis; `exact` is whether it is promised bit for bit."""

    name: str
    count: int
    c: int
    y: int = 0
    x: int = 0
    n: int = 0
    pace: Fraction = Fraction(1)
    complex: bool = False
    exact: bool = True
    framed: bool = False

    @property
    def axes(self):
        return "".join(axis for axis in "yxn" if getattr(self, axis))


def ceil_div(a, b):
    return -(-a // b)


class Steps:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.noise = np.random.default_rng(seed)
        self.pick, self.between = self.random.choice, self.random.randint
        self.lines, self.values, self.unread = [HEADER], [], []
        self.is_video = False

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *lists):
        return self.pick([text.strip() for texts in lists for text in texts.split(";")])

    def weights(self, *shape):
        values = self.noise.uniform(-0.5, 1, shape)
        return (values / np.abs(values).sum(axis=-1, keepdims=True)).round(4).tolist()

    def node(self, v, text, other=None, **changes):
        """Adds a node like `v`. In `text`, @ stands for `v` and $ for `other`."""
        made = replace(v, name=f"v{len(self.values)}", **changes)
        text = text.replace("@", v.name).replace("$", other.name if other else "")
        self.lines.append(f"{made.name} = {text}")
        self.values.append(made)
        self.unread = [u for u in self.unread if u not in (v, other)] + [made]
        return made

    def slower(self, v, text, k, **changes):
        return self.node(v, text, pace=v.pace / k, count=ceil_div(v.count, k), **changes)

    def real(self, v):
        return self.node(v, self.one_of(TO_REAL), complex=False) if v.complex else v

    def one_channel(self, v):
        return v if v.c == 1 else self.node(v, f"@[{self.between(0, v.c - 1)}]", c=1)

    # Steps for any value

    def pointwise(self, v):
        if v.complex:
            return self.node(v, self.one_of(LINEAR)) if self.chance(0.5) else self.angle(v)
        return self.node(v, self.one_of(SMOOTH, *[ABRUPT] * v.exact))

    def angle(self, v):
        texts = ["arg(@) / pi", f"fm_demod(@, {float(RATE * v.pace / 2)})"]
        plain = v.exact and not v.axes
        return self.node(v, self.pick(texts), complex=False) if plain else self.real(v)

    def channels(self, v):
        v, rows = self.real(v), self.between(1, 5)
        choices = [(f"matrix(@, {self.weights(rows, v.c)})", rows), (f"@[{v.c - 1}]", 1)]
        choices += [(f"slice(@, 1, {v.c}, over='c')", v.c - 1)] * (v.c > 1)
        choices += [("colormap(@, 'jet')", 3), ("@ * load('gains.csv')", 3)] * (v.c == 1)
        choices += [("luma(@)", 1), ("rgba(@)", 4), ("@.a", 1)] * (v.c == 3 and v.axes == "yx")
        text, c = self.pick(choices)
        return self.node(v, text, c=c)

    def model(self, v):
        v = self.real(v)
        if v.axes == "yx":
            return self.node(v, "infer(@, 'pictures.onnx')", exact=False)
        return self.node(v, "infer(@, 'frames.onnx', axes='cn')", exact=False)

    def history(self, v):
        if self.chance(0.3):
            return self.node(v, "ema(@, gain / 3)", exact=v.exact and v.axes == "yx")
        return self.node(v, f"delay(@, {self.between(1, 5 if v.axes else self.pick([4, 400]))})")

    def thin(self, v, k=None):
        k = k or self.between(2, 4 if v.axes else 9)
        return self.slower(v, f"{self.pick(['average', 'decimate'])}(@, {k})", k)

    def reduce(self, v):
        over = self.pick([v.axes, v.axes, self.pick(v.axes)])
        places = math.prod(getattr(v, axis) for axis in over)
        texts = ["mean(@, #)", "rms(@, #)", "amin(@, #)", "amax(@, #)", f"sum(@, #) / {places}"]
        text = self.pick(texts + [f"argmax(@, #) / {places}"] * v.exact)
        return self.node(
            self.real(v), text.replace("#", f"over='{over}'"), **dict.fromkeys(over, 0)
        )

    def statistics(self, v):
        v, bins = self.real(v), self.between(2, 20)
        if not v.exact or self.chance(0.6):
            return self.combine(v, self.reduce(v))
        if v.axes == "yx" and self.chance(0.5):
            return self.node(v, f"stretch(@, clip={self.pick([0, 0.05])})")
        return self.node(v, f"tanh(histogram(@, {bins}) / 50)", y=0, x=0, n=bins)

    # Two operands, which reach the same rate by different ways and so with different lags

    def to_pace(self, v, pace):
        ratio = pace / v.pace
        if ratio == 1:
            return v
        if self.is_samples(v) and (ratio.numerator > 1 or self.chance(0.2)):
            return self.resample(v, ratio)
        if self.is_samples(v) and self.chance(0.6):
            k = ratio.denominator
            return self.fir(v, k) if self.chance(0.5) else self.reduce(self.frames(v, k))
        return self.thin(v, ratio.denominator)

    def can_reach(self, v, pace):
        ratio = pace / v.pace
        if self.is_samples(v):
            return ratio.numerator <= 8 and ratio.denominator <= 200
        return ratio.numerator == 1

    def to_shape(self, v, like):
        if v.axes == like.axes == "yx" and (v.y, v.x) != (like.y, like.x):
            v = self.resize(self.real(v), like.x, like.y)
        while any(getattr(v, axis) != getattr(like, axis) for axis in v.axes):
            v = self.reduce(v)
        return v if v.c == like.c else self.one_channel(v)

    def combine(self, v, other=None):
        other = other or self.pick([u for u in self.values if self.can_reach(u, v.pace)])
        other = self.to_shape(self.to_pace(other, v.pace), v)
        both = {"count": min(v.count, other.count), "exact": v.exact and other.exact}
        both |= {"framed": v.framed or other.framed}
        if v.complex or other.complex:
            return self.node(v, self.one_of(PAIRS), other, complex=True, **both)
        if v.c + other.c <= 6 and self.chance(0.2):
            return self.node(v, "merge(@, $)", other, c=v.c + other.c, **both)
        if not self.is_video and self.chance(0.15):
            return self.node(v, "complex(@, $)", other, complex=True, **both)
        choice = ["@ > $ ? @ : -$"] * both["exact"]
        return self.node(v, self.one_of(PAIRS, REAL_PAIRS, *choice), other, **both)

    # Images

    def stencil(self, v):
        radius, odd = self.between(1, 4), lambda: self.pick([1, 3, 5])
        window = np.reshape(self.weights((rows := odd()) * odd()), (rows, -1)).tolist()
        sized = f"""gaussian(@, {radius / 2}); box(@, {radius}); dilate(@, {radius});
            erode(@, {radius}); convolve(@, {window})"""
        return self.node(v, self.one_of(STENCILS, sized, sized))

    def resize(self, v, x=None, y=None):
        x, y = x or self.between(1, 80), y or self.between(1, 80)
        method = self.pick(["", "", ", 'nearest'", ", 'linear'", ", 'cubic'", ", 'area'"])
        return self.node(v, f"resize(@, {x}, {y}{method})", x=x, y=y)

    def geometry(self, v):
        x, y = self.between(1, v.x), self.between(1, v.y)
        left, top, right, bottom = (self.between(0, 9) for _ in range(4))
        choices = [
            (f"crop(@, {self.between(0, v.x - x)}, {self.between(0, v.y - y)}, {x}, {y})", x, y),
            (
                f"pad(@, {left}, {top}, {right}, {bottom}, fill=0.3)",
                v.x + left + right,
                v.y + top + bottom,
            ),
            (f"letterbox(@, {x + left}, {y + top}, fill=0.4)", x + left, y + top),
            (f"slice(@, {v.y - y}, {v.y}, over='y')", v.x, y),
            ("transpose(@)", v.y, v.x),
            (f"crop(@, 9 * gain, 3 * gain, {x}, {y})", x, y),
            (f"concat(crop(@, 0, 0, {x}, {v.y}), @)", x + v.x, v.y),
            (f"concat(@, crop(-@, 0, 0, {v.x}, {y}), over='y')", v.x, v.y + y),
            ("sample(@, xpos(@) + 3 * sin(ypos(@)), 1.2 * ypos(@) - 4)", v.x, v.y),
            ("sample(@, xpos(@) - 2.5, ypos(@) + 5 * cos(xpos(@)), fill=0.2)", v.x, v.y),
        ]
        text, x, y = self.pick(choices)
        return self.node(v, text, x=x, y=y)

    def picture_tool(self, v):
        v = self.real(v) if v.c in (1, 3, 4) else self.one_channel(self.real(v))
        colours = max(v.c, 3)
        choices = [
            ("bilateral(@, 1, gain)", v.c),
            ("overlay(@, flip_y(@), 4 * gain, 1)", v.c),
            ("overlay(@, rgba(flip_x(@)) * [1, 1, 1, gain], 3, -2)", colours),
            ("lut3d(@, 'look.cube')", colours),
        ]
        if v.exact:
            choices += [("equalize(@)", v.c), ("otsu(@, levels(@) / 4)", 1)]
            choices += [("clahe(@, 3, 2, 32)", v.c)]
        text, c = self.pick(choices)
        return self.node(v, text, c=c)

    # Signals

    def is_samples(self, v):
        return not v.axes and not self.is_video

    def hertz(self, v, low=0.05, high=0.45):
        return round(float(RATE * v.pace) * self.random.uniform(low, high), 6)

    def fir(self, v, k=None):
        k, taps = k or self.pick([1, 1, 2, 3, 7]), f"taps={2 * self.pick([1, 8, 50, 170]) + 1}"
        texts = [
            f"fir(@, {self.weights(self.between(1, 12))}",
            f"fir(@, {self.weights(v.c, self.between(2, 12))}",
            f"lowpass(@, {self.hertz(v)}, {taps}",
            f"highpass(@, {self.hertz(v)}, {taps}",
            f"bandpass(@, {self.hertz(v, high=0.2)}, {self.hertz(v, low=0.3)}, {taps}",
        ]
        mode = self.pick(["causal", "same"])
        return self.slower(v, f"{self.pick(texts)}, decimate={k}, mode='{mode}')", k)

    def resample(self, v, ratio=None):
        ratio = ratio or self.pick([Fraction(r) for r in ["2", "3/2", "2/3", "3/4", "5/7", "1/3"]])
        text = f"resample(@, {ratio.numerator}, {ratio.denominator})"
        return self.node(v, text, pace=v.pace * ratio, count=math.ceil(v.count * ratio))

    def recursive(self, v):
        kind, start = self.pick(["low", "high"]), self.pick(["zeros", "steady"])
        butter = f"butter(@, {self.hertz(v)}, {self.between(1, 4)}, '{kind}', '{start}')"
        others = f"""iir(@, [0.4, 0.2], [1, -0.6, 0.2]); iir(@, sos=[[0.4, 0.2, 0, 1, -gain, 0.2]]);
            biquad(@, 'peak', {self.hertz(v)}, 2, 4); biquad(@, 'notch', gain * {self.hertz(v)})"""
        return self.node(v, self.one_of(butter, butter, others), exact=False)

    def sample_by_sample(self, v):
        if not v.complex and self.chance(0.5):
            if v.c % 2 == 0:
                return self.node(v, "iq(@)", c=v.c // 2, complex=True)
            return self.node(v, "echo(@, gain)")
        return self.node(v, f"shift(@, gain * {self.hertz(v, low=-0.4)})", complex=True)

    def frames(self, v, hop=None):
        size = self.pick([self.between(2, 40), 16, 64])
        hop = hop or self.pick([size, self.between(1, size), self.between(size, 2 * size)])
        count = max(0, (v.count - size) // hop + 1)
        text = f"frames(@, {size}, hop={hop})"
        return self.node(v, text, n=size, pace=v.pace / hop, count=count, framed=True)

    def psd(self, v):
        size, hop, k = self.between(4, 40), self.between(1, 4) * 3, self.between(1, 3)
        hop = min(hop, size)
        count = ceil_div(max(0, (v.count - size) // hop + 1), k)
        text = f"tanh(psd(@, {size}, {hop}, average={k}) * rate(@) / {size})"
        made = {"n": size if v.complex else size // 2 + 1, "pace": v.pace / hop / k, "count": count}
        return self.node(v, text, complex=False, exact=False, framed=True, **made)

    def transform(self, v):
        size = self.pick([v.n, self.between(2, 50)])
        if v.complex and self.chance(0.3):
            return self.node(v, f"irfft(@, {size + 1})", n=size + 1, complex=False, exact=False)
        name = self.pick(["fft", "ifft", *["rfft"] * (0 if v.complex else 2)])
        text = f"{name}(@, {size}) / {1 if name == 'ifft' else round(math.sqrt(size), 2)}"
        n = size // 2 + 1 if name == "rfft" else size
        return self.node(v, text, n=n, complex=True, exact=False)

    def along_frame(self, v):
        n = self.between(1, v.n)
        choices = [("window(@, 'hamming')", v.n), ("fftshift(@)", v.n), (f"slice(@, 0, {n})", n)]
        if not v.complex:
            choices += [(f"matrix(@, {self.weights(3, v.n)}, over='n')", 3)]
            choices += [(f"mel(power(rfft(@)), 8000, 2) / {v.n}", 2)] * (v.n > 8 and not v.exact)
        text, n = self.pick(choices)
        return self.node(v, text, n=n)

    # Feedback, other axes, and the way back from frames

    def feedback(self, v):
        """A cycle that loses more than it gains."""
        ways = ["#", "delay(#, 2)", "#[0]", "mean(#, over='c')"]
        if not v.complex:
            ways += ["sin(#)", "max(#, @)"]
        if v.axes == "yx" and self.is_video and not v.complex:
            ways += ["gaussian(#, 1)", "flip_y(#)", "dilate(#, 2)", "mean(#)", "corners(#, gain)"]
        if v.axes == "n" and v.n <= 64:
            ways += ["mean(#)", "fftshift(#)"]
        start = self.pick(["", "", ", 0.5", ", @", ", gain"])
        before = f"previous(v{len(self.values)}{start})"
        text = self.pick([f"mix(@, {self.pick(ways)}, gain / 2)"] * 5 + ["@ - previous(@)"])
        return self.node(v, text.replace("#", before))

    def control(self, v):
        texts = ["agc(@, release=0.001, most=3)", "limiter(@, 0.5, gain / 1000)"]
        if v.exact and self.chance(0.3):
            text = f"pll(@, {self.hertz(v, 0.1, 0.4)}, {self.hertz(v, 0.001, 0.01)})"
            return self.node(v, text, complex=True)
        return self.node(v, self.pick(texts))

    def along_axis(self, v):
        v, axis = self.real(v), self.pick(v.axes + "c")
        length = getattr(v, axis)
        k, over = self.between(1, min(length, 5)), f"over='{axis}'"
        choices = [
            (f"cumsum(@, {over}) / {length}", length),
            (f"topk(@, {k}, {over})", k),
            (f"box(@, {self.between(1, 9)}, {over})", length),
            (f"median(@, 2, {over})", length),
            (f"convolve(@, {self.weights(3)}, {over})", length),
        ]
        choices += [(f"take(@, argtopk(abs(@), {k}, {over}), {over})", k)] * v.exact
        if v.axes == "yx":
            choices += [("transpose(rename(@, 'yx', 'xy'))", length)]
        text, length = self.pick(choices)
        return self.node(v, text, **{axis: length})

    def regions(self, v):
        v = self.real(v)
        if not v.exact or self.chance(0.2):
            return self.node(v, f"pixelate(@, {self.between(1, 20)})")
        found = self.pick(
            [
                f"blobs(@[0] > 0.5, {self.between(1, 3)}, 4)",
                "detect([[1, 0, 9, 7], [2, 1, 9, 8]], mean(@), @, 0.3, gain, max=4)",
            ]
            + ["regions(@, max=4)"] * (self.is_video and not WARPS.search("".join(self.lines[1:])))
        )
        texts = ["draw(@, #)", "@ * inside(#, @, gain / 4)", "@ * count(#) / 4"]
        texts += ["draw(@, classify(#, amax(crops(@, #, 3, 2), over='yx')))"]
        return self.node(v, self.pick(texts).replace("#", found))

    def hold(self, v):
        return self.node(v, f"hold({self.thin(v).name}, @)")

    def through_frames(self, v):
        hop = self.between(1, 20)
        size, pad = hop * self.between(2, 4), self.pick(["zeros", "reflect"])
        choice = self.between(0, 2)
        if choice == 0:
            return self.node(v, f"unframe(frames(@, {size}, {hop}, pad='{pad}'), {hop}) / 3")
        if choice == 1 and v.c <= 2:
            k = self.between(2, 5)
            return self.slower(v, f"channelize(@, {k})", k, c=v.c * k, complex=True, exact=False)
        return self.node(v, f"istft(gain * stft(@, {size}, {hop}, pad='{pad}'))", exact=False)

    def step(self, v):
        steps = [self.pointwise, self.channels, self.history, self.thin, *[self.combine] * 3]
        steps += [self.feedback, self.pick([self.hold, self.along_axis])]
        if v.axes:
            steps += [self.statistics]
        if v.axes == "yx":
            steps += [*[self.stencil] * 4, *[self.geometry] * 2, self.resize]
            steps += [self.regions, self.picture_tool]
        if self.is_samples(v):
            steps += [self.fir, self.fir, self.frames, self.frames, self.psd, self.recursive]
            steps += [self.sample_by_sample, self.sample_by_sample]
            steps += [self.control, self.through_frames]
            steps += [self.resample] * (v.pace <= 2)
        if v.axes == "n" and v.framed:
            steps += [self.along_frame, self.reduce, *[self.transform] * 2]
        if v.axes in ("yx", "n") and self.chance(0.3):
            steps += [self.model]
        self.pick(steps)(v)
