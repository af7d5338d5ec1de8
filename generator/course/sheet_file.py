"""Reading and checking sheets/NAME.toml."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError, naming, suggest
from blattwerk.files import paths
from blattwerk.files.dates import parse_time
from blattwerk.generator.course.roster import check_name
from blattwerk.generator.course.settings import (
    CourseSettings,
    Entry,
    Late,
    Limits,
    Pool,
    Sheet,
    SheetFile,
    SheetSettings,
    convert,
)
from blattwerk.generator.course.subject_pools import pool_members
from blattwerk.generator.course.templates import read_toml
from blattwerk.generator.model.library import Library
from blattwerk.languages import LANGUAGES, Language

NOTEBOOK_LIMITS = {"cell_seconds": 30, "notebook_seconds": 300}  # nbgrader gives each cell 30 seconds.
Subjects = Callable[[str], Sequence[str]]
"""Gives the names of a subject's exercises."""


def read_sheet(root: Path, name: str, course: CourseSettings, library: Library) -> Sheet:
    """Read a sheet's file. Times without an offset are in the course's time zone."""
    check_name(name, "sheet name")
    place, zone = paths.label(paths.sheet_file, name), course.timezone
    table = _dates_as_text(read_toml(paths.sheet_file(root, name)))
    file = convert(table, SheetFile, place)
    with naming(place):
        entries, pools = _entries(file.exercise, partial(pool_members, root, library, name))
        _check_file_names(name, entries)
        _check_misplaced(entries, library)
        if file.exam and all(entry.bonus or entry.void is True for entry in entries):
            raise BlattwerkError("every exercise is void or a bonus, so the exam could give no grades.")
        settings = {key: getattr(file, key) for key in SheetSettings.__struct_fields__}
        if file.duration:
            settings["late"] = Late()  # After a test's end, work earns nothing.
        if any(entry.is_notebook for entry in entries):
            settings["limits"] = Limits(**NOTEBOOK_LIMITS | table.get("limits", {}))
        titles = _by_language(file.title, "title")
        return Sheet(
            name=name,
            title=titles[course.language],
            titles=titles,
            intros=_by_language(file.intro, "intro"),
            entries=entries,
            pools=pools,
            opens=parse_time(file.opens, zone) if file.opens else None,
            due=_deadline(file.due, zone) if file.due else None,
            extensions={student: _deadline(time, zone) for student, time in file.extensions.items()},
            group_extensions={group: _deadline(time, zone) for group, time in file.group_extensions.items()},
            excused=tuple(map(str, file.excused if isinstance(file.excused, tuple) else [file.excused])),
            **settings,
        )


def _check_misplaced(entries: Sequence[Entry], library: Library) -> None:
    """In TOML, a line at the end of the file belongs to the last [[exercise]], where it would do nothing."""
    for entry in entries:
        for key in sorted(entry.options.keys() & SheetFile.__struct_fields__):
            if key not in library.load(entry.use).drawing.defaults:
                raise BlattwerkError(
                    f"`{key}` is a setting of the sheet. Move it above the first [[exercise]]."
                )


def _by_language(text: str | dict[str, str], key: str) -> dict[Language, str]:
    """A text for every language. One that has none of its own gets the first that is given."""
    texts = {code.lower(): each for code, each in text.items()} if isinstance(text, dict) else {"de": text}
    if unknown := sorted(texts.keys() - set(LANGUAGES)):
        raise BlattwerkError(f"`{key}` has a text for '{unknown[0]}'. {suggest(unknown[0], LANGUAGES)}")
    if not texts:
        raise BlattwerkError(f'`{key}` is empty. Write {key} = "…" or {key} = {{ de = "…", en = "…" }}.')
    return {language: texts.get(language, next(iter(texts.values()))).strip() for language in LANGUAGES}


def _deadline(text: str, zone: str) -> datetime:
    return parse_time(text, zone, end_of_day=True)


def _dates_as_text(table: dict[str, Any]) -> dict[str, Any]:
    """Turn TOML's own dates into text, so that they are parsed like quoted ones."""
    return {
        key: value.isoformat()
        if isinstance(value, date)
        else (_dates_as_text(value) if isinstance(value, dict) else value)
        for key, value in table.items()
    }


def _entries(tables: list[dict[str, Any]], subjects: Subjects) -> tuple[tuple[Entry, ...], dict[str, int]]:
    entries: list[Entry] = []
    pools: dict[str, int] = {}
    for position, table in enumerate(tables, 1):
        with naming(f"[[exercise]] number {position}"):
            if "pool" in table:
                pool = convert(table, Pool, "the pool")
                members = _members(pool, tables, subjects)
                if pool.draw > len(members):
                    raise BlattwerkError(f"cannot draw {pool.draw} exercises from {len(members)}.")
                pools[name := f"pool {position}"] = pool.draw
                for member in members:
                    own = {"use": member} if isinstance(member, str) else member
                    if "bonus" in own:
                        raise BlattwerkError("set `bonus` on the pool, so that it is the same for everyone.")
                    shared = {"points": pool.points, "bonus": pool.bonus, "void": pool.void}
                    subject = pool.pool if isinstance(pool.pool, str) else ""
                    entries.append(replace(_entry(shared | own, name), subject=subject))
            else:
                entries.append(_entry(table, None))
    ids = [entry.id for entry in entries]
    if not ids:
        raise BlattwerkError("the sheet has no [[exercise]].")
    if all(entry.bonus for entry in entries):
        raise BlattwerkError("every exercise is a bonus, so the sheet would be worth 0 points.")
    if twice := next((id for id in ids if ids.count(id) > 1), None):
        raise BlattwerkError(f"two exercises have the id '{twice}'. Give one its own: id = \"{twice}_2\"")
    return tuple(entries), pools


def _members(pool: Pool, tables: list[dict[str, Any]], subjects: Subjects) -> Sequence[str | dict[str, Any]]:
    """A subject's pool leaves out the exercises that the sheet names elsewhere."""
    if not isinstance(pool.pool, str):
        return pool.pool
    pools = [table.get("pool") for table in tables]
    if pools.count(pool.pool) > 1:
        raise BlattwerkError(f"two pools draw from '{pool.pool}'. Write one, with a higher `draw`.")
    listed = [*tables, *(member for each in pools if isinstance(each, list) for member in each)]
    named = [each.get("use") if isinstance(each, dict) else each for each in listed]
    return [name for name in subjects(pool.pool) if name not in named]


def _check_file_names(sheet: str, entries: tuple[Entry, ...]) -> None:
    """A student gets all of a sheet's notebooks in one folder."""
    names = [PurePosixPath(entry.use).name.lower() for entry in entries if entry.is_notebook]
    names += [f"{sheet}.ipynb".lower()] if len(names) < len(entries) else []
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BlattwerkError(f"students would get two notebooks called {twice}. Rename one.")


def _with_notebook(table: dict[str, Any]) -> dict[str, Any]:
    """Turn `notebook = PATH` into the exercise that it stands for."""
    path = PurePosixPath(str(table["notebook"]).replace("\\", "/"))
    if "use" in table or path.suffix != ".ipynb":
        raise BlattwerkError('a notebook is set without `use`, as in notebook = "source/ps1/problem1.ipynb".')
    id = re.sub(r"\W+", "_", path.stem)[:40]
    return {"use": str(path), "id": id} | {key: value for key, value in table.items() if key != "notebook"}


def _entry(table: dict[str, Any], pool: str | None) -> Entry:
    table = _with_notebook(table) if "notebook" in table else table
    if "use" not in table:
        raise BlattwerkError('say which exercise this is, as in use = "NAME". See: blattwerk list')
    own: dict[str, Any] = {
        key: table[key] for key in ("use", "id", "given", "points", "bonus", "void") if key in table
    }
    if isinstance(own.get("void"), str):
        own["void"] = [own["void"]]
    options = {key: value for key, value in table.items() if key not in own}
    entry = convert({"id": table["use"], **own, "options": options, "pool": pool}, Entry, "its settings")
    check_name(entry.id, "exercise id")
    return entry
