"""What the window knows and can do, with no widgets."""

from ..jobs import Jobs
from .entry import Entry
from .focus import Focus
from .lab import Lab
from .library import Library
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .runs import Runs

__all__ = ["Entry", "Recipe", "State"]


class State:
    def __init__(self) -> None:
        self.notices = Notices()
        self.jobs = Jobs()
        self.runs = Runs()
        self.focus = Focus(self.runs)
        self.player = Player(self.runs, self.notices)
        self.lab = Lab(self.runs, self.player, self.jobs, self.notices)
        self.library = Library(self.runs, self.lab, self.jobs, self.notices)

    def finish(self) -> bool:
        """Stop all threads, and say whether they ended promptly."""
        self.player.worker.finish()
        return self.jobs.finish(600) & self.player.worker.wait(600)
