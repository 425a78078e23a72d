# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the commands of the README and the tutorial as they are written, and follows their links.

The indented commands, which build the project and set up a shell, are what `.ci/run` itself runs.
"""

import re
import wave

import cv2
import numpy as np
import pytest
from harness import BACKEND, ROOT, ElementError, run_images, shell


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def run_page(page, folder):
    """Returns what each block printed. Windows and speakers become files, numbered by block."""
    printed = []
    for number, block in enumerate(blocks(page, "sh")):
        block = re.sub(r"auto(video|audio)sink", f"filesink location=played-{number}", block)
        printed.append(shell(block.replace("! msdagbin", f"! msdagbin backend={BACKEND}"), folder))
    return printed


def test_the_readme(tmp_path):
    clip = cv2.VideoWriter(
        str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 30, (64, 48)
    )
    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:, 32:] = 255
    for _ in range(5):
        clip.write(frame)
    clip.release()
    (tmp_path / "clip.avi").rename(tmp_path / "clip.mp4")
    # A carrier 37.5 kHz off centre, which is half of the deviation.
    carrier = np.exp(2j * np.pi * 37.5e3 * np.arange(240_000) / 2.4e6)
    np.rint(127.5 + 120 * carrier.view(float)).astype(np.uint8).tofile(tmp_path / "capture.cu8")

    assert len(run_page("README.md", tmp_path)) == 2
    luma = np.fromfile(tmp_path / "played-0", np.uint8).reshape(5, -1)[:, : 48 * 64]
    white = luma.reshape(5, 48, 64) > 128
    assert white[:, :, 30:34].all() and not white[:, :, :28].any() and not white[:, :, 36:].any()
    sound = np.fromfile(tmp_path / "played-1", np.float32)
    assert len(sound) == 4800
    np.testing.assert_allclose(sound[100:-100], 0.5, atol=0.005)


def test_the_tutorial(tmp_path):
    printed = "".join(run_page("docs/tutorial.md", tmp_path))

    assert (tmp_path / "played-1").stat().st_size == 60 * 160 * 120 * 4
    assert (tmp_path / "tensors.f32").stat().st_size == 3 * 3 * 64 * 64 * 4
    assert printed.count("name=(string)brightness") == 3
    with wave.open(str(tmp_path / "phone.wav")) as phone:
        assert phone.getframerate() == 8000
    assert "out: pack" in (tmp_path / "timeline.svg").read_text()
    assert all(path.stat().st_size for path in tmp_path.glob("played-*"))


def test_the_page_on_inputs(tmp_path):
    logo = np.zeros((30, 40, 4), np.uint8)
    logo[:, :20] = [9, 99, 9, 255]
    cv2.imwrite(str(tmp_path / "logo.png"), logo)
    source = "videotestsrc num-buffers=1 ! video/x-raw,format=BGRx"
    shell(f"gst-launch-1.0 {source} ! filesink location=plain", tmp_path)

    assert "RGBA:200x100" in run_page("docs/inputs.md", tmp_path)[0]
    plain = np.fromfile(tmp_path / "plain", np.uint8).reshape(240, 320, -1)
    frames = np.fromfile(tmp_path / "played-0", np.uint8).reshape(30, *plain.shape)
    changed = (frames[:, :120] != plain[:120])[..., :3].any(axis=-1)
    assert changed[:, 20:50, 20:40].all() and changed.sum() == 30 * 30 * 20
    sound = np.fromfile(tmp_path / "played-1", np.float32)
    np.testing.assert_allclose(np.abs(sound).max(), 0.4, atol=0.001)


def test_the_tutorial_quotes_the_real_error():
    with pytest.raises(ElementError) as failure:
        run_images("in | gausian(1)", np.zeros((1, 2, 2, 1)))
    assert blocks("docs/tutorial.md", "text")[0].strip() in str(failure.value)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    link = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")
    links = [
        (page.parent / target if target else page, anchor)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target, anchor in link.findall(page.read_text())
    ]
    assert links and [path for path, _ in links if not path.exists()] == []
    assert [(path, name) for path, name in links if name and name not in anchors(path)] == []
