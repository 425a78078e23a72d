# SPDX-License-Identifier: LGPL-2.1-or-later
"""Further inputs from films whose sound outlasts their pictures, through decodebin."""

import shutil

import numpy as np
import pytest
from commands import has_element, shell
from harness import BACKEND, SECOND

pytestmark = pytest.mark.thorough

# The level of a film's first frame. Each frame is one level brighter than the one before.
FIRST = 20
LAST_OF_B = 49


def line(films, name, graph, sink):
    return (
        f"filesrc location={films}/a.mp4 ! decodebin "
        f'! msdagbin name=m backend={BACKEND} dag="input b; {graph}" ! {sink} '
        f"filesrc location={films}/{name} ! decodebin ! m.sink_b"
    )


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    if not shutil.which("ffmpeg") or not has_element("avdec_aac"):
        pytest.skip("needs ffmpeg, and GStreamer's libav plugin")
    folder = tmp_path_factory.mktemp("films")
    for name, seconds, group in [("a.mp4", 8, 30), ("b.mp4", 2, 18), ("b.mkv", 2, 18)]:
        pictures = f"color=s=64x48:r=25:d={seconds},geq=lum={FIRST}+N:cb=128:cr=128"
        sound = "aac" if name.endswith("mp4") else "flac"
        shell(
            f"ffmpeg -v error -f lavfi -i '{pictures}' -f lavfi -i sine=d={seconds + 4} "
            f"-c:v libx264 -qp 1 -g {group} -sc_threshold 0 -c:a {sound} {name}",
            folder,
        )
    return folder


def test_the_sound_of_a_film_is_linked_beside_sound(films, tmp_path):
    sink = "audio/x-raw,format=F32LE ! filesink location=made"
    shell(f"gst-launch-1.0 {line(films, 'a.mp4', 'in - b + 0.25', sink)}", tmp_path)
    made = np.fromfile(tmp_path / "made", "<f4")
    assert len(made) > 11 * 44100 and (made == 0.25).all()


def test_concat_picks_the_pictures_of_a_film_whose_sound_comes_first(films, tmp_path):
    shell(f"ffmpeg -v error -i {films}/b.mp4 -map 0:a -map 0:v -c copy film.mp4", tmp_path)
    source = f"uridecodebin3 uri=file://{tmp_path}/film.mp4"
    mixer = f'msdagbin name=m backend={BACKEND} dag="input b; concat(in, b)"'
    shell(
        f"gst-launch-1.0 {source} ! {mixer} ! filesink location=made {source} ! m.sink_b", tmp_path
    )
    assert (tmp_path / "made").stat().st_size == 50 * 128 * 48 * 3 // 2


def test_the_last_frames_are_not_lost_to_the_gaps_that_overtake_them(films, tmp_path):
    sink = "video/x-raw,format=I420 ! filesink location=made"
    shell(f"gst-launch-1.0 {line(films, 'b.mkv', 'concat(in, b)', sink)}", tmp_path)
    numbers = np.fromfile(tmp_path / "made", np.uint8).reshape(200, -1)[:, [0, 100]] - FIRST
    assert numbers.tolist() == [[k, min(k, LAST_OF_B)] for k in range(200)]


@pytest.mark.parametrize("flag", ["ACCURATE", "KEY_UNIT"])
@pytest.mark.parametrize("name", ["b.mp4", "b.mkv"])
def test_after_a_seek_the_same_frames_meet(films, name, flag):
    pytest.importorskip("gi").require_version("Gst", "1.0")
    from gi.repository import Gst

    Gst.init(None)
    pipeline = Gst.parse_launch(line(films, name, "concat(in, b)", "video/x-raw ! appsink name=s"))
    flags = Gst.SeekFlags.FLUSH | getattr(Gst.SeekFlags, flag)
    pipeline.set_state(Gst.State.PAUSED)
    try:
        assert pipeline.get_state(60 * SECOND)[0] == Gst.StateChangeReturn.SUCCESS
        for frame in [10, 110, 25, 55, 40, 0, 175, 49]:
            assert pipeline.seek_simple(Gst.Format.TIME, flags, frame * SECOND // 25)
            sample = pipeline.get_by_name("s").emit("try-pull-preroll", 60 * SECOND)
            row = sample.get_buffer().extract_dup(0, 128)
            landed = frame if flag == "ACCURATE" else frame // 30 * 30
            assert (row[0] - FIRST, row[100] - FIRST) == (landed, min(landed, LAST_OF_B))
    finally:
        pipeline.set_state(Gst.State.NULL)
