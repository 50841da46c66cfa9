"""What the run list knows of a run beyond its file, in a form that can be kept beside it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from cneural.errors import CNeuralError
from cneural.runs.run import Run
from cneural.runs.settings import SPECS

from .entry import Entry, Repeats, Sweep
from .recipe import Recipe


class Note(msgspec.Struct):
    name: str
    preset: str
    changes: dict[str, Any]
    with_drawings: bool
    sweep: Sweep | None
    swept_values: dict[str, Any]
    repeats: Repeats | None
    replaceable: bool


def note_of(entry: Entry) -> bytes:
    note = Note(
        name=entry.name,
        preset=entry.origin.preset,
        changes=dict(entry.origin.changes),
        with_drawings=entry.origin.with_drawings,
        sweep=entry.sweep,
        swept_values=entry.swept_values,
        repeats=entry.repeats,
        replaceable=entry.replaceable,
    )
    return msgspec.json.encode(note)


def entry_from(run: Run, encoded_note: bytes) -> Entry:
    """The run as it was listed, but hidden. Without a sound note, it is like any opened file."""
    entry = Entry(run.name, run, None, Recipe.of(run), visible=False, replaceable=True)
    with suppress(msgspec.DecodeError, CNeuralError, KeyError):
        note = msgspec.json.decode(encoded_note, type=Note)
        entry.name, entry.replaceable = note.name, note.replaceable
        entry.sweep, entry.repeats = note.sweep, note.repeats
        origin = Recipe(note.preset, _checked(note.changes), note.with_drawings)
        swept_values = _checked(note.swept_values)
        # A later release may have tuned the preset, which then no longer describes this run.
        if origin.changing(**swept_values).settings(run.data) == run.start.settings:
            entry.origin = replace(
                origin, inherited_drawings=None if note.with_drawings else run.drawings
            )
            entry.swept_values = swept_values
    return entry


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    return {name: SPECS[name].check(value) for name, value in values.items()}
