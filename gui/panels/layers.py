"""The network as a stack of layers, which is also its editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from cneural.datasets import DataInfo
from cneural.runs.architecture import count_parameters, plan_layers
from cneural.runs.layer_list import Layers
from cneural.runs.settings import Settings, differences

from ..state import Entry, State
from ..widgets.basics import (
    STRETCH,
    add_action,
    button,
    column,
    describe,
    holder,
    label,
    row,
    scrolled,
)
from ..widgets.fields import Editable
from .layer_row import HEIGHT, LayerRow
from .panel import Panel
from .tiers import tiers_of, with_attention_block, with_residual_block

MOST_IN_VIEW = 6.5  # rows; the half shows that there are more
FIRST_SIZE = {"conv": 8, "hidden": 32}

Edit = Callable[[Settings, DataInfo], Layers]
BLOCKS: dict[str, tuple[Edit, str]] = {
    "Residual": (with_residual_block, "Two layers whose output is added to their own input."),
    "Attention": (
        lambda settings, _: with_attention_block(settings),
        "Lets each patch of the image gather from the others. A network that does not cut the "
        "image into patches is replaced by one that does.",
    ),
}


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
        adding = [
            button(text, tips[name], partial(self._add, partial(_with_one_more, name)))
            for name, text in (("conv", "+ Convolution"), ("hidden", "+ Dense"))
        ]
        adding.append(button("+ Block", "Add a residual block, or one with attention.", None))
        self.blocks = QMenu(self, toolTipsVisible=True)
        adding[-1].setMenu(self.blocks)
        for title, (edit, tip) in BLOCKS.items():
            add_action(self.blocks, title, partial(self._add, edit)).setToolTip(f"<p>{tip}</p>")
        for each in adding:
            each.setStyleSheet("QPushButton { padding: 4px 2px } ::menu-indicator { width: 0 }")
        self.frame = Editable()
        heading = row(self.title, STRETCH, self.count, spacing=0)
        self.frame.setLayout(column(heading, self._area, row(*adding, spacing=3), spacing=3))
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
            self.rows.append(LayerRow(self._propose))
            self._stack.addWidget(self.rows[-1])
        around = [None, *tiers, None]
        for i, each in enumerate(self.rows):
            each.setVisible(i < len(tiers))
            if i < len(tiers):
                each.show_tier(around[i], tiers[i], around[i + 2])
        self._area.setFixedHeight(round(HEIGHT * min(len(tiers), MOST_IN_VIEW)))

    def _add(self, edit: Edit) -> None:
        if entry := self.state.runs.selected:
            with self.state.notices.refusals():
                self._propose(edit(entry.next_settings, entry.run.data))

    def _propose(self, layers: Layers) -> None:
        """Where only sizes change, the run is named after those and not after the whole list."""
        if not (entry := self.state.runs.selected):
            return
        with self.state.notices.refusals():
            now, recipe = entry.next_settings, entry.next_recipe
            wanted = now.changing(layers=layers)
            draft = recipe.changing(**{n: getattr(wanted, n) for n in differences(now, wanted)})
            drafted = draft.settings(entry.run.data)
            if (drafted.layers, drafted.kernel) != (wanted.layers, wanted.kernel):
                # A preset's filters may have shrunk to fit the images.
                draft = recipe.changing(kernel=now.kernel).changing(layers=wanted.layers)
            self.state.controller.propose(draft)
        self._refresh()  # at once, or a second click would edit the list as it was before


def _with_one_more(name: str, settings: Settings, data: DataInfo) -> Layers:
    sizes = getattr(settings, name)
    return settings.changing(**{name: (*sizes, sizes[-1] if sizes else FIRST_SIZE[name])}).layers
