"""How drawings and pictures must be prepared for one run's network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    height: int = 28
    width: int = 28
    fit_and_centre: bool = True  # as MNIST's digits were; otherwise the whole frame is scaled
    light_background: bool = False  # the training images were dark marks on a light ground
