"""Where the learner is in a lesson, and what its runs have shown so far. It has no widgets."""

from functools import cache

from PySide6.QtCore import QObject, Signal

from cneural.course.findings import Findings, find
from cneural.course.lesson import Lesson, Step
from cneural.datasets import Dataset, Progress, load_data
from cneural.training.splits import prepared

from ..jobs import Job
from ..state import State
from .lesson_runs import LessonRuns, OwnWork
from .progress import CourseProgress


class Guide(QObject):
    entered = Signal()  # a step, whose scene is to be set
    changed = Signal()
    left = Signal()

    def __init__(self, state: State, progress: CourseProgress) -> None:
        super().__init__()
        self._state, self._progress = state, progress
        self.lesson: Lesson | None = None
        self.number = 0  # of the step, from 0
        self.findings: Findings | None = None
        self.is_task_done = False
        self.has_strayed = False  # from the scene that the step has set
        self.guesses: dict[int, int] = {}  # by step, each among its choices from 1
        self._lesson_runs: LessonRuns | None = None
        self._own_work: OwnWork | None = None
        self._loading: Job | None = None
        self._finding: Job | None = None
        self._known = -1  # how many of the step's numbers were there to find, last time
        for signal in (state.runs.changed, state.runs.progressed):
            signal.connect(self._look)
        state.player.changed.connect(self.changed)

    @property
    def step(self) -> Step:
        assert self.lesson
        return self.lesson.steps[self.number]

    @property
    def is_spoiled(self) -> bool:
        """Whether the step will not come right by waiting."""
        step, player = self.step, self._state.player
        if not self._lesson_runs or len(entries := self._lesson_runs.on_stage(step)) < len(
            step.runs or ()
        ):
            return self._lesson_runs is not None
        has_stalled = step.train is not False and not player.playing and player.is_answered
        is_waiting = not all(each.is_ready(entries[each.run].run) for each in step.references)
        return has_stalled and is_waiting

    def open(self, lesson: Lesson) -> None:
        """At the step where it was left. Its runs are tried first, so that none can fail later."""

        def load(progress: Progress) -> dict[str, Dataset]:
            @cache
            def one(source: str) -> Dataset:
                return at_hand.get(source) or load_data(source, progress, download=False)

            data = lesson.load_data(one)
            for key, plan in lesson.plans.items():
                prepared(data[key], plan.begin(data[key]).preparation, progress)
            return data

        def begin(data: dict[str, Dataset]) -> None:
            self._end_lesson(puts_back=not data)
            if data:
                self._own_work = self._own_work or OwnWork(self._state)
                self._lesson_runs = LessonRuns(self._state, lesson, data)
            self.lesson, self.guesses = lesson, {}
            self.go_to(self._progress.step_of(lesson))

        at_hand = {entry.data.source: entry.data for entry in self._state.runs.all if entry.data}
        if self._loading:
            self._loading.cancel()
        report = self._state.notices.report
        self._loading = self._state.jobs.start(load, begin, report, "Opening the lesson")

    def go_to(self, number: int) -> None:
        assert self.lesson
        self.number, self.findings, self.is_task_done, self._known = number, None, False, -1
        self._progress.reach(self.lesson, number)
        self._state.notices.problem.emit("")
        lesson, self.lesson = self.lesson, None  # nothing is looked at in a half-set scene
        if self._lesson_runs:
            self._lesson_runs.stage(lesson.steps[number])
        self.lesson = lesson
        self.entered.emit()
        self._look()
        self.changed.emit()

    def guess(self, choice: int) -> None:
        self.guesses[self.number] = choice
        self.go_to(self.number + 1)

    def finish_task(self) -> None:
        self.is_task_done = True
        self.changed.emit()

    def note_straying(self, has_strayed: bool) -> None:
        if has_strayed != self.has_strayed:
            self.has_strayed = has_strayed
            self.changed.emit()

    def leave(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._end_lesson(puts_back=True)
        self.left.emit()

    def _end_lesson(self, puts_back: bool) -> None:
        lesson_runs, self.lesson, self._lesson_runs = self._lesson_runs, None, None
        if self._finding:
            self._finding.cancel()
        if lesson_runs:
            lesson_runs.dismiss()
        if puts_back and self._own_work:
            self._own_work.put_back()
            self._own_work = None

    def _look(self) -> None:
        """Whenever more of the step's numbers have come within reach."""
        if not self.lesson:
            return
        step = self.step
        entries = self._lesson_runs.on_stage(step) if self._lesson_runs else {}
        if len(entries) < len(step.runs or ()):
            self.changed.emit()
            return
        runs = {key: entry.run for key, entry in entries.items()}
        known = sum(each.is_ready(runs[each.run]) for each in step.references)
        if known == self._known:
            return
        self._known = known
        if self._finding:
            self._finding.cancel()
        self._finding = self._state.jobs.start(
            lambda _: find(step, runs, {key: each.splits for key, each in entries.items()}),
            self._take,
            self._state.notices.report,
        )

    def _take(self, findings: Findings) -> None:
        self.findings = findings
        self.changed.emit()
