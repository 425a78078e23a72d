#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Measures on a GPU what the MS-DAG paper simulated, and traces a real run.

Writes OUT_DIR/on_gpu.json and OUT_DIR/timeline.svg, for `reproduce.py --gpu OUT_DIR`. Needs NumPy,
CuPy, pytest and gst-launch-1.0. MSDAG_BUILD_DIR names the build folder (default build/).
"""

import argparse
import json
import os
import shlex
import statistics
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
os.environ.setdefault("MSDAG_TEST_BACKEND", "cuda")
sys.path.insert(0, str(HERE.parents[1] / "reference"))

import commands  # noqa: E402
import harness  # noqa: E402

# Dependent additions for each unit of cost: some 50 us on a GPU, so that launches do not count.
STEPS = 20_000
FEW_FRAMES, MANY_FRAMES = 5, 85


def ten_task_graph():
    """The example as a graph of kernels that count, and the number that it must arrive at."""
    example = json.loads((HERE / "ten-tasks.json").read_text())
    lines, values = [], {}
    for task in example["tasks"]:
        name, steps = task["name"], max(task["cost"]) * STEPS
        before = [edge["from"] for edge in example["edges"] if edge["to"] == name]
        arguments = [f"x{i}" for i in range(len(before) or 1)]
        # Adding its own number keeps two tasks of one cost from being merged.
        start = " + ".join([f"{argument}(0, 0)" for argument in arguments] + [name])
        lines += [
            f"kernel count{name}({', '.join(arguments)}) {{",
            f"  float v = {start};",
            f"  for (int i = 0; i < {steps}; i++) v += 1.0f;",
            "  return v;",
            "}",
            f"t{name} = count{name}({', '.join(f't{other}' for other in before) or 'in'})",
        ]
        values[name] = sum(values[other] for other in before) + int(name) + steps
    return "\n".join([*lines, f"out = tensor(t{name})"]), values[name]


def time_frames(frames, **properties):
    graph, answer = ten_task_graph()
    caps = harness.video_caps("GRAY8", 1, 1)
    start = time.perf_counter()
    result = harness.run(
        graph, caps, [bytes(4)] * frames, fuse=False, batch_size=1, streams=8, **properties
    )
    seconds = time.perf_counter() - start
    assert result.out.array().ravel().tolist() == [answer] * frames
    return seconds


def milliseconds_a_frame(**properties):
    """From the difference of a long and a short run, which leaves out starting and stopping."""
    short, long = (
        min(time_frames(frames, **properties) for _ in range(3))
        for frames in (FEW_FRAMES, MANY_FRAMES)
    )
    return round(1e3 * (long - short) / (MANY_FRAMES - FEW_FRAMES), 3)


def measure_ten_tasks():
    return [
        {
            "cuda_graph": cuda_graph,
            "serial_ms": milliseconds_a_frame(scheduler="serial", cuda_graph=cuda_graph),
            "msdag_ms": milliseconds_a_frame(scheduler="msdag", cuda_graph=cuda_graph),
        }
        for cuda_graph in (True, False)
    ]


def measure_copies():
    """The card's name, and median microseconds for one copy and the wait for it."""
    import cupy
    import cupyx

    cuda = cupy.cuda.runtime
    stream = cupy.cuda.Stream(non_blocking=True)
    sizes = [1 << shift for shift in range(10, 27, 2)]
    device = cupy.zeros(sizes[-1], np.uint8)
    hosts = {
        "pinned": cupyx.zeros_pinned(sizes[-1], np.uint8),
        "pageable": np.ones(sizes[-1], np.uint8),
    }
    cuda.deviceSynchronize()

    def time_copy(to, source, size, kind):
        times = []
        for _ in range(15 if size > 1 << 20 else 101):
            start = time.perf_counter()
            cuda.memcpyAsync(to, source, size, kind, stream.ptr)
            stream.synchronize()
            times.append(time.perf_counter() - start)
        return round(1e6 * statistics.median(times), 2)

    rows = [{"bytes": size} for size in sizes]
    for row in rows:
        for name, host in hosts.items():
            there, here, size = device.data.ptr, host.ctypes.data, row["bytes"]
            row[f"{name}_up_us"] = time_copy(there, here, size, cuda.memcpyHostToDevice)
            row[f"{name}_down_us"] = time_copy(here, there, size, cuda.memcpyDeviceToHost)
    return {"card": cuda.getDeviceProperties(0)["name"].decode(), "copies": rows}


def trace(path):
    """Repeats one frame, since making each anew would be slower than the bus."""
    graph = shlex.quote(str(harness.PIPELINES / "ten-kernels.msdag"))
    commands.shell(
        "gst-launch-1.0 -q videotestsrc num-buffers=1"
        " ! video/x-raw,format=NV12,width=1920,height=1080 ! imagefreeze num-buffers=40"
        f" ! msdagbin backend={harness.BACKEND} location={graph} batch-size=1 slices=1"
        f" trace-file={shlex.quote(str(path))} ! video/x-raw,format=RGBA ! fakesink",
        timeout=20,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path, metavar="OUT_DIR")
    folder = parser.parse_args().out_dir.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    results = measure_copies() if harness.BACKEND == "cuda" else {"card": "CPU", "copies": []}
    results["ten_tasks"] = measure_ten_tasks()
    (folder / "on_gpu.json").write_text(json.dumps(results, indent=1) + "\n")
    for row in results["ten_tasks"]:
        print(f"{row}: {row['serial_ms'] / row['msdag_ms']:.3f}; 170 / 76 is {170 / 76:.3f}")
    trace(folder / "timeline.svg")


if __name__ == "__main__":
    main()
