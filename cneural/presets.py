"""Ready-made recipes, and how they adapt to other data and to the user's changes."""

import math
from dataclasses import dataclass, replace
from typing import Any

from .datasets import DataInfo
from .errors import CNeuralError
from .optimizers import OPTIMIZERS
from .settings import SPECS, Settings


@dataclass(frozen=True)
class Preset:
    summary: str
    settings: Settings


PRESETS = {
    "standard": Preset(
        "Long enough to watch, and good at real handwriting.",
        Settings(
            learning_rate=0.05,
            epochs=34,
            batch_size=128,
            optimizer="momentum",
            weight_decay=1e-4,
            init="small",
            validation=0.05,
            warp=0.9,
            thickness=1.4,
            pen_styles=0.15,
            fit_and_centre=True,
        ),
    ),
    "quick": Preset(
        "A good MNIST score in about a second.",
        Settings(learning_rate=0.6, epochs=3, batch_size=48, init="xavier", fit_and_centre=True),
    ),
    "classic": Preset(
        "The original CNeural: sigmoid, squared error, one image a step.",
        Settings(
            learning_rate=0.1,
            epochs=15,
            batch_size=1,
            activation="sigmoid",
            loss="squared-error",
            schedule="constant",
            init="uniform",
            shuffle=False,
            fit_and_centre=True,
        ),
    ),
    "best": Preset(
        "Wider and deeper; takes a few minutes.",
        Settings(
            hidden=(512, 256, 256),
            learning_rate=0.05,
            epochs=105,
            batch_size=128,
            optimizer="momentum",
            weight_decay=2e-4,
            validation=0.02,
            warp=1.1,
            thickness=0.5,
            pen_styles=0.12,
            fit_and_centre=True,
        ),
    ),
}
DEFAULT_PRESET = "standard"

# Warps and clean-up made for digits can harm other images, and their files may be sorted by class.
FOR_OTHER_DATA: dict[str, Any] = {
    "warp": 0.0,
    "thickness": 0.0,
    "pen_styles": 0.0,
    "fit_and_centre": False,
    "shuffle": True,
}
USUAL_ENERGY = 100  # the presets' rates are made for inputs of about this squared length
FEWEST_STEPS, MOST_EPOCHS = 1000, 200  # a small data set gets more epochs, within these


def choose_settings(preset: str, data: DataInfo | None = None, **changes: Any) -> Settings:
    """A preset's settings, suited to the data (MNIST if none), with the user's changes on top."""
    if preset not in PRESETS:
        raise CNeuralError(f"Preset must be one of {', '.join(PRESETS)}, not “{preset}”.")
    if unknown := changes.keys() - SPECS.keys():
        raise CNeuralError(f"There is no setting “{min(unknown)}”; there are {', '.join(SPECS)}.")
    recipe, damping = PRESETS[preset].settings, 1.0
    if data and not data.is_mnist:
        batches = math.ceil(data.train_images / recipe.batch_size)
        epochs = max(recipe.epochs, min(FEWEST_STEPS // batches, MOST_EPOCHS))
        rate = min(recipe.learning_rate, OPTIMIZERS[recipe.optimizer].usual_rate)
        recipe = replace(recipe, epochs=epochs, learning_rate=rate, **FOR_OTHER_DATA)
        # A step moves a neuron's sum by η δ ‖x‖², so large or bright images need a lower rate.
        damping = (USUAL_ENERGY / max(data.energy, USUAL_ENERGY)) ** 0.75
    settings = replace(recipe, **changes)
    if "learning_rate" in changes:
        return settings
    rate = max(1e-6, damping * _suited_rate(recipe, settings))
    return replace(settings, learning_rate=float(f"{rate:.2g}"))


def _suited_rate(recipe: Settings, settings: Settings) -> float:
    """A recipe's rate would wreck a run with another optimiser or with much smaller batches."""
    rate, batch_size = recipe.learning_rate, recipe.batch_size
    if settings.optimizer != recipe.optimizer:
        rate, batch_size = OPTIMIZERS[settings.optimizer].usual_rate, 64
    return rate * min(1, settings.batch_size / batch_size)
