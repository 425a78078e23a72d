#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reruns the MS-DAG paper's experiments, and rewrites the plots and tables of docs/paper.md.

Needs Matplotlib. MSDAG_BUILD_DIR names the build folder (default build/), and MSDAG_TASK_GRAPHS a
folder with the Standard Task Graph Set in stg/. Exits with 1 if a target is missed.
"""

import argparse
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
from itertools import chain, pairwise
from pathlib import Path

import experiments
import matplotlib
from experiments import BUILD_DIR, EXAMPLE, HERE, ROOT, Family
from matplotlib.figure import Figure

PAGE = ROOT / "docs/paper.md"
IMAGES = ROOT / "docs/images"
GPU_RESULTS = HERE / "on_gpu.json"
SEEDS = 50
SIZES = [10, 20, 40, 60, 80, 100]
PROCESSORS = [2, 3, 4, 6, 8, 12, 16]
RATIOS = [0, 0.1, 0.25, 0.5, 1, 2, 3, 5]

matplotlib.rcParams.update(
    {"svg.fonttype": "none", "svg.hashsalt": "msdag", "axes.grid": True, "grid.alpha": 0.3}
)
compare = functools.cache(functools.partial(experiments.compare, seeds=SEEDS))
misses = []


def write_part(name, text):
    """Replaces what stands between <!-- name --> and <!-- end --> on the page."""
    before, rest = PAGE.read_text("utf-8").split(f"<!-- {name} -->")
    _, after = rest.split("<!-- end -->", 1)
    PAGE.write_text(f"{before}<!-- {name} -->\n\n{text}\n<!-- end -->{after}", "utf-8")


def write_table(name, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    write_part(name, table)
    print(table)


def new_figure(panels, **options):
    figure = Figure(figsize=(10, 3.3), constrained_layout=True)
    return figure, figure.subplots(1, panels, **options)


def save(figure, name):
    figure.savefig(IMAGES / f"paper-{name}.svg", metadata={"Date": None, "Creator": None})


def per_cent(gain):
    return f"{round(gain, 1) + 0:.1f}%"


def ten_tasks():
    rows = []
    for scheduler, published in {"heft": 80, "msdag": 76, "serial": 170}.items():
        chart = experiments.simulate(EXAMPLE, scheduler, format="svg")
        (IMAGES / f"paper-{scheduler}.svg").write_text(chart)
        rows.append([f"`{scheduler}`", published, experiments.makespan(EXAMPLE, scheduler)])
    misses.extend(f"the example with {row[0]}" for row in rows if row[1] != row[2])
    write_table("ten-tasks", ["Scheduler", "Expected", "Here"], rows)


def by_size():
    sweeps = [
        ("3 unequal processors", "tasks", {n: Family(n, 1) for n in SIZES}),
        ("100 tasks, unequal processors", "processors", {p: Family(100, 1, p) for p in PROCESSORS}),
        ("3 equal processors", "tasks", {n: Family(n, 1, equal=True) for n in SIZES}),
    ]
    figure, panels = new_figure(3)
    rows = []
    for panel, (title, varied, families) in zip(panels, sweeps, strict=True):
        outcomes = {x: compare(family) for x, family in families.items()}
        panel.plot(list(outcomes), [o.heft for o in outcomes.values()], "o-", label="HEFT")
        panel.plot(list(outcomes), [o.msdag for o in outcomes.values()], "s-", label="MS-DAG")
        panel.set(title=title, xlabel=varied, ylim=(0, None))
        gains = ", ".join(f"{x}: {outcome.gain:.0f}%" for x, outcome in outcomes.items())
        rows.append([title, varied, gains])
    panels[0].set_ylabel("mean makespan")
    panels[0].legend()
    save(figure, "random")
    write_table("by-size", ["Graphs", "By", "MS-DAG's gain"], rows)


def crossing(gains, claim):
    """The ratio at which the gain reaches the claim, between the two measured around it."""
    if gains[0] >= claim:
        return "exceeded at 0"
    for (x0, y0), (x1, y1) in pairwise(zip(RATIOS, gains, strict=True)):
        if y1 >= claim:
            return f"{x0 + (x1 - x0) * (claim - y0) / (y1 - y0):.1f}"
    return f"not by {RATIOS[-1]}"


def by_ratio():
    figure, panels = new_figure(2, sharey=True)
    rows = []
    for panel, kind, claim in zip(panels, ["unequal", "equal"], [10, 30], strict=True):
        for tasks in (10, 20, 40, 100):
            gains = [compare(Family(tasks, ratio, equal=kind == "equal")).gain for ratio in RATIOS]
            panel.plot(RATIOS, gains, "o-", markersize=4, label=f"{tasks} tasks")
            shown = [per_cent(gains[RATIOS.index(ratio)]) for ratio in (0, 1, 5)]
            rows.append([kind, tasks, *shown, f"{claim}%", crossing(gains, claim)])
        panel.axhline(claim, color="black", linestyle="--", linewidth=1, label="the paper")
        panel.set(title=f"3 {kind} processors", xlabel="mean transfer time / mean cost")
    panels[0].set_ylabel("MS-DAG shorter than HEFT, %")
    panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    save(figure, "ratio")
    header = ["Processors", "Tasks", "Gain at ratio 0", "At 1", "At 5", "Paper", "Reached at ratio"]
    write_table("by-ratio", header, rows)


def like_for_like():
    counts = [2, 3, 4, 8]
    rows = [
        [tasks, *(per_cent(compare(Family(tasks, 0, count, True, True)).gain) for count in counts)]
        for tasks in (10, 20, 40, 100)
    ]
    write_table("like-for-like", ["Tasks", *(f"{count} streams" for count in counts)], rows)


def optima():
    if not os.environ.get("MSDAG_TASK_GRAPHS"):
        print("Skipped the Standard Task Graph Set: needs MSDAG_TASK_GRAPHS\n")
        return
    rows = []
    for scheduler in ("msdag", "heft"):
        ratios = experiments.compare_with_optima(
            Path(os.environ["MSDAG_TASK_GRAPHS"]) / "stg", scheduler
        )
        counts, every = sorted(ratios), list(chain(*ratios.values()))
        means = [statistics.mean(group) for group in [*(ratios[n] for n in counts), every]]
        rows.append([f"`{scheduler}`", *(f"{x:.4f}" for x in [*means, max(every)])])
        if scheduler == "msdag" and means[-1] > 1.01:
            misses.append("1.01 times the optimum")
    header = ["Scheduler", *(f"{n} streams" for n in counts), f"All {len(every)}", "Worst"]
    write_table("optima", header, rows)


def scaling():
    done = subprocess.run(
        [BUILD_DIR / "tests/benchmarks/paper/scaling"], stdout=subprocess.PIPE, check=False
    )
    few, many = json.loads(done.stdout)
    keys = ["map_ms", "verify_ms"]
    rows = [[f"{job['tasks']:,}", *(f"{job[key]:.1f} ms" for key in keys)] for job in (few, many)]
    rows.append(["Ratio", *(f"{many[key] / few[key]:.1f}" for key in keys)])
    if done.returncode:
        misses.append("100,000 tasks in 15 times the time of 10,000")
    write_table("scaling", ["Tasks", "Mapping", "Verifier"], rows)


def gpu_ten_tasks(results):
    rows = []
    for row in results["ten_tasks"]:
        ratio = row["serial_ms"] / row["msdag_ms"]
        launched = "one CUDA graph" if row["cuda_graph"] else "streams and events"
        times = [f"{row[key]:.2f} ms" for key in ("serial_ms", "msdag_ms")]
        rows.append([launched, *times, f"{ratio:.2f}"])
        if abs(ratio / (170 / 76) - 1) > 0.1:
            misses.append(f"170 / 76 on {launched}")
    write_table("gpu", [f"{results['card']}, launched as", "`serial`", "`msdag`", "Ratio"], rows)


def gpu_copies(results):
    copies = results["copies"]
    sizes = [row["bytes"] for row in copies]
    labels = [f"{n >> 20} MiB" if n >> 20 else f"{n >> 10} KiB" for n in sizes]
    figure, panels = new_figure(2, sharey=True)
    for panel, way in zip(panels, ["up", "down"], strict=True):
        for memory in ("pageable", "pinned"):
            panel.loglog(sizes, [row[f"{memory}_{way}_us"] for row in copies], "o-", label=memory)
        panel.minorticks_off()
        panel.set(title=f"{way}load, {results['card']}", xticks=sizes[::2], xticklabels=labels[::2])
    panels[0].set_ylabel("microseconds a copy")
    panels[0].legend()
    save(figure, "copies")
    write_part("copies-plot", "![Time for a copy, by size](images/paper-copies.svg)\n")
    rows = [
        [
            f"{way}load",
            *(f"{c[f'pageable_{way}_us'] / c[f'pinned_{way}_us']:.1f}" for c in copies[::2]),
        ]
        for way in ("up", "down")
    ]
    write_table("copies", ["Pageable time over pinned", *labels[::2]], rows)


def gpu():
    if not GPU_RESULTS.exists():
        print("Skipped the GPU's results: run on_gpu.py, and pass its folder as --gpu\n")
        return
    results = json.loads(GPU_RESULTS.read_text())
    gpu_ten_tasks(results)
    gpu_copies(results)
    write_part("timeline", f"![Timeline, {results['card']}](images/timeline.svg)\n")


def main():
    steps = [ten_tasks, by_size, by_ratio, like_for_like, optima, scaling, gpu]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", type=Path, metavar="DIR", help="take in on_gpu.py's results")
    parser.add_argument("--only", choices=[step.__name__ for step in steps])
    arguments = parser.parse_args()

    IMAGES.mkdir(parents=True, exist_ok=True)
    if arguments.gpu:
        shutil.copyfile(arguments.gpu / "on_gpu.json", GPU_RESULTS)
        shutil.copyfile(arguments.gpu / "timeline.svg", IMAGES / "timeline.svg")
    for step in steps:
        if arguments.only in (None, step.__name__):
            step()
    sys.exit("Missed: " + "; ".join(misses) if misses else 0)


if __name__ == "__main__":
    main()
