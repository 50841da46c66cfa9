"""A comparison of runs, written as a lesson for a teacher to edit."""

import json
from typing import Any

import numpy as np

from ..datasets.points import PAINTED
from ..errors import CNeuralError
from ..runs.accuracy import final_score
from ..runs.architecture import untrained_network
from ..runs.run import Run
from ..runs.settings import PREPARATION, SPECS, differences
from .plan import PLAIN
from .reading import MOST_RUNS

HEADER = "# A CNeural lesson. Edit the words, and check it with: cneural lesson THIS_FILE\n"


def as_lesson(runs: list[Run], view: str, title: str) -> str:
    """The last run is the one selected."""
    if not 1 <= len(runs) <= MOST_RUNS:
        raise CNeuralError(f"A lesson has 1 to {MOST_RUNS} runs, and {len(runs)} are shown.")
    for run in runs:
        has_history = run.drawings or run.start.seen or any(c.epoch for c in run.changes)
        if run.made_by or has_history or run.data.source == PAINTED or _has_given_weights(run):
            raise CNeuralError(
                f"A lesson trains its runs from their settings alone, and “{run.name}” was forked, "
                "taught, edited, painted, changed on its way or made by other code. Hide it, or "
                "restart it."
            )
    keyed = {f"run{number}": run for number, run in enumerate(runs, start=1)}
    own = differences(*(run.settings for run in runs))
    unusual = {*differences(PLAIN, runs[0].settings), *PREPARATION, "learning_rate"}
    shared = [name for name in SPECS if name in unusual and name not in own]
    tables = [_table("", {"title": title}), _table("[shared]", _values(runs[0], shared))]
    for key, run in keyed.items():
        about = {"name": run.name, "data": "mnist" if run.data.is_mnist else run.data.source}
        tables.append(_table(f"[runs.{key}]", about | _values(run, own)))
    step = {"runs": list(keyed), "view": view, "text": "Say here what to look for."}
    tables.append(_table("[[steps]]", step | _outcome(keyed)))
    return HEADER + "\n".join(tables)


def _has_given_weights(run: Run) -> bool:
    drawn = untrained_network(run.start.settings, run.data)
    return run.edited or not all(
        map(np.array_equal, run.start.network.parameters, drawn.parameters)
    )


def _outcome(runs: dict[str, Run]) -> dict[str, Any]:
    """The finished runs' scores, and a claim that the best stays ahead of the worst."""
    scores = {key: score for key, run in runs.items() if (score := final_score(run))}
    measures = {key: f"{key}.{part}_accuracy" for key, (part, _) in scores.items()}
    plain = str.maketrans("{}*", "()×")  # a name must not be taken for a blank, or for bold
    lines = [f"{runs[key].name.translate(plain)}: {{{each}:4}}" for key, each in measures.items()]
    worst, *_, best = sorted(scores, key=lambda key: scores[key][1].accuracy) * 2 or ("", "")
    is_clear = scores and scores[best][1].accuracy > scores[worst][1].accuracy
    claims = [f"{measures[best]} > {measures[worst]}"] if is_clear else []
    return {"result": "\n\n".join(lines), "claims": claims}


def _values(run: Run, names: list[str]) -> dict[str, Any]:
    return {name: getattr(run.settings, name) for name in names}


def _table(heading: str, values: dict[str, Any]) -> str:
    """JSON's numbers, lists and strings are TOML's too, but for one character."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
    return "\n".join([heading, *lines, ""]).replace("\x7f", "\\u007f")
