"""An old run goes on with its data as that is read today, and is scored on nothing it learned."""

import json
from dataclasses import replace

import numpy as np
import pytest

import cneural
from cneural.training.rereading import as_read_today, reads_differently
from cneural.training.splits import splits_of


def old_run(**arrays):
    """A run on these arrays, as if an older loader had read them from data.npz."""
    np.savez("data.npz", **arrays)
    run = cneural.train(cneural.load_data("data.npz"), "quick", epochs=2, validation=0.2)
    run = replace(run, data=replace(run.data, reader_version=0))
    run.save("old")
    return run


def test_images_that_are_now_read_otherwise_are_not_scored(command, stripes, caplog):
    images, labels = stripes.train.images, stripes.train.labels
    old = old_run(x=images // 128 * 255, y=labels)
    np.savez("data.npz", x=images, y=labels)
    status, _, err = command("evaluate old")
    assert status == 2 and "read or split differently" in err and "none is left" in err
    run = cneural.resume(old, cneural.load_data("data.npz"), epochs=3)
    assert "read or split differently" in caplog.text
    assert run.epochs[:2] == old.epochs and run.epochs[2].validation is None and run.test is None
    assert cneural.resume(run, run.find_data(), epochs=4).test is None


def test_a_test_part_of_its_own_is_still_scored(command, stripes):
    test = {"x_test": stripes.test.images, "y_test": stripes.test.labels}
    old_run(x_train=stripes.train.images // 2, y_train=stripes.train.labels, **test)
    np.savez("data.npz", x_train=stripes.train.images, y_train=stripes.train.labels, **test)
    assert json.loads(command("evaluate old --json")[1])["images"] == 60
    assert command("train --resume old --epochs 3 --out new")[0] == 0
    assert cneural.load_run("new").test.images == 60


def test_a_new_split_of_the_same_images_scores_only_the_unlearned(command, stripes):
    old = old_run(x=stripes.train.images, y=stripes.train.labels)
    np.savez("data.npz", x=stripes.train.images[::-1], y=stripes.train.labels[::-1])
    data = old.find_data()
    run = as_read_today(old, data)
    scored = splits_of(run, data).take("test").digests
    assert len(scored) and set(scored) == set(data.test.digests) - set(old.learned)
    assert run.test.images == len(scored) and not reads_differently(run, data)


def test_classes_that_were_merged_get_outputs_of_their_own(command, stripes):
    names = np.array(["class1", "class2", "dog"])[stripes.train.labels]
    old = old_run(x=stripes.train.images, y=np.char.rstrip(names, "12"))
    np.savez("data.npz", x=stripes.train.images, y=names)
    run = as_read_today(old, old.find_data())
    np.testing.assert_array_equal(run.network.weights[-1][2], old.network.weights[-1][1])
    assert not run.network.weights[-1][:2].any()
    assert command("train --resume old --epochs 30 --out new")[0] == 0
    assert cneural.load_run("new").test_accuracy > 0.9


def test_a_run_of_today_still_refuses_changed_data(command, stripes):
    np.savez("data.npz", x=stripes.train.images, y=stripes.train.labels)
    run = cneural.train(cneural.load_data("data.npz"), "quick", epochs=1)
    np.savez("data.npz", x=stripes.train.images // 2, y=stripes.train.labels)
    with pytest.raises(cneural.CNeuralError, match="only go on with the same images"):
        cneural.resume(run, cneural.load_data("data.npz"), epochs=2)


def test_classes_whose_names_were_garbled_keep_their_outputs(command, stripes):
    images, labels = stripes.train.images, stripes.train.labels
    old = old_run(x=images, y=np.array(["a?", "b?", "c?"])[labels])
    np.savez("data.npz", x=images, y=np.array(["aé", "bé", "cé"])[labels])
    assert json.loads(command("evaluate old --json")[1])["test_accuracy"] == old.test_accuracy
    assert as_read_today(old, old.find_data()).test == old.test
