"""What the monkey and the killed launches have found."""

from dataclasses import replace
from types import SimpleNamespace

import shiboken6

from cneural.study.neurons import Neuron
from gui.jobs import Jobs
from gui.state.autosave import kept_runs


def test_no_panel_is_told_of_a_neuron_that_the_selected_network_lacks(launch):
    user = launch(paused=True, hidden=(9, 9, 9))
    user.go_to("Network/Layers")
    user.state.focus.pick_neuron(Neuron(2, 8))
    user.settle()
    seen = []
    user.runs.changed.connect(lambda: seen.append(user.state.focus.neuron))
    user.state.lab.change("hidden", (4,))
    user.settle()
    assert seen[-1] is None and not user.problem


def test_a_job_that_outlives_its_owner_ends_quietly(qapp, monkeypatch):
    held, jobs = [], Jobs()
    monkeypatch.setattr(jobs, "_pool", SimpleNamespace(start=held.append))
    jobs.start(lambda _: held.append("worked"), held.append, held.append)
    shiboken6.delete(jobs)
    held.pop()()
    assert held == ["worked"]


def test_a_run_is_first_kept_in_time_to_be_written_within_30_seconds(launch):
    user = launch(paused=True)
    entry = user.runs.selected
    entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=26))
    user.runs.changed.emit()
    user.until(kept_runs)
