"""Where points lie: the square that the network sees, and the user's own units along its axes."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

REACH = 3.0  # the network's coordinates run from −REACH to REACH
MOST_PAINTED = 5000  # points


@dataclass(frozen=True)
class Axis:
    """A number in the user's units is `centre` + `unit` times the network's coordinate."""

    name: str
    centre: Annotated[float, Meta(ge=-1e300, le=1e300)] = 0.0
    unit: Annotated[float, Meta(gt=0, le=1e300)] = 1.0


@dataclass(frozen=True)
class PointSpace:
    """What data has in place of an image's size, if each example is one or two plain numbers."""

    inputs: Annotated[tuple[Axis, ...], Meta(min_length=1, max_length=2)]
    target: Axis | None = None  # if the answer is a number, and not a class
    # Painted points are in no file, so they are kept here. Each is its inputs, and its answer.
    painted_training: Annotated[tuple[tuple[float, ...], ...], Meta(max_length=MOST_PAINTED)] = ()
    painted_test: Annotated[tuple[tuple[float, ...], ...], Meta(max_length=MOST_PAINTED)] = ()
