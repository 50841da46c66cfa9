"""The words above and below the diagram's columns, each as full as there is room for."""

from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from cneural.study.quantities import Kind

from ..theme import theme
from ..widgets.figure import write
from .layout import PADDING, Column, Form
from .scene import ERRORS, Scene

LINE = 15
HEAD = FOOT = LINE + PADDING + 4


def paint_captions(painter: QPainter, scene: Scene, whole: QRectF) -> None:
    frames = [scene.frame(layer) for layer in range(scene.image.layers + 1)]
    top, bottom = min(f.top() for f in frames) - LINE - 1, max(f.bottom() for f in frames) + 1
    for layer, room in enumerate(_rooms(frames, whole, top)):
        lit = [scene.lit(column) for column in scene.of_layer(layer)]
        has_errors = any(each and each.kind in ERRORS for each in lit) and not scene.is_numbered
        texts = _titles(scene, layer)
        if has_errors:
            texts = [f"Layer {layer}: errors δ", "errors δ", "δ"]
        if has_errors and not scene.knows(Kind.ERRORS, layer):  # its large maps are still sums
            texts = [f"Layer {layer}: sums, and pooled errors", "pooled errors", str(layer)]
        is_here = scene.is_numbered and scene.progress and scene.progress.step.layer == layer
        ink = theme().error if has_errors else theme().accent if is_here else theme().text
        _write_fitting(painter, room, texts, ink)
    boxes = [column.grid.box for column in scene.columns]
    for column, room in zip(scene.columns, _rooms(boxes, whole, bottom), strict=True):
        _write_fitting(painter, room, _sizes(scene, column), theme().muted)


def _titles(scene: Scene, layer: int) -> list[str]:
    if not layer:
        return ["Input"]
    kind = "convolution" if scene.image.is_convolutional(layer) else "dense"
    if layer == scene.image.layers:
        return [f"Layer {layer}: outputs", "Outputs", str(layer)]
    return [f"Layer {layer}: {kind}", f"Layer {layer}", str(layer)]


def _sizes(scene: Scene, column: Column) -> list[str]:
    down, across = scene.image.values(column.quantity).shape[1:] or scene.image.image.shape
    size, count, units = f"{across}×{down}", column.grid.count, column.units
    if not column.layer:
        return [f"{size} pixels", size]
    if column.form is Form.MAPS and column.quantity.kind is not Kind.SUMS:
        return [f"pooled to {size}", "pooled", size]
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
