"""Teaching a trained network one more drawing, without its forgetting the rest."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from ..arrays import Pixels
from ..datasets import Dataset, Split
from ..datasets.progress import Progress, unwatched
from ..errors import CNeuralError
from ..handwriting.drawings import with_drawings
from ..nn.losses import SigmoidCrossEntropy, SquaredError
from ..nn.network import Network
from ..runs.architecture import largest_batch, plan_layers
from ..runs.prediction import ceiling, outputs
from ..runs.randomness import Purpose, generator
from ..runs.run import Run
from ..runs.snapshot import Snapshot
from .descent import Descent
from .splits import splits_of
from .threads import WorkerPool, one_blas_thread
from .verdict import tested

RATE = 1e-4
REHEARSED = 192  # training images in each step
SURE = 0.8  # of its target: the output at which a drawing counts as learned
CALM_STEPS = 60  # steps with nothing left to learn, after which teaching ends
MOST_STEPS = 1500


def teach(
    run: Run,
    snapshot: Snapshot,
    data: Dataset,
    image: Pixels,
    label: int,
    progress: Progress = unwatched,
) -> Run:
    """A copy of `run` at `snapshot` that reads `image` as `label`, and the rest as it did before.

    Each step pairs the drawings that it does not yet know with training images whose targets are
    the old network's own outputs. Those have no gradient until the network drifts, and then they
    pull it back.
    """
    run.check_is_ours()
    drawings = with_drawings(run.drawings, Split(image[None], np.array([label])))
    splits = splits_of(replace(run, drawings=drawings), data)
    teacher = snapshot.network
    rng = generator(snapshot.settings.seed, Purpose.TEACHING, len(drawings))
    count = min(REHEARSED, largest_batch(plan_layers(snapshot.settings, run.data)))
    with closing(WorkerPool()) as workers, one_blas_thread(), np.errstate(all="ignore"):
        descent, calm = Descent(_eager(snapshot), run.data, workers, as_in_training=False), 0
        for step in range(MOST_STEPS):
            progress(step / MOST_STEPS)
            rehearsed = splits.take("training", rng.choice(splits.count("training"), count))
            unknown = _not_yet_known(descent.network, drawings)
            calm += not unknown
            if calm >= CALM_STEPS and not unknown:
                break
            y = np.hstack([outputs(teacher, rehearsed.images).T, teacher.targets(unknown.labels)])
            rate = RATE * max(0.2, 1 - calm / CALM_STEPS)
            descent.step(rehearsed.joined(unknown).images, y, rate, seen=step)
        pupil = teacher.with_parameters(descent.network.parameters)
        if outputs(pupil, image[None]).argmax() != label:
            raise CNeuralError("The drawing is kept, but this network is too weak to learn it.")
        taught = replace(
            run.until(snapshot),
            latest=replace(snapshot, network=pupil),
            learned=splits.learned,
            drawings=drawings,
            taught=True,
        )
        return tested(taught, splits, workers)


def _eager(snapshot: Snapshot) -> Snapshot:
    """The same network, set to take small and sure steps."""
    network = snapshot.network
    if isinstance(network.loss, SquaredError):
        # Its BP1 has a σ′, which all but stops a confidently wrong output from learning.
        network = replace(network, loss=SigmoidCrossEntropy())
    settings = replace(snapshot.settings, optimizer="adam", batch_size=REHEARSED, weight_decay=0)
    return replace(snapshot.with_fresh_optimizer(), network=network, settings=settings)


def _not_yet_known(network: Network, drawings: Split) -> Split:
    answers = outputs(network, drawings.images)
    right = answers[np.arange(len(drawings)), drawings.labels]
    is_unknown = (right < SURE * ceiling(network)) | (right < answers.max(axis=1))
    return drawings.take(np.flatnonzero(is_unknown))
