"""Parts, givens and options that an exercise calls by another name than when it was issued.

A name that has gone while another has come is most likely a rename, and marking without knowing that
would drop an answer or compute with a default. So the instructor has to say which it is.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeVar

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.record import Edition, Issued, pack
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.library import Library

T = TypeVar("T")


@dataclass(frozen=True)
class NameDifference:
    """How the names of the parts, givens or options have changed since an edition was issued."""

    sort: str
    gone: list[str]
    new: list[str]


def differences(exercise: LoadedExercise, edition: Edition) -> Iterator[NameDifference]:
    """Find the options, givens and parts that have gone. Options come first: the others depend on them."""
    options = exercise.with_defaults({})
    yield from _difference("option", edition.options, options, edition)
    options |= {name: value for name, value in edition.options.items() if name in options}
    yield from _difference("part", edition.variables, (p.name for p in exercise.parts(options)), edition)
    givens = {*exercise.example(options), *exercise.optional}
    yield from _difference("given", {*edition.givens, *edition.pinned}, givens, edition)


def _difference(
    sort: str, then: Iterable[str], now: Iterable[str], edition: Edition
) -> Iterator[NameDifference]:
    before, after = set(then), set(now)
    if gone := before - after - set(edition.dropped):
        yield NameDifference(sort, sorted(gone), sorted(after - before))


def suspected_rename(exercise: LoadedExercise, edition: Edition, sheet: str) -> str:
    """Say what looks like a rename, and what to do about it. Empty if nothing does."""
    found = next((each for each in differences(exercise, edition) if each.new), None)
    if found is None:
        return ""
    old, new = found.gone[0], get_close_matches(found.gone[0], found.new, 1, 0)[0]
    return (
        f"the {found.sort} '{old}' was issued, but the exercise now has '{new}' instead. If that is a "
        f"rename, run: blattwerk generate {sheet} --rename {old}={new} "
        f"(or, if '{old}' was removed: --rename {old}=)"
    )


def parse_renames(texts: Iterable[str]) -> dict[str, str]:
    """Read the values of --rename. An empty new name says that the old one was removed."""
    renames = {}
    for text in texts:
        old, equals, new = (piece.strip() for piece in text.partition("="))
        if not (equals and old.isidentifier() and (not new or new.isidentifier())):
            raise BlattwerkError(f"--rename takes OLD=NEW, as in --rename bias2=squared_bias, not '{text}'.")
        renames[old] = new
    return renames


def apply_renames(issued: Issued, library: Library, ids: Iterable[str], renames: Mapping[str, str]) -> None:
    """Put the new names into the record. Answer variables keep theirs, since notebooks carry them."""
    known = set()
    for id in issued.entries.keys() & set(ids) if renames else ():
        editions = issued.entries[id].editions
        for at, edition in enumerate(editions):
            if edition.use != editions[-1].use:
                continue
            for difference in differences(library.load(edition.use), edition):
                fitting = {old: renames[old] for old in difference.gone if old in renames}
                _rename(issued, id, at, difference, fitting)
            known |= {
                *edition.variables,
                *edition.givens,
                *edition.pinned,
                *edition.options,
                *edition.dropped,
            }
    for old, new in renames.items():
        if (new or old) not in known:
            raise BlattwerkError(
                f"--rename {old}={new} fits no exercise. '{old}' must be a part, given or option "
                "that was issued and is now gone, and the new name one that has come."
            )


def _rename(issued: Issued, id: str, at: int, difference: NameDifference, renames: Mapping[str, str]) -> None:
    edition = issued.entries[id].editions[at]
    edition.dropped += [old for old, new in renames.items() if not new]
    names = {old: new for old, new in renames.items() if new in difference.new}
    if len(set(names.values())) < len(names):
        raise BlattwerkError("--rename gives two names the same new one.")
    held = [each for record in issued.students.values() for each in record.get(id, ()) if each.edition == at]
    if difference.sort == "option":
        edition.options = _renamed(edition.options, names)
    elif difference.sort == "part":
        edition.variables = _renamed(edition.variables, names)
        for stored in held:
            stored.packed_orders = pack(_renamed(stored.orders, names))
    else:
        edition.givens = sorted(names.get(name, name) for name in edition.givens)
        edition.pinned = _renamed(edition.pinned, names)
        for stored in held:
            stored.packed = pack(_renamed(stored.given, names))


def _renamed(table: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(name, name): value for name, value in table.items()}
