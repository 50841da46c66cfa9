"""Saving so that nothing is lost: checkpoints, a second place to try, and no careless replacing."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from time import monotonic

import numpy as np

from ..datasets.protection import refuse_to_overwrite_data
from ..errors import CNeuralError, Failed
from ..files import make_folder, safe_name, unused
from ..folders import user_folder
from .file import SUFFIX
from .run import Run, load_run

CHECKPOINT_SECONDS = 25  # with the time to write one, at most 30 s of training can be lost


class SavedElsewhere(Failed):
    """The run is safe, but not where it was asked for."""

    def __init__(self, cause: CNeuralError, path: Path) -> None:
        super().__init__(f"{cause} The run is saved as {path} instead.")
        self.path = path


def save_or_rescue(run: Run, path: Path, rescue_as: Path | None = None) -> None:
    """If `path` cannot be written, try the data folder, and raise `SavedElsewhere`."""
    refuse_to_overwrite_data(path, run.data)
    try:
        run.save(path)
    except CNeuralError as error:
        try:
            folder = make_folder(user_folder("rescued"))
            rescued = rescue_as or unused(folder / (safe_name(path.stem) + SUFFIX))
            run.save(rescued)
        except CNeuralError as second:
            raise Failed(f"{error} Nor could the run be saved elsewhere: {second}") from None
        raise SavedElsewhere(error, rescued) from None


class Checkpoints:
    """Keeps a run that is training on the disk, on its way to the file `out`.

    What is in `out` already gives way only to a run that finished and learned something, or to
    its own continuation. Until then the run is saved beside it.
    """

    def __init__(self, out: Path, run: Run, tell: Callable[[str], None]) -> None:
        refuse_to_overwrite_data(out, run.data)
        self._out, self._tell = out, tell
        self._was_there = out.exists() and out.stat().st_size > 0
        self._beside = unused(out.with_stem(f"{out.stem}-unfinished"))
        self._meanwhile = self._beside if self._was_there and not _holds(out, run) else out
        self._written: set[Path] = set()
        self._rescued: Path | None = None
        self._last_said = ""
        self._due = monotonic() + CHECKPOINT_SECONDS
        self._writer = ThreadPoolExecutor(1, "checkpoint")
        self._writing: Future[None] | None = None

    def __call__(self, run: Run) -> None:
        """Runs never change, so one can be written while training goes on."""
        is_idle = not self._writing or self._writing.done()
        if is_idle and monotonic() >= self._due and not (run.diverged or run.latest.finished):
            self._due = monotonic() + CHECKPOINT_SECONDS
            self._writing = self._writer.submit(self._checkpoint, run)

    def finish(self, run: Run) -> None:
        """The last save, however the run ended."""
        self._writer.shutdown()
        path = self._meanwhile
        if self._was_there and (run.diverged or run.guessing):
            path = self._beside
        elif run.latest.finished:
            path = self._out
        save_or_rescue(run, path, self._rescued)
        for superseded in self._written - {path, self._out}:
            with suppress(OSError):
                superseded.unlink()
        if path != self._out:
            self._tell(f"saved {path} at epoch {run.latest.epoch:.2f}, not over {self._out}")
        elif not run.latest.finished:
            self._tell(f"saved {path} at epoch {run.latest.epoch:.2f}")

    def _checkpoint(self, run: Run) -> None:
        news = ""
        try:
            save_or_rescue(run, self._meanwhile, self._rescued)
            self._written.add(self._meanwhile)
            if self._meanwhile != self._out:
                news = f"checkpoints go to {self._meanwhile}; {self._out} stays until the run ends"
        except SavedElsewhere as error:
            self._rescued, news = error.path, str(error)
            self._written.add(error.path)
        except CNeuralError as error:
            news = str(error)
        if news and news != self._last_said:
            self._last_said = news
            self._tell(news)


def _holds(path: Path, run: Run) -> bool:
    """Whether the file has this very run, at this very point."""
    with suppress(CNeuralError):
        saved = load_run(path)
        pairs = zip(saved.network.weights, run.network.weights, strict=False)
        return saved.latest.seen == run.latest.seen and all(np.array_equal(*two) for two in pairs)
    return False
