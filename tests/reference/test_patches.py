# SPDX-License-Identifier: LGPL-2.1-or-later
"""A GPU's kernels with windows in registers, which the CPU back end runs here too."""

import random

import image_reference as reference
import numpy as np
import pytest
from commands import shell
from harness import SECOND, ElementError, assert_close, random_images, run, run_images, usually
from stencil_chains import CHAINS, SMALL, random_chain
from video_reference import Video


@pytest.fixture(autouse=True)
def gpu_kernels(monkeypatch):
    monkeypatch.setenv("MSDAG_GPU_KERNELS", "1")


@pytest.mark.parametrize("seed", range(CHAINS))
def test_a_random_chain_of_small_stencils_is_right_however_it_is_cut(seed):
    rng = random.Random(seed)
    images = random_images(2, rng.randint(8, 150), rng.randint(8, 400), rng.choice([1, 1, 3]), seed)
    graph, expected = random_chain(rng, images[1], SMALL)
    print(images.shape, graph)

    whole = run_images(graph, images, slices=1, batch_size=2)
    np.testing.assert_allclose(np.atleast_3d(whole[1]), expected, rtol=0, atol=1e-5)
    np.testing.assert_array_equal(run_images(graph, images, slices=7), whole)


@pytest.mark.parametrize(
    ("width", "height"), usually([(1283, 721), (5, 3), (64, 2)], [(1283, 721)])
)
def test_each_stencil_of_a_chain_repeats_its_own_edge(width, height):
    images = random_images(1, height, width)
    expected = reference.dilate(reference.gaussian(reference.box(images[0], 1), 0.6), 1)
    actual = run_images("in | box(1) | gaussian(0.6) | dilate(1)", images, slices=5)
    np.testing.assert_allclose(np.atleast_3d(actual[0]), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "format", usually(["NV12", "I420", "A420", "Y42B", "YUV9", "GBR", "P010_10LE"], ["NV12"])
)
def test_the_planes_of_one_kernel_end_together_in_each_slice(format):
    source = Video(format, 643, 363)
    levels = source.random_levels()
    image = source.to_image(levels)
    expected = np.dstack([reference.gaussian(image[..., :3], 0.6), image[..., 3:]])
    for slices in (1, 11):
        output = run("gaussian(in, 0.6)", source.caps, [source.pack(levels)], slices=slices).out
        source.assert_holds(output.data, expected)


TILED = {
    "gaussian(in, 2)": lambda image: reference.gaussian(image, 2),
    "in - dilate(gaussian(in, 1.4), 1)": lambda image: (
        image - reference.dilate(reference.gaussian(image, 1.4), 1)
    ),
    "box(in, 9)": lambda image: reference.box(image, 9),
}
TILED_CASES = [
    ("NV12", 523, 45, "gaussian(in, 2)"),
    ("RGBA", 1283, 403, "gaussian(in, 2)"),
    ("RGB", 523, 45, "box(in, 9)"),
    *[("RGB", 37, 3, graph) for graph in TILED],
]


@pytest.mark.parametrize(
    ("format", "width", "height", "graph"), usually(TILED_CASES, TILED_CASES[:1])
)
def test_tiles_meet_at_their_edges_and_in_slices(format, width, height, graph):
    assert " tile of " in shell(
        f"msdag plan '{graph}' --input {format}:{width}x{height} --after fit"
    )
    source = Video(format, width, height)
    levels = [source.random_levels(seed) for seed in range(2)]
    frames = [source.pack(each) for each in levels]
    whole = run(graph, source.caps, frames, slices=1, batch_size=2, batch_timeout=60 * SECOND).out

    image = source.to_image(levels[1])
    source.assert_holds(
        whole.buffers[1].data, np.dstack([TILED[graph](image[..., :3]), image[..., 3:]])
    )
    assert run(graph, source.caps, frames, slices=7).out.data == whole.data


SCALES = [("area", 1, 571), ("area", 3, 1283), ("cubic", 3, 853)]


@pytest.mark.parametrize(("method", "channels", "width"), usually(SCALES, SCALES[:1]))
def test_tiles_follow_a_scale_with_no_short_pattern(method, channels, width):
    graph = f"resize(in, {width}, 242, method='{method}')"
    spec = f"{'GRAY8' if channels == 1 else 'RGB'}:1922x1089"
    assert " tile of " in shell(f'msdag plan "{graph}" --input {spec} --after fit')
    images = random_images(1, 1089, 1922, channels)
    whole = run_images(graph, images, slices=1)
    assert_close(np.atleast_3d(whole[0]), reference.resize(images[0], width, 242, method), 1e-5)
    np.testing.assert_array_equal(run_images(graph, images, slices=7), whole)


@pytest.mark.parametrize("format", usually(["NV12", "YUY2", "v210", "RGBA"], ["NV12"]))
def test_a_delayed_picture_is_made_again_from_its_planes(format):
    source = Video(format, 132, 35)
    levels = [source.random_levels(seed) for seed in range(5)]
    graph = "merge(delay(in, 2), delay(delay(1 - in))) | tensor"
    actual = run(graph, source.caps, [source.pack(each) for each in levels], batch_size=2)
    old = np.array([source.to_image(levels[max(i - 2, 0)])[..., :3] for i in range(5)])
    assert_close(actual.out.array(), np.concatenate([old, 1 - old], -1), 1e-6)


def test_a_kernel_keeps_its_names_and_its_macros():
    graph = """kernel twice(s) {
      #define TWICE(a) a a
      float v = 0;
      TWICE(for (int i = 0; i < 2; i++) v += s(i, 0); for (int j = 0; j < 1; j++) v += s(0, j);)
      return v;
    }
    kernel named(s) {
      #define step 2
      float patch_ = 0, run = 1, strip = 0;
      for (int i = 0; i < step; i++) patch_ += run * s(i, 0);
      return patch_ + strip;
    }
    twice(in) - named(in)"""
    images = random_images(1, 200, 320)
    right = np.concatenate([images[:, :, 1:], images[:, :, -1:]], 2)
    assert_close(run_images(graph, images), 3 * images + right)


def test_an_error_after_an_unrolled_loop_names_its_line():
    graph = """kernel k(s) {
      float sum = 0;
      for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++)
        sum += s(i, j);
      return no_such_function(sum);
    }
    k(in)"""
    with pytest.raises(ElementError, match=r"[:(]5[:)].*no_such_function"):
        run_images(graph, random_images(1, 16, 16))
