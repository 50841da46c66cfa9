"""What a network makes of an image, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Examples, Floats, Pixels, as_inputs, as_pictures
from ..errors import CNeuralError
from ..nn.activations import softmax
from ..nn.losses import CrossEntropy
from ..nn.network import Network
from ..nn.trace import Trace
from .familiarity import References, directions_of

SURE_LEAD = 0.4  # with a smaller lead over the runner-up, the network is unsure
PIECE, PIECE_VALUES = 500, 1_200_000  # images, and numbers in all the layers, to work on at a time


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    confidence: float  # the label's output, from 0 to 1
    runner_up: str
    unsure: bool
    outputs: Floats  # one for each class
    unfamiliar: bool = False  # no training image is like it, whatever the outputs say
    box: tuple[int, int, int, int] | None = None  # in a picture: left, top, right and bottom
    digits: tuple["Prediction", ...] = ()  # of a picture, in reading order
    value: float | None = None  # of a fitted curve, in the data's own units


def pieces_of(network: Network, count: int) -> list[slice]:
    """Enough images at a time for fast products, and few enough to need little memory."""
    size = PIECE
    if count > 1 and len(network.input_shape) > 1:  # maps and patches are many numbers an image
        with np.errstate(all="ignore"):
            nodes = network.trace(np.zeros(prod(network.input_shape), np.float32)).all_nodes
        size = max(1, min(size, PIECE_VALUES // sum(node.output.size for node in nodes)))
    return [slice(start, start + size) for start in range(0, count, size)]


def trace_in_pieces(network: Network, images: Examples) -> Iterator[Trace]:
    for piece in pieces_of(network, len(images)):
        with np.errstate(all="ignore"):
            trace = network.trace(as_inputs(images[piece]))
        yield trace


def outputs(network: Network, images: Examples) -> Floats:
    """A row for each image, with the output for each class, or the one number that is fitted."""
    traces = trace_in_pieces(network, images)
    return np.concatenate([network.task.votes(trace.outputs).T for trace in traces])


def ceiling(network: Network) -> float:
    """The output that the network is trained to give the right class: 1, less any smoothing."""
    return float(network.targets(np.array([0, 1])).max())


def is_smoothed(network: Network) -> bool:
    return network.task.smoothing > 0


def predict(
    network: Network,
    images: Examples,
    class_names: tuple[str, ...],
    references: References | None = None,
) -> list[Prediction]:
    predictions = []
    sure_lead = SURE_LEAD * (1 - network.task.smoothing)
    for trace in trace_in_pieces(network, images):
        are_unfamiliar = np.zeros(trace.outputs.shape[1], bool)
        if references:
            are_unfamiliar = references.are_unfamiliar(directions_of(trace))
        for row, is_unfamiliar in zip(
            network.task.votes(trace.outputs).T, are_unfamiliar.tolist(), strict=True
        ):
            best, second = np.argsort(-row, kind="stable")[:2]
            unsure = bool(row[best] - row[second] < sure_lead)
            label, runner_up = class_names[best], class_names[second]
            predictions.append(
                Prediction(label, float(row[best]), runner_up, unsure, row, is_unfamiliar)
            )
    return predictions


@np.errstate(all="ignore")
def saliency(network: Network, image: Pixels, chosen: int) -> Floats:
    """For each pixel or channel, how much brightening it would favour class `chosen`, up to ±1.

    This is BP2 taken one layer further, to the input. A confident answer's error would vanish in
    float32, so we pick the target y that gives the same error at full size: −1 for the chosen
    class, and +1 shared among its rivals.
    """
    network, x = replace(network, loss=CrossEntropy()), as_inputs(image[None])
    z, a = network.forward(x)
    is_chosen = (np.arange(len(z[-1])) == chosen)[:, None]
    error = softmax(np.where(is_chosen, -np.inf, z[-1])) - is_chosen
    first = network.backprop(x, a[-1] - error).nodes[0]
    favour: Floats = -as_pictures(first.input_error(), image.shape)[0]
    return favour / (np.abs(favour).max() or 1)


def as_images(given: ArrayLike, *shapes: tuple[int, ...]) -> Pixels:
    """A stack of uint8 images from what a caller of the API may reasonably pass."""
    array = np.asarray(given)
    fitting = [
        each
        for each in shapes
        if each == array.shape[-len(each) :] or (prod(each),) == array.shape[-1:]
    ]
    if not (array.size and fitting):
        raise CNeuralError(
            f"This run reads arrays of {shapes[0][0]} x {shapes[0][1]} pixels, not of shape "
            f"{array.shape}. For a picture file, use predict_picture."
        )
    if array.dtype.kind not in "buif" or not (array.min() >= 0 and array.max() <= 255):
        raise CNeuralError("Pixels must be numbers from 0 to 255, or floats from 0 to 1.")
    if array.dtype.kind in "bf":
        array = np.rint(array * (255 if array.max() <= 1 else 1))
    return array.astype(np.uint8, copy=False).reshape(-1, *fitting[0])
