"""Jinja templates and interface texts: a course's own first, then the built-in ones."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2 import meta

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import read_text
from blattwerk.generator.model.jinja import environment
from blattwerk.generator.model.library import code_folders

if TYPE_CHECKING:
    from blattwerk.kinds import Note

(BUILT_IN,) = code_folders("templates")


class Templates:
    """`x.html.j2` escapes its values by itself; other formats escape through filters."""

    def __init__(self, own: Path | None = None) -> None:
        self.own = own
        self.folders = [BUILT_IN] if own is None else [own, BUILT_IN]
        self.texts = cache(self._texts)

    @cached_property
    def jinja(self) -> jinja2.Environment:
        return environment(
            loader=jinja2.FunctionLoader(self._source),
            autoescape=jinja2.select_autoescape(["html.j2", "xml.j2"]),
        )

    def add_filters(self, filters: Mapping[str, Callable[..., Any]]) -> None:
        self.jinja.filters.update(filters)

    def render(self, name: str, /, **context: Any) -> str:
        with self.explaining(name):
            return self.jinja.get_template(name).render(context)

    def macros(self, name: str, /, **context: Any) -> "Macros":
        with self.explaining(name):
            return Macros(self, name, self.jinja.get_template(name).make_module(context))

    @contextmanager
    def explaining(self, name: str) -> Iterator[None]:
        """If the template fails through a file of the course, name that file and the upgrade step."""
        try:
            yield
        except BlattwerkError:
            raise
        except Exception as error:
            if message := self._explain_own_template(name, error):
                raise BlattwerkError(message) from error
            raise

    def _explain_own_template(self, name: str, error: Exception) -> str | None:
        """Describe an error in which a template of the course took part, with the way to mend it."""
        frames = ((Path(frame.filename), frame.lineno) for frame in extract_tb(error.__traceback__))
        inner = [(path, line) for path, line in frames if self.own and path.is_relative_to(self.own)]
        # A built-in template also fails if a macro that it imports from the course's own does not fit.
        outer = [(path, None) for path in self.own_files(name) or self.own_files(*self._imports(name))]
        if not (inner or outer):
            return None
        path, line = inner[-1] if inner else outer[0]
        place = f"{path}, line {line}" if line else str(path)
        return f"{place}: {str(error).rstrip('.')}. {self.upgrade_step(path)}"

    def blame_own(self, names: Sequence[str], message: str) -> str:
        """Add the course's own files among these templates to an error in what they made."""
        own = self.own_files(*names)
        steps = " ".join(map(self.upgrade_step, own))
        return f"{' or '.join(map(str, own))}: {message.rstrip()}\n{steps}" if own else message

    def _imports(self, built_in: str) -> list[str]:
        tree = self.jinja.parse(read_text(BUILT_IN / built_in))
        return [name for name in meta.find_referenced_templates(tree) if name]

    def own_files(self, *names: str) -> list[Path]:
        """Those of these templates that the course has replaced."""
        return [self.own / name for name in names if self.own and (self.own / name).is_file()]

    def upgrade_step(self, own: Path) -> str:
        built_in = BUILT_IN / own.relative_to(self.folders[0])
        return (
            f"If {own.name} was written for an earlier release, copy {built_in} again and repeat your "
            "changes, or delete it to use that one."
        )

    def explain(self, note: "Note | None", language: str) -> str:
        """A note's sentence."""
        if note is None:
            return ""
        sentence: str = self.texts(note.topic, language)[note.key]
        return sentence.format(cell=note.cell, detail=note.detail, **note.fields)

    def _source(self, name: str) -> tuple[str, str, None] | None:
        for folder in self.folders:
            if (path := folder / name).is_file():
                return read_text(path), str(path), None
        return None

    def _texts(self, topic: str, language: str) -> dict[str, Any]:
        """The table [language] of texts/TOPIC.toml. A course's file replaces single keys."""
        name = f"texts/{topic}.toml"
        merged: dict[str, Any] = read_toml(BUILT_IN / name).get(language, {})
        for path in self.own_files(name):
            own = read_toml(path).get(language, {})
            if not isinstance(own, dict):
                raise BlattwerkError(f"{path}: put the texts below the line [{language}].")
            for key, text in own.items():
                if key in merged and type(text) is not type(merged[key]):
                    raise BlattwerkError(f"{path}: `{key}` needs a value like {merged[key]!r}.")
                has_fields = isinstance(text, str) and ("{" in text or "}" in text)
                merged[key] = (
                    _OwnText.of(text, f"{path}, `{key}`", self.upgrade_step(path)) if has_fields else text
                )
        return merged


class Macros:
    """A template's macros, as attributes. Their errors are explained as those of `render` are."""

    def __init__(self, templates: Templates, name: str, module: object) -> None:
        self._templates, self._name, self._module = templates, name, module

    def __getattr__(self, macro: str) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            with self._templates.explaining(self._name):
                return getattr(self._module, macro)(*arguments, **named)

        return call


class _OwnText(str):
    """A course's own sentence. If its {fields} do not fit, `format` says so and names the file."""

    place: str
    advice: str

    @staticmethod
    def of(text: str, place: str, advice: str) -> "_OwnText":
        made = _OwnText(text)
        made.place, made.advice = place, advice
        return made

    def format(self, *values: object, **fields: object) -> str:
        try:
            return super().format(*values, **fields)
        except (LookupError, ValueError, AttributeError, TypeError) as error:
            known = ", ".join(f"{{{name}}}" for name in (*range(len(values)), *fields))
            raise BlattwerkError(
                f"{self.place}: the fields in braces do not fit ({error}). It may use {known}, and "
                f"{{{{ for a brace. {self.advice}"
            ) from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BlattwerkError(f"{path} is not valid TOML: {error}") from error
