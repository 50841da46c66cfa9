"""What a run on points says of other points, in the units of the user's own data."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..datasets.point_space import PointSpace
from ..errors import CNeuralError
from .prediction import Prediction, outputs, predict
from .record import Record


def as_points(given: ArrayLike, space: PointSpace) -> Floats:
    """One point or a row for each, as the network reads them."""
    array, inputs = np.asarray(given), len(space.inputs)
    is_shaped = array.ndim <= 2 and (
        array.shape[-1:] == (inputs,) or (inputs == 1 and array.ndim < 2)
    )
    if not (array.size and is_shaped and array.dtype.kind in "iuf" and np.isfinite(array).all()):
        names = " and ".join(axis.name for axis in space.inputs)
        raise CNeuralError(f"This run reads points: give it a row of numbers, {names}, for each.")
    centres, units = np.array([(axis.centre, axis.unit) for axis in space.inputs]).T
    points: Floats = ((array.reshape(-1, inputs) - centres) / units).clip(-1e30, 1e30)
    return points.astype(np.float32)


def read_points(run: Record, given: ArrayLike, space: PointSpace) -> list[Prediction]:
    points = as_points(given, space)
    if not (target := space.target):
        return predict(run.network, points, run.data.class_names)
    rows = outputs(run.network, points)
    values = (target.centre + target.unit * float(row[0]) for row in rows)
    pairs = zip(rows, values, strict=True)
    return [Prediction(f"{value:g}", math.nan, "", False, row, value=value) for row, value in pairs]
