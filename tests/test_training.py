from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import cneural
from cneural.datasets import Split
from cneural.feed import Feed, divide
from cneural.history import History
from cneural.presets import choose_settings
from cneural.scoring import score
from cneural.settings import SPECS, Settings
from cneural.starting import fork, new_run
from cneural.training import Trainer

RECIPES = {
    "held back": Settings(hidden=8, batch_size=1, epochs=2, learning_rate=0.02),
    "lit pixels": Settings(hidden=(12, 8), batch_size=50, epochs=2, weight_decay=0.01),
    "momentum": Settings(hidden=8, optimizer="momentum", learning_rate=0.02, epochs=2, warp=1),
    "adam": Settings(
        hidden=8, optimizer="adam", learning_rate=0.01, epochs=2, validation=0.1, pen_styles=0.2
    ),
}


def assert_same(one, other):
    for a, b in zip(one.latest.arrays, other.latest.arrays, strict=True):
        assert a.tobytes() == b.tobytes()
    fields = ["epoch", "loss", "accuracy", "rate"]
    assert one.curve[fields].tolist() == other.curve[fields].tolist()
    assert [(e.training, e.validation) for e in one.epochs] == [
        (e.training, e.validation) for e in other.epochs
    ]
    assert one.test == other.test


def test_quick_reaches_the_published_accuracy(quick_run):
    assert quick_run.test_accuracy >= 0.9755
    assert quick_run.latest.epoch_size == 60_000
    assert all(array.dtype == np.float32 for array in quick_run.latest.arrays)


def test_classic_begins_as_the_original_did(mnist):
    (first,) = cneural.train(mnist, "classic", epochs=1).epochs
    assert first.training.summed_loss == pytest.approx(4937, rel=0.05)
    assert first.training.accuracy == pytest.approx(0.9060, abs=0.004)


@pytest.mark.parametrize("recipe", RECIPES)
def test_watching_saving_and_resuming_change_nothing(few, tmp_path, recipe):
    start = new_run("run", few, RECIPES[recipe])
    run, rng = start, np.random.default_rng(0)
    while not run.latest.finished:
        with closing(Trainer(few, run)) as trainer:
            stop = trainer.seen + rng.integers(1, 900)
            while trainer.seen < stop and not trainer.stopped:
                trainer.advance(lambda: rng.random() < 0.7)
                run = trainer.run()
        run.save(tmp_path / "run")
        run = cneural.load_run(tmp_path / "run")
    assert_same(run, cneural.resume(start, few))


def test_the_seed_matters(few):
    one, other = (cneural.train(few, "quick", hidden=8, epochs=1, seed=seed) for seed in (0, 1))
    assert not np.array_equal(one.network.weights[0], other.network.weights[0])


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_fork_with_the_same_settings_repeats_its_parent(few, recipe):
    moments = []
    with closing(Trainer(few, new_run("run", few, RECIPES[recipe]), moments.append)) as trainer:
        trainer.advance(lambda: True)
        parent = trainer.run()
    child = cneural.resume(fork("child", parent, moments[3], parent.settings), few)
    assert child.network.weights[0].tobytes() == parent.network.weights[0].tobytes()

    other = replace(parent.settings, optimizer="adam", learning_rate=0.01, batch_size=7)
    assert cneural.resume(fork("child", parent, moments[3], other), few).test_accuracy > 0.6
    with pytest.raises(cneural.CNeuralError, match="hidden size"):
        fork("child", parent, moments[3], replace(other, hidden=(3,)))


def test_rate_decays_evenly_and_afresh_for_more_epochs(few):
    settings = Settings(hidden=4, epochs=2, learning_rate=0.4, batch_size=1250)
    with closing(Trainer(few, new_run("run", few, settings))) as trainer:
        trainer.advance()
        assert trainer.run().latest.rate == pytest.approx(0.3)
        trainer.change(learning_rate=0.2)
        assert trainer.run().latest.rate == pytest.approx(0.15)
        trainer.advance(lambda: True)
        assert trainer.run().test
        trainer.change(epochs=3)
        run = trainer.run()
    assert (run.latest.rate, run.test) == (pytest.approx(0.2), None)
    assert [(c.epoch, c.learning_rate, c.epochs) for c in run.changes] == [
        (0.5, 0.2, 2),
        (2, 0.2, 3),
    ]


def test_a_diverging_run_stops_at_its_last_good_state(few):
    good = cneural.train(few, "quick", hidden=32, epochs=2, learning_rate=0.2)
    with pytest.raises(cneural.Diverged, match="rate is too high") as caught:
        cneural.resume(good, few, epochs=4, learning_rate=900)
    kept = caught.value.run
    assert kept.diverged and np.isfinite(kept.curve["loss"]).all()
    assert score(kept.network, few.test).accuracy == good.test_accuracy
    assert cneural.resume(kept, few, epochs=4, learning_rate=0.1).test_accuracy > 0.8


def test_validation_images_are_held_back_and_never_varied(few):
    settings = Settings(hidden=8, epochs=1, validation=0.2, warp=2, train_images=300)
    training, validation = divide(few, settings)
    assert len(training) == 300 and not set(training) & set(validation)
    assert np.array_equal(Feed(few, settings).validation.images, few.train.images[validation])
    run = cneural.resume(new_run("run", few, settings), few)
    assert run.epochs[0].validation.loss == pytest.approx(
        score(run.network, few.train.take(validation)).loss
    )


@pytest.mark.parametrize(
    ("changes", "limit"),
    [
        ({"hidden": 10**6}, "4,096"),
        ({"hidden": (4096, 4096, 4096)}, "25,000,000"),
        ({"hidden": ()}, "1 to 12"),
        ({"learning_rate": float("nan")}, "1,000"),
        ({"learning_rate": 0}, "0.000001"),
        ({"epochs": 1.5}, "whole number"),
        ({"activation": "swish"}, "relu, sigmoid, tanh"),
        ({"hidden": 4096, "batch_size": 60_000}, "batch size is 20,449"),
        ({"colour": 1}, "no setting"),
    ],
)
def test_absurd_settings_are_refused_with_the_limit(mnist, changes, limit):
    with pytest.raises(cneural.CNeuralError, match=limit):
        cneural.train(mnist, "quick", **changes)


def test_settings_are_read_as_people_type_them():
    assert SPECS["hidden"].parse(" 128, 64 ") == (128, 64)
    assert SPECS["hidden"].parse_several("16, 64 128,64") == [(16,), (64,), (128, 64)]
    assert SPECS["learning_rate"].parse_several("0.01,0.1 1e-3") == [0.01, 0.1, 0.001]
    with pytest.raises(cneural.CNeuralError, match="0,1"):
        SPECS["learning_rate"].parse_several("0,1 0,2")


def test_digit_tricks_are_on_by_default_only_for_mnist(mnist, stripes):
    for_mnist, for_other = (choose_settings("standard", data.info) for data in (mnist, stripes))
    assert for_mnist.augments and for_mnist.fit_and_centre
    assert not (for_other.augments or for_other.fit_and_centre)
    assert not any(choose_settings(name).augments for name in ("quick", "classic"))
    assert cneural.train(stripes).test_accuracy == 1
    with pytest.raises(cneural.CNeuralError, match="Pen styles"):
        cneural.train(stripes, pen_styles=0.5)


def test_the_defaults_learn_a_few_large_pictures_on_a_light_ground(few):
    def scanned(split):
        return Split(~split.images.repeat(3, axis=1).repeat(3, axis=2), split.labels)

    data = replace(few, train=scanned(few.train.take(slice(300))), test=scanned(few.test))
    assert cneural.train(data, hidden=32).test_accuracy > 0.7


@pytest.mark.parametrize(
    "changes", [{"optimizer": "adam"}, {"optimizer": "momentum"}, {"batch_size": 1}]
)
def test_the_default_rate_suits_the_other_settings(few, changes):
    assert cneural.train(few, "quick", **changes).test_accuracy > 0.85


def test_history_keeps_to_its_budget_and_stays_dense_early(few):
    start = new_run("run", few, Settings(hidden=4, epochs=50)).start
    history = History(budget=40 * start.bytes)
    for run in "ab":
        for seen in range(25, 50 * 2500, 100):
            history.add(run, replace(start, seen=seen))
            assert history.bytes <= 40 * start.bytes
    for run in "ab":
        epochs = [moment.epoch for moment in history.of(run)]
        assert len(epochs) == 20 and sum(epoch < 1 for epoch in epochs) >= 6 and epochs[-1] > 49


def test_predict_takes_images_in_the_usual_forms(quick_run, mnist):
    images = mnist.test.images[:3]
    for form in (images, images / 255, images.reshape(3, 784), images.tolist()):
        assert [answer.label for answer in quick_run.predict(form)] == ["7", "2", "1"]
    with pytest.raises(cneural.CNeuralError, match="28 x 28"):
        quick_run.predict(np.zeros((5, 5)))
