"""Makes the pictures in docs/images from the real window. Run it with `make screenshots`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from benchmarks.driving import application, draw, opened, settle, until, wait
from cneural.course.catalogue import find_lesson
from cneural.explain.quantities import SUMS, Quantity
from gui.diagram.diagram import Diagram
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.experiments.sweep import SweepPanel
from gui.theme import apply_theme
from gui.window import Window

FOLDER = Path(__file__).parent.parent / "docs" / "images"
FRAME = 0.2  # seconds


def grab(window: Window) -> Image.Image:
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return Image.frombytes("RGBX", image.size().toTuple(), bytes(image.constBits())).convert("RGB")


def photograph(window: Window, name: str) -> None:
    settle(window)
    grab(window).save(FOLDER / f"{name}.png", optimize=True)


def press(window: Window, text: str) -> None:
    settle(window)
    next(b for b in window.findChildren(QPushButton) if b.text() == text and b.isVisible()).click()
    settle(window)


def three() -> list[tuple[float, float]]:
    upper, lower = np.linspace(-2.6, 1.7, 18), np.linspace(-1.7, 2.6, 22)
    x = np.concatenate([0.47 + 0.19 * np.cos(upper), 0.47 + 0.23 * np.cos(lower)])
    y = np.concatenate([0.32 + 0.15 * np.sin(upper), 0.66 + 0.19 * np.sin(lower)])
    return list(zip(x + 0.1 * (0.5 - y), y, strict=True))


def write_number(window: Window, moved: Callable[[], object] = tuple) -> None:
    draw(window, [(0.3, 0.28), (0.1, 0.58), (0.11, 0.59), (0.42, 0.58)], moved)
    draw(window, [(0.32, 0.4), (0.31, 0.76)], moved)
    draw(window, [(0.5 + 0.5 * x - 0.04, 0.14 + 0.72 * y) for x, y in three()], moved)


def point_at(window: Window, quantity: Quantity, click: bool = False) -> None:
    """At the strongest cell of the layer's most active map."""
    diagram = next(each for each in window.findChildren(Diagram) if each.isVisible())
    image = diagram.scene.image
    cell = image.strongest_cell(quantity, int(image.most_active(image.units(quantity.layer), 1)[0]))
    place = diagram.scene.cell_box(cell).center().toPoint()
    QTest.mouseMove(diagram, place)
    if click:
        QTest.mouseClick(diagram, Qt.MouseButton.LeftButton, pos=place)


def go_to_step(window: Window, title: str) -> None:
    panel = window.findChild(BackpropPanel)
    panel.turn([step.title for step in panel.steps].index(title) - panel.index)


@contextmanager
def studio(theme: str = "light", **flags: object) -> Iterator[Window]:
    with opened(**flags) as window:
        apply_theme(theme)
        window.invitation.close_for_good()
        settle(window)
        yield window


def tour() -> None:
    """A convolutional network's first seconds as they happen, a number, and the way back."""
    frames, times = [], []

    def film(seconds: float, pause: float = FRAME) -> None:
        for _ in range(round(seconds / pause)):
            wait(pause)
            frames.append(grab(window))
            times.append(perf_counter())

    with studio(preset="conv", paused=True) as window:
        window.state.controller.train()
        film(4)
        window.tabs.go_to("Network")
        moves = iter(range(100))
        write_number(window, lambda: film(0.1, 0.1) if next(moves) % 4 == 0 else None)
        film(1.5, 0.5)
        window.state.controller.toggle()
        window.tabs.go_to("Backprop")
        press(window, "Worst mistake")
        for step in window.findChild(BackpropPanel).steps:
            if step.phase in ("BP1", "BP2"):
                go_to_step(window, step.title)
                film(1.2, 0.12)
        durations = [round(1000 * each) for each in np.diff([*times, perf_counter()])]
    frames[0].save(
        FOLDER / "tour.webp",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        quality=65,
    )


def dense() -> None:
    with studio() as window:
        photograph(window, "training")
        window.tabs.go_to("Results")
        photograph(window, "results")
        window.tabs.go_to("Backprop")
        press(window, "Worst mistake")
        press(window, "Update")
        photograph(window, "update")


def convolutional() -> None:
    with studio(preset="conv") as window:
        write_number(window)
        photograph(window, "convolution")
        window.pad.canvas.clear()
        draw(window, three())
        window.tabs.go_to("Network")
        settle(window)
        point_at(window, Quantity(SUMS, 2))
        photograph(window, "network")
        point_at(window, Quantity(SUMS, 1), click=True)
        wait(2)
        photograph(window, "unfolded")
        window.tabs.go_to("Backprop")
        press(window, "Worst mistake")
        go_to_step(window, "Weight gradient of layer 1")
        photograph(window, "bp4")


def attention() -> None:
    with studio(preset="attention", epochs=3) as window:
        window.tabs.go_to("Network")
        draw(window, three())
        photograph(window, "attention")


def points() -> None:
    with studio(preset="circle") as window:
        photograph(window, "points")


def comparisons() -> None:
    with studio("dark", preset="quick", hidden=(30,), paused=True) as window:
        window.tabs.go_to("Experiments")
        sweep = window.findChild(SweepPanel)
        sweep.values.setText("0.003 0.03 0.2")
        sweep.seeds.setValue(3)
        press(window, "Sweep")
        photograph(window, "experiments")
    deep = {"hidden": (30,) * 6, "activation": "sigmoid", "init": "xavier", "learning_rate": 0.01}
    with studio("dark", preset="quick", **deep) as window:
        window.tabs.go_to("Network/Health")
        photograph(window, "health")


def lesson() -> None:
    with studio(paused=True) as window:
        guide, rate = window.course_menu.guide, find_lesson("rate")
        guide.open(rate)
        until(lambda: guide.lesson)
        guide.go_to(max(i for i, step in enumerate(rate.steps) if step.view == "Results/Valley"))
        photograph(window, "lesson")


if __name__ == "__main__":
    with application():
        for part in (tour, dense, convolutional, attention, points, comparisons, lesson):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
