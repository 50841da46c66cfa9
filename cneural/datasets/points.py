"""Points in a plane, and a curve to fit: data that can be seen whole, and painted."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..errors import CNeuralError
from .dataset import DataInfo, Dataset, Split
from .point_space import MOST_PAINTED, REACH, Axis, PointSpace

COLOURS = ("orange", "blue")
PAINTED = "painted"  # the source of data that a user has painted
FEWEST, MOST_NOISE = 10, 1.0
TEST_EVERY = 5
INNER = 0.9 * REACH  # what the shapes keep within, before their noise

Drawn = tuple[Floats, NDArray[Any]]  # a row for each point, and the answers


def _blobs(labels: NDArray[np.intp], u: Floats, v: Floats) -> Drawn:
    centres = np.where(labels, 1, -1)[:, None] * np.array([1.3, 0.9])
    return centres + _polar(np.sqrt(u), v), labels


def _xor(labels: NDArray[np.intp], u: Floats, v: Floats) -> Drawn:
    """Blue where the two coordinates have one sign. A gap runs along each axis."""
    sides = np.where(np.arange(len(labels)) // 2 % 2, 1, -1)
    sizes = 0.3 + (INNER - 0.3) * np.stack([u, v], axis=1)
    return sizes * np.stack([sides, sides * np.where(labels, 1, -1)], axis=1), labels


def _circle(labels: NDArray[np.intp], u: Floats, v: Floats) -> Drawn:
    return _polar(np.where(labels, 1.2 * np.sqrt(u), 1.9 + (INNER - 1.9) * u), v), labels


def _spiral(labels: NDArray[np.intp], u: Floats, v: Floats) -> Drawn:
    along = 0.1 + 0.9 * u**0.75
    return _polar(INNER * along, 1.5 * along + labels / 2), labels


def _wave(labels: NDArray[np.intp], u: Floats, v: Floats) -> Drawn:
    x = INNER * (2 * u - 1)
    return x[:, None], 1.5 * np.sin(2 * x) + 0.3 * x


def _polar(radius: Floats, turns: Floats) -> Floats:
    angle = 2 * np.pi * turns
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)


SHAPES: dict[str, Callable[[NDArray[np.intp], Floats, Floats], Drawn]] = {
    "blobs": _blobs,
    "xor": _xor,
    "circle": _circle,
    "spiral": _spiral,
    "wave": _wave,
}


@dataclass(frozen=True)
class PointSource:
    """A shape with its options, which is written as in "spiral:noise=0.3,count=200"."""

    shape: str
    noise: float = 0.1  # the standard deviation by which each point is moved
    count: int = 500

    @classmethod
    def parse(cls, source: str) -> "PointSource | None":
        """None if the source names no shape."""
        shape, _, options = source.lower().partition(":")
        if shape not in SHAPES:
            return None
        chosen = cls(shape)
        for option in filter(None, options.replace(" ", "").split(",")):
            if match := re.fullmatch(r"noise=(\d{1,3}\.?\d*|\.\d+)", option):
                chosen = replace(chosen, noise=float(match[1]))
            elif match := re.fullmatch(r"count=(\d{1,9})", option):
                chosen = replace(chosen, count=int(match[1]))
            if not (
                match and chosen.noise <= MOST_NOISE and FEWEST <= chosen.count <= MOST_PAINTED
            ):
                raise CNeuralError(
                    f"{shape} takes a noise from 0 to {MOST_NOISE:g} and a count from {FEWEST} to "
                    f"{MOST_PAINTED:,}, as in {shape}:noise=0.3,count=200, not “{option[:40]}”."
                )
        return chosen

    def __str__(self) -> str:
        usual = PointSource(self.shape)
        options = [f"noise={self.noise:g}"] * (self.noise != usual.noise)
        options += [f"count={self.count}"] * (self.count != usual.count)
        return f"{self.shape}:{','.join(options)}" if options else self.shape

    def data(self) -> Dataset:
        """The same points every time. More noise moves them, and a larger count adds to them."""
        places = np.random.default_rng(0).random((self.count, 2))
        shakes = self.noise * np.random.default_rng(1).standard_normal((self.count, 2))
        inputs, answers = SHAPES[self.shape](np.arange(self.count) % 2, *places.T)
        if is_curve := inputs.shape[1] == 1:
            answers = _on_the_plane(answers + shakes[:, 0])
        whole = Split(_on_the_plane(inputs if is_curve else inputs + shakes), answers)
        train, test = _divided(whole)
        space = (
            PointSpace((Axis("x"),), Axis("y"))
            if is_curve
            else PointSpace((Axis("x₀"), Axis("x₁")))
        )
        return Dataset(
            str(self),
            str(self),
            train,
            test,
            () if is_curve else COLOURS,
            published=True,
            space=space,
        )


def _divided(points: Split, earlier: int = 0) -> tuple[Split, Split]:
    """Those to train on, and every fifth to test on, counting on from the `earlier` points."""
    is_test = (earlier + np.arange(len(points))) % TEST_EVERY == TEST_EVERY - 1
    return points.take(np.flatnonzero(~is_test)), points.take(np.flatnonzero(is_test))


def _on_the_plane(numbers: Floats) -> Floats:
    """With two decimals, which a person can work with."""
    return numbers.clip(-REACH, REACH).round(2).astype(np.float32)


def with_points(data: Dataset, inputs: Floats, answers: NDArray[Any]) -> Dataset:
    """The data with more points. As in the shapes, every fifth is held back for testing."""
    total = len(data.train) + len(data.test)
    if total + len(inputs) > MOST_PAINTED:
        raise CNeuralError(f"Painted data may have {MOST_PAINTED:,} points. Erase some first.")
    answers = answers.astype(np.intp) if data.class_names else _on_the_plane(answers)
    added = Split(_on_the_plane(inputs), answers)
    train, test = _divided(added, earlier=total)
    return _painted(data, data.train.joined(train), data.test.joined(test))


def without_points(data: Dataset, is_erased: Callable[[Split], NDArray[np.bool]]) -> Dataset:
    """The last training point stays, since a network needs something to learn from."""
    if len(data.train) + len(data.test) > MOST_PAINTED:
        raise CNeuralError(f"Data of more than {MOST_PAINTED:,} points cannot be painted.")
    train, test = (part.take(np.flatnonzero(~is_erased(part))) for part in (data.train, data.test))
    train = train or data.train.take(slice(1))
    is_same = (len(train), len(test)) == (len(data.train), len(data.test))
    return data if is_same else _painted(data, train, test)


def _painted(data: Dataset, train: Split, test: Split) -> Dataset:
    assert data.space
    rows = (np.column_stack([part.images, part.labels]).tolist() for part in (train, test))
    training, held = (tuple(map(tuple, each)) for each in rows)
    space = replace(data.space, painted_training=training, painted_test=held)
    name = data.name if data.source == PAINTED else f"painted {data.name.partition(':')[0]}"
    return Dataset(name, PAINTED, train, test, data.class_names, published=True, space=space)


def painted_data(info: DataInfo) -> Dataset:
    """The data that a run remembers, because it is in no file."""
    assert info.space

    def split(rows: tuple[tuple[float, ...], ...]) -> Split:
        table = np.array(rows, np.float32).reshape(len(rows), info.width + 1)
        answers = table[:, -1].astype(np.intp if info.class_names else np.float32)
        return Split(np.ascontiguousarray(table[:, :-1]), answers)

    train, test = split(info.space.painted_training), split(info.space.painted_test)
    return Dataset(
        info.name, PAINTED, train, test, info.class_names, published=True, space=info.space
    )
