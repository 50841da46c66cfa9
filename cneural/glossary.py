"""The one glossary, resources/glossary.toml: what each term and each symbol means."""

import html
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from .folders import RESOURCES


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    forms: tuple[str, ...] = ()  # other ways in which a sentence may have it


@dataclass(frozen=True)
class Symbol:
    markup: str  # a regular expression for it, as our equations write it in HTML
    meaning: str  # {0} stands for the expression's group


@cache
def _glossary() -> tuple[list[Term], list[Symbol]]:
    entries = tomllib.loads((RESOURCES / "glossary.toml").read_text("utf-8"))
    terms = [
        Term(name, entry["is"], tuple(entry.get("also", ())))
        for name, entry in entries["terms"].items()
    ]
    return terms, [Symbol(*entry) for entry in entries["symbols"].items()]


def terms() -> list[Term]:
    return _glossary()[0]


def find_terms(text: str) -> Iterator[tuple[re.Match[str], Term]]:
    """The first mention of each term. Of terms that overlap, the longer counts."""
    known = {form.lower(): term for term in terms() for form in (term.name, *term.forms)}
    longest_first = sorted(known, key=len, reverse=True)
    pattern = rf"(?<![\w-])({'|'.join(map(re.escape, longest_first))})(?:e?s)?(?![\w-])"
    met = set()
    for match in re.finditer(pattern, text, re.IGNORECASE):
        if (term := known.get(match[1].lower())) and term not in met:
            met.add(term)
            yield match, term


def with_meanings(equation: str) -> str:
    """The same HTML, in which every symbol has its meaning as a title."""
    symbols = _glossary()[1]

    def titled(match: re.Match[str]) -> str:
        for symbol in symbols:
            if own := re.fullmatch(symbol.markup, match[0]):
                meaning = html.escape(symbol.meaning.format(*own.groups()))
                return f'<span title="{meaning}">{match[0]}</span>'
        return match[0]  # some other tag, or a class's name in quotes

    pattern = "|".join([*(symbol.markup for symbol in symbols), "<[^>]*>", "“[^”]*”"])
    return re.sub(pattern, titled, equation)
