"""IPython and the libraries, set up to behave as in Jupyter but without a screen or a person."""

import ast
import asyncio
import builtins
import inspect
import random
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn, Self

import numpy.random
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

SEED = 0


class Shell(InteractiveShell):
    swallowed: BaseException | None = None
    display_error: BaseException | None = None
    skipped_command = False

    @classmethod
    def start(cls) -> Self:
        shell = cls.instance(config=Config(HistoryManager={"enabled": False}))
        shell.builtin_trap.activate()
        assert shell.display_formatter
        for kind, formatter in shell.display_formatter.formatters.items():
            formatter.enabled = kind == "text/plain"
        builtins.input = _no_input
        return shell

    def parse(self, source: str) -> tuple[list[ast.stmt], str]:
        """A cell's top-level statements, and the file name under which `inspect` finds them."""
        try:
            tree = ast.parse(source, "<cell>")
        except SyntaxError:
            source = self.transform_cell(source)  # type: ignore[no-untyped-call]
            tree = ast.parse(source, "<cell>")
        return tree.body, self.compile.cache(source)

    def execute(self, statement: ast.stmt, filename: str, last: bool) -> object:
        """Run one statement. Returns the value that Jupyter would show, if it is the cell's last."""
        self.swallowed = None
        compiler: Any = self.compile
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if last and isinstance(statement, ast.Expr):
                code = compiler(ast.Expression(statement.value), filename, "eval")
            else:
                code = compiler(ast.Module([statement], []), filename, "exec")
        shown = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            shown = asyncio.run(shown)
        if self.swallowed:
            raise self.swallowed
        if shown is not None and self.user_ns.get("_", "") is self.user_ns_hidden.get("_", ""):
            self.user_ns["_"] = self.user_ns_hidden["_"] = shown
        return shown

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Magics such as %%capture show an error instead of raising it."""
        # display() passes its own errors as a tuple, and they stop no cell in Jupyter either.
        if exc_tuple is None:
            self.swallowed = sys.exception()
        else:
            self.display_error = exc_tuple[1]

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """`!command` and %pip do nothing. In Jupyter, too, a cell goes on after one that fails."""
        self.skipped_command = True

    def getoutput(self, *_: Any, **__: Any) -> SList:
        self.skipped_command = True
        return SList()

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "agg"

    def ask_exit(self) -> NoReturn:
        raise SystemExit


def load(modules: Sequence[str]) -> None:
    for name in modules:
        with suppress(Exception):  # The notebook that imports it will meet the same error.
            import_module(name)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot)["show"] = close_figures
        vars(pyplot.matplotlib)["use"] = lambda *_, **__: None


def close_figures(*_: object, **__: object) -> None:
    """As the inline backend does at plt.show() and after each cell, but without drawing them."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def seed() -> None:
    """Makes unseeded randomness repeat, so that grading again gives the same marks."""
    random.seed(SEED)
    numpy.random.seed(SEED)
    if of_sympy := sys.modules.get("sympy.core.random"):
        of_sympy.seed(SEED)
    # default_rng() draws its seed from here.
    vars(numpy.random.bit_generator)["randbits"] = random.Random(SEED).getrandbits
    entropy, original = random.Random(SEED + 1), random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, entropy.getrandbits(64) if a is None else a, version)

    # Random() and seed() would ask the system, and so would SystemRandom and `secrets`.
    setattr(random.Random, "seed", seed_repeatably)  # noqa: B010
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=entropy.randbytes)


def _no_input(prompt: object = "", /) -> NoReturn:
    raise StdinNotImplementedError("input() is not available")
