"""Run cells in one student's namespace, and remember which failure left each name without a value."""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from blattwerk.grader.sandbox.function_calls import result_of
from blattwerk.grader.sandbox.machine_errors import is_local
from blattwerk.grader.sandbox.replies import MAX_DETAIL
from blattwerk.grader.sandbox.shell import Shell, close_figures
from blattwerk.grader.sandbox.steps import Failure
from blattwerk.name_use import bound, changed, guessed, read_names
from blattwerk.recorder import encoder
from blattwerk.recorder.habits import PRINTED, as_formula, printed

MISSING = object()
# Libraries import much on first use. The server does that once, for all notebooks.
WARM_UP = """
%matplotlib inline
import numpy as np, statistics
from fractions import Fraction
value = [np.var([1, 2]), np.mean([Fraction(1, 2)]), np.median([1]), np.polyfit([0, 1], [0, 1], 1)]
"""
WARM_UP_PANDAS = """
import pandas as pd, io
table = pd.read_csv(io.StringIO("a,b\\nx,1.5\\ny,2"))
value += [str(table.groupby("a").mean()), str(table.describe())]
"""
WARM_UP_PYPLOT = """
import matplotlib.pyplot as plt
value += [len(plt.subplots()[1].plot([0, 1]))]
"""
WARM_UP_SYMPY = """
import sympy as sp
x, k = sp.symbols("x k", positive=True)
value += [sp.simplify((x + 1) ** 2 / k - sp.sqrt(x)).subs(x, 2), sp.solve(sp.diff(x**2 - x, x), x)]
"""


@dataclass(frozen=True)
class Loss:
    cause: Failure
    stale: object


class Namespace:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.names: dict[str, Any] = shell.user_ns
        self.announce: Callable[[int, int | None], None] = lambda statement, cell: None
        self.losses: dict[str, Loss] = {}
        self.bound_in: dict[str, int] = {}
        self.cell: int | None = None
        self.alters: dict[
            str, set[str]
        ] = {}  # the global objects that each of the student's functions changes
        self.names[PRINTED] = printed

    def warm_up(self) -> None:
        extras = {"sympy": WARM_UP_SYMPY, "pandas": WARM_UP_PANDAS, "matplotlib.pyplot": WARM_UP_PYPLOT}
        self.run(0, WARM_UP + "".join(code for name, code in extras.items() if name in sys.modules), None)
        if isinstance(answer := self.take("value", {}), Failure):
            raise RuntimeError(answer.detail)
        while self.bound_in:
            del self.names[self.bound_in.popitem()[0]]
        self.cell = None

    def run(self, cell: int, source: str, until: tuple[int, Failure] | None) -> None:
        """Run a cell. `until` names a statement that killed an earlier process: it fails without a run."""
        self.cell = cell
        if until and until[0] < 0:
            self._lose(guessed(source), until[1], keep=False)
            return
        try:
            parsed, filename = self.shell.parse(source)
        except Exception as error:
            cause = self._cause(error, cell)
            self._lose(guessed(source), cause, keep=not cause.is_local)
            return
        statements = list(_single_imports(parsed))
        for index, statement in enumerate(statements):
            if until and index >= until[0]:
                self._lose(self._effects(statements[index:]), until[1], keep=False)
                break
            self.announce(index, cell)
            failure = self._execute(statement, filename, cell, is_last=index == len(statements) - 1)
            if failure and failure.is_local:
                # The student probably saw no error here, so the cell goes on without this statement.
                self._lose(self._effects([statement]), failure, keep=False)
            elif failure:
                self._lose(self._effects(statements[index:]), failure, keep=failure.cell == cell)
                break
        close_figures()

    def _execute(self, statement: ast.stmt, filename: str, cell: int, is_last: bool) -> Failure | None:
        try:
            self.shell.execute(statement, filename, is_last)
        except BaseException as error:
            return self._cause(error, cell)
        for name in bound([statement]):
            self.bound_in[name] = cell
            if name != "*" and name in self.names:
                self.losses.pop(name, None)
        if isinstance(statement, ast.FunctionDef):
            declared = (each.names for each in ast.walk(statement) if isinstance(each, ast.Global))
            self.alters[statement.name] = (changed(statement.body) & read_names(statement)).union(*declared)
        return None

    def _effects(self, statements: Sequence[ast.stmt]) -> set[str]:
        """The names that these statements would have set or changed."""
        names = bound(statements, imports=False) | changed(statements)
        for statement in statements:
            names.update(*(self.alters.get(name, ()) for name in read_names(statement)))
            match statement:  # `fill(table)`, with a function of the student's
                case ast.Expr(ast.Call(ast.Name(function), arguments)) if function in self.alters:
                    names.update(each.id for each in arguments if isinstance(each, ast.Name))
        # Importing a name once more would have changed nothing.
        return names | (bound(statements) - self.names.keys())

    def take(self, name: str, symbols: Mapping[str, Sequence[str]]) -> str | Failure:
        """The reply with the value of `name`."""
        return self._reply(name, lambda value: (as_formula(value, symbols), False))

    def call(self, name: str, arguments: tuple[Any, ...], source: str) -> str | Failure:
        """The reply with what the function `name` returns."""
        return self._reply(name, lambda function: result_of(function, arguments, source, self.names))

    def _reply(self, name: str, result: Callable[[Any], tuple[Any, bool]]) -> str | Failure:
        value = self.names.get(name, MISSING)
        if (loss := self.losses.get(name)) and (value is MISSING or value is loss.stale):
            return loss.cause
        if value is MISSING:
            return Failure("undefined", None, name)
        cell = self.bound_in.get(name, self.cell)
        self.announce(0, cell)
        try:
            value, is_printed = result(value)
            return f'["{"printed" if is_printed else "value"}", {encoder.encode(value)}]'
        except encoder.Unsupported as error:
            return Failure("unsupported", cell, str(error))
        except BaseException as error:
            return self._cause(error, cell)

    def _lose(self, names: Iterable[str], cause: Failure, keep: bool) -> None:
        """Record that `cause` kept these names from getting their new values.

        With `keep`, their old values stay, as they did for the student, who met the same error. Otherwise
        they are deleted, since later cells would compute answers that the student never saw.
        """
        for name in names:
            stale = self.names.get(name, MISSING)
            if not isinstance(stale, ModuleType):
                self.losses[name] = Loss(cause, stale)
                if not keep:
                    self.names.pop(name, None)

    def _cause(self, error: BaseException, cell: int | None) -> Failure:
        if isinstance(error, MemoryError):
            raise error
        if type(error) is NameError and (loss := self.losses.get(error.name or "") or self.losses.get("*")):
            return loss.cause
        return Failure("error", cell, describe(error), is_local(error, self.names))


def _single_imports(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that a module that is missing here costs only itself."""
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                single = copy(statement)
                single.names = [alias]
                yield single
        else:
            yield statement


def describe(error: BaseException) -> str:
    """An error's type and message, in the same words on every run."""
    try:
        # Addresses and the scratch folder's name differ from run to run.
        message = re.sub(r" at 0x[0-9a-fA-F]+", "", str(error)[: 2 * MAX_DETAIL])
        message = message.replace(str(Path.home()), ".").replace("(<cell>, ", "(")
    except Exception:
        message = ""
    return f"{type(error).__name__}: {message}".removesuffix(": ")[:MAX_DETAIL]
