"""The words above and below the diagram's columns, each as full as there is room for."""

from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from cneural.explain.quantities import INPUT, SUMS

from ..theme import theme
from ..widgets.figure import write
from .frames import Frame
from .layout import PADDING, Column, Form
from .scene import SKIP_LANE, Scene

LINE = 15
HEAD = FOOT = LINE + PADDING + 4


def paint_captions(painter: QPainter, scene: Scene, whole: QRectF) -> None:
    frames = [Frame(range(1), ((INPUT,),)), *scene.frames]
    boxes = [scene.frame(frame.layer) for frame in frames]
    top, bottom = (
        scene.top - LINE - 1 - SKIP_LANE * bool(scene.skips),
        max(b.bottom() for b in boxes) + 1,
    )
    for frame, room in zip(frames, _rooms(boxes, whole, top), strict=True):
        with_errors = [scene.has_errors(column) for column in scene.of_layer(frame.layer)]
        has_errors = any(with_errors) and not scene.is_numbered
        texts = (
            _error_titles(scene, frame, all(with_errors)) if has_errors else _titles(scene, frame)
        )
        is_here = scene.is_numbered and scene.progress and scene.progress.step.layer == frame.layer
        ink = theme().error if has_errors else theme().accent if is_here else theme().text
        _write_fitting(painter, room, texts, ink)
    boxes = [column.grid.box for column in scene.columns]
    for column, room in zip(scene.columns, _rooms(boxes, whole, bottom), strict=True):
        _write_fitting(painter, room, _sizes(scene, column), theme().muted)


def _titles(scene: Scene, frame: Frame) -> list[str]:
    layer = frame.layer
    if not layer:
        return ["Input"]
    if layer == scene.image.layers:
        return [f"Layer {layer}: outputs", "Outputs", "out"]
    if frame.is_folded:
        span = f"{frame.layers[0]}–{layer}"
        return [f"Layers {span}, folded", f"Layers {span}", span]
    return [f"Layer {layer}: {scene.image.title(layer)}", f"Layer {layer}", str(layer)]


def _error_titles(scene: Scene, frame: Frame, is_all_errors: bool) -> list[str]:
    layer, lit = frame.layer, scene.lit(scene.of_layer(frame.layer)[0])
    if not is_all_errors:  # its first column still shows the forward pass
        return [f"Layer {layer}: errors on the right", "errors on the right", str(layer)]
    if lit and lit.role == SUMS:
        return [f"Layer {layer}: errors δ", "errors δ", "δ"]
    return [f"Layer {layer}: errors", "errors", str(layer)]


def _sizes(scene: Scene, column: Column) -> list[str]:
    _, *sides = scene.image.shape(column.quantity)
    count, units = column.grid.count, column.units
    if scene.image.is_point and not column.layer:
        return ["the point's place", "place"]
    size = "×".join(map(str, (sides if column.layer else scene.image.image.shape[:2])[::-1]))
    if not column.layer:
        return (
            [f"{size} pixels × 3 colours", f"{size}×3"]
            if scene.image.image.ndim == 3
            else [f"{size} pixels", size]
        )
    frame = next(each for each in scene.frames if each.layer == column.layer)
    if frame.is_folded:
        many = f"{frame.blocks} block" if frame.blocks else f"{len(frame.layers)} layer"
        many += "s" * (frame.blocks != 1)
        return [f"after {many}", many, f"×{frame.blocks or len(frame.layers)}"]
    if count == units or column is not scene.of_layer(column.layer)[0]:  # the first says "part"
        for stage in scene.image.stages_of(column.layer):
            if own := stage.captions(column.arrays[0]):
                return own
    if len(sides) == 1 and count == units:
        return [f"{units} neurons × {size} patches", f"{units} × {size}", str(units)]
    noun = "map" if column.form is Form.MAPS else "neuron"
    noun += "s" if units > 1 else ""
    if count < units:
        some = f"{count} of {units:,}"
        return [
            f"the most active {some} {noun}",
            f"most active {some}",
            f"top {some}",
            some,
            f"{count}/{units}",
            "part",
        ]
    if column.form is Form.MAPS:
        return [f"{units} {noun} of {size}", f"{units} {noun}", str(units)]
    return [f"{units:,} {noun}", f"{units:,}"]


def _rooms(boxes: list[QRectF], whole: QRectF, top: float) -> list[QRectF]:
    """Centred on each box, and reaching at most halfway to its neighbours."""
    centres = [box.center().x() for box in boxes]
    bounds = [(a.right() + b.left()) / 2 for a, b in pairwise(boxes)]
    spans = zip([whole.left(), *bounds], centres, [*bounds, whole.right()], strict=True)
    halves = [min(centre - left, right - centre) for left, centre, right in spans]
    return [QRectF(c - half, top, 2 * half, LINE) for c, half in zip(centres, halves, strict=True)]


def _write_fitting(painter: QPainter, room: QRectF, texts: list[str], colour: str) -> None:
    width = painter.fontMetrics().horizontalAdvance
    if text := next((each for each in texts if width(each) < room.width() - 8), ""):
        write(painter, room, text, colour)
