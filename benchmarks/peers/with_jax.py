"""A whole epoch compiled as one `lax.scan`; convolution, slower there, a step at a time."""

import os

import numpy as np

from .common import finish, initial_weights, load, rates, recipe, timed_epochs

# XLA sizes its thread pool from the cores that the process may use.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: recipe.threads])

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

rng, classic = np.random.default_rng(0), recipe.loss == "squared-error"
(x, labels), (test_x, test_labels) = load("train"), load("t10k")
steps = len(x) // recipe.batch_size
has_convolution = any(layer.kind == "Convolution" for layer in recipe.layers)
image_shape = (*recipe.input_shape[1:], recipe.input_shape[0])  # channels last


def start(layer):
    """The layer's parameters, and its statistics."""
    zeros = np.zeros(layer.shape[0], np.float32)
    match layer.kind:
        case "Dense":
            return (initial_weights(layer, rng).T, zeros), ()
        case "Convolution":
            return (initial_weights(layer, rng).transpose(2, 3, 1, 0), zeros), ()
        case "BatchNorm":
            return (zeros + 1, zeros), (zeros, zeros + 1)
        case "LayerNorm":
            return (zeros + 1, zeros), ()
        case "Positions":
            return rng.normal(0, recipe.position_spread, layer.shape[::-1]).astype(np.float32), ()
        case "Residual":
            return start_all(layer.layers)
    return (), ()


def start_all(layers):
    return tuple(zip(*map(start, layers), strict=True))


def normalise(a, mean, variance, gamma, beta):
    return (a - mean) * jax.lax.rsqrt(variance + 1e-5) * gamma + beta


def output_of(layer, parameters, a):
    """For the layers that keep no statistics."""
    match layer.kind:
        case "Dense":
            return a @ parameters[0] + parameters[1]
        case "Convolution":
            (w, b), layout = parameters, ("NHWC", "HWIO", "NHWC")
            strides, padding = [layer.stride] * 2, [[layer.padding] * 2] * 2
            return jax.lax.conv_general_dilated(a, w, strides, padding, None, None, layout) + b
        case "Activation":
            return getattr(jax.nn, recipe.activation)(a)
        case "MaxPool":
            filters, down, across = layer.shape
            return a.reshape(-1, down, 2, across, 2, filters).max((2, 4))
        case "Flatten":
            return a.reshape(len(a), -1)
        case "LayerNorm":
            return normalise(a, a.mean(-1, keepdims=True), a.var(-1, keepdims=True), *parameters)
        case "Patches":
            squares = a.reshape(len(a), 28 // layer.size, layer.size, -1, layer.size)
            return squares.swapaxes(2, 3).reshape(len(a), *layer.shape[::-1])
        case "Positions":
            return a + parameters
        case "Attention":
            q, k, v = a.reshape(*a.shape[:2], 3, layer.heads, -1).transpose(2, 0, 3, 1, 4)
            gathered = jax.nn.softmax(q @ k.mT / q.shape[-1] ** 0.5) @ v
            return gathered.swapaxes(1, 2).reshape(*a.shape[:2], -1)
        case "MeanOfPatches":
            return a.mean(1)
    raise ValueError(layer.kind)


def forward(layers, parameters, statistics, a, training):
    """The output, and the new statistics."""
    renewed = []
    for layer, own, running in zip(layers, parameters, statistics, strict=True):
        if layer.kind == "Residual":
            change, running = forward(layer.layers, own, running, a, training)
            a = a + change
        elif layer.kind == "BatchNorm":
            axes = tuple(range(a.ndim - 1))
            measured = (a.mean(axes), a.var(axes)) if training else running
            a = normalise(a, *measured, *own)
            running = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, running, measured)
        else:
            a = output_of(layer, own, a)
        renewed.append(running)
    return a, tuple(renewed)


@jax.jit
def read(parameters, statistics, x):
    return forward(recipe.layers, parameters, statistics, x.reshape(-1, *image_shape), False)[0]


def loss(parameters, statistics, x, labels):
    z, renewed = forward(recipe.layers, parameters, statistics, x.reshape(-1, *image_shape), True)
    y = jax.nn.one_hot(labels, 10)
    if classic:
        return 0.5 * ((jax.nn.sigmoid(z) - y) ** 2).sum() / len(x), renewed
    y = (1 - recipe.label_smoothing) * y + recipe.label_smoothing / 10
    return -(y * jax.nn.log_softmax(z)).sum() / len(x), renewed


@jax.jit
def step(state, x, labels, batch, rate):
    parameters, statistics, m, v, t = state
    gradient = jax.grad(loss, has_aux=True)
    change, statistics = gradient(parameters, statistics, x[batch], labels[batch])
    if recipe.optimizer == "adam":
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, change)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, change)
        m_scale, v_scale = 1 - 0.9 ** (t + 1), 1 - 0.999 ** (t + 1)
        change = jax.tree.map(lambda m, v: m / m_scale / (jnp.sqrt(v / v_scale) + 1e-8), m, v)
    change = jax.tree.map(lambda c: rate * c, change)
    if recipe.optimizer == "momentum":
        change = m = jax.tree.map(lambda m, c: recipe.momentum * m + c, m, change)
    return jax.tree.map(jnp.subtract, parameters, change), statistics, m, v, t + 1


@jax.jit
def whole_epoch(state, x, labels, *plan):
    return jax.lax.scan(lambda state, now: (step(state, x, labels, *now), None), state, plan)[0]


def step_by_step(state, x, labels, *plan):
    for now in zip(*plan, strict=True):
        state = step(state, x, labels, *now)
    return state


first, statistics = start_all(recipe.layers)
zeros = jax.tree.map(np.zeros_like, first)
state, x, labels = jax.device_put(((first, statistics, zeros, zeros, np.float32(0)), x, labels))
schedule, train_epoch = (
    rates(steps).astype(np.float32),
    step_by_step if has_convolution else whole_epoch,
)
for epoch in timed_epochs():
    order = rng.permutation(len(x)) if recipe.shuffle else np.arange(len(x))
    batches = order[: steps * recipe.batch_size].reshape(steps, -1)
    state = jax.block_until_ready(train_epoch(state, x, labels, batches, schedule[epoch]))
answers = np.concatenate([read(*state[:2], part) for part in np.split(test_x, 20)]).argmax(1)
finish((answers == test_labels).mean())
