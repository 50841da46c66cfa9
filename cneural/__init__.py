"""A neural network from scratch, in numpy. See docs/api.md.

>>> import cneural
>>> data = cneural.load_data()
>>> run = cneural.train(data, "quick")
>>> run.predict(data.test.images[0])[0].label
'7'
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "CNeuralError": ".errors",
    "Dataset": ".datasets",
    "Diverged": ".api",
    "Prediction": ".runs.prediction",
    "Run": ".runs.run",
    "Settings": ".runs.settings",
    "from_weights": ".training.wrapping",
    "load_data": ".datasets",
    "load_run": ".runs.run",
    "resume": ".api",
    "train": ".api",
}

if TYPE_CHECKING:
    from .api import Diverged as Diverged
    from .api import resume as resume
    from .api import train as train
    from .datasets import Dataset as Dataset
    from .datasets import load_data as load_data
    from .errors import CNeuralError as CNeuralError
    from .runs.prediction import Prediction as Prediction
    from .runs.run import Run as Run
    from .runs.run import load_run as load_run
    from .runs.settings import Settings as Settings
    from .training.wrapping import from_weights as from_weights
else:
    __all__ = list(_HOMES)

    def __getattr__(name):
        """Imported on first use: marking a class starts a process a file, which needs none."""
        if name in __all__:
            return getattr(import_module(_HOMES[name], __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
