# SPDX-License-Identifier: LGPL-2.1-or-later
"""Random graphs give the same results however their work is cut up, ordered and fused.

MSDAG_RANDOM_GRAPHS is how many to run, and MSDAG_RANDOM_SEED the first one's seed. The element
verifies every plan, so one that is wrong shows as an error.
"""

import os
import random
import re

import cube_files
import numpy as np
import pytest
from commands import MSDAG, shell
from harness import SECOND, NewStream, Orientation, run
from models import HAS_ONNX, NO_ONNX, save_tanh
from random_graphs import make_case

FIRST_SEED = int(os.environ.get("MSDAG_RANDOM_SEED", 0))
GRAPHS = int(os.environ.get("MSDAG_RANDOM_GRAPHS", 12))
TOLERANCE = 1e-5


def random_settings(case, rng):
    batches = [0, 1, 1, 2, 3, 5] if case.frames else [0, 1, 2, 7, 16, 33, 100, 257, 1000]
    return {
        "batch_size": rng.choice([b for b in batches if b == 0 or case.items <= 400 * b]),
        "batch_timeout": rng.choice([0, 0, SECOND // 1000]),
        "slices": rng.choice([0, 1, 2, 3, 7, 64]),
        "depth": rng.choice([0, 1, 2, 3, 6]),
        "streams": rng.randint(0, 8),
        "scheduler": rng.choice(["msdag", "msdag", "heft", "serial"]),
        "cuda_graph": rng.random() < 0.6,
    }


def random_buffers(case, rng):
    if case.frames:
        return [*[Orientation(case.orientation)] * bool(case.orientation), *case.frames]
    buffers, start = [], 0
    longest = len(case.data) // case.grain // rng.choice([1, 5, 40]) + 1
    while start < len(case.data):
        size = case.grain * rng.choice([1, rng.randint(1, longest), rng.randint(1, longest)])
        buffers.append(case.data[start : start + size])
        start += size
    return buffers


def run_case(case, buffers, **settings):
    """Each port's bytes, and how many items they are."""
    pads = {name: port.caps for name, port in case.outputs.items()}
    result = run(case.graph, case.caps, buffers, pads.pop("out"), pads, **settings)
    ports = {}
    for name, port in case.outputs.items():
        output = result.outputs[name]
        items = len(output.data) / port.item_bytes if port.item_bytes else len(output.buffers)
        ports[name] = output.data, items
    for name in case.reports:
        values = [report["value"] for report in result.reports if report["name"] == name]
        ports[name] = np.array(values, np.float32).tobytes(), len(values)
    return ports


def assert_same(case, actual, expected, settings, streams=1):
    for name, port in (case.outputs | case.reports).items():
        (data, items), (wanted, wanted_items) = actual[name], expected[name]
        where = f"{name} with {settings}"
        assert items == streams * wanted_items, where
        kind = "<f4" if port.floats else "u1"
        got, want = np.frombuffer(data, kind), np.frombuffer(wanted * streams, kind)
        if port.floats and not (port.exact and settings.get("fuse", True)):
            tolerance = TOLERANCE * np.abs(want).max(initial=1)
            np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, err_msg=where)
        else:
            bits = f"u{got.itemsize}"
            np.testing.assert_array_equal(got.view(bits), want.view(bits), err_msg=where)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + GRAPHS))
def test_random_graph_keeps_the_invariant(seed, tmp_path, monkeypatch):
    case, rng = make_case(seed), random.Random(seed)
    print(f"{case.caps}, {case.orientation}, {case.items} items\n{case.graph}")
    (tmp_path / "gains.csv").write_text("0.5, 1, -0.25\n")
    save_tanh(tmp_path / "pictures.onnx", ["N", "c", "y", "x"])
    save_tanh(tmp_path / "frames.onnx", ["N", "c", "n"])
    (tmp_path / "look.cube").write_text(cube_files.text(cube_files.random_table(2)))
    monkeypatch.chdir(tmp_path)
    if "infer(" in case.graph and not HAS_ONNX:
        pytest.skip(NO_ONNX)

    # All in one batch on one stream: no ring wraps, and nothing can race.
    whole = {"batch_size": case.items, "batch_timeout": 60 * SECOND, "slices": 1, "depth": 1}
    buffers = random_buffers(case, rng) if case.frames else [case.data]
    expected = run_case(case, buffers, scheduler="serial", **whole)
    for name, port in (case.outputs | case.reports).items():
        assert port.items in (None, expected[name][1]), name
        assert not port.floats or np.isfinite(np.frombuffer(expected[name][0], "<f4")).all(), name

    # Twice over, since the second stream meets whatever the first left in memory.
    settings = random_settings(case, rng)
    buffers = [*random_buffers(case, rng), NewStream(case.caps), *random_buffers(case, rng)]
    with monkeypatch.context() as patch:
        patch.setenv("MSDAG_CPU_SHUFFLE", str(seed + 1))
        assert_same(case, run_case(case, buffers, **settings), expected, settings, streams=2)

    settings = random_settings(case, rng) | {"fuse": False}
    if rng.random() < 0.5:
        monkeypatch.setenv("MSDAG_CPU_SHUFFLE", str(seed + 1))
    assert_same(case, run_case(case, random_buffers(case, rng), **settings), expected, settings)


def test_generator_uses_every_operator():
    operators = set(re.findall(r"^### (\w+)", shell(f"{MSDAG} ops --format markdown"), re.M))
    used = set(re.findall(r"(\w+)\(", "\n".join(make_case(seed).graph for seed in range(3000))))
    assert len(operators) > 90
    assert operators - used == set()
