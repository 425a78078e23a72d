# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whole processes in poor surroundings: full disks, damaged caches, no tools, other locales."""

import base64
import re
import subprocess

import numpy as np
import pytest
from commands import failed_launch, shell
from frames import video_caps
from harness import BACKEND, assert_close
from scipy import ndimage

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 16), np.uint8)
SOURCE = f"filesrc location=frame ! {video_caps('GRAY8', 16, 8)}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "frame").write_bytes(PIXELS.tobytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSDAG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("MSDAG_CHECK_NVRTC", raising=False)
    return tmp_path


def element(graph="1 - in", backend=BACKEND, more=""):
    return f'msdagbin backend={backend} dag="{graph}" {more}'


def launch(elements, setting=""):
    """The bytes that come out. They go by a pipe, which a limit on file sizes does not touch."""
    line = f"{setting} gst-launch-1.0 -q {SOURCE} ! {elements} ! fdsink fd=3"
    return base64.b64decode(shell(f"({line} 3>&1 1>&2) | base64"))


def assert_one_error(text, words):
    """The source may add GStreamer's usual "Internal data stream error"."""
    assert len(re.findall(r"ERROR: from element \S*msdagbin", text)) == 1 and words in text, text


def inverted():
    return (255 - PIXELS).tobytes()


def scaled(divisor):
    """An element that divides each level and rounds down, always by a kernel named k."""
    body = f"return floorf(floorf(s(0, 0) * 255 + 0.5f) / {divisor}) / 255;"
    return element(f"kernel k(s) {{ {body} }}; k(in)")


def test_kernels_of_one_name_in_one_pipeline_and_in_eight_processes(folder):
    lines = [
        f"gst-launch-1.0 -q {SOURCE} ! {scaled(2)} ! {scaled(3 + i % 2)} ! filesink location={i}"
        for i in range(8)
    ]
    shell("".join(f"{line} &\n" for line in lines) + "wait")
    for i in range(8):
        assert (folder / str(i)).read_bytes() == (PIXELS // 2 // (3 + i % 2)).tobytes()
    assert len(list((folder / "cache").iterdir())) == 3


def test_a_damaged_cache_entry_is_rebuilt(folder):
    assert launch(element()) == inverted()
    [entry] = (folder / "cache").iterdir()
    whole = entry.read_bytes()
    for damaged in [whole[: len(whole) // 2], whole[:200] + bytes(len(whole) - 200)]:
        entry.write_bytes(damaged)
        assert launch(element()) == inverted()
        assert entry.read_bytes() != damaged


def test_a_home_that_cannot_be_written_costs_only_a_compile(folder):
    # Not even root can make a folder inside a file.
    assert launch(element(), f"MSDAG_CACHE_DIR= XDG_CACHE_HOME= HOME={folder}/frame") == inverted()


def test_with_no_room_for_any_file_it_runs_or_says_why(folder):
    no_room = "trap '' XFSZ; ulimit -f 0; GST_REGISTRY_UPDATE=no"
    shell("gst-inspect-1.0 msdagbin")
    if BACKEND == "cuda":
        assert launch(element(), no_room) == inverted()
    else:
        text = failed_launch(element(), no_room)
        assert_one_error(text, "set TMPDIR to one that has room")
        assert "File too large" in text
    assert not list(folder.glob("cache/*"))


def test_a_trace_on_a_full_disk_is_refused_at_the_start():
    assert_one_error(failed_launch(element(more="trace-file=/dev/full")), "No space left")


def test_a_killed_compiler_is_one_error_and_poisons_nothing(folder):
    script = folder / "doomed-cc"
    script.write_text('#!/bin/sh\n[ "$1" = --version ] || [ -e spared ] || kill -9 $$\ncc "$@"\n')
    script.chmod(0o700)
    assert_one_error(failed_launch(element(backend="cpu"), f"CC={script}"), "killed by signal 9")
    (folder / "spared").touch()
    assert launch(element(backend="cpu"), f"CC={script}") == inverted()


def test_with_no_gpu_and_no_compiler_it_registers_and_names_both():
    bare = "CUDA_VISIBLE_DEVICES= CC=no-such-cc"
    assert "memory-limit" in shell(f"{bare} GST_REGISTRY=registry gst-inspect-1.0 msdagbin")
    text = failed_launch(element(backend="auto"), bare)
    assert_one_error(text, "no-such-cc")
    assert "NVIDIA driver" in text or "This build has no CUDA" in text
    assert launch(element(backend="auto"), "CUDA_VISIBLE_DEVICES=") == inverted()


def german_numbers(folder):
    """Few machines have a German locale, so this builds the part of one that matters."""
    (folder / "numbers").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    subprocess.run("localedef -c -i numbers ./de_DE", shell=True, capture_output=True, check=False)
    for setting in ["LC_ALL=de_DE.UTF-8", f"LC_ALL= LOCPATH={folder} LC_NUMERIC=de_DE"]:
        if shell(f"env {setting} printf %.1f 1") == "1,0":
            return setting
    return pytest.skip("needs the locale de_DE.UTF-8, or localedef with its character maps")


def test_decimal_commas_in_the_locale_change_nothing(folder):
    (folder / "gain.csv").write_text("0.25\n")
    graph = "param p = 0.5; tensor(gaussian(in, sigma=1.5) * p * load('gain.csv'))"
    blur = element(graph, more="params=p=2.5")
    german = launch(blur, f"{german_numbers(folder)} MSDAG_CACHE_DIR=german")
    expected = ndimage.gaussian_filter(PIXELS / 255, 1.5, mode="nearest", truncate=3.1) * 0.625
    assert_close(np.frombuffer(german, "<f4").reshape(8, 16), expected)
    assert german == launch(blur, "LC_ALL=C")
