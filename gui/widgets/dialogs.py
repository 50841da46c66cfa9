"""Questions for the user."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from cneural.storage import SUFFIX

from ..state import Entry, State

Answer = QMessageBox.StandardButton


def ask(parent: QWidget, text: str, answers: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.Warning, "CNeural", "", answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def tell(parent: QWidget, text: str) -> None:
    ask(parent, text, Answer.Ok)


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives a description for each suffix; the path returned has one of the suffixes."""
    suffixes = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    safe_name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name).strip(" .")[:80] or "run"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, safe_name, ";;".join(suffixes))
    if not chosen or (path := Path(chosen)).suffix.lower() in kinds:
        return Path(chosen) if chosen else None
    path = Path(chosen + suffixes.get(kind, next(iter(kinds))))
    question = f"{path.name} already exists. Replace it?"
    if path.exists() and ask(parent, question, Answer.Yes | Answer.No) != Answer.Yes:
        return None
    return path


def save_as(
    parent: QWidget, state: State, entry: Entry, then: Callable[[], object] | None = None
) -> None:
    if path := ask_where_to_save(parent, "Save run", entry.name, {SUFFIX: "CNeural run"}):
        state.library.save_run(entry, path, then)


def may_lose(parent: QWidget, state: State, entry: Entry, retry: Callable[[], object]) -> bool:
    """Whether a run may go now. If the user saves it first, `retry` is called once it is safe."""
    if not entry.precious:
        return True
    why = "was taught by you" if entry.run.taught else "took over a minute"
    question = f"“{entry.name}” {why}, and is not saved."
    answer = ask(parent, question, Answer.Save | Answer.Discard | Answer.Cancel)
    if answer == Answer.Save:
        if entry is state.player.active:
            state.player.pause()
        save_as(parent, state, entry, retry)
    return answer == Answer.Discard
