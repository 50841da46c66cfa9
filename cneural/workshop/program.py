"""Running a learner's code, and putting into words what stops it. This belongs in a child process.

People's files load data, train and plot at the top level. So a file is not run from top to bottom:
a statement there runs only when something asks for a name that it sets.
"""

import __future__

import ast
import builtins
import io
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from traceback import walk_tb
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from .advice import advice_on
from .source import FILENAME, Mistake, Source
from .statements import apart, is_blank, names_set, sets_the_scene

MOST_PRINTED = 50_000  # characters, in one call


class Crash(Mistake):
    """An ordinary error, which other arguments might not have raised."""

    def __init__(self, message: str, reach: int = sys.maxsize, values: tuple[Any, ...] = ()):
        super().__init__(message)
        self.reach = reach  # how far through the function it came
        self.values = values  # of its variables at the time


class _Stop(BaseException):
    """Passes through the learner's own `except Exception`."""


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_PRINTED:
            raise _Stop(f"printed over {MOST_PRINTED:,} characters, and was stopped")
        return super().write(text)


class _OnDemand(dict[str, Any]):
    """Stands in for Python's built-in names, which are where a missing name is looked for last."""

    find: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return self.find(name)


class Program:
    def __init__(self, source: Source) -> None:
        self.source, self.printed = source, ""
        self.broken_cells: list[Mistake] = []  # a notebook's other cells may still serve
        statements = list(self._parse())
        self.classes = [each.name for each in statements if isinstance(each, ast.ClassDef)]
        self.looping = {
            node.name
            for node in ast.walk(ast.Module(statements, []))
            if isinstance(node, ast.FunctionDef)
            if any(isinstance(each, ast.For | ast.While) for each in ast.walk(node))
        }
        self._setters: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in statements:
            for name in names_set(statement):
                self._setters[name].append(statement)
        self.names = list(self._setters)
        self._written = {n for n in self.names if not all(map(is_blank, self._setters[n]))}

        module = sys.modules["learner"] = ModuleType("learner")
        self._globals, on_demand = vars(module), _OnDemand()
        on_demand.find = self._find
        self._globals.update(__builtins__=on_demand, __file__=str(source.path))
        self._given = vars(builtins) | {"input": _no_input, "xrange": range}
        self._given |= {"exit": sys.exit, "quit": sys.exit}
        on_demand.update(self._given)
        for statement in statements:
            if sets_the_scene(statement):
                with suppress(Mistake), self.running(""):
                    self._given |= self._execute(statement)
        on_demand.update(self._given)
        for name in self._setters:  # the file's own names hide those that it is given
            on_demand.pop(name, None)

    def get(self, name: str) -> Any:
        """What the file calls `name`, or None."""
        if name in self._setters:
            with self.running("The file"), suppress(KeyError):
                self._find(name)
        return self._globals.get(name)

    def has_written(self, name: str) -> bool:
        """Whether the file has more for `name` than a function with an empty body."""
        return name in self._written

    def replace(self, name: str, value: Any) -> None:
        """From now on, the file's own functions get `value` when they use `name`."""
        self._setters.pop(name, None)
        self._globals[name] = value

    @contextmanager
    def running(self, doing: str) -> Iterator[None]:
        """`doing` is the subject of the sentence that tells of any failure."""
        printed = _Printed()
        try:
            with redirect_stdout(printed), redirect_stderr(printed), np.errstate(all="ignore"):
                yield
        except Mistake:
            raise
        except BaseException as error:
            raise self._explain(error, doing) from None
        finally:
            self.printed = "" if printed.closed else printed.getvalue()

    def _explain(self, error: BaseException, doing: str) -> Mistake:
        frames = [each for each in walk_tb(error.__traceback__) if _is_theirs(each[0])]
        where = f"\n  at {self.source.quote(frames[-1][1])}" if frames else ""
        if isinstance(error, SystemExit):
            return Mistake(f"{doing} called exit(), which ends the program.{where}")
        if isinstance(error, _Stop):
            return Mistake(f"{doing} {error}.{where}")
        message = f"{doing} raised {type(error).__name__}: {str(error).strip()[:300]}{where}"
        if advice := advice_on(error):
            message += f"\n{advice}"
        if not frames:
            return Crash(message, reach=0)
        values = [value for frame, _ in frames[:5] for value in frame.f_locals.values()]
        return Crash(message, frames[0][0].f_lasti, tuple(values))

    def _find(self, name: str) -> Any:
        failure = None
        for statement in self._setters.pop(name, []):
            try:
                if name in (made := self._execute(statement)):
                    self._globals[name] = made[name]
            except Exception as error:
                failure = failure or error
        if name in self._globals:
            return self._globals[name]
        if failure:
            raise Mistake(str(self._explain(failure, f"Setting {name}, which the code needs,")))
        return self._given[name]

    def _execute(self, statement: ast.stmt) -> dict[str, Any]:
        made: dict[str, Any] = {}
        flags = __future__.annotations.compiler_flag
        exec(compile(ast.Module([statement], []), FILENAME, "exec", flags), self._globals, made)
        return made

    def _parse(self) -> Iterator[ast.stmt]:
        before = 0
        for text in self.source.cells:
            # The book's code is Python 2, whose print has no brackets.
            text = re.sub(r"""(?m)^([ \t]*)print +(?=["'\w])""", r"\1_ = ", text)
            try:
                for statement in ast.increment_lineno(ast.parse(text), before).body:
                    yield from apart(statement)
            except SyntaxError as error:
                where = self.source.quote(before + (error.lineno or 1))
                mistake = Mistake(f"This is not valid Python: {error.msg}.\n  at {where}")
                if not self.source.is_notebook:
                    raise mistake from None
                if "def " in text:
                    self.broken_cells.append(mistake)
            except (RecursionError, MemoryError):
                raise Mistake("This is too deeply nested for Python to read.") from None
            before += text.count("\n") + 1


def _is_theirs(frame: Any) -> bool:
    return bool(frame.f_code.co_filename == FILENAME)


def _no_input(prompt: object = "") -> NoReturn:
    raise _Stop("called input(), but nobody can type an answer here")
