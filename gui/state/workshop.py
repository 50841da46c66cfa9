"""The learner's workshop file: checked on each save, and trained with on request."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from cneural.datasets import Dataset, Progress
from cneural.workshop.checking import Outcome, check_pieces
from cneural.workshop.networks import NETWORKS
from cneural.workshop.source import Mistake, Source, read_source
from cneural.workshop.starter import workshop_file, write_starter
from cneural.workshop.training import Report, train_with, what_will_train

from ..jobs import Job, Jobs
from .controller import RunController
from .entry import Entry
from .live_run import LiveRun
from .notices import Notices
from .recipe import Recipe
from .runs import Runs

LOOK_EVERY = 100  # milliseconds; editors save in too many ways for a file watcher to follow


class Workshop(QObject):
    """No folder is remembered between launches: code runs only once the user has chosen it."""

    changed = Signal()

    def __init__(
        self, runs: Runs, controller: RunController, jobs: Jobs, notices: Notices, live: LiveRun
    ) -> None:
        super().__init__()
        self._runs, self._controller, self._jobs, self._notices = runs, controller, jobs, notices
        self.live = live
        self.path: Path | None = None
        self.outcomes: dict[str, Outcome] = {}
        self._outcomes_in_training = self.outcomes  # a save may follow the click on Train
        self.problem = ""  # with the file as a whole
        self._source: Source | None = None  # as last checked
        self._stamp: object = None
        self._check: Job | None = None
        self._ours = WeakValueDictionary[str, Entry]()  # by network
        self._timer = QTimer(self, interval=LOOK_EVERY)
        self._timer.timeout.connect(self._look)
        live.beginning.connect(self._train_ours)

    @property
    def is_checking(self) -> bool:
        return self._check is not None

    def open(self, folder: Path) -> None:
        with self._notices.refusals():
            if write_starter(path := workshop_file(folder)):
                self._notices.news.emit(f"Wrote {path.name}")
            self.path, self.outcomes, self._stamp = path, {}, None
            self._timer.start()
            self._look()

    def close(self) -> None:
        """Stop running the file."""
        self._timer.stop()
        self.live.stop()
        if self._check:
            self._check.cancel()
        self.path, self.outcomes, self.problem, self._check, self._source = None, {}, "", None, None
        self.changed.emit()

    def train(self, network: str) -> None:
        if self._source:
            self._outcomes_in_training = self.outcomes
            work = partial(train_with, self._source, NETWORKS[network])
            self.live.start(f"your code ({network})", work)

    def _look(self) -> None:
        if not (path := self.path):
            return
        stamp: object = "missing"
        with suppress(OSError):
            stamp = (status := path.stat()).st_mtime_ns, status.st_size
        if stamp == self._stamp:
            return

        def check(progress: Progress) -> tuple[Source, dict[str, Outcome]]:
            source = read_source(path)
            return source, check_pieces(source, lambda: progress(0))

        if self._check:
            self._check.cancel()
        self._stamp, self._check = stamp, self._jobs.start(check, self._checked, self._failed)
        self.changed.emit()

    def _checked(self, result: tuple[Source, dict[str, Outcome]]) -> None:
        (self._source, self.outcomes), self.problem, self._check = result, "", None
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._source, self.outcomes, self._check = None, {}, None
        if not isinstance(error, Mistake):
            self._notices.report(error)
        self.problem = str(error) if isinstance(error, Mistake) else "It could not be checked."
        self.changed.emit()

    def _train_ours(self, report: Report, mnist: Dataset) -> None:
        settings = report.run.settings
        network = next(name for name, each in NETWORKS.items() if each == settings)
        whose = what_will_train(settings, self._outcomes_in_training)
        self._notices.news.emit(f"{whose} A right curve covers ours.")
        ours = self._ours.get(network)
        if ours and ours in self._runs.all and ours.ended and not ours.run.changes:
            self._runs.show(ours, True)  # it would come out the same again
            return

        def name_it() -> None:
            if entry := self._runs.selected:
                self._ours[network] = entry
                self._runs.rename(entry, f"ours ({network})")

        self._controller.begin(Recipe.of(report.run), mnist, play=True, then=name_it)
