"""What the window knows and can do, with no widgets."""

from ..jobs import Jobs
from .autosave import Autosave
from .entry import Entry
from .focus import Focus
from .lab import Lab
from .library import Library
from .memory import Memory
from .notices import Notices
from .player import Player
from .recipe import Recipe
from .runs import Runs
from .teacher import Teacher

__all__ = ["Entry", "Recipe", "State"]


class State:
    def __init__(self) -> None:
        self.notices = Notices()
        self.jobs = Jobs()
        self.runs = Runs()
        self.focus = Focus(self.runs)
        self.player = Player(self.runs, self.notices)
        self.memory = Memory(self.runs, self.player, self.jobs, self.notices)
        self.autosave = Autosave(self.runs, self.player, self.notices)
        self.lab = Lab(self.runs, self.player, self.jobs, self.notices)
        self.teacher = Teacher(self.runs, self.lab, self.jobs, self.notices)
        self.library = Library(self.runs, self.lab, self.jobs, self.notices)

    def finish(self) -> bool:
        """Stop all threads, and say whether they ended promptly."""
        self.player.worker.finish()
        self.autosave.finish()
        return self.jobs.finish(600) & self.player.worker.wait(600)
