"""What the monkey types, opens and drops, all kept within one scratch folder."""

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui.widgets import dialogs

SOLUTION = Path(__file__).parents[1] / "tests" / "workshop_solution.txt"
SETTINGS = {
    "hidden": ["1", "7", "64", "400", "20,12", "9,9,9,9", "0", "lots", "none"],
    "conv": ["none", "none", "4", "3,5", "2,2,2"],
    "layers": [
        "dense(9), batchnorm, 3*residual(dense, batchnorm, dense)",
        "conv(3, size=3, stride=2, padding=1), batchnorm, residual(conv(size=1)), pool",
        "patches, dense(8), positions, 2*residual(layernorm, attention(2), dense)",
        "16*dense(5)",
        "dense(4), pool",
    ],
    "kernel": ["1", "3", "5", "14"],
    "dropout": ["0", "0.3"],
    "label_smoothing": ["0", "0.1"],
    "early_stopping": ["0", "1"],
    "learning_rate": ["0.001", "0.1", "0.5", "30", "1000", "-1"],
    "batch_size": ["1", "10", "64", "5000"],
    "epochs": ["1", "3", "40"],
    "train_images": ["1", "100", "2000", "6000"],
    "validation": ["0", "0.02"],
    "weight_decay": ["0", "0.01"],
}
WORDS = ["", "0", "1", "2", "3 5", "0.1 0.5", "none 4", "<b>x & y", "nan"]  # for any other field
SLIPS = [  # in the workshop's solution
    ("", ""),
    ("", ""),
    ("w.T @ delta", "w @ delta"),
    ("np.exp(-z)", "np.exp(z)"),
    ("return delta\n", "return delta * np.nan\n"),
    ("return delta\n", "print('<b>', delta)\n"),
    ("return delta\n", "return 'delta'\n"),
    ("return delta\n", "raise SystemExit\n"),
    ("return delta\n", "while True: pass\n"),
    ("def loss", "def loss("),
    ("import numpy", "import nothing"),
]
LESSON = """
title = "<b>Mine & yours"
shared = { epochs = 2, train_images = 200 }
[runs]
small = { hidden = 1, validation = 0 }
wild = { learning_rate = 1000, conv = [2], dropout = 0.5 }
other = { data = "2.npz", name = "<i>other" }
[[steps]]
runs = ["small"]
train = false
view = "Network/Layers"
neuron = [3, 500]
image = 1000000
text = "{small.parameters}, {small.likeness@0} and {small.output_0@0}"
question = "Which?"
choices = ["This", "That"]
answer = 2
[[steps]]
runs = ["small", "wild"]
view = "Backprop"
backprop_step = 99
epoch = 0.5
text = "{small.validation_loss@1}"
claims = ["wild.test_accuracy > small.test_accuracy"]
[[steps]]
runs = ["wild", "other"]
view = "Results/Valley"
columns = ["settings", "pad"]
switches = ["Dropout", "Log scale"]
point = "Fool it"
task = "Press it."
text = "{other.fooling}"
"""


class Props:
    def __init__(self, folder: Path, dice: random.Random) -> None:
        self.folder, self._dice = folder, dice
        rng = np.random.default_rng(dice.getrandbits(32))
        for shape, classes in (((5, 12), 2), ((16, 16), 30)):
            images = rng.integers(0, 256, (300, *shape), dtype=np.uint8)
            np.savez(folder / f"{classes}.npz", images=images, labels=np.arange(300) % classes)
        for number, image in enumerate(images[:12]):
            (folder / "pictures" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / "pictures" / "ab"[number % 2] / f"{number}.png")
        shutil.make_archive(str(folder / "pictures"), "zip", folder / "pictures")
        (folder / "lesson.toml").write_text(LESSON, "utf-8")
        (folder / "broken.toml").write_text(LESSON[:-20], "utf-8")

    def file(self, pattern: str = "*.*") -> Path:
        """One of its own or one that the window has written, or else one that is missing."""
        return self._dice.choice(sorted(self.folder.glob(pattern)) or [self.folder / "missing"])

    def code(self) -> str:
        """The workshop's solution: some or all of it, and right or wrong."""
        pieces = SOLUTION.read_text("utf-8").replace(*self._dice.choice(SLIPS)).split("\n\n\n")
        return "\n\n\n".join(pieces[: self._dice.choice((1, 9, 13, None, None))])

    @contextmanager
    def answering_dialogs(self) -> Iterator[None]:
        """Those that would block, show other folders or start another program."""

        def to_save(*_: object) -> tuple[str, str]:
            return str(self.folder / f"saved-{self._dice.randrange(4)}"), ""

        def to_open(_: object, title: str, *__: object) -> tuple[str, str]:
            kinds = {"run": "*.cneural", "lesson": "*.toml", "picture": "**/*.png"}
            return str(self.file(kinds.get(title.split()[-1], "*.*"))), ""

        def which_folder(_: object, title: str) -> str:
            return str(self.folder / ("workshop" if "workshop" in title else "pictures"))

        answers = (dialogs.Answer.Discard, dialogs.Answer.Cancel, dialogs.Answer.Yes)
        with (
            patch.object(QFileDialog, "getSaveFileName", to_save),
            patch.object(QFileDialog, "getOpenFileName", to_open),
            patch.object(QFileDialog, "getExistingDirectory", which_folder),
            patch.object(QMessageBox, "about", lambda *_: None),
            patch.object(QDesktopServices, "openUrl", lambda _: True),
            patch.object(dialogs, "ask", lambda *_: self._dice.choice(answers)),
        ):
            yield
