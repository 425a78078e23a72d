# SPDX-License-Identifier: LGPL-2.1-or-later
"""msdag plan, in each of its formats."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from command import LIMIT, REFUSED, ROOT, as_json, complaint, output, run

VIDEO = "--input=NV12:640x360"
BRANCHES = ROOT / "pipelines/ten-kernels.msdag"
IN_PLACE = """
cuda 'stamp.cu' stamp(img: update f32, width(img): int) grid=[1] block=[64]
image = in | luma | gaussian(1)
output before = median(image)
output too = dilate(image)
stamp(image)
out = erode(image)
"""


@pytest.fixture
def in_place(tmp_path):
    (tmp_path / "stamp.cu").write_text("__global__ void stamp(float *p, int n) { p[0] = n; }\n")
    (tmp_path / "stamp.msdag").write_text(IN_PLACE)
    return tmp_path / "stamp.msdag"


def test_text_shows_every_part_of_a_plan():
    text = output("plan", BRANCHES, VIDEO)
    titles = [line.split(",")[0] for line in text.splitlines() if line[:1].isalpha()]
    assert (
        " ".join(titles) == "Plan Settings Ports Kernels Schedule Dependences Arrays Memory Notes"
    )
    assert re.search(r"\d+ layers, \d+ branches, \d+ streams, \d+ events", text)
    for piece in ["y=360 x=640", "outline: ", "waits for k", "records", "uploads 1 of 2 planes"]:
        assert piece in text


def test_further_inputs_have_their_own_specs_or_that_of_in():
    graph = "input logo; input other; overlay(in, logo) * luma(other)"
    arguments = ["plan", graph, "--input=logo=RGBA:64x32", VIDEO]
    further = json.loads(output(*arguments, "--format=json"))["further_inputs"]
    assert [(each["name"], each["spec"], each["uploaded_planes"]) for each in further] == [
        ("logo", "RGBA:64x32", [0]),
        ("other", "NV12:640x360", [0]),
    ]
    assert re.search(r"logo +RGBA:64x32", output(*arguments))
    assert "input2 -> k" in output(*arguments, "--format=dot")
    assert "no statement 'input lgo'" in run(*arguments, "--input=lgo=RGB:2x2").stderr


def test_the_stages_print_after_any_pass():
    graph = "dead = median(in); sobel_x(luma(in)) + sobel_x(luma(in))"
    passes = ["pack", "history", "sort", "clocks", "prune", "parse", "merge", "isolate", "fuse"]
    passes += ["registers", "kernels", "choose", "fit"]
    after = {name: output("plan", graph, VIDEO, "--after", name) for name in passes}
    assert "dead: median" in after["clocks"] and "dead: median" not in after["prune"]
    assert "(6 taps)" not in after["prune"] and "y-1..+1 x-1..+1 (6 taps)" in after["parse"]
    assert [after[name].count(": convolve") for name in ("parse", "merge")] == [2, 1]
    assert "inlined" not in after["isolate"] and "inlined" in after["fuse"]
    assert "at a time" not in after["fuse"] and "at a time" in after["registers"]
    assert " k0" not in after["fuse"] and " k0" in after["kernels"]
    assert "batch-size=" not in after["kernels"] and "batch-size=" in after["choose"]
    assert "k0 on stream 0" in after["fit"]
    refusal = run("plan", graph, VIDEO, "--after=inline")
    assert refusal.returncode == 2 and all(name in refusal.stderr for name in passes)


@pytest.mark.parametrize("scheduler", ["msdag", "heft", "serial"])
def test_streams_and_waits_order_every_dependence(scheduler):
    plan = as_json("plan", BRANCHES, VIDEO, "--scheduler", scheduler, "--streams=3", "--no-fuse")
    kernels, before, tails = plan["kernels"], {}, {}
    for k in sorted(range(len(kernels)), key=lambda k: kernels[k]["start"]):
        direct = kernels[k]["waits"] + tails.get(kernels[k]["stream"], [])
        before[k] = set(direct).union(*(before[other] for other in direct))
        tails[kernels[k]["stream"]] = [k]
    ordering = [edge for edge in plan["dependences"] if edge["kind"] != "input"]
    assert len(ordering) >= 15 and all(edge["from"] in before[edge["to"]] for edge in ordering)
    assert plan["streams"] == len(tails) == (1 if scheduler == "serial" else 3)


def test_update_in_place_shows_all_four_dependences(in_place):
    kinds = {"flow", "anti", "output", "input"}
    assert {edge["kind"] for edge in as_json("plan", in_place, VIDEO)["dependences"]} == kinds
    assert set(re.findall(r"-> k\d+ +(\w+)", output("plan", in_place, VIDEO))) == kinds
    assert set(re.findall(r"class=(\w+)", output("plan", in_place, VIDEO, "-f", "dot"))) == kinds


def test_options_reach_the_plan():
    settings = {"backend": "cpu", "scheduler": "heft", "streams": 2, "batch_size": 5, "depth": 7}
    settings |= {"slices": 3, "memory_limit": 5 << 30}
    options = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    plan = as_json("plan", "1 - in", VIDEO, "--no-fuse", *options)
    assert plan["settings"] == {**settings, "fuse": False}


def test_fusion_shows():
    fused, unfused = (
        as_json("plan", "sqrt(1 - in)", "-i", "GRAY8:64x48", *more)["kernels"]
        for more in ([], ["--no-fuse"])
    )
    assert len(fused) == 1 and any("sqrt" in stage for stage in fused[0]["fused"])
    assert len(unfused) > 2


def test_output_formats():
    graph = "output small = resize(in, 32, 18); out = in"
    plan = as_json("plan", graph, VIDEO, "--output-format=RGBA", "--output-format=small=GRAY8")
    specs = {port["name"]: (port["spec"], port["item_bytes"]) for port in plan["outputs"]}
    assert specs == {"out": ("RGBA:640x360", 640 * 360 * 4), "small": ("GRAY8:32x18", 32 * 18)}
    assert "RGBZ" in complaint(REFUSED, "plan", "in", VIDEO, "--output-format=RGBZ")


def test_signal_shapes_and_rates():
    (port,) = as_json("plan", "in | frames(480) | rfft | abs", "-i", "S16LE:2:48000")["outputs"]
    assert (port["shape"], port["rate"], port["lookahead"]) == ({"c": 2, "n": 241}, 100, 479)


def test_source_has_the_user_s_code():
    graph = "kernel odd(src) { return src(0, 0) * 0.4321f; }; out = odd(in)"
    assert "0.4321f" in output("plan", graph, VIDEO, "--format=source")


def test_memory_limit_is_kept_or_refused():
    memory = as_json("plan", BRANCHES, VIDEO, "--memory-limit=30000000")["memory"]
    assert 0 < max(memory["device"], memory["pinned"]) <= 30_000_000
    assert "memory-limit" in complaint(LIMIT, "plan", BRANCHES, VIDEO, "--memory-limit=1000")


def test_wrong_graph_gets_a_caret():
    message = complaint(REFUSED, "plan", "in | gausian(1)", VIDEO)
    assert "did you mean 'gaussian'" in message and "^" in message


def test_warnings_go_to_standard_error_and_into_json():
    done = run("plan", "spare = in * 2; out = in", VIDEO, "--format=json")
    assert done.returncode == 0 and "spare" in done.stderr
    assert "spare" in json.loads(done.stdout)["warnings"][0]


def test_graph_text_is_utf8_in_any_locale():
    plain = output("plan", "1 - in", VIDEO)
    assert output("plan", "1 - in # größe", VIDEO, env={**os.environ, "LC_ALL": "C"}) == plain


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_dot_draws_each_kernel_and_keeps_names_as_text():
    graph = "node = gaussian(in, 1); output edge = sobel_x(node); output digraph = sobel_y(node)"
    source = output("plan", graph, VIDEO, "--format=dot")
    drawn = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)
    labels = {element.text for element in ElementTree.fromstring(drawn.stdout).iter()}
    names = {kernel["name"] for kernel in as_json("plan", graph, VIDEO)["kernels"]}
    assert (
        drawn.stderr == b"" and names | {"edge", "digraph", "layer 0, branch 0, stream 0"} <= labels
    )
