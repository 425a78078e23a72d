# SPDX-License-Identifier: LGPL-2.1-or-later
"""`previous` on pictures, against plain loops around SciPy's and OpenCV's filters."""

import image_reference as ref
import numpy as np
from commands import launch
from frames import pack_frame, video_caps
from harness import PIPELINES, assert_close, image_input, random_images, run, run_images
from signals import recur
from video_runs import run_outputs


def test_cycles_through_image_filters():
    images = random_images(7, 37, 45, 3)
    black = np.zeros_like(images[0])
    gain = recur(lambda g, image: g + 0.5 * (0.3 - g * image.mean((0, 1))), images, 1)
    cases = {
        "max(in, 0.9 * previous(Y))": recur(lambda y, v: np.maximum(v, 0.9 * y), images),
        "mix(gaussian(previous(Y, in), 1.5), in, 0.3)": recur(
            lambda y, v: 0.7 * ref.gaussian(y, 1.5) + 0.3 * v, images, images[0]
        ),
        "in - 0.5 * dilate(flip_x(previous(Y)), 2)": recur(
            lambda y, v: v - 0.5 * ref.dilate(y[:, ::-1], 2), images, black
        ),
        "in + 0.5 * resize(resize(previous(Y), 20, 12), 45, 37)": recur(
            lambda y, v: v + 0.5 * ref.resize(ref.resize(y, 20, 12), 45, 37), images, black
        ),
        "in - mean(previous(Y)) + previous(Y).r": recur(
            lambda y, v: v - y.mean((0, 1)) + y[..., :1], images, black
        ),
        "previous(Y, 1) + 0.5 * (0.3 - mean(in * previous(Y, 1)))": gain,
        "previous(in, 0.5)": np.concatenate([black[None] + 0.5, images[:-1]]),
    }
    header = "\n".join(f"Y = {text}".replace("Y", f"y{i}") for i, text in enumerate(cases))
    graphs = {f"o{i}": f"tensor(y{i})" for i in range(len(cases))}
    outputs = run_outputs(*image_input(images), graphs, header)
    for name, expected in zip(graphs, cases.values(), strict=True):
        assert_close(outputs[name].array().reshape(expected.shape), expected)


def test_cycles_on_frames_that_come_in_bursts():
    images = random_images(5, 37, 45)
    header = """held = hold(decimate(in, 3), in)
        a = max(held, 0.9 * previous(a))
        b = held + 0.5 * gaussian(previous(b), 1)"""
    outputs = run_outputs(*image_input(images), {"oa": "tensor(a)", "ob": "tensor(b)"}, header)
    steps = {
        "oa": lambda y, v: np.maximum(v, 0.9 * y),
        "ob": lambda y, v: v + ref.gaussian(y, 1) / 2,
    }
    for name, step in steps.items():
        expected = recur(step, images[[0, 0, 0, 3, 3]], 0 * images[0])
        assert_close(outputs[name].array().reshape(images.shape), expected)


def test_a_cycle_of_numbers_controls_the_exposure():
    images = random_images(6, 20, 24)
    header = "gain = mix(previous(gain, 1), 0.25 / mean(in), 0.5)"
    out = run_outputs(*image_input(images), {"o": "tensor(in * gain)"}, header)["o"]
    gain = recur(lambda g, image: 0.5 * g + 0.125 / image.mean(), images, 1)
    assert_close(out.array().reshape(images.shape), images * gain[:, None, None, None])


def test_a_pixel_that_is_not_finite_stays_out_of_the_state():
    images = random_images(5, 9, 11)
    images[1, 4, 5] = 0
    graph = "y = 1 / in + 0.5 * box(previous(y), 1); y < 1e30 ? y : 0"
    with np.errstate(divide="ignore"):
        held = recur(
            lambda y, v: np.where(v > 0, 1 / v + 0.5 * ref.box(y, 1), y), images, 0 * images[0]
        )
    assert_close(run_images(graph, images).reshape(images.shape), np.where(images > 0, held, 0))


def test_a_pointwise_cycle_does_not_soften_chroma():
    caps, rng = video_caps("NV12", 16, 12), np.random.default_rng(0)
    planes = [np.full((12, 16), 128), *rng.integers(100, 156, (2, 6, 8))]
    frame = pack_frame(caps, planes)
    out = run("out = max(in, 0.99 * previous(out))", caps, [frame] * 4).out
    assert [buffer.data for buffer in out.buffers] == [bytes(frame)] * 4


def test_a_cycle_through_a_filter_deinterlaces():
    caps = video_caps("GRAY8", 16, 12, **{"interlace-mode": "interleaved"})
    frames = list(np.random.default_rng(0).integers(0, 256, (4, 12, 16), np.uint8))
    graphs = {"cycle": "a", "spelt": "b", "fields": "c"}
    header = """a = mix(in, box(previous(a), 1), 0.5)
        b = mix(deinterlace(in), box(previous(b), 1), 0.5)
        c = mix(in, previous(c), 0.5)"""
    outputs = run_outputs(caps, frames, graphs, header)
    assert outputs["cycle"].data == outputs["spelt"].data
    assert outputs["cycle"].fields["interlace-mode"] == "progressive"
    assert outputs["fields"].fields["interlace-mode"] == "interleaved"


def test_the_trails_recipe(tmp_path):
    launch("trails.msdag", tmp_path, {"num-buffers=300": "num-buffers=5"})
    images = random_images(4, 24, 32, 3) ** 8
    images = np.rint(images * 255) / 255
    out = run(PIPELINES / "trails.msdag", *image_input(images)).out.array()
    trails = recur(lambda y, v: np.maximum(v, 0.95 * ref.gaussian(y, 1)), images, 0 * images[0])
    assert abs(out - 255 * trails).max() <= 0.501
