"""The worker, the player and the jobs, each without a window."""

import gc
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import shiboken6

import cneural
from cneural.errors import CNeuralError
from cneural.runs.settings import Settings
from cneural.training.starting import new_run
from gui.jobs import Jobs
from gui.state import Entry, Recipe, State
from gui.state.memory import bytes_in_memory
from gui.worker import Goal, Report

SETTINGS = Settings.of(hidden=4, epochs=4, batch_size=100)


@pytest.fixture
def state(qapp):
    state = State()
    yield state
    state.finish()
    assert state.player.worker.wait(30_000)


@pytest.fixture
def add(state, few):
    def add(**changes):
        run = new_run("run", few, SETTINGS.changing(**changes))
        return state.runs.add(Entry("run", run, few, Recipe.of(run)))

    return add


@pytest.fixture
def rest(state, qtbot):
    player = state.player
    return lambda: qtbot.waitUntil(
        lambda: player.is_answered and not player.playing, timeout=60_000
    )


def test_the_worker_stops_at_each_goal(state, add, rest):
    entry = add()
    for goal, seen in (
        (Goal.BATCH, 100),
        (Goal.BATCH, 200),
        (Goal.EPOCH, 2500),
        (Goal.END, 10_000),
    ):
        state.player.train(entry, goal)
        rest()
        assert entry.run.latest.seen == seen
    assert entry.run.test and state.runs.history.of(entry.id)


def test_the_worker_sends_one_report_at_a_time(state, add, qtbot, monkeypatch):
    monkeypatch.setattr("gui.worker.FRAME", 0)
    worker, entry, reports = state.player.worker, add(epochs=60), []
    worker.reported.disconnect()
    worker.reported.connect(reports.append)  # which never says that the screen is ready
    worker.take_up(entry.id, entry.data, entry.run)
    worker.train(Goal.END)
    qtbot.waitUntil(lambda: bool(reports and reports[-1].run.test), timeout=60_000)
    assert len(reports) <= 3 and len(reports[-1].run.epochs) == 60


def test_a_run_that_is_set_aside_keeps_all_that_it_had_learned(state, add, rest):
    first, second = add(), add()
    state.player.train(first, Goal.BATCH)
    state.player.train(second, Goal.BATCH)
    rest()
    assert first.run.latest.seen == second.run.latest.seen == 100


def test_a_report_from_before_the_latest_command_does_not_stop_play(state, add):
    entry, player = add(epochs=10_000), state.player
    player.train(entry)
    player.take_report(
        Report(entry.id, entry.data, entry.run, [], player.worker.commands_sent - 1, busy=False)
    )
    assert player.playing
    player.take_report(
        Report(add().id, entry.data, entry.run, [], player.worker.commands_sent, busy=False)
    )
    assert player.playing
    player.take_report(
        Report(entry.id, entry.data, entry.run, [], player.worker.commands_sent, busy=False)
    )
    assert not player.playing


def test_the_queue_goes_on_past_a_run_that_diverges(state, add, rest):
    entries, problems = [add(learning_rate=900), add()], []
    state.notices.problem.connect(problems.append)
    state.player.train_in_turn(entries)
    rest()
    assert entries[0].run.diverged and entries[1].run.test
    assert len(problems) == 1 and "diverged" in problems[0]
    assert all(
        each.seen <= entries[0].run.latest.seen for each in state.runs.history.of(entries[0].id)
    )


def test_the_worker_decides_whether_an_epoch_has_passed(state, add, rest):
    entry = add()
    state.player.train(entry, Goal.EPOCH)
    rest()
    entry.run = entry.run.until(state.runs.history.of(entry.id)[-3])  # the window, a frame behind
    state.controller.change("epochs", 1)
    rest()
    assert (entry.run.settings.epochs, entry.run.latest.epoch, entry.ended) == (4, 1, False)
    assert state.runs.all == [entry] and entry.next_settings.epochs == 1

    state.controller.drop_draft()
    state.controller.change("epochs", 2)
    state.controller.train()
    rest()
    assert entry.run.latest.epoch == 2 and entry.run.test


def test_a_rate_chosen_after_the_end_is_for_what_follows(state, add, rest):
    entry = add()
    state.controller.train()
    rest()
    state.controller.change("learning_rate", 0.05)
    rest()
    assert entry.run.settings.learning_rate == 0.2
    assert entry.recipe.settings(entry.run.data).learning_rate == 0.05
    state.controller.more_epochs()
    rest()
    assert (entry.run.settings.learning_rate, len(entry.run.epochs)) == (0.05, 9)


def test_jobs_deliver_results_and_failures_but_not_what_was_cancelled(qtbot):
    jobs, got, go = Jobs(), [], threading.Event()

    def refuse(_):
        raise CNeuralError("no")

    jobs.start(
        lambda _: threading.get_ident(),
        lambda ident: got.append(ident != threading.get_ident()),
        got.append,
    )
    jobs.start(refuse, got.append, lambda error: got.append(str(error)))
    for result, must_finish in (("dropped", False), ("saved", True)):
        job = jobs.start(
            lambda _, r=result: go.wait() and r, got.append, got.append, "", must_finish
        )
        job.cancel()
    go.set()
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert sorted(map(str, got)) == ["True", "no", "saved"]


def test_a_cancelled_job_stops_at_its_next_report_of_progress(qtbot):
    jobs, started, go, reached = Jobs(), threading.Event(), threading.Event(), []

    def work(progress):
        started.set()
        go.wait()
        progress(0.5)
        reached.append("the end")

    job = jobs.start(work, reached.append, reached.append)
    assert started.wait(60)
    job.cancel()
    go.set()
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert reached == []


def test_a_job_that_has_ended_holds_nothing_even_if_it_failed(qtbot):
    jobs, made = Jobs(), []

    def work(_):
        made.append(weakref.ref(array := np.zeros(3)))
        raise CNeuralError(f"{len(array)} are too many")

    gc.disable()  # the window seldom collects old cycles
    try:
        made.append(weakref.ref(held := np.zeros(3)))
        job = jobs.start(work, held.fill, str)
        del held
        qtbot.waitUntil(lambda: job not in jobs.running, timeout=60_000)
        assert jobs.finish(60_000)
        assert [each() for each in made] == [None, None]
    finally:
        gc.enable()


def test_idle_runs_are_parked_to_keep_within_the_budget(state, add, rest, qtbot):
    state.memory.budget = 8 * 2**20
    entries = [add(hidden=256, optimizer="momentum", epochs=1, seed=seed) for seed in range(8)]
    state.player.train_in_turn(list(entries))
    rest()
    qtbot.waitUntil(lambda: not state.jobs.running, timeout=60_000)
    idle = [entry for entry in entries if entry not in (state.runs.selected, state.player.active)]
    assert sum(map(bytes_in_memory, idle)) + state.runs.history.bytes <= state.memory.budget
    parked = next(entry for entry in idle if not bytes_in_memory(entry))
    state.runs.select(parked)
    state.controller.more_epochs()
    rest()
    assert len(parked.run.epochs) == 6


def test_a_deleted_run_stops_training_and_leaves_no_history(state, add, qtbot):
    add()
    entry, worker = add(epochs=10_000), state.player.worker
    state.player.train(entry)
    qtbot.waitUntil(lambda: bool(state.runs.history.of(entry.id)), timeout=60_000)
    state.controller.delete(entry)
    qtbot.waitUntil(lambda: worker._held is None, timeout=60_000)
    assert state.runs.history.bytes == 0


def test_the_latest_request_wins_while_large_runs_are_being_made(state, add, rest, qtbot):
    add(epochs=1, train_images=100)
    state.controller.change("hidden", (4096,))
    state.controller.change("hidden", (5,))
    qtbot.waitUntil(lambda: not state.jobs.running, timeout=60_000)
    assert [entry.run.settings.hidden for entry in state.runs.all] == [(5,)]


def test_a_long_run_gets_checkpoint_after_checkpoint(state, add, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr("gui.state.autosave.CHECKPOINT_SECONDS", 0)
    entry, seen = add(epochs=10_000), set()
    state.player.train(entry)

    def has_moved_on():
        state.autosave._keep_due()
        seen.update(cneural.load_run(path).latest.seen for path in tmp_path.rglob("*.cneural"))
        return len(seen) > 2

    qtbot.waitUntil(has_moved_on, timeout=60_000)
    assert state.player.playing


def test_a_job_that_outlives_its_owner_ends_quietly(qapp, monkeypatch):
    held, jobs = [], Jobs()
    monkeypatch.setattr(jobs, "_pool", SimpleNamespace(start=held.append))
    jobs.start(lambda _: held.append("worked"), held.append, held.append)
    shiboken6.delete(jobs)
    held.pop()()
    assert held == ["worked"]
