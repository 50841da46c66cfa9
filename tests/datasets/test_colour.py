"""Data in colour stays so, and can still be had in grey."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

from cneural.datasets import load_data

PHOTOS = np.random.default_rng(0).integers(0, 256, (12, 8, 10, 3), np.uint8)
LABELS = np.arange(12) % 2


def save_pictures(folder, images):
    for i, image in enumerate(images):
        (folder / str(i % 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(i % 2) / f"{i}.png")
    return folder


def all_images(data):
    return sorted(image.tobytes() for image in data.train.joined(data.test).images)


@pytest.mark.parametrize("scale", [lambda x: x, lambda x: x / 255, lambda x: x / 127.5 - 1])
@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_arrays_keep_their_colour_on_any_scale_with_channels_first_or_last(scale, axes):
    data = load_data(scale(PHOTOS).transpose(axes), LABELS)
    assert all_images(data) == sorted(image.tobytes() for image in PHOTOS)
    luma = data.train.images @ [0.299, 0.587, 0.114]
    assert abs(data.with_colour(False).train.images - luma).max() <= 0.501


def test_pictures_keep_their_colour_in_a_folder_or_an_archive_beside_grey_ones(tmp_path):
    folder = save_pictures(tmp_path / "set", [PHOTOS[0, ..., 0], *PHOTOS[1:]])
    expected = [PHOTOS[0][..., [0, 0, 0]], *PHOTOS[1:]]
    for source in (folder, shutil.make_archive(tmp_path / "packed", "zip", folder)):
        assert all_images(load_data(source)) == sorted(image.tobytes() for image in expected)


def test_an_array_for_each_class_keeps_its_colour(tmp_path):
    np.savez(tmp_path / "set.npz", cat=PHOTOS[:6], dog=PHOTOS[6:])
    assert all_images(load_data(tmp_path / "set.npz")) == sorted(x.tobytes() for x in PHOTOS)


def test_a_grey_test_part_gets_three_equal_channels():
    data = load_data(((PHOTOS[:8], LABELS[:8]), (PHOTOS[8:, ..., 1], LABELS[8:])))
    assert_array_equal(data.test.images, PHOTOS[8:][..., [1, 1, 1]])


def test_equal_channels_are_grey(tmp_path):
    equal = PHOTOS[..., [0, 0, 0]]
    for data in (load_data(equal, LABELS), load_data(save_pictures(tmp_path, equal))):
        assert all_images(data) == sorted(image.tobytes() for image in equal[..., 0])
        assert not data.info.has_colour and data.with_colour(True) is data


def test_ink_on_paper_is_grey_until_its_colour_is_asked_for():
    pages = [Image.new("RGB", (40, 40), (250, 240, 220)) for _ in LABELS]
    for i, page in enumerate(pages):
        ImageDraw.Draw(page).line((8 + i, 6, 30, 34), (20, 30, 160), 2)
    data = load_data(np.stack(pages), LABELS)
    assert data.train.images.shape[1:] == (40, 40) and data.info.has_colour
    assert data.with_colour(True).train.images[0, 0, 0].tolist() == [250, 240, 220]


def test_images_that_differ_only_in_colour_are_copies_only_in_grey():
    red, green = (190, 30, 30), (10, 126, 10)  # both are 78 in grey
    images = PHOTOS[np.arange(12) // 2]
    images[:, :1] = np.array([red, green])[LABELS, None, None]
    data = load_data(images, LABELS)
    assert not data.copies_separated and data.with_colour(False).copies_separated
