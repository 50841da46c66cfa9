"""Setting the selected run's weights by hand, and taking that back."""

from dataclasses import dataclass, field, replace

from cneural.runs.parameters import Parameter, value_of
from cneural.runs.run import Run
from cneural.runs.snapshot import Snapshot
from cneural.training.editing import edited

from .controller import RunController
from .entry import Entry
from .notices import Notices
from .player import Player
from .runs import Runs, unnumbered

ENDING = ", edited"  # of a copy's name


@dataclass
class Edits:
    """Those that one copy of a run has gathered."""

    parent_id: int
    was_at: int  # the images seen by the parent's snapshot
    rate: float  # the copy's, when it was made
    earlier: list[tuple[Parameter, float]] = field(default_factory=list)  # what each one replaced


class Editor:
    """The first edit makes a copy of the run. Later ones go into that copy, until it trains."""

    def __init__(
        self, runs: Runs, player: Player, controller: RunController, notices: Notices
    ) -> None:
        self._runs, self._player, self._controller = runs, player, controller
        self._notices = notices
        self._edits: dict[int, Edits] = {}  # by the id of the copy

    @property
    def can_undo(self) -> bool:
        return bool((edits := self._open_edits()) and edits.earlier)

    def set(self, parameter: Parameter, value: float, continues: bool = False) -> None:
        """If it `continues` the last edit, as in a drag, then one undo takes back both."""
        with self._notices.refusals():
            entry, snapshot = self._runs.selected, self._runs.snapshot
            assert entry
            if (before := value_of(snapshot.network, parameter)) == value:
                return
            run = edited(entry.run, _at_present_rate(snapshot, entry), {parameter: value})
            if not (edits := self._open_edits()):
                copy = self._copy_of(entry, run)
                rate, earlier = run.settings.learning_rate, [(parameter, before)]
                self._edits[copy.id] = Edits(entry.id, snapshot.seen, rate, earlier)
                self._player.pause()
                self._runs.add(copy)
                self._notices.news.emit("Your edits go into a copy of the run.")
                return
            if not (continues and edits.earlier and edits.earlier[-1][0] == parameter):
                edits.earlier.append((parameter, before))
            self._revise(entry, run)

    def undo(self) -> None:
        """With its last edit goes the copy too, unless the user has made something else of it."""
        entry, edits = self._runs.selected, self._open_edits()
        if not (entry and edits and edits.earlier):
            return
        parameter, value = edits.earlier.pop()
        parent = self._runs.with_id(edits.parent_id)
        is_own = entry.path or entry.draft or entry.run.settings.learning_rate != edits.rate
        if edits.earlier or is_own or not parent or parent.data is not entry.data:
            with self._notices.refusals():
                self._revise(entry, edited(entry.run, entry.run.latest, {parameter: value}))
            return
        self._runs.select(parent)
        self._runs.rewind(next((s for s in self._runs.snapshots() if s.seen == edits.was_at), None))
        self._controller.discard(entry)

    def _open_edits(self) -> Edits | None:
        """Those of the selected run, if it is a copy that training has not touched."""
        entry = self._runs.selected
        if not entry or entry is self._player.active or len(entry.run.curve):
            return None
        return self._edits.get(entry.id)

    def _copy_of(self, parent: Entry, run: Run) -> Entry:
        name = unnumbered(parent.name).removesuffix(ENDING) + ENDING
        copy = Entry(name, run, parent.data, parent.recipe.changing(**parent.swept_values))
        if parent.data:
            copy.splits = parent.splits  # they are the same, and slow to work out
        return copy

    def _revise(self, entry: Entry, run: Run) -> None:
        entry.run, entry.saved_at = run, None
        entry.revision += 1
        self._runs.changed.emit()


def _at_present_rate(snapshot: Snapshot, entry: Entry) -> Snapshot:
    """The copy goes on at the rate that the controls show."""
    rate = entry.next_rate or entry.run.settings.learning_rate
    return replace(snapshot, settings=replace(snapshot.settings, learning_rate=rate))
