"""Moving a run's arrays out of memory, into a nameless file from which they are read on demand."""

import mmap
from dataclasses import dataclass, replace
from tempfile import TemporaryFile

import numpy as np

from ..arrays import Floats
from ..errors import CNeuralError
from ..files import make_folder
from ..folders import user_folder
from .run import Run
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Parked:
    run: Run  # equal to the one that was parked, and as usable
    memory: mmap.mmap

    def release(self) -> None:
        """Give back what has been read in. Windows has no such call, and does so when it must."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.memory.madvise(mmap.MADV_DONTNEED)


def arrays_of(run: Run) -> dict[int, Floats]:
    """By identity, since an untrained run's first and latest snapshots are one."""
    return {id(array): array for each in (run.start, run.latest) for array in each.arrays}


def park(run: Run) -> Parked:
    arrays, offsets = arrays_of(run), {}
    folder = make_folder(user_folder("parked"))  # the system's own may be held in memory
    try:
        with TemporaryFile(dir=folder) as file:
            for key, array in arrays.items():
                offsets[key] = file.tell()
                file.write(np.ascontiguousarray(array).data)
            file.flush()
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise CNeuralError(
            f"Cannot move runs out of memory to {folder}: {error.strerror}. Delete some runs."
        ) from error

    def mapped(array: Floats) -> Floats:
        return np.frombuffer(memory, array.dtype, array.size, offsets[id(array)]).reshape(
            array.shape
        )

    def moved(snapshot: Snapshot) -> Snapshot:
        network, state = snapshot.network, snapshot.optimizer_state
        return replace(
            snapshot,
            network=network.with_each_array(mapped),
            optimizer_state={name: mapped(array) for name, array in state.items()},
            unscored=tuple(map(mapped, snapshot.unscored)),
        )

    return Parked(replace(run, start=moved(run.start), latest=moved(run.latest)), memory)
