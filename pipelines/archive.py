#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Spreads an archive of videos over the GPUs of a Ray cluster, and prints reports as JSON lines.

    python3 archive.py motion-alarm.msdag /archive/*.mp4

Each machine needs msdag and OpenCV, and must see the graph and the videos at the same paths.
"""

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import msdag
import ray

# One decoder cannot keep a GPU busy.
FILES_ON_A_GPU = 4


def read_frames(video: Any) -> Iterator[Any]:
    while (frame := video.read()[1]) is not None:
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)


def scan(graph: Path, path: Path, backend: str) -> list[msdag.Report]:
    """Ray shows each task only the GPU that it has given it."""
    video = cv2.VideoCapture(str(path))
    if not video.isOpened():
        raise OSError("OpenCV cannot read this as a video")
    with msdag.Stream(graph, fps=video.get(cv2.CAP_PROP_FPS), backend=backend, threads=1) as stream:
        reports = [report for result in stream.map(read_frames(video)) for report in result.reports]
        return reports + stream.finish().reports


def to_json(value: Any) -> Any:
    """As `msdag run` does: a complex number is a pair, and what is not finite is null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, complex):
        value = [value.real, value.imag]
    if isinstance(value, list):
        return [to_json(member) for member in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def main(graph: Path, *paths: Path) -> bool:
    ray.init(address="auto")
    backend = "cuda" if ray.cluster_resources().get("GPU") else "cpu"
    task = ray.remote(num_gpus=1 / FILES_ON_A_GPU if backend == "cuda" else 0)(scan)
    failed = False
    for path, job in [(path, task.remote(graph, path, backend)) for path in paths]:
        try:
            for report in ray.get(job):
                fields = {name: to_json(value) for name, value in asdict(report).items()}
                print(json.dumps({"file": str(path), **fields}))
        except ray.exceptions.RayError as error:
            print(f"{path}: {getattr(error, 'cause', error)}", file=sys.stderr)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main(*(Path(name).resolve() for name in sys.argv[1:])) if sys.argv[2:] else __doc__)
