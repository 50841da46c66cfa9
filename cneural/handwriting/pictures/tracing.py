"""From a digit's ink to its centre line, which is the same for a ballpoint and a brush."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ...arrays import Floats
from ..characters.marks import Mark
from .morphology import (
    Mask,
    connected_components,
    dilation,
    holes,
    points_of,
    stroke_width,
    thin,
    with_margin,
)

TRACING_SIDE = 64  # the digit is brought to this size first
MARGIN = 2  # pixels around it
MOST_LOOPS = 2  # an 8's; a digit with more holes was drawn in chalk or crayon


def centre_line(darkness: Floats, mark: Mark) -> Floats:
    """Points along the middle of a mark's strokes, in any unit."""
    ink = _cut_out(darkness, mark)
    rough = _dark_enough(ink)
    # The ragged edge of chalk or crayon would be traced as whiskers.
    smooth = _dark_enough(ndimage.gaussian_filter(ink, stroke_width(rough) / 4, mode="constant"))
    strokes = smooth & ~_loops(rough, ink)
    skeleton = thin(strokes, layers=int(0.75 * stroke_width(strokes)))  # a blot keeps its core
    return points_of(skeleton | _filled_loops(strokes, skeleton))


def laid_over(line: Floats, mark: Mark) -> Floats:
    """A mark's centre line in the pixels of its picture, to within one."""
    zoom = TRACING_SIDE / (mark.size + 3)  # it was cut out with a pixel to spare on each side
    placed: Floats = (line - MARGIN + 0.5) / zoom + np.array(mark.box[:2], np.float32) - 1.5
    return placed


def _filled_loops(strokes: Mask, skeleton: Mask) -> Mask:
    """Where the pen must have gone to make a part that is much thicker than the rest."""
    depth = ndimage.distance_transform_edt(strokes)
    pen_radius = np.percentile(depth[skeleton], 40)
    inner: Mask = depth > pen_radius + 1
    labels, _ = connected_components(inner)
    return inner & np.isin(labels, labels[depth > 1.45 * pen_radius + 1])


def _cut_out(darkness: Floats, mark: Mark) -> Floats:
    """The mark's ink with its soft edges but without its neighbours, at the size for tracing."""
    left, top = max(int(mark.left) - 1, 0), max(int(mark.top) - 1, 0)
    around = darkness[top : int(mark.bottom) + 2, left : int(mark.right) + 2]
    own = np.zeros(around.shape, bool)
    x, y = mark.points.astype(np.intp).T
    own[y - top, x - left] = True
    ink = Image.fromarray(np.minimum(around * dilation(own, 1), 0.9).astype(np.float32))
    zoom = TRACING_SIDE / max(ink.size)
    width, height = (max(1, round(side * zoom)) for side in ink.size)
    return with_margin(np.asarray(ink.resize((width, height), Image.Resampling.BICUBIC)), MARGIN)


def _dark_enough(ink: Floats) -> Mask:
    """A stroke ends at a share of its own darkness, so that faint and dark ones fare alike."""
    inside: Mask = (ink > 0.6 * dilation(ink, 3)) & (ink > 0.2 * ink.max())
    return inside


def _loops(strokes: Mask, ink: Floats) -> Mask:
    """The holes through which the paper shows. Smoothing would close those of a bold 6 or 8."""
    numbers = holes(strokes)
    clear = np.unique(numbers[(numbers > 0) & (ink < 0.3 * ink.max())])
    return np.isin(numbers, clear) if len(clear) <= MOST_LOOPS else np.zeros_like(strokes)
