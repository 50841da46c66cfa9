"""Everything that decides how a run goes. Flags, controls and saved files all derive from here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from ..errors import CNeuralError
from ..kinds.convolution import ConvolutionKind
from ..kinds.dense import DenseKind
from ..nn.activations import ACTIVATIONS
from ..nn.initialisers import INITIALISERS
from ..nn.losses import LOSSES
from ..nn.optimizers import MU, OPTIMIZERS
from . import layer_list

MAX_LAYERS = 100
SWITCH = {"on": True, "true": True, "off": False, "false": False}
PREPARATION = ("colour", "fit_and_centre", "invert", "white")  # the settings that decide it
FOR_IMAGES = (*PREPARATION, "warp", "thickness", "pen_styles", "flip", "shift")


@dataclass(frozen=True)
class Spec:
    """What one setting is called, what it does to learning, and which values it may take."""

    label: str
    kind: type
    help: str
    limits: tuple[float, float] = (0, 1)
    choices: tuple[str, ...] = ()
    zero: str = ""  # the word for 0, where that is no amount

    def tell(self, value: Any) -> str:
        return self.zero if self.zero and not value else show(value)

    def parse(self, text: str) -> Any:
        """The value that a user means by `text`."""
        try:
            if self.kind is tuple:
                sizes = text.lower().replace(",", " ").split() or [""]
                return self.check([] if sizes == ["none"] else [int(size) for size in sizes])
            word = text.strip().lower()
            return self.check(SWITCH[word] if self.kind is bool else self.kind(word))
        except (ValueError, KeyError):
            raise self._refusal(text) from None

    def parse_several(self, text: str) -> list[Any]:
        """Values apart by spaces. A bare comma joins layers, as in "16, 64, 128,64"."""
        parts = [part.strip(",") for part in text.split()]
        if self.kind in (str, bool):
            parts = [p for part in parts for p in part.split(",")]
        elif self.kind is float:  # "0.1,1" is a list, but "0,1" may be a decimal comma
            parts = [p for part in parts for p in (part.split(",") if "." in part else [part])]
        return [self.parse(part) for part in parts if part]

    def check(self, value: Any) -> Any:
        """`value` as this setting's own type, or a refusal that names the limit."""
        if self.kind is tuple:
            sizes = (value,) if isinstance(value, Integral) else value
            if value is None or (isinstance(value, str) and value == "none"):
                sizes = ()
            fits = isinstance(sizes, tuple | list) and len(sizes) <= MAX_LAYERS
            if fits and all(self._within(size, Integral) for size in sizes):
                return tuple(int(size) for size in sizes)
        elif self.kind is str:
            if value in self.choices:
                return value
        elif self._within(value, Real if self.kind is float else Integral):
            return self.kind(value)
        raise self._refusal(show(value))

    def _within(self, value: Any, kind: type) -> bool:
        return isinstance(value, kind) and self.limits[0] <= value <= self.limits[1]  # type: ignore[operator]

    def _refusal(self, text: str) -> CNeuralError:
        low, high = (f"{limit:,f}".rstrip("0").rstrip(".") for limit in self.limits)
        allowed = {
            tuple: f"none, or 1 to {MAX_LAYERS} sizes from {low} to {high}, such as 32 or 32,64",
            str: f"one of {', '.join(self.choices)}",
            int: f"a whole number from {low} to {high}",
            float: f"a number from {low} to {high}",
            bool: "true or false",
        }[self.kind]
        return CNeuralError(f"{self.label} must be {allowed}, not “{text[:40]}”.")


class LayersSpec(Spec):
    """The list of layers has a notation of its own."""

    def parse(self, text: str) -> Any:
        return layer_list.as_layers(layer_list.parse(text))

    def parse_several(self, text: str) -> list[Any]:
        """A list has spaces in it, so several are set apart by semicolons."""
        return [self.parse(part) for part in text.split(";") if part.strip()]

    def check(self, value: Any) -> Any:
        """One text, or a text for each layer."""
        if value is None or isinstance(value, tuple | list):
            value = ", ".join(map(str, value or ["none"]))
        return self.parse(str(value))


def show(value: Any) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, tuple) and value and all(isinstance(each, str) for each in value):
        return layer_list.write(value)
    if isinstance(value, tuple | list):
        return ",".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _setting(default: Any, label: str, help: str, **allowed: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, type(default), help, **allowed)})


LAYERS = LayersSpec(
    "Layers",
    list,
    "Every layer before the outputs, such as: conv(16, size=3, stride=2, padding=1), batchnorm, "
    f"dense(64), 3*residual(dense, dense). There are {', '.join(layer_list.WORDS)}.",
)
# These two are not stored. Each reads some sizes from the list of layers, and writes them back.
SHORTHAND = {
    "hidden": Spec(
        "Hidden size",
        tuple,
        "Neurons in each hidden layer, such as 128 or 128,64. More can learn more, more slowly; "
        "none leaves only the outputs.",
        limits=(1, 4096),
    ),
    "conv": Spec(
        "Convolution",
        tuple,
        "Filters in each convolution before the hidden layers, such as 16,32, or none. A filter "
        "finds one small pattern wherever it is in the image. One that you add is pooled.",
        limits=(1, 256),
    ),
}


@dataclass(frozen=True)
class Settings:
    layers: tuple[str, ...] = field(default=("dense(128)",), metadata={"spec": LAYERS})
    kernel: int = _setting(
        5,
        "Filter size",
        "The side of the square that a filter looks at, in pixels, unless its layer names a size.",
        limits=(1, 15),
    )
    learning_rate: float = _setting(
        0.2,
        "Learning rate",
        "How far each step moves the weights. Too low crawls; too high overshoots.",
        limits=(1e-6, 1000),
    )
    epochs: int = _setting(10, "Epochs", "Passes through the training images.", limits=(1, 10_000))
    batch_size: int = _setting(
        64,
        "Batch size",
        "Images averaged for one step. Small batches take more steps, and noisier ones.",
        limits=(1, 1_000_000),
    )
    activation: str = _setting(
        "relu",
        "Activation",
        "What a hidden neuron does with its sum. Sigmoid and tanh flatten out, and learn slowly "
        "there; ReLU does not, and leaky ReLU keeps a little slope below 0 too.",
        choices=tuple(ACTIVATIONS),
    )
    loss: str = _setting(
        "cross-entropy",
        "Loss",
        "How wrong an answer counts as. Cross-entropy (on softmax or on sigmoid outputs) corrects "
        "confident mistakes faster than squared error (on sigmoid outputs).",
        choices=tuple(LOSSES),
    )
    optimizer: str = _setting(
        "sgd",
        "Optimiser",
        "How gradients become steps: plainly, with momentum, or scaled for each weight (Adam).",
        choices=tuple(OPTIMIZERS),
    )
    momentum: float = _setting(
        MU,
        "Momentum",
        "The share of its last step that the momentum optimiser carries into the next. At 0 it is "
        "plain descent; near 1 it rolls on for long.",
        limits=(0, 0.999),
    )
    schedule: str = _setting(
        "decay",
        "Rate schedule",
        "Decay lowers the rate evenly to 0 by the last epoch, so that the weights can settle. "
        "Warm-up first raises it from 0, which makes a higher rate safe.",
        choices=("decay", "warm-up", "constant"),
    )
    weight_decay: float = _setting(
        0.0,
        "Weight decay",
        "Shrinks every weight by this times the rate at each step, so that only useful ones last.",
    )
    dropout: float = _setting(
        0.0,
        "Dropout",
        "The share of neurons silenced at random in each training step, against overfitting.",
        limits=(0, 0.9),
    )
    label_smoothing: float = _setting(
        0.0,
        "Label smoothing",
        "The share of each target spread over all classes, so that the network never chases "
        "100%. It learns faster, and its outputs stop short of 1.",
        limits=(0, 0.5),
    )
    init: str = _setting(
        "he",
        "Initial weights",
        "The random weights to start from. He suits ReLU, and Xavier suits sigmoid and tanh. "
        "Normal and scaled are the two from Nielsen's book.",
        choices=tuple(INITIALISERS),
    )
    seed: int = _setting(
        0,
        "Seed",
        "Fixes every random choice: the same seed and settings give the same run.",
        limits=(0, 2**32 - 1),
    )
    shuffle: bool = _setting(
        True, "Shuffle", "Take the images in a new order each epoch, not in the file's order."
    )
    validation: float = _setting(
        0.0,
        "Validation share",
        "The share of the training images held back and scored each epoch, to show overfitting.",
        limits=(0, 0.5),
    )
    early_stopping: int = _setting(
        0,
        "Early stopping",
        "Stop after this many epochs without a new lowest validation loss (0 means never).",
        limits=(0, 10_000),
        zero="off",
    )
    train_images: int = _setting(
        0,
        "Image limit",
        "Train on only this many images (0 means all). Few images are easy to memorise.",
        limits=(0, 100_000_000),
        zero="none",
    )
    warp: float = _setting(
        0.0,
        "Warp",
        "How strongly training images are turned, slanted and bent, so none is seen twice.",
        limits=(0, 2),
    )
    thickness: float = _setting(
        0.0,
        "Stroke thickness",
        "How strongly strokes are thinned and thickened, as by different pens.",
        limits=(0, 2),
    )
    pen_styles: float = _setting(
        0.0,
        "Pen styles",
        "The share of training images replaced by generated digits in styles that MNIST lacks.",
    )
    flip: bool = _setting(
        False,
        "Flip",
        "Mirror half of the training images from left to right. A cat stays a cat, but a b becomes "
        "a d: never for digits, letters or signs.",
    )
    shift: int = _setting(
        0,
        "Shift",
        "Move each training image by up to this many pixels, across and down, so that the network "
        "cannot rely on just where a thing is.",
        limits=(0, 32),
        zero="off",
    )
    colour: bool = _setting(
        False,
        "Colour",
        "Give the network each pixel's red, green and blue, and not only its grey level. Colour "
        "helps with photos, but says nothing of what a pen wrote.",
    )
    fit_and_centre: bool = _setting(
        False,
        "Fit and centre",
        "Trace the marks in drawings, pictures and data that is not fitted already, and redraw "
        "them at one size in the middle. For pen strokes on a plain ground, never for photos.",
    )
    invert: bool = _setting(
        False,
        "Invert",
        "Swap dark and light in the data. A ground of 0 is the easiest to learn on.",
    )
    white: int = _setting(
        255,
        "White level",
        "The value in the data that counts as white, such as 16 for pixels from 0 to 16.",
        limits=(1, 255),
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, SPECS[each.name].check(getattr(self, each.name)))

    @classmethod
    def of(cls, **changes: Any) -> "Settings":
        """The defaults with these changes, which may use the shorthand."""
        return cls().changing(**changes)

    def changing(self, **changes: Any) -> "Settings":
        """`hidden`, `conv` and `kernel` edit the list of layers, or the new one if it is given."""
        layers = LAYERS.check(changes.get("layers", self.layers))
        if "kernel" in changes and "layers" not in changes:
            layers = layer_list.without_filter_sizes(layers)
        if "conv" in changes:
            layers = layer_list.with_conv(layers, SPECS["conv"].check(changes.pop("conv")))
        if "hidden" in changes:
            layers = layer_list.with_hidden(layers, SPECS["hidden"].check(changes.pop("hidden")))
        return replace(self, **changes | {"layers": layers})

    @property
    def hidden(self) -> tuple[int, ...]:
        return layer_list.sizes(self.layers, DenseKind)

    @property
    def conv(self) -> tuple[int, ...]:
        return layer_list.sizes(self.layers, ConvolutionKind)

    @property
    def augments(self) -> bool:
        return bool(self.warp or self.thickness or self.pen_styles or self.flip or self.shift)


SPECS: dict[str, Spec] = SHORTHAND | {each.name: each.metadata["spec"] for each in fields(Settings)}


def differences(*all_settings: Settings) -> list[str]:
    """The names of the settings on which these do not all agree.

    Layers that differ only in their sizes go by the shorthand's names, and any others by `layers`.
    """
    names = [name for name in SPECS if len({getattr(each, name) for each in all_settings}) > 1]
    if "layers" not in names:
        return names
    needless = ["layers"] if _differ_only_in_size(all_settings) else SHORTHAND
    return [name for name in names if name not in needless]


def _differ_only_in_size(all_settings: Sequence[Settings]) -> bool:
    first, *others = all_settings
    return all(first.changing(hidden=o.hidden, conv=o.conv).layers == o.layers for o in others)
