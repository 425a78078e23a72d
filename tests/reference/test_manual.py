# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the commands of the README and the tutorial as they are written, and follows their links.

The indented commands, which build the project and set up a shell, are what `.ci/run` itself runs.
"""

import wave

import cv2
import numpy as np
import pytest
from commands import shell
from harness import ROOT, ElementError, run_images
from links import find_dead_links
from manual import blocks, run_page
from scipy.io import wavfile


def test_the_readme(tmp_path):
    clip = cv2.VideoWriter(
        str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 30, (64, 48)
    )
    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:, 32:] = 255
    for _ in range(5):
        clip.write(frame)
    clip.release()
    cv2.imwrite(str(tmp_path / "photo.jpg"), frame)
    (tmp_path / "clip.avi").rename(tmp_path / "clip.mp4")
    # A carrier 37.5 kHz off centre, which is half of the deviation.
    carrier = np.exp(2j * np.pi * 37.5e3 * np.arange(240_000) / 2.4e6)
    np.rint(127.5 + 120 * carrier.view(float)).astype(np.uint8).tofile(tmp_path / "capture.cu8")

    assert len(run_page("README.md", tmp_path)) == 3
    photo = cv2.imread(str(tmp_path / "edges.png"), cv2.IMREAD_GRAYSCALE)
    luma = np.fromfile(tmp_path / "played-1", np.uint8).reshape(5, -1)[:, : 48 * 64]
    white = np.array([photo, *luma.reshape(5, 48, 64)]) > 128
    assert white[:, :, 30:34].all() and not white[:, :, :28].any() and not white[:, :, 36:].any()
    rate, sound = wavfile.read(tmp_path / "station.wav")
    assert (rate, len(sound)) == (48000, 4800)
    np.testing.assert_allclose(sound[100:-100], 0.5, atol=0.005)


def test_the_tutorial(tmp_path):
    printed = "".join(run_page("docs/tutorial.md", tmp_path))

    def picture(name):
        return cv2.imread(str(tmp_path / f"{name}.png"), cv2.IMREAD_UNCHANGED)

    assert not list(tmp_path.glob("played-*")), "The tutorial must need no display or speaker"
    assert picture("small").shape == (120, 160, 4)
    for name in ("negative", "blurred", "outline", "emboss"):
        assert picture(name).shape[:2] == (240, 320) and np.ptp(picture(name)) > 128
    assert (picture("outline")[..., :3] == [0, 0, 255]).all(axis=-1).any()
    assert picture("waterfall-28").shape[:2] == (30, 512)
    assert (tmp_path / "tensors.f32").stat().st_size == 3 * 3 * 64 * 64 * 4
    assert printed.count("name=(string)brightness") == 3
    with wave.open(str(tmp_path / "phone.wav")) as phone:
        assert phone.getframerate() == 8000
    assert "out: pack" in (tmp_path / "timeline.svg").read_text()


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


def test_links_lead_somewhere():
    assert find_dead_links(ROOT) == []


def test_dead_links_are_found(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("[a](docs/a.md#the-msdag-command) [b](COPYING)")
    (tmp_path / "docs/a.md").write_text("# The `msdag` command\n[c](#gone) [d](../README.md)")
    assert find_dead_links(tmp_path) == ["README.md: COPYING", "docs/a.md: #gone"]
