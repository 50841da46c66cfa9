"""The ways in which runs come about: from the controls, or as forks, sweeps and comparisons."""

from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec

from PySide6.QtCore import QObject

from cneural.datasets import Dataset
from cneural.errors import CNeuralError
from cneural.runs.architecture import check_feasible
from cneural.runs.describing import epoch_text, listing
from cneural.runs.settings import SPECS, Settings, differences
from cneural.runs.snapshot import Snapshot
from cneural.study.sweep import Plan, Trial, conditions, first_settings, needs_own_rates, plan_sweep
from cneural.training.starting import fork

from ..jobs import Jobs
from ..worker import Goal
from .entry import Entry, Repeats, Sweep
from .factory import RunFactory
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .runs import Runs

MOST_IN_A_SWEEP = 60  # runs

Arguments = ParamSpec("Arguments")


def refusable(
    method: Callable[Concatenate["RunController", Arguments], None],
) -> Callable[Concatenate["RunController", Arguments], None]:
    """What the user can put right becomes a notice."""

    def guarded(
        controller: "RunController", /, *args: Arguments.args, **keywords: Arguments.kwargs
    ) -> None:
        with controller.notices.refusals():
            method(controller, *args, **keywords)

    return guarded


class RunController(QObject):
    MORE_EPOCHS = 5

    def __init__(self, runs: Runs, player: Player, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self.notices = runs, player, notices
        self._factory = RunFactory(jobs, notices)
        player.too_late.connect(self._draft_shorter)

    @property
    def swept(self) -> tuple[str, list[Entry]]:
        """The setting and the runs of the latest sweep in the list."""
        entries = [entry for entry in self._runs.all if entry.sweep]
        latest = entries[-1].sweep if entries else None
        return latest.setting if latest else "", [each for each in entries if each.sweep == latest]

    @refusable
    def begin(
        self,
        recipe: Recipe,
        data: Dataset | None = None,
        play: bool | None = None,
        then: Callable[[], object] | None = None,
        replaceable: bool = False,
    ) -> None:
        """Make a new run. Unless told, it trains at once, but not if the user has paused."""

        def start(entries: list[Entry]) -> None:
            previous, (entry,) = self._runs.selected, entries
            entry.replaceable = replaceable
            is_paused = not (self._player.playing or (previous and previous.ended))
            if previous and previous.untouched and not previous.sweep:
                self.discard(previous)
            self.notices.problem.emit("")
            self._runs.add(entry)
            if play or (play is None and not is_paused):
                self._player.train(entry)
            else:
                self._player.pause()
            if then:
                then()

        self._factory.make([recipe], data or self.selected_with_data()[1], start)

    @refusable
    def train(self, goal: Goal = Goal.END) -> None:
        """Carry the selected run on. If it cannot, or gives way to edits, start a new one."""
        entry, _ = self.selected_with_data()
        if not entry.can_go_on or (entry.draft and entry.untouched):
            self._follow(entry, entry.next_recipe, False, lambda: self._carry_on(goal))
        else:
            self._carry_on(goal)

    def toggle(self) -> None:
        if self._player.playing:
            self._player.pause()
        else:
            self.train()

    def restart(self, play: bool | None = None) -> None:
        """A new run like the selected one, with any edits that wait."""
        if entry := self._runs.selected:
            self._follow(entry, entry.next_recipe, play)

    @refusable
    def more_epochs(self) -> None:
        entry, _ = self.selected_to_carry_on()
        planned = round(entry.run.latest.epoch) if entry.ended else entry.run.settings.epochs
        epochs, had_ended = SPECS["epochs"].check(planned + self.MORE_EPOCHS), entry.ended
        rate, entry.next_rate = entry.next_rate, None
        self._player.change(entry, rate, epochs)
        if had_ended:
            self._carry_on(Goal.END)

    @refusable
    def change(self, name: str, value: Any) -> None:
        """The rate applies at once. So do length and hidden size, unless other edits wait."""
        entry, _ = self.selected_with_data()
        value = SPECS[name].check(value)
        if name == "learning_rate" and not entry.run.made_by:
            self._change_rate(entry, value)
        elif name == "epochs" and entry.can_go_on and not entry.draft:
            self._player.change(entry, epochs=value)
        elif name == "hidden" and not entry.draft and value != entry.next_settings.hidden:
            self._follow(entry, entry.recipe.changing(hidden=value))
        else:
            self.propose(entry.next_recipe.changing(**{name: value}))

    @refusable
    def propose(self, draft: Recipe) -> None:
        """Keep these edits for the next run. The selected one stays as it is."""
        entry, data = self.selected_with_data()
        settings, recipe = draft.settings(data.info), entry.recipe
        check_feasible(settings, data.info, epoch_size=1)
        is_same = draft.basis == recipe.basis and settings == recipe.settings(data.info)
        entry.draft = None if is_same else draft
        self._runs.changed.emit()

    def drop_draft(self) -> None:
        if entry := self._runs.selected:
            entry.drop_edits()
            self._runs.changed.emit()

    def adopt_swept_values(self) -> None:
        """Make the values that a sweep gave the selected run the user's own."""
        if entry := self._runs.selected:
            entry.origin, entry.swept_values = entry.origin.changing(**entry.swept_values), {}
            self.drop_draft()

    def fork(self, parent: Entry, snapshot: Snapshot, settings: Settings) -> None:
        self.selected_to_carry_on()
        changed = differences(snapshot.settings, settings)
        name = f"fork at {epoch_text(snapshot.epoch)}"
        if len(changed) == 1:
            name += f", {listing(settings, changed)}"
        run = fork(name, parent.run, snapshot, settings)
        self._player.train(self._runs.add(Entry(name, run, parent.data, Recipe.of(run))))

    @refusable
    def sweep(self, name: str, values: list[Any], seeds: int = 1) -> None:
        """Compare these values, with the other settings as the controls show them."""
        if not 2 <= (count := len(set(values)) * seeds) <= MOST_IN_A_SWEEP:
            raise CNeuralError(
                f"A sweep makes 2 to {MOST_IN_A_SWEEP} runs: its values, apart by spaces, times "
                f"its seeds. This one would make {count}."
            )
        base, data = self.selected_with_data()
        recipe, info = base.next_recipe, data.info
        plan = plan_sweep(
            name, values, seeds, lambda **c: recipe.changing(**c).settings(info), info
        )

        def start(trials: list[Trial], entries: list[Entry]) -> None:
            sweep = Sweep(name)
            for entry, trial in zip(entries, trials, strict=True):
                entry.origin, entry.sweep, entry.swept_values = recipe, sweep, trial.changes
            for first in range(0, len(entries), seeds):
                title = listing(entries[first].run.settings, [name])
                repeats = Repeats(title, sweep) if seeds > 1 else None
                for entry in entries[first : first + seeds]:
                    entry.name = f"{title}, seed {entry.run.settings.seed}" if repeats else title
                    entry.repeats = repeats
            base.drop_edits()
            self.compare(entries)

        def make(final: Plan) -> None:
            trials = [trial for repeats in final.values() for trial in repeats]
            recipes = [recipe.changing(**trial.changes) for trial in trials]
            with self.notices.refusals():
                self._factory.make(recipes, data, partial(start, trials))

        rate_is_fixed = "learning_rate" in recipe.changes
        self.notices.news.emit(" ".join(conditions(name, plan, rate_is_fixed)))
        if needs_own_rates(name, first_settings(plan)) and not rate_is_fixed:
            self._factory.find_best_rates(plan, data, make)
        else:
            make(plan)

    def compare(self, entries: list[Entry]) -> None:
        """Show just these, under the names given, and train in turn those that can go on."""
        self._factory.cancel()
        self._player.queue = [each for each in self._player.queue if each not in entries]
        self.cancel_queue()
        self.notices.problem.emit("")
        self._runs.show_only(entries)
        for entry in entries:
            if entry not in self._runs.all:
                self._runs.add(entry, select=False, keep_name=True)
        waiting = [entry for entry in entries if entry.can_go_on]
        self._runs.select((waiting or entries)[0])
        if waiting:
            self._player.train_in_turn(waiting)

    def cancel_queue(self) -> None:
        self._player.pause()
        for entry in list(self._player.queue):
            self._player.forget(entry)
            if entry.untouched:
                self.delete(entry)

    def delete(self, entry: Entry) -> None:
        """Discard a run. If it was the last, an untrained one takes its place."""
        self.discard(entry)
        if not self._runs.all and entry.data:
            self.begin(entry.recipe.without_drawings(), entry.data, play=False)

    def discard(self, entry: Entry) -> None:
        """Stop a run and remove it without asking, if it is still there."""
        if entry in self._runs.all:
            self._player.forget(entry)
            self._runs.remove(entry)

    def selected_with_data(self) -> tuple[Entry, Dataset]:
        entry = self._runs.selected
        if not entry or not entry.data:
            source = f": {entry.run.data.source}" if entry else "."
            raise CNeuralError(f"That needs the run's data. Choose File > Open data{source}")
        return entry, entry.data

    def selected_to_carry_on(self) -> tuple[Entry, Dataset]:
        entry, data = self.selected_with_data()
        if maker := entry.run.made_by:
            raise CNeuralError(f"This run was trained by {maker}, so CNeural cannot carry it on.")
        return entry, data

    def _follow(
        self,
        entry: Entry,
        recipe: Recipe,
        play: bool | None = None,
        then: Callable[[], object] = tuple,
    ) -> None:
        """Begin the run that `entry`'s edits were for. They wait on if it cannot be made."""

        def begun() -> None:
            entry.drop_edits()
            then()

        self.begin(recipe, play=play, then=begun)

    def _carry_on(self, goal: Goal) -> None:
        self.notices.problem.emit("")
        self._runs.rewind(None)
        self._player.train(self.selected_with_data()[0], goal)

    def _change_rate(self, entry: Entry, rate: float) -> None:
        if entry.ended:
            entry.next_rate = rate
        else:
            self._player.change(entry, learning_rate=rate)
        if entry.draft:
            entry.draft = entry.draft.changing(learning_rate=rate)
        self._runs.changed.emit()

    def _draft_shorter(self, entry: Entry, epochs: int) -> None:
        entry.draft = entry.next_recipe.changing(epochs=epochs)
        self._runs.changed.emit()
