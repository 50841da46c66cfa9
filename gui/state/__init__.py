"""What the window knows and can do, with no widgets."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..jobs import Jobs
from .autosave import Autosave
from .brush import Brush
from .controller import RunController
from .datasets import Datasets
from .editor import Editor
from .entry import Entry
from .fine_tuner import FineTuner
from .focus import Focus
from .heap import share_one_heap
from .library import Library
from .memory import Memory
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .restorer import Restorer
from .runs import Runs

if TYPE_CHECKING:
    from .live_run import LiveRun
    from .mysteries import Mysteries
    from .workshop import Workshop

__all__ = ["Entry", "Recipe", "State"]


class State:
    def __init__(self) -> None:
        share_one_heap()  # before any thread has begun
        self.notices = Notices()
        self.jobs = Jobs()
        self.runs = Runs()
        self.focus = Focus(self.runs)
        self.player = Player(self.runs, self.notices)
        self.brush = Brush(self.runs, self.player, self.notices)
        self.memory = Memory(self.runs, self.player, self.jobs, self.notices)
        self.autosave = Autosave(self.runs, self.player, self.notices)
        self.restorer = Restorer(self.runs, self.player, self.autosave, self.jobs, self.notices)
        self.controller = RunController(self.runs, self.player, self.jobs, self.notices)
        self.fine_tuner = FineTuner(self.runs, self.controller, self.jobs, self.notices)
        self.editor = Editor(self.runs, self.player, self.controller, self.notices)
        self.datasets = Datasets(self.runs, self.controller, self.jobs, self.notices)
        self.library = Library(self.runs, self.datasets, self.jobs, self.notices)
        self._live_runs: list[LiveRun] = []

    # The workshop is imported when its tab is first opened, for a quick launch.
    @cached_property
    def workshop(self) -> "Workshop":
        from .workshop import Workshop

        return Workshop(self.runs, self.controller, self.jobs, self.notices, self._live_run())

    @cached_property
    def mysteries(self) -> "Mysteries":
        from .mysteries import Mysteries

        return Mysteries(self.runs, self._live_run())

    def _live_run(self) -> "LiveRun":
        from .live_run import LiveRun

        self._live_runs.append(LiveRun(self.runs, self.datasets, self.jobs, self.notices))
        return self._live_runs[-1]

    @property
    def selected_live_run(self) -> "LiveRun | None":
        """If other code is training the selected run just now."""
        running = (each for each in self._live_runs if each.is_running and each.entry)
        return next((each for each in running if each.entry is self.runs.selected), None)

    def toggle(self) -> None:
        """The big button. Other code's training cannot be paused, only stopped."""
        if live := self.selected_live_run:
            live.stop()
        else:
            self.controller.toggle()

    def finish(self) -> bool:
        """Stop all threads and child processes, and say whether they ended promptly."""
        if "workshop" in vars(self):
            self.workshop.close()  # or a save could start another process
        self.player.worker.finish()
        self.autosave.finish()
        return self.jobs.finish(600) & self.player.worker.wait(600)
