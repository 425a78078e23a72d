# SPDX-License-Identifier: LGPL-2.1-or-later
"""The paper's simulations, each run through `msdag simulate`."""

import csv
import json
import math
import os
import random
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD_DIR = Path(os.environ.get("MSDAG_BUILD_DIR", ROOT / "build")).resolve()
EXAMPLE = HERE / "ten-tasks.json"
MEAN_COST = 20


def simulate(graph, scheduler, streams=0, format="json"):
    """What the command prints for a file, or for a graph given as a dict."""
    is_file = isinstance(graph, Path)
    return subprocess.run(
        [BUILD_DIR / "lib/cli/msdag", "simulate", graph if is_file else "/dev/stdin"]
        + [f"--scheduler={scheduler}", f"--streams={streams}", f"--format={format}"],
        input="" if is_file else json.dumps(graph),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def makespan(graph, scheduler, streams=0):
    return json.loads(simulate(graph, scheduler, streams))["makespan"]


class Family(NamedTuple):
    """Random graphs. `ratio` is the mean transfer time over the mean cost."""

    tasks: int
    ratio: float
    processors: int = 3
    equal: bool = False
    like_for_like: bool = False


def random_graph(family, seed):
    """About sqrt(tasks) levels. A seed gives one shape, whatever the ratio and the processors."""
    shape, spread = random.Random(seed), random.Random(-1 - seed)
    depth = round(math.sqrt(family.tasks))
    levels = [[level] for level in range(depth)]
    for task in range(depth, family.tasks):
        shape.choice(levels).append(task)

    tasks = []
    for task in range(family.tasks):
        mean = shape.uniform(0, 2 * MEAN_COST)
        costs = [
            mean * (1 if family.equal else spread.uniform(0.75, 1.25))
            for _ in range(family.processors)
        ]
        tasks.append({"name": task, "cost": costs})
    edges = [
        {"from": source, "to": task, "transfer": shape.uniform(0, 2 * MEAN_COST) * family.ratio}
        for above, level in zip(levels, levels[1:], strict=False)
        for task in level
        for source in shape.sample(above, min(len(above), shape.randint(1, 3)))
    ]
    return {"tasks": tasks, "edges": edges}


class Outcome(NamedTuple):
    """Mean makespans, and by how many per cent MS-DAG's is shorter."""

    heft: float
    msdag: float

    @property
    def gain(self):
        return 100 * (1 - self.msdag / self.heft)


def compare(family, seeds):
    graphs = [random_graph(family, seed) for seed in range(seeds)]
    streams = family.processors if family.like_for_like else 0
    return Outcome(
        statistics.mean(makespan(graph, "heft") for graph in graphs),
        statistics.mean(makespan(graph, "msdag", streams) for graph in graphs),
    )


def read_stg(path):
    """Each task's cost and predecessors, by name."""
    rows = [line.split() for line in path.read_text().split("#")[0].strip().splitlines()[1:]]
    return {row[0]: (int(row[1]), row[3:]) for row in rows}


def check_schedule(tasks, schedule, streams):
    """Every task runs once, for its cost, after its predecessors and alone on its stream."""
    placed = {task["name"]: task for task in schedule["tasks"]}
    assert placed.keys() == tasks.keys() and len(placed) == len(schedule["tasks"])
    assert schedule["makespan"] == max(task["end"] for task in placed.values())
    free_at = [0] * streams
    for task in sorted(placed.values(), key=lambda task: (task["start"], task["end"])):
        cost, before = tasks[task["name"]]
        assert task["end"] - task["start"] == cost
        assert all(placed[name]["end"] <= task["start"] for name in before)
        assert free_at[task["stream"]] <= task["start"]
        free_at[task["stream"]] = task["end"]


def compare_with_optima(folder, scheduler):
    """For each number of processors, every valid schedule's length over the published optimum."""
    ratios = defaultdict(list)
    for case in csv.DictReader((folder / "optimal.csv").read_text().splitlines()):
        path, streams = folder / case["file"], int(case["processors"])
        schedule = json.loads(simulate(path, scheduler, streams))
        check_schedule(read_stg(path), schedule, streams)
        ratios[streams].append(schedule["makespan"] / int(case["makespan"]))
    return ratios
