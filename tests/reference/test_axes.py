# SPDX-License-Identifier: LGPL-2.1-or-later
"""Operators along named axes, against NumPy, SciPy and OpenCV.

Here an array has the axes (items, y, x, c, n), with length 1 for any that a value lacks.
"""

import cv2
import numpy as np
import pytest
from harness import (
    SECOND,
    assert_close,
    audio_caps,
    chunks,
    image_input,
    random_images,
    run,
)
from interlaced_clips import PROGRESSIVE, Clip, assert_frames
from manual import run_page
from mistakes import assert_refused_at_mark
from scipy import ndimage
from signal_runs import run_many
from video_reference import Video

Y, X, C, N = 1, 2, 3, 4
AXES = {"y": Y, "x": X, "c": C, "n": N}
WHOLE, SLICED = {"batch_size": 1, "slices": 1}, {"batch_size": 1, "slices": 5}
BATCHED = {"batch_size": 2, "batch_timeout": 60 * SECOND}
UNFUSED = {"fuse": False}


def check(source, cases, caps, cuts, tolerance):
    """`cases` maps expressions in `x` to arrays. Each cut has buffers and properties."""
    texts = [f"({text}) | tensor" for text in cases]
    first, *others = (run_many(source, texts, caps, buffers, **how) for buffers, how in cuts)
    for i, (text, expected) in enumerate(cases.items()):
        assert all(other[i].data == first[i].data for other in others), f"{text} depends on the cut"
        actual = first[i].array()
        if np.iscomplexobj(expected):
            actual = actual.view(np.complex64)
        try:
            assert [n for n in actual.shape if n > 1] == [n for n in expected.shape if n > 1]
            assert_close(actual.ravel(), expected.ravel(), tolerance)
        except AssertionError as error:
            raise AssertionError(f"{text[:200]}: {error}") from None


@pytest.fixture(params=["sliced", pytest.param("batched", marks=pytest.mark.thorough)])
def check_images(request):
    def check_cuts(source, cases, images, tolerance=1e-6):
        caps, frames = image_input(images)
        cuts = [SLICED, WHOLE] if request.param == "sliced" else [SLICED, BATCHED, UNFUSED]
        check(source, cases, caps, [(frames, how) for how in cuts], tolerance)

    return check_cuts


def check_frames(cases, frames, tolerance=1e-6, header=""):
    """The graph's `x` is `frames`, which is (items, 1, 1, c, n)."""
    items, *_, channels, size = frames.shape
    samples = frames[:, 0, 0].swapaxes(1, 2).reshape(-1, channels).astype("<f4")
    how = {"batch_size": items * size, "batch_timeout": 0}
    cuts = [([samples], how), (chunks(samples, size * 2 // 3 + 1), how)]
    check(f"frames(in, {size}); {header}", cases, audio_caps(channels=channels), cuts, tolerance)


def random_frames(items, channels, size):
    values = np.random.default_rng(0).uniform(-1, 1, (items, 1, 1, channels, size))
    return values.astype(np.float32).astype(float)


def argtopk(x, k, axis=N):
    """A stable sort, so that ties keep their order. NaN comes first."""
    order = np.lexsort((np.where(np.isnan(x), 0, -x), ~np.isnan(x)), axis)
    return order.take(range(k), axis)


def topk(x, k, axis=N):
    return np.take_along_axis(x, argtopk(x, k, axis), axis)


def pixels_along_n(images):
    return np.moveaxis(images.reshape(len(images), 1, 1, -1, images.shape[C]), -1, C)


def window(over, radius):
    return [2 * radius + 1 if axis in over else 1 for axis in "tyxcn"]


def box(x, radius, over):
    return ndimage.uniform_filter(x, window(over, radius), mode="nearest")


def median(x, radius, over):
    return ndimage.median_filter(x, window(over, radius), mode="nearest")


def convolve(x, weights, over):
    weights = np.array(weights, float, ndmin=len(over))
    laid = np.moveaxis(
        weights.reshape(weights.shape + (1,) * (5 - weights.ndim)),
        range(len(over)),
        [AXES[axis] for axis in over],
    )
    return ndimage.correlate(x, laid, mode="nearest")


def test_inverse_trigonometry():
    x = random_frames(2, 1, 50)
    x[0, ..., :3] = -1, 1, 0
    with np.errstate(invalid="ignore"):
        cases = {
            "asin(1.1 * x)": np.arcsin(np.float32(1.1) * x.astype(np.float32)),
            "acos(x)": np.arccos(x),
            "atan(30 * x)": np.arctan(30 * x),
            "x * asin(0.5) + acos(p) * atan(2)": x * np.pi / 6 + np.arccos(0.3) * np.arctan(2),
        }
    check_frames(cases, x, header="param p = 0.3")


def test_rename_and_index(check_images):
    images = random_images(3, 7, 9, 3)
    x = images[..., None]
    cases = {
        "rename(x, 'x', 'n')": x.swapaxes(X, N),
        "rename(x, 'c', 'n')": x.swapaxes(C, N),
        "rename(x, 'yx', 'xy')": x.swapaxes(Y, X),
        "rename(x, 'yxc', 'xyn')": x.swapaxes(Y, X).swapaxes(C, N),
        "rename(x, 'y, x, c', 'x, c, y')": x.transpose(0, C, Y, X, N),
        "rename(x.g, 'y', 'c')": x[:, :, :, [1]].swapaxes(Y, C),
        "rename(complex(x, 1 - x), 'y', 'n')": (x + 1j * (1 - x)).swapaxes(Y, N),
        "rename(x, 'x', 'x') * rename([1, 2, 3, 4], 'c', 'n')": x * [1, 2, 3, 4],
        **{f"index(x, '{axis}')": np.indices(x.shape)[AXES[axis]] for axis in "yxc"},
        "index(rename(complex(x, x), 'x', 'n'), 'n')": np.indices(x.swapaxes(X, N).shape)[N],
    }
    check_images("in", cases, images)


ROWS = [[1, -2, 0.5], [0, 3, 1], [2, 0, -1], [1, 1, 4]]


def test_filters_along_the_axes_of_an_image(check_images):
    images = random_images(3, 21, 70, 3)
    x = images[..., None]
    cases = {
        **{f"box(x, 2, '{over}')": box(x, 2, over) for over in ["y", "c", "xy", "xc"]},
        "box(x, 12, over='x')": box(x, 12, "x"),
        **{f"median(x, 1, '{over}')": median(x, 1, over) for over in ["x", "c", "yc"]},
        "median(x, 3, over='y')": median(x, 3, "y"),
        "convolve(x, [1, 2, 4, -1], over='y')": convolve(x, [1, 2, 4, -1], "y"),
        "convolve(x, [1, 2, 4], over='c')": convolve(x, [1, 2, 4], "c"),
        f"convolve(x, {ROWS}, over='xy')": convolve(x, ROWS, "xy"),
        f"convolve(x, p * {ROWS}, over='xy')": 2 * convolve(x, ROWS, "xy"),
    }
    check_images("in; param p = 2", cases, images)


def test_filters_along_frames_and_maps():
    x = random_frames(5, 6, 90)
    m = x.swapaxes(C, Y)
    long = np.random.default_rng(1).uniform(-1, 1, 130).round(3).tolist()
    cases = {
        "box(x, 20)": box(x, 20, "n"),
        "box(complex(x, 2 * x), 1, over='n')": box(x, 1, "n") * (1 + 2j),
        "box(m, 2)": box(m, 2, "yn"),
        "box(m, 9, over='y')": box(m, 9, "y"),
        "median(x[0], 2)": median(x[..., :1, :], 2, "n"),
        "median(x, 24)": median(x, 24, "n"),
        "median(m, 1, over='yn')": median(m, 1, "yn"),
        "median(x, 3, over='cn')": median(x, 3, "cn"),
        f"convolve(x, {long})": convolve(x, long, "n"),
        f"convolve(m, {ROWS})": convolve(m, ROWS, "yn"),
        f"convolve(m, {ROWS}, over='ny')": convolve(m, ROWS, "ny"),
    }
    check_frames(cases, x, 2e-6, header="m = rename(x, 'c', 'y')")


@pytest.mark.thorough
@pytest.mark.parametrize(("channels", "size"), [(2, 1 << 18), (8, 600_000)])
def test_very_long_frames(channels, size):
    x = np.rint(random_frames(2, channels, size) * 512) / 512
    cases = {
        "box(x, 20)": box(x, 20, "n"),
        "median(x, 2)": median(x, 2, "n"),
        "cumsum(rename(x, 'cn', 'nc'), over='c')": x.swapaxes(N, C).cumsum(C),
    }
    check_frames(cases, x)


def test_cumsum_and_topk_of_images(check_images):
    images = random_images(3, 150, 37, 3)
    x = images[..., None]
    cases = {
        **{f"cumsum(x, over='{axis}')": x.cumsum(AXES[axis]) for axis in "yxc"},
        "cumsum(x.r, over='yx')": x[:, :, :, :1].cumsum(Y).cumsum(X),
        "topk(x, 5, over='y')": topk(x, 5, Y),
        "argtopk(x, 5, over='y')": argtopk(x, 5, Y),
        "argtopk(x, 37, over='x')": argtopk(x, 37, X),
        "argtopk(x, 2, over='c')": argtopk(x, 2, C),
        "argtopk(x, 6, over='yx')": argtopk(pixels_along_n(images), 6),
    }
    check_images("in", cases, images, 2e-7)


@pytest.mark.parametrize(
    ("items", "channels", "size", "ks"),
    [
        (3, 2, 13000, [1, 300, 5000]),
        (700, 3, 5, [1, 3]),
        pytest.param(2, 1, 65536, [3, 1024, 1025, 65536], marks=pytest.mark.thorough),
        pytest.param(9, 5, 4097, [17, 4096, 4097], marks=pytest.mark.thorough),
        pytest.param(4, 1, 1, [1], marks=pytest.mark.thorough),
    ],
)
def test_cumsum_and_topk_of_frames(items, channels, size, ks):
    x = np.rint(random_frames(items, channels, size) * 512) / 512
    cases = {
        "cumsum(x)": x.cumsum(N),
        "cumsum(complex(x, 1))": (x + 1j).cumsum(N),
        **{f"argtopk(x, {k})": argtopk(x, k) for k in ks},
        f"topk(x, {ks[-1]})": topk(x, ks[-1]),
    }
    check_frames(cases, x, tolerance=0)


@pytest.mark.parametrize("size", [100_000, pytest.param(1 << 23, marks=pytest.mark.thorough)])
def test_each_running_sum_is_rounded_only_once(size):
    samples = np.random.default_rng(2).uniform(0, 1, size).astype(np.float32)
    actual = run(f"cumsum(frames(in, {size}))", audio_caps(), [samples]).out.array().ravel()
    np.testing.assert_allclose(actual, samples.cumsum(dtype=float), rtol=6.1e-8)
    assert (np.diff(actual) >= 0).all()


def test_values_that_are_not_finite():
    nan, inf = np.nan, np.inf
    rows = [[1, inf, 3, nan, -inf, nan], [-0.0, 0, -1, 0, -inf, 2], [-inf] * 6, [2, 2, 5, 2, 5, 1]]
    x = np.reshape(rows, (4, 1, 1, 1, 6))
    table = np.arange(10.0, 14)
    cases = {
        "cumsum(x)": x.cumsum(N),
        "topk(x, 5)": topk(x, 5),
        "argtopk(x, 6)": argtopk(x, 6),
        "argtopk(x, 1)": x.argmax(N),
        f"take({table.tolist()}, x)": np.where(
            np.isnan(x), nan, table[np.nan_to_num(x).clip(0, 3).astype(int)]
        ),
    }
    check_frames(cases, x, tolerance=0)


def test_take_from_frames():
    x = random_frames(5, 2, 40)
    x[0, ..., :4] = np.float32([0.49999997, 0.5, 0.25, -0.5])
    held = np.floor(x * 64 + 0.5).clip(0, 39).astype(int)
    order = [1, 0] * 20
    cases = {
        "take(x, argtopk(x, 3))": topk(x, 3),
        "take(x, argmax(x))": x.max(N),
        "take(x, 64 * x)": np.take_along_axis(x, held, N),
        "take([5, 7], x)": np.where(x < 0.5, 5, 7),
        "take(x, 39 - index(x, 'n'))": x[..., ::-1],
        "take(x, 7)": x[..., 7],
        "take(x, [3, 39])": x[..., [3, 39]],
        "take(complex(x, -x), [p, 0, p + 1])": x[..., [2, 0, 3]] * (1 - 1j),
        f"take(x, {order}, over='c')": x[:, :, :, order],
        "x[0] * take(cumsum([1, 2, p]), p) * take(topk([1, 9, 4], 2), 1)": 20 * x[..., :1, :],
    }
    check_frames(cases, x, header="param p = 2")


def test_take_from_images(check_images):
    images = random_images(3, 21, 70, 3)
    x = images[..., None]
    levels = np.rint(x * 255).astype(int)
    counts = np.apply_along_axis(np.bincount, N, pixels_along_n(levels), minlength=256)
    cases = {
        "take(histogram(x), 255 * x)": np.take_along_axis(counts, levels, N),
        "take(x, argmax(x, over='c'), over='c')": x.max(C),
        "take(x, [2, 1, 0, 1], over='c')": x[:, :, :, [2, 1, 0, 1]],
        "take(x, 255 * x.g, over='x')": np.take_along_axis(x, levels[:, :, :, [1]].clip(0, 69), X),
        "take(x, [20, 3], over='y')": x[:, [20, 3]],
        "take(x, argtopk(x, 4, over='yx'), over='yx')": topk(pixels_along_n(images), 4),
        "take([[1, 2, 3], [4, 5, 6]], 255 * x, over='yx')": levels.clip(0, 5) + 1,
        "box(take([0.5, 1], x), 1)": box(np.where(x < 0.5, 0.5, 1), 1, "yx"),
    }
    check_images("in", cases, images)


def test_fields_are_kept_unless_rows_mix_or_move():
    clip = Clip("top", "GRAY8")
    whole, fields = (np.array(i)[..., None] for i in (clip.deinterlaced(), clip.images))
    kept = {
        "box(in, 1, over='x')": box(fields, 1, "x"),
        "cumsum(in, over='x') / 11": fields.cumsum(X) / 11,
        "topk(in, 4, over='x')": topk(fields, 4, X),
        "take(in, [3, 1], over='x')": fields[:, :, [3, 1]],
        "take([0, 1], in)": (fields > 0.5) * 1.0,
    }
    deinterlaced = {
        "median(in, 1, over='y')": median(whole, 1, "y"),
        "cumsum(in, over='y') / 12": whole.cumsum(Y) / 12,
        "topk(in, 4, over='y')": topk(whole, 4, Y),
        "take(in, [3, 1], over='y')": whole[:, [3, 1]],
        "in | rename('y', 'n') | rename('n', 'y')": whole,
    }
    cases = kept | deinterlaced
    outputs = run_many("in", list(cases), clip.caps, clip.buffers)
    for (text, images), output in zip(cases.items(), outputs, strict=True):
        firsts = clip.firsts if text in kept else [PROGRESSIVE] * 4
        assert_frames(clip, output, images[..., 0], firsts, text)


def test_alpha_stays_only_while_the_pixels_keep_their_places():
    source = Video("RGBA", 6, 5)
    levels = source.random_levels()
    alpha, opaque = source.to_image(levels)[..., 3], np.ones((5, 6))
    cases = {
        "take(cumsum(histogram(in)), 255 * in)": alpha,
        "topk(in, 3, over='c')": alpha,
        "box(in, 1, over='c')": alpha,
        "rename(in, 'xy', 'yx')": alpha.T,
        "take(in, 5 - xpos(in), over='x')": opaque,
        "topk(in, 5, over='y')": opaque,
        "in | rename('x', 'n') | rename('n', 'x')": opaque,
    }
    texts = [f"rgba({text}).a | tensor" for text in cases]
    outputs = run_many("in", texts, source.caps, [source.pack(levels)])
    for expected, output in zip(cases.values(), outputs, strict=True):
        assert_close(output.array()[0, ..., 0], expected)


OWN_TABLES = """in
def equalized(g) = {
  below = cumsum(histogram(g))
  first = amin(below > 0 ? below : amax(below))
  take((below - first) / (amax(below) - first), 255 * g)
}
def otsu_level(g) = {
  h = histogram(g)
  count = cumsum(h)
  moment = cumsum(h * index(h, 'n'))
  spread = (amax(moment) / amax(count) * count - moment) ^ 2 / (count * (amax(count) - count))
  argmax(max(spread, 0))
}
def tile_of(place, size, tiles) = (place + 0.5) * tiles / size
def contrast_limited(g, clip, tiles) = {
  level = round(255 * g)
  u = tile_of(xpos(g), width(g), tiles)
  v = tile_of(ypos(g), height(g), tiles)
  bins = tiles * tiles * 256
  all = histogram((floor(v) * tiles + floor(u)) * 256 + level, bins, 0, bins)
  bin = index(histogram(g), 'n')
  h = take(all, 256 * rename(index(histogram(g, tiles * tiles), 'n'), 'n', 'y') + bin)
  area = width(g) * height(g) / tiles ^ 2
  limit = floor(clip * area / 256)
  excess = sum(max(h - limit, 0), over='n')
  step = floor(256 / (excess % 256))
  even = min(h, limit) + floor(excess / 256) + (bin % step == 0 && bin / step < excess % 256)
  curves = round(cumsum(even) * 255 / area)
  u = u - 0.5 - 0.5 * tiles / width(g)
  v = v - 0.5 - 0.5 * tiles / height(g)
  left = max(floor(u), 0) * 256 + level
  right = min(floor(u) + 1, tiles - 1) * 256 + level
  top = max(floor(v), 0) * tiles * 256
  bottom = min(floor(v) + 1, tiles - 1) * tiles * 256
  across = u - floor(u)
  upper = mix(take(curves, top + left, 'yn'), take(curves, top + right, 'yn'), across)
  lower = mix(take(curves, bottom + left, 'yn'), take(curves, bottom + right, 'yn'), across)
  mix(upper, lower, v - floor(v)) / 255
}"""


def test_a_graph_computes_its_own_tables():
    ramp = np.linspace(0.3, 1, 96)[:, None]
    levels = np.rint(20 + 200 * random_images(2, 64, 96) ** 2 * ramp).astype(np.uint8)
    texts = ["equalized(x)", "otsu_level(x)", "contrast_limited(x, 3, 4)"]
    outputs = run_many(OWN_TABLES, [f"{t} | tensor" for t in texts], *image_input(levels / 255))
    for frame, equalized, level, limited in zip(levels, *(o.array() for o in outputs), strict=True):
        assert level == cv2.threshold(frame, 0, 255, cv2.THRESH_OTSU)[0]
        assert np.abs(255 * equalized[..., 0] - cv2.equalizeHist(frame)).max() < 0.501
        assert np.abs(255 * limited[..., 0] - cv2.createCLAHE(3, (4, 4)).apply(frame)).max() < 1.51


def test_the_commands_of_the_manual(tmp_path):
    assert run_page("docs/axes.md", tmp_path)[0].count("name=(string)bins") == 30


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("rename(in, @'n', 'x')", "with no axis n"),
        ("rename(in, 'x', @'z')", "the axes are y, x, c and n, as in to='x'"),
        ("rename(in, 'x', @'c')", "rename(x, 'xc', 'cx')"),
        ("rename(in, 'yx', @'nn')", "give each axis one new name"),
        ("index(in, @'yx')", "one axis"),
        ("index(in, @1)", "a string in quotes"),
        ("cumsum(@in)", "name another axis, as in over='x'"),
        ("topk(in, @4, over='c')", "k may be from 1 to 3"),
        ("topk(in, @0, over='c')", "a whole number from 1"),
        ("topk(@complex(in, in), 1, over='c')", "needs a real value"),
        ("argtopk(rename(in, 'c', 'n'), 2, @'yx')", "name n too"),
        ("take(histogram(in), @-1)", "places go from 0 to 255"),
        ("take(in, @[0, 2.5], over='c')", "cannot take place 2.5"),
        ("take(histogram(in), @complex(in, in))", "places must be real"),
        ("@take(histogram(in), merge(in, in))", "do not line up along c"),
        ("@take(histogram(in), decimate(in, 2))", "different rates"),
        ("box(in, 1, @'yxc')", "one axis or two"),
        ("box(in, 1, @'n')", "with no axis n"),
        ("median(@complex(histogram(in), 0))", "needs a real value"),
        ("convolve(in, @[[1, 2], [3, 4]], over='x')", "give a flat list, or name two axes"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_remedy(graph, words):
    assert_refused_at_mark(graph, words)
