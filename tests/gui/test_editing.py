"""The left column's edits, and the batch that a step shows."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from cneural.arrays import as_inputs
from gui.panels.controls import ControlsPanel
from gui.panels.layers import LayersPanel
from gui.panels.pending import PendingPanel
from gui.panels.status import StatusPanel
from gui.state import Entry
from gui.tabs.training.batch import BatchPanel, from_to
from gui.tabs.training.weights import WeightsPanel

SMALL = {"hidden": (8,), "epochs": 1, "train_images": 600, "batch_size": 50}


def press_named(user, name):
    buttons = user.window.findChildren(QPushButton)
    user.click(next(b for b in buttons if b.accessibleName() == name and b.isVisible()))
    user.settle()


def stack(user):
    rows = user.see(LayersPanel).rows
    return [f"{row.tier.title}: {row.tier.shape}" for row in rows if row.isVisible()]


def pending(user):
    return {name for name, field in user.see(ControlsPanel).fields.items() if field.is_pending}


def is_in_view(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def test_the_stack_builds_the_network_that_it_shows(launch):
    user = launch(**SMALL)
    user.settle()
    layers = user.see(LayersPanel)
    assert layers.count.text() == "6,370 parameters" and not layers.frame.is_pending
    for name in ("+ Convolution", "Shrink convolution layer 1", "+ Dense", "Grow dense layer 2"):
        press_named(user, name)
    press_named(user, "Remove dense layer 1")
    assert stack(user) == [
        "Input: 28 × 28 pixels",
        "6 filters: 6 × 12 × 12",
        "12 neurons: 864 → 12",
        "10 outputs: 12 → 10",
    ]
    assert layers.frame.is_pending and layers.title.text() == "Next run"
    assert len(user.runs.all) == 1
    user.press("Start new run")
    user.settle()
    network = user.run.network
    assert [w.shape for w in network.weights] == [(6, 1, 5, 5), (12, 864), (10, 12)]
    count = sum(array.size for array in network.weights + network.biases)
    assert layers.count.text() == f"{count:,} parameters" and not layers.frame.is_pending


def test_the_big_button_stays_in_view_and_a_layer_that_does_not_fit_is_refused(launch):
    user = launch(preset="conv", paused=True)
    press_named(user, "+ Convolution")
    assert "after layer 2: it gets 4 x 4" in user.problem and len(stack(user)) == 5
    for _ in range(5):
        press_named(user, "+ Dense")
    assert len(stack(user)) == 10 and is_in_view(user.named("train"))


def test_edits_gather_while_the_rate_stays_live(launch):
    user = launch(**SMALL | {"epochs": 50}, paused=True)
    user.press("Step epoch")
    user.press("More settings")
    user.settle()
    for name, text in (("batch_size", "10"), ("hidden", "30"), ("epochs", "2")):
        user.type(user.named(name), text)
    user.settle()
    assert user.named("learning_rate").text() == f"{user.run.settings.learning_rate:g}"
    user.type(user.named("learning_rate"), "0.01")
    user.settle()
    (first,) = user.runs.all
    own = first.run.settings
    assert (own.batch_size, own.hidden, own.epochs, own.learning_rate) == (50, (8,), 50, 0.01)
    assert pending(user) == {"batch_size", "hidden", "epochs"} and first.run.latest.seen == 600
    assert "Batch size: 50 → 10" in user.see(PendingPanel).edits.text()

    user.press("Start new run")
    user.settle()
    assert user.run.settings == own.changing(batch_size=10, hidden=30, epochs=2) and user.run.test
    assert len(user.runs.all) == 2 and len(user.runs.selected.name) < 32
    assert not pending(user) and first.draft is None


def test_edits_can_be_dropped_or_taken_back(launch):
    user = launch(**SMALL, paused=True)
    user.press("More settings")
    box = user.window.findChild(PendingPanel).box
    for undo in (lambda: user.press("Drop edits"), lambda: user.type(user.named("seed"), "0")):
        user.type(user.named("seed"), "5")
        user.settle()
        assert box.isVisible() and pending(user) == {"seed"}
        undo()
        user.settle()
        assert not box.isVisible() and not pending(user) and user.named("seed").text() == "0"


def test_nothing_starts_while_paused(launch):
    user = launch(**SMALL, paused=True)
    user.press("Step batch")
    user.settle()
    user.type(user.named("hidden"), "5")
    user.settle()
    assert (user.run.settings.hidden, user.run.latest.seen) == ((5,), 0)
    user.state.controller.change("activation", "tanh")
    user.press("Step batch")  # an untrained run gives way to its edits
    user.settle()
    assert (user.run.settings.activation, user.run.latest.seen) == ("tanh", 50)
    assert len(user.runs.all) == 2


def test_a_run_of_other_code_is_never_carried_on(launch):
    user = launch(**SMALL, paused=True)
    user.press("Step batch")
    user.settle()
    ours, controller = user.runs.selected, user.state.controller
    run = replace(ours.run, made_by="your code")
    theirs = user.runs.add(Entry("mine", run, ours.data, ours.origin))
    controller.compare([theirs])
    controller.change("learning_rate", 0.01)
    controller.change("epochs", 3)
    controller.more_epochs()
    user.settle()
    assert "trained by your code" in user.problem and theirs.run is run
    assert user.see(StatusPanel).text.text().endswith("trained by your code")
    user.press("Train a new run")
    user.settle()
    assert theirs.run is run and not user.run.made_by and len(user.run.epochs) == 3


def test_a_step_shows_its_batch_until_training_goes_on(launch):
    user = launch(**SMALL, shuffle=False, paused=True)
    for first in (0, 50):
        before = user.run.network
        user.press("Step batch")
        user.settle()
        panel, after = user.see(BatchPanel), user.run.network
        batch = user.runs.selected.splits.take("training", slice(first, first + 50))
        assert np.array_equal(panel.step.batch.images, batch.images)
        old, new = (n.forward(as_inputs(batch.images))[1][-1].argmax(0) for n in (before, after))
        right = [np.count_nonzero(answers == batch.labels) for answers in (old, new)]
        assert panel.scores.text().endswith("right {} → {} of 50".format(*right))
        assert panel.images.about(panel.images.grid().cell(1).center()) == (
            f"This is “{batch.labels[1]}”. The answer was “{old[1]}” before the step, "
            f"and is “{new[1]}” now."
        )
        change = panel.change.values(slice(None)).reshape(8, -1)
        assert change.any() and np.array_equal(change, after.weights[0] - before.weights[0])
    user.window.grab()
    user.press("Show weights")
    assert user.see(WeightsPanel) and not panel.isVisible()
    user.press("Step batch")
    user.settle()
    assert panel.place.text().startswith("batch 3 of epoch 1")
    user.press("Resume")
    user.settle()
    assert user.see(WeightsPanel) and not panel.isVisible()


def test_slow_motion_shows_each_batch(launch):
    user = launch(**SMALL | {"epochs": 1000}, paused=True)
    user.state.player.worker.set_pace(10)
    user.press("Train")
    user.until(lambda: user.run.latest.seen >= 100)
    user.press("Pause")
    user.settle()
    assert user.see(BatchPanel).step.start.seen == user.run.latest.seen - 50


@pytest.mark.parametrize(
    ("after", "text"),
    [(1.9, "2.000 → 1.900"), (1.99975, "2.00000 → 1.99975"), (2, "2.000 → 2.000")],
)
def test_a_loss_has_the_decimals_to_show_its_change(after, text):
    assert from_to(2, after) == text


def test_a_sweeps_values_do_not_become_the_users_settings(launch, stripes):
    user = launch(**SMALL, learning_rate=0.05)
    user.settle()
    own, controller = user.run.settings, user.state.controller
    controller.sweep("batch_size", [10, 200], seeds=2)
    user.settle()
    swept = user.runs.selected
    assert "Batch size: 200 → 50" in user.see(PendingPanel).edits.text()
    assert user.state.datasets.recipe_for(stripes).settings(stripes.info).batch_size == 50
    user.press("Train a new run")
    user.settle()
    assert user.run.settings == own

    user.runs.select(swept)
    controller.change("hidden", (5,))
    user.settle()
    assert user.run.settings == own.changing(hidden=(5,))

    user.runs.select(swept)
    user.press("Use this run's")
    user.press("Train again")
    user.settle()
    assert user.run.settings == swept.run.settings


def test_a_rate_passes_to_no_other_optimiser_or_data(launch, stripes):
    user = launch(**SMALL, learning_rate=0.5)
    user.settle()
    assert user.state.datasets.recipe_for(stripes).settings(stripes.info).learning_rate <= 0.1
    user.state.controller.change("optimizer", "momentum")
    assert user.runs.selected.next_settings.learning_rate == 0.5
    user.state.controller.change("optimizer", "adam")
    assert user.runs.selected.next_settings.learning_rate < 0.05
    user.state.controller.change("learning_rate", 0.3)
    assert user.runs.selected.next_settings.learning_rate == 0.3
