"""A lesson's runs in the window. The learner's own are set aside meanwhile, just as they were."""

from collections.abc import Mapping

from cneural.course.lesson import Lesson, Step
from cneural.datasets import Dataset

from ..state import Entry, Recipe, State


class OwnWork:
    """What the learner had on screen and in training when a lesson began."""

    def __init__(self, state: State) -> None:
        runs, player = state.runs, state.player
        self._state, self._selected, self._rewound = state, runs.selected, runs.rewound
        self._visible = [entry for entry in runs.all if entry.visible]
        self._training, self._queue = player.active if player.playing else None, player.queue
        self._put_focus_back = state.focus.set_aside()
        player.queue = []
        player.pause()

    def put_back(self) -> None:
        runs, player = self._state.runs, self._state.player
        runs.show_only(self._visible)
        if self._selected in runs.all:
            runs.select(self._selected, reveal=False)
            runs.rewind(self._rewound)
        self._put_focus_back()
        player.pause()
        player.queue = [entry for entry in self._queue if entry in runs.all]
        if self._training and self._training in runs.all:
            player.train(self._training)


class LessonRuns:
    def __init__(self, state: State, lesson: Lesson, data: Mapping[str, Dataset]) -> None:
        self._state, self._lesson, self._data = state, lesson, data
        self._entries: dict[str, Entry] = {}

    def on_stage(self, step: Step) -> dict[str, Entry]:
        """The step's runs, less any that the learner has deleted."""
        entries = {key: self._entries.get(key) for key in step.runs or ()}
        return {key: entry for key, entry in entries.items() if entry in self._state.runs.all}

    def made_for(self, step: Step) -> dict[str, Entry]:
        """The step's runs, even if the learner's own have taken their place."""
        return {key: self._entries[key] for key in step.runs or ()}

    def stage(self, step: Step, untrained: set[str]) -> None:
        """A run is made afresh if it is gone, was altered, or is wanted untrained again."""
        runs, player, spoiled = self._state.runs, self._state.player, []
        present = self.on_stage(step)
        runs.show_only(list(present.values()))
        for key in step.runs or ():
            old = present.get(key)
            is_intact = old and not old.run.changes and old.uses(self._data[key].info)
            if old and is_intact and (key not in untrained or old.untouched):
                old.drop_edits()
                continue
            run = self._lesson.plans[key].begin(self._data[key])
            entry = Entry(run.name, run, self._data[key], Recipe.of(run))
            self._entries[key] = runs.add(entry, select=False, keep_name=True)
            if old:
                entry.colour = old.colour
                spoiled.append(old)
        staged = self.on_stage(step)
        entries = list(staged.values())
        runs.show_only(entries)
        runs.select(entries[-1])
        self._dismiss(spoiled)
        player.queue = []
        wanted = [entry for key, entry in staged.items() if key not in untrained]
        if waiting := [entry for entry in wanted if entry.can_go_on and not entry.run.diverged]:
            player.train_in_turn(waiting)
        else:
            player.pause()

    def dismiss(self) -> None:
        self._state.runs.landmarks = []
        self._dismiss(list(self._entries.values()))

    def _dismiss(self, entries: list[Entry]) -> None:
        """One that took long to train, or that the learner has saved, stays in the list."""
        for entry in entries:
            if entry.is_hard_to_replace or entry.path:
                self._state.player.forget(entry)
            else:
                self._state.controller.delete(entry)
