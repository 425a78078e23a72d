# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python package in lib/python."""

import functools
import os
import pickle
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from commands import shell
from harness import BACKEND, ROOT, assert_close, usually
from manual import blocks
from rig import library
from scipy import ndimage, signal

PACKAGE = ROOT / "lib/python"
sys.path.insert(0, str(PACKAGE))
import msdag  # noqa: E402

run = functools.partial(msdag.run, backend=BACKEND)
Stream = functools.partial(msdag.Stream, backend=BACKEND)

COUNTING = """
param gain = 1, 0 .. 10
total = previous(total) + gain * in
report top = amax(total)
output peaks = amax(total, over='y') | tensor
out = total
"""
TAPS = [0.5, -0.25, 2, 1, 0.125]


@pytest.fixture(autouse=True)
def loaded_plugin():
    assert not library().problem


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 10, shape).astype(np.float32)


def levels(*shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def python(code, folder):
    (folder / "program.py").write_text(code)
    path = shlex.quote(f"{PACKAGE}:{os.environ.get('PYTHONPATH', '')}")
    return shell(f"PYTHONPATH={path} {sys.executable} program.py", folder)


@pytest.mark.parametrize(
    "shape, dtype",
    usually(
        [(s, t) for s in [(5, 7), (5, 7, 1), (5, 7, 2), (5, 7, 3)] for t in (np.uint8, np.uint16)],
        [((5, 7, 3), np.uint8)],
    ),
)
def test_an_integer_picture_keeps_its_type_and_shape(shape, dtype):
    picture = levels(*shape, dtype=dtype)
    result = run("1 - in", picture)
    assert result.dtype == dtype and result.flags.writeable and result.flags.c_contiguous
    np.testing.assert_array_equal(result, ~picture)


@pytest.mark.parametrize("dtype", usually(["<f4", ">f4", "f8", "f2"], ["<f4", ">f4"]))
def test_floats_go_in_as_they_are_in_any_layout(dtype):
    picture = noise(22, 9).astype(dtype).T[::-1, ::2]
    expected = ndimage.uniform_filter(picture.astype(float), 3, mode="nearest")
    result = run("box(in, 1)", picture)
    assert result.dtype == np.float32
    assert_close(result, expected)


@pytest.mark.thorough
def test_alpha_masks_and_tensors():
    rgba = levels(5, 7, 4)
    np.testing.assert_array_equal(run("1 - in", rgba), np.dstack([~rgba[..., :3], rgba[..., 3]]))
    np.testing.assert_array_equal(run("in.g", rgba), rgba[..., 1])
    np.testing.assert_array_equal(run("1 - in", rgba[..., 0] > 99), 255 * (rgba[..., 0] <= 99))
    rgb = rgba[..., :3]
    assert_close(run("tensor(in, layout='chw')", rgb), rgb.transpose(2, 0, 1) / 255)
    assert_close(run("mean(in)", rgb), rgb.mean((0, 1)) / 255)
    assert_close(run("mean(in)", rgb[..., 0]), rgb[..., 0].mean() / 255)


@pytest.mark.thorough
def test_a_float_logo_blends_by_its_fourth_channel():
    base, logo = noise(4, 6, 3), np.random.default_rng(0).random((4, 6, 4), np.float32)
    result = run("input logo; overlay(in, logo, 0, 0)", base, inputs={"logo": logo})
    assert_close(result, base + logo[..., 3:] * (logo[..., :3] - base))


@pytest.mark.parametrize(
    "shape, dtype",
    usually(
        [((99,), "f4"), ((99, 1), "f8"), ((99, 2), "i2"), ((99, 3), "c8"), ((99,), "c16")],
        [((99,), "f4"), ((99, 3), "c8")],
    ),
)
def test_a_signal_comes_back_whole(shape, dtype):
    samples = noise(*shape) + 1j * noise(*shape, seed=1) if dtype[0] == "c" else 99 * noise(*shape)
    samples = samples.astype(dtype)
    result = run(f"fir(in, {TAPS}, mode='full')", samples, rate=8000)
    expected = np.apply_along_axis(np.convolve, 0, samples, TAPS)
    assert_close(result, expected / (32768 if dtype == "i2" else 1))


@pytest.mark.thorough
def test_a_long_signal_with_a_further_input():
    first, second = noise(5_000_000), noise(5_000_000, seed=1)
    result = run(f"input b; fir(in - b, {TAPS})", first, rate=48000, inputs={"b": second})
    assert_close(result, signal.lfilter(TAPS, 1, first - second))


@pytest.mark.thorough
def test_spectra_are_complex_and_bytes_are_raw():
    samples = noise(70)
    spectra = run("in | frames(16) | rfft", samples, rate=8000)
    assert spectra.dtype == np.complex64
    assert_close(spectra, np.fft.rfft(samples[:64].reshape(4, 16)))
    assert run("in | frames(16) | rfft", samples[:0], rate=8000).shape == (0, 9)
    gated = run("input gate; in * gate", samples, rate=8000, inputs={"gate": samples > 0})
    assert_close(gated, samples.clip(0))
    raw = levels(40)
    values = ((raw - 127.5) / 127.5).view(complex)
    assert_close(run("unpack(in, 'cu8', 1000)", raw.tobytes()), values)
    assert_close(run("unpack(in, 'cu8', 1000) | pack('cf32')", raw).view("c8"), values)


@pytest.mark.parametrize("way", ["push", "map"])
def test_a_stream_keeps_state_and_gives_each_array_its_own_results(way):
    frames = noise(9, 4, 6)

    def reusing_one_array():
        frame = np.empty_like(frames[0])
        for frame[...] in frames:
            yield frame

    with Stream(COUNTING, fps=10, params={"gain": 2}) as stream:
        given = reusing_one_array()
        results = list(stream.map(given) if way == "map" else map(stream.push, given))
        assert stream.finish() == msdag.Result({}, [])
    assert stream.stats["buffers"] == 9
    totals = 2 * frames.cumsum(0)
    assert_close([result.out for result in results], totals)
    assert_close([result.outputs["peaks"] for result in results], totals.max(1))
    for number, result in enumerate(results):
        top = pytest.approx(totals[number].max())
        assert result.reports == [msdag.Report("top", number / 10, 0.1, top, 0)]


def test_a_stream_goes_on_after_a_wrong_call():
    frame = noise(4, 6)
    with Stream(COUNTING, fps=10) as stream:
        stream.push(frame)
        stream.set_params(gain=np.float32(3))
        with pytest.raises(msdag.Error, match="gian"):
            stream.set_params(gain=5, gian=1)
        with pytest.raises(msdag.Error, match="gain"):
            stream.set_params({"gain": 11})
        with pytest.raises(ValueError, match=r"float32 of shape \(4, 6\) as the first was"):
            stream.push(frame.T)
        with pytest.raises(TypeError, match="no statement 'input logo'"):
            stream.push(frame, logo=frame)
        assert_close(stream.push(frame).out, 4 * frame)
        results = stream.map([frame] * 2)
        next(results)
        with pytest.raises(msdag.Error, match="still has results"):
            stream.push(frame)
        results.close()
        assert_close(stream.push(frame).out, 13 * frame)
    with pytest.raises(msdag.Error, match="closed"):
        stream.push(frame)


def test_map_gives_the_results_before_a_bad_array():
    frames, results = noise(6, 4, 6), []
    with Stream(COUNTING, fps=10) as stream:
        with pytest.raises(ValueError, match="as the first was"):
            results.extend(stream.map([*frames[:5], frames[5].T]))
        results.append(stream.push(frames[5]))
    assert_close([result.out for result in results], frames.cumsum(0))


def test_map_does_not_take_one_array_apart():
    picture = levels(5, 7, 3)
    cause = r"'logo', of shape \(5, 7, 3\), looks like one picture"
    with Stream("input logo; overlay(in, logo)") as stream, pytest.raises(ValueError, match=cause):
        next(stream.map([picture], logo=picture))
    with Stream("in", rate=8000) as stream, pytest.raises(ValueError, match="one signal"):
        next(stream.map(noise(9, 2)))


def test_signals_may_begin_with_an_empty_piece():
    samples = noise(9)
    with Stream("input b; in + b", rate=8000) as stream:
        assert stream.push(samples[:0], b=samples[:0]).out.shape == (0,)
        assert_close(stream.push(samples, b=samples).out, 2 * samples)


def test_a_memoryview_keeps_its_type_and_none_leaves_a_property_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = noise(9)
    np.testing.assert_array_equal(run("in", samples.data, rate=8000, trace_file=None), samples)
    assert not list(tmp_path.iterdir())


def test_a_further_picture_stays_until_the_next():
    frames, dark = noise(4, 4, 6), noise(2, 4, 6, seed=1)
    with Stream("input dark; in - dark") as stream:
        with pytest.raises(TypeError, match="no array was given"):
            stream.push(frames[0])
        results = [stream.push(frames[0], dark=dark[0]), stream.push(frames[1])]
        results += stream.map(frames[2:], dark=dark[1:])
    assert_close([result.out for result in results], frames - dark.repeat(2, 0))


@pytest.mark.thorough
def test_a_signal_in_uneven_pieces():
    samples, other = noise(100, 2), noise(100, 2, seed=1)
    graph = f"input b; report level = in | frames(25) | rms; fir(in + b, {TAPS}, mode='full')"
    with Stream(graph, rate=100) as stream:
        with pytest.raises(ValueError, match="'b' has 2 samples, but 'in' has 100"):
            stream.push(samples, b=other[:2])
        cuts = [0, 1, 1, 30, 90]
        results = [*stream.map(np.split(samples, cuts), b=np.split(other[:90], cuts[:-1]))]
        results.append(stream.finish())
    other[90:] = 0
    expected = np.apply_along_axis(np.convolve, 0, samples + other, TAPS)
    assert_close(np.concatenate([result.out for result in results]), expected)
    assert [len(result.reports) for result in results] == [0, 0, 0, 1, 2, 1, 0]
    reports = [report for result in results for report in result.reports]
    assert [report.time for report in reports] == [0, 0.25, 0.5, 0.75]
    assert_close([r.value for r in reports], np.sqrt((samples**2).reshape(4, 25, 2).mean(1)))


@pytest.mark.thorough
def test_results_that_wait_for_more_pictures():
    frames = noise(4, 3, 5)
    with Stream("average(in, 2)") as stream:
        results = list(stream.map(frames))
    assert [list(result.outputs) for result in results] == [[], ["out"]] * 2
    assert_close(results[3].out, frames[2:].mean(0))
    with pytest.raises(msdag.Error, match="waits for more pictures"):
        _ = results[0].out
    assert_close(run("average(in, 2)", frames[0]), frames[0])
    with Stream("report late = average(in, 2) | amax") as stream:
        assert stream.push(frames[0]).reports == []
        assert [report.value for report in stream.finish().reports] == [frames[0].max()]
    with pytest.raises(msdag.Error, match="more than one picture"):
        run("in | mean | frames(4)", frames[0])


@pytest.mark.thorough
def test_reports_of_regions_and_arrays_without_out():
    picture = np.zeros((8, 12), np.uint8)
    picture[2:5, 3:9] = 255
    with Stream("report spot = blobs(in > 0.5); report rows = sum(in, over='x')") as stream:
        result = stream.push(picture)
    assert result.outputs == {}
    [spot], rows = (report.value for report in result.reports)
    assert (spot.x, spot.y, spot.width, spot.height, spot.label) == (3, 2, 6, 3, "spot")
    assert_close(rows, picture.sum(1) / 255)


def test_a_mistake_is_an_exception_with_the_caret(tmp_path):
    with pytest.raises(msdag.Error) as caught:
        run("in | gausian(1)", noise(4, 6))
    text = str(pickle.loads(pickle.dumps(caught.value)))
    assert "did you mean 'gaussian'?\n  in | gausian(1)\n       ^" in text
    path = tmp_path / "wrong.msdag"
    path.write_text("# One\nin | lowpass(5000)\n", "utf-16")
    for graph in (path, str(path)):
        with pytest.raises(msdag.Error, match=r"(?s)wrong.msdag:2:.*\^"):
            run(graph, noise(9), rate=8000)


@pytest.mark.parametrize(
    "graph, array, options, kind, text",
    [
        ("luma(in)", noise(9), {"rate": 8000}, msdag.Error, r"\^"),
        ("lowpass(in, 100)", noise(4, 6), {}, msdag.Error, r"\^"),
        ("lowpass(in, 100)", levels(4, 6), {}, msdag.Error, r"\^"),
        ("input b; in + b", noise(4, 6), {"inputs": {"b": noise(3, 3)}}, msdag.Error, r"\^"),
        ("missing.msdag", noise(4, 6), {}, msdag.Error, "missing.msdag"),
        ("report m = mean(in)", noise(4, 6), {}, msdag.Error, "Use a Stream"),
        ("input b; unpack(in, 'ri8', 9) + unpack(b, 'ri8', 9)", b"", {}, msdag.Error, "rate="),
        ("in", noise(4, 6), {"params": {"level": 1}}, msdag.Error, "level"),
        ("in", noise(9), {}, ValueError, "give rate="),
        ("in", noise(0, 3), {}, ValueError, "shape"),
        ("in", None, {}, ValueError, "shape"),
        ("in", [[1, 2]], {}, TypeError, "astype"),
        ("in", noise(2, 999), {"rate": 8000}, ValueError, "transpose"),
        ("in", noise(3, 9, 99), {}, ValueError, "transpose"),
        ("unpack(in, 'ri8', 9)", bytes(8), {"rate": 8000}, ValueError, "leave rate= out"),
        ("in", bytes(8), {"rate": 8000}, TypeError, "call unpack"),
        ("unpack(in, 'ri8', 9)", [1, 2], {}, TypeError, "takes bytes"),
        ("in", noise(9), {"rate": 0.5}, ValueError, "whole number"),
        ("in", noise(4, 6), {"dept": 2}, TypeError, "no property 'dept'"),
        ("in", noise(4, 6), {"depth": 999}, ValueError, "'depth' cannot be set to '999'"),
        ("in", noise(4, 6), {"backend": "gpu"}, ValueError, "'backend' cannot"),
    ],
)
def test_a_wrong_call_names_its_cause(graph, array, options, kind, text):
    with pytest.raises(kind, match=text):
        run(graph, array, **options)


def test_warnings_are_pythons():
    with pytest.warns(msdag.GraphWarning, match="spare") as caught:
        msdag.run("spare = 2 * in; box(in, 1)", noise(5, 11), backend=BACKEND)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.thorough
def test_threads_run_side_by_side_and_nothing_is_kept():
    def pinned():
        with Stream("in") as stream:
            return stream.stats["process-pinned-bytes"], len(os.listdir("/proc/self/fd"))

    pictures = noise(40, 9, 11)
    run("2 * in", pictures[0])
    before = pinned()
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(functools.partial(run, "2 * in"), pictures)), 2 * pictures)
    Stream("2 * in").push(pictures[0])
    assert pinned() == before


@pytest.mark.thorough
def test_a_forked_child_gets_an_error_and_an_open_stream_ends_with_the_program(tmp_path):
    code = f"""
import multiprocessing, numpy, msdag
def work():
    return msdag.run("2 * in", numpy.ones((2, 2)), backend="{BACKEND}").sum()
if __name__ == "__main__":
    stream = msdag.Stream("2 * in", backend="{BACKEND}")
    stream.push(numpy.ones((2, 2)))
    for way in "fork", "spawn":
        with multiprocessing.get_context(way).Pool(1) as pool:
            try:
                print(pool.apply(work))
            except msdag.Error as error:
                print(error)
"""
    assert re.fullmatch(r"This process was forked.*\n8.0\n", python(code, tmp_path))


@pytest.mark.thorough
def test_a_stream_is_not_freed_under_a_daemon_thread(tmp_path):
    code = f"""
import atexit, threading
pushed = threading.Semaphore(0)
# Exit handlers run in reverse order, so this one follows those of the package.
atexit.register(lambda: print(all(pushed.acquire(timeout=20) for _ in range(500))))
import numpy, msdag
def work(stream):
    while stream.push(numpy.ones((2, 2))):
        pushed.release()
stream = msdag.Stream("2 * in", backend="{BACKEND}")
threading.Thread(target=work, args=[stream], daemon=True).start()
pushed.acquire()
"""
    assert python(code, tmp_path) == "True\n"


@pytest.mark.thorough
def test_the_manual(tmp_path):
    code = "".join(blocks("docs/python.md", "python"))
    stated = re.findall(r"^ *print\(.*\)  # (.*)$", code, re.M)
    *printed, message = python(code + "print(message)", tmp_path).split("\n", len(stated))
    assert printed == stated
    assert f"```\n{message}```" in (ROOT / "docs/python.md").read_text()


def test_the_version_is_the_projects():
    version = re.search(r"version: '(.*)'", (ROOT / "meson.build").read_text())[1]
    assert f'\nversion = "{version}"' in (PACKAGE / "pyproject.toml").read_text()
