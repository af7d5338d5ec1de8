"""Find a kind by its name, which is its module's, and build it from an author's or its public options."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from blattwerk.errors import suggest
from blattwerk.kinds.base.kind import Kind


@cache
def kind_names() -> tuple[str, ...]:
    modules = iter_modules([str(Path(__file__).parents[1])])
    return tuple(sorted(module.name for module in modules if module.name != "base"))


@cache
def kind_named(name: str) -> type[Kind]:
    """Raises LookupError for a name that is no kind's."""
    if name not in kind_names():
        raise LookupError(f"there is no kind of answer '{name}'")
    members = vars(import_module(f"blattwerk.kinds.{name}")).values()
    classes = (each for each in members if isinstance(each, type) and issubclass(each, Kind))
    return next(each for each in classes if getattr(each, "name", None) == name)


def option_names(name: str) -> set[str]:
    return {each.name for each in fields(kind_named(name).options)}


def make_kind(name: str, /, **options: Any) -> Kind:
    """Make a kind from a decorator's options. Raises TypeError or ValueError for a bad or a missing one."""
    record, known = kind_named(name).options, option_names(name)
    if unknown := sorted(options.keys() - known):
        hint = suggest(unknown[0], [*known, "points"]).rstrip(".")
        raise TypeError(f"'{name}' has no option '{unknown[0]}'. {hint}")
    if missing := [
        each.name for each in fields(record) if each.default is MISSING and each.name not in options
    ]:
        raise TypeError(f"'{name}' needs the option '{missing[0]}'")
    return record(**options).build()


def public_options(kind: Kind) -> dict[str, Any]:
    """Return the options that `read` needs, as JSON without the truth. Notebooks store it for `validate`."""
    entries = {each.key: each.write(kind) for each in kind.options.public}
    return {"kind": kind.name} | {key: value for key, value in entries.items() if value}


def restore(public: Mapping[str, Any]) -> Kind:
    """Rebuild a kind from its `public_options`. It can read answers, but knows no truth."""
    kind, known = kind_named(public["kind"]), dict[str, Any]()
    for each in kind.options.public:
        if public.get(each.key):
            known |= each.read(public[each.key])
    chosen: type[Kind] = known.pop("class", kind)
    return chosen(**known)
