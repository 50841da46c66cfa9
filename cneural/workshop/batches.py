"""Whether a backprop that is right for one image takes a batch and, if so, is right for that."""

import numpy as np

from ..arrays import Floats
from .conventions import same
from .equations import Fault, Working, contrast
from .learner import Gradients
from .suspects import STAR

SCALES = {"summed": "summed", "mean": "averaged"}


def takes_batches(working: Working, theirs: Gradients) -> bool:
    """Code for one image often runs on a batch too, but gives arrays of no use."""
    trace, images = working.trace, working.trial.x.shape[1]
    if [each.shape for each in theirs.nabla_w] != [each.shape for each in trace.nabla_w]:
        return False
    if same(theirs.nabla_w[-1], np.outer(trace.delta[-1][:, 0], trace.a[-2][:, 0])):
        return False  # it reads only the first image
    is_unsummed = theirs.nabla_b[-1].shape == trace.delta[-1].shape
    return not is_unsummed or same(theirs.nabla_w[-1], trace.nabla_w[-1] / images)


def sums_biases(working: Working, theirs: Gradients) -> bool:
    total, images = working.trace.nabla_b[-1], working.trial.x.shape[1]
    return any(same(theirs.nabla_b[-1], total / divisor) for divisor in (1, images))


def judge_batch(working: Working, theirs: Gradients, declared: str | None) -> str | Fault:
    """What it does with the images' gradients, "summed" or "mean"; or what is wrong."""
    trace, trial = working.trace, working.trial
    images, last = trial.x.shape[1], len(trace.z) - 1
    divisors = {"summed": 1, "mean": images}

    def way(found: Floats, total: Floats) -> str | None:
        return next((name for name, n in divisors.items() if same(found, total / n)), None)

    wanted = way(theirs.nabla_w[last], trace.nabla_w[last])
    wanted = declared or wanted or way(theirs.nabla_b[last], trace.nabla_b[last]) or "summed"
    for i in range(last, -1, -1):
        found = {"b": theirs.nabla_b[i], "w": theirs.nabla_w[i]}
        totals = {"b": trace.nabla_b[i], "w": trace.nabla_w[i]}
        ways = {kind: way(found[kind], totals[kind]) for kind in "bw"}
        if not (wrong := [kind for kind in "bw" if ways[kind] != wanted]):
            continue
        kind, b_way, w_way = wrong[0], ways["b"], ways["w"]
        step = {"b": "BP3", "w": "BP4"}[kind] if len(wrong) == 1 else "BP1" if i == last else "BP2"
        hint = ""
        if b_way and w_way and b_way != w_way:
            hint = (
                f"the bias is scaled unlike the weights: its gradient is {SCALES[b_way]} over the "
                f"batch, but the weights' is {SCALES[w_way]}."
            )
        elif b_way and w_way:
            hint = f"the gradients are {SCALES[b_way]} over the batch, not {SCALES[wanted]}."
        elif found["b"].shape == trace.delta[i].shape:
            hint = "the bias gradient still has a column for each image; add them up."
        elif step == "BP3" and found["b"].size in (1, images):
            hint = "the bias is summed over the wrong axis."
        elif same(found[kind], totals[kind] / images**2):
            hint = "it is divided by the size of the batch twice."
        elif step == "BP4" and _is_cell_by_cell(trace.delta[i], trace.a[i], found["w"]):
            hint = STAR
        elif step == "BP1" and _softmax_spans_batch(working, found["b"]):
            step, hint = "forward", "softmax is taken over the wrong axis: the whole batch at once."
        place = (
            f"It is right for one image, but not for a batch of {images}.\n"
            f"In layer {i + 1} of a {trial.name} network, nabla_{kind}[{i}]"
        )
        return Fault(step, contrast(place, totals[kind] / divisors[wanted], found[kind]), hint)
    return wanted


def _is_cell_by_cell(delta: Floats, a: Floats, nabla_w: Floats) -> bool:
    products = [delta * a.T] if delta.shape == a.T.shape else []
    return any(same(nabla_w, each / divisor) for each in products for divisor in (1, len(a.T)))


def _softmax_spans_batch(working: Working, nabla_b: Floats) -> bool:
    powers = np.exp(working.trace.z[-1])
    delta = working.maths.output_error(powers / powers.sum(), working.trial.y)
    return any(same(nabla_b, f(delta, axis=1, keepdims=True)) for f in (np.sum, np.mean))
