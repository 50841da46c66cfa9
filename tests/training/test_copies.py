"""A copy of a training image is never scored, even if its pixels differ."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cneural
from cneural.datasets import Split
from cneural.runs.presets import choose_settings
from cneural.runs.settings import Settings
from cneural.training import copies
from cneural.training.copies import group_copies, keep_together
from cneural.training.splits import divide, prepared


def saved_as_jpeg(split, quality=75):
    def resave(image):
        Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=quality)
        return np.asarray(Image.open(file))

    return Split(np.stack([resave(image) for image in split.images]), split.labels)


@pytest.mark.parametrize("quality", [75, 95])
def test_a_jpeg_is_a_copy_but_another_persons_1_is_not(mnist, quality):
    ones = mnist.train.take(np.flatnonzero(mnist.train.labels == 1)[:3000])
    groups = group_copies([ones, saved_as_jpeg(ones.take(slice(300)), quality)])
    assert groups[:3000].tolist() == list(range(3000))
    assert np.mean(groups[3000:] == np.arange(300)) > 0.97


def test_the_search_compares_each_image_with_a_small_share_of_the_rest():
    thumbnails = np.random.default_rng(0).normal(size=(50_000, 4))
    sizes = np.array([len(each) for each in copies._buckets(thumbnails, np.arange(50_000))])
    assert np.square(sizes).sum() < 0.03 * 50_000**2


def test_a_class_that_is_one_shape_and_some_noise_has_no_copies():
    images = np.random.default_rng(0).integers(0, 8, (100, 12, 12), np.uint8)
    images[:, 4:8] += 200
    assert group_copies([Split(images, np.zeros(100, int))]).tolist() == list(range(100))


def test_keeping_groups_together_by_hand():
    groups = np.array([0, 0, 2, 2, 4, 5])
    is_held = keep_together(groups, np.zeros(6, int), np.array([1, 0, 0, 1, 1, 0], bool))
    assert is_held.tolist() in ([1, 1, 0, 0, 1, 0], [0, 0, 1, 1, 1, 0])


def test_the_same_digit_in_two_places_stays_on_one_side(few):
    images = np.zeros((2, 60, 64, 64), np.uint8)
    images[0, :, 4:32, 6:34] = images[1, :, 30:58, 28:56] = few.train.images[:60]
    data = cneural.load_data(images.reshape(120, 64, 64), np.arange(120) % 2)
    splits = divide(data, choose_settings("standard", data.info, validation=0.2))
    parts = [set(splits.take(part).digests) for part in splits.positions]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 60
    assert splits.count("test") == 24 and sum(map(splits.count, splits.positions)) == 120


def test_jpegs_stay_with_their_originals(few):
    originals = few.train.take(slice(200))
    both = originals.joined(saved_as_jpeg(originals))
    number = {digest: place % 200 for place, digest in enumerate(both.digests)}
    splits = divide(cneural.load_data(both.images, both.labels), Settings(validation=0.2))
    parts = [{number[each] for each in splits.take(part).digests} for part in splits.positions]
    assert sum(map(len, parts)) == 200 and min(map(len, parts)) > 25


def test_jpegs_leave_a_test_part_of_the_users_own(few):
    leaky = replace(few, test=saved_as_jpeg(few.train.take(slice(40))).joined(few.test))
    assert divide(leaky, Settings()).positions["test"].tolist() == list(range(40, 340))


def test_evaluate_leaves_out_jpegs_of_training_images(command, quick_run, mnist):
    quick_run.save("run")
    mixed = saved_as_jpeg(mnist.train.take(slice(70)).joined(mnist.test.take(slice(30))))
    np.savez("mixed.npz", images=mixed.images, labels=mixed.labels)
    report = json.loads(command("evaluate run --data mixed.npz --json")[1])
    assert (report["images"], report["left_out"]) == (30, 70)


def test_a_published_set_is_not_searched(mnist):
    sides = prepared(mnist, divide(mnist, Settings()).preparation)
    assert [side.groups for side in sides] == [None, None]
