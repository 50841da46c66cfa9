"""Which layers a run's settings make for its data, and whether they can be trained."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import prod

from ..arrays import Floats
from ..datasets import DataInfo
from ..errors import CNeuralError
from ..handwriting.preparation import Preparation
from ..nn.activations import ACTIVATIONS
from ..nn.convolution import Convolution, Flatten, MaxPool
from ..nn.layers import Dense, Dropout, Layer
from ..nn.losses import LOSSES
from ..nn.network import Network
from .settings import Settings

MAX_PARAMETERS = 25_000_000
MAX_BATCH_VALUES = 100_000_000  # the numbers that backprop holds for one batch
SMALLEST_TRACED, LARGEST_UNTRACED = 16, 32  # pixels a side


@dataclass(frozen=True)
class Plan:
    """A layer with weights, before it has any."""

    shape: tuple[int, ...]  # of its weights
    positions: int = 1  # at which they are used in one image
    pooled: tuple[int, int] | None = None  # the height and width of a convolution's final maps


def preparation_for(settings: Settings, data: DataInfo) -> Preparation:
    """Marks that are fitted already stay as they are, and drawings are made to look like them."""
    as_given = Preparation(
        data.height,
        data.width,
        fit_and_centre=settings.fit_and_centre,
        light_background=data.light_background != settings.invert,
        white=settings.white,
        invert=settings.invert,
    )
    if not (look := data.look) or data.is_mnist or not settings.fit_and_centre:
        return as_given
    sides = (data.height, data.width)
    if min(sides) < SMALLEST_TRACED or (look.is_steady and max(sides) <= LARGEST_UNTRACED):
        return replace(as_given, mark_size=max(0.3, look.mark_size), pen_width=look.stroke_width)
    return replace(as_given, height=Preparation.height, width=Preparation.width, traces_data=True)


def plan_layers(settings: Settings, data: DataInfo) -> list[Plan]:
    plans, size, image = [], settings.kernel, preparation_for(settings, data)
    maps, height, width = 1, image.height, image.width
    for block, filters in enumerate(settings.conv, start=1):
        if min(height, width) <= size:
            raise CNeuralError(
                f"This network does not fit images of {image.width} x {image.height} pixels. "
                f"Convolution {block} gets {width} x {height}, but a filter of {size} x {size} and "
                f"pooling need {size + 1} x {size + 1}. Use fewer blocks or smaller filters."
            )
        height, width = height - size + 1, width - size + 1
        plans.append(Plan((filters, maps, size, size), height * width, (height // 2, width // 2)))
        maps, height, width = filters, height // 2, width // 2
    inputs = maps * height * width
    for neurons in (*settings.hidden, len(data.class_names)):
        plans.append(Plan((neurons, inputs)))
        inputs = neurons
    return plans


def build_network(
    settings: Settings, data: DataInfo, parameters: Iterable[tuple[Floats, Floats]]
) -> Network:
    """`parameters` are the weights and biases of each layer that `plan_layers` lists."""
    given, activation = iter(parameters), ACTIVATIONS[settings.activation]
    layers: list[Layer] = []
    for _ in settings.conv:
        # Our activations keep numbers in order, so pooling first gives the same for less work.
        layers += [Convolution(*next(given)), MaxPool(), activation]
    if settings.conv:
        layers.append(Flatten())
    for w, b in given:
        if settings.dropout and layers:  # neurons are dropped, never pixels
            layers.append(Dropout(settings.dropout))
        layers += [Dense(w, b), activation]
    layers.pop()  # the loss chooses the outputs' function
    image = preparation_for(settings, data)
    shape = (1, image.height, image.width) if settings.conv else (image.height * image.width,)
    return Network(shape, tuple(layers), LOSSES[settings.loss], settings.label_smoothing)


def count_parameters(plans: list[Plan]) -> int:
    return sum(prod(plan.shape) + plan.shape[0] for plan in plans)


def count_multiplications(plans: list[Plan]) -> int:
    """In one image's forward pass."""
    return sum(prod(plan.shape) * plan.positions for plan in plans)


def largest_batch(plans: list[Plan]) -> int:
    sums = sum(plan.shape[0] * plan.positions for plan in plans)
    patches = sum(prod(plan.shape[1:]) * plan.positions for plan in plans if plan.positions > 1)
    return MAX_BATCH_VALUES // (sums + (patches or plans[0].shape[1]))


def is_digits(settings: Settings, data: DataInfo) -> bool:
    """Whether generated digits could pass for this data's images."""
    image = preparation_for(settings, data)
    form = (image.height, image.width, data.class_names, image.light_background)
    return form == (28, 28, tuple("0123456789"), False)


def check_feasible(settings: Settings, data: DataInfo, epoch_size: int) -> None:
    """Refuse settings that are each allowed, but not together or not for this data."""
    plans = plan_layers(settings, data)
    if (parameters := count_parameters(plans)) > MAX_PARAMETERS:
        raise CNeuralError(
            f"These layers have {parameters:,} weights and biases; the limit is {MAX_PARAMETERS:,}."
        )
    if not (most := largest_batch(plans)):
        raise CNeuralError("These filters are too many and too large for even one image at a time.")
    if min(settings.batch_size, epoch_size) > most:
        raise CNeuralError(f"With layers this large, the limit on the batch size is {most:,}.")
    if settings.pen_styles and not is_digits(settings, data):
        raise CNeuralError(
            f"Pen styles are light digits 0-9 on a dark 28 x 28 ground, which {data.name} is not. "
            "Set pen styles to 0."
        )
    if settings.dropout and len(plans) == 1:
        raise CNeuralError("Dropout silences hidden neurons, and this network has none.")
    if settings.early_stopping and not settings.validation:
        raise CNeuralError("Early stopping watches the validation images; give it a share above 0.")
