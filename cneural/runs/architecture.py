"""Which layers a run's settings make for its data, and whether they can be trained."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from math import prod

import numpy as np

from ..arrays import CHANNELS, Floats
from ..datasets import DataInfo
from ..errors import CNeuralError
from ..handwriting.preparation import Preparation
from ..kinds import kind_of, layer_numbers
from ..kinds.dense import DenseKind
from ..kinds.item import Item
from ..kinds.patches import MeanKind
from ..kinds.stack import Plan, Stack
from ..nn.activations import ACTIVATIONS
from ..nn.dense import Dense
from ..nn.initialisers import INITIALISERS
from ..nn.layer import Layer
from ..nn.losses import LOSSES, LinearSquaredError, Loss
from ..nn.network import Network, with_arrays
from ..nn.tasks import Classification, Regression, Task, YesOrNo
from .layer_list import Layers, items_of
from .randomness import Purpose, generator
from .settings import FOR_IMAGES, MAX_LAYERS, SPECS, Settings

MAX_PARAMETERS = 25_000_000
MAX_BATCH_VALUES = 100_000_000  # the numbers that backprop holds for one batch
SMALLEST_TRACED, LARGEST_UNTRACED = 16, 32  # pixels a side


def preparation_for(settings: Settings, data: DataInfo) -> Preparation:
    """Marks that are fitted already stay as they are, and drawings are made to look like them."""
    as_given = Preparation(
        data.height,
        data.width,
        fit_and_centre=settings.fit_and_centre,
        light_background=data.light_background != settings.invert,
        colour=settings.colour and not settings.fit_and_centre,
        white=settings.white,
        invert=settings.invert,
    )
    if not (look := data.look) or data.is_mnist or not settings.fit_and_centre:
        return as_given
    sides = (data.height, data.width)
    if min(sides) < SMALLEST_TRACED or (look.is_steady and max(sides) <= LARGEST_UNTRACED):
        return replace(as_given, mark_size=max(0.3, look.mark_size), pen_width=look.stroke_width)
    return replace(as_given, height=Preparation.height, width=Preparation.width, traces_data=True)


def task_for(settings: Settings, data: DataInfo) -> Task:
    if not data.class_names:
        return Regression()
    if data.space and len(data.class_names) == 2:
        return YesOrNo(settings.label_smoothing)
    return Classification(len(data.class_names), settings.label_smoothing)


def loss_for(settings: Settings, task: Task) -> Loss:
    """One output cannot share anything out, so softmax gives way to what it is for two classes."""
    if isinstance(task, Regression):
        return LinearSquaredError()
    is_alone = task.outputs == 1 and settings.loss == "cross-entropy"
    return LOSSES["sigmoid-cross-entropy" if is_alone else settings.loss]


def plan_layers(settings: Settings, data: DataInfo) -> list[Plan]:
    """A plan for each of the network's `all_layers`. An impossible list of layers is refused."""
    return _stack_for(settings, data).plans


def blank_network(settings: Settings, data: DataInfo) -> Network:
    """The network with arrays of the right shapes, which take no memory."""
    layers, shape = tuple(_stack_for(settings, data).layers), _input_shape(settings, data)
    shape = (prod(shape),) if isinstance(layers[0], Dense) else shape
    task = task_for(settings, data)
    return Network(shape, layers, loss_for(settings, task), task)


def build_network(settings: Settings, data: DataInfo, arrays: Iterable[Floats]) -> Network:
    """`arrays` are in the order of `Network.arrays`."""
    given = iter(arrays)
    return blank_network(settings, data).with_each_array(lambda _: next(given))


def untrained_network(settings: Settings, data: DataInfo) -> Network:
    rng, initialise = generator(settings.seed, Purpose.WEIGHTS), INITIALISERS[settings.init]
    plans = iter(plan_layers(settings, data))

    def started(layer: Layer) -> Layer:
        plan = next(plans)
        drawn = plan.start(rng, initialise) if plan.start else {}
        names = layer.learns + layer.tracks
        arrays = {n: drawn[n] if n in drawn else np.array(getattr(layer, n)) for n in names}
        if plan.gain != 1:
            arrays[names[0]] *= plan.gain
        return with_arrays(layer, arrays)

    return blank_network(settings, data).with_layers(started)


def _input_shape(settings: Settings, data: DataInfo) -> tuple[int, ...]:
    if data.space:
        return (data.width,)
    image = preparation_for(settings, data)
    return (len(CHANNELS) if image.colour else 1, *image.size)


def _stack_for(settings: Settings, data: DataInfo) -> Stack:
    shape, outputs = _input_shape(settings, data), task_for(settings, data).outputs
    return _stack(
        settings.layers, settings.activation, settings.kernel, settings.dropout, shape, outputs
    )


@lru_cache(maxsize=64)  # panels ask many times a second
def _stack(
    layers: Layers,
    activation: str,
    kernel: int,
    dropout: float,
    shape: tuple[int, ...],
    outputs: int,
) -> Stack:
    items = items_of(layers)
    stack = Stack(
        shape, ACTIVATIONS[activation], kernel, dropout, sum(bool(i.inner) for i in items)
    )
    for item in items:
        item.add_to(stack)
        stack.item += 1
    if len(stack.shape) == 2:  # the outputs need one column for an image, not one for each patch
        Item(MeanKind).add_to(stack)
    DenseKind.plan(stack, outputs)  # the loss chooses the outputs' function
    return stack


def count_parameters(plans: list[Plan]) -> int:
    return sum(getattr(plan.layer, name).size for plan in plans for name in plan.layer.learns)


def count_multiplications(plans: list[Plan]) -> int:
    """In one image's forward pass."""
    return sum(plan.multiplications for plan in plans)


def largest_batch(plans: list[Plan]) -> int:
    return MAX_BATCH_VALUES // sum(plan.values for plan in plans)


def is_digits(settings: Settings, data: DataInfo) -> bool:
    """Whether generated digits could pass for this data's images."""
    image = preparation_for(settings, data)
    form = (image.shape, data.class_names, image.light_background)
    return form == ((28, 28), tuple("0123456789"), False)


def check_feasible(settings: Settings, data: DataInfo, epoch_size: int) -> None:
    """Refuse settings that are each allowed, but not together or not for this data."""
    if settings.colour and not data.has_colour:
        raise CNeuralError(f"The images of {data.name} have no colour. Turn colour off.")
    if settings.colour and settings.fit_and_centre:
        raise CNeuralError("Fit and centre redraws marks in grey. Turn either it or colour off.")
    _check_suits_points(settings, data)
    plans = plan_layers(settings, data)
    _check_layers(blank_network(settings, data), settings.batch_size)
    if (parameters := count_parameters(plans)) > MAX_PARAMETERS:
        raise CNeuralError(
            f"These layers have {parameters:,} weights and biases; the limit is {MAX_PARAMETERS:,}."
        )
    if not (most := largest_batch(plans)):
        raise CNeuralError("These layers are too large for even one image at a time.")
    if min(settings.batch_size, epoch_size) > most:
        raise CNeuralError(f"With layers this large, the limit on the batch size is {most:,}.")
    if settings.pen_styles and not is_digits(settings, data):
        raise CNeuralError(
            f"Pen styles are light digits 0-9 on a dark 28 x 28 ground, which {data.name} is not. "
            "Set pen styles to 0."
        )
    if settings.shift > (most := min(preparation_for(settings, data).size) // 2):
        raise CNeuralError(f"With images of this size, the limit on the shift is {most}.")
    if settings.dropout and len(plans) == 1:
        raise CNeuralError("Dropout silences hidden neurons, and this network has none.")
    if settings.early_stopping and not settings.validation:
        raise CNeuralError("Early stopping watches the validation images; give it a share above 0.")


def _check_suits_points(settings: Settings, data: DataInfo) -> None:
    for name in FOR_IMAGES if data.space else ():
        if getattr(settings, name) != getattr(Settings, name):
            raise CNeuralError(f"{SPECS[name].label} is for images, and {data.name} is points.")
    if not data.class_names and (settings.loss != "squared-error" or settings.label_smoothing):
        raise CNeuralError(
            f"The answers in {data.name} are numbers, not classes, so its loss is squared-error, "
            "without label smoothing."
        )


def _check_layers(network: Network, batch_size: int) -> None:
    numbers, met = layer_numbers(network), set()
    if (hidden := numbers[-1] - 1) > MAX_LAYERS:
        raise CNeuralError(f"This network has {hidden} hidden layers; the limit is {MAX_LAYERS}.")
    for number, layer in zip(numbers, network.all_layers, strict=True):
        kind = kind_of(layer)
        if batch_size < kind.smallest_batch:
            raise CNeuralError(
                f"Layer {number}'s {kind.title} needs batches of at least {kind.smallest_batch}."
            )
        if kind.word and (number, kind.role) in met:
            raise CNeuralError(f"Layer {number} has “{kind.word}” after another layer of its kind.")
        if kind.word:
            met.add((number, kind.role))
