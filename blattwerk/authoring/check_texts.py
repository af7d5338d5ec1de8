"""Checks of an exercise's texts: the languages agree, options differ, and formulas print well."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.exercise_text import Section
from blattwerk.generator.model.pictures import PICTURE
from blattwerk.generator.model.polynomials import is_sum
from blattwerk.generator.model.text_filters import END, PRINTED, SPANS, START
from blattwerk.kinds import Options

_SPACE = re.compile(r"\s|\\[,;!]")
_SIGN_OR_TIMES = re.compile(r"(?:[-+]|\\cdot|\\times|\\pm)$")
_MINUS_OR_TIMES = re.compile(r"(?:-|\\cdot|\\times)$")
_GREEK = "alpha beta gamma delta varepsilon theta lambda mu pi rho sigma tau phi varphi omega"
_FUNCTIONS = "sin cos tan ln log exp sqrt vec hat dot ddot bar mathbf"
_FACTOR = re.compile(rf"[A-Za-z(]|\\left\(|\\(?:{'|'.join(f'{_GREEK} {_FUNCTIONS}'.split())})")

_USE_TERM = """Write a term as <<p|term("x")>>, with no sign before it, or a whole sum with terms(…)"""
_USE_PAREN = "Write <<x|paren>>"


def check_languages(exercise: LoadedExercise) -> None:
    for (language, ours), (other, theirs) in product(exercise.wordings.items(), repeat=2):
        for key, section in ours.items():
            if key not in theirs:
                raise section.error(f"{other}.md lacks this section.")
            if missing := section.names() - theirs[key].names():
                names = ", ".join(sorted(missing))
                raise theirs[key].error(f"{language}.md shows {names} here, but this does not.")
            if _figures(section) != _figures(theirs[key]):
                raise section.error(f"{other}.md shows other figures here.")
            if any(alt == "![]" for alt, _, _ in PICTURE.findall(section.source)):
                raise section.error("a figure needs alt text, as in ![What it shows](name).")


def _figures(section: Section) -> list[str]:
    return [name for _, name, _ in PICTURE.findall(section.source)]


def check_options_differ(item: Item, language: str) -> None:
    for part in item.parts:
        kind = item.variant.kind(part)
        if part.lists_options and isinstance(kind.widget(), Options):
            ((text, count),) = Counter(item.option(language, part, key) for key in kind.keys).most_common(1)
            if count > 1:
                raise part.definition.error(
                    f"two options of '{part.name}' read the same: {text}. To round values, use `places`."
                )


def notation_warnings(item: Item, language: str) -> Iterator[tuple[str, str]]:
    """Find formulas that print badly, such as `+ -2 y` from `+ <<p>> y`.

    Each comes as a cause that is the same in all variants, and a message.
    """
    for key, section in item.sections(language):
        if "<<" not in section.source:
            continue
        for span in SPANS.finditer(item.marked_text(language, key)):
            for excerpt, advice in _faults(span["formula"] or ""):
                place = f"{section.file}, under the heading in line {section.line}"
                yield f"{place}: {advice}", f"{place}: a formula reads {excerpt}. {advice}."


@lru_cache(maxsize=1024)  # Each language has the same formulas.
def _faults(formula: str) -> list[tuple[str, str]]:
    found = []
    for printed in PRINTED.finditer(formula):
        before, after = _unmarked(formula[: printed.start()]), _unmarked(formula[printed.end() :])
        value = printed[1].strip()
        if value and (advice := _advice(_SPACE.sub("", before), value, _SPACE.sub("", after))):
            words = [*before.split(" ")[-2:-1], f"{before.split(' ')[-1]}{value[:60]}{after.split(' ')[0]}"]
            found.append((f"`{' '.join([*words, *after.split(' ')[1:2]]).strip('$ ')}`", advice))
    return found


def _unmarked(text: str) -> str:
    return text.replace(START, "").replace(END, "").replace("\n", " ")


def _advice(before: str, value: str, after: str) -> str | None:
    """How to mend a value that stands between these two pieces of LaTeX, or None if it is fine there."""
    if before.endswith(("^", "_")):
        is_one_token = re.fullmatch(r".|\\[A-Za-z]+|\\frac\{[^{}]*\}\{[^{}]*\}|\{.*\}", value)
        return None if is_one_token else "Put an exponent or index in braces, as in x^{<<n>>}"
    if re.search(r"[-+] -", value):
        return 'Put the values in brackets first, as in <<values|map("paren")|join(" + ")>>'
    if value.startswith(("-", "+")) and _SIGN_OR_TIMES.search(before):
        return f"{_USE_TERM}. For brackets, use `paren`" if before.endswith(("+", "-")) else _USE_PAREN
    if _needs_brackets(before, value, after):
        return _USE_PAREN
    return _USE_TERM if _FACTOR.match(after) and value in ("0", "1", "-1") else None


def _needs_brackets(before: str, value: str, after: str) -> bool:
    if re.search(r"=|\\approx|\\begin|,\\ ", value):
        return False  # more than one value
    if after.startswith("^") and not after.startswith((r"^\circ", r"^{\circ")):
        return value.startswith(("-", r"\frac")) or is_sum(value)
    is_multiplied = _MINUS_OR_TIMES.search(before) or _FACTOR.match(after) or re.match(r"\\cdot(?!s)", after)
    return bool(is_multiplied) and is_sum(value)
