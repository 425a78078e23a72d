# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs many video expressions as one graph, and runs FFmpeg for a second opinion."""

import shutil
import subprocess

import numpy as np
import pytest
from harness import SECOND, run


def run_each(graphs, caps, frames, header="", **options):
    """Each expression's values, from one graph."""
    names = [f"result{i}" for i in range(len(graphs))]
    lines = [f"output {name} = tensor({g})" for name, g in zip(names, graphs, strict=True)]
    outputs = run("\n".join([header, *lines]), caps, frames, outputs=names, **options).outputs
    return [outputs[name].array() for name in names]


def _as_seen(output):
    return [(buffer.data, buffer.flags, buffer.caps) for buffer in output.buffers]


def run_outputs(caps, frames, graphs, header="", **options):
    """Returns each expression's Output, which is the same whole, in slices and in batches.

    `graphs` maps a name to an expression, or to one and the caps that downstream takes.
    """
    graphs = {name: (g, None) if isinstance(g, str) else g for name, g in graphs.items()}
    text = "\n".join([header, *(f"output {name} = {g[0]}" for name, g in graphs.items())])
    options["outputs"] = {name: g[1] for name, g in graphs.items()}
    whole = run(text, caps, frames, slices=1, batch_size=1, **options).outputs
    for cut in ({"slices": 5, "batch_size": 1}, {"batch_size": 2, "batch_timeout": 60 * SECOND}):
        outputs = run(text, caps, frames, **cut, **options).outputs
        differing = [name for name in graphs if _as_seen(outputs[name]) != _as_seen(whole[name])]
        assert not differing, f"{differing} change with {cut}"
    return whole


def zscale(planes, source, target, options):
    """Runs FFmpeg's zscale on one frame's planes, between planar formats; returns its samples."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    types = {name: "<f4" if "f32" in name else "<u2" for name in (source, target)}
    height, width = planes[0].shape
    command = (
        f"ffmpeg -v error -f rawvideo -pix_fmt {source} -s {width}x{height} -i -"
        f" -vf zscale={options},format={target} -f rawvideo -"
    )
    data = b"".join(plane.astype(types[source]).tobytes() for plane in planes)
    done = subprocess.run(command.split(), input=data, capture_output=True, check=False)
    if b"No such filter" in done.stderr:
        pytest.skip("needs ffmpeg with zscale")
    assert done.returncode == 0, done.stderr.decode()
    return np.frombuffer(done.stdout, types[target])
