"""The network as a stack of layers, which is also its editor."""

from dataclasses import replace
from functools import partial

from cneural.datasets import DataInfo
from cneural.runs.architecture import count_parameters, plan_layers, preparation_for
from cneural.runs.settings import MAX_LAYERS, SPECS, Settings

from ..state import Entry, State
from ..widgets.basics import STRETCH, button, column, describe, holder, label, row, scrolled
from ..widgets.fields import SIZES, Editable
from .layer_row import HEIGHT, LayerRow, Tier
from .panel import Panel

MOST_IN_VIEW = 6.5  # rows; the half shows that there are more
FIRST_SIZE = {"conv": 8, "hidden": 32}


class LayersPanel(Panel):
    interval = 5.0  # training never changes it

    def __init__(self, state: State) -> None:
        super().__init__(state)
        describe(self, "Layers", "The network, from its input at the top to its outputs.")
        self.title, self.count = label("Layers", "title"), label("", "muted")
        self.rows: list[LayerRow] = []
        self._stack = column(spacing=0)
        self._area = scrolled(holder(self._stack))
        tips = {
            "conv": "Add a layer of filters, which find small patterns anywhere in the image.",
            "hidden": "Add a layer of neurons, each connected to all of the layer before.",
        }
        self._add = {
            name: button(text, tips[name], partial(self._add_layer, name))
            for name, text in (("conv", "+ Convolution"), ("hidden", "+ Dense"))
        }
        self.frame = Editable()
        heading = row(self.title, STRETCH, self.count, spacing=0)
        self.frame.setLayout(
            column(heading, self._area, row(*self._add.values(), spacing=6), spacing=3)
        )
        self.setLayout(column(self.frame))

    def refresh(self, entry: Entry) -> None:
        data, settings = entry.run.data, entry.next_settings
        tiers = tiers_of(settings, data)
        is_pending = tiers != tiers_of(entry.run.settings, data)
        if not self.is_new((tiers, is_pending)):
            return
        self.frame.mark_pending(is_pending)
        self.title.setText("Next run" if is_pending else "Layers")
        self.count.setText(f"{count_parameters(plan_layers(settings, data)):,} parameters")
        while len(self.rows) < len(tiers):  # rows are reused, so a button keeps the focus
            self.rows.append(LayerRow(self._resize))
            self._stack.addWidget(self.rows[-1])
        around = [None, *tiers, None]
        for i, each in enumerate(self.rows):
            each.setVisible(i < len(tiers))
            if i < len(tiers):
                each.show_tier(around[i], tiers[i], around[i + 2])
        self._area.setFixedHeight(round(HEIGHT * min(len(tiers), MOST_IN_VIEW)))
        for name, add in self._add.items():
            add.setEnabled(len(getattr(settings, name)) < MAX_LAYERS)

    def _add_layer(self, name: str) -> None:
        if entry := self.state.runs.selected:
            sizes = getattr(entry.next_settings, name)
            self._propose(entry, name, (*sizes, sizes[-1] if sizes else FIRST_SIZE[name]))

    def _resize(self, tier: Tier, direction: int) -> None:
        """To the next larger or smaller usual size; with no direction, remove the layer."""
        if not (entry := self.state.runs.selected):
            return
        sizes = list(getattr(entry.next_settings, tier.setting))
        if tier.place >= len(sizes):  # a second click came before the stack was redrawn
            return
        size = sizes.pop(tier.place)
        if direction:
            beyond = (stop for stop in SIZES[::direction] if (stop - size) * direction > 0)
            sizes.insert(tier.place, min(next(beyond, size), SPECS[tier.setting].limits[1]))
        self._propose(entry, tier.setting, tuple(sizes))

    def _propose(self, entry: Entry, name: str, sizes: tuple[int, ...]) -> None:
        draft = entry.next_recipe
        if name == "conv":  # a preset's filters may have shrunk to fit the images
            draft = draft.changing(kernel=entry.next_settings.kernel)
        self.state.controller.propose(draft.changing(**{name: sizes}))


def tiers_of(settings: Settings, data: DataInfo) -> list[Tier]:
    image, tiers = preparation_for(settings, data), []
    tip = "The input: one number for each pixel."
    tiers.append(Tier(1, True, "Input", f"{image.width} × {image.height} pixels", tip))
    inputs, plans = image.height * image.width, plan_layers(settings, data)
    shapes = {plan.item: plan.shape for plan in plans if len(plan.shape) == 3}
    plans = [plan for plan in plans if "w" in plan.layer.learns]
    for i, plan in enumerate(plans):
        size, parameters = plan.shape[0], f"{count_parameters([plan]):,} weights and biases"
        if len(plan.shape) == 3:
            _, height, width = shapes.get(plan.item + 1, plan.shape)
            tip = (
                f"Convolution with filters of {settings.kernel} × {settings.kernel}, then pooling, "
                f"makes {_some(size, 'map')} of {width} × {height}. It has {parameters}."
            )
            shape = f"{size} × {width} × {height}"
            tiers.append(Tier(size, True, _some(size, "filter"), shape, tip, "conv", i))
            inputs = size * height * width
            continue
        tip = f"Each neuron weighs all {inputs:,} numbers before it. The layer has {parameters}."
        dense = Tier(size, False, _some(size, "output"), f"{inputs} → {size}", tip)
        if i < len(plans) - 1:
            place = i - len(settings.conv)
            dense = replace(dense, title=_some(size, "neuron"), setting="hidden", place=place)
        tiers.append(dense)
        inputs = size
    return tiers


def _some(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing}s"
