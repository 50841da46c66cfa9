"""Plain sentences about runs, shared by the window and the command line."""

from ..datasets import DataInfo
from ..handwriting.preparation import Preparation
from ..kinds import loss_kind
from .run import Run
from .settings import SPECS, Settings

UNKNOWN_IMAGES = (
    "These weights came from another program. If they learned from the images scored here, which "
    "CNeural cannot know, the score is too high."
)


def trained_on(run: Run) -> str:
    """Such as "55,200 MNIST images, with warps and 25% generated pen styles"."""
    if run.is_wrapped:
        return f"images that only {run.made_by} knows"
    settings = run.settings
    extras = [
        text
        for used, text in [
            (settings.warp, "warps"),
            (settings.thickness, "varied stroke thickness"),
            (settings.pen_styles, f"{settings.pen_styles:.0%} generated pen styles"),
            (settings.flip, "flips"),
            (settings.shift, "shifts"),
            (run.drawings, f"{len(run.drawings or ())} of your drawings"),
        ]
        if used
    ]
    if run.data.space:
        return f"{run.latest.epoch_size:,} points of {run.data.name}"
    images = f"{run.latest.epoch_size:,} {run.data.name} images"
    if not extras:
        return f"{images}, unchanged"
    return f"{images}, with {' and '.join(filter(None, [', '.join(extras[:-1]), extras[-1]]))}"


def how_prepared(preparation: Preparation, data: DataInfo) -> str:
    done = ["turned to grey"] if data.has_colour and not preparation.colour else []
    if preparation.white < 255:
        done.append(f"scaled from 0-{preparation.white}")
    if preparation.invert:
        done.append("inverted")
    if preparation.traces_data:
        done.append(f"traced, fitted and centred in {preparation.width} x {preparation.height}")
    images = f"The images are {', then '.join(done) or 'used as they are'}"
    images += ", in colour" if preparation.colour else ""
    if preparation.fit_and_centre:
        return f"{images}; drawings and pictures are redrawn to match."
    return f"{images}; drawings and pictures are only scaled to their size."


def loss_name(run: Run) -> str:
    """Losses with different names are not on one scale."""
    title, smoothing = loss_kind(run.network).title, run.settings.label_smoothing
    return f"{title}, smoothed {smoothing:g}" if smoothing else title


def epoch_text(epoch: float) -> str:
    """Such as "epoch 0.125", "epoch 12.5" or "epoch 1,250"."""
    return f"epoch {epoch:.3g}" if epoch < 100 else f"epoch {epoch:,.0f}"


def divergence(run: Run) -> str:
    if run.made_by:  # then the rate may not be to blame
        return (
            f"Training by {run.made_by} blew up: the loss or the weights grew out of bounds. The "
            f"run keeps its state at epoch {run.latest.epoch:.2f}."
        )
    return (
        "Training diverged: the learning rate is too high. The run keeps its last good state, "
        f"at epoch {run.latest.epoch:.2f}; lower the rate to go on."
    )


def early_stop(run: Run) -> str:
    lowest = run.latest.epoch - run.settings.early_stopping
    return f"stopped early: lowest validation loss at epoch {lowest:g}"


def listing(settings: Settings, names: list[str]) -> str:
    """Such as "learning rate 0.1, hidden size 64"."""
    told = (f"{SPECS[n].label.lower()} {SPECS[n].tell(getattr(settings, n))}" for n in names)
    return ", ".join(told)
