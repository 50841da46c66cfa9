"""Asking where to save a run, and whether work may be lost."""

from PySide6.QtWidgets import QWidget

from cneural.runs.file import SUFFIX

from ..state import Entry, State
from ..widgets import dialogs
from ..widgets.dialogs import Answer


def save_as(parent: QWidget, state: State, entry: Entry) -> None:
    if path := dialogs.ask_where_to_save(parent, "Save run", entry.name, {SUFFIX: "CNeural run"}):
        state.library.save_run(entry, path)


def may_delete(parent: QWidget, entries: list[Entry]) -> bool:
    """Ask once, if any of these runs is hard to replace and has not been saved."""
    at_stake = [entry for entry in entries if entry.is_hard_to_replace and not entry.is_saved]
    if not at_stake:
        return True
    first = at_stake[0]
    why = f"took {first.run.latest.seconds:,.0f} s"
    if first.run.taught or first.run.edited:
        why = f"was {'taught' if first.run.taught else 'edited'} by you"
    which = "it" if len(entries) == 1 else f"all {len(entries)} runs"
    return _may_discard(parent, f"“{first.name}” {why}. Discard {which}?")


def may_close(parent: QWidget, lost: list[Entry]) -> bool:
    """Ask once, if any runs could not be kept for the next launch."""
    if not lost:
        return True
    which = f"“{lost[0].name}”" if len(lost) == 1 else f"{len(lost)} runs"
    return _may_discard(
        parent,
        f"{which} could not be kept for the next launch, and will be lost if you close now. "
        "To save a run elsewhere, cancel and choose File > Save run as.",
    )


def confirm_undo_teaching(parent: QWidget, state: State, entry: Entry, epochs: float) -> None:
    """Undo the teaching of a run that has trained on since, if the user agrees."""
    since = "1 epoch" if epochs == 1 else f"{epochs:.3g} epochs"
    question = f"“{entry.name}” has trained for {since} since it was taught. Discard that too?"
    if _may_discard(parent, question):
        state.fine_tuner.take_back(entry)


def _may_discard(parent: QWidget, question: str) -> bool:
    return dialogs.ask(parent, question, Answer.Discard | Answer.Cancel) == Answer.Discard
