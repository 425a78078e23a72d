# SPDX-License-Identifier: LGPL-2.1-or-later
"""msdag simulate, and its two kinds of file."""

import json
import os
import statistics
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command import FILE, REFUSED, as_json, complaint, experiments, output

EXAMPLE = experiments.EXAMPLE
DIAMOND = "4\n0 0 0\n1 2 1 0\n2 3 1 1\n3 5 1 1\n4 1 2 2 3\n5 0 1 4\n# A diamond\n"
PAIR = '{"tasks": [\n{"name": "a", "cost": 1},\n{"name": "b", "cost": 2}],\n"edges": [\n%s]}\n'
LINKED = PAIR % '{"from": "a", "to": "b"}'


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "tasks").write_bytes(text.encode(encoding))
        return tmp_path / "tasks"

    return write


@pytest.mark.parametrize(
    ("options", "makespan"),
    [("", 76), ("-s heft", 80), ("-s heft --streams=3", 80), ("-s serial", 170)]
    + [("--streams=1", 170), ("-s heft --streams=1", 170)],
)
def test_ten_task_example(options, makespan):
    assert as_json("simulate", EXAMPLE, *options.split())["makespan"] == makespan
    assert f"makespan {makespan};" in output("simulate", EXAMPLE, *options.split())


def test_json_gives_each_task_its_stream_and_times():
    tasks = as_json("simulate", EXAMPLE, "--scheduler", "heft")["tasks"]
    second = [(t["name"], t["start"], t["end"]) for t in tasks if t["stream"] == 1]
    assert second == [("4", 18, 26), ("6", 26, 42), ("9", 56, 68), ("10", 73, 80)]


@pytest.mark.parametrize("scheduler", ["msdag", "heft", "serial"])
@pytest.mark.parametrize("streams", [1, 2])
def test_stg_schedule_is_valid(save, scheduler, streams):
    path = save(DIAMOND)
    schedule = as_json("simulate", path, "-s", scheduler, "--streams", streams)
    experiments.check_schedule(experiments.read_stg(path), schedule, streams)
    assert schedule["makespan"] == (11 if streams == 1 or scheduler == "serial" else 8)


def test_standard_task_graphs_are_within_a_hundredth_of_their_optima():
    if not os.environ.get("MSDAG_TASK_GRAPHS"):
        pytest.skip("needs MSDAG_TASK_GRAPHS")
    folder = Path(os.environ["MSDAG_TASK_GRAPHS"]) / "stg"
    ratios = list(chain(*experiments.compare_with_optima(folder, "msdag").values()))
    assert statistics.mean(ratios) <= 1.01


@pytest.mark.parametrize("text", [DIAMOND, LINKED], ids=["stg", "json"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(save, text, encoding):
    clean = as_json("simulate", save(text))
    untidy = "\r\n" + text.replace(" 1", "\t1").replace("\n", " \r\n\r\n").rstrip()
    assert as_json("simulate", save(untidy, encoding)) == clean


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_byte_order_mark_is_refused(save, encoding):
    path = save(DIAMOND, encoding)
    message = complaint(FILE, "simulate", path)
    assert f"{path}: this is UTF-16 without a byte order mark" in message
    assert "save it as UTF-8" in message


def test_numbers_are_decimal_and_may_be_names(save):
    text = '{"tasks": [{"name": 1, "cost": 010}, {"name": 2, "cost": 2.5e-1, "note": null}],'
    path = save(text + '"edges": [{"from": "2", "to": 1}]}')
    assert as_json("simulate", path)["makespan"] == 10.25


def test_notes_are_passed_over(save):
    text = LINKED.replace("1}", '1, "label": "first", "_kind": ["io"]}').replace(
        '{"tasks"', '{"version": 2, "tasks"'
    )
    assert as_json("simulate", save(text))["makespan"] == 3


MISTAKES = [
    (LINKED.replace("2}", '2, "deps": ["a"]}'), 3, 'a task has an unknown "deps"'),
    (LINKED.replace("2}", '2, "after": "a"}'), 3, 'goes in "edges"'),
    (PAIR % '{"from": "a", "to": "b", "transfer": 1, "lag": 3}', 5, 'unknown "lag"'),
    (LINKED.replace('"edges"', '"links": [], "edges"'), 4, 'unknown "links"'),
    ("", 1, "no task graph"),
    ("My tasks\n" + DIAMOND, 1, "put '#' before a title"),
    (DIAMOND.replace("2 3 1 1", "2 3,5 1 1"), 4, "decimal point"),
    (DIAMOND.replace("2 3 1 1", "2 -3 1 1"), 4, "not '-3'"),
    (DIAMOND.replace("2 3 1 1", "2 nan 1 1"), 4, "not 'nan'"),
    (DIAMOND.replace("2 3 1 1", "2 3 2 1"), 4, "has 2 predecessors, but lists 1"),
    (DIAMOND.replace("2 3 1 1", "2 3 1 9"), 4, "from 0 to 5, not '9'"),
    (DIAMOND.replace("3 5 1 1", "2 5 1 1"), 5, "task 2 is already on line 4"),
    (DIAMOND.replace("5 0 1 4\n", ""), 6, "task 5 is missing"),
    (DIAMOND.replace("4\n0", "2000000000\n0"), 7, "task 6 is missing"),
    (DIAMOND.replace("1 2 1 0", "1 2 1 4"), 3, "cycle: 1 -> 2 -> 4 -> 1"),
    (PAIR % '{"from": "a", "to": "b"},\n{"from": "b", "to": "a"}', 6, "cycle: a -> b -> a"),
    (PAIR % '{"from": "b", "to": "b"}', 5, "cycle: b -> b"),
    (PAIR % '{"from": "a", "to": "c"}', 5, "no task is named 'c'"),
    (PAIR % '{"from": "a"}', 5, 'an edge has no "to"'),
    (PAIR % '{"from": "a", "to": "b", "tranfser": 3}', 5, 'unknown "tranfser"'),
    (PAIR % '{"from": "a", "to": "b", "to": "a"}', 5, '"to" twice'),
    (PAIR % '{"from": "a", "to": "b"},\n', 5, "no comma before ']'"),
    (PAIR % "{“from”: 1}", 5, "straight double quotes"),
    (PAIR % ("[" * 100_000), 5, "nest more than"),
    (LINKED.replace('"b", "cost"', '"a", "cost"'), 3, "two tasks are named 'a'"),
    (LINKED.replace("1}", "[1, 2]}").replace("2}", "[1]}"), 3, "costs for 1 processors"),
    (LINKED.replace("2}", "2,5}"), 3, "a point, not a comma"),
    (LINKED.replace("2}", "1e999}"), 3, "not 1e999"),
    (LINKED.replace('"b",', '"\\ud800",'), 3, "wrong escape"),
    (LINKED.replace("2}", f"{2**64 + 2}}}"), 3, f"not {2**64 + 2}"),
    (LINKED.replace("2}", "0x10}"), 3, "'0x10' is neither a number"),
    (LINKED.replace("2}", "-010}"), 3, "not -10"),
    (LINKED.replace("2}", '"2"}'), 3, 'not "2"'),
    (LINKED.replace("2}", "null}"), 3, "not null"),
    (LINKED.replace("2}", "}"), 3, "expected a value"),
    (LINKED.replace("1},", "1}"), 2, "expected ','"),
    (LINKED.replace('"cost": 2', '"cost" 2'), 3, "expected ':'"),
    (LINKED.replace("1},", "1}, // first"), 2, "no comments"),
    (LINKED.replace('"b",', '"b,', 1), 3, "'cost' is neither a number"),
    (LINKED.replace('"b",', '"\\ud800x",'), 3, "has a wrong escape"),
    (LINKED.replace('"b",', '"\\u12zz",'), 3, "a string has a wrong escape"),
    (LINKED.replace('"b",', '"b\\u0000c",'), 3, "\\u0000"),
    (LINKED.replace('"b",', '"C:\\data",'), 3, "write a backslash itself"),
    ('{"tasks": [\n{\n"name": "a",\n"cost": -1\n}\n]}', 4, "not -1"),
    ('{"tasks": [\n{\n"name": "a"\n}\n]}', 2, 'a task has no "cost"'),
    ("\n[1]", 2, "must be an object"),
    (LINKED[:-3], 5, "the file ends"),
    (LINKED * 2, 6, "expected the end of the file"),
]


@pytest.mark.parametrize(("text", "line", "cause"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_mistake_gets_its_line_and_cause(save, text, line, cause):
    message = complaint(REFUSED, "simulate", save(text))
    assert f"tasks:{line}: " in message and cause in message


def test_names_stay_text(save):
    names = ['</text><script>"&amp;', "größe \\ 😀", "a\tb\nc\x1f"]
    path = save(json.dumps({"tasks": [{"name": name, "cost": 1} for name in names]}))
    assert [task["name"] for task in as_json("simulate", path)["tasks"]] == names
    assert len(output("simulate", path).splitlines()) == 3 + len(names)
    picture = ElementTree.fromstring(output("simulate", path, "--format=svg"))
    labels = [element.text for element in picture.findall("{*}text")]
    assert labels[-3:] == [*names[:2], "a\ufffdb\ufffdc\ufffd"]


def test_gantt_bars_are_to_scale():
    tasks = as_json("simulate", EXAMPLE)["tasks"]
    bars = ElementTree.fromstring(output("simulate", EXAMPLE, "--format=svg")).findall(
        "{*}rect[@x]"
    )
    origin, scale = float(bars[0].get("x")), float(bars[0].get("width")) / tasks[0]["end"]
    rows = sorted({float(bar.get("y")) for bar in bars})
    for task, bar in zip(tasks, bars, strict=True):
        start = (float(bar.get("x")) - origin) / scale
        end = start + float(bar.get("width")) / scale
        assert [start, end] == pytest.approx([task["start"], task["end"]], abs=0.01)
        assert rows.index(float(bar.get("y"))) == task["stream"]
