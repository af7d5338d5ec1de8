"""Jinja templates and interface texts: a course's own first, then the built-in ones."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING, Any

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import read_text
from blattwerk.generator.model.library import code_folders

if TYPE_CHECKING:
    import jinja2

    from blattwerk.kinds import Note

(BUILT_IN,) = code_folders("templates")


class Templates:
    """`x.html.j2` escapes its values by itself; other formats escape through filters."""

    def __init__(self, own: Path | None = None) -> None:
        self.folders = [BUILT_IN] if own is None else [own, BUILT_IN]
        self.texts = cache(self._texts)

    @cached_property
    def jinja(self) -> "jinja2.Environment":
        """Made on first use, since many commands need only the texts."""
        import jinja2

        from blattwerk.generator.model.jinja import environment

        return environment(
            loader=jinja2.FunctionLoader(self._source),
            autoescape=jinja2.select_autoescape(["html.j2", "xml.j2"]),
        )

    def add_filters(self, filters: Mapping[str, Callable[..., Any]]) -> None:
        self.jinja.filters.update(filters)

    def render(self, name: str, /, **context: Any) -> str:
        from jinja2 import TemplateError

        try:
            return self.jinja.get_template(name).render(context)
        except TemplateError as error:
            frames = [f for f in extract_tb(error.__traceback__) if f.filename.endswith(".j2")]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else name
            raise BlattwerkError(f"{place}: {error.message}") from error

    def explain(self, note: "Note | None", language: str) -> str:
        """A note's sentence."""
        if note is None:
            return ""
        sentence = str(self.texts(note.topic, language)[note.key])
        return sentence.format(cell=note.cell, detail=note.detail, **note.fields)

    def _source(self, name: str) -> tuple[str, str, None] | None:
        for folder in self.folders:
            if (path := folder / name).is_file():
                return read_text(path), str(path), None
        return None

    def _texts(self, topic: str, language: str) -> dict[str, Any]:
        """The table [language] of texts/TOPIC.toml. A course's file replaces single keys."""
        merged: dict[str, Any] = {}
        for folder in reversed(self.folders):
            if (path := folder / "texts" / f"{topic}.toml").is_file():
                merged |= read_toml(path).get(language, {})
        return merged


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BlattwerkError(f"{path} is not valid TOML: {error}") from error
