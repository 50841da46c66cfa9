"""The line that starts a sweep: a setting, its values, and how many seeds for each."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from cneural.runs.settings import SPECS
from cneural.study.sweep import MOST_SEEDS

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import button, describe, label, number_box, row
from ...widgets.choosers import Choice

SUGGESTED = {
    "learning_rate": "0.003 0.03 0.1 0.3",
    "hidden": "8 32 128",
    "conv": "none 8 8,16",
    "layers": "8*dense(64); 8*(dense(64), batchnorm)",
    "momentum": "0 0.5 0.9 0.99",
    "kernel": "3 5 7",
    "epochs": "1 3 10",
    "batch_size": "16 64 256",
    "weight_decay": "0 0.0001 0.01",
    "dropout": "0 0.2 0.5",
    "label_smoothing": "0 0.1",
    "seed": "0 1 2",
    "validation": "0.02 0.1 0.3",
    "early_stopping": "0 1 3",
    "train_images": "100 1000 10000",
    "white": "128 255",
    "pen_styles": "0 0.1 0.3",
    "shift": "0 2 4",
    "warp": "0 1 2",
    "thickness": "0 1 2",
}


class SweepPanel(Panel):
    interval = 1.0
    begun, finished = Signal(), Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "The setting to vary. The rest are as the controls show them."
        self.setting = Choice("Swept setting", tip, [spec.label for spec in SPECS.values()])
        self.setting.setCurrentText(SPECS["learning_rate"].label)
        self.setting.setFixedWidth(134)
        self.setting.setMaxVisibleItems(len(SPECS))
        self.values = QLineEdit()
        describe(
            self.values,
            "Swept values",
            "The values to try, apart by spaces, or by semicolons if they are lists of layers.",
        )
        tip = (
            "Train each value this many times with other random choices, to tell luck from effect."
        )
        self.seeds = number_box("Seeds", tip)
        self.seeds.setRange(1, MOST_SEEDS)
        self.setting.activated.connect(self._suggest)
        self.values.returnPressed.connect(self._sweep)
        tip = "Train one run for each value and seed, in turn."
        self.go = button("Sweep", tip, self._sweep_or_cancel)
        self._was_sweeping = False
        self.setLayout(
            row(
                label("Try"),
                self.setting,
                (self.values, 1),
                label("Seeds"),
                self.seeds,
                self.go,
                spacing=6,
            )
        )
        self._suggest()
        state.player.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        is_sweeping, swept = self._is_sweeping(), self.state.controller.swept[1]
        self.go.setText("Cancel" if is_sweeping else "Sweep")
        if self._was_sweeping and not is_sweeping and any(each.ended for each in swept):
            self.finished.emit()
        self._was_sweeping = is_sweeping

    @property
    def _name(self) -> str:
        return list(SPECS)[self.setting.currentIndex()]

    def _is_sweeping(self) -> bool:
        player = self.state.player
        under_way = [*player.queue, player.active if player.playing else None]
        return any(entry in under_way for entry in self.state.controller.swept[1])

    def _suggest(self) -> None:
        spec = SPECS[self._name]
        every_value = "off on" if spec.kind is bool else " ".join(spec.choices)
        self.values.setText(SUGGESTED.get(self._name, every_value))

    def _sweep_or_cancel(self) -> None:
        if self._is_sweeping():
            self.state.controller.cancel_queue()
        else:
            self._sweep()

    def _sweep(self) -> None:
        self.seeds.interpretText()
        with self.state.notices.refusals():
            values = SPECS[self._name].parse_several(self.values.text())
            self.state.controller.sweep(self._name, values, self.seeds.value())
            self.begun.emit()
