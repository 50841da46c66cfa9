"""Pictures drawn here in many guises must all give the input that the pad gives for that shape."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cneural.datasets import load_data
from cneural.datasets.picture_files import read_grey
from cneural.errors import CNeuralError
from cneural.handwriting.pictures.reading import picture_to_input
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_input

MNIST = Preparation()
FOUR = [[(0.45, 0.2), (0.3, 0.6), (0.7, 0.58)], [(0.6, 0.35), (0.56, 0.8)]]
SIDE = 300
Y, X = np.mgrid[:SIDE, :SIDE]


def drawing(ink="black", paper="white", pen=6, mode="RGB", side=SIDE, size=1.0, strokes=FOUR):
    picture = Image.new(mode, (side, side), paper)
    for stroke in strokes:
        points = np.array(stroke) * side * size
        ImageDraw.Draw(picture).line(points.ravel().tolist(), ink, pen)
        for point in points.tolist():
            ImageDraw.Draw(picture).circle(point, pen / 2 - 0.5, ink)
    return picture


def photo(light, grain=3, **style):
    levels = np.asarray(drawing(mode="L", **{"ink": 40, "paper": 220} | style)) * light
    noise = np.random.default_rng(0).normal(0, grain, levels.shape)
    return Image.fromarray((levels + noise).clip(0, 255).astype(np.uint8))


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    file.seek(0)
    return file


def assert_shows(source, strokes=FOUR):
    image, expected = picture_to_input(source, MNIST), strokes_to_input(strokes, MNIST)
    assert np.corrcoef(image.ravel(), expected.ravel())[0, 1] > 0.88


RULED = np.where((Y + X // 20) % 45 < 2, 0.6, 1)
GUISES = {
    "dark on light": drawing,
    "chalk on a board": lambda: drawing("white", "darkgreen", pen=12),
    "yellow pen": lambda: drawing("yellow"),
    "tinted paper": lambda: drawing("navy", "tan"),
    "thick brush": lambda: drawing(pen=30),
    "black on transparent": lambda: drawing("black", (0, 0, 0, 0), mode="RGBA"),
    "white on transparent": lambda: drawing("white", (255, 255, 255, 0), mode="RGBA"),
    "palette": lambda: drawing("red").quantize(4),
    "one bit": lambda: drawing(mode="1"),
    "16-bit": lambda: Image.fromarray(np.asarray(photo(1), np.uint16) * 257),
    "tiny": lambda: drawing(pen=14).resize((28, 28)),
    "tight crop": lambda: drawing(pen=12).crop((88, 60, 210, 240)),
    "pencil": lambda: photo(1, ink=175, pen=3),
    "uneven light": lambda: photo(1 - X / 450),
    "shadow": lambda: photo(np.where(X + Y > 320, 0.55, 1)),
    "grain": lambda: photo(1, grain=15),
    "specks": lambda: photo(np.where((X % 110 < 4) & (Y % 130 < 4), 0, 1)),
    "ruled paper": lambda: photo(RULED),
    "squared paper": lambda: photo(RULED * RULED.T),
    "table edge": lambda: photo(np.where(X + Y / 10 < 40, 0.1, 1)),
    "sheet on a table": lambda: photo(
        np.where(np.maximum(abs(X - 150), abs(Y - 150)) > 120, 0.2, 1)
    ),
}


@pytest.mark.parametrize("guise", GUISES)
def test_the_digit_is_found(guise):
    assert_shows(saved(GUISES[guise]()))


def test_a_thin_pen_in_a_large_photo():
    assert_shows(saved(drawing(pen=5, side=3500, size=0.25, mode="L"), "JPEG"))


def test_a_detached_stroke_is_kept():
    five = [[(0.4, 0.25), (0.38, 0.5), (0.6, 0.6), (0.4, 0.8)], [(0.48, 0.24), (0.7, 0.2)]]
    assert_shows(saved(drawing(strokes=five)), five)


def test_a_one_from_edge_to_edge_is_not_a_ruled_line():
    one = [[(0.52, 0), (0.48, 1)]]
    assert_shows(saved(drawing(strokes=one)), one)


def test_a_square_blot_is_not_thinned_to_nothing():
    blot = photo(np.where((X // 40 == 3) & (Y // 40 == 3), 0, 1), grain=0, strokes=[])
    assert picture_to_input(saved(blot), MNIST).any()


def test_exif_rotation_and_a_wrong_extension(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # "turn me clockwise to view"
    drawing().rotate(90).save(tmp_path / "four.png", "JPEG", exif=exif)
    assert_shows(tmp_path / "four.png")


def test_mnist_images_pass_unchanged_in_either_polarity():
    for image in load_data().test.images[:20]:
        for levels in (image, 255 - image):
            assert np.array_equal(picture_to_input(saved(Image.fromarray(levels)), MNIST), image)


BLANKS = {
    "white": lambda: drawing(strokes=[]),
    "transparent": lambda: Image.new("RGBA", (50, 50)),
    "one pixel": lambda: Image.new("L", (1, 1)),
    "a sliver": lambda: Image.new("L", (2000, 1)),
    "an upright sliver": lambda: Image.new("RGB", (2, 9000)),
    "grainy": lambda: photo(1 - X / 600, grain=10, strokes=[]),
    "ruled": lambda: photo(RULED, strokes=[]),
    "a speck": lambda: photo(np.where(np.hypot(X - 99, Y - 99) < 2, 0, 1), strokes=[]),
}


@pytest.mark.parametrize("blank", BLANKS)
def test_no_ink(blank):
    with pytest.raises(CNeuralError, match="No ink"):
        picture_to_input(saved(BLANKS[blank]()), MNIST)


def test_unreadable_files_name_the_cause(tmp_path):
    for source, cause in [
        (tmp_path / "absent.png", "no such file"),
        (io.BytesIO(b"seven"), "not a picture"),
        (io.BytesIO(saved(photo(1)).read(500)), "damaged"),
        (io.BytesIO(b"P5 10000 9000 255 "), "80 megapixels"),
        (io.BytesIO(b"P5 90000 90000 255 "), "80 megapixels"),
    ]:
        with pytest.raises(CNeuralError, match=cause):
            picture_to_input(source, MNIST)


def test_without_fitting_a_picture_is_only_scaled():
    levels = np.random.default_rng(0).integers(256, size=(6, 9), dtype=np.uint8)
    as_trained = Preparation(6, 9, fit_and_centre=False, light_background=True)
    assert np.array_equal(picture_to_input(saved(Image.fromarray(levels)), as_trained), levels)
    assert read_grey(saved(Image.new("L", (40, 30), 77)), (2, 3)).tolist() == [[77] * 3] * 2


def test_deep_grey_is_scaled_and_not_clipped():
    deep = Image.fromarray(np.array([[0, 25700, 65535]], np.uint16))
    assert read_grey(saved(deep)).tolist() == [[0, 100, 255]]
