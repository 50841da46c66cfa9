"""What a network makes of an image, and why."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .activations import softmax
from .arrays import Floats, Pixels
from .datasets import DataInfo
from .errors import CNeuralError
from .losses import CrossEntropy
from .network import Network, as_inputs, as_targets
from .scoring import outputs

SURE_LEAD = 0.4  # with a smaller lead over the runner-up, the network is unsure


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    confidence: float  # the label's output, from 0 to 1
    runner_up: str
    unsure: bool
    outputs: Floats  # one for each class


def predict(network: Network, images: Pixels, class_names: tuple[str, ...]) -> list[Prediction]:
    predictions = []
    for row in outputs(network, images):
        best, second = np.argsort(-row, kind="stable")[:2]
        unsure = bool(row[best] - row[second] < SURE_LEAD)
        predictions.append(
            Prediction(class_names[best], float(row[best]), class_names[second], unsure, row)
        )
    return predictions


@np.errstate(all="ignore")
def evidence(network: Network, image: Pixels, chosen: int) -> Floats:
    """For each pixel, how much brightening it would favour class `chosen`; the largest is ±1.

    This is BP2 taken one layer further, to the input. A confident answer's error would vanish in
    float32, so we pick the target y that gives the same error at full size: −1 for the chosen
    class, and +1 shared among its rivals.
    """
    network, x = replace(network, loss=CrossEntropy()), as_inputs(image[None])
    z, a = network.forward(x)
    is_chosen = as_targets(np.array([chosen]), network.sizes[-1])
    error = softmax(np.where(is_chosen, -np.inf, z[-1])) - is_chosen
    trace = network.backprop(x, a[-1] - error)
    favour: Floats = -network.weights[0].T.dot(trace.delta[0]).reshape(image.shape)
    return favour / (np.abs(favour).max() or 1)


def as_images(given: ArrayLike, data: DataInfo) -> Pixels:
    """A stack of uint8 images from what a caller of the API may reasonably pass."""
    array, shape = np.asarray(given), (data.height, data.width)
    if not array.size or (array.shape[-2:] != shape and array.shape[-1:] != (np.prod(shape),)):
        raise CNeuralError(
            f"This run reads arrays of {data.height} x {data.width} pixels, not of shape "
            f"{array.shape}. For a picture file, use predict_picture."
        )
    if array.dtype.kind not in "buif" or not (array.min() >= 0 and array.max() <= 255):
        raise CNeuralError("Pixels must be numbers from 0 to 255, or floats from 0 to 1.")
    if array.dtype.kind in "bf":
        array = np.rint(array * (255 if array.max() <= 1 else 1))
    return array.astype(np.uint8, copy=False).reshape(-1, *shape)
