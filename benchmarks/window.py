"""How the real window behaves under load. Needs a display: xvfb-run -s "-screen 0 1920x1080x24"."""

import argparse
import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import get_args

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QSignalSpy, QTest
from PySide6.QtWidgets import QApplication

import cneural
from cneural.course.lesson import View
from cneural.files import make_folder
from cneural.folders import user_folder
from gui.diagram.diagram import Diagram
from gui.pad.plane_view import PlaneView
from gui.panels.timeline import TimelinePanel
from gui.state import Recipe
from gui.state.focus import Focus
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.widgets.figure import Figure
from gui.widgets.plot import Plot
from gui.window import Window
from gui.worker import Goal

from .driving import application, draw, opened, settle, until, wait

REPEATS = 3
PLACES = get_args(View)
CIRCLE = [(0.5 + 0.3 * math.cos(t / 16), 0.5 + 0.4 * math.sin(t / 16)) for t in range(100)]
SEVEN = [(0.2, 0.2), (0.8, 0.2), (0.4, 0.9)]
NETWORKS = {
    "standard": {},
    "conv": {"preset": "conv"},
    "the largest": {"hidden": (4096, 4096, 1024)},
}
SMOOTHNESS = "{:.0f} snapshots and {:.0f} frames a second, 99th-percentile gap {:.1f} ms"
LAUNCH = """
import os, sys, time
from PySide6.QtCore import QTimer
import gui.launch, gui.app
real = gui.launch.open_window
def watched(options):
    window = real(options)
    QTimer.singleShot(0, lambda: (window.repaint(), print(time.time())))
    def progressed():
        if len(window.state.runs.selected.run.curve) > 1:
            window.repaint(); print(time.time(), flush=True); os._exit(0)
    window.state.runs.progressed.connect(progressed)
    return window
gui.launch.open_window = watched
gui.app.main([])
"""


class Frames(QObject):
    """Counts the times that the tab's first figure is painted."""

    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def watch(
    window: Window, seconds: float, figure: Figure | None = None
) -> tuple[float, float, float]:
    """New snapshots and frames a second, and the gaps between the ticks of a 4 ms timer."""
    figure = figure or next(f for f in window.tabs.findChildren(Figure) if f.isVisible())
    surface = figure.view.viewport() if isinstance(figure, Plot) else figure
    frames, ticks, timer = Frames(), [], QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
    surface.installEventFilter(frames)
    reports = QSignalSpy(window.state.runs.progressed)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start()
    wait(seconds)
    timer.stop()
    surface.removeEventFilter(frames)
    gap = 1000 * np.percentile(np.diff(ticks), 99)
    return reports.count() / seconds, frames.count / seconds, gap


def time_for(run: cneural.Run, epochs: tuple[float, float]) -> float:
    return float(np.ptp(np.interp(epochs, run.curve["epoch"], run.curve["seconds"])))


def milliseconds(action: Callable[[], object]) -> float:
    """Until the action is done and drawn."""
    began = perf_counter()
    action()
    for _ in range(3):
        QApplication.processEvents()
    return 1000 * (perf_counter() - began)


def typical(times: list[float]) -> str:
    return "{:.1f} ms (95%: {:.1f})".format(*np.percentile(times, (50, 95)))


def pen_times(window: Window, shown: Callable[[], bool] = lambda: True) -> list[float]:
    """From each move of the pen until its result is painted."""
    times, marks = [], [perf_counter()]

    def moved() -> None:
        milliseconds(lambda: until(shown, 0.001))
        times.append(1000 * (perf_counter() - marks[-1]))
        wait(0.008)
        marks.append(perf_counter())

    draw(window, CIRCLE, moved)
    return times


def tabs() -> None:
    """Watched and windowless runs take turns."""
    mnist = cneural.load_data()
    for preset, tab in product(("standard", "conv"), PLACES):
        figures, skipped = [], 2 if preset == "standard" else 0.4  # epochs that make pen styles
        for _ in range(REPEATS):
            alone = cneural.train(mnist, preset, epochs=10 if preset == "standard" else 2)
            with opened(preset=preset) as window:
                window.tabs.go_to(tab)
                draw(window, SEVEN)
                until(lambda at=skipped: window.state.runs.snapshot.epoch >= at)
                smoothness = watch(window, 5)
                watched = window.state.runs.selected.run
                span = (skipped, min(watched.latest.epoch, alone.latest.epoch))
                figures.append((*smoothness, time_for(alone, span) / time_for(watched, span)))
        *smoothness, speed = np.median(figures, axis=0)
        print(f"{preset}, {tab}: {SMOOTHNESS.format(*smoothness)}, {speed:.0%} of windowless speed")


def whole_runs() -> None:
    """The first screen from start to end, which five seconds of it can flatter."""
    mnist = cneural.load_data()
    for preset, has_drawing in product(("standard", "conv"), (False, True)):
        figures = []
        for _ in range(REPEATS):
            alone = cneural.train(mnist, preset).latest.seconds
            with opened(preset=preset) as window:
                if has_drawing:
                    draw(window, SEVEN)
                until(lambda: window.state.runs.selected.ended, 0.5)
                watched = window.state.runs.snapshot.seconds
                figures.append((watched, alone / watched))
        print(
            f"all of {preset}, the pad {'drawn on' if has_drawing else 'empty'}:",
            "{:.1f} s, {:.0%} of windowless speed".format(*np.median(figures, axis=0)),
        )


def overlay() -> None:
    with opened(
        hidden=(16,), epochs=12, train_images=20_000, warp=0, thickness=0, pen_styles=0
    ) as window:
        window.state.controller.sweep("learning_rate", list(np.geomspace(0.001, 0.2, 20)))
        settle(window)
        window.state.controller.begin(Recipe())
        wait(1)
        print(f"20 runs overlaid while one trains: {SMOOTHNESS.format(*watch(window, 6))}")


def painting() -> None:
    """A point is painted twenty times a second, while the network learns them."""
    for shape in ("circle", "spiral", "wave"):
        with opened(preset=shape) as window:
            plane, places = window.findChild(PlaneView), cycle(CIRCLE)
            assert plane
            brush = QTimer(interval=50)
            brush.timeout.connect(
                lambda p=plane, at=places: p.touched.emit(6 * np.array(next(at)) - 3, False)
            )
            brush.start()
            print(f"painting on {shape}: {SMOOTHNESS.format(*watch(window, 4, plane))}")
            brush.stop()


def answers() -> None:
    for preset in ("standard", "classic", "conv"):
        with opened(preset=preset) as window:
            state = window.state
            wait(1)
            pen = f"pen to prediction {typical(pen_times(window))}"
            controller, worst = state.controller, 0.0
            steps = (
                lambda controller=controller: controller.train(Goal.BATCH),
                lambda controller=controller: controller.train(Goal.EPOCH),
            )
            for command in (
                controller.toggle,
                *steps,
                controller.toggle,
                controller.toggle,
                controller.restart,
            ):
                wait(0.1)
                began, worker, heard = perf_counter(), state.player.worker, []
                worker.reported.connect(heard.append)
                command()
                until(
                    lambda h=heard, w=worker: any(r.commands_done == w.commands_sent for r in h),
                    0.001,
                )
                worst = max(worst, 1000 * (perf_counter() - began))
                worker.reported.disconnect(heard.append)
            print(f"{preset} training: {pen}; slowest command {worst:.0f} ms")


def diagram() -> None:
    for (name, flags), paused in product(NETWORKS.items(), (True, False)):
        with opened(paused=paused, **flags) as window:
            window.tabs.go_to("Network")
            wait(1)
            figure, focus = window.findChild(Diagram), window.state.focus

            def is_lit(figure: Diagram = figure, focus: Focus = focus) -> bool:
                QApplication.processEvents()
                return bool(figure.scene) and np.array_equal(
                    figure.scene.image.image, focus.sample.image
                )

            pen = pen_times(window, is_lit)
            places = np.random.default_rng(0).integers(figure.size().toTuple(), size=(200, 2))
            moves = [partial(QTest.mouseMove, figure, QPoint(*at)) for at in places.tolist()]
            print(
                f"{name}, {'paused' if paused else 'training'}: pen to lit diagram {typical(pen)}; "
                f"pointing {typical([milliseconds(move) for move in moves])}"
            )


def backprop() -> None:
    for name, flags in NETWORKS.items():
        with opened(paused=True, **flags) as window:
            window.tabs.go_to("Backprop")
            settle(window)
            panel, times = window.findChild(BackpropPanel), []
            while panel.phases.current != "Check":
                times.append(milliseconds(lambda panel=panel: panel.turn(1)))
                settle(window)
            print(f"Backprop step, {name}: median {median(times):.0f} ms, worst {max(times):.0f}")


def files() -> None:
    with opened() as window:
        settle(window)
        draw(window, SEVEN)
        state, slider = window.state, window.findChild(TimelinePanel).slider
        times = [milliseconds(lambda i=i: slider.setValue(i)) for i in range(slider.maximum())]
        print(f"scrubbing: {1000 / np.mean(times):.0f} frames a second")
        window.pad.canvas.clear()
        settle(window)
        path = user_folder("run.cneural")
        make_folder(path.parent)
        for name, action in (
            ("save", lambda: state.library.save_run(state.runs.selected, path)),
            ("open", lambda: state.library.open_run(path)),
        ):
            took = milliseconds(
                lambda a=action: (a(), until(lambda: not state.jobs.running, 0.001))
            )
            print(f"{name} a standard run: {took:.0f} ms")


def memory() -> None:
    """A sweep of twenty of the largest networks."""
    with opened(hidden=(4096, 4096, 1024), preset="quick", epochs=1, train_images=512) as window:
        settle(window)
        ticks, sizes, timer = [], [], QTimer(interval=10)
        process = psutil.Process()
        timer.timeout.connect(lambda: ticks.append(perf_counter()))
        window.state.player.changed.connect(lambda: sizes.append(process.memory_info().rss >> 20))
        timer.start()
        window.state.controller.sweep("learning_rate", np.geomspace(0.001, 0.02, 20).tolist())
        settle(window)
        timer.stop()
        early, late = (max(half) for half in np.array_split(sizes, 2))
        print(
            f"20 runs of 25 million parameters: {early} MB at most in the first half, {late} MB in "
            f"the second; the longest freeze {1000 * np.diff(ticks).max():.0f} ms"
        )


def launch() -> None:
    times = []
    for _ in range(7):
        began = time.time()
        said = subprocess.run(
            [sys.executable, "-c", LAUNCH], capture_output=True, check=True
        ).stdout
        times.append([float(line) - began for line in said.split()])
    print("launch to window {:.2f} s, to a moving curve {:.2f} s".format(*np.median(times, axis=0)))
    with subprocess.Popen([sys.executable, "main.py"]) as app:
        time.sleep(20)
        status = Path(f"/proc/{app.pid}/status").read_text()
        app.terminate()
    peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
    print(f"peak memory of the window after a standard run, with its history: {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    options = parser.parse_args()
    wanted, REPEATS = options.parts, options.repeats
    with application():
        while_training = tabs, whole_runs, overlay, painting, answers
        for part in (launch, *while_training, diagram, backprop, files, memory):
            if part.__name__ in wanted or not wanted:
                part()
