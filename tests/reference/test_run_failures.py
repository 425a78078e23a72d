# SPDX-License-Identifier: LGPL-2.1-or-later
"""`msdag run`: mistakes, failures, signals and the terminal."""

import contextlib
import os
import pty
import resource
import select
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from msdag_runs import TIMEOUT, decode, ffmpeg, finish, make_film, make_png, probe, run, start, tone
from PIL import Image
from scipy.io import wavfile

thorough = pytest.mark.thorough
pytestmark = pytest.mark.usefixtures("in_folder")
SAMPLES = "x = unpack(in, 'ri16', 8000); report n = x | frames(4000) | mean; x"


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def refusal(status, *arguments, **options):
    """The message of a run that must fail, and leave the folder as it was."""
    before = files()
    done = run(*arguments, status=status, **options)
    assert files() == before
    return done.stderr.decode()


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("gausian(in,1) bars.png -o old.png", 1, "did you mean 'gaussian'?\n  gausian(in,1)\n  ^"),
        ("crop(in,0,0,99,9) bars.png -o old.png", 1, "which is 64x48"),
        ("lowpass(in,9) bars.png", 1, "needs sound, and bars.png has none"),
        ("tensor(in) bars.png -o old.png", 1, "tensors; use .npy"),
        ("in bars.png -p k=1", 1, "unknown param 'k'"),
        ("in bars.png -o bars.png", 2, "is an input"),
        ("in bars.png -o link.png", 2, "is an input"),
        ("in bars.png -s trace-file=link.png", 2, "is an input"),
        ("in*load('x') bars.png -s allow-code=false", 1, "allow-code"),
        ("in*load('list.npy') bars.png -o list.npy", 2, "is an input"),
        ("in list.npy", 1, "(3,): as samples x channels it needs unpack(in, 'rf64_le', 48000"),
        ("unpack(in,'rf32',9) list.npy", 1, "needs unpack(in, 'rf64_le'"),
        ("in fd://0 -o bars.png", 2, "is an input"),
        ("in - -o bars.png", 2, "is an input"),
        ("output\tb=in bars.png -o b=b.png -o ./b.png", 2, "two outputs"),
        ("in bars.png -o b.gif", 2, "cannot be .gif"),
        ("in bars.png -o b=b.png", 2, "no statement 'output b'"),
        ("input\tb;b bars.png", 2, "--input b=FILE"),
        ("in bars.png -s dept=2", 2, "did you mean 'depth'"),
        ("in bars.png -s scheduler=x", 2, "msdag, heft, serial"),
        ("in absent.mp4", 3, "absent.mp4: No such file"),
        ("in old.png", 3, "unpack(in"),
        ("in bars.png -o absent/b.png", 3, "absent/b.png: No such file"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(line, status, cause):
    Path("link.png").symlink_to(make_png())
    Path("old.png").write_bytes(bytes(99))
    np.save("list.npy", np.ones(3))
    with open("bars.png", "rb") as picture:
        assert cause in refusal(status, *line.split(" "), stdin=picture)


@thorough
def test_a_failure_on_the_way_leaves_the_old_output():
    make_film("a.mp4")
    for name in "b.png", "b.mp4", "b.npy", "b-0.png":
        Path(name).write_text("old")
    assert "frame-%04d.png" in refusal(1, "in", "a.mp4", "-o", "b.png")

    ffmpeg("-f lavfi -i nullsrc=d=1,noise=alls=99:allf=t -qp 0 noise.mp4")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))  # noqa: E731
    for name in "b.mp4", "b.npy":
        assert f"Cannot write {name}" in refusal(3, "in", "noise.mp4", "-o", name, preexec_fn=limit)

    os.link("a.mp4", "b-5.png")
    assert "is an input" in refusal(2, "in", "a.mp4", "-o", "b-%d.png")


def test_the_files_of_a_graph_in_another_folder_are_not_overwritten():
    Path("g").mkdir()
    Path("g/k.cu").write_text("// a kernel")
    Path("g/g").write_text("cuda 'k.cu' k(a: read f32, b: write f32 like a)\nk(in)")
    for name in "g/k.cu", "g/g":
        assert "is an input" in refusal(2, "g/g", make_png(), "-o", name)


@thorough
def test_a_picture_that_would_be_misread_is_refused():
    Image.new("I;16", (9, 9)).save("deep.tiff")
    Image.new("RGBA", (9, 9)).save("alpha.tiff")
    assert "TIFF with more than 8 bits" in refusal(3, "in", "deep.tiff")
    assert "TIFF with alpha" in refusal(3, "in", "alpha.tiff")
    Path("cut.jpg").write_bytes(ffmpeg(f"-i {make_png()} -f mjpeg -")[:-20])
    assert "cut short" in refusal(3, "in", "cut.jpg")
    np.save("turned.npy", np.ones((5, 6)).T)
    assert "Fortran order" in refusal(3, "in", "turned.npy")


@thorough
def test_a_gif_is_refused_before_gstreamer_hangs_on_it():
    ffmpeg("-f lavfi -i testsrc=s=64x48:r=10:d=1 a.gif")
    assert "Cannot read a.gif: GStreamer does not read GIF" in refusal(3, "in", "a.gif")


@thorough
def test_a_replaced_output_keeps_its_link_and_its_mode():
    Path("real.png").touch(0o600)
    Path("link.png").symlink_to("real.png")
    run("in", make_png(), "-o", "link.png")
    assert Path("link.png").is_symlink() and Path("real.png").stat().st_mode & 0o777 == 0o600
    np.testing.assert_array_equal(decode("real.png"), decode("bars.png"))


@thorough
def test_a_missing_codec_is_named_with_its_package(tmp_path_factory):
    system = subprocess.check_output(["pkg-config", "--variable=pluginsdir", "gstreamer-1.0"])
    plugins = tmp_path_factory.mktemp("plugins")
    for name in ["coreelements", "playback", "typefindfunctions", "isomp4", "matroska"]:
        (plugins / f"libgst{name}.so").symlink_to(f"{system.decode().strip()}/libgst{name}.so")
    few = {"GST_PLUGIN_SYSTEM_PATH": str(plugins), "GST_REGISTRY": str(plugins / "registry")}
    make_film("a.mp4")
    make_film("a.mkv", "-c:v png -c:a ac3")
    for line, codec, package in [
        ("a.mp4 -o b.npy", "H.264", "gstreamer1.0-libav"),
        ("a.mp4 -o b.mp4", "H.264", "gstreamer1.0-libav"),
        ("bars.png -o b.mp4", "H.264", "gstreamer1.0-plugins-ugly"),
        ("bars.png -o b.jpg", "JPEG", "gstreamer1.0-plugins-good"),
    ]:
        message = refusal(1, "in", *line.split(), env=few)
        assert codec in message and package in message


def test_ctrl_c_finishes_the_file_while_the_input_stalls():
    process = start(SAMPLES, "-", "-o", "b.wav")
    process.stdin.write(tone().tobytes())
    process.stdin.flush()
    assert process.stdout.readline() and process.stdout.readline()
    process.send_signal(signal.SIGINT)
    process.wait(TIMEOUT)
    finish(process, 130)
    np.testing.assert_array_equal(wavfile.read("b.wav")[1], tone() / 32768)


@thorough
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_a_film_that_plays(number):
    make_film("a.mp4")
    ffmpeg("-stream_loop 999 -i a.mp4 -c copy long.mp4")
    process = start("report m = mean(in); 1 - in", "long.mp4", "-o", "b.mp4")
    for _ in range(50):  # it cannot finish, as its reports fill the pipe
        process.stdout.readline()
    process.send_signal(number)
    finish(process, 130)
    video, sound = probe("b.mp4")
    assert 50 <= len(decode("b.mp4")) < 9000
    assert abs(float(video["duration"]) - float(sound["duration"])) < 1


@thorough
def test_a_reader_of_reports_that_leaves_ends_the_run():
    process = start(SAMPLES, "/dev/zero", "-o", "b.wav")
    process.stdout.readline()
    process.stdout.close()
    assert process.wait(TIMEOUT) == 3 and files() == {}


@thorough
def test_a_terminal_gets_a_progress_bar():
    np.zeros(10**7, np.int16).tofile("a.raw")
    ours, theirs = pty.openpty()
    process = start(SAMPLES, "a.raw", "-o", "/dev/null", stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"%" not in shown:  # meanwhile its reports fill the pipe
        assert select.select([ours], [], [], TIMEOUT)[0]
        shown += os.read(ours, 999)
    assert len(finish(process).stdout.splitlines()) == 2500
    with contextlib.suppress(OSError):
        while more := os.read(ours, 9999):
            shown += more
    assert b"\r[" in shown and shown.endswith(b"\r\x1b[K")
