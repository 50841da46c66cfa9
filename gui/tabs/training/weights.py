"""The first layer's weights as images."""

import numpy as np

from cneural.arrays import as_pictures
from cneural.runs.tiles import tile_shape
from cneural.study.neurons import Neuron

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import Caption, button, card, column, holder, label, row
from ...widgets.choosers import Segments
from ...widgets.heatmap import HeatMap
from ...widgets.imaging import IN_COLOUR
from .sheet import WeightSheet

# Seconds between redraws, which cost the trainer dearly. After an epoch the tiles barely move.
AT_FIRST, LATER = 0.05, 0.25
TIP = (
    "Each tile is one neuron's or filter's weights, as pixels. {} Click a tile to enlarge it; "
    "right-click to export."
)
IN_GREY = "Blue ones excite it, and orange ones hold it back."


class WeightsPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.sheet = WeightSheet("Weight images", TIP.format(IN_GREY))
        self.sheet.chosen.connect(self._enlarge)
        self.mode = Segments(
            {
                "Weights": "The weights as they are.",
                "Change": "The weights minus those at the start: what was learned, without noise.",
            },
            self.refresh_soon,
        )
        self._count, self._title = Caption(), Caption("text")
        self.enlarged = HeatMap("Enlarged neuron", "One neuron's weights, on a scale of its own.")
        close = button("Close", "Put the enlarged tile away.", lambda: self._enlarge(None), "quiet")
        inspect = button(
            "Inspect…", "See what excites this neuron, and what it votes for.", self._inspect
        )
        self._detail = holder(
            column(row((self._title, 1), close), (self.enlarged, 1), inspect, spacing=2)
        )
        self._detail.hide()
        self.heading = label("", "title")
        heading = row(self.heading, (self._count, 1), self.mode)
        tiles = row((self.sheet, 5), self.sheet.scroll_bar, (self._detail, 2), spacing=4)
        self.set_content(column(card(heading, (tiles, 1), spacing=4)))

    def refresh(self, entry: Entry) -> None:
        if (data := entry.run.data).space:
            return  # the card has yet to catch up
        self.interval = AT_FIRST if entry.run.latest.epoch < 1 else LATER
        picture = tile_shape(entry.run.network, entry.run.preparation.shape)
        network, start = self.state.runs.snapshot.network, entry.run.start.network
        tiles, first = (as_pictures(each.weights[0], picture) for each in (network, start))
        self.sheet.setToolTip(TIP.format(IN_COLOUR if len(picture) == 3 else IN_GREY))
        self.sheet.show_tiles(tiles, first if self.mode.current == "Change" else None)
        side = f"{picture[1]} × {picture[0]}"
        if network.weights[0].ndim > 2:
            unit, who, count = "Filter", "filters", f"{len(tiles):,} of {side} in the first layer"
        elif len(network.input_shape) > 1:
            unit, who, count = (
                "Neuron",
                "hidden neurons",
                f"{len(tiles):,}, in each patch of {side}",
            )
        elif len(network.weights) > 1:
            unit, who, count = "Neuron", "hidden neurons", f"{len(tiles):,} in the first layer"
        else:
            first_class, last_class = (f"“{data.class_names[at][:12]}”" for at in (0, -1))
            unit, who, count = "Output", "outputs", f"{first_class} to {last_class}, row by row"
        self.heading.setText(f"What the {who} look for")
        self._count.setText(count)
        if (neuron := self.sheet.selected) is not None and neuron >= len(tiles):
            self._enlarge(None)
        elif neuron is not None:
            name = f"“{data.class_names[neuron]}”" if unit == "Output" else neuron
            self._title.setText(f"{unit} {name}")
            tile = self.sheet.values(slice(neuron, neuron + 1))[0]
            maps = np.atleast_3d(tile).transpose(2, 0, 1)
            self.enlarged.show_values(maps.reshape(-1, 1), picture)

    def forget(self) -> None:
        self.sheet.clear()
        self.enlarged.clear()

    def _enlarge(self, neuron: int | None) -> None:
        self.sheet.selected = neuron
        self._detail.setVisible(neuron is not None)
        if neuron is not None:
            self.state.focus.pick_neuron(Neuron(1, neuron))
        self.refresh_soon()

    def _inspect(self) -> None:
        self.state.focus.pick_neuron(Neuron(1, self.sheet.selected or 0))
        self.state.focus.tab_wanted.emit("Network")
