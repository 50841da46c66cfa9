"""The usual slips in each exercise: its name, and a function that makes it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import ours
from .ours import sigmoid, sigmoid_prime

Slips = dict[str, Any]  # each a function of the exercise's arguments
STAR = "It uses *, which works cell by cell, where the matrix product @ is needed."
NO_SLOPE = "The slope is missing."
SUMMED = "It is the total over the images, not their mean."


def _forward_with(layer: Callable[..., Any], reads_z: bool = False) -> Callable[..., Any]:
    def forward(weights: Any, biases: Any, x: Any, sigmas: Any) -> Any:
        z: list[Any] = []
        a = [x]
        for w, b, sigma in zip(weights, biases, sigmas, strict=True):
            z.append(layer(w, z[-1] if reads_z and z else a[-1], b))
            a.append(sigma(z[-1]))
        return z, a

    return forward


def _powers(z: Any) -> Any:
    return np.exp(z - z.max(axis=0))


def _squares(image: Any) -> Any:
    return image.reshape(len(image) // 2, 2, -1, 2)


def _spread(delta: Any) -> Any:
    return np.kron(delta, np.ones((2, 2)))


SLIPS: dict[str, Slips] = {
    "matrix_product": {
        "It multiplies cell by cell, and not rows by columns.": lambda a, b: a * b,
        "The two matrices are the wrong way round.": lambda a, b: b @ a,
        "It goes along a row of b, not down a column.": lambda a, b: a @ b.T,
        "Each product replaces the last, and is not added to it.": lambda a, b: a[:, -1:] @ b[-1:],
    },
    "sigmoid": {
        "The power has lost its minus sign.": lambda z: sigmoid(-z),
        "Brackets are missing, so it divides by 1 alone.": lambda z: 1 + np.exp(-z),
        "The power is taken from 1, not added to it.": lambda z: 1 / (1 - np.exp(-z)),
    },
    "sigmoid_prime": {
        "It uses z itself where the sigmoid's value is needed.": lambda z: z * (1 - z),
        "The second factor uses z, not the sigmoid's value.": lambda z: sigmoid(z) * (1 - z),
        "It is the sigmoid itself, not its slope.": sigmoid,
        "Brackets are missing round the second factor.": lambda z: sigmoid(z) - sigmoid(z),
    },
    "forward": {
        "The bias is never added.": _forward_with(lambda w, a, b: w @ a),
        STAR: _forward_with(lambda w, a, b: w * a + b),
        "The product is the wrong way round.": _forward_with(lambda w, a, b: a @ w + b),
        "A layer reads the last one's z, not its activation.": _forward_with(
            lambda w, a, b: w @ a + b, reads_z=True
        ),
        "It always uses the sigmoid, not the function given for each layer.": (
            lambda w, b, x, sigmas: ours.forward(w, b, x, [sigmoid] * len(w))
        ),
        "The activations do not begin with x.": (
            lambda *given: (ours.forward(*given)[0], ours.forward(*given)[1][1:])
        ),
        "The two lists are returned the wrong way round.": (
            lambda *given: ours.forward(*given)[::-1]
        ),
    },
    "loss": {
        "The half is missing.": lambda a, y: 2 * ours.loss(a, y),
        "It adds up first, and squares afterwards.": lambda a, y: (a - y).sum() ** 2 / 2,
        "It is a mean, not a total.": lambda a, y: ours.loss(a, y) / a.size,
        "The squares are never added up.": lambda a, y: (a - y) ** 2 / 2,
    },
    "bp1": {
        NO_SLOPE: lambda a, y, z: a - y,
        "The slope is taken at a, not at z.": lambda a, y, z: ours.bp1(a, y, a),
        "It multiplies by the sigmoid, not by its slope.": lambda a, y, z: (a - y) * sigmoid(z),
        "Brackets are missing round the difference.": lambda a, y, z: a - y * sigmoid_prime(z),
        "A flat y broadcasts into a matrix.": lambda a, y, z: ours.bp1(a, y.ravel(), z),
    },
    "bp2": {
        "The weights are not transposed.": lambda w, d, z, slope: w @ d * slope(z),
        NO_SLOPE: lambda w, d, z, slope: w.T @ d,
        STAR: lambda w, d, z, slope: w.T * d * slope(z),
        "The slope is applied too soon, to delta.": lambda w, d, z, slope: w.T @ (d * slope(z)),
        "It always uses the sigmoid's slope, not the function given.": (
            lambda w, d, z, slope: ours.bp2(w, d, z, sigmoid_prime)
        ),
    },
    "bp3": {"The errors of all the neurons are added together.": np.sum},
    "bp4": {STAR: lambda d, a: d * a, "The wrong one is transposed.": lambda d, a: d.T @ a},
    "update": {
        "It steps uphill, with the gradient.": lambda w, g, rate: w + rate * g,
        "The rate is missing.": lambda w, g, rate: w - g,
        "The rate scales the weight as well.": lambda w, g, rate: (w - g) * rate,
        "It returns the step, not the new weights.": lambda w, g, rate: -rate * g,
    },
    "batch_bp3": {
        SUMMED: lambda d: d.sum(axis=1, keepdims=True),
        "It averages over the wrong axis: the neurons.": lambda d: d.mean(axis=0, keepdims=True),
        "It is flat: without keepdims=True, a mean is not a column.": lambda d: d.mean(axis=1),
        "It averages over the wrong axis, and is flat.": lambda d: d.mean(axis=0),
        "It averages over the neurons as well as the images.": np.mean,
    },
    "batch_bp4": {
        SUMMED: lambda d, a: d @ a.T,
        "It divides by the number of neurons, not of images.": lambda d, a: d @ a.T / len(d),
    },
    "softmax": {
        "Softmax is taken over the wrong axis: along the rows.": lambda z: ours.softmax(z.T).T,
        "Softmax is taken over the whole batch at once.": (
            lambda z: ours.softmax(z.reshape(-1, 1)).reshape(z.shape)
        ),
        "Its total is of the whole batch, not of each column.": lambda z: (
            _powers(z) / _powers(z).sum()
        ),
        "Its totals are over the wrong axis: along the rows.": (
            lambda z: _powers(z) / _powers(z).sum(axis=1, keepdims=True)
        ),
        "It overflows: the largest sum is not subtracted.": lambda z: np.exp(z) / np.exp(z).sum(0),
        "It subtracts the largest sum of the whole batch, not of each column.": (
            lambda z: np.exp(z - z.max()) / np.exp(z - z.max()).sum(0)
        ),
    },
    "cross_entropy": {
        SUMMED: lambda a, y: -(y * np.log(a)).sum(),
        "It averages over all cells, not over the images.": lambda a, y: -(y * np.log(a)).mean(),
        "The logarithm is to base 10.": lambda a, y: ours.cross_entropy(a, y) / np.log(10),
    },
    "softmax_bp1": {
        "It still has the sigmoid's slope.": lambda a, y: (a - y) * a * (1 - a),
        "It averages already, so BP3 and BP4 would do so twice.": lambda a, y: (a - y) / len(a.T),
    },
    "relu": {
        "It keeps the negative sums, not the positive.": lambda z: np.minimum(z, 0),
        "It finds the largest of each column: np.max is not np.maximum.": lambda z: z.max(axis=0),
    },
    "relu_prime": {
        "It is the ReLU itself, not its slope.": ours.relu,
        "The slope at exactly 0 is 1, where we choose 0.": lambda z: z >= 0,
    },
    "momentum": {
        "The weight moves by the old velocity.": lambda w, v, g, r: (w + v, 0.9 * v - r * g),
        "The velocity never fades.": lambda w, v, g, r: (w + v - r * g, v - r * g),
        "It steps uphill, with the gradient.": lambda w, v, g, r: ours.momentum(w, v, -g, r),
        "The two are returned the wrong way round.": lambda *given: ours.momentum(*given)[::-1],
    },
    "convolve": {
        "The kernel is turned upside down.": lambda m, k: ours.convolve(m, k[::-1, ::-1]),
        "The kernel's rows and columns are swapped.": lambda m, k: ours.convolve(m, k.T),
        "It stops one place short, both ways.": lambda m, k: ours.convolve(m, k)[:-1, :-1],
    },
    "max_pool": {
        "It keeps each square's mean, not its largest.": lambda m: _squares(m).mean(axis=(1, 3)),
        "It begins each search from 0, and so loses negative numbers.": (
            lambda m: ours.relu(ours.max_pool(m))
        ),
    },
    "unpool": {
        "All four cells get the error, not only the winner.": lambda m, d: _spread(d),
        "The error is shared among all four cells.": lambda m, d: _spread(d) / 4,
        "Every cell that ties gets the error, not just one.": (
            lambda m, d: _spread(d) * (m == _spread(ours.max_pool(m)))
        ),
        "Of cells that tie, the last gets the error, not the first.": (
            lambda m, d: np.flip(ours.unpool(np.flip(m), np.flip(d)))
        ),
        "The error is multiplied by the winning number.": lambda m, d: m * ours.unpool(m, d),
    },
    "kernel_gradient": {
        "Delta is turned upside down.": lambda m, d: ours.kernel_gradient(m, d[::-1, ::-1]),
        "It is the mean over the positions.": lambda m, d: ours.kernel_gradient(m, d) / d.size,
    },
}


def slips_of(name: str) -> Slips:
    """With those that any exercise invites."""
    right = getattr(ours, name)
    common: Slips = {
        "The sign is flipped.": lambda *given: -right(*given),
        "It is transposed: rows and columns are swapped.": lambda *given: right(*given).T,
        "It is flat, where it should keep its rows and columns.": (
            lambda *given: right(*given).ravel()
        ),
    }
    return SLIPS[name] | common
