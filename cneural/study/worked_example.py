"""One image's whole journey through backprop: forwards, back, and one step downhill."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Pixels
from ..kinds import hidden_activations
from ..nn.activations import sigmoid_prime
from ..nn.network import Network
from ..nn.optimizers import sgd
from .forward_pass import ForwardPass
from .quantities import Kind, Quantity

LEARNED = 0.01  # with every output this near its target, an image has next to nothing to teach

_precise: WeakKeyDictionary[Network, Network] = WeakKeyDictionary()


def in_float64(network: Network) -> Network:
    """In float32, 1 minus a confident output has hardly a right digit. The last copy is kept."""
    if (precise := _precise.get(network)) is None:
        _precise.clear()
        precise = _precise[network] = network.copy(np.float64)
    return precise


class WorkedExample(ForwardPass):
    """Its errors and gradients are those of `Network.backprop`."""

    @np.errstate(all="ignore")
    def __init__(
        self, network: Network, image: Pixels, class_names: tuple[str, ...], label: int, rate: float
    ) -> None:
        super().__init__(in_float64(network), image, class_names)
        self.label, self.rate = label, rate
        self.y = network.targets(np.array([label])).astype(np.float64)
        self.trace = self.network.backprop(self.x, self.y)
        self.loss = float(network.loss.value(self.z[-1], self.y)[0])
        self.has_overflowed = not all(np.isfinite(v).all() for v in (*self.z, *self.trace.delta))

    @property
    def is_learned(self) -> bool:
        return bool(np.abs(self.a[-1] - self.y).max() < LEARNED)

    @property
    def is_updated(self) -> bool:
        """Whether `updated` has been worked out yet."""
        return "updated" in vars(self)

    @cached_property
    def updated(self) -> Network:
        return self.stepped(self.rate)

    @np.errstate(all="ignore")
    def stepped(self, rate: float, dtype: type[np.floating] = np.float64) -> Network:
        """A copy of the network after one plain gradient step on this image."""
        copy = self.network.copy(dtype)
        gradients = self.trace.nabla_w + self.trace.nabla_b
        for parameter, gradient in zip(copy.weights + copy.biases, gradients, strict=True):
            sgd(parameter, gradient, rate, t=1)
        return copy

    @np.errstate(all="ignore")
    def after_step(self) -> tuple[float, Floats]:
        """The updated network's loss and outputs."""
        z, a = self.updated.forward(self.x)
        return float(self.network.loss.value(z[-1], self.y)[0]), a[-1][:, 0]

    def _look_up(self, kind: Kind, layer: int) -> Floats:
        i = layer - 1
        match kind:
            case Kind.TARGET:
                return self.y[:, 0]
            case Kind.LOSS:
                return np.array(self.loss)
            case Kind.TRANSPOSED:
                return self.network.weights[i].swapaxes(0, 1)
            case Kind.SLOPES | Kind.POOLED_SLOPES:
                primes = [*(a.sigma_prime for a in hidden_activations(self.network)), sigmoid_prime]
                return primes[i](self.values(self.argument_of(layer)))
            case Kind.ERRORS:
                return self.trace.delta[i][..., 0]
            case Kind.POOLED_ERRORS:  # of each square, only the winner's error is not 0
                maps, down, across = self.values(Quantity(Kind.POOLED, layer)).shape
                delta = self.trace.delta[i][:, : 2 * down, : 2 * across]
                errors: Floats = delta.reshape(maps, down, 2, across, 2).sum(axis=(2, 4))
                return errors
            case Kind.BIAS_GRADIENT:
                return self.trace.nabla_b[i][:, 0]
            case Kind.WEIGHT_GRADIENT:
                return self.trace.nabla_w[i]
            case Kind.NEW_WEIGHTS:
                return self.updated.weights[i]
            case Kind.NEW_BIASES:
                return self.updated.biases[i][:, 0]
        return super()._look_up(kind, layer)
