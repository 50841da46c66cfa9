"""Asking where to save a run, and whether one may be lost."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cneural.runs.file import SUFFIX

from ..state import Entry, State
from ..widgets import dialogs
from ..widgets.dialogs import Answer


def save_as(
    parent: QWidget, state: State, entry: Entry, then: Callable[[], object] | None = None
) -> None:
    if path := dialogs.ask_where_to_save(parent, "Save run", entry.name, {SUFFIX: "CNeural run"}):
        state.library.save_run(entry, path, then)


def may_lose(parent: QWidget, state: State, entry: Entry, retry: Callable[[], object]) -> bool:
    """Whether a run may go now. If the user saves it first, `retry` is called once it is safe."""
    if not entry.precious:
        return True
    why = "was taught by you" if entry.run.taught else f"took {entry.run.latest.seconds:,.0f} s"
    question = f"“{entry.name}” {why}, and is not saved."
    answer = dialogs.ask(parent, question, Answer.Save | Answer.Discard | Answer.Cancel)
    if answer == Answer.Save:
        if entry is state.player.active:
            state.player.pause()
        save_as(parent, state, entry, retry)
    return answer == Answer.Discard
