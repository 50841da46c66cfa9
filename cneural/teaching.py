"""Teaching a trained network one more drawing, without its forgetting the rest."""

from dataclasses import replace

import numpy as np

from .arrays import Floats, Pixels
from .datasets import Dataset, Split
from .datasets.progress import Progress, unwatched
from .errors import CNeuralError
from .feed import divide
from .losses import SquaredError
from .network import Network, as_inputs, as_targets
from .optimizers import Adam
from .randomness import Purpose, generator
from .run import Run, Snapshot
from .scoring import outputs, score

RATE = 1e-4
REHEARSED = 192  # training images in each step
SURE = 0.8  # the output at which a drawing counts as learned
CALM_STEPS = 60  # steps with nothing left to learn, after which the lesson ends
MOST_STEPS = 1500


class _Unsaturated(SquaredError):
    """Without BP1's σ′, which all but stops a confidently wrong sigmoid output from learning."""

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return a - y


def teach(
    run: Run,
    moment: Snapshot,
    data: Dataset,
    image: Pixels,
    label: int,
    progress: Progress = unwatched,
) -> Run:
    """A copy of `run` at `moment` that reads `image` as `label`, and the rest as it did before.

    Each step pairs the drawings that it does not yet know with training images whose targets are
    the old network's own outputs. Those have no gradient until the network drifts, and then they
    pull it back.
    """
    run.check_trained_on(data)
    drawings = _with_drawing(run.drawings, image, label)
    teacher, pupil = moment.network, moment.network.copy()
    eager = replace(pupil, loss=_Unsaturated()) if isinstance(pupil.loss, SquaredError) else pupil
    optimizer = Adam(pupil)
    training, _ = divide(data, moment.settings)
    rng = generator(moment.settings.seed, Purpose.TEACHING, len(drawings))
    calm = 0
    for step in range(MOST_STEPS):
        progress(step / MOST_STEPS)
        rehearsed = data.train.images[rng.choice(training, REHEARSED)]
        unknown = _not_yet_known(pupil, drawings)
        calm = calm + (not unknown)
        if calm >= CALM_STEPS and not unknown:
            break
        x = as_inputs(np.concatenate([rehearsed, unknown.images]))
        y: Floats = np.hstack(
            [outputs(teacher, rehearsed).T, as_targets(unknown.labels, pupil.sizes[-1])]
        )
        with np.errstate(all="ignore"):
            optimizer.step(eager.backprop(x, y), RATE * max(0.2, 1 - calm / CALM_STEPS))
    if outputs(pupil, image[None]).argmax() != label:
        raise CNeuralError("The drawing is kept, but this network is too weak to learn it.")

    return replace(
        run.until(moment),
        latest=replace(moment, network=pupil, memory=moment.memory_without_weights),
        test=score(pupil, data.test),
        drawings=drawings,
        taught=True,
    )


def _with_drawing(drawings: Split | None, image: Pixels, label: int) -> Split:
    if not drawings:
        return Split(image[None], np.array([label]))
    others = drawings.take(np.flatnonzero((drawings.images != image).any(axis=(1, 2))))
    return Split(np.concatenate([others.images, image[None]]), np.append(others.labels, label))


def _not_yet_known(network: Network, drawings: Split) -> Split:
    answers = outputs(network, drawings.images)
    right = answers[np.arange(len(drawings)), drawings.labels]
    return drawings.take(np.flatnonzero((right < SURE) | (right < answers.max(axis=1))))
