"""The ways in which runs come about: from the controls, as forks, sweeps and lessons, or taught."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec

from PySide6.QtCore import QObject

from cneural.arrays import Pixels
from cneural.datasets import Dataset
from cneural.describing import listing
from cneural.errors import CNeuralError
from cneural.lessons import Lesson
from cneural.run import Run, Snapshot
from cneural.settings import Settings, differences
from cneural.starting import fork, new_run
from cneural.teaching import teach

from ..jobs import Jobs
from ..worker import Goal
from .entry import Entry
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .runs import Runs

MOST_IN_A_SWEEP = 20


Arguments = ParamSpec("Arguments")


def refusable(
    method: Callable[Concatenate["Lab", Arguments], None],
) -> Callable[Concatenate["Lab", Arguments], None]:
    """What the user can put right becomes a notice."""

    def guarded(lab: "Lab", /, *args: Arguments.args, **keywords: Arguments.kwargs) -> None:
        with lab.notices.refusals():
            method(lab, *args, **keywords)

    return guarded


class Lab(QObject):
    MORE_EPOCHS = 5

    def __init__(self, runs: Runs, player: Player, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self._jobs, self.notices = runs, player, jobs, notices
        self.swept: tuple[str, list[Entry]] = ("learning_rate", [])

    @refusable
    def begin(self, recipe: Recipe, data: Dataset | None = None, play: bool | None = None) -> None:
        """Start a new run. Unless told, it trains if the user had got the last one going."""
        previous = self._runs.selected
        entry = self._entry(recipe, data or self._selected()[1])
        is_spare = previous and previous.untouched and previous not in self.swept[1]
        if play is None:
            play = self._player.playing or not is_spare
        if previous and is_spare:
            self._discard(previous)
        self.notices.problem.emit("")
        self._runs.add(entry)
        self._player.train(entry) if play else self._player.pause()

    @refusable
    def train(self, goal: Goal = Goal.END) -> None:
        """Carry the selected run on or, if it has ended, start it afresh."""
        entry, _ = self._selected()
        if entry.ended:
            self.begin(entry.recipe, play=True)
            return
        self.notices.problem.emit("")
        self._runs.rewind(None)
        self._player.train(entry, goal)

    def toggle(self) -> None:
        self._player.pause() if self._player.playing else self.train()

    def restart(self) -> None:
        if entry := self._runs.selected:
            self.begin(entry.recipe, play=self._player.playing or entry.ended)

    def more_epochs(self) -> None:
        if entry := self._runs.selected:
            self.change("epochs", entry.wanted.epochs + self.MORE_EPOCHS)

    @refusable
    def change(self, name: str, value: Any) -> None:
        """The rate and length change in the run itself; any other setting needs a new one."""
        entry, _ = self._selected()
        if getattr(entry.wanted, name) == value:
            return
        recipe, latest = entry.recipe.changing(**{name: value}), entry.run.latest
        recipe.settings(entry.run.data)  # refuses a value past its limit
        # A run that is training is further on than its last report.
        is_longer = name == "epochs" and value > latest.epoch + self._player.playing
        if name != "learning_rate" and not is_longer:
            self.begin(recipe)
            return
        entry.recipe = recipe
        self._player.pass_on_changes(entry)
        self._runs.changed.emit()
        if is_longer and latest.finished:
            self.train()

    def delete(self, entry: Entry) -> None:
        self._discard(entry)
        if not self._runs.all and entry.data:
            self.begin(replace(entry.recipe, with_drawings=False), entry.data, play=False)

    def fork(self, parent: Entry, moment: Snapshot, settings: Settings) -> None:
        self._selected()  # refuses a run without its data
        changed = listing(settings, differences(moment.settings, settings))
        name = f"fork at epoch {moment.epoch:.3g}" + (f", {changed}" if changed else "")
        run = fork(name, parent.run, moment, settings)
        self._player.train(self._runs.add(Entry(name, run, parent.data, Recipe.of(run))))

    @refusable
    def sweep(self, name: str, values: list[Any]) -> None:
        if not 2 <= len(values) <= MOST_IN_A_SWEEP:
            raise CNeuralError(f"A sweep takes 2 to {MOST_IN_A_SWEEP} values, apart by spaces.")
        base, data = self._selected()
        entries = [self._entry(base.recipe.changing(**{name: value}), data) for value in values]
        for entry in entries:
            entry.name = listing(entry.wanted, [name])
        self.swept = (name, entries)
        self._compare(entries)

    def give_lesson(self, lesson: Lesson, mnist: Dataset) -> None:
        runs = [new_run(name, mnist, settings) for name, settings in lesson.runs.items()]
        self._compare([Entry(run.name, run, mnist, Recipe.of(run)) for run in runs])

    def cancel_queue(self) -> None:
        self._player.pause()
        for entry in list(self._player.queue):
            self._player.forget(entry)
            if entry.untouched:
                self.delete(entry)

    @refusable
    def teach(self, image: Pixels, label: int) -> None:
        from cneural.drawings import KeptDrawings  # Pillow is slow to import

        assert self._runs.selected
        KeptDrawings(self._runs.selected.run.data).keep(image, label)
        (parent, data), moment = self._selected(), self._runs.moment
        run = parent.run

        def add(taught: Run) -> None:
            name = parent.name.partition(", taught")[0] + ", taught"
            self._runs.add(Entry(name, taught, data, Recipe.of(taught)))
            self.notices.news.emit("A copy of the run has learned it.")

        self._jobs.start(
            lambda progress: teach(run, moment, data, image, label, progress),
            add,
            self.notices.report,
            title="Teaching",
        )

    def _selected(self) -> tuple[Entry, Dataset]:
        entry = self._runs.selected
        if not entry or not entry.data:
            source = f": {entry.run.data.source}" if entry else "."
            raise CNeuralError(f"That needs the run's data. Choose File > Open data{source}")
        return entry, entry.data

    def _entry(self, recipe: Recipe, data: Dataset) -> Entry:
        drawings = None
        if recipe.with_drawings:
            from cneural.drawings import drawings_to_train_on

            drawings = drawings_to_train_on(data.info)
        run = new_run(recipe.title(data.info), data, recipe.settings(data.info), drawings)
        return Entry(run.name, run, data, recipe)

    def _compare(self, entries: list[Entry]) -> None:
        self.cancel_queue()
        self.notices.problem.emit("")
        self._runs.hide_all()
        for entry in entries:
            self._runs.add(entry, select=entry is entries[0])
        self._player.train_in_turn(entries)

    def _discard(self, entry: Entry) -> None:
        self.swept = (self.swept[0], [other for other in self.swept[1] if other is not entry])
        self._player.forget(entry)
        self._runs.remove(entry)
