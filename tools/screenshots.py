"""Makes the pictures in docs/images from the real window. Run it with `make screenshots`."""

from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QPushButton

from benchmarks.driving import application, draw, opened, settle, wait
from gui.tabs.backprop.walkthrough import BackpropPanel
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
    next(b for b in window.findChildren(QPushButton) if b.text() == text and b.isVisible()).click()


def three() -> list[tuple[float, float]]:
    upper, lower = np.linspace(-2.6, 1.7, 18), np.linspace(-1.7, 2.6, 22)
    x = np.concatenate([0.47 + 0.19 * np.cos(upper), 0.47 + 0.23 * np.cos(lower)])
    y = np.concatenate([0.32 + 0.15 * np.sin(upper), 0.66 + 0.19 * np.sin(lower)])
    return list(zip(x + 0.1 * (0.5 - y), y, strict=True))


def animate(window: Window) -> None:
    """The first seconds of training as they happen, a digit being drawn, then two other tabs."""
    frames, times = [], []

    def film(seconds: float, pause: float = FRAME) -> None:
        for _ in range(round(seconds / pause)):
            frames.append(grab(window))
            times.append(perf_counter())
            wait(pause)

    window.state.lab.train()
    film(3)
    moves = iter(range(100))
    draw(window, three(), lambda: film(0.1, 0.1) if next(moves) % 4 == 0 else None)
    film(1)
    for tab in ("Network", "Backprop"):
        window.tabs.go_to(tab)
        wait(0.3)
        if tab == "Backprop":
            press(window, "BP4")
            press(window, "→")
            wait(0.2)
        film(2, 1)
    durations = [round(1000 * each) for each in np.diff([*times, perf_counter()])]
    frames[0].save(
        FOLDER / "tour.webp",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        quality=80,
    )


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with application():
        photograph_all()


def photograph_all() -> None:
    with opened(paused=True) as window:
        apply_theme("light")
        settle(window)
        animate(window)
        for tab in ("Training", "Network", "Results"):
            window.tabs.go_to(tab)
            photograph(window, tab.lower())
        window.tabs.go_to("Backprop")
        press(window, "Worst mistake")
        for phase, onward in (("BP4", 1), ("Update", 0)):
            press(window, phase)
            window.findChild(BackpropPanel).turn(onward)
            photograph(window, phase.lower())
        apply_theme("dark")
        window.tabs.go_to("Experiments")
        window.state.lab.sweep("learning_rate", [0.005, 0.03, 0.2], 3)
        photograph(window, "experiments")
        window.tabs.go_to("Network")
        press(window, "Health")
        photograph(window, "health")
    with opened(preset="conv") as window:
        apply_theme("light")
        draw(window, [(0.3, 0.28), (0.1, 0.58), (0.11, 0.59), (0.42, 0.58)])
        draw(window, [(0.32, 0.4), (0.31, 0.76)])
        draw(window, [(0.5 + 0.5 * x - 0.04, 0.14 + 0.72 * y) for x, y in three()])
        photograph(window, "convolution")


if __name__ == "__main__":
    main()
