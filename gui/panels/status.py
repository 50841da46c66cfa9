"""The line at the foot of the window: progress, speed, time left, and other work under way."""

from collections import deque
from time import perf_counter

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar

from cneural.runs.accuracy import score_text
from cneural.runs.describing import early_stop
from cneural.runs.run import Run

from ..state import Entry, State
from ..widgets.basics import Caption, button, row
from .panel import Panel

NEWS_MS = 6000


class StatusPanel(Panel):
    interval = 0.2

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.shows_scores = True  # in a lesson they could give an answer away
        self.bar = QProgressBar(textVisible=False, maximum=500)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(222)
        self.text, self.news = Caption("text"), Caption(align=Qt.AlignmentFlag.AlignRight)
        self.cancel = button("Cancel", "Stop this work; nothing changes.", self._cancel, "quiet")
        self.cancel.hide()
        self._row = row(self.bar, (self.text, 1), self.news, self.cancel, spacing=20)
        self._row.setContentsMargins(12, 0, 4, 0)
        self.setLayout(self._row)
        self.setFixedHeight(22)
        self._pace: deque[tuple[float, int]] = deque(maxlen=8)  # clock readings and images seen
        self._fade = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._fade.timeout.connect(lambda: self._share_room(""))
        self._watch_jobs = QTimer(self, interval=100)
        self._watch_jobs.timeout.connect(self._show_jobs)
        state.notices.news.connect(self._tell)
        state.jobs.changed.connect(self._show_jobs)
        state.player.changed.connect(self._pace.clear)
        state.player.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        if self._watch_jobs.isActive():
            return
        player = self.state.player
        shown = player.active if player.playing and player.active else entry
        run = shown.run
        self.bar.setValue(round(self.bar.maximum() * run.latest.epoch / run.settings.epochs))
        parts = [] if run.is_wrapped else [f"epoch {run.latest.epoch:.2f} of {run.settings.epochs}"]
        if shown is not entry:  # the rest of the window shows the selected run
            parts.insert(0, f"training “{shown.name}”")
        if player.playing:
            parts += self._speed(run)
            if player.queue:
                parts.append(f"{len(player.queue)} more to come")
        elif run.test:
            if not run.is_wrapped:
                seconds = run.latest.seconds
                parts.append(f"took {seconds:.1f} s" if seconds >= 0.1 else "took under 0.1 s")
            if self.shows_scores:
                parts.append(f"test {run.test.measure} {score_text(run.test, run.data.noun)}")
            if self.shows_scores and run.latest.stopped_early:
                parts.append(early_stop(run))
        elif run.diverged or not run.made_by:
            parts.append("diverged" if run.diverged else "paused")
        if run.made_by:
            parts.append(f"trained by {run.made_by}")
        held = run.epochs[-1].validation if run.epochs else None
        if held and self.shows_scores and not run.test:
            part = "validation" if run.data.class_names else "validation loss"
            parts.append(f"{part} {score_text(held, run.data.noun)}")
        self.text.setText("  ·  ".join(parts))

    def _speed(self, run: Run) -> list[str]:
        self._pace.append((perf_counter(), run.latest.seen))
        (then, seen_then), (now, seen) = self._pace[0], self._pace[-1]
        if seen <= seen_then:
            return []
        speed = (seen - seen_then) / (now - then)
        left = (run.settings.epochs * run.latest.epoch_size - seen) / speed
        time = f"{left:.0f} s" if left < 100 else f"{left / 60:,.0f} min"
        return [f"{float(f'{speed:.3g}'):,.0f} {run.data.noun}s a second", f"{time} left"]

    def _tell(self, news: str) -> None:
        self._share_room(news)
        self._fade.start()

    def _share_room(self, news: str) -> None:
        self.news.setText(news)
        for each in (self.text, self.news):
            self._row.setStretchFactor(each, self.fontMetrics().horizontalAdvance(each.text()) + 1)

    def _show_jobs(self) -> None:
        jobs = [job for job in self.state.jobs.running if job.title and not job.cancelled]
        self.cancel.setVisible(any(not job.must_finish for job in jobs))
        if jobs:
            self._watch_jobs.start()
            self.bar.setValue(round(self.bar.maximum() * jobs[-1].share_done))
            self.text.setText(f"{jobs[-1].title}…")
        else:
            self._watch_jobs.stop()
            self.text.setText("")
            self.refresh_soon()

    def _cancel(self) -> None:
        for job in self.state.jobs.running:
            if job.title:
                job.cancel()
        self._show_jobs()
