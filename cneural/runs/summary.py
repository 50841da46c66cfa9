"""A run as a notebook shows it: a few lines, its curves, and its first layer's weights."""

from base64 import b64encode
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image

from ..arrays import Floats, as_pictures
from ..kinds import loss_kind
from .accuracy import score_text
from .record import Record
from .settings import show
from .tiles import in_colour, tile_shape

MOST_TILES, TILE = 32, 44  # and the longer side of one, in pixels on the page
MOST_POINTS = 300
WIDTH, HEIGHT, LEFT, TOP = 250, 120, 48, 22  # of a plot's frame
BLUE, ORANGE, PAPER = (37, 99, 235), (217, 112, 10), (237, 239, 243)


def as_html(run: Record) -> str:
    settings = run.settings
    layers = [show(settings.layers)] if settings.layers else []
    image = run.preparation
    given = f"{image.width} x {image.height} {'colour ' * image.colour}pixels"
    if space := run.data.space:
        given = " and ".join(axis.name for axis in space.inputs)
    answer = space.target.name if space and space.target else f"{len(run.data.class_names)} classes"
    facts = [" → ".join([given, *layers, answer]), loss_kind(run.network).title]
    facts += [settings.activation] if layers else []
    facts += [f"made by {run.made_by}"] if run.made_by else []
    facts += [] if run.is_wrapped else [f"{round(run.latest.epoch, 2):g} epochs"]
    facts += ["diverged"] if run.diverged else []
    score = f": test {run.test.measure} {score_text(run.test, run.data.noun)}" if run.test else ""
    lines = [f"<b>{escape(run.name)}</b> on {escape(run.data.name)}{score}"]
    lines += map(escape, [", ".join(facts), *run.remarks])
    plots = ""
    if len(run.curve) > 1:
        epochs, losses, accuracies = (run.curve[name] for name in ("epoch", "loss", "accuracy"))
        plots = _plot("training loss", epochs, losses, float(losses.max()) or 1)
        if run.data.class_names:
            plots += _plot("training accuracy (%)", epochs, 100 * accuracies, 100)
    tiles = "" if space else _tiles(run.network.weights[0], tile_shape(run.network, image.shape))
    return f"<div><p>{'<br>'.join(lines)}</p>{plots}{tiles}</div>"


def _plot(title: str, x: Floats, y: Floats, top: float) -> str:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_POINTS).astype(int))
    right, bottom = LEFT + WIDTH, TOP + HEIGHT
    across, up = LEFT + WIDTH * x[kept] / x[-1], bottom - HEIGHT * y[kept] / top
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, up, strict=True))
    labels = [
        (LEFT, TOP - 8, "start", title),
        (right, TOP - 8, "end", f"ends at {y[-1]:.3g}"),
        (LEFT - 5, TOP + 4, "end", f"{top:.3g}"),
        (LEFT - 5, bottom + 4, "end", "0"),
        (LEFT, bottom + 16, "middle", "0"),
        (LEFT + WIDTH / 2, bottom + 16, "middle", "epochs"),
        (right, bottom + 16, "middle", f"{round(x[-1], 2):g}"),
    ]
    return (
        f'<svg width="{right + 20}" height="{bottom + 24}" font-size="12" fill="currentColor">'
        f'<path d="M{LEFT},{TOP}V{bottom}H{right}" fill="none" stroke="grey"/>'
        f'<polyline points="{points}" fill="none" stroke="rgb{BLUE}" stroke-width="1.6"/>'
        + "".join(f'<text x="{a}" y="{b}" text-anchor="{c}">{d}</text>' for a, b, c, d in labels)
        + "</svg>"
    )


def _tiles(weights: Floats, shape: tuple[int, ...]) -> str:
    tiles = as_pictures(weights[:MOST_TILES], shape)
    reach = float(np.percentile(abs(tiles), 99.5)) or 1
    low, high = f"−{reach:.2g} or less", f"+{reach:.2g} or more"
    if len(shape) == 3:
        colours = in_colour(tiles, reach)
        scale = f"with each of red, green and blue from off ({low}) to full ({high}); grey is 0"
    else:
        shares = (tiles / reach).clip(-1, 1)[..., None]
        colours = PAPER + abs(shares) * (np.where(shares > 0, BLUE, ORANGE) - PAPER)
        scale = f"from orange ({low}) to blue ({high})"
    height, width = (max(1, TILE * side // max(shape[:2])) for side in shape[:2])
    columns = min(len(tiles), MOST_TILES // 2)
    sheet = Image.new("RGBA", (columns * (width + 2), -(-len(tiles) // columns) * (height + 2)))
    for i, tile in enumerate(colours.astype(np.uint8)):
        picture = Image.fromarray(tile).resize((width, height), Image.Resampling.NEAREST)
        sheet.paste(picture, (i % columns * (width + 2), i // columns * (height + 2)))
    sheet.save(png := BytesIO(), "PNG")
    part = f"{len(tiles)} of " if len(tiles) < len(weights) else ""
    caption = (
        f"The weights of {part}the first layer's {len(weights)} "
        f"{'filters' if weights.ndim > 2 else 'neurons'}, {scale}"
    )
    source = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    return f'<p>{caption}:<br><img alt="weight images" src="{source}"></p>'
