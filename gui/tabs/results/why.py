"""Which pixels speak for an answer and which against it, at full size."""

import numpy as np
from PySide6.QtWidgets import QWidget

from cneural.arrays import Floats
from cneural.runs.prediction import outputs, saliency

from ...panels.panel import Panel
from ...panels.sample_picker import SamplePicker
from ...state import Entry, State
from ...widgets.basics import STRETCH, card, column, holder, label, row
from .fool_it import FoolPanel
from .picture import Picture

ENDS = ("−1", "+1")
MEANING = (
    "Backprop, taken one layer further, gives each pixel a gradient. Brightening a blue pixel "
    "would favour the class; brightening an orange one would count against it."
)
MEANING_IN_COLOUR = (
    "Backprop, taken one layer further, gives each pixel's red, green and blue a gradient. Each "
    "pixel shows the change that would favour the class: lighter, darker, redder. Grey is none."
)
SCALE = "The strongest pixel counts as ±1."


def why_view(state: State) -> QWidget:
    fooling = FoolPanel(state)
    return holder(column(SamplePicker(state), (WhyPanel(state, fooling), 1), spacing=6))


class WhyPanel(Panel):
    is_for = "images"
    interval = 0.25
    needs = "image"

    def __init__(self, state: State, fooling: FoolPanel) -> None:
        super().__init__(state)
        self._fooling = fooling
        tip = "How much brightening each pixel would favour the network's answer."
        self.for_answer = Picture("Saliency", tip)
        tip = "The same for the class to fool it into. Fooling begins by following this."
        self.for_target = Picture("Saliency of the other class", tip)
        self.title, self._meaning = label("", "title", wrap=True), label("", "muted", wrap=True)
        words = column(self.title, self._meaning, STRETCH)
        reasons = card(row((self.for_answer, 6), (self.for_target, 6), (words, 5), spacing=14))
        self.set_content(column((reasons, 1), (fooling, 1)))
        state.focus.changed.connect(self.refresh_soon)
        fooling.target_changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        sample, network = self.state.focus.sample, self.state.runs.snapshot.network
        assert sample
        image, names, target = sample.image, entry.run.data.class_names, self._fooling.target
        is_mark = entry.run.preparation.fit_and_centre  # a photograph has no outline

        def work() -> list[tuple[int, Floats]]:
            classes = int(outputs(network, image[None]).argmax()), target
            return [(each, np.nan_to_num(saliency(network, image, each))) for each in classes]

        def show(found: list[tuple[int, Floats]]) -> None:
            for picture, (each, values) in zip(
                (self.for_answer, self.for_target), found, strict=True
            ):
                picture.show_values(f"What speaks for {names[each]}", values, 1, ENDS)
                if is_mark:
                    picture.outline(image)
            answer, values = found[0]
            self.title.setText(f"Why does it say {names[answer]}?")
            scale = SCALE if values.any() else "Here every pixel's gradient is 0."
            self._meaning.setText(f"{MEANING_IN_COLOUR if image.ndim == 3 else MEANING}\n\n{scale}")

        if 0 <= target < len(names):
            self.compute((network, sample.key, target), work, show)

    def forget(self) -> None:
        self.for_answer.clear()
        self.for_target.clear()
        self.title.setText("")
