"""Turns a lesson's text into HTML: paragraphs, lists, bold, equations and pictures."""

import html
import re
from collections.abc import Callable
from itertools import groupby

from ..glossary import find_terms

PICTURE = re.compile(r"!\[([^][\n]*)\]\(([^()\n]+)\)")
# Neither w**2 nor "$5 and $6" is markup.
BOLD = re.compile(r"(?<![\w)*])\*\*(?=\S)(.+?)(?<=\S)\*\*(?![\w(])")
EQUATION = re.compile(r"\$(?=\S)([^$\n]+)(?<=\S)\$(?!\d)")
SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|(\d+|\w))")
ITEM = re.compile(r" *(?:(-)|\d{1,2}\.) +")
KEPT = "\ufffc"  # stands in for a piece of finished HTML
SPACE_ABOVE = "margin-bottom: 0; margin-top: 9px"
LONGEST_UNBROKEN = 20  # characters of an equation


def as_html(text: str, underline: str, picture: Callable[[str], str]) -> str:
    """`underline` is the colour for the glossary's terms, and `picture` gives a file's tag."""
    pieces: list[str] = []

    def keep(markup: str) -> str:
        pieces.append(markup)
        return f"{KEPT}{len(pieces) - 1}{KEPT}"

    text = text.replace(KEPT, "")
    text = PICTURE.sub(lambda found: keep(picture(found[2])), text)
    text = EQUATION.sub(lambda found: keep(_equation(found[1])), text)
    text = BOLD.sub(r"<b>\1</b>", _with_terms(text, underline))
    whole = "".join(map(_paragraph, re.split(r"\n\s*\n", text.strip())))
    whole = re.sub(r"margin-top: \d+px", "", whole, count=1)  # nothing is above the first block
    return re.sub(rf"{KEPT}(\d+){KEPT}", lambda found: pieces[int(found[1])], whole)


def as_plain(text: str) -> str:
    """For a terminal or a spreadsheet. A picture gives way to its description."""
    return EQUATION.sub(r"\1", BOLD.sub(r"\1", PICTURE.sub(r"[\1]", text)))


def _with_terms(text: str, underline: str) -> str:
    """The text escaped, with its meaning as a title on each term of the glossary."""
    pieces, end = [], 0
    style = f"text-decoration: underline; text-decoration-color: {underline}"
    for match, term in find_terms(text):
        meaning = html.escape(f"{term.name[0].upper()}{term.name[1:]}: {term.meaning}")
        pieces.append(html.escape(text[end : match.start()]))
        pieces.append(f'<span title="{meaning}" style="{style}">{html.escape(match[0])}</span>')
        end = match.end()
    return "".join(pieces) + html.escape(text[end:])


def _paragraph(text: str) -> str:
    if re.fullmatch(rf"{KEPT}\d+{KEPT}", text):  # an equation or a picture by itself
        return f"<p align='center' style='{SPACE_ABOVE}'>{text}</p>"
    blocks = []
    for tag, lines in groupby(text.split("\n"), _tag_for):
        if tag == "p":
            blocks.append(f"<p style='{SPACE_ABOVE}'>{' '.join(lines)}</p>")
        else:
            items = (f"<li style='margin-top: 5px'>{ITEM.sub('', line, 1)}</li>" for line in lines)
            blocks.append(f"<{tag} style='margin: 0'>{''.join(items)}</{tag}>")
    return "".join(blocks)


def _tag_for(line: str) -> str:
    item = ITEM.match(line)
    return "p" if not item else "ul" if item[1] else "ol"


def _equation(text: str) -> str:
    """Single letters are slanted, _ and ^ lower and raise, and * and - become × and −."""

    def script(found: re.Match[str]) -> str:
        tag = "sub" if found[1] == "_" else "sup"
        return f"<{tag}>{found[2] or found[3] or ''}</{tag}>"

    if len(text) < LONGEST_UNBROKEN:
        text = text.replace(" ", "\N{NO-BREAK SPACE}")
    text = text.replace("**", "^").replace("*", "×").replace("-", "−")
    text = SCRIPT.sub(script, html.escape(text, quote=False))
    text = re.sub(r"(?<![^\W\d])[^\W\d_](?![^\W\d])", r"<i>\g<0></i>", text)
    return f"<span style='font-family: STIX Two Text, Cambria, DejaVu Serif'>{text}</span>"
