"""An accuracy in words, with no more certainty than its number of images supports."""

import math

from .record import Record
from .snapshot import Score

FEW_IMAGES = 1000  # a score of fewer shows its count and its interval
Z = 1.96  # 95% of a normal distribution lies within this many standard deviations


def score_text(score: Score, noun: str = "image") -> str:
    """The figure that `score.measure` names: an accuracy or, for a fitted curve, the loss."""
    return accuracy_text(score, noun=noun) if score.measure == "accuracy" else f"{score.loss:.3g}"


def accuracy_text(score: Score, part: str = "", noun: str = "image") -> str:
    """Such as "97.99%" or, for few images, "100% of 6 images (95% interval 60-100%)".

    With the name of a `part`, the count is always told: "97.99% of 10,000 test images".
    """
    text = percent(score.accuracy, score.images)
    if part or score.images < FEW_IMAGES:
        noun += "" if score.images == 1 else "s"
        text += f" of {score.images:,} " + f"{part} {noun}".lstrip()
    return text + uncertainty(score)


def uncertainty(score: Score) -> str:
    """What to add after a score: its interval, rounded outwards, or nothing for many images."""
    if score.images >= FEW_IMAGES:
        return ""
    low, high = (round(100 * end, 6) for end in interval(score))
    return f" (95% interval {math.floor(low)}-{math.ceil(high)}%)"


def percent(share: float, images: int) -> str:
    """A share of so many images, with only the decimals that one image can change."""
    decimals = 0 if images <= 100 else 1 if images <= 1000 else 2
    return f"{share:.{decimals}%}"


def interval(score: Score) -> tuple[float, float]:
    """Wilson's 95% interval (1927): the true accuracies that could well have given this score."""
    n, p = score.images, score.accuracy
    centre = (n * p + Z**2 / 2) / (n + Z**2)
    reach = Z * math.sqrt(n * p * (1 - p) + Z**2 / 4) / (n + Z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def final_validation(run: Record) -> Score | None:
    """The validation score of a finished run, if its weights have not been taught since."""
    is_finished = run.latest.finished and not (run.diverged or run.taught)
    return run.epochs[-1].validation if is_finished and run.epochs else None


def final_score(run: Record) -> tuple[str, Score] | None:
    """The score by which to compare a finished run, and which images it is of."""
    if validation := final_validation(run):
        return "validation", validation
    return ("test", run.test) if run.test else None
