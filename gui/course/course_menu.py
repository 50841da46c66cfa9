"""Puts the course together, and lists it in the Learn menu."""

from functools import cached_property, partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QBoxLayout, QFileDialog, QMenu, QWidget

from cneural.course.catalogue import book, chapters, course, tour
from cneural.course.lesson import Lesson, View
from cneural.course.reading import SUFFIX, read_lesson
from cneural.course.report import export_progress
from cneural.course.writing import as_lesson
from cneural.files import write_whole

from ..preferences import Preferences
from ..state import State
from ..tabs.bar import Tabs
from ..teaching.columns import Columns
from ..widgets.basics import add_action, menu_text
from ..widgets.dialogs import ask_where_to_save
from .card import LessonCard
from .glossary_dialog import GlossaryDialog
from .guide import Guide
from .home import CourseHome
from .navigator import LessonNavigator
from .progress import CourseProgress


class CourseMenu:
    def __init__(
        self,
        state: State,
        preferences: Preferences,
        tabs: Tabs,
        columns: Columns,
        beside: QBoxLayout,
    ) -> None:
        """The card goes first in the row `beside`."""
        self._state, self._tabs = state, tabs
        self._progress = CourseProgress(preferences)
        self.guide = Guide(state, self._progress)
        self.card = LessonCard(self.guide, self.show_home, self._go_to_exercise)
        beside.insertWidget(0, self.card)
        self.navigator = LessonNavigator(state, self.guide, tabs, columns)

    @property
    def _window(self) -> QWidget:
        return self._tabs.window()

    def take_tour(self) -> None:
        self.guide.open(tour())

    def show_home(self) -> None:
        CourseHome(self._window, self._progress, self.guide.open, self._export_progress).open()

    def open_file(self, path: Path) -> None:
        with self._state.notices.refusals():
            self.guide.open(read_lesson(path))

    def fill(self, menu: QMenu) -> None:
        menu.clear()
        add_action(menu, "The &course…", self.show_home)
        add_action(menu, "A one-minute &tour", self.take_tour)
        menu.addSeparator()
        for own, lessons in zip(self._chapters, chapters().values(), strict=True):
            own.clear()
            for lesson in lessons:
                self._list(own, lesson)
            menu.addMenu(own)
        menu.addSeparator()
        menu.addMenu(self._experiments)
        add_action(menu, "&Glossary", lambda: GlossaryDialog(self._window).show())
        menu.addSeparator()
        add_action(menu, "&Open a lesson file…", self._ask_for_file)
        add_action(menu, "&Save the visible runs as a lesson…", self._save)

    @cached_property
    def _chapters(self) -> list[QMenu]:
        return [QMenu(f"{n}. {title}", self._window) for n, title in enumerate(chapters(), start=1)]

    @cached_property
    def _experiments(self) -> QMenu:
        """Made once: clearing a menu does not delete the menus inside it."""
        menu = QMenu("The &book's experiments", self._window)
        for chapter, lessons in book().items():
            own = menu.addMenu(chapter)
            for lesson in lessons:
                add_action(own, menu_text(lesson.title), partial(self.guide.open, lesson))
        return menu

    def _list(self, menu: QMenu, lesson: Lesson) -> None:
        step = self._progress.step_of(lesson)
        state = "✓" if self._progress.is_done(lesson) else f"step {step + 1}" if step else ""
        add_action(menu, f"{menu_text(lesson.title)}\t{state}", partial(self.guide.open, lesson))

    def _go_to_exercise(self, name: str) -> None:
        from cneural.workshop.exercises import load_exercises

        from ..tabs.workshop.building import BuildPanel  # the workshop is slow to import

        self.guide.leave()
        self._tabs.go_to("Workshop/Build it")
        if (panel := self._tabs.findChild(BuildPanel)) and name in load_exercises():
            panel.pieces.setCurrentRow(list(load_exercises()).index(name))

    def _export_progress(self) -> None:
        kinds = {".csv": "Spreadsheet"}
        if path := ask_where_to_save(self._window, "Export progress", "progress", kinds):
            standings = list(map(self._progress.standing, course()))
            self._state.library.write(path, partial(export_progress, standings, path))

    def _ask_for_file(self) -> None:
        kinds = f"Lessons (*{SUFFIX});;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open a lesson", "", kinds)[0]:
            self.open_file(Path(name))

    def _save(self) -> None:
        runs, place = self._state.runs, self._tabs.place
        shown = sorted((e for e in runs.all if e.visible), key=lambda e: e is runs.selected)
        view = place if place in get_args(View) else "Experiments"
        write = partial(as_lesson, [entry.named_run for entry in shown], view)
        with self._state.notices.refusals():
            write("")  # refuses before the user is asked for a name
            if path := ask_where_to_save(self._window, "Save lesson", "lesson", {SUFFIX: "Lesson"}):
                contents = write(path.stem).encode(errors="replace")
                self._state.library.write(path, partial(write_whole, path, contents))
