"""What the controls say: a preset, and the user's changes to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import permutations
from typing import Any

from cneural.datasets import DataInfo, Split
from cneural.handwriting.drawings import drawings_to_train_on, prepare_drawings, with_drawings
from cneural.runs.architecture import preparation_for
from cneural.runs.describing import listing
from cneural.runs.presets import (
    DEFAULT_PRESET,
    FROM_THE_DATA,
    PRESETS,
    choose_settings,
    preset_for,
)
from cneural.runs.run import Run
from cneural.runs.settings import SHORTHAND, Settings, differences

_chosen = lru_cache(maxsize=64)(choose_settings)  # panels ask many times a second


@dataclass(frozen=True)
class Recipe:
    preset: str = DEFAULT_PRESET
    changes: Mapping[str, Any] = field(default_factory=dict)
    with_drawings: bool = False  # those that the user has kept, as they are when a run begins
    inherited_drawings: Split | None = None  # those of an opened or taught run

    @classmethod
    def of(cls, run: Run) -> "Recipe":
        """The nearest preset, with the changes that give this run's settings."""

        def distance(preset: str) -> int:
            return len(differences(cls(preset).settings(run.data), run.settings))

        suited = (name for name, each in PRESETS.items() if each.own_data in ("", run.data.source))
        # Points keep their shape's preset, or a run on spirals might be called xor.
        nearest = preset_for(run.data) if run.data.space else min(suited, key=distance)
        recipe = cls(nearest, inherited_drawings=run.drawings)
        if not (run.data.look or run.data.is_mnist):  # its data would now suggest other values
            recipe = recipe.changing(
                **{name: getattr(run.settings, name) for name in FROM_THE_DATA}
            )
        if not (run.data.reader_version or run.data.is_mnist):  # it may have colour by now
            recipe = recipe.changing(colour=False)
        # One change can imply another, which the run may not have had.
        while names := differences(recipe.settings(run.data), run.settings):
            recipe = recipe.changing(**{name: getattr(run.settings, name) for name in names})
        return recipe

    @property
    def basis(self) -> tuple[str, bool]:
        """What the settings do not say: the preset, and whether drawings are mixed in."""
        return self.preset, self.with_drawings or self.inherited_drawings is not None

    def settings(self, data: DataInfo) -> Settings:
        return _chosen(self.preset, data, **self.changes)

    def drawings(self, data: DataInfo) -> Split | None:
        if not self.with_drawings:
            return self.inherited_drawings
        preparation, inherited = preparation_for(self.settings(data), data), self.inherited_drawings
        return with_drawings(
            inherited and prepare_drawings(inherited, preparation),
            drawings_to_train_on(data, preparation),
        )

    def changing(self, **changes: Any) -> "Recipe":
        """A rate that was chosen for one optimiser does not pass to another."""
        earlier = dict(self.changes)
        optimizer = earlier.get("optimizer", PRESETS[self.preset].settings.optimizer)
        if changes.get("optimizer", optimizer) != optimizer:
            earlier.pop("learning_rate", None)
        for one, other in permutations(("colour", "fit_and_centre")):  # they cannot both be on
            if changes.get(one):
                earlier.pop(other, None)
        if "layers" in changes:  # the new list has its sizes in it
            earlier = {name: value for name, value in earlier.items() if name not in SHORTHAND}
        return replace(self, changes=changes | earlier | changes)  # the newest first

    def without_drawings(self) -> "Recipe":
        return Recipe(self.preset, self.changes)

    def for_other_data(self) -> "Recipe":
        """The same recipe, less the changes that suit only the present data, such as the rate."""
        left_behind = ("learning_rate", *FROM_THE_DATA)
        return Recipe(self.preset, {k: v for k, v in self.changes.items() if k not in left_behind})

    def edits(self, before: Settings, data: DataInfo) -> list[str]:
        """The user's own changes that make a difference from `before`, the newest first."""
        differing = differences(before, self.settings(data))
        return [name for name in self.changes if name in differing]

    def title(self, data: DataInfo) -> str:
        """Short, whatever has changed: such as "batch size 10, … (classic)"."""
        is_usual = data.is_mnist or data.source.partition(":")[0] == PRESETS[self.preset].own_data
        basis = self.preset if is_usual else f"{self.preset} on {data.name}"
        if not (edits := self.edits(Recipe(self.preset).settings(data), data)):
            return basis
        more = ", …" if len(edits) > 1 else ""
        return f"{listing(self.settings(data), edits[:1])}{more} ({basis})"
