"""Putting a slip into words, for the student and for results.json."""

import re
from collections.abc import Callable

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise_text import INTRO
from blattwerk.grader.marking.simplicity import is_number
from blattwerk.kinds import Note, Slip
from blattwerk.maths import printing
from blattwerk.maths.values import Value


def slip_markdown(templates: Templates, item: Item, slip: Slip, language: str) -> str:
    """Word a slip for the feedback page. A given is called by its symbol on the sheet."""

    def show(value: Value) -> str:
        return printing.decimal(value, language) if printing.ends(value) else printing.latex(value)

    note = _note(slip, _symbol(item, slip.given, language), show, "${}$")
    return templates.explain(note, language)


def slip_note(slip: Slip) -> Note:
    """Word a slip as plain text for results.json. A given is called by its name in the exercise's code."""
    return _note(slip, slip.given, lambda value: str(printing.plain(value)), "{}")


def _note(slip: Slip, name: str, show: Callable[[Value], str], frame: str) -> Note:
    if slip.stated is None or (slip.given and not is_number(slip.stated)):
        return Note("slips", slip.kind)
    fields = {"stated": frame.format(show(slip.stated)), "place": str((slip.entry or 0) + 1)}
    if slip.kind in ("symbol", "left_out", "term_left_out"):
        return Note("slips", slip.kind, fields=fields)
    if name and slip.entry is None:
        assignment = frame.format(f"{name} = {show(slip.used)}")
        return Note("slips", "given", fields=fields | {"assignment": assignment})
    return Note("slips", "value", fields=fields | {"used": frame.format(show(slip.used))})


def _symbol(item: Item, given: str, language: str) -> str:
    r"""The `\sigma^2` of `$\sigma^2 = <<sigma2>>$` in the exercise's text. Empty if it has no such line."""
    stating = re.compile(
        rf"(?:\$|=|\\q?quad)\s*((?:(?!\\q?quad)[^$=<>&\n]){{1,40}}?)\s*=\s*<<\s*{re.escape(given)}\s*(?:\|\w+)?>>"
        r"\s*[$,.;]"
    )
    for key in (INTRO, *((each.name,) for each in item.parts)):
        section = item.section(language, key)
        if given and section and (found := stating.search(section.source)):
            symbol = found[1].strip()
            return symbol if _is_whole(symbol) else ""
    return ""


def _is_whole(latex: str) -> bool:
    """Whether a piece of LaTeX is valid by itself: balanced braces, and no half of an environment."""
    return latex.count("{") == latex.count("}") and not re.search(r"\\(begin|end|left|right|\\)", latex)
