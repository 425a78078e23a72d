# SPDX-License-Identifier: LGPL-2.1-or-later
"""`msdag run`: what it reads and writes. FFmpeg, Pillow, SciPy and NumPy read the files."""

import json
import subprocess

import numpy as np
import pytest
from msdag_runs import BARS, COLOURS, FRAMES, decode, ffmpeg, make_film, make_png, probe, run, tone
from PIL import Image, ImageOps
from scipy.io import wavfile

thorough = pytest.mark.thorough
pytestmark = pytest.mark.usefixtures("in_folder")


def middles(frames):
    """The colour in the middle of each of the four bars."""
    height, width = frames.shape[-3:-1]
    return frames[..., height // 2, width // 8 :: width // 4, :][..., :4, :].astype(int)


def pitch(path):
    sound = np.frombuffer(ffmpeg(f"-i {path} -ac 1 -ar 8000 -f f32le -"), np.float32)
    return np.argmax(abs(np.fft.rfft(sound, 8000)))


@pytest.mark.parametrize(
    ("source", "options", "result"),
    [
        ("a.mp4", "-pix_fmt yuv420p", "b.mp4"),
        pytest.param("a.mkv", "-pix_fmt yuv444p10le -c:a flac", "b.mp4", marks=thorough),
        pytest.param("a.avi", "-c:v mjpeg -q:v 1 -c:a pcm_s16le", "b.mkv", marks=thorough),
        pytest.param("a.ts", "-pix_fmt yuv420p -c:a ac3", "b.MOV", marks=thorough),
    ],
)
def test_a_film_keeps_its_sound_and_plays_everywhere(source, options, result):
    make_film(source, options)
    assert run("1 - in", source, "-o", result).stderr == b""
    video, sound = probe(result)
    assert (video["codec_name"], video["pix_fmt"], video["color_range"]) == (
        "h264",
        "yuv420p",
        "tv",
    )
    assert sound["codec_name"] == "aac" and abs(pitch(result) - 440) <= 1
    frames = decode(result)
    assert len(frames) == FRAMES and abs(middles(frames) - (255 - COLOURS)).max() <= 6


@thorough
def test_every_sound_track_is_copied_and_stays_in_step():
    chirp = "-f lavfi -i aevalsrc=0.5*sin(9000*t*t):d=1"
    ffmpeg(f"-f lavfi -i testsrc=s=64x48:d=1 {chirp} -map 0 -map 1 -map 1 a.mp4")
    run("1 - in", "a.mp4", "-o", "b.mp4")
    assert [stream["codec_type"] for stream in probe("b.mp4")] == ["video", "audio", "audio"]
    before, after = (np.frombuffer(ffmpeg(f"-i {n}.mp4 -f f32le -"), np.float32) for n in "ab")
    np.testing.assert_allclose(after[4096:40000], before[4096:40000], atol=0.01)
    run("1 - in", "a.mp4", "--no-sound", "-o", "b.mp4")
    assert len(probe("b.mp4")) == 1


@thorough
def test_a_graph_on_sound_takes_it_from_a_film_and_keeps_the_picture():
    make_film("a.mp4")
    run("in | shift(100) | highpass(10) | bandpass(500, 600) | real", "a.mp4", "-o", "b.mp4")
    assert abs(pitch("b.mp4") - 540) <= 1 and abs(middles(decode("b.mp4")) - COLOURS).max() <= 6
    ffmpeg("-i a.mp4 -vn -c copy a.m4a")
    for source, result in ("a.mp4", "c.wav"), ("a.m4a", "c.mp4"):
        run("0.5 * in", source, "-o", result)
        assert abs(pitch(result) - 440) <= 1 and len(probe(result)) == 1


@thorough
@pytest.mark.parametrize(("size", "written"), [("33, 21", (22, 34)), ("4, 20", (20, 16))])
def test_a_film_is_padded_to_a_size_that_h264_has(size, written):
    run(f"crop(in, 0, 0, {size})", make_png(), "-o", "b.mp4")
    (frame,) = decode("b.mp4")
    assert frame.shape[:2] == written and abs(frame[8, 0] - COLOURS[0]).max() <= 6
    assert float(probe("b.mp4")[0]["duration"]) > 0


@thorough
def test_a_film_keeps_its_first_size():
    make_film("a.ts", "-pix_fmt yuv420p -an")
    make_film("b.ts", "-pix_fmt yuv420p -an -s 128x96")
    run("1 - in", "-", "-o", "c.mkv", input=ffmpeg("-i concat:a.ts|b.ts -c copy -f mpegts -"))
    frames = decode("c.mkv")
    assert len(frames) == 2 * FRAMES and abs(middles(frames) - (255 - COLOURS)).max() <= 6


@thorough
@pytest.mark.parametrize("graph", ["in", "1 * in", "report m = mean(in)"])
def test_a_phone_s_film_comes_out_upright(graph):
    make_film("a.mp4")
    try:
        ffmpeg("-display_rotation 90 -i a.mp4 -c copy b.mp4")
    except subprocess.CalledProcessError:
        ffmpeg("-i a.mp4 -c copy -metadata:s:v rotate=90 b.mp4")  # before FFmpeg 6
    run(graph, "b.mp4", "-o", "c.mp4")
    shown = np.frombuffer(ffmpeg("-i b.mp4 -pix_fmt rgb24 -f rawvideo -"), np.uint8)
    run(graph, "b.mp4", "-o", "c.npy")
    for frames in decode("c.mp4"), np.load("c.npy"):
        assert np.median(abs(frames - shown.reshape(-1, 64, 48, 3).astype(int))) <= 3


@thorough
@pytest.mark.parametrize("orientation", range(10))
def test_a_photograph_comes_out_upright(orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif.update({0x0112: orientation, 0x013B: "long " * 4000})
    Image.fromarray(np.triu(BARS[..., 0])).save("a.jpg", exif=exif, quality=100)
    run("in" if orientation % 3 else "1 * in", "a.jpg", "-o", "b.png")
    upright = np.asarray(ImageOps.exif_transpose(Image.open("a.jpg")), int)
    assert abs(np.asarray(Image.open("b.png")) - upright).max() <= 3


def noise(shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max + 1, shape, dtype)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"subsampling": 0}),
        pytest.param("a.JPEG", "CMYK", {}, marks=thorough),
        ("a.jpg", "RGB", {"format": "MPO", "save_all": True}),
        ("a.png", "RGB", {"transparency": tuple(noise((5, 7, 3))[0, 0].tolist())}),
        pytest.param("a.png", "L", {}, marks=thorough),
        pytest.param("a.webp", "RGB", {"lossless": True}, marks=thorough),
    ],
)
def test_a_picture_is_read_as_pillow_reads_it(name, mode, options):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = Image.fromarray(noise((5, 7, 3))).convert(mode)
    more = {"append_images": [picture.resize((2, 2))]} if "save_all" in options else {}
    picture.save(name, exif=exif, **options, **more)
    run("in", name, "-o", "b.npy")
    expected = np.rot90(np.asarray(Image.open(name).convert("RGBA"), int), -1)
    read = np.asarray(Image.fromarray(np.load("b.npy")).convert("RGBA"))
    np.testing.assert_allclose(read, expected, atol=1)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((5, 7, 3), np.uint8),
        pytest.param((5, 7), np.uint8, marks=thorough),
        ((3, 5, 7), np.uint16),
        pytest.param((3, 5, 7, 3), np.uint8, marks=thorough),
    ],
)
def test_an_array_of_pictures_is_read_as_one_is_written(shape, dtype):
    np.save("a.npy", noise(shape, dtype))
    run("1 - in", "a.npy", "-o", "b.npy")
    np.testing.assert_array_equal(np.load("b.npy"), ~noise(shape, dtype), strict=True)


@thorough
def test_an_array_of_floats_is_a_picture():
    picture = noise((5, 7, 3))
    np.save("a.npy", picture / 2.55 - 50)
    run("output b = in; (in + 50) / 100", "a.npy", "-o", "b.png", "-o", "b=b.npy")
    np.testing.assert_array_equal(np.asarray(Image.open("b.png")), picture)
    np.testing.assert_allclose(np.load("b.npy")[0], picture / 2.55 - 50, atol=1e-5)


@pytest.mark.parametrize("is_complex", [False, pytest.param(True, marks=thorough)])
def test_an_array_of_samples_is_unpacked_without_its_header(is_complex):
    pairs = noise((150_000, 2)).astype(np.float32)
    np.save("a.npy", pairs.view(np.complex64)[:, 0] if is_complex else pairs)
    run("unpack(in, 'cf32', 8000) | conj", "a.npy", "-o", "b.npy")
    np.testing.assert_array_equal(np.load("b.npy"), pairs * [1, -1])


@thorough
def test_a_film_that_is_drawn_from_sound_keeps_that_sound():
    wavfile.write("a.wav", 8000, tone())
    run("in | psd(64) | db10 | waterfall(10, -90, 0)", "a.wav", "-o", "b.mp4")
    assert len(probe("b.mp4")) == 2 and abs(pitch("b.mp4") - 440) <= 1


@thorough
def test_a_wav_file_of_more_than_4_gib_has_its_length(tmp_path):
    count = 2**30 + 1000
    with open("a.raw", "wb") as sparse:
        sparse.seek(count - 2)
        sparse.write(bytes([64, 32]))
    try:
        run("unpack(in, 'ri8', 48000)", "a.raw", "-o", "b.wav")
        assert probe("b.wav")[0]["duration_ts"] == count
        last = np.frombuffer(ffmpeg(f"-ss {count // 48000} -i b.wav -f f32le -"), np.float32)
        assert len(last) == count % 48000 and list(last[-3:]) == [0, 0.5, 0.25]
    finally:
        (tmp_path / "b.wav").unlink(missing_ok=True)


def test_a_photograph_has_a_time():
    Image.fromarray(BARS).save("a.jpg", quality=100, subsampling=0)
    done = run("report m = mean(in); in", "a.jpg", "-o", "b.mp4")
    assert json.loads(done.stdout)["time"] == 0
    assert abs(middles(decode("b.mp4")) - COLOURS).max() <= 6


def test_a_jpeg_is_full_range():
    make_film("a.mp4", "-pix_fmt yuv420p -vf scale=out_color_matrix=bt709 -colorspace bt709 -an")
    run("1 - in", "a.mp4", "-o", "b-%02d.jpg")
    for number in 0, FRAMES - 1:
        picture = np.asarray(Image.open(f"b-{number:02d}.jpg"))
        assert abs(middles(picture) - (255 - COLOURS)).max() <= 4


@pytest.mark.parametrize(
    ("source", "shape"),
    [
        ("a.png", (5, 7, 3)),
        pytest.param("a.png", (5, 7), marks=thorough),
        pytest.param("a.bmp", (50, 70, 3), marks=thorough),
    ],
)
def test_a_picture_is_exact_as_png_npy_and_raw(source, shape):
    picture = noise(shape)
    Image.fromarray(picture).save(source)
    graph = "out = 1 - in; output b = out; output c = out"
    done = run(graph, source, "-o", "b.png", "-o", "b=b.npy", "-o", "c=-")
    np.testing.assert_array_equal(np.asarray(Image.open("b.png")), 255 - picture, strict=True)
    np.testing.assert_array_equal(np.load("b.npy"), 255 - picture, strict=True)
    assert done.stdout == (255 - picture).tobytes()


@thorough
def test_frames_and_tensors_are_arrays_and_a_further_input_is_read():
    make_film("a.mkv", "-c:v png -an")
    graph = "input b; output t = tensor(in, layout='chw'); 0.5 * in + 0.5 * flip_x(b)"
    run(graph, "a.mkv", "-i", f"b={make_png()}", "-o", "b.npy", "-o", "t=t.npy")
    frames = np.broadcast_to(BARS, (FRAMES, *BARS.shape))
    np.testing.assert_allclose(np.load("b.npy"), frames / 2 + frames[:, :, ::-1] / 2, atol=0.51)
    np.testing.assert_allclose(np.load("t.npy"), frames.transpose(0, 3, 1, 2) / 255, atol=1e-6)


def test_sound_with_a_param_and_reports(tmp_path):
    sound = tone()
    wavfile.write("a b.wav", 8000, sound)
    graph = "param k = 1; out = k * in; output f = out; report top = in | frames(2000) | amax"
    done = run(graph, (tmp_path / "a b.wav").as_uri(), "-p", "k=-1", "-o", "b.wav", "-o", "f=b.npy")
    rate, written = wavfile.read("b.wav")
    assert rate == 8000
    np.testing.assert_array_equal(written, -sound, strict=True)
    np.testing.assert_array_equal(np.load("b.npy"), -sound / np.float32(32768), strict=True)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    tops = sound.reshape(4, -1).max(1) / 32768
    assert reports == [{"name": "top", "time": i / 4, "value": tops[i]} for i in range(4)]


@thorough
def test_further_sound_is_resampled():
    wavfile.write("a.wav", 8000, tone())
    wavfile.write("b.wav", 16000, tone(16000))
    run("input b; in - b", "a.wav", "-i", "b=b.wav", "-o", "c.npy")
    assert abs(np.load("c.npy")[200:-200]).max() < 0.01


@thorough
def test_reports_of_lists_regions_and_infinity_are_json():
    graph = "report m = mean(in); report r = blobs(in.r > 0.9); report i = 1 / amin(in.r)"
    mean, found, infinite = map(json.loads, run(graph, make_png()).stdout.splitlines())
    np.testing.assert_allclose(mean["value"], COLOURS.mean(0) / 255, atol=1e-5)
    (region,) = found["value"]
    assert [region[key] for key in ("x", "y", "width", "height", "label")] == [16, 0, 16, 48, "r"]
    assert infinite["value"] is None


@thorough
def test_a_report_has_short_numbers_and_any_label(tmp_path):
    make_film("a.mp4")
    label = 'say "é" \\ \x1f.'
    (tmp_path / "labels.txt").write_text(label)
    graph = "report r = detect([[8, 8, 40, 40]], [0.9], in, labels='labels.txt')"
    line = run(graph, "a.mp4").stdout.splitlines()[1]
    assert b'"time":0.1,' in line and json.loads(line)["value"][0]["label"] == label


def test_a_recording_is_read_as_its_metadata_says(tmp_path):
    stored = np.random.default_rng(2).integers(-9999, 9999, (500, 2), np.int16)
    stored.tofile("a.sigmf-data")
    meta = {"global": {"core:datatype": "ci16_le", "core:sample_rate": 1000.5}}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps(meta))
    (tmp_path / "g").mkdir()
    (tmp_path / "g/h.csv").write_text("2\n0\n")
    (tmp_path / "g/g.msdag").write_text("# Twice.\nin | fir(load('h.csv')) | conj | pack('cf32')")
    run("g/g.msdag", "a.sigmf-meta", "-o", "b.cf32")
    expected = 2 * (stored[:, 0] - 1j * stored[:, 1]) / 32768
    np.testing.assert_allclose(np.fromfile("b.cf32", np.complex64), expected, atol=1e-6)
    refused = run(
        "unpack(in, 'cu8', 1000.5) | pack('cu8')", "a.sigmf-data", "-o", "b.raw", status=1
    )
    assert b"'ci16_le' at 1000.5" in refused.stderr


@thorough
def test_raw_samples_from_a_pipe_and_from_a_wav_file():
    sound = tone()
    wavfile.write("a.wav", 8000, sound)
    graph = "x = unpack(in, 'ri16', 8000); report n = x | frames(8000) | mean; pack(x, 'ri16_be')"
    for source in "-", "a.wav":
        done = run(graph, source, "-o", "-", input=sound.tobytes())
        assert done.stdout == sound.byteswap().tobytes() and json.loads(done.stderr)["name"] == "n"
