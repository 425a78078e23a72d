# SPDX-License-Identifier: LGPL-2.1-or-later
"""`infer` on small models, against the same arithmetic in NumPy and SciPy."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from commands import MSDAG, failed_launch, shell
from harness import (
    BACKEND,
    SECOND,
    ElementError,
    assert_close,
    image_input,
    needs_gpu,
    random_images,
    run,
    run_images,
    run_signal,
    usually,
)
from models import needs_onnx, node, save_model, save_tanh, type_number
from scipy.signal import correlate

pytestmark = needs_onnx

IMAGES = random_images(7, 6, 10, 3)
PLANES = IMAGES.transpose(0, 3, 1, 2)
WEIGHTS = np.random.default_rng(1).normal(size=(4, 3, 3, 3)).astype("f4")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_network(batch="N", path="net.onnx"):
    """A convolution, whose result comes out as a picture, as a table, and joined to its means."""
    nodes = [
        node("Conv", ["x", "weights"], "sums"),
        node("Relu", ["sums"], "map"),
        node("Reshape", ["map", "rows"], "flat"),
        node("Transpose", ["flat"], "table", perm=[0, 2, 1]),
        node("ReduceMean", ["flat"], "means", axes=[2], keepdims=0),
        node("Flatten", ["map"], "all"),
        node("Concat", ["means", "all"], "joined", axis=1),
    ]
    outputs = {"map": [batch, 4, 4, 8], "table": [batch, 32, 4], "joined": [batch, 132]}
    constants = {"weights": WEIGHTS, "rows": [0, 4, 32]}
    save_model(path, nodes, {"x": [batch, 3, 6, 10]}, outputs, constants)


def network(planes):
    """(items, 4, 4, 8)."""
    return np.maximum([[correlate(p, w, "valid")[0] for w in WEIGHTS] for p in planes], 0)


def plan(graph):
    return shell(f'{MSDAG} plan --input RGB:10x6 "{graph}"')


def refusal(graph):
    return shell(f'! {MSDAG} plan --input RGB:10x6 "{graph}" 2>&1')


OUTPUTS = """out = infer(in, 'net.onnx') | tensor(layout='chw')
    output table = infer(in, 'net.onnx', 'table') | tensor
    output joined = infer(in, 'net.onnx', 2) | tensor"""
SETTINGS = [
    ("N", {}),
    ("N", {"batch_size": 3, "batch_timeout": SECOND}),
    (1, {"batch_size": 3, "batch_timeout": SECOND}),
    (2, {"batch_size": 3, "batch_timeout": SECOND}),
    (None, {"batch_size": 7, "batch_timeout": SECOND}),
    ("N", {"slices": 3, "scheduler": "serial"}),
    ("N", {"cuda_graph": False, "batch_size": 3, "batch_timeout": SECOND}),
    ("N", {"fuse": False}),
]


@pytest.mark.parametrize("batch, settings", usually(SETTINGS, SETTINGS[1:4]))
def test_each_output_of_a_network_in_any_batch(batch, settings):
    save_network(batch)
    outputs = run(OUTPUTS, *image_input(IMAGES), outputs=["table", "joined"], **settings).outputs
    flat = network(PLANES).reshape(7, 4, 32)
    assert_close(outputs["out"].array(), network(PLANES))
    assert_close(outputs["table"].array(), flat)  # a tensor has c before n
    joined = np.hstack([flat.mean(axis=2), flat.reshape(7, -1)])
    assert_close(outputs["joined"].array(), joined[:, None])


def count_runs(graph):
    kernels = json.loads(shell(f'{MSDAG} plan --format json --input RGB:10x6 "{graph}"'))["kernels"]
    return sum(kernel["name"].endswith("infer") for kernel in kernels)


def test_calls_with_the_same_input_and_file_share_a_run():
    save_network()
    os.symlink("net.onnx", "link.onnx")
    graph = "mean(infer(1 - in, 'net.onnx', 'table')) + mean(infer({}, './link.onnx', 'map'))"
    assert count_runs(graph.format("1 - in")) == 1
    assert count_runs(graph.format("in")) == 2


def save_ramp(shape):
    """Adds to each element of an item its place, which shows the order that the model sees."""
    lengths = shape[1:] if shape[0] in ("N", 1) else shape
    ramp = np.arange(np.prod(lengths), dtype="f4").reshape(lengths)
    ports = {"x": shape}, {"y": shape}
    save_model("ramp.onnx", [node("Add", ["x", "ramp"], "y")], *ports, {"ramp": ramp})
    return ramp


LAYOUTS = [
    (["N", 6, 10, 3], "yxc"),
    ([3, 6, 10], "cyx"),
    ([6, 10, 3], "yxc"),
    (["N", 1, 3, 6, 10], "cyx"),
    (["N", 1, 6, 10], "cyx"),
    (["N", 6, 10, 1], "yxc"),
]


@pytest.mark.parametrize("shape, order", usually(LAYOUTS, LAYOUTS[:1]))
def test_layout_comes_from_the_model(shape, order):
    images = IMAGES if 3 in shape else IMAGES[..., :1]
    ramp = save_ramp(shape)
    ramp = ramp.reshape(6, 10, -1) if order == "yxc" else ramp.reshape(-1, 6, 10).transpose(1, 2, 0)
    assert_close(run_images("infer(in, 'ramp.onnx')", images), images + ramp, 1e-6)


SIGNALS = [
    (["N", 16], 1, ""),
    (["N", 16, 2], 2, ""),
    (["N", 2, 16], 2, ", axes='cn'"),
    ([1, 1, 16], 1, ", axes='n'"),
    ([16], 1, ""),
]


@pytest.mark.parametrize("shape, channels, axes", usually(SIGNALS, SIGNALS[:2]))
def test_frames_of_a_signal(shape, channels, axes):
    samples = np.random.default_rng(2).uniform(-1, 1, (16 * 300, channels))
    ramp = save_ramp(shape)
    ramp = ramp.T if shape[-1] == 2 else ramp.reshape(channels, 16)
    out = run_signal(f"frames(in, 16) | infer('ramp.onnx'{axes}) | tensor", samples, chunk=1001)
    assert_close(out.array(), samples.reshape(300, 16, channels).transpose(0, 2, 1) + ramp, 1e-6)


@pytest.mark.thorough
def test_frames_from_a_model_become_a_signal_again():
    samples = np.random.default_rng(2).uniform(-1, 1, (640, 1))
    save_tanh("tanh.onnx", ["N", "length"])
    out = run_signal("frames(in, 16) | infer('tanh.onnx') | unframe(16)", samples)
    assert_close(out.array(), np.tanh(samples))


SCALES = {
    "f2": 1,
    "u1": 255,
    "i8": 1,
    "f8": 1,
    "i1": 128,
    "u2": 65535,
    "i2": 32768,
    "i4": 1,
    "?": 1,
}


@pytest.mark.parametrize("dtype", usually(SCALES, ["f2", "u1", "i8"]))
def test_type_comes_from_the_model(dtype):
    """The model gives back its input both in its own type and as floats."""
    shape = ["N", 3, 6, 10]
    nodes = [
        node("Cast", ["x"], "floats", to=type_number("f4")),
        node("Cast", ["floats"], "same", to=type_number(dtype)),
    ]
    save_model("m.onnx", nodes, {"x": (dtype, shape)}, {"same": (dtype, shape), "floats": shape})
    gain = 1000 if dtype in ("i4", "i8") else 1e-3 if dtype == "f2" else 2
    graph = f"""x = (in - 0.2) * {gain}; out = infer(x, 'm.onnx') | tensor
        output floats = infer(x, 'm.onnx', 'floats') | tensor"""
    outputs = run(graph, *image_input(IMAGES), outputs=["floats"]).outputs

    x = (IMAGES.astype("f4") - np.float32(0.2)) * np.float32(gain) * np.float32(SCALES[dtype])
    if np.dtype(dtype).kind in "iu":
        x = np.clip(np.rint(x), np.iinfo(dtype).min, np.iinfo(dtype).max)
    levels = x.astype(dtype).astype(float)
    assert_close(outputs["floats"].array(), levels, 1e-6)
    assert_close(outputs["out"].array(), levels / SCALES[dtype], 1e-6)


@pytest.mark.parametrize("lengths", usually([["N", 3, "h", "w"], [None] * 4], [[None] * 4]))
def test_free_sizes_follow_the_picture_and_a_smaller_result_covers_it(lengths):
    """The output's lengths have the input's names, though they are half as large."""
    pool = node("AveragePool", ["x"], "y", kernel_shape=[2, 2], strides=[2, 2])
    save_model("pool.onnx", [pool], {"x": lengths}, {"y": lengths})
    expected = IMAGES.reshape(7, 3, 2, 5, 2, 3).mean(axis=(2, 4))
    assert_close(run_images("infer(in, 'pool.onnx')", IMAGES), expected)


def test_pictures_along_n_are_a_batch():
    save_network()
    graph = (
        "infer(in * rename([1, -1, 0.5], 'c', 'n'), 'net.onnx', 'joined') | slice(0, 4, over='c')"
    )
    means = np.stack([network(PLANES * k).mean(axis=(2, 3)) for k in (1, -1, 0.5)], axis=-1)
    assert_close(run_images(graph, IMAGES, batch_size=4, batch_timeout=SECOND), means)


def test_a_free_batch_that_only_works_at_one():
    nodes = [node("Reshape", ["x", "shape"], "y")]
    save_model("m.onnx", nodes, {"x": ["N", 3, 6, 10]}, {"y": ["N", 180]}, {"shape": [1, 180]})
    out = run_images("infer(in, 'm.onnx')", IMAGES, batch_size=4, batch_timeout=SECOND)
    assert_close(out, PLANES.reshape(7, 1, 180))


@pytest.mark.parametrize(("operator", "reduce"), [("ReduceMax", np.max), ("ReduceMean", np.mean)])
def test_a_model_that_reduces_over_its_whole_batch_gets_one_frame_at_a_time(operator, reduce):
    nodes = [node(operator, ["x"], "level"), node("Div", ["x", "level"], "y")]
    save_model("m.onnx", nodes, {"x": ["N", 3, 6, 10]}, {"y": ["N", 3, 6, 10]})
    images = np.round(IMAGES * 255 / np.arange(1, 8)[:, None, None, None]) / 255
    out = run_images("infer(in, 'm.onnx')", images, batch_size=4, batch_timeout=SECOND)
    assert_close(out, images / reduce(images, axis=(1, 2, 3), keepdims=True))


@pytest.mark.thorough
def test_a_result_is_delayed_and_fed_back_like_any_value():
    save_tanh("tanh.onnx", ["N", 3, 6, 10])
    graph = "y = infer(in + 0.5 * previous(y), 'tanh.onnx'); y - delay(y)"
    ys = [np.zeros_like(IMAGES[0])]
    for image in IMAGES:
        ys.append(np.tanh(image + 0.5 * ys[-1]))
    assert_close(run_images(graph, IMAGES), np.diff([ys[1], *ys[1:]], axis=0))


@pytest.mark.thorough
def test_a_model_that_is_saved_again_is_read_again():
    save_tanh("m.onnx", ["N", 3, 6, 10])
    assert_close(run_images("infer(in, 'm.onnx')", IMAGES), np.tanh(IMAGES))
    save_network(path="m.onnx")
    assert_close(run_images("infer(in, 'm.onnx')", IMAGES), network(PLANES).transpose(0, 2, 3, 1))


def save_odd_models():
    picture = ["N", 3, 6, 10]
    save_network()
    with open("net.onnx", "rb") as whole, open("cut.onnx", "wb") as cut:
        cut.write(whole.read()[:300])
    ports = {"a": picture, "b": picture}, {"y": picture}
    save_model("two.onnx", [node("Add", ["a", "b"], "y")], *ports)
    save_model("new.onnx", [node("Dream", ["x"], "y")], {"x": picture}, {"y": picture})
    nodes = [node("NonZero", ["x"], "found"), node("Reshape", ["x", "shape"], "deep")]
    outputs = {"found": ("i8", [4, "K"]), "deep": ["N", 3, 2, 3, 10]}
    save_model("odd.onnx", nodes, {"x": picture}, outputs, {"shape": [0, 3, 2, 3, 10]})


@pytest.mark.parametrize(
    "call, words",
    [
        ("in, 'gone.onnx'", "gone.onnx: No such file"),
        ("in, '.'", "it is not a file"),
        ("in, 'cut.onnx'", "cut.onnx: Protobuf parsing failed. The file is damaged"),
        ("in, 'new.onnx'", "No Op registered for Dream"),
        ("in, 'two.onnx'", "one input, but two.onnx has 2: 'a', 'b'"),
        ("in, 'net.onnx', 'tabel'", r"'map' \(N x 4 x 4 x 8\).*did you mean 'table'"),
        ("in, 'net.onnx', 3", "from 0 to 2"),
        (
            "resize(in, 8, 8), 'net.onnx'",
            "N x 3 x 6 x 10.*y=8 x=8 c=3.*width of 10 and a height of 6",
        ),
        ("luma(in), 'net.onnx'", "N x 3 x 6 x 10.*y=6 x=10 c=1"),
        ("rgba(in), 'net.onnx'", "N x 3 x 6 x 10.*c=4.* leaves out the alpha"),
        ("in, 'net.onnx', axes='nc'", "1 x 4 x 4 x 8, which has 3 axes after the batch"),
        ("in, 'net.onnx', axes='cxx'", "at most once"),
        ("in, 'odd.onnx'", "'found' of odd.onnx has a size that depends on what the model finds"),
        ("in, 'odd.onnx', 'deep'", "1 x 3 x 2 x 3 x 10; name its axes"),
    ],
)
def test_a_mistake_is_named_with_a_caret(call, words):
    save_odd_models()
    message = refusal(f"infer({call})")
    assert re.search(words, message) and "^" in message, message


@pytest.mark.thorough
def test_an_unusable_output_leaves_the_others_usable():
    save_odd_models()
    out = run_images("infer(in, 'odd.onnx', 'deep', axes='cnyx')", IMAGES)
    assert_close(out, PLANES.reshape(7, 3, 2, 3, 10).transpose(0, 3, 4, 1, 2))


@pytest.mark.parametrize("library", ["/no/such/folder", "libm.so.6"])
def test_a_missing_runtime_is_one_message_with_the_remedy(library):
    save_network()
    setting = f"ORT_DYLIB_PATH={library}"
    printed = failed_launch(f"msdagbin backend={BACKEND} dag=\"infer(in, 'net.onnx')\"", setting)
    assert printed.count("pip install onnxruntime") == 1, printed
    doctor = shell(f"{setting} {MSDAG} doctor --backend=cpu")
    assert re.search(r"^Models +NO .*ORT_DYLIB_PATH", doctor, re.M)


def test_doctor_finds_the_runtime():
    doctor = shell(f"{MSDAG} doctor --backend={BACKEND}")
    assert re.search(r"^Models +ok +ONNX Runtime 1\.\d+", doctor, re.M)
    assert BACKEND == "cpu" or re.search(r"^GPU models +ok", doctor, re.M)


def test_allow_code_false_refuses_it():
    save_network()
    with pytest.raises(ElementError, match="'infer'.*allow-code=false"):
        run_images("infer(in, 'net.onnx')", IMAGES, allow_code=False)


def test_its_name_is_free_for_a_node_or_a_def():
    assert plan("infer = 1 - in; infer * 2")
    assert plan("def infer(x) = 1 - x; infer(in)")


def save_fragile_model():
    """The model appends the bright pixels to its input, which only reshapes if there are none."""
    nodes = [
        node("Less", ["x", "half"], "lit"),
        node("Flatten", ["lit"], "row", axis=0),
        node("Squeeze", ["row"], "list"),
        node("Not", ["list"], "dark"),
        node("Compress", ["x", "dark"], "found"),
        node("Flatten", ["x"], "pixels", axis=0),
        node("Squeeze", ["pixels"], "all"),
        node("Concat", ["all", "found"], "more", axis=0),
        node("Reshape", ["more", "shape"], "mask"),
    ]
    constants = {"half": np.float32(0.5), "shape": [-1, 1, 6, 10]}
    save_model("m.onnx", nodes, {"x": ["N", 1, 6, 10]}, {"mask": ["N", 1, 6, 10]}, constants)


def test_a_failed_run_lets_no_frame_out():
    save_fragile_model()
    images = np.full((7, 6, 10, 1), 0.2)
    images[3, 0, 0] = 1
    with pytest.raises(ElementError, match="^The model m.onnx failed: .*Reshape") as failure:
        run("infer(in, 'm.onnx') > 0 ? 0 : in", *image_input(images), batch_size=1)
    out = failure.value.result.out
    assert len(out.buffers) <= 3 and not any(out.data)
    assert str(failure.value).count("The model") == 1


@pytest.mark.parametrize(
    ("boxes", "scores"),
    [("[0, 0, 10, 6]", "y"), ("[0, 0, 10, 6] + y", "1"), ("[0, 0, 10, 6] / (y > 0)", "1")],
)
def test_a_detector_that_gives_no_numbers_lets_no_frame_out(boxes, scores):
    """The model's root is 0.6, but NaN for the one dark frame."""
    nodes = [
        node("ReduceMean", ["x"], "mean", axes=[1, 2, 3], keepdims=0),
        node("Sqrt", ["mean"], "y"),
    ]
    save_model("m.onnx", nodes, {"x": ["N", 1, 6, 10]}, {"y": ["N"]})
    images = np.full((7, 6, 10, 1), 0.86)
    graph = f"y = infer(in - 0.5, 'm.onnx'); inside(detect({boxes}, {scores}, in), in, 1) ? 0 : in"
    assert not run_images(graph, images).any()
    images[3] = 0.2
    with pytest.raises(ElementError, match="^A model gave detect a score that is NaN") as failure:
        run(graph, *image_input(images), batch_size=1)
    out = failure.value.result.out
    assert len(out.buffers) <= 3 and not any(out.data)


@pytest.mark.thorough
def test_a_frame_that_fails_stops_only_its_own_camera():
    save_fragile_model()
    good = random_images(2000, 6, 10) * 255 // 3 / 255
    bad = good[:20].copy()
    bad[-1, 0, 0] = 1
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(run_images, "infer(in, 'm.onnx')", good) for _ in range(3)]
        while not all(other.done() for other in others):
            with pytest.raises(ElementError, match="m.onnx failed"):
                run_images("infer(in, 'm.onnx')", bad)
    for other in others:
        assert_close(other.result(), good)


def launch_with_log(settings=""):
    source = "videotestsrc num-buffers=3 ! video/x-raw,format=RGB,width=10,height=6"
    element = f"msdagbin backend={BACKEND} {settings} dag=\"infer(in, 'net.onnx') | tensor\""
    return f"gst-launch-1.0 -q {source} ! {element} ! fakesink 2>&1"


def test_the_runtime_logs_only_through_gstreamer():
    """It warns of a constant that nothing uses."""
    shape = ["N", 3, 6, 10]
    save_model("net.onnx", [node("Relu", ["x"], "y")], {"x": shape}, {"y": shape}, {"spare": [1]})
    log = shell(f"GST_DEBUG_NO_COLOR=1 GST_DEBUG=msdagonnx:4 {launch_with_log()}")
    assert re.search(r"WARN +msdagonnx .*'spare'", log), log
    assert re.search(r"INFO +msdagonnx .*loaded net.onnx", log), log
    assert all("msdagonnx" in line for line in log.splitlines()), log


@needs_gpu
@pytest.mark.parametrize("allowed", [True, False])
def test_a_model_runs_as_a_cuda_graph_where_that_is_allowed(allowed):
    save_network()
    log = shell(f"GST_DEBUG=msdagonnx:4 {launch_with_log(f'cuda-graph={str(allowed).lower()}')}")
    assert "loaded net.onnx" in log and ("as a CUDA graph" in log) == allowed, log
