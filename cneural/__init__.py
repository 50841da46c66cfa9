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
from .runs.prediction import Prediction
from .runs.run import Run, load_run
from .runs.settings import Settings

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
