"""Our answer to each exercise, by way of `cneural.nn` wherever that has it. Spoilers!"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..nn import activations, optimizers
from ..nn.convolution import Convolution
from ..nn.losses import CrossEntropy
from ..nn.pooling import MaxPool

Function = Callable[[Floats], Floats]

matrix_product = np.matmul
sigmoid, sigmoid_prime = activations.sigmoid, activations.sigmoid_prime
relu, relu_prime = activations.relu, activations.relu_prime
softmax, softmax_bp1 = activations.softmax, CrossEntropy().output_error


def forward(
    weights: list[Floats], biases: list[Floats], x: Floats, sigmas: list[Function]
) -> tuple[list[Floats], list[Floats]]:
    z: list[Floats] = []
    a = [x]
    for w, b, sigma in zip(weights, biases, sigmas, strict=True):
        z.append(w @ a[-1] + b)
        a.append(sigma(z[-1]))
    return z, a


def loss(a: Floats, y: Floats) -> float:
    return float(0.5 * np.square(a - y).sum())


def bp1(a: Floats, y: Floats, z: Floats) -> Floats:
    return (a - y) * sigmoid_prime(z)


def bp2(w: Floats, delta: Floats, z: Floats, slope: Function) -> Floats:
    return w.T @ delta * slope(z)


def bp3(delta: Floats) -> Floats:
    return delta


def bp4(delta: Floats, a: Floats) -> Floats:
    gradient: Floats = delta.dot(a.T)
    return gradient


def batch_bp3(delta: Floats) -> Floats:
    mean: Floats = delta.mean(axis=1, keepdims=True)
    return mean


def batch_bp4(delta: Floats, a: Floats) -> Floats:
    return bp4(delta / delta.shape[1], a)


def update(w: Floats, gradient: Floats, rate: float) -> Floats:
    optimizers.sgd(w := w.copy(), gradient, rate, t=0)
    return w


def cross_entropy(a: Floats, y: Floats) -> float:
    return float(CrossEntropy().value(np.log(a), y).mean())


def momentum(w: Floats, velocity: Floats, gradient: Floats, rate: float) -> tuple[Floats, Floats]:
    w, velocity = w.copy(), velocity.copy()
    optimizers.momentum(w, gradient, rate, 0, velocity)
    return w, velocity


def convolve(image: Floats, kernel: Floats) -> Floats:
    layer = Convolution(kernel[None, None], np.zeros((1, 1), kernel.dtype))
    return layer.forward(_as_maps(image), None)[0][0, ..., 0]


def max_pool(image: Floats) -> Floats:
    return MaxPool().forward(_as_maps(image), None)[0][0, ..., 0]


def unpool(image: Floats, delta: Floats) -> Floats:
    _, saved = MaxPool().forward(_as_maps(image), None)
    return MaxPool().backward(saved, _as_maps(delta))[0, ..., 0]


def kernel_gradient(image: Floats, delta: Floats) -> Floats:
    size = len(image) - len(delta) + 1
    layer = Convolution(np.zeros((1, 1, size, size), image.dtype), np.zeros((1, 1), image.dtype))
    _, saved = layer.forward(_as_maps(image), None)
    gradient: Floats = layer.gradients(saved, _as_maps(delta))["w"][0, 0]
    return gradient


def _as_maps(image: Floats) -> Floats:
    """One map, in a batch of one."""
    return image[None, ..., None]
