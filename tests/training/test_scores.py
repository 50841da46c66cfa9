"""No score may flatter a network."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cneural
from cneural.datasets import Dataset, Split
from cneural.runs.settings import Settings
from cneural.training.splits import divide
from cneural.training.verdict import judge


def save_pictures(split, folder, first=0):
    for i, (image, label) in enumerate(zip(split.images, split.labels, strict=True), first):
        Path(folder, str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(Path(folder, str(label), f"{i}.png"))


def contents(split):
    return {image.tobytes() for image in split.images}


def test_a_changed_folder_is_scored_only_on_what_the_run_never_learned(command, few):
    save_pictures(few.train.take(slice(200)), "digits")
    command("train --data digits --hidden 16 --epochs 30 --out run")
    run = cneural.load_run("run")
    learned = divide(cneural.load_data("digits"), run.settings).take("training")
    save_pictures(few.train.take(slice(200, 201)), "digits", first=200)

    report = json.loads(command("evaluate run --data digits --json")[1])
    unseen = [i for i in range(201) if few.train.images[i].tobytes() not in contents(learned)]
    answers = [int(answer.label) for answer in run.predict(few.train.images[unseen])]
    assert (report["images"], report["left_out"]) == (len(unseen), len(learned))
    assert report["test_accuracy"] == pytest.approx(np.mean(answers == few.train.labels[unseen]))
    assert f"{len(learned)} images were left out" in command("evaluate run --data digits")[1]

    replace(run, learned=None).save("version-1")
    status, out, err = command("evaluate version-1 --data digits")
    assert (status, out) == (2, "") and "Give only new images" in err


@pytest.mark.parametrize("knows", [True, False])
def test_training_images_are_known_in_any_file(command, quick_run, mnist, knows):
    (quick_run if knows else replace(quick_run, learned=None)).save("run")
    mixed = mnist.train.take(slice(70)).joined(mnist.test.take(slice(30)))
    np.savez("mixed.npz", images=mixed.images, labels=mixed.labels)
    report = json.loads(command("evaluate run --data mixed.npz --json")[1])
    assert (report["images"], report["left_out"]) == (30, 70)
    np.savez("seen.npz", images=mixed.images[:70], labels=mixed.labels[:70])
    assert "learned from all 70" in command("evaluate run --data seen.npz")[2]


def test_copies_stay_on_one_side_of_every_split(few, tmp_path):
    for name, times in (("once", 1), ("thrice", 3)):
        whole = few.train.take(np.arange(500 * times) % 500)
        np.savez(tmp_path / name, images=whole.images, labels=whole.labels)
    once, thrice = (cneural.load_data(tmp_path / f"{name}.npz") for name in ("once", "thrice"))
    assert contents(thrice.test) == contents(once.test)
    assert "1,000 images are copies" in thrice.notes[-1] and "copies" not in str(once.notes)
    splits = divide(thrice, Settings(validation=0.1))
    training, validation, test = (contents(splits.take(part)) for part in splits.positions)
    assert len(training | validation | test) == len(training) + len(validation) + len(test) == 500
    assert len(validation) > 30


def test_copies_leave_a_test_part_of_the_users_own(few, tmp_path):
    def load(test):
        parts = {"x_train": few.train.images, "y_train": few.train.labels}
        np.savez(tmp_path / "own.npz", **parts, x_test=test.images, y_test=test.labels)
        return cneural.load_data(tmp_path / "own.npz")

    data = load(few.train.take(slice(40)).joined(few.test))
    assert np.array_equal(data.test.images, few.test.images)
    assert "40 test images are copies of training images" in data.notes[-1]
    data = load(few.train.take(slice(40)))
    assert len(data.test) > 400 and not contents(data.test) & contents(data.train)


def test_a_published_split_is_kept(few, mnist):
    leaky = replace(few, test=few.train.take(slice(40)).joined(few.test))
    assert divide(leaky, Settings()).count("test") == 300
    assert divide(replace(leaky, published=True), Settings()).count("test") == 340
    assert mnist.published and not mnist.copies_separated


def test_the_verdict_by_hand():
    labels, names = np.repeat([0, 1], [95, 5]), ("common", "rare")
    lazy = judge(labels, np.zeros(100, int), names)
    assert lazy.guessing and lazy.remarks[1:] == (
        "Always answering “common”, the largest class, would score 95.0%.",
        "It mostly misses “rare” (0 of 5 right).",
    )
    better = judge(labels, np.repeat([0, 1], [98, 2]), names)
    assert not better.guessing and better.remarks[-1] == "It mostly misses “rare” (2 of 5 right)."
    even = np.arange(100) % 2
    assert judge(even, even, names).remarks == ()


def test_a_lopsided_score_is_put_in_its_place_on_the_command_line(command):
    images = np.zeros((1000, 4, 4), np.uint8)
    images[:, 0, :2] = np.transpose(np.divmod(np.arange(1000), 256))  # all differ, and say nothing
    np.savez("lopsided.npz", images=images, labels=np.arange(1000) % 20 == 0)
    _, out, err = command("train --data lopsided.npz --epochs 5 --out run")
    assert "TEST accuracy: 95.0%\n" in out and "of 200 images (95% interval 91-98%)" in err
    assert "would score 95.0%" in err and "0 of 10 right" in err
    evaluated = command("evaluate run")[1]
    assert "would score 95.0%" in evaluated and "(95% interval 91-98%)" in evaluated


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"hidden": (16,) * 8, "activation": "sigmoid", "init": "xavier"}, "gradients vanish"),
        ({"init": "zeros"}, "100% of layer 1 is dead, as it was from the start"),
        ({"init": "zeros", "hidden": "none", "learning_rate": 1e-6, "epochs": 1}, None),
        ({"loss": "squared-error", "learning_rate": 300, "activation": "tanh"}, "may be too high"),
    ],
)
def test_guessing_is_diagnosed_from_the_network_itself(few, settings, cause):
    run = cneural.train(few, "quick", **{"epochs": 2} | settings)
    assert run.guessing == bool(cause)
    assert not cause or cause in run.remarks[-1]


def test_a_network_that_has_barely_moved_is_told_so(few):
    rng = np.random.default_rng(0)
    noise = Split(rng.integers(0, 256, (9000, 4, 4), np.uint8), np.arange(9000) % 10)
    data = Dataset(
        "noise", "noise", noise.take(slice(3000)), noise.take(slice(3000, None)), few.class_names
    )
    assert (
        "may be too low" in cneural.train(data, "quick", learning_rate=1e-6, epochs=1).remarks[-1]
    )
    assert "may not show their classes" in cneural.train(data, "quick").remarks[-1]


def test_a_run_is_judged_on_the_larger_part_unless_validation_is_ample(few, mnist):
    assert divide(few, Settings(validation=0.01)).held_out == "test"
    assert divide(few, Settings(validation=0.2)).held_out == "validation"
    assert divide(mnist, Settings(validation=0.05)).held_out == "validation"


def test_validation_has_no_copy_of_a_training_image_or_of_a_drawing(few):
    twice = replace(few, train=few.train.take(np.arange(3000) % 2500))
    settings = Settings(validation=0.2)
    drawings = divide(twice, settings).take("validation", slice(3))
    splits = divide(twice, settings, drawings)
    known = contents(splits.take("training")) | contents(drawings)
    assert splits.count("validation") > 300 and not contents(splits.take("validation")) & known
