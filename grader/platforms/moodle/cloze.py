"""A part as gaps of Moodle's "embedded answers" (cloze) question."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from html import escape

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.render.markup import to_html
from blattwerk.kinds import Blank, Grid, Options, grid_entries, lettered, quiz_blanks

# Moodle decodes entities once, then drops the backslashes. A tilde has no escape of its own.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "\\": r"&amp;\#92;", "~": r"&amp;\#126;", "}": r"\}", "#": r"\#", "\n": " "}
)


@dataclass(frozen=True)
class Gap:
    """`body` is Moodle's syntax for it, without the weight. The `blank` has the text around it."""

    body: str
    blank: Blank


def gaps(item: Item, part: Part, language: str) -> list[Gap]:
    """Return a part's gaps, one for each box of a grid. Empty if Moodle cannot mark the part."""
    kind = item.kind(part, language)
    if part.checker or not kind.has_value:
        return []
    widget, truth = kind.widget(), item.variant.truth(part)
    if isinstance(widget, Options):
        answers = _letters(item, part, widget.several, language)
        return [Gap(f"{'MULTIRESPONSE' if widget.several else 'MULTICHOICE_V'}:{'~'.join(answers)}", Blank())]
    if isinstance(widget, Grid):
        boxes = [quiz_blanks(element, value) for element, value in grid_entries(kind, truth)]
        return [_gap(box[0]) for box in boxes] if all(len(box) == 1 for box in boxes) else []
    return _line_gaps(item, part, language)


def _line_gaps(item: Item, part: Part, language: str) -> list[Gap]:
    """The gaps of an answer on one line. Mistakes are named only where one gap holds all of it."""
    kind = item.kind(part, language)
    blanks = quiz_blanks(kind, item.variant.truth(part))
    if any("~" in word for blank in blanks for word in (*blank.words, *blank.options)):
        return []  # It separates answers, and has no escape.
    if len(blanks) != 1:
        return list(map(_gap, blanks))
    mistakes = [
        _answer(part.known_mistakes[name].credit, text, item.diagnosis(language, part, name))
        for name, value in item.variant.mistakes(part).items()
        if len(wrong := quiz_blanks(kind, value)) == 1
        for text in _accepted(wrong[0])
    ]
    return [_gap(blanks[0], mistakes)]


def with_points(html: str) -> str:
    """Decimal points in place of commas. Moodle reads a point in any language, but a comma not in English."""
    return re.sub(r"(<mn>\d+),", r"\1.", html)


def _gap(blank: Blank, mistakes: Sequence[str] = ()) -> Gap:
    """Write one gap. Moodle takes the first answer that fits, so the truth comes before the mistakes."""
    if blank.options:
        answers = [_answer(Fraction(each in blank.words), _text(escape(each))) for each in blank.options]
        return Gap(f"MULTICHOICE:{'~'.join(answers)}", blank)
    answers = [*(_answer(Fraction(1), text) for text in _accepted(blank)), *mistakes]
    return Gap(f"{'NUMERICAL' if blank.window else 'SHORTANSWER'}:{'~'.join(answers)}", blank)


def _accepted(blank: Blank) -> list[str]:
    if blank.window:
        return [":".join(f"{Decimal(f'{float(each):.15g}'):f}" for each in blank.window)]
    return [_text(word).replace("*", r"\*") for word in blank.words]  # A bare star would match anything.


def _text(text: str) -> str:
    return escape(text, quote=False).replace("#", r"\#").replace("}", r"\}")


def _answer(credit: Fraction, text: str, feedback: str = "") -> str:
    """One answer of a gap, with its credit as a whole percentage, which older versions need."""
    prefix = "=" if credit == 1 else f"%{round(credit * 100)}%"
    return prefix + text + (f"#{with_points(to_html(feedback)).translate(_ESCAPES)}" if feedback else "")


def _letters(item: Item, part: Part, several: bool, language: str) -> list[str]:
    """A choice's answers, by letter. Their wording stands above the gap, where it needs no escaping."""
    variant = item.variant
    options, truth = lettered(variant.kind(part).keys), variant.truth(part)
    truth = truth if several else {truth}
    named = {} if several else {key: name for name, key in variant.mistakes(part).items()}
    answers = []
    for letter, key in options:
        credit, feedback = Fraction(key in truth), item.reason(language, part, key)
        if key in named:
            credit = part.known_mistakes[named[key]].credit
            feedback = f"{item.diagnosis(language, part, named[key])}\n\n{feedback}"
        elif several and key not in truth:
            # Rounded up, so that ticking everything earns nothing.
            credit = -Fraction(math.ceil(100 / (len(options) - len(truth))), 100)
        answers.append(_answer(credit, letter, feedback))
    return answers
