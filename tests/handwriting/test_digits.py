"""Several digits, on the pad and in pictures: where each is, and which strokes are its own."""

import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from cneural.errors import CNeuralError
from cneural.handwriting.pictures.reading import grey_to_input, picture_to_digits, picture_to_input
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_digits, strokes_to_input

MNIST = Preparation()


def ring(x, y, across, down):
    turn = np.linspace(0, 2 * np.pi, 40)
    return np.stack([x + across * np.sin(turn), y + down * np.cos(turn)], axis=1).tolist()


# Each is 1 high, and starts at x = 0.
SHAPES = {
    "0": [ring(0.35, 0.5, 0.35, 0.5)],
    "1": [[(0.05, 0), (0, 1)]],
    "2": [[(0, 0.2), (0.3, 0), (0.55, 0.25), (0, 1), (0.65, 1)]],
    "3": [[(0, 0), (0.55, 0.2), (0.2, 0.5), (0.6, 0.75), (0, 1)]],
    "4": [[(0.15, 0), (0, 0.58), (0.45, 0.58)], [(0.53, 0.1), (0.53, 1)]],
    "5": [[(0.05, 0.05), (0, 0.45), (0.5, 0.6), (0.4, 0.95), (0, 1)], [(0.22, 0.02), (0.7, 0)]],
    "7": [[(0, 0), (0.6, 0), (0.25, 1)], [(0.15, 0.5), (0.65, 0.5)]],
    "8": [ring(0.27, 0.22, 0.22, 0.22), ring(0.27, 0.73, 0.27, 0.27)],
    "footed 1": [[(0.05, 0.25), (0.3, 0), (0.3, 0.88)], [(0, 1), (0.6, 1)]],
}


SIGNS = {
    "-": [[(0, 0.55), (0.5, 0.53)]],
    ".": [[(0, 0.94), (0.04, 0.97)]],
    "+": [[(0, 0.5), (0.6, 0.52)], [(0.31, 0.2), (0.3, 0.8)]],
    "x": [[(0, 0.25), (0.5, 0.8)], [(0.5, 0.25), (0, 0.8)]],
    "=": [[(0, 0.42), (0.5, 0.42)], [(0, 0.64), (0.5, 0.64)]],
    ":": [[(0, 0.35), (0.04, 0.38)], [(0, 0.8), (0.04, 0.83)]],
    ",": [[(0.1, 0.88), (0, 1.22)]],
    "/": [[(0.6, -0.15), (0, 1.15)]],
    "<": [[(0.7, 0.2), (0, 0.5), (0.7, 0.8)]],
}


def written(rows, height, gap=0.3, slope=0.0):
    """The strokes of each digit, row by row."""
    page = []
    for number, row in enumerate(rows):
        page.append([])
        x = 0.6
        for name in row:
            corner = (x, 1 + 1.7 * number + slope * x)
            strokes = (SHAPES | SIGNS)[name]
            page[-1].append([(np.array(stroke) + corner) * height for stroke in strokes])
            x += np.concatenate(strokes)[:, 0].max() + gap
    return page


def all_strokes(page):
    return [stroke for row in page for digit in row for stroke in digit]


def inked(strokes, size, pen=4):
    picture = Image.new("L", size, 235)
    for stroke in strokes:
        ImageDraw.Draw(picture).line(np.ravel(stroke).tolist(), 40, pen, joint="curve")
    return picture


def as_file(picture):
    file = io.BytesIO()
    picture.save(file, "BMP")
    file.seek(0)
    return file


def assert_found(rows, page, size=(1, 1), within=1e-9):
    assert [len(row) for row in rows] == [len(row) for row in page]
    for found_row, row in zip(rows, page, strict=True):
        for found, strokes in zip(found_row, row, strict=True):
            points = np.concatenate(strokes)
            expected = [*points.min(axis=0), *points.max(axis=0)]
            assert np.multiply(found.box, size * 2) == pytest.approx(expected, abs=within)


def likeness(image, name):
    return np.corrcoef(image.ravel(), strokes_to_input(SHAPES[name], MNIST).ravel())[0, 1]


NUMBERS = [[[name]] for name in SHAPES] + [["42"], ["11"], ["37"], ["51"], ["175", "2048"]]


@pytest.mark.parametrize("rows", NUMBERS, ids=str)
def test_digits_on_the_pad(rows):
    page = written(rows, height=0.2, gap=0.12)
    found = strokes_to_digits(all_strokes(page)[::-1], MNIST)
    assert_found(found, page)
    assert likeness(found[-1][-1].image, rows[-1][-1]) > 0.98


@pytest.mark.parametrize("rows", NUMBERS, ids=str)
def test_digits_in_a_picture(rows):
    page = written(rows, height=80, gap=0.14)
    found = picture_to_digits(as_file(inked(all_strokes(page), (360, 330))), MNIST)
    assert_found(found, page, (360, 330), within=5)
    assert likeness(found[-1][-1].image, rows[-1][-1]) > 0.85


def signs_of(rows):
    """The rows as text, with d for a digit."""
    return " ".join("".join(each.sign or "d" for each in row) for row in rows)


def cropped_to_fit(picture):
    return picture.crop(picture.point(lambda level: level < 128).getbbox())


WITH_SIGNS = {"-3.75": "-d.dd", "52-7": "dd-d", ".5": ".d", "7.1": "d.d", "-1": "-d"} | {
    f"12{sign}7": "dd?d" for sign in "+x=:,/<"
}


@pytest.mark.parametrize("text", WITH_SIGNS)
def test_signs_are_neither_lost_nor_taken_for_digits(text):
    on_pad = strokes_to_digits(all_strokes(written([text], height=0.15, gap=0.2)), MNIST)
    picture = inked(all_strokes(written([text], height=70, gap=0.25)), (420, 220))
    assert signs_of(on_pad) == signs_of(picture_to_digits(picture, MNIST)) == WITH_SIGNS[text]


def test_signs_stay_in_their_own_rows():
    picture = inked(all_strokes(written(["2.5", "-30", "7+2"], height=60)), (300, 400))
    assert signs_of(picture_to_digits(picture, MNIST)) == "d.d -dd d?d"


def test_an_underline_is_no_sign_and_no_part_of_a_digit():
    page = written(["237"], height=70)
    picture = inked([*all_strokes(page), [(35, 155), (230, 157)]], (300, 220))
    assert_found(picture_to_digits(picture, MNIST), page, (300, 220), within=5)


@pytest.mark.parametrize(("text", "signs"), [("20", "dd"), ("12", "dd"), ("-3.7", "-d.d")])
def test_a_number_that_is_cropped_to_fit_loses_nothing(text, signs):
    picture = cropped_to_fit(inked(all_strokes(written([text], height=80)), (420, 220), pen=5))
    assert signs_of(picture_to_digits(picture, MNIST)) == signs


def test_digits_of_uneven_height():
    small_seven = [np.array(stroke) * 36 + (150, 140) for stroke in SHAPES["7"][:1]]
    picture = inked(all_strokes(written(["3"], height=100)) + small_seven, (260, 240))
    assert signs_of(picture_to_digits(picture, MNIST)) == "dd"


@pytest.mark.parametrize("turn", [0, 10])
def test_a_small_sheet_on_a_dark_desk(turn):
    desk = Image.new("L", (600, 700), 35)
    desk.paste(inked(all_strokes(written(["207", "38"], height=36)), (160, 180), pen=3), (150, 300))
    rows = picture_to_digits(desk.rotate(turn, Image.Resampling.BILINEAR, fillcolor=35), MNIST)
    assert signs_of(rows) == "ddd dd" and likeness(rows[0][0].image, "2") > 0.7


@pytest.mark.parametrize("ink", [40, 170])
def test_slivers_of_a_forms_box_are_left_out(ink):
    page = written(["2"], height=45)
    levels = np.maximum(np.asarray(inked(all_strokes(page), (90, 140), pen=3)), ink)
    levels[30:100, -2:] = levels[10:40, :1] = levels[:5, -4:] = levels[-4:, :3] = 50
    assert_found(picture_to_digits(Image.fromarray(levels), MNIST), page, (90, 140), within=4)
    assert likeness(grey_to_input(levels, MNIST), "2") > 0.85


def test_an_empty_pad_a_click_and_a_stray_dot():
    assert strokes_to_digits([[]], MNIST) == []
    assert_found(strokes_to_digits([[(0.5, 0.5)]], MNIST), [[[[(0.5, 0.5)]]]])
    page = written(["2"], height=0.3)
    assert_found(strokes_to_digits([*all_strokes(page), [(0.95, 0.95)]], MNIST), page)


A4 = (1240, 1754)
Y, X = np.mgrid[: A4[1], : A4[0]]
PAPERS = {
    "plain": lambda: 1,
    "unevenly lit": lambda: 1 - X / 3000 - Y / 9000,
    "ruled": lambda: np.where((Y + X // 60) % 55 < 2, 0.75, 1),
    "print showing through": lambda: np.where((X % 14 < 3) & (Y % 40 < 18), 0.88, 1),
    "on a table": lambda: np.where((X + Y / 20 > 1100) | (Y > 1600), 0.25, 1),
}


@pytest.mark.parametrize("slope", [0, 0.15])
@pytest.mark.parametrize("paper", PAPERS)
def test_a_page_of_a_hundred_digits(paper, slope):
    page = written([np.roll(list("0123457842"), row) for row in range(10)], 40, 0.5, slope)
    page = [[[stroke + 150 for stroke in digit] for digit in row] for row in page]
    levels = np.asarray(inked(all_strokes(page), A4, pen=3)) * PAPERS[paper]()
    found = picture_to_digits(as_file(Image.fromarray(levels.astype(np.uint8))), MNIST)
    assert_found(found, page, A4, within=6)


@pytest.mark.parametrize("light_ink", [False, True])
def test_a_block_of_small_writing_is_not_taken_for_the_paper(light_ink):
    page = written([np.roll(list("0123457842"), row) for row in range(10)], 28, 0.6)
    picture = inked(all_strokes(page), A4, pen=2)
    picture = ImageOps.invert(picture) if light_ink else picture
    assert_found(picture_to_digits(as_file(picture), MNIST), page, A4, within=6)


@pytest.mark.parametrize("text", ["00", "30", "208"])
def test_touching_digits_are_cut_apart(text):
    page = written([text], height=80, gap=0.02)
    found = picture_to_digits(as_file(inked(all_strokes(page), (260, 220))), MNIST)
    assert_found(found, page, (260, 220), within=12)  # a cut may miss by a few pen widths
    assert all(
        likeness(digit.image, name) > 0.6 for digit, name in zip(found[0], text, strict=True)
    )


AROUND = {
    "a box": [[(20, 50), (130, 52), (128, 190), (18, 188), (20, 50)]],
    "a box that it touches": [[(48, 50), (130, 50), (130, 190), (48, 190), (48, 50)]],
    "a neighbour cut by the frame": [[(219, 100), (190, 120), (219, 145)]],
    "a ring": [ring(75, 120, 60, 70)],
}


@pytest.mark.parametrize("around", AROUND)
def test_what_is_drawn_around_a_digit_is_left_out(around):
    page = written(["7"], height=80)
    picture = inked(all_strokes(page) + AROUND[around], (220, 220), pen=3)
    assert_found(picture_to_digits(as_file(picture), MNIST), page, (220, 220), within=8)


def test_as_one_mark_nothing_is_split_off():
    strokes = all_strokes(written(["42"], height=60, gap=0.8))
    image = picture_to_input(as_file(inked(strokes, (220, 220))), MNIST)
    assert np.corrcoef(image.ravel(), strokes_to_input(strokes, MNIST).ravel())[0, 1] > 0.85


def test_as_one_mark_distant_dirt_is_left_out():
    strokes = [*all_strokes(written(["2"], height=70)), [(200, 30), (207, 36)]]
    assert likeness(picture_to_input(as_file(inked(strokes, (220, 220))), MNIST), "2") > 0.85


def test_a_bold_eight_keeps_its_holes():
    picture = Image.new("L", (200, 200), 255)
    for y, radius, level in [(70, 32, 0), (125, 42, 0), (68, 5, 255), (125, 12, 255)]:
        ImageDraw.Draw(picture).circle((100, y), radius, level)
    assert ndimage.label(picture_to_input(as_file(picture), MNIST) < 128)[1] == 3


@pytest.mark.parametrize("light_ink", [False, True])
@pytest.mark.parametrize("name", ["1", "2", "7", "8"])
def test_a_bold_digit_with_no_margin(name, light_ink):
    picture = inked(all_strokes(written([name], height=80)), (220, 220), pen=13)
    picture = cropped_to_fit(picture)
    picture = ImageOps.invert(picture) if light_ink else picture
    [[digit]] = picture_to_digits(as_file(picture), MNIST)
    assert digit.box == pytest.approx((0, 0, 1, 1), abs=0.05)
    assert likeness(digit.image, name) > 0.75


@pytest.mark.parametrize("side", [12, 28, 128])
def test_grey_levels_agree_with_the_same_picture(side):
    picture = inked(all_strokes(written(["2"], height=100)), (240, 240), pen=12)
    grey = np.asarray(picture.resize((side, side)))
    for levels in (grey, ~grey):
        expected = picture_to_input(as_file(Image.fromarray(levels)), MNIST)
        assert np.array_equal(grey_to_input(levels, MNIST), expected)
    with pytest.raises(CNeuralError, match="No ink"):
        grey_to_input(np.full_like(grey, 90), MNIST)


@pytest.mark.parametrize(("spacing", "limit"), [(50, "500"), (24, "2,000")])
def test_too_many_marks_are_refused(spacing, limit):
    levels = np.where((X % spacing // 3 == 2) & (Y % (spacing + 10) > spacing / 2), 0, 255)
    with pytest.raises(CNeuralError, match=f"more than {limit}"):
        picture_to_digits(as_file(Image.fromarray(levels.astype(np.uint8))), MNIST)


def test_strokes_and_training_do_without_scipy():
    script = (
        "import sys, cneural.handwriting.strokes, cneural.handwriting.augmentation.augmenter;"
        "sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
