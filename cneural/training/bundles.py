"""Parameters laid end to end, so that the optimiser makes a few calls and not hundreds."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats

SMALL = 20_000  # numbers; a larger array is worth calls of its own, and its gradient is not copied


class Bundles:
    """Sorts a network's parameters into bundles, each of which is updated as one flat array.

    A large array is a bundle by itself. The small ones that decay make one more, as do the rest.
    """

    def __init__(self, parameters: Sequence[Floats], decays: Sequence[bool]) -> None:
        self._shapes = [array.shape for array in parameters]
        self._sizes = [array.size for array in parameters]
        members: dict[tuple[int | None, bool], list[int]] = {}
        for i, size in enumerate(self._sizes):
            members.setdefault((None if size < SMALL else i, decays[i]), []).append(i)
        self._members = list(members.values())
        self.decays = [does_decay for _, does_decay in members]

    def join(self, arrays: Sequence[Floats]) -> list[Floats]:
        """One flat array for each bundle, from arrays that are shaped like the parameters."""
        return [
            np.concatenate([arrays[i] for i in members], axis=None)
            if len(members) > 1
            else arrays[members[0]].ravel()
            for members in self._members
        ]

    def split(self, bundles: Sequence[Floats]) -> list[Floats]:
        """The reverse of `join`. The arrays are views, so they change when their bundle does."""
        arrays: dict[int, Floats] = {}
        for members, bundle in zip(self._members, bundles, strict=True):
            start = 0
            for i in members:
                arrays[i] = bundle[start : start + self._sizes[i]].reshape(self._shapes[i])
                start += self._sizes[i]
        return [arrays[i] for i in sorted(arrays)]
