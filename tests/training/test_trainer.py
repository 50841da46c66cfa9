from contextlib import closing
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import cneural
from cneural.arrays import as_inputs
from cneural.datasets import Split
from cneural.runs.history import History
from cneural.runs.presets import PRESETS, choose_settings
from cneural.runs.settings import SPECS, Settings
from cneural.training import threads
from cneural.training.batches import DataLoader
from cneural.training.descent import Descent, count_parts
from cneural.training.scoring import score
from cneural.training.splits import divide
from cneural.training.starting import fork, new_run
from cneural.training.threads import WorkerPool
from cneural.training.trainer import Trainer

RECIPES = {
    "one image": Settings.of(hidden=16, batch_size=1, epochs=1, learning_rate=0.02),
    "plain": Settings.of(hidden=(12, 8), batch_size=50, epochs=2, weight_decay=0.01),
    "momentum": Settings.of(hidden=8, optimizer="momentum", learning_rate=0.02, epochs=2, warp=1),
    "adam": Settings.of(
        hidden=8, optimizer="adam", learning_rate=0.01, epochs=2, validation=0.1, pen_styles=0.2
    ),
    "convolution": Settings.of(
        conv=(8, 8),
        hidden=16,
        batch_size=90,
        epochs=2,
        optimizer="momentum",
        learning_rate=0.05,
        schedule="warm-up",
        dropout=0.2,
        label_smoothing=0.1,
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


def test_quick_learns_mnist(quick_run):
    """Seeds vary by about 0.1 points. The target of 97.55% is measured by benchmarks.presets."""
    assert quick_run.test_accuracy > 0.97 and quick_run.remarks == ()
    assert quick_run.latest.epoch_size == 60_000
    assert all(array.dtype == np.float32 for array in quick_run.latest.arrays)


def test_a_convolutional_network_learns(conv_run):
    assert conv_run.test_accuracy > 0.88
    assert all(array.dtype == np.float32 for array in conv_run.latest.arrays)


def test_classic_begins_as_the_original_did(mnist):
    (first,) = cneural.train(mnist, "classic", epochs=1).epochs
    assert first.training.summed_loss == pytest.approx(4937, rel=0.08)
    assert first.training.accuracy == pytest.approx(0.9060, abs=0.01)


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
    snapshots = []
    with closing(Trainer(few, new_run("run", few, RECIPES[recipe]), snapshots.append)) as trainer:
        trainer.advance(lambda: True)
        parent = trainer.run()
    child = cneural.resume(fork("child", parent, snapshots[3], parent.settings), few)
    assert child.network.weights[0].tobytes() == parent.network.weights[0].tobytes()

    other = replace(parent.settings, optimizer="adam", learning_rate=0.01, batch_size=7, epochs=3)
    assert cneural.resume(fork("child", parent, snapshots[3], other), few).test_accuracy > 0.6
    with pytest.raises(cneural.CNeuralError, match="hidden size"):
        fork("child", parent, snapshots[3], other.changing(hidden=(3,)))


def test_rate_decays_evenly_and_afresh_for_more_epochs(few):
    settings = Settings.of(hidden=4, epochs=2, learning_rate=0.4, batch_size=1250)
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
    settings = Settings.of(hidden=8, epochs=1, validation=0.2, warp=2, train_images=300)
    training, validation, _ = divide(few, settings).positions.values()
    assert len(training) == 300 and not set(training) & set(validation)
    run = cneural.resume(new_run("run", few, settings), few)
    assert run.epochs[0].validation.loss == pytest.approx(
        score(run.network, few.train.take(validation)).loss
    )


@pytest.mark.parametrize(
    ("changes", "limit"),
    [
        ({"hidden": 10**6}, "4,096"),
        ({"hidden": (4096, 4096, 4096)}, "25,000,000"),
        ({"hidden": (8,) * 101}, "1 to 100"),
        ({"learning_rate": float("nan")}, "1,000"),
        ({"learning_rate": 0}, "0.000001"),
        ({"epochs": 1.5}, "whole number"),
        ({"activation": "swish"}, "relu, leaky-relu, sigmoid, tanh"),
        ({"hidden": 4096, "batch_size": 60_000}, "batch size is 20,449"),
        ({"conv": (4, 4), "kernel": 11}, "after layer 1: it gets 9 x 9"),
        ({"flavour": 1}, "no setting"),
    ],
)
def test_absurd_settings_are_refused_with_the_limit(mnist, changes, limit):
    with pytest.raises(cneural.CNeuralError, match=limit):
        cneural.train(mnist, "quick", **changes)


def test_settings_are_read_as_people_type_them():
    assert SPECS["hidden"].parse("None") == SPECS["conv"].check(None) == ()
    assert SPECS["hidden"].parse(" 128, 64 ") == (128, 64)
    assert SPECS["hidden"].parse_several("16, 64 128,64") == [(16,), (64,), (128, 64)]
    assert SPECS["learning_rate"].parse_several("0.01,0.1 1e-3") == [0.01, 0.1, 0.001]
    with pytest.raises(cneural.CNeuralError, match="0,1"):
        SPECS["learning_rate"].parse_several("0,1 0,2")


def test_digit_tricks_are_off_for_data_that_is_not_handwriting(mnist, stripes):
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
    assert cneural.train(data, hidden=32).test_accuracy > 0.6


@pytest.mark.parametrize(
    "changes",
    [{"optimizer": "adam"}, {"optimizer": "sgd"}, {"batch_size": 1}, {"hidden": "none"}],
)
def test_the_default_rate_suits_the_other_settings(few, changes):
    assert cneural.train(few, "quick", **changes).test_accuracy > 0.8


def test_history_keeps_to_its_budget_and_stays_dense_early(few):
    start = new_run("run", few, Settings.of(hidden=4, epochs=50)).start
    history = History(budget=40 * start.bytes, most=100)
    for run in "ab":
        for seen in range(25, 50 * 2500, 100):
            history.add(run, replace(start, seen=seen))
            assert history.bytes <= 40 * start.bytes
    for run in "ab":
        epochs = [snapshot.epoch for snapshot in history.of(run)]
        assert len(epochs) == 20 and sum(epoch < 1 for epoch in epochs) >= 6 and epochs[-1] > 49


def test_predict_takes_images_in_the_usual_forms(quick_run, mnist):
    images = mnist.test.images[:3]
    for form in (images, images / 255, images.reshape(3, 784), images.tolist()):
        assert [answer.label for answer in quick_run.predict(form)] == ["7", "2", "1"]
    with pytest.raises(cneural.CNeuralError, match="28 x 28"):
        quick_run.predict(np.zeros((5, 5)))


@pytest.mark.parametrize(
    "settings",
    [
        RECIPES["convolution"],
        Settings.of(hidden=512, optimizer="adam", learning_rate=0.002, epochs=1),
    ],
)
def test_the_bits_depend_on_neither_the_cores_nor_the_callers_blas(few, monkeypatch, settings):
    assert count_parts(settings, few.info) == 2
    runs = []
    for cores in (1, 2, 3):
        monkeypatch.setattr(threads, "count_cores", lambda cores=cores: cores)
        with threadpool_limits(cores):
            runs.append(cneural.resume(new_run("run", few, settings), few))
    assert_same(runs[0], runs[1])
    assert_same(runs[0], runs[2])


def test_a_worker_pool_keeps_results_in_order(monkeypatch):
    monkeypatch.setattr(threads, "count_cores", lambda: 3)
    with closing(WorkerPool()) as workers:
        assert workers.map(str, range(8)) == list("01234567")


@pytest.mark.parametrize("layers", [{"hidden": 600}, {"conv": (16, 16), "hidden": 8}])
def test_a_step_in_parts_is_the_step_of_the_whole_batch(few, layers):
    settings = Settings.of(batch_size=75, weight_decay=0.5, **layers)
    start, batch = new_run("run", few, settings).start, few.train.take(slice(75))
    biases = [b + 0.1 for b in start.network.biases]  # which must not decay
    start = replace(
        start,
        network=start.network.with_parameters(
            chain(*zip(start.network.weights, biases, strict=True))
        ),
    )
    network, y = start.network, start.network.targets(batch.labels)
    whole = network.copy(np.float64).backprop(as_inputs(batch.images).astype(float), y)
    with closing(WorkerPool()) as workers:
        descent = Descent(start, few.info, workers)
        z = descent.step(batch.images, y, rate=0.2, seen=0)
    assert count_parts(settings, few.info) == 2
    np.testing.assert_allclose(z, whole.z[-1], atol=1e-4)
    expected = [0.9 * w - 0.2 * g / 75 for w, g in zip(network.weights, whole.nabla_w, strict=True)]
    expected += [b - 0.2 * g / 75 for b, g in zip(network.biases, whole.nabla_b, strict=True)]
    for found, wanted in zip(
        descent.network.weights + descent.network.biases, expected, strict=True
    ):
        np.testing.assert_allclose(found, wanted, atol=2e-4)


def test_dropout_draws_afresh_for_every_step_and_part(few):
    settings = Settings.of(hidden=600, dropout=0.5, batch_size=64)
    start, same = new_run("run", few, settings).start, few.train.take(np.zeros(64, int))
    with closing(WorkerPool()) as workers:
        descent, y = Descent(start, few.info, workers), start.network.targets(same.labels)
        z = np.hstack([descent.step(same.images, y, rate=0, seen=seen) for seen in (0, 64)])
    assert np.unique(z.round(3), axis=1).shape[1] == 128


@pytest.mark.parametrize("rule", ["momentum", "adam"])
def test_the_state_of_blank_pixels_never_becomes_subnormal(stripes, rule):
    start = new_run("run", stripes, Settings.of(hidden=2, optimizer=rule, activation="tanh")).start
    image, y = stripes.train.images[:1], start.network.targets(np.array([0]))
    with closing(WorkerPool()) as workers:
        descent = Descent(start, stripes.info, workers)
        for step in range(1200):
            descent.step(image if step == 0 else 0 * image, y, 0.01, step)
            for array in descent.optimizer_state.values():
                assert (np.abs(array[array != 0]) >= np.finfo(np.float32).tiny).all()


@pytest.mark.parametrize("shuffle", [True, False])
def test_each_epoch_has_every_image_once_and_its_own_order(few, shuffle):
    settings = Settings(batch_size=100, shuffle=shuffle)
    network = new_run("run", few, settings).network
    with closing(DataLoader(divide(few, settings), settings).batches(0, network)) as batches:
        images, y = zip(*(next(batches) for _ in range(50)), strict=True)
    got = Split(np.concatenate(images), np.hstack(y).argmax(axis=0))
    place = {digest: i for i, digest in enumerate(few.train.digests)}
    first, second = np.reshape([place[digest] for digest in got.digests], (2, 2500))
    assert sorted(first) == sorted(second) == list(range(2500))
    assert np.array_equal(got.labels, few.train.labels[np.concatenate([first, second])])
    assert ((first == second).mean() < 0.01) if shuffle else (first == np.arange(2500)).all()


def test_each_epoch_is_augmented_afresh(few):
    settings = Settings(batch_size=2500, shuffle=False, warp=1)
    network = new_run("run", few, settings).network
    with closing(DataLoader(divide(few, settings), settings).batches(0, network)) as batches:
        assert (next(batches)[0] != next(batches)[0]).any(axis=(1, 2)).all()


def test_warm_up_by_hand(few):
    settings = Settings(schedule="warm-up", learning_rate=0.9, epochs=4, batch_size=100)
    start = new_run("run", few, settings).start
    rates = [replace(start, seen=seen).rate for seen in (0, 400, 900, 1000, 5500, 10_000)]
    assert rates == pytest.approx([0.09, 0.45, 0.9, 0.9, 0.45, 0])


def test_weights_that_explode_between_two_points_are_never_handed_out(few):
    settings = Settings.of(hidden=(8, 8, 8), batch_size=1, learning_rate=0.01, schedule="constant")
    with closing(Trainer(few, new_run("run", few, settings))) as trainer:
        trainer.advance()
        trainer._descent.network.weights[1][0, 0] = np.inf
        run = trainer.run()
    assert run.diverged and all(np.isfinite(array).all() for array in run.latest.arrays)


def test_early_stopping_waits_its_patience_after_the_lowest_validation_loss(few, tmp_path):
    settings = Settings.of(
        hidden=32, train_images=100, validation=0.2, epochs=500, early_stopping=3, batch_size=10
    )
    run = cneural.resume(new_run("run", few, settings), few)
    losses = [result.validation.loss for result in run.epochs]
    assert len(losses) < 500 and np.argmin(losses) == len(losses) - 4 and run.test
    run.save(tmp_path / "run")
    run = cneural.load_run(tmp_path / "run")
    assert run.latest.finished and cneural.resume(run, few).latest.seen == run.latest.seen
    assert len(cneural.resume(run, few, epochs=500).epochs) >= len(losses) + 4
    assert choose_settings("quick", early_stopping=2).validation > 0


@pytest.mark.parametrize("preset", ["standard", "quick"])
@pytest.mark.parametrize("depth", [3, 6, 12])
def test_any_depth_learns_with_the_defaults(mnist, preset, depth):
    length = {"epochs": 4, "train_images": 15_000} if preset == "standard" else {}
    assert cneural.train(mnist, preset, hidden=(64,) * depth, **length).test_accuracy > 0.7


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_fits_small_images(stripes, preset):
    assert cneural.train(stripes, preset, epochs=40).test_accuracy > 0.9


def test_each_epoch_counts_its_own_images(few):
    run = cneural.resume(new_run("run", few, RECIPES["plain"]), few)
    assert [result.training.images for result in run.epochs] == [2500, 2500]


def test_a_run_that_blows_up_late_keeps_most_of_what_it_learned(few):
    with closing(Trainer(few, new_run("run", few, Settings.of(hidden=16, epochs=9)))) as trainer:
        trainer.advance(lambda: trainer.seen < 5 * 2500)
        trainer._descent.network.weights[1][...] *= -1000
        trainer.advance(lambda: True)
        run = trainer.run()
    assert run.diverged and run.latest.epoch == 4


def test_a_fork_starts_a_new_optimiser_and_a_new_schedule_afresh(few):
    parent = cneural.resume(new_run("run", few, RECIPES["momentum"]), few)
    longer = replace(parent.settings, epochs=4)
    start = fork("child", parent, parent.latest, longer).start
    assert start.rate == longer.learning_rate and start.optimizer_state and start.steps
    start = fork("child", parent, parent.latest, replace(longer, optimizer="adam")).start
    assert (start.steps, start.optimizer_state) == (0, {})


def test_a_rewound_run_has_none_of_its_future(few):
    first = cneural.resume(new_run("run", few, RECIPES["plain"]), few)
    run = cneural.resume(first, few, epochs=3)
    earlier = run.until(next(each for each in run.timeline if each.epoch == 1))
    assert (len(earlier.epochs), earlier.changes, earlier.test) == (1, (), None)
    assert earlier.curve["epoch"][-1] == 1 > earlier.timeline[-1].epoch


def test_momentum_of_0_is_plain_descent(stripes):
    def weights(**changes):
        run = cneural.train(stripes, "quick", hidden=4, epochs=2, learning_rate=0.05, **changes)
        return run.network.weights[0]

    np.testing.assert_allclose(weights(momentum=0), weights(optimizer="sgd"), atol=1e-6)
    assert not np.allclose(weights(momentum=0.5), weights(momentum=0), atol=1e-4)
