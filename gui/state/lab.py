"""The ways in which runs come about: from the controls, or as forks, sweeps and lessons."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from PySide6.QtCore import QObject

from cneural.course.lessons import Lesson
from cneural.datasets import Dataset, Progress
from cneural.datasets.progress import unwatched
from cneural.errors import CNeuralError
from cneural.runs.architecture import check_feasible, count_parameters, plan_layers, preparation_for
from cneural.runs.describing import listing
from cneural.runs.parking import park
from cneural.runs.settings import SPECS, Settings, differences
from cneural.runs.snapshot import Snapshot
from cneural.training.division import is_prepared, prepared
from cneural.training.starting import fork, new_run

from ..jobs import Job, Jobs
from ..worker import Goal
from .entry import Entry
from .memory import bytes_in_memory, use_parked
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .runs import BUDGET, Runs

QUICK_TO_MAKE = 2_000_000  # parameters; drawing more random numbers would freeze the window
QUICK_TO_DIVIDE = 300_000  # images, over all the runs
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
        self._making: Job | None = None
        player.too_late.connect(self._begin_shorter)

    @refusable
    def begin(
        self,
        recipe: Recipe,
        data: Dataset | None = None,
        play: bool | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Start a new run. Unless told, it trains if the user had got the last one going."""

        def start(entries: list[Entry]) -> None:
            previous, (entry,) = self._runs.selected, entries
            is_spare = previous and previous.untouched and previous not in self.swept[1]
            was_going = self._player.playing or not is_spare
            if previous and is_spare:
                self._discard(previous)
            self.notices.problem.emit("")
            self._runs.add(entry)
            if play or (play is None and was_going):
                self._player.train(entry)
            else:
                self._player.pause()
            if then:
                then()

        self._make([recipe], data or self.selected_with_data()[1], start)

    @refusable
    def train(self, goal: Goal = Goal.END) -> None:
        """Carry the selected run on or, if it has ended, start it afresh."""
        entry, _ = self.selected_with_data()
        if entry.ended or entry.run.made_by:
            self.begin(entry.recipe, play=True)
        else:
            self._carry_on(entry, goal)

    def toggle(self) -> None:
        if self._player.playing:
            self._player.pause()
        else:
            self.train()

    def restart(self) -> None:
        if entry := self._runs.selected:
            self.begin(entry.recipe, play=self._player.playing or entry.ended)

    def more_epochs(self) -> None:
        if entry := self._runs.selected:
            planned = round(entry.run.latest.epoch) if entry.ended else entry.run.settings.epochs
            self.change("epochs", planned + self.MORE_EPOCHS)

    @refusable
    def change(self, name: str, value: Any) -> None:
        """The rate and length change in the run itself; any other setting needs a new one."""
        entry, _ = self.selected_with_data()
        value = SPECS[name].check(value)
        if entry.run.made_by:  # our trainer cannot carry it on
            self.begin(entry.recipe.changing(**{name: value}))
        elif name == "learning_rate" and entry.ended:
            entry.next_rate = value
            self._runs.changed.emit()
        elif name == "learning_rate":
            self._player.change(entry, learning_rate=value)
        elif name == "epochs" and not entry.ended:
            self._player.change(entry, epochs=value)
        elif name == "epochs" and value > entry.run.latest.epoch:
            rate, entry.next_rate = entry.next_rate, None
            self._player.change(entry, rate, value)
            self._carry_on(entry, Goal.END)
        elif value != getattr(entry.run.settings, name):
            self.begin(entry.recipe.changing(**{name: value}))

    def delete(self, entry: Entry) -> None:
        self._discard(entry)
        if not self._runs.all and entry.data:
            self.begin(entry.recipe.without_drawings(), entry.data, play=False)

    def fork(self, parent: Entry, snapshot: Snapshot, settings: Settings) -> None:
        self.selected_with_data()  # refuses a run without its data
        changed = listing(settings, differences(snapshot.settings, settings))
        name = f"fork at epoch {snapshot.epoch:.3g}" + (f", {changed}" if changed else "")
        run = fork(name, parent.run, snapshot, settings)
        self._player.train(self._runs.add(Entry(name, run, parent.data, Recipe.of(run))))

    @refusable
    def sweep(self, name: str, values: list[Any]) -> None:
        if not 2 <= len(values) <= MOST_IN_A_SWEEP:
            raise CNeuralError(f"A sweep takes 2 to {MOST_IN_A_SWEEP} values, apart by spaces.")
        base, data = self.selected_with_data()

        def start(entries: list[Entry]) -> None:
            for entry in entries:
                entry.name = listing(entry.run.settings, [name])
            self.swept = (name, entries)
            self._compare(entries)

        self._make([base.recipe.changing(**{name: value}) for value in values], data, start)

    def give_lesson(self, lesson: Lesson, mnist: Dataset) -> None:
        runs = [new_run(name, mnist, settings) for name, settings in lesson.runs.items()]
        self._compare([Entry(run.name, run, mnist, Recipe.of(run)) for run in runs])

    def cancel_queue(self) -> None:
        self._player.pause()
        for entry in list(self._player.queue):
            self._player.forget(entry)
            if entry.untouched:
                self.delete(entry)

    def selected_with_data(self) -> tuple[Entry, Dataset]:
        entry = self._runs.selected
        if not entry or not entry.data:
            source = f": {entry.run.data.source}" if entry else "."
            raise CNeuralError(f"That needs the run's data. Choose File > Open data{source}")
        return entry, entry.data

    def _carry_on(self, entry: Entry, goal: Goal) -> None:
        self.notices.problem.emit("")
        self._runs.rewind(None)
        self._player.train(entry, goal)

    def _begin_shorter(self, entry: Entry, epochs: int) -> None:
        self.begin(entry.recipe.changing(epochs=epochs), entry.data)

    def _make(
        self, recipes: list[Recipe], data: Dataset, then: Callable[[list[Entry]], None]
    ) -> None:
        """Small runs are there at once. Large ones are made on another thread, and parked."""
        info, parameters = data.info, 0
        for settings in (recipe.settings(info) for recipe in recipes):
            check_feasible(settings, info, epoch_size=1)
            parameters += count_parameters(plan_layers(settings, info))
        drawings, preparation = recipes[0].drawings(info), preparation_for(settings, info)

        def make(progress: Progress) -> list[Entry]:
            entries: list[Entry] = []
            prepared(data, preparation, progress)
            for recipe in recipes:
                progress(len(entries) / len(recipes))
                run = new_run(recipe.title(info), data, recipe.settings(info), drawings)
                entries.append(Entry(run.name, run, data, recipe))
                if len(entries) > 1 and sum(map(bytes_in_memory, entries)) > BUDGET / 4:
                    use_parked(entries[-1], park(run))
            return entries

        if self._making:
            self._making.cancel()  # the user has since asked for something else
        is_small = parameters <= QUICK_TO_MAKE and len(data.train) * len(recipes) <= QUICK_TO_DIVIDE
        if is_small and is_prepared(data, preparation):
            then(make(unwatched))
        else:
            self._making = self._jobs.start(make, then, self.notices.report, "Preparing")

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
