"""Where the learner is in a lesson, and what its runs have shown so far. It has no widgets."""

from functools import cache

from PySide6.QtCore import QObject, Signal

from cneural.course.findings import Attempt, Findings, attempt, find
from cneural.course.landmarks import landmarks
from cneural.course.lesson import Lesson, Step
from cneural.course.measures import Drawing
from cneural.datasets import Dataset, Progress, load_data
from cneural.datasets.points import PAINTED
from cneural.runs.run import Run
from cneural.training.splits import prepared

from ..jobs import Job
from ..state import State
from .lesson_runs import LessonRuns, OwnWork
from .progress import CourseProgress


class Guide(QObject):
    began = Signal()  # a step, afresh
    entered = Signal()  # a step, whose scene is to be set
    changed = Signal()
    left = Signal()

    def __init__(self, state: State, progress: CourseProgress) -> None:
        super().__init__()
        self._state, self._progress = state, progress
        self.lesson: Lesson | None = None
        self.number = 0  # of the step, from 0
        self.findings: Findings | None = None
        self.attempt: Attempt | None = (
            None  # at the step's goal: the latest, or the one that met it
        )
        self.is_task_done = self.is_answered = self.is_recapping = False
        self.has_strayed = False  # from the scene that the step has set
        self.guesses: dict[int, int] = {}  # by step, each among its choices from 1
        self._lesson_runs: LessonRuns | None = None
        self._own_work: OwnWork | None = None
        self._loading: Job | None = None
        self._finding: Job | None = None
        self._judging: Job | None = None
        self._judged: object = None  # what the latest attempt was made with
        self._drawn_as: int | None = None  # the class that the learner says their drawing is
        self._known = -1  # how many of the step's numbers were there to find, last time
        for signal in (state.runs.changed, state.runs.progressed):
            signal.connect(self._look)
        for signal in (state.runs.changed, state.runs.progressed, state.focus.changed):
            signal.connect(self._judge)
        state.player.changed.connect(self.changed)

    @property
    def step(self) -> Step:
        assert self.lesson
        return self.lesson.steps[self.number]

    @property
    def is_solved(self) -> bool:
        """Whether the learner has done all that the step asks, but for making a prediction."""
        step = self.step
        is_open = step.question and not (step.is_prediction or self.is_answered)
        return not is_open and (self.is_task_done or not step.task)

    @property
    def is_waiting(self) -> bool:
        """Whether the step's runs have further to train before it has all its numbers."""
        return self._lacks_training() and not self.is_spoiled

    @property
    def is_spoiled(self) -> bool:
        """Whether the step will not come right by waiting."""
        if not (self.lesson and self._lesson_runs) or self.attempt:
            return False
        player = self._state.player
        has_lost_a_run = len(self._lesson_runs.on_stage(self.step)) < len(self.step.runs or ())
        has_stalled = self._lacks_training() and not player.playing and player.is_answered
        return has_lost_a_run or has_stalled

    @property
    def has_tried(self) -> bool:
        """Whether the learner has a run selected that is not the one that the step set up."""
        if not self._lesson_runs:
            return False
        return self._state.runs.selected not in self._lesson_runs.made_for(self.step).values()

    def open(self, lesson: Lesson) -> None:
        """At the step where it was left. Its runs are tried first, so that none can fail later."""

        def load(progress: Progress) -> tuple[dict[str, Dataset], list[Run]]:
            @cache
            def one(source: str) -> Dataset:
                return at_hand.get(source) or load_data(source, progress, download=False)

            data = lesson.load_data(one)
            for key, plan in lesson.plans.items():
                prepared(data[key], plan.begin(data[key]).preparation, progress)
            return data, landmarks(lesson, data, progress)

        def begin(loaded: tuple[dict[str, Dataset], list[Run]]) -> None:
            data, marks = loaded
            self._end_lesson(puts_back=not data)
            self._state.runs.landmarks = marks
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
        self._stop_looking()
        self.number, self.findings, self.attempt = number, None, None
        self.is_task_done = self.is_answered = self.is_recapping = False
        self._progress.reach(self.lesson, number)
        self._state.notices.problem.emit("")
        self._stage()
        self.began.emit()
        self.entered.emit()
        self._look()
        self.changed.emit()

    def guess(self, choice: int) -> None:
        self.guesses[self.number] = choice
        self.go_to(self.number + 1)

    def note_answer(self, is_right: bool) -> None:
        """A right one lets any run train that was waiting for it."""
        assert self.lesson
        self._progress.note(self.lesson, self.number, is_right)
        self.is_answered = is_right
        if self.lesson.untrained(self.number, False) != self.lesson.untrained(
            self.number, is_right
        ):
            self._stage()
        self.changed.emit()

    def note_drawn_as(self, label: int) -> None:
        """A negative label means that the learner has not said."""
        self._drawn_as = label if label >= 0 else None
        self._judge()

    def recap(self) -> None:
        self.is_recapping = True
        self.entered.emit()
        self.changed.emit()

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
        self._stop_looking()
        if lesson_runs:
            lesson_runs.dismiss()
        if puts_back and self._own_work:
            self._own_work.put_back()
            self._own_work = None

    def _lacks_training(self) -> bool:
        if not (self.lesson and self._lesson_runs):
            return False
        entries = self._lesson_runs.made_for(self.step)
        untrained = self.lesson.untrained(self.number, self.is_answered)
        awaited = (each for each in self.step.references if each.run not in untrained)
        return not all(each.is_ready(entries[each.run].run) for each in awaited)

    def _stage(self) -> None:
        assert self.lesson
        lesson, self.lesson = self.lesson, None  # nothing is looked at in a half-set scene
        if self._lesson_runs:
            untrained = lesson.untrained(self.number, self.is_answered)
            self._lesson_runs.stage(lesson.steps[self.number], untrained)
        self.lesson = lesson

    def _stop_looking(self) -> None:
        for job in filter(None, (self._finding, self._judging)):
            job.cancel()
        self._known, self._judging, self._judged = -1, None, None

    def _look(self) -> None:
        """Whenever more of the step's numbers have come within reach."""
        if not self.lesson:
            return
        step = self.step
        entries = self._lesson_runs.made_for(step) if self._lesson_runs else {}
        if self.is_spoiled:
            self.changed.emit()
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
        self._judge()
        self.changed.emit()

    def _judge(self) -> None:
        """Measure the selected run against the step's goal, one job at a time."""
        runs, findings = self._state.runs, self.findings
        entry, image = runs.selected, self._state.focus.drawing
        if not (self.lesson and self._lesson_runs and findings and entry and self.step.goal):
            return
        start = list(self._lesson_runs.made_for(self.step).values())[-1]
        is_setting_up = (
            entry is start
            and self.step.train is not False
            and not (entry.ended or entry.run.diverged or entry.run.changes)
        )
        may_paint = any(each.name == "painted" for each in self.step.own_references)
        source = entry.run.data.source
        has_its_data = source == start.run.data.source or (may_paint and source == PAINTED)
        subject = entry.run, runs.rewound, image is not None and image.tobytes(), self._drawn_as
        if self._judging or subject == self._judged:
            return
        if is_setting_up or not (entry.data and has_its_data and findings.is_complete):
            return
        run = entry.run.until(runs.rewound) if runs.rewound else entry.run
        drawing = None if image is None else Drawing(image, self._drawn_as)
        self._judged = subject
        self._judging = self._state.jobs.start(
            lambda _: attempt(findings, run, entry.splits, drawing),
            self._take_attempt,
            self._state.notices.report,
        )

    def _take_attempt(self, latest: Attempt) -> None:
        assert self.lesson
        self._judging = None
        if latest.is_met and not self.is_task_done:
            self.is_task_done = True
            self._progress.note(self.lesson, self.number, is_right=True)
        if latest.is_met or not self.is_task_done:  # a goal that was once met stays so
            self.attempt = latest
        self.changed.emit()
        self._judge()  # the run may have moved on meanwhile
