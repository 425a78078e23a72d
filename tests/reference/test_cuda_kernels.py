# SPDX-License-Identifier: LGPL-2.1-or-later
"""The user's own CUDA kernels.

Without a GPU, each graph is still compiled by NVRTC, up to the CPU back end's refusal.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import (
    BACKEND,
    TIMEOUT,
    ElementError,
    assert_close,
    image_input,
    needs_gpu,
    random_images,
    run,
    run_images,
    run_signal,
)
from scipy import ndimage

KERNELS = Path(__file__).resolve().parent / "kernels"
GREY = random_images(5, 37, 45)


@pytest.fixture
def compiled(monkeypatch):
    """Calls a function that runs a CUDA graph. With no GPU, the test ends once that compiles."""
    monkeypatch.setenv("MSDAG_CHECK_NVRTC", "1")

    def call(function, *arguments, **options):
        try:
            return function(*arguments, **options)
        except ElementError as error:
            if BACKEND == "cpu" and "which the CPU back end cannot run" in str(error):
                pytest.skip("compiled by NVRTC; running it needs MSDAG_TEST_BACKEND=cuda")
            if BACKEND == "cpu" and "NVRTC" in str(error) and "could not compile" not in str(error):
                pytest.skip("needs NVRTC")
            if "such as cuda_fp16.h, were not found" in str(error):
                pytest.skip("needs the toolkit's headers")
            if BACKEND == "cpu" and "no CUDA back end" in str(error):
                pytest.skip("needs a build with CUDA")
            raise

    return call


BLUR = f"""cuda '{KERNELS}/blur.cu' tiled_blur(src: read f32, dst: write f32 like src,
    width(src): int, height(src): int) block=[16, 16]
"""
SMALL = f"cuda '{KERNELS}/small.cu'"
STAMP = f"{SMALL} stamp(img: update f32, width(img): int, level: float) grid=[1] block=[64]\n"
SWAP = f"""{SMALL} swap_and_dim(src: read u8, pitch(src): size_t, dst: write u8 like src,
    width(src): int, height(src): int, divisor: uint8_t = 2)
"""


def test_cuda_on_the_cpu_says_what_to_do(monkeypatch):
    monkeypatch.delenv("MSDAG_CHECK_NVRTC", raising=False)
    with pytest.raises(ElementError, match=r"'tiled_blur' is a CUDA kernel.*portable 'kernel'"):
        run_images(BLUR + "tiled_blur(in)", GREY, backend="cpu")


@pytest.mark.parametrize("options", [{}, {"batch_size": 3}, {"batch_size": 1, "slices": 4}])
def test_cuda_tiled_blur(compiled, options):
    actual = compiled(run_images, BLUR + "1 - tiled_blur(in)", GREY, **options)
    assert_close(actual, 1 - ndimage.uniform_filter(GREY, (1, 5, 5, 1), mode="nearest"))


def test_cuda_atomic_histogram(compiled):
    graph = f"""cuda '{KERNELS}/histogram.cu' count_levels(pixels: read u8, count(pixels): size_t,
        bins: write u32 [n=256]) grid=[4] block=[128] shared=256 * 4
    count_levels(in)"""
    expected = [np.bincount(np.rint(i * 255).astype(int).ravel(), minlength=256) for i in GREY]
    actual = compiled(run_images, graph, GREY, batch_size=2)
    np.testing.assert_array_equal(actual.reshape(-1, 256), expected)


@pytest.mark.parametrize("batch_size", [1, 4])
def test_cuda_background_model_keeps_its_state(compiled, batch_size):
    graph = f"""cuda '{KERNELS}/background.cu' background(frame: read f32,
        model: state f32 like frame [c=2], distance: write f32 like frame, count(frame): int,
        rate: float) block=[128]
    param rate = 0.25
    merge(background(in, rate), background(in, 0.5))"""

    def distances(rate):
        mean = variance = 0
        for frame in GREY:
            change = frame - mean
            yield np.abs(change) / np.sqrt(variance + 0.01)
            mean, variance = mean + rate * change, variance + rate * (change**2 - variance)

    expected = np.concatenate([list(distances(0.25)), list(distances(0.5))], axis=-1)
    assert_close(compiled(run_images, graph, GREY, batch_size=batch_size), expected)


def test_cuda_bytes_with_a_pitch(compiled):
    images = random_images(2, 19, 21, 4)
    expected = images[..., [2, 1, 0, 3]]
    expected[..., 0] = np.rint(expected[..., 0] * 255) // 2 / 255
    assert_close(compiled(run_images, SWAP + "swap_and_dim(rgba(in))", images), expected)


def test_cuda_output_of_its_own_shape(compiled):
    graph = f"""{SMALL} halve(width(dst): int, height(dst): int, src: read f32, width(src): int,
        dst: write f32 like src [x=floor(width(src) / 2), y=floor(height(src) / 2)])
    halve(in)"""
    assert_close(compiled(run_images, graph, GREY), GREY[:, :36:2, :44:2])


@pytest.mark.parametrize("chunk", [None, 33])
def test_cuda_runs_of_samples_with_a_table(compiled, chunk):
    graph = f"""{SMALL} running_sum(x: read f32, weights: read f32, length(x): int,
        sum: state f64 [c=1], sums: write f32 [c=1]) grid=1 block=1
    running_sum(in, [2, -1])"""
    samples = np.random.default_rng(2).uniform(-1, 1, (1000, 2))
    actual = compiled(run_signal, graph, samples, chunk=chunk).array()
    assert_close(actual[:, 0], np.cumsum(samples @ [2, -1]))


@pytest.mark.parametrize("streams", range(1, 9) if BACKEND == "cuda" else [2])
def test_cuda_update_between_an_earlier_and_a_later_reader(compiled, streams):
    images = random_images(12, 120, 160)
    graph = """a = 2 * in
    slow = median(a, 2); plain = a + 1; past = delay(a)
    stamp(a, 3)
    between = box(a, 1)
    stamp(a, 4)
    merge(slow, plain, past, between, a, delay(a), in)"""
    old = 2 * images
    first_row = (np.arange(120) == 0)[:, None, None]
    middle, new = old + 3 * first_row, old + 7 * first_row
    before = [0, *range(11)]
    expected = [
        ndimage.median_filter(old, (1, 5, 5, 1), mode="nearest"),
        old + 1,
        old[before],
        ndimage.uniform_filter(middle, (1, 3, 3, 1), mode="nearest"),
        new,
        new[before],
        images,
    ]
    actual = compiled(run_images, STAMP + graph, images, streams=streams, batch_size=3)
    assert_close(actual, np.concatenate(expected, axis=-1))


@pytest.mark.parametrize("slices", [1, 3])
def test_cuda_update_changes_only_the_named_value(compiled, slices):
    graph = f"""{SMALL} invert(bytes: update u8, count(bytes): int) block=256
    grey = luma(in)
    output early = grey | tensor
    invert(grey)
    merge(grey, luma(in), in) | tensor"""
    result = compiled(run, graph, *image_input(GREY), outputs=["early"], slices=slices)
    assert_close(result.outputs["early"].array(), GREY)
    assert_close(result.out.array(), np.concatenate([1 - GREY, GREY, GREY], axis=-1))


def test_cuda_file_includes_the_toolkits_headers(compiled):
    graph = f"""cuda '{KERNELS}/toolkit.cu' sum_halves(src: read f32, width(src): size_t,
        sums: write f32 like src [x=1]) grid=[height(src)] block=[32]
    sum_halves(in)"""
    halves = GREY.astype(np.float32).astype(np.float16).astype(float)
    assert_close(compiled(run_images, graph, GREY), halves.sum(2, keepdims=True) * np.sqrt(2))


def test_cuda_floats_are_not_read_as_halves(compiled, tmp_path):
    (tmp_path / "k.cu").write_text("#include <cuda_fp16.h>\n__global__ void k(__half *a) {}")
    with pytest.raises(ElementError, match="not a pointer to the declared f32"):
        compiled(run_images, f"cuda '{tmp_path}/k.cu' k(a: update f32); k(in)", GREY)


@needs_gpu
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("block=128", "has 128 threads.* at most 64"),
        ("block=64 shared=1048576", r"shared=1048576, and this GPU has at most \d+"),
    ],
)
def test_cuda_launch_that_cannot_run_is_refused_with_the_graph(tmp_path, options, message):
    (tmp_path / "k.cu").write_text("__global__ void __launch_bounds__(64) k(float *a) { *a = 1; }")
    with pytest.raises(ElementError, match=message):
        run_images(f"cuda '{tmp_path}/k.cu' k(a: update f32) {options}\nk(in)", GREY)


def write_adder(folder, amount, statement="a[threadIdx.x] += AMOUNT;"):
    """A graph file, with its kernel and that one's header beside it."""
    folder.mkdir(exist_ok=True)
    (folder / "amount.h").write_text(f"#define AMOUNT {amount}\n")
    code = f'#include "amount.h"\n__global__ void k(float *a) {{\n  {statement}\n}}\n'
    (folder / "k.cu").write_text(code, encoding="utf-8-sig", newline="\r\n")
    (folder / "g.msdag").write_text("cuda 'k.cu' k(a: update f32) grid=1 block=6\nk(in) | tensor")
    return folder / "g.msdag"


def test_cuda_files_are_read_anew_and_kept_apart(compiled, tmp_path):
    images = random_images(1, 2, 3)

    def added(*arguments):
        return compiled(run, write_adder(*arguments), *image_input(images)).out.array() - images

    for folder, amount in [("one", 1), ("two", 2), ("one", 3)]:
        assert_close(added(tmp_path / folder, amount), np.full(images.shape, amount))
    edited = added(tmp_path / "one", 3, "a[threadIdx.x] -= AMOUNT;")
    assert_close(edited, np.full(images.shape, -3))


@needs_gpu
def test_cuda_kernels_of_one_name_run_at_once(tmp_path):
    images = random_images(200, 2, 3)
    graphs = [write_adder(tmp_path / str(amount), amount) for amount in (1, 2)]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda graph: run(graph, *image_input(images)), graphs))
    for amount, result in enumerate(results, 1):
        assert_close(result.out.array(), images + amount)


def test_cuda_typo_is_reported_at_its_own_line(compiled, tmp_path):
    with pytest.raises(ElementError, match=r"k\.cu\(3\).*AMUONT"):
        compiled(run, write_adder(tmp_path, 1, "*a = AMUONT;"), *image_input(GREY))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (STAMP.replace("float", "int") + "stamp(in, 1)", "parameter 3 of stamp is not .* int"),
        (STAMP.replace(": int", ": size_t") + "stamp(in, 1)", "parameter 2 of stamp is not"),
        (STAMP.replace("f32", "u8") + "stamp(in, 1)", "not a pointer to the declared u8"),
        (STAMP.replace(", level: float", "") + "stamp(in)", "declaration has 2 parameters"),
        (STAMP.replace("stamp", "stomp") + "stomp(in, 1)", r"<graph>\(1\).*stomp"),
        (SWAP + "swap_and_dim(in)", "do not fit the 3 channels of src"),
    ],
    ids=["kind", "size", "element", "count", "name", "channels"],
)
def test_cuda_declaration_must_match_the_function(compiled, graph, message):
    with pytest.raises(ElementError, match=message):
        compiled(run_images, graph, random_images(1, 4, 4, 3))


@needs_gpu
def test_cuda_trap_gives_one_error_that_says_to_restart():
    script = """
import sys
from harness import ElementError, random_images, run_images
try:
    run_images(sys.argv[1], random_images(20, 8, 8))
except ElementError as error:
    print(len(error.result.out.buffers), "buffers:", error)
"""
    graph = f"{SMALL} give_up(image: update f32) grid=1 block=1\ngive_up(in)"
    done = subprocess.run(
        [sys.executable, "-c", script, graph],
        cwd=KERNELS.parent,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=True,
    )
    assert done.stdout.startswith("0 buffers:")
    assert done.stdout.lower().count("restart") == 1
