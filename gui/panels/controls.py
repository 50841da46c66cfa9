"""The settings: a few in plain sight, and the rest folded away. Pending edits are marked."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QMenu, QWidget

from cneural.runs.describing import trained_on
from cneural.runs.presets import PRESETS
from cneural.runs.settings import FOR_IMAGES, SPECS, differences
from cneural.runs.snapshot import Snapshot

from ..state import Entry, Recipe, State
from ..widgets.basics import (
    STRETCH,
    Caption,
    Item,
    button,
    card,
    column,
    describe,
    holder,
    label,
    row,
    scrolled,
    toggle,
)
from ..widgets.choosers import Choice
from ..widgets.fields import INSET, RATES, SIZES, Editable, Field, SliderField
from .augmentation import AugmentationPreview
from .layers import LayersPanel
from .panel import Panel
from .pending import PendingPanel

WIDTH = 246
STRENGTHS = [step / 10 for step in range(21)]
SHARES = [step / 20 for step in range(21)]


class ControlsPanel(Panel):
    interval = 0.5

    def __init__(self, state: State, transport: QWidget, data_menu: QMenu) -> None:
        super().__init__(state)
        self._data = button("Data", "The images that the network learns from.", None, "menu")
        self._data.setMenu(data_menu)
        tip = "<br>".join(f"<b>{name}</b>: {preset.summary}" for name, preset in PRESETS.items())
        self._preset = Choice("Preset", tip, PRESETS)
        self._preset.textActivated.connect(self._choose_preset)
        for chooser in (self._data, self._preset):
            chooser.setFixedWidth(150)
        self._preset_row = Editable()
        self._preset_row.setLayout(row(label("Preset"), STRETCH, self._preset))
        self._rate = SliderField("learning_rate", RATES, live=True)
        self._effective_rate = Caption()
        hidden = SliderField("hidden", SIZES)
        self._trained_on = label("", "muted", wrap=True)
        self.remarks = label("", "remark", wrap=True)
        self.remarks.hide()

        augmenting = [
            SliderField("warp", STRENGTHS),
            SliderField("thickness", STRENGTHS),
            SliderField("pen_styles", SHARES),
        ]
        self.preview = AugmentationPreview(state)
        for each in augmenting:
            each.dragged.connect(self.preview.try_out)
        for_photos = [Field("flip"), Field("shift")]
        placed = (self._rate, hidden, *augmenting, *for_photos)
        self.fields: dict[str, Field] = {field.name: field for field in placed}
        others = [Field(name) for name in SPECS if name not in self.fields]
        self.fields |= {field.name: field for field in others}
        for field in self.fields.values():
            field.committed.connect(self._change)
            field.refused.connect(state.notices.report)
        self._drawings = QCheckBox("Use my drawings")
        describe(self._drawings, "Use my drawings", "Mix the drawings you taught into a new run.")
        self._drawings.clicked.connect(self._use_drawings)
        self._drawings_row = Editable()
        self._drawings_row.setLayout(row(self._drawings))

        title = label("Augmentation", "title")
        self._folded = holder(
            column(
                *others,
                self._drawings_row,
                _inset(title, self.preview),
                *augmenting,
                *for_photos,
                spacing=4,
            )
        )
        self._folded.hide()
        self.for_images = [
            *(self.fields[n] for n in FOR_IMAGES),
            self._drawings_row,
            title,
            self.preview,
        ]
        self.unfold = toggle("More settings", "Show or hide every other setting.", self._fold)
        settings = card(
            _inset(row(label("Data"), STRETCH, self._data)),
            self._preset_row,
            LayersPanel(state),
            hidden,
            column(self._rate, _inset(self._effective_rate), spacing=0),
            _inset(transport, self.remarks, self._trained_on, self.unfold),
            self._folded,
            STRETCH,
            spacing=3,
        )
        if layout := settings.layout():
            layout.setContentsMargins(12 - INSET, 9, 12 - INSET, 10)
        self.setLayout(column((scrolled(settings), 1), PendingPanel(state), spacing=0))
        self.setFixedWidth(WIDTH)

    def refresh(self, entry: Entry) -> None:
        name = self.fontMetrics().elidedText(entry.run.data.name, Qt.TextElideMode.ElideRight, 110)
        self._data.setText(name.replace("&", "&&"))
        self._trained_on.setText(f"Learning from {trained_on(entry.run)}.")
        (preset, drawings), (own_preset, own_drawings) = entry.next_recipe.basis, entry.recipe.basis
        changed = f"{preset}, changed"
        is_changed = entry.next_settings != Recipe(preset).settings(entry.run.data)
        if not self._preset.view().isVisible():
            self._preset.offer([*PRESETS, changed] if is_changed else PRESETS)
        self._preset.place(changed if is_changed else preset)
        self._preset_row.mark_pending(preset != own_preset)
        self._drawings.setChecked(drawings)
        for widget in self.for_images:
            widget.setVisible(not entry.run.data.space)
        self._drawings_row.mark_pending(drawings != own_drawings)
        shown, snapshot = entry.next_settings, self.state.runs.snapshot
        about_rate = _rate_now(snapshot)
        rate = entry.run.settings.learning_rate
        if shown.learning_rate != rate and entry.can_go_on and not entry.untouched:
            about_rate = f"now {snapshot.rate:.2g}; next run {shown.learning_rate:g}"
            shown = replace(shown, learning_rate=rate)  # the field stays with the live rate
        elif shown.learning_rate != rate:
            about_rate = f"this run has {rate:g}"
        self._effective_rate.setText(about_rate)
        if self.state.player.is_answered:  # until then, what the user has just chosen stays
            pending = differences(shown, entry.run.settings)
            for field in self.fields.values():
                field.show_value(getattr(shown, field.name))
                field.mark_pending(field.name in pending)
        remarks = () if self.state.runs.rewound else entry.run.remarks
        self.remarks.setText(" ".join(remarks))
        self.remarks.setVisible(bool(remarks))

    def _fold(self) -> None:
        self._folded.setVisible(self.unfold.isChecked())

    def _change(self, name: str, value: object) -> None:
        self.state.controller.change(name, value)
        self.refresh_soon()  # puts a refused value back

    def _choose_preset(self, preset: str) -> None:
        if (entry := self.state.runs.selected) and preset in PRESETS:
            self.state.datasets.choose_preset(entry, preset)
        self.refresh_soon()

    def _use_drawings(self, wanted: bool) -> None:
        if entry := self.state.runs.selected:
            plain = entry.next_recipe.without_drawings()
            self.state.controller.propose(replace(plain, with_drawings=wanted))
        self.refresh_soon()


def _inset(*items: Item) -> QLayout:
    """In line with the fields."""
    layout = column(*items)
    layout.setContentsMargins(INSET, 0, INSET, 2)
    return layout


def _rate_now(snapshot: Snapshot) -> str:
    if snapshot.finished:
        return "for the next run or epochs"
    if snapshot.settings.schedule == "constant":
        return "constant"
    return f"{'warming up:' if snapshot.is_warming_up else 'falling: now'} {snapshot.rate:.2g}"
