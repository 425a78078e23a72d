# SPDX-License-Identifier: LGPL-2.1-or-later
"""Colour tables from .cube files."""

import shutil
import subprocess
from pathlib import Path

import cube_files
import numpy as np
import pytest
from harness import ElementError, assert_close, image_input, random_images, run_images
from video_runs import run_each

TABLE = cube_files.random_table(3)
PLAIN = cube_files.text(TABLE)


@pytest.fixture
def look(tmp_path):
    """Saves a file, and returns its name as a graph has it."""

    def save(contents, name="look.cube"):
        data = contents.encode() if isinstance(contents, str) else contents
        (tmp_path / name).write_bytes(data)
        return f"'{tmp_path / name}'"

    return save


def test_the_reference_interpolates_as_ffmpeg_does(look):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    table, image = cube_files.random_table(5), random_images(1, 12, 16, 3)[0]
    command = ["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", "16x12"]
    command += ["-i", "-", "-vf", f"lut3d={look(cube_files.text(table))}", "-f", "rawvideo", "-"]
    data = np.rint(65535 * image).astype("<u2").tobytes()
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    result = np.frombuffer(done.stdout, "<u2").reshape(image.shape) / 65535
    assert_close(result, cube_files.look_up(table, image), 2 / 65535)


def test_tables_domains_and_curves(look):
    images = random_images(1, 12, 16, 4)
    images[0, 0, :4, :3] = [[0, 0, 0], [1, 1, 1], [1, 0, 1], [0.2, 0.2, 0.2]]
    rgb, alpha = images[0, ..., :3], images[0, ..., 3:]
    table, curves = cube_files.random_table(5), [[0, 0, 0], [1.6, 1, 0.4], [2, 2, 2]]
    shaped = np.dstack(
        [np.interp(rgb[..., c], [0, 0.5, 1], np.array(curves)[:, c]) for c in range(3)]
    )
    domain = "DOMAIN_MIN 0 -1 0.25\nDOMAIN_MAX 1 1 0.75"
    both = "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 5\nLUT_3D_INPUT_RANGE 0.0 2.0\n"
    cases = [
        ("rgba(in)", cube_files.text(table), np.dstack([cube_files.look_up(table, rgb), alpha])),
        ("3 * in.g - 1", PLAIN, cube_files.look_up(TABLE, 3 * rgb[..., 1:2] - 1)),
        (
            "in",
            cube_files.text(100 * table - 1, domain),
            cube_files.look_up(100 * table - 1, (rgb - [0, -1, 0.25]) / [1, 2, 0.5]),
        ),
        (
            "in",
            both + cube_files.rows(curves) + cube_files.rows(table),
            cube_files.look_up(table, shaped / 2),
        ),
        ("in", "LUT_1D_SIZE 3\n" + cube_files.rows(curves), shaped),
    ]
    graphs = [f"lut3d({x}, {look(text, f'{i}.cube')})" for i, (x, text, _) in enumerate(cases)]
    for values, (*_, expected) in zip(run_each(graphs, *image_input(images)), cases, strict=True):
        assert_close(values[0], expected, 3e-6)


SAVED = {
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n")).encode(),
    "old_mac": PLAIN.replace("\n", "\r").rstrip(),
    "utf16": PLAIN.encode("utf-16"),
    "latin": PLAIN.replace("A look", "Caf\xe9 #3").encode("cp1252"),
    "tabs": PLAIN.replace(" ", "\t").replace("\n", " \n\n  "),
    "lower_case": PLAIN.lower(),
    "decimal_commas": PLAIN.replace(".", ","),
    "commas": PLAIN.replace(" 0.", ", 0."),
    "comments": "#Created by: a program\n########\n" + PLAIN.replace("\n0.5", " # red\n#\n0.5"),
    "keywords": PLAIN.replace("\n\n", "\nLUT_IN_VIDEO_RANGE\nDOMAIN_MAX 1.0 1.0 1.0\n"),
    "exponents": PLAIN.replace("\n0.", "\n+.").replace(" 0.", "E+00 0."),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it(way, look):
    images = random_images(1, 6, 8, 3)
    result = run_images(f"lut3d(in, {look(SAVED[way])})", images)
    assert_close(result[0], cube_files.look_up(TABLE, images[0]), 3e-6)


needs_types = pytest.mark.skipif(
    not Path("/usr/share/mime/magic").exists(), reason="needs shared-mime-info"
)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("", "no line such as LUT_3D_SIZE 33"),
        (cube_files.rows(TABLE), "no line such as LUT_3D_SIZE 33"),
        (PLAIN[:-27], "needs 27 rows of numbers, but it has 26; it may have been cut short"),
        (PLAIN + "0 0 0", "needs 27 rows of numbers, but it has 28"),
        (PLAIN + "0 0", "line 31 needs three numbers, but is '0 0'"),
        (PLAIN + "nan 0 0", "line 31 needs three numbers"),
        (PLAIN.replace("SIZE 3", "SIZE 1"), "line 2: the size must be a whole number from 2"),
        (cube_files.text(TABLE, "DOMAIN_MAX 1 0 1"), "its domain is empty"),
        pytest.param(b"\x89PNG\r\n\x1a\n" + bytes(30), "PNG", marks=needs_types),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_fault(contents, words, look):
    with pytest.raises(ElementError) as failure:
        run_images(f"lut3d(in, {look(contents)})", random_images(1, 2, 2, 3))
    assert "look.cube: " in str(failure.value) and words in str(failure.value)


def test_allow_code_guards_the_file(look):
    with pytest.raises(ElementError, match="'lut3d' reads a file, which allow-code=false refuses"):
        run_images(f"lut3d(in, {look(PLAIN)})", random_images(1, 2, 2, 3), allow_code=False)
