"""Which of the workshop's pieces a learner has right."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .exercises import RESULT_NAMES, Arguments, Exercise, load_exercises, named_arrays
from .process import in_child
from .program import Crash, Program
from .slips import slips_of
from .source import Mistake, Source

Status = Literal["right", "wrong", "unwritten", "unchecked"]
MAY_CHANGE_ARGUMENTS = ("update", "momentum")
MOST_CELLS = 400  # of an answer that is worth showing
EXAMPLE_IS_RIGHT = "The example comes out right, but this other case does not."


@dataclass(frozen=True, eq=False)
class Outcome:
    status: Status
    message: str = ""
    given: dict[str, Floats] = field(default_factory=dict)  # the arguments on which it failed
    functions: str = ""  # those among them that are not arrays
    result: str = ""  # the name of the array that differs
    theirs: Floats | None = None
    ours: Floats | None = None
    slip: str = ""
    printed: str = ""

    def hints(self, exercise: Exercise) -> list[str]:
        """From a nudge to the name of the slip."""
        return [*exercise.hints, *filter(None, [self.slip])]


def wrong_cells(theirs: Floats, ours: Floats) -> NDArray[np.bool]:
    """The examples' numbers have four decimals, and so a right answer may differ in the fifth."""
    if theirs.shape == (ours.size,):  # its shape is wrong, but its numbers need not be
        ours = ours.ravel()
    if theirs.shape != ours.shape:
        return np.ones(theirs.shape, bool)
    return np.asarray(~np.isclose(theirs, ours, rtol=1e-4, atol=1e-5, equal_nan=True))


def check_pieces(source: Source, waiting: Callable[[], object] = tuple) -> dict[str, Outcome]:
    """An outcome for every exercise. Raises `Mistake` if the file cannot be read as Python."""
    outcomes: list[Outcome] = []
    is_loaded = False
    try:
        for outcome in in_child(check_in_turn, source, source=source, waiting=waiting):
            is_loaded = True
            outcomes += [outcome] if outcome else []
    except Mistake as mistake:
        if not is_loaded:
            raise
        outcomes.append(Outcome("wrong", str(mistake)))
    unchecked = Outcome("unchecked", "An earlier piece had to be stopped, which ended the check.")
    return dict(zip(load_exercises(), outcomes + [unchecked] * len(load_exercises()), strict=False))


def first_to_mend(outcomes: dict[str, Outcome]) -> str | None:
    """The first piece that is wrong or, if none is, the first to write."""
    names = [
        n for status in ("wrong", "unwritten") for n in outcomes if outcomes[n].status == status
    ]
    return names[0] if names else None


def check_in_turn(source: Source) -> Iterator[Outcome | None]:
    """None once the file is read, and then each outcome. Ours stands in for each piece that fails,
    so that those which use it are not blamed."""
    program = Program(source)
    yield None
    for exercise in load_exercises().values():
        try:
            outcome = _check(program, exercise)
        except Mistake as mistake:
            outcome = Outcome("wrong", str(mistake))
        if outcome.status != "right":
            program.replace(exercise.name, exercise.ours)
        yield outcome


def _check(program: Program, exercise: Exercise) -> Outcome:
    if not program.has_written(exercise.name):
        return Outcome("unwritten", "It is not written yet.")
    name, function = exercise.name, program.get(exercise.name)
    answers: list[dict[str, Floats] | None] = []
    failures: list[dict[str, Any]] = []
    for arguments, untouched in zip(exercise.trials(), exercise.trials(), strict=True):
        expected, given = exercise.answer(untouched), named_arrays(untouched)
        try:
            with program.running(name):
                returned = function(*arguments.values())
            answers.append(found := _results(exercise, returned))
            failure = _compare(found, expected)
        except Crash as crash:
            answers.append(None)
            failure = {"message": str(crash)}
        if not failure and (changed := _changed(name, arguments, given)):
            failure = {"message": f"The answer is right, but {changed} was changed on the way."}
        if failure:
            if len(answers) > 1:
                failure["message"] = f"{EXAMPLE_IS_RIGHT} {failure['message']}"
            failure |= {"given": given, "functions": exercise.functions(untouched)}
            failures.append(failure | {"printed": program.printed[:2000]})
    if failures:
        return Outcome("wrong", slip=_name_slip(exercise, answers), **failures[0])
    return Outcome("right")


def _results(exercise: Exercise, returned: Any) -> dict[str, Floats]:
    if returned is None:
        raise Crash(f"{exercise.name} returned nothing. Is a return missing?")
    try:
        return exercise.results(returned)
    except (TypeError, ValueError, OverflowError):
        wanted = " and ".join(RESULT_NAMES.get(exercise.name, ["an array of numbers"]))
        kind = type(returned).__name__
        raise Crash(f"{exercise.name} must return {wanted}, not this {kind}.") from None


def _compare(found: dict[str, Floats], expected: dict[str, Floats]) -> dict[str, Any]:
    """The fields of an `Outcome` for the first difference, in the order of working out."""
    if found.keys() != expected.keys():
        return {"message": f"Your lists hold {_lengths(found)}; ours hold {_lengths(expected)}."}
    for result in sorted(expected, key=_order_of_working):
        theirs, ours = found[result], expected[result]
        if ours.ndim == 0 and theirs.size == 1:
            theirs = theirs.reshape(())
        if theirs.shape != ours.shape:
            message = f"Your {result} is {_shape(theirs)}, but ours is {_shape(ours)}."
        elif count := int(wrong_cells(theirs, ours).sum()):
            cells = f" in {count} of its {ours.size} cells" if ours.size > 1 else ""
            message = f"Your {result} differs from ours{cells}."
            if np.isnan(theirs).any():
                message += " nan means “not a number”, as from 0 / 0 or from numbers too large."
        else:
            continue
        shown = theirs if theirs.ndim <= 2 and 0 < theirs.size <= MOST_CELLS else None
        return {"message": message, "result": result, "theirs": shown, "ours": ours}
    return {}


def _lengths(results: dict[str, Floats]) -> str:
    """Of the forward pass's two lists."""
    zs = sum(name.startswith("zs") for name in results)
    return f"{zs} and {len(results) - zs} arrays"


def _order_of_working(result: str) -> float:
    """activations[0], zs[0], activations[1], and so on; a velocity before its weight."""
    name, _, index = result.rstrip("]").partition("[")
    return int(index or 0) + 0.5 * (name in ("zs", "w"))


def _shape(array: Floats) -> str:
    if array.ndim == 1:
        return f"a flat list of {len(array)}"
    return " x ".join(map(str, array.shape)) or "one number"


def _changed(name: str, arguments: Arguments, before: dict[str, Floats]) -> str:
    now = {} if name in MAY_CHANGE_ARGUMENTS else named_arrays(arguments)
    return next((key for key in now if not np.array_equal(now[key], before.get(key, []))), "")


@np.errstate(all="ignore")
def _name_slip(exercise: Exercise, answers: list[dict[str, Floats] | None]) -> str:
    """The slip that gives their answer on every trial, and crashes where theirs does."""

    def agrees(slip: Callable[..., Any], arguments: Arguments, answer: Any) -> bool:
        try:
            expected = exercise.results(slip(*arguments.values()))
        except (TypeError, ValueError, AttributeError):
            return answer is None
        return answer is not None and not _compare(answer, expected)

    for name, slip in slips_of(exercise.name).items() if any(answers) else ():
        if all(map(agrees, [slip] * len(answers), exercise.trials(), answers)):
            return name
    return ""
