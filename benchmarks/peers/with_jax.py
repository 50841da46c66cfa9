"""A whole epoch compiled as one `lax.scan`; convolution, slower there, a step at a time."""

import os

import numpy as np

from .common import finish, initial_weights, load, rates, recipe, shapes, timed_epochs

# XLA sizes its thread pool from the cores that the process may use.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: recipe.threads])

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

rng, classic = np.random.default_rng(0), recipe.loss == "squared-error"
(x, labels), (test_x, test_labels) = load("train"), load("t10k")
steps = len(x) // recipe.batch_size


def layer(shape):
    w = initial_weights(shape, rng)
    return w.transpose(2, 3, 1, 0) if w.ndim == 4 else w.T, np.zeros(len(w), np.float32)


@jax.jit
def forward(parameters, a):
    a = a.reshape(-1, 28, 28, 1) if recipe.conv else a
    for w, b in parameters:
        if w.ndim == 4:
            layout = ("NHWC", "HWIO", "NHWC")
            z = jax.lax.conv_general_dilated(a, w, (1, 1), "VALID", dimension_numbers=layout)
            images, side, _, filters = z.shape
            z = z.reshape(images, side // 2, 2, side // 2, 2, filters).max((2, 4)) + b
        else:
            z = a.reshape(len(a), -1) @ w + b
        a = (jax.nn.sigmoid if classic else jax.nn.relu)(z)
    return z


def loss(parameters, x, labels):
    z, y = forward(parameters, x), jax.nn.one_hot(labels, 10)
    if classic:
        return 0.5 * ((jax.nn.sigmoid(z) - y) ** 2).sum() / len(x)
    y = (1 - recipe.label_smoothing) * y + recipe.label_smoothing / 10
    return -(y * jax.nn.log_softmax(z)).sum() / len(x)


@jax.jit
def step(state, x, labels, batch, rate):
    parameters, m, v, t = state
    change = jax.grad(loss)(parameters, x[batch], labels[batch])
    if recipe.optimizer == "adam":
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, change)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, change)
        m_scale, v_scale = 1 - 0.9 ** (t + 1), 1 - 0.999 ** (t + 1)
        change = jax.tree.map(lambda m, v: m / m_scale / (jnp.sqrt(v / v_scale) + 1e-8), m, v)
    change = jax.tree.map(lambda c: rate * c, change)
    if recipe.optimizer == "momentum":
        change = m = jax.tree.map(lambda m, c: 0.9 * m + c, m, change)
    return jax.tree.map(jnp.subtract, parameters, change), m, v, t + 1


@jax.jit
def whole_epoch(state, x, labels, *plan):
    return jax.lax.scan(lambda state, now: (step(state, x, labels, *now), None), state, plan)[0]


def step_by_step(state, x, labels, *plan):
    for now in zip(*plan, strict=True):
        state = step(state, x, labels, *now)
    return state


first = [layer(shape) for shape in shapes()]
zeros = jax.tree.map(np.zeros_like, first)
state, x, labels = jax.device_put(((first, zeros, zeros, np.float32(0)), x, labels))
schedule, train_epoch = (
    rates(steps).astype(np.float32),
    step_by_step if recipe.conv else whole_epoch,
)
for epoch in timed_epochs():
    order = rng.permutation(len(x)) if recipe.shuffle else np.arange(len(x))
    batches = order[: steps * recipe.batch_size].reshape(steps, -1)
    state = jax.block_until_ready(train_epoch(state, x, labels, batches, schedule[epoch]))
answers = np.concatenate([forward(state[0], part) for part in np.split(test_x, 20)]).argmax(1)
finish((answers == test_labels).mean())
