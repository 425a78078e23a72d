# SPDX-License-Identifier: LGPL-2.1-or-later
"""The user's own portable kernels, which run on both back ends."""

import numpy as np
import pytest
from harness import (
    ElementError,
    Set,
    assert_close,
    image_input,
    random_images,
    run,
    run_images,
    run_signal,
)
from scipy import ndimage

GREY = random_images(5, 37, 45)

LOCAL_RANGE = """
kernel local_range(src, gain) reach=1 {
  float lo = src(0, 0), hi = lo;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) { lo = fminf(lo, src(dx, dy)); hi = fmaxf(hi, src(dx, dy)); }
  return gain * (hi - lo);
}
"""


def shifted(images, dx, dy):
    """Each pixel's neighbour, with the edge repeated."""
    _, height, width, _ = images.shape
    rows = np.clip(np.arange(height) + dy, 0, height - 1)
    return images[:, rows][:, :, np.clip(np.arange(width) + dx, 0, width - 1)]


@pytest.mark.parametrize("options", [{}, {"slices": 3, "batch_size": 1}, {"fuse": False}])
def test_portable_stencil(options):
    images = random_images(3, 31, 45, 3)
    graph = LOCAL_RANGE + "local_range(local_range(in, 2), 0.5)"
    once = 2 * ndimage.morphological_gradient(images, (1, 3, 3, 1), mode="nearest")
    twice = 0.5 * ndimage.morphological_gradient(once, (1, 3, 3, 1), mode="nearest")
    assert_close(run_images(graph, images, **options), twice)


def test_portable_coordinates_channels_and_reach():
    images = random_images(2, 9, 13, 3)
    graph = """
    kernel where(src) { return x + 100 * y + c / 4.0f + width * height; }
    kernel far(x, r=2) reach=r { return x(50, -1) + x(-1, 50, c + 1); }
    kernel guided(grey, colour, weights) { return grey * colour(0, 0, 2) + weights(0, 0, 1); }
    merge(where(in) / 1000, far(in), far(in, 0), guided(in.r, in, [3, 4]))
    """
    _, y, x, c = np.indices(images.shape)
    following = images[..., [1, 2, 2]]
    expected = [
        (x + 100 * y + c / 4 + 9 * 13) / 1000,
        *[shifted(images, 50, -1) + shifted(following, -1, 50)] * 2,
        images[..., :1] * images[..., 2:] + 4,
    ]
    assert_close(run_images(graph, images), np.concatenate(expected, axis=-1))


def test_portable_body_keeps_its_names_and_macros_to_itself():
    graph = """
    kernel first(exp, SIZE_X) reach=1
    {
    #define clamp_it(v) min(max(v, 0.1f), 0.9f)
    #define SCALE 2
      float t = 1, k = 2, n = 3, z = 4, in0 = 5, out = 6, x = 7, y = 8, c = 9; // }
      const char brace = '}'; /* VERBATIM in0 () } */
      return clamp_it(abs(exp(1, 0) - 0.5f) * SCALE) + (t + k + n + z + in0 + out + x + y + c)
          / (brace * SIZE_X);
    }
    kernel second(a) { const float SCALE = 3; return a * SCALE; }
    in | first(2) | second | exp
    """
    first = np.clip(2 * np.abs(shifted(GREY, 1, 0) - 0.5), 0.1, 0.9) + 45 / (ord("}") * 2)
    assert_close(run_images(graph, GREY), np.exp(3 * first))


@pytest.mark.parametrize("chunk", [None, 7])
def test_portable_signal_reads_its_past_across_buffers(chunk):
    samples = np.random.default_rng(1).uniform(-1, 1, (500, 2))
    graph = """
    kernel echo(x, gains) reach=20 { return x(0) + gains * x(99) - x(3, 1 - c); }
    echo(in, [0.5, 0.25])
    """
    padded = np.pad(samples, ((99, 0), (0, 0)))
    expected = samples + [0.5, 0.25] * padded[:-99] - padded[96:-3, ::-1]
    assert_close(run_signal(graph, samples, chunk=chunk).array(), expected)


def test_portable_kernel_takes_a_list_along_a_frame():
    samples = np.random.default_rng(2).uniform(-1, 1, (12, 1))
    graph = "kernel k(s, w) { return s * w + w(0, 3); }; k(frames(in, 4), [1, 0, 2, 5])"
    actual = run_signal(graph, samples).array().reshape(3, 4)
    assert_close(actual, samples.reshape(3, 4) * [1, 0, 2, 5] + 5)


def test_portable_kernel_follows_a_param():
    caps, frames = image_input(GREY[:2])
    graph = "param g = 1; kernel scale(a, g) { return a(0, 0) * g; }; scale(in, 2 * g) | tensor"
    result = run(graph, caps, [frames[0], Set(params="g=3"), frames[1]])
    assert_close(result.out.array(), [2 * GREY[0], 6 * GREY[1]])


def test_portable_typo_is_reported_at_its_own_line(tmp_path):
    path = tmp_path / 'my "new" graph.msdag'
    path.write_text(LOCAL_RANGE.replace("gain *", "gian *") + "local_range(in, 1)")
    with pytest.raises(ElementError, match=r"graph\.msdag[:(]6\b.*gian"):
        run(path, *image_input(GREY))


def test_portable_kernels_of_one_name_stay_apart(tmp_path):
    path = tmp_path / "graph.msdag"
    for factor in (2, 3, 2):
        path.write_text(f"kernel k(a) {{ return {factor} * a; }}\nk(in) | tensor")
        assert_close(run(path, *image_input(GREY)).out.array(), factor * GREY)


def test_allow_code_refuses_a_kernel():
    with pytest.raises(ElementError, match="allow-code"):
        run_images(LOCAL_RANGE + "local_range(in, 1)", GREY, allow_code=False)
