"""Ready-made recipes, and how they adapt to other data and to the user's changes."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..datasets import NAMED_SETS, TINY, DataInfo
from ..datasets.point_space import MOST_PAINTED
from ..errors import CNeuralError
from ..nn.optimizers import OPTIMIZERS
from .architecture import largest_batch, plan_layers, preparation_for
from .layer_list import items_of
from .settings import FOR_IMAGES, PREPARATION, SPECS, Settings


@dataclass(frozen=True)
class Preset:
    summary: str
    settings: Settings
    without_augmentation: Mapping[str, Any] = field(default_factory=dict)  # for such data
    other_sizes: Mapping[str, Any] = field(default_factory=dict)  # for images unlike MNIST's
    for_photos: Mapping[str, Any] = field(default_factory=dict)  # in colour, and not tiny
    own_data: str = ""  # the name of the data that it is made for, if that is not MNIST


# Momentum, a warm-up and smoothed targets reach an accuracy in far fewer epochs than plain descent.
_BRISK = Settings(optimizer="momentum", schedule="warm-up", fit_and_centre=True)
_ON_POINTS = Settings(
    activation="tanh",
    optimizer="adam",
    learning_rate=0.03,
    epochs=300,
    batch_size=16,
    init="xavier",
)

PRESETS = {
    "standard": Preset(
        "Dense, long enough to watch, and good at real handwriting.",
        _BRISK.changing(
            learning_rate=0.2,
            epochs=24,
            batch_size=256,
            weight_decay=2e-4,
            init="small",
            validation=0.05,
            warp=0.9,
            thickness=1.4,
            pen_styles=0.12,
        ),
        {"epochs": 34, "weight_decay": 1e-4},
    ),
    "quick": Preset(
        "A good MNIST score in under a second.",
        _BRISK.changing(
            learning_rate=0.55,
            epochs=2,
            batch_size=256,
            label_smoothing=0.05,
            init="xavier",
        ),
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
    "quick-conv": Preset(
        "A small convolutional network: 99% in a few seconds.",
        _BRISK.changing(
            layers="conv(16, size=7, stride=3), conv(48, size=5, stride=3), dense(256)",
            optimizer="adam",
            learning_rate=0.02,
            epochs=3,
            batch_size=256,
            label_smoothing=0.1,
            init="xavier",
        ),
        # Those strides fit 28 pixels exactly. On other images they would skip the edges.
        other_sizes={"layers": "conv(8), pool, conv(24), pool, dense(128)"},
    ),
    "conv": Preset(
        "Convolutional, for watching and for handwriting.",
        _BRISK.changing(
            conv=(12, 32),
            learning_rate=0.18,
            epochs=5,
            batch_size=128,
            weight_decay=1e-4,
            label_smoothing=0.1,
            init="xavier",
            validation=0.02,
            warp=0.7,
            thickness=0.5,
            pen_styles=0.12,
        ),
        {
            "conv": (16, 32),
            "kernel": 3,
            "hidden": 192,
            "init": "he",
            "epochs": 12,
            "weight_decay": 5e-4,
        },
    ),
    "best": Preset(
        "A larger convolutional network; takes a few minutes.",
        _BRISK.changing(
            conv=(24, 64),
            hidden=(256,),
            learning_rate=0.07,
            epochs=24,
            batch_size=64,
            weight_decay=1.5e-4,
            dropout=0.1,
            label_smoothing=0.1,
            validation=0.02,
            warp=0.9,
            thickness=0.5,
            pen_styles=0.08,
        ),
        {"weight_decay": 5e-4},
        # Padding keeps a photo's edges, which are not blank as a digit's are.
        for_photos={
            "layers": "conv(24, size=3, padding=1), pool, batchnorm, "
            "conv(48, size=3, padding=1), pool, batchnorm, "
            "conv(96, size=3, padding=1), pool, batchnorm, dense(128), batchnorm",
            "learning_rate": 0.12,
            "epochs": 11,
            "dropout": 0,
        },
    ),
    "deep": Preset(
        "Fifty dense layers, which learn because residual blocks carry the error back.",
        _BRISK.changing(
            layers="dense(64), batchnorm, 24*residual(dense, batchnorm, dense), dense, batchnorm",
            learning_rate=0.4,
            epochs=4,
            batch_size=256,
            label_smoothing=0.05,
        ),
    ),
    "attention": Preset(
        "A small transformer: the image is cut into patches, which attend to each other.",
        _BRISK.changing(
            layers="patches, dense(64), positions, residual(layernorm, attention(4), dense), "
            "residual(layernorm, dense, dense), layernorm, mean, dense(128)",
            optimizer="adam",
            learning_rate=0.01,
            epochs=17,
            batch_size=256,
            label_smoothing=0.1,
            init="xavier",
            warp=0.35,
        ),
    ),
    "tiny": Preset(
        "4-3-2 neurons on pictures of 2 x 2 pixels: small enough to do by hand.",
        Settings.of(
            hidden=(3,),  # two can do it, but get stuck from one start in five
            learning_rate=1,
            epochs=80,
            batch_size=1,
            activation="sigmoid",
            loss="squared-error",
            schedule="constant",
            init="xavier",
        ),
        own_data=TINY,
    ),
    "blobs": Preset(
        "One neuron parts two clouds of points with a line.",
        # Seed 0 happens to start on the right line, with nothing left to see.
        _ON_POINTS.changing(hidden=(), optimizer="sgd", learning_rate=0.05, epochs=60, seed=1),
        own_data="blobs",
    ),
    "xor": Preset(
        "Four corners, which no one line can part.",
        _ON_POINTS.changing(hidden=(4, 2), epochs=150),
        own_data="xor",
    ),
    "circle": Preset(
        "A ring round a disc. Watch the plane fold until a line parts them.",
        _ON_POINTS.changing(hidden=(4, 2), epochs=150),
        own_data="circle",
    ),
    "spiral": Preset(
        "Two arms wound round each other, which take more neurons.",
        _ON_POINTS.changing(hidden=(16, 8)),
        own_data="spiral",
    ),
    "wave": Preset(
        "A curve to fit. The answer is a number, and not a class.",
        _ON_POINTS.changing(hidden=(8,), loss="squared-error"),
        own_data="wave",
    ),
}
DEFAULT_PRESET = "standard"

MNIST_SIZE = (28, 28)
# These follow from the data, and do not carry over from one data set to another.
FROM_THE_DATA = ("warp", "thickness", "pen_styles", "flip", "shift", "shuffle", *PREPARATION)
SMALL_SET = 10_000  # images; so few of handwriting need augmenting
SMALLEST_THICKENED = 20  # pixels a side; a pixel more or less would wreck smaller marks
SMALLEST_PHOTO, SHIFTED_SHARE = 24, 1 / 16  # pixels a side, and the share of that to shift by
# Nothing in the pixels says whether a mirror changes the class, so only these names allow it.
SAME_IN_A_MIRROR = set(NAMED_SETS["cifar-10"].class_names)
USUAL_BATCH = 64  # for which the optimisers' usual rates are made
USUAL_ENERGY = 100  # the presets' rates are made for inputs of about this squared length
FEWEST_STEPS, MOST_EPOCHS = 1000, 200  # a small data set gets more epochs, within these
WATCHED_SHARE = 0.1  # held back for early stopping, by a preset that validates on nothing


def data_for(preset: str | None) -> str:
    """What to load for a preset when no data is named."""
    return PRESETS[preset or DEFAULT_PRESET].own_data or "mnist"


def preset_for(data: DataInfo, otherwise: str = DEFAULT_PRESET) -> str:
    """The preset that is made for this data, if there is one."""
    made_for = {each.own_data: name for name, each in PRESETS.items() if each.own_data}
    if data.space:  # the largest of these can learn most points of a user's own
        otherwise = "spiral" if data.class_names else "wave"
        return made_for.get(data.source.partition(":")[0], otherwise)
    return made_for.get(data.source, otherwise)


def choose_settings(preset: str, data: DataInfo | None = None, **changes: Any) -> Settings:
    """A preset's settings, suited to the data (MNIST if none), with the user's changes on top."""
    if preset not in PRESETS:
        raise CNeuralError(f"Preset must be one of {', '.join(PRESETS)}, not “{preset}”.")
    if unknown := changes.keys() - SPECS.keys():
        raise CNeuralError(f"There is no setting “{min(unknown)}”; there are {', '.join(SPECS)}.")
    recipe = PRESETS[preset].settings
    settings, damping = recipe.changing(**changes), 1.0
    if data and data.space:
        recipe = _for_points(recipe, data)
        settings = recipe.changing(**changes)
    elif data and not data.is_mnist and preset_for(data, otherwise="") != preset:
        recipe = _for_other_data(PRESETS[preset], data, changes)
        settings = _fitted(recipe.changing(**changes), data, changes)
        # A step moves a neuron's sum by η δ ‖x‖², so large or bright images need a lower rate.
        usual = 2 * USUAL_ENERGY if settings.conv else USUAL_ENERGY  # a filter sees only a part
        if not _normalises_first_layer(settings):
            damping = (usual / max(_energy(settings, data), usual)) ** 0.75
    implied = _implied(recipe, settings)
    implied["learning_rate"] = suited_rate(recipe, settings, damping)
    return settings.changing(**implied | changes)


def suited_rate(before: Settings, after: Settings, damping: float = 1) -> float:
    """Convert the rate of `before` to suit the optimiser, batches and layers of `after`."""
    rate, usual_rate = before.learning_rate, OPTIMIZERS[after.optimizer].usual_rate
    if after.optimizer != before.optimizer:
        # Ten times one optimiser's usual rate becomes ten times the other's.
        rate *= usual_rate / OPTIMIZERS[before.optimizer].usual_rate
        if after.optimizer == "sgd":  # nothing evens out its steps, so it is the first to blow up
            rate = min(rate, (2 if after.conv else 5) * usual_rate)
    rate *= min(1, after.batch_size / before.batch_size)
    if (deeper := _depth(after) - _depth(before)) > 0:
        rate /= 1 + deeper / 2
    if after.conv and not before.conv:  # a filter's gradient is summed over all its positions
        rate = min(rate, 2 * usual_rate)
    if _has_bare_blocks(after) and not _has_bare_blocks(before):
        rate = min(rate, usual_rate / 2)
    if before.schedule == "warm-up" != after.schedule:
        rate = min(rate, usual_rate)
    rate = min(max(1e-6, damping * rate), 1000)  # the range that the setting allows
    return rate if rate == before.learning_rate else float(f"{rate:.2g}")


def _depth(settings: Settings) -> int:
    """The layers that count against the rate. Blocks do not, nor those that are normalised."""
    if "batchnorm" in settings.layers:
        return min(1, len(settings.layers))
    return len(settings.conv) + len(settings.hidden)


def _normalises_first_layer(settings: Settings) -> bool:
    """Then the size of the inputs makes no difference to the rest."""
    return [each for each in settings.layers if each != "pool"][1:2] == ["batchnorm"]


def _from_last_block(settings: Settings) -> tuple[str, ...]:
    """The last block and the layers that follow it, or nothing if there is no block."""
    blocks = [i for i, item in enumerate(items_of(settings.layers)) if item.inner]
    return settings.layers[blocks[-1] :] if blocks else ()


def _has_bare_blocks(settings: Settings) -> bool:
    """What blocks add up grows quickly, unless it is normalised before the outputs."""
    ending = _from_last_block(settings)
    return bool(ending) and not {"batchnorm", "layernorm"}.intersection(ending)


def _implied(recipe: Settings, settings: Settings) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    if recipe.init == "small" and (settings.conv or len(settings.layers) > 1):
        implied["init"] = "he"  # a small start fades to nothing on its way through more layers
    if recipe.init == "uniform" and _from_last_block(settings):
        implied["init"] = "he"  # and a large one grows with every block
    if settings.early_stopping and not recipe.validation:
        implied["validation"] = WATCHED_SHARE
    if not _depth(settings):
        implied["dropout"] = 0.0
    return implied


def _for_points(recipe: Settings, data: DataInfo) -> Settings:
    """A large table gets larger batches and fewer epochs, so that it too is learned in seconds."""
    recipe = recipe.changing(**{name: getattr(Settings, name) for name in FOR_IMAGES})
    if not data.class_names:
        recipe = replace(recipe, loss="squared-error", label_smoothing=0)
    if (times := data.train_images // MOST_PAINTED) > 0:
        batch_size, epochs = (
            max(recipe.batch_size, 128),
            max(min(recipe.epochs, 3), recipe.epochs // (2 * times)),
        )
        recipe = replace(recipe, batch_size=batch_size, epochs=epochs)
    return recipe


def _for_other_data(preset: Preset, data: DataInfo, changes: dict[str, Any]) -> Settings:
    """The presets go as fast as MNIST allows. Unknown data gets smaller and safer steps."""
    suits_colour = data.has_colour and not (data.is_marks or changes.get("fit_and_centre"))
    colour = data.has_colour and SPECS["colour"].check(changes.get("colour", suits_colour))
    is_marks = data.is_marks and not colour
    recipe = replace(
        preset.settings,
        shuffle=True,  # the file may be sorted by class
        pen_styles=0,  # a 7 of another script is not our 7
        colour=colour,
        fit_and_centre=is_marks,
        invert=is_marks and data.light_background,
        white=data.look.white if data.look else 255,
    )
    image = preparation_for(recipe.changing(**changes), data)
    if (image.height, image.width) != MNIST_SIZE:
        recipe = recipe.changing(**preset.other_sizes)
    if not (is_marks and data.train_images <= SMALL_SET):  # warps made for digits can harm others
        recipe = recipe.changing(warp=0, thickness=0, **preset.without_augmentation)
    elif min(image.height, image.width) < SMALLEST_THICKENED:
        recipe = replace(recipe, thickness=0, warp=recipe.warp / 2)
    if preset.settings.augments and colour and min(image.size) >= SMALLEST_PHOTO:
        recipe = recipe.changing(
            **preset.for_photos,
            flip=not data.is_marks and {*map(str.lower, data.class_names)} <= SAME_IN_A_MIRROR,
            shift=round(SHIFTED_SHARE * min(image.size)),
        )
    if not _normalises_first_layer(recipe):
        usual_rate = OPTIMIZERS[recipe.optimizer].usual_rate
        recipe = replace(recipe, learning_rate=min(recipe.learning_rate, usual_rate))
    batch_size = min(recipe.batch_size, USUAL_BATCH if recipe.conv else 2 * USUAL_BATCH)
    batches = math.ceil(data.train_images / batch_size)
    return replace(
        recipe,
        batch_size=batch_size,
        epochs=max(recipe.epochs, min(FEWEST_STEPS // batches, MOST_EPOCHS)),
    )


def _energy(settings: Settings, data: DataInfo) -> float:
    """The mean of ‖x‖² over the prepared images: about 90 for MNIST."""
    image, look = preparation_for(settings, data), data.look
    pixels = math.prod(image.shape)
    if not look or image.traces_data:
        return 0.9 * pixels if image.light_background else USUAL_ENERGY
    mean, mean_square = look.mean * 255 / image.white, look.mean_square * (255 / image.white) ** 2
    return pixels * (1 - 2 * mean + mean_square if image.invert else mean_square)


def _fitted(settings: Settings, data: DataInfo, given: Collection[str]) -> Settings:
    """A preset's own convolution shrinks to fit small images, and its batch to fit large ones."""
    smaller = []
    if not {"conv", "kernel", "layers"}.intersection(given):
        blocks = range(len(settings.conv), 0, -1)
        smaller = [settings.changing(kernel=3, conv=settings.conv[:count]) for count in blocks]
    for each in (settings, *smaller):
        with suppress(CNeuralError):
            most = largest_batch(plan_layers(each, data))
            if "batch_size" in given or not most:
                return each
            return replace(each, batch_size=min(each.batch_size, most))
    return settings  # to be refused with the reason
