"""Sweeps, a step's batch, and what is said of validation: all without the window."""

import json
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import cneural
from cneural.runs.presets import choose_settings
from cneural.runs.record import POINT, EpochResult
from cneural.runs.settings import Settings
from cneural.runs.snapshot import Score
from cneural.study.batch import review_step
from cneural.study.sweep import plan_sweep, spread_of
from cneural.study.validation import best_epoch, why_validation_leads
from cneural.training.descent import Descent
from cneural.training.starting import new_run
from cneural.training.trainer import Trainer


def test_a_remade_batch_is_the_very_one_that_was_trained_on(few, monkeypatch):
    """Over two blocks, an epoch's short last batch and the next epoch, with drawings mixed in."""
    fed, real_step = [], Descent.step

    def spy(descent, images, y, *rest):
        fed.append((images.copy(), y.argmax(axis=0)))
        return real_step(descent, images, y, *rest)

    monkeypatch.setattr(Descent, "step", spy)
    settings = Settings.of(hidden=4, batch_size=600, warp=1, thickness=1, dropout=0.2, seed=3)
    with closing(Trainer(few, new_run("", few, settings, few.test.take(slice(5))))) as trainer:
        places = []
        for _ in range(6):
            before = trainer.run().latest
            trainer.advance()
            step = review_step(before, trainer.run(), trainer.splits)
            assert np.array_equal(step.batch.images, fed[-1][0])
            assert np.array_equal(step.batch.labels, fed[-1][1])
            places.append((step.place, len(step.batch)))
    assert places[4:] == [("batch 5 of epoch 1", 100), ("batch 1 of epoch 2", 600)]


def steps_of(data, count, **settings):
    with closing(Trainer(data, new_run("", data, Settings.of(**settings)))) as trainer:
        for _ in range(count):
            before = trainer.run().latest
            trainer.advance()
            yield review_step(before, trainer.run(), trainer.splits)


def test_a_step_from_zero_weights_has_the_numbers_worked_by_hand(stripes):
    """All outputs are ⅓, so the loss is ln 3 and the weights move by η · mean((y − ⅓) xᵀ)."""
    plain = {"hidden": (), "init": "zeros", "schedule": "constant", "batch_size": 30}
    (step,) = steps_of(stripes, 1, learning_rate=0.1, **plain)
    x, y = step.batch.images.reshape(30, -1) / 255, np.eye(3)[step.batch.labels]
    expected = 0.1 * (y - 1 / 3).T @ x / 30
    np.testing.assert_allclose(step.first_layer_change, expected, atol=1e-7)
    assert step.mean_change == pytest.approx(np.abs(expected).mean(), rel=1e-4)
    assert step.scores[0].loss == pytest.approx(np.log(3)) and step.scores[1].loss < np.log(3)
    assert not step.answers[0].any() and step.caveats == []


def test_a_step_owns_up_to_dropout_and_to_momentum_once_there_is_some(stripes):
    first, second = (
        " ".join(step.caveats) for step in steps_of(stripes, 2, optimizer="momentum", dropout=0.25)
    )
    assert "25% dropout" in first and "Momentum" not in first and "Momentum" in second


def scored(stripes, losses, training, validation, **settings):
    """A run with these training losses, from its start on, and accuracies in percent."""
    epochs = tuple(
        EpochResult(i, i, Score(100, training, 100 * loss), Score(100, held, 1))
        for i, (loss, held) in enumerate(zip(losses[1:], validation, strict=True))
    )
    curve = np.array([(i, i, loss, training / 100, 0) for i, loss in enumerate(losses)], POINT)
    return replace(new_run("", stripes, Settings.of(**settings)), epochs=epochs, curve=curve)


@pytest.mark.parametrize(
    ("losses", "training", "settings", "words"),
    [
        ((2, 1, 0.99), 80, {"warp": 1}, ["augmentation"]),
        ((2, 1, 0.5), 80, {"dropout": 0.5}, ["dropout", "training"]),
        ((2, 1, 0.99), 80, {}, []),
        ((2, 1, 0.5), 95, {"warp": 1, "dropout": 0.5}, []),
    ],
)
def test_only_true_reasons_are_given_for_validation(stripes, losses, training, settings, words):
    run = scored(stripes, losses, training, (85, 90), **settings)
    assert [reason.split()[0] for reason in why_validation_leads(run)] == words


def test_the_best_epoch_is_the_first_with_the_highest_accuracy(stripes):
    assert best_epoch(scored(stripes, (1,) * 5, 80, (85, 91, 91, 88))) == (2, 0.91)


def test_a_spread_counts_each_line_as_far_as_it_reaches():
    spread = spread_of([(np.array([0, 1]), np.array([4, 6])), (np.arange(3), np.array([2, 8, 5]))])
    assert np.array(spread).tolist() == [[0, 1, 2], [3, 7, 5], [2, 6, 5], [4, 8, 5]]


def test_every_value_gets_the_same_seeds(mnist):
    choose = partial(choose_settings, "quick", mnist.info, seed=7)
    plan = plan_sweep("dropout", [0, 0.5, 0.5], 2, choose, mnist.info)
    planned = [(t.settings.dropout, t.settings.seed) for trials in plan.values() for t in trials]
    assert planned == [(0, 7), (0, 8), (0.5, 7), (0.5, 8)]


def test_the_command_sweeps_any_setting_over_seeds(command, small):
    line = f"sweep shuffle off on {small} --epochs 1 --preset quick --seeds 2"
    rows = [json.loads(row) for row in command(f"{line} --json")[1].splitlines()]
    assert [(r["shuffle"], r["seed"]) for r in rows] == [(s, n) for s in (0, 1) for n in (0, 1)]
    data = cneural.load_data("few.npz")
    alone = cneural.train(data, "quick", hidden=16, epochs=1, shuffle=False, seed=1, validation=0.2)
    assert rows[1]["test_accuracy"] == alone.test_accuracy
    low, high = sorted(row["validation_accuracy"] for row in rows[:2])
    summary = command(line)[1].splitlines()[2]
    assert summary.endswith(f"{(low + high) / 2:.1%}, from {low:.1%} to {high:.1%}")


def test_a_sweep_says_what_follows_the_swept_setting(command):
    status, _, err = command("sweep hidden 8 8,8 --data tiny --preset standard --epochs 1 --lr 0.1")
    assert status == 0 and "give them: initial weights." in err


def test_each_optimiser_trains_at_a_rate_of_its_own_unless_one_is_given(command, small):
    line = f"sweep optimizer sgd,adam {small} --epochs 1 --preset quick"
    _, out, err = command(f"{line} --json")
    sgd, adam = (json.loads(row)["learning_rate"] for row in out.splitlines())
    assert sgd > adam and "best learning rate" in err
    assert command(line)[1].splitlines()[1].endswith(f"learning rate: {adam:g}")
    _, out, err = command(f"{line} --lr 0.01")
    assert out.count("learning rate: 0.01\n") == 2 and "You fixed the learning rate at 0.01" in err


@pytest.mark.parametrize(
    ("images", "own", "share"),
    [
        (60_000, 0, 0.1),
        (60_000, 0.001, 0.1),
        (60_000, 0.02, 0.02),
        (500, 0.05, 0.2),
        (500, 0.4, 0.4),
    ],
)
def test_every_run_of_a_sweep_holds_back_the_same_and_enough(mnist, images, own, share):
    info = replace(mnist.info, train_images=images)

    def choose(**changes):
        return choose_settings("quick", info, **{"validation": own} | changes)

    for name, values in (("early_stopping", [0, 2]), ("train_images", [10, 100])):
        plan = plan_sweep(name, values, 2, choose, info)
        assert {t.settings.validation for trials in plan.values() for t in trials} == {share}


def test_a_sweep_of_validation_keeps_its_values(mnist):
    choose = partial(choose_settings, "quick", mnist.info)
    plan = plan_sweep("validation", [0.001, 0.3], 1, choose, mnist.info)
    assert [trial.settings.validation for (trial,) in plan.values()] == [0.001, 0.3]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("flavour 1 2", "invalid choice"),
        ("lr 0.1 --seeds 0", "1 to 20 seeds"),
        ("validation 0 0.1", "above 0"),
        ("seed 1 2 --seeds 2", "varies the seed"),
        ("batch_size 1 2 --batch-size 3", "leave the flag out"),
        ("conv 4 8,8,8", "after layer 2"),
        ("shuffle maybe", "maybe"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_training(command, line, cause):
    status, out, err = command(f"sweep {line}")
    assert (status, out) == (2, "") and cause in err
