"""A neural network from scratch, in numpy. See docs/api.md.

>>> import cneural
>>> data = cneural.load_data()
>>> run = cneural.train(data, "quick")
>>> run.predict(data.test.images[0])[0].label
'7'
"""

from .api import Diverged, resume, train
from .datasets import Dataset, load_data
from .errors import CNeuralError
from .prediction import Prediction
from .run import Run
from .settings import Settings
from .storage import load_run

__all__ = [
    "CNeuralError",
    "Dataset",
    "Diverged",
    "Prediction",
    "Run",
    "Settings",
    "load_data",
    "load_run",
    "resume",
    "train",
]
