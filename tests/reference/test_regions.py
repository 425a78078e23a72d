# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finding regions, and putting them on pictures. tests/element/found.c has their metas."""

import cv2
import numpy as np
import pytest
import region_reference as reference
from harness import (
    SECOND,
    ElementError,
    Orientation,
    Set,
    assert_close,
    audio_caps,
    image_input,
    random_images,
    run,
    run_images,
    usually,
)
from region_reference import reported
from video_reference import Video

IN_BATCHES = {"batch_size": 3, "batch_timeout": 60 * SECOND}
# Each frame is a table, with a row for each box: its four numbers in quarters, and then scores.
TABLE = """table = rename(round(65535 * in), 'yx', 'nc')
boxes = slice(table, 0, 4, over='c') / 4
scores = slice(table, 4, channels(table), over='c') / 1024
"""


def tables(frames, boxes, classes, passing):
    """Crowded boxes, of which that share is above 0.5 in each class. Many scores are equal."""
    rng = np.random.default_rng(boxes)
    first = rng.integers(0, 1200, (frames, boxes, 2))
    corners = np.dstack([first, first + rng.integers(40, 600, (frames, boxes, 2))])
    high = rng.random((frames, boxes, classes)) < passing
    high[0] = False
    return np.dstack([corners, rng.integers(1, 513, high.shape) + 512 * high])


def run_tables(graph, table, **options):
    return run(TABLE + graph, *image_input(table[..., None] / 65535), **options)


@pytest.mark.parametrize(
    ("boxes", "classes", "passing", "most"),
    usually(
        [
            (4420, 1, 0.05, 100),
            (301, 37, 0.02, 100),
            (301, 37, 0.02, 1024),
            (3549, 80, 0.001, 100),
            (3549, 80, 0.5, 100),
            (1500, 1, 1.0, 1024),
            (1, 1, 1.0, 1),
            (33, 2, 0.5, 1),
        ],
        [(301, 37, 0.02, 100)],
    ),
)
def test_detect_agrees_with_opencv(boxes, classes, passing, most):
    table = tables(4, boxes, classes, passing)
    graph = f"report r = detect(boxes, scores, in, max={most}); report n = count(r)"
    result = run_tables(graph, table, **IN_BATCHES)
    expected = [reference.suppress(t[:, :4] / 4, t[:, 4:] / 1024, 0.5, 0.45) for t in table]
    for found, wanted in zip(reported(result, "r"), expected, strict=True):
        np.testing.assert_array_equal(found, wanted[:most])
    counts = [report["value"] for report in result.reports if report["name"] == "n"]
    assert counts == [min(len(wanted), most) for wanted in expected] and max(counts) > 0
    overflows = sum(len(wanted) > most for wanted in expected)
    assert result.stats["region-overflows"] == overflows
    assert ["more regions" in warning for warning in result.warnings] == [True] * (overflows > 0)


@pytest.mark.thorough
def test_formats_params_and_boxes_that_are_none():
    table = tables(3, 40, 2, 0.5)[1:]
    table[:, 0] = [100, 100, 90, 200, 1024, 1024]
    graph = """param threshold = 0.5; param overlap = 0.45
        size = slice(boxes, 2, 4, over='c') - slice(boxes, 0, 2, over='c')
        first = slice(boxes, 0, 2, over='c') / (index(boxes[0], 'n') != 1)
        logits = scores - 1; least = threshold - 1
        report a = detect(merge(first + size / 2, size), logits, in, least, overlap, 'cxcywh')
        report b = detect(merge(first, size), logits, in, least, overlap, 'xywh')"""
    caps, frames = image_input(table[..., None] / 65535)
    result = run(
        TABLE + graph, caps, [frames[0], Set(params="threshold=0.75,overlap=0"), frames[1]]
    )
    for name in "ab":
        for found, t, settings in zip(
            reported(result, name), table[:, 2:], [(0.5, 0.45), (0.75, 0)], strict=True
        ):
            wanted = reference.suppress(t[:, :4] / 4, t[:, 4:] / 1024, *settings)
            np.testing.assert_array_equal(found, wanted - [0, 0, 0, 0, 1, 0])


def masks(height, width):
    """Nothing, everything, noise of three densities, a serpent, and lines that touch by corners."""
    rng = np.random.default_rng(height)
    y, x = np.mgrid[:height, :width]
    serpent = (x % 2 == 0) | (y == np.where(x % 4 == 1, 0, height - 1))
    noise = [rng.random((height, width)) < density for density in (0.02, 0.3, 0.42)]
    return np.array([x < 0, x >= 0, *noise, serpent, (x + y) % 5 == 0, (x - y) % 7 == 0])


@pytest.mark.parametrize(
    ("height", "width", "min_area", "most"),
    usually(
        [
            (45, 131, 1, 1024),
            (45, 131, 2, 100),
            (64, 96, 3, 7),
            (1, 70, 1, 100),
            (70, 1, 1, 100),
            (1, 1, 1, 1),
            (1080, 1920, 2, 100),
        ],
        [(45, 131, 2, 100)],
    ),
)
def test_blobs_agree_with_opencv(height, width, min_area, most):
    images = masks(height, width)
    graph = f"report r = blobs(in, {min_area}, {most})"
    result = run(graph, *image_input(images[..., None] * 1.0), **IN_BATCHES)
    expected = [reference.components(image, min_area) for image in images]
    for found, wanted in zip(reported(result, "r"), expected, strict=True):
        np.testing.assert_allclose(found[:, 4], wanted[:most, 4], rtol=1e-6)
        found, wanted = (
            {(*row[:4], round(row[4] * height * width)) for row in rows} for rows in (found, wanted)
        )
        assert found <= wanted and (len(wanted) > most or found == wanted)
    assert result.stats["region-overflows"] == sum(len(wanted) > most for wanted in expected)


BOXES = np.array(
    [
        [10.25, 5.5, 30, 20.75, 0.9, 0],
        [-8, 15, 18, 60, 0.8, 1],
        [50, 2, 53, 30, 0.7, 2],
        [70, 0, 90, 9, 0.6, 9],
        [40, 30, 60, 35, 0.55, 7],
    ]
)
SCORES = (np.eye(10)[BOXES[:, 5].astype(int)] * BOXES[:, 4:5]).tolist()
FIXED = f"r = detect({BOXES[:, :4].tolist()}, rename({SCORES}, 'yx', 'nc'), in, max=6)\n"


@pytest.mark.parametrize("options", usually([{"slices": 3}, IN_BATCHES], [{"slices": 3}]))
def test_inside_draw_and_pixelate(options):
    images = random_images(2, 37, 61, 3)
    graph = """param grow = 0.15
        hidden = inside(r, in, grow) ? pixelate(in, 16) : in
        merge(inside(r, in), hidden, draw(in, r), draw(in.g, r, 1))"""
    for out, image in zip(run_images(FIXED + graph, images, **options), images, strict=True):
        grown = reference.inside(BOXES, image.shape, 0.15)[..., None]
        np.testing.assert_array_equal(out[..., 0], reference.inside(BOXES, image.shape))
        assert_close(out[..., 1:4], np.where(grown, reference.pixelate(image, 16), image))
        assert_close(out[..., 4:7], reference.draw(image, BOXES))
        assert_close(out[..., 7:], reference.draw(image[..., 1:2], BOXES, 1))


@pytest.mark.thorough
@pytest.mark.parametrize("size", [1, 2, 3, 7, 10, 12, 35, 64, 500])
def test_pixelate(size):
    images = random_images(1, 70, 101, 3)
    out = run_images(f"pixelate(in, {size})", images, slices=4)
    assert_close(out[0], reference.pixelate(images[0], size))


def lit_frames(boxes, width=64):
    images = np.zeros((len(boxes), 48, width, 1))
    for image, (left, top, right, bottom) in zip(images, boxes, strict=True):
        image[top:bottom, left:right] = 1
    return images


LIT = [(8, 12, 24, 20), (32, 4, 60, 40), (20, 24, 28, 44), (12, 8, 52, 16), (16, 16, 20, 20)]
WARPED = "sample(in, xpos(in) + 4, ypos(in))"


@pytest.mark.parametrize(
    ("source", "target"),
    usually(
        [
            ("flip_x(letterbox(in, 32, 32))", "in | transpose | crop(4, 16, 40, 30) | flip_y"),
            ("resize(in, 16, 24)", "delay(in, 2) | pad(3, 5, 0, 0)"),
            ("resize(w, 32)", "flip_x(w)"),
            ("transpose(in)", "resize(in, 192, 96, method='nearest')"),
            ("in", "decimate(in, 2)"),
            ("delay(in)", "delay(in, 3)"),
            ("in", "decimate(delay(in), 2)"),
        ],
        [
            ("in", "decimate(delay(in), 2)"),
            ("flip_x(letterbox(in, 32, 32))", "in | transpose | crop(4, 16, 40, 30) | flip_y"),
        ],
    ),
)
def test_regions_land_where_their_pixels_are(source, target):
    warp = f"w = {WARPED}\n" * ("(w" in source)
    graph = f"{warp}t = {target}; merge(t, inside(blobs(({source}) > 0.5), t))"
    out = run_images(graph, lit_frames(LIT), **IN_BATCHES)
    assert out[..., 0].any()
    np.testing.assert_array_equal(out[..., 1], out[..., 0])


@pytest.mark.thorough
def test_a_rotated_region_is_the_box_around_its_corners():
    graph = "t = rotate(in, 30); merge(t, inside(blobs(in), t))"
    out = run_images(graph, lit_frames([(20, 16, 44, 30)]))[0]
    lit, box = (reference.components(out[..., c] > 0.3) for c in (0, 1))
    assert len(box) == 1 and np.abs(box[0, :4] - lit[0, :4]).max() <= 1


@pytest.mark.thorough
@pytest.mark.parametrize("whole", ["concat(flip_x(in), in, in)", "overlay(in, flip_x(in), 30, 0)"])
def test_regions_of_a_joined_picture_land_on_it(whole):
    graph = f"t = {whole}; merge(t, inside(blobs(resize(t, width(t) / 2) > 0.5), t))"
    out = run_images(graph, lit_frames(LIT[:1]))
    assert out[..., 0].any()
    np.testing.assert_array_equal(out[..., 1], out[..., 0])


@pytest.mark.parametrize(
    ("source", "target"),
    usually(
        [
            ("in", "concat(in, b, flip_x(delay(in)))"),
            ("b", "concat(concat(in, b), concat(flip_y(b), in), over='y') | transpose | flip_x"),
            ("in", "overlay(pad(in, 0, 0, 40, 0), resize(in, 32, 24, 'linear'), 66, 10) | delay"),
            ("in", "concat(b, in) | crop(70, 2, 50, 40) | resize(100, 80, method='nearest')"),
            ("resize(concat(b, in), 64)", "in"),
            ("concat(b, in)", "concat(in, flip_y(in), b)"),
            ("concat(crop(in, 0, 0, 64, 24), flip_x(crop(in, 0, 24, 64, 24)))", "in"),
            ("overlay(in, merge(b, b, b, 0 * b))", "in"),
        ],
        [("in", "concat(in, b, flip_x(delay(in)))")],
    ),
)
def test_regions_land_on_every_part_that_shows_their_input(source, target):
    """`in` is lit to 1 and `b` to 0.6, so a pixel of the target tells whose it is."""
    graph = f"""input b; s = {source}; t = {target}
        merge(t, inside(blobs(luma(s) > 0.5), t))"""
    other = {"b": 0.6 * lit_frames(LIT[::-1])}
    out = run_images(graph, lit_frames(LIT), inputs=other, **IN_BATCHES)
    shown = {"in": out[..., 0] > 0.8, "b": abs(out[..., 0] - 0.6) < 0.1}.get(
        source, out[..., 0] > 0
    )
    assert shown.any()
    np.testing.assert_array_equal(out[..., 1], shown)


@pytest.mark.thorough
def test_regions_stay_within_their_part():
    graph = """r = detect([50, 10, 80, 20], 1, in)
        merge(inside(r, concat(in, xpos(in)), grow=1), inside(r, concat(flip_x(in), xpos(in))))"""
    out = run_images(graph, lit_frames(LIT[:1]))[0]
    np.testing.assert_array_equal(out[..., :1], lit_frames([(20, 0, 64, 30)], width=128)[0])
    np.testing.assert_array_equal(out[..., 1:], lit_frames([(0, 10, 14, 20)], width=128)[0])


@pytest.mark.thorough
def test_regions_of_a_slower_stream_stay_and_reports_are_in_upright_pixels():
    caps, frames = image_input(lit_frames(LIT))
    graph = "report r = blobs(resize(decimate(in, 3), 12) > 0.5); tensor(inside(r, in))"
    result = run(graph, caps, [Orientation("rotate-90"), *frames])
    upright = np.rot90(lit_frames(LIT), -1, (1, 2))
    np.testing.assert_array_equal(result.out.array(), upright[[0, 0, 0, 3, 3]])
    expected = [reference.components(upright[i, ..., 0]) for i in (0, 3)]
    assert_close(reported(result, "r"), expected)


@pytest.mark.thorough
def test_drawing_on_yuv_finds_regions_once_and_keeps_the_other_levels():
    video = Video("NV12", 64, 48)
    frames = [video.pack(video.random_levels(seed)) for seed in range(2)]
    result = run("report r = blobs(in.r > 0.9, max=3); draw(in, r)", video.caps, frames)
    assert result.out.fields["format"] == "NV12" and result.stats["region-overflows"] == 2
    for frame, out, regions in zip(frames, result.out.buffers, reported(result, "r"), strict=True):
        changed = video.unpack(frame)[0] != video.unpack(out.data)[0]
        assert changed.any() and not (changed & ~reference.inside(regions, changed.shape)).any()


@pytest.mark.parametrize(
    ("format", "hidden"),
    usually(
        [(f, h) for f in ["NV12", "YUY2", "P010_10LE"] for h in ["pixelate(in, 8)", "0"]],
        [("P010_10LE", "0")],
    ),
)
def test_hiding_on_yuv_keeps_the_other_levels(format, hidden):
    video = Video(format, 64, 48)
    frame = video.pack(video.random_levels(0))
    graph = f"inside(detect([16, 8, 32, 24], 1, in), in) ? {hidden} : in"
    out = video.unpack(run(graph, video.caps, [frame]).out.buffers[0].data)
    for made, given in zip(out, video.unpack(frame), strict=True):
        rows, columns = np.array(made.shape) / [48, 64]
        box = np.s_[int(8 * rows) : int(24 * rows), int(16 * columns) : int(32 * columns)]
        assert len(np.unique(made[box])) <= 4
        expected = given.copy()
        expected[box] = made[box]
        np.testing.assert_array_equal(made, expected)


@pytest.mark.thorough
def test_outlines_are_opaque():
    images = random_images(1, 37, 61, 4)
    out = run(FIXED + "draw(in, r)", *image_input(images)).out.array()[0] / 255
    assert_close(out[..., :3], reference.draw(images[0, ..., :3], BOXES))
    assert_close(out[..., 3:], reference.draw(images[0, ..., 3:], BOXES))


@pytest.mark.thorough
@pytest.mark.parametrize(("curve", "white"), [("pq", 0.58), ("hlg", 0.75)])
def test_outlines_in_hdr_are_as_bright_as_sdr_white(curve, white):
    video = Video("P010_10LE", 64, 48)
    caps = f"{video.caps},colorimetry=bt2100-{curve}"
    out = run(f"draw(in, {ONE})) | tensor", caps, [video.pack(video.random_levels(0))]).out
    assert_close(out.array()[0, 1, 1], [0, white, 0])


@pytest.mark.thorough
def test_a_negative_overlap_counts_as_none():
    graph = "param o = -1; report r = detect([[1, 1, 5, 5], [11, 1, 15, 5]], 1, in, overlap=o)"
    assert len(reported(run(graph, *image_input(lit_frames(LIT[:1]))), "r")[0]) == 2


@pytest.mark.thorough
def test_regions_in_a_cycle():
    images = lit_frames(LIT)
    out = run_images("seen = inside(blobs(in || previous(seen)), in); seen", images, **IN_BATCHES)
    seen = np.zeros(images.shape[1:3], bool)
    for image, mask in zip(images, out, strict=True):
        seen = reference.inside(reference.components(seen | (image[..., 0] > 0)), seen.shape)
        np.testing.assert_array_equal(mask[..., 0], seen)


@pytest.mark.thorough
def test_regions_of_a_picture_that_is_made_from_a_signal():
    samples = np.zeros((2, 8, 16), np.float32)
    samples[0, 2:5, 3:9] = samples[1, 6:, :2] = 1
    graph = "map = rename(frames(frames(in, 16), 8, axis='y'), 'n', 'x'); report r = blobs(map)"
    result = run(graph, audio_caps(), [samples])
    assert_close(reported(result, "r"), [reference.components(picture) for picture in samples])


@pytest.mark.thorough
def test_crops_and_their_classes(tmp_path):
    images = random_images(1, 40, 60, 3) / 2
    boxes = [(4, 6, 33, 31), (40, 2, 45, 9), (50, 30, 70, 50)]
    for channel, (left, top, right, bottom) in zip([2, 0, 1], boxes, strict=True):
        images[0, top:bottom, left:right, channel] += 0.5
    (tmp_path / "colours.txt").write_bytes("red\r\n grün \r\n\r\nblue, dark".encode("utf-16"))
    graph = f"""r = detect({np.array(boxes).tolist()}, [0.9, 0.8, 0.7], in, max=4)
        small = crops(in, r, 12, 10)
        report kinds = classify(r, mean(small, over='yx'), labels='{tmp_path}/colours.txt')
        tensor(small)"""
    result = run(graph, *image_input(images))
    expected = [cv2.resize(images[0, t:b, left:r], (12, 10)) for left, t, r, b in boxes]
    assert_close(result.out.array()[0], np.stack([*expected, 0 * expected[0]], -1), 1e-4)
    assert [r["label"] for r in result.reports[0]["value"]] == ["blue, dark", "red", "grün"]
    scores = [crop.mean(axis=(0, 1)).max() for crop in expected]
    assert_close(reported(result, "kinds")[0], np.column_stack([boxes, scores, [2, 0, 1]]))


@pytest.mark.parametrize("picture", usually(["d", "concat(d, in)"], ["d"]))
def test_crops_of_a_delayed_picture_are_paired_with_their_boxes(picture):
    kinds = np.arange(len(LIT)) % 3
    images = lit_frames(LIT) * np.eye(3)[kinds, None, None]
    graph = f"""d = delay(in, 2); r = blobs(amax(in, over='c'), max=2)
        scores = mean(crops({picture}, r, 4, 4), over='yx')
        report c = classify(r, amax(in, over='yxc') * scores); tensor(draw(d, c))"""
    result = run(graph, *image_input(images), **IN_BATCHES)
    shown = [0, 0, 0, 1, 2]
    expected = np.array([[[*LIT[i], 1, kinds[i]]] for i in shown])
    assert_close(reported(result, "c"), expected)
    assert_close(result.out.array(), list(map(reference.draw, images[shown], expected)))


ONE = "detect([1, 1, 4, 4], 1, in"


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("blobs(luma(in))", "'out' must be a stream that comes from 'in', but is regions"),
        ("blobs(luma(in)) + 1", "but is regions, which inside, draw, crops and count turn into"),
        ("draw(blobs(luma(in)), in)", "'image' of 'draw' must be an image, but is regions"),
        ("inside(in, blobs(luma(in)))", "'r' of 'inside' must be regions, as from detect or blobs"),
        ("count(blobs(in))", r"a mask has one number for each pixel, but this is an image \(y=6"),
        ("count(blobs(luma(in), max=0))", "from 1 to 1024"),
        ("count(blobs(luma(in), [1, 2]))", "'min_area' of 'blobs' must be a constant, a param or"),
        ("count(detect(in, 1, in))", "boxes must have c=4.* but this is y=6 x=8 c=3"),
        ("count(detect([[1, 1, 4, 4]], histogram(in), in))", "they are c=3 n=256 and the boxes"),
        (f"count({ONE}, overlap=45))", "'overlap' of 'detect' must be a number from 0 to 1"),
        (f"count({ONE}, format='yolo'))", "one of 'xyxy', 'cxcywh', 'xywh'"),
        (f"count({ONE}, labels=['a', 'b']))", "there are 2 labels, but the scores have 1 class;"),
        (f"count({ONE}, labels='absent.txt'))", "absent.txt"),
        (f"count({ONE}, labels=[1]))", "must be a string, or a list of strings"),
        (f"draw({WARPED}, {ONE}))", "a warp lies between the two pictures"),
        (f"draw(concat(in, {WARPED}), {ONE}))", "one of its parts is warped or moves"),
        (f"def d(t) = overlay(t, t); draw(in{' | d' * 8}, {ONE}))", "more than 64 parts"),
        ("count(detect(histogram(in, 2), 1, in))", "is this the detector's other output"),
        (f"meta m = {ONE}); {WARPED}", "no place on the frames that leave on src"),
        ("meta m = mean(in)", "a meta must be regions"),
        (f"meta m = {ONE}); meta m = m", "there is already a meta named 'm'"),
        ("meta m = blobs(luma(average(in, 2)))", "wait for later frames"),
        (f"count(classify({ONE}), mean(in)))", "scores must have n=100"),
    ],
)
def test_mistakes_are_explained(graph, words):
    with pytest.raises(ElementError, match=words):
        run(graph, *image_input(random_images(1, 6, 8, 3)))


@pytest.mark.thorough
def test_regions_land_on_their_own_input_alone():
    images, other = np.zeros((5, 6, 8, 1)), {"b": lit_frames(LIT)}
    graph = "input b; r = blobs(resize(b, 32) > 0.5); inside(r, "
    out = run_images(graph + "flip_x(b))", images, inputs=other)
    np.testing.assert_array_equal(out, other["b"][:, :, ::-1])
    with pytest.raises(ElementError, match="made from different inputs"):
        run_images(graph + "in)", images, inputs=other)


def test_a_file_of_labels_needs_allow_code():
    given = image_input(random_images(1, 6, 8))
    with pytest.raises(ElementError, match="'labels' of 'detect' reads a file, which allow-code"):
        run(f"report r = {ONE}, labels='names.txt')", *given, allow_code=False)
    result = run(f"report r = {ONE}, labels='face')", *given, allow_code=False)
    assert result.reports[0]["value"][0]["label"] == "face"


@pytest.mark.thorough
def test_draw_meta_and_count_are_free_as_names():
    graph = "def draw(x) = 2 * x; meta = in / 4; count = meta + 0.25; draw(count)"
    images = random_images(1, 4, 4)
    assert_close(run_images(graph, images), images / 2 + 0.5)
