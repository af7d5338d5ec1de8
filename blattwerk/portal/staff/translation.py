"""The engine's English sentences, as staff read them in the browser.

Reasons and errors are stored and printed in English. texts/engine.toml words them for a page: in German, and
in English where they name a command. A sentence that it lacks is shown as it is.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from string import Formatter

from blattwerk.generator.course.templates import Templates

Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]

MAX_CHARACTERS = 5_000


def translated(templates: Templates, language: str, text: str, note: str = "") -> str:
    """`note` is the TOPIC.KEY of a part's reason, whose wording students get in both languages anyway."""
    if not text or len(text) > MAX_CHARACTERS:
        return text
    for pattern, replace in _note_rules(templates, language, note) if note else _rules(templates, language):
        text = pattern.sub(replace, text)
    return text


@lru_cache(maxsize=4)
def _rules(templates: Templates, language: str) -> list[Rule]:
    return _compiled(templates.texts("engine", language).items())


@lru_cache(maxsize=256)
def _note_rules(templates: Templates, language: str, note: str) -> list[Rule]:
    """A reason is its note's sentence, which that of a slip may follow."""
    topic, _, key = note.partition(".")
    wanted = [(topic, key), *(("slips", each) for each in templates.texts("slips", "en"))]
    pairs = ((templates.texts(t, "en").get(k), templates.texts(t, language).get(k)) for t, k in wanted)
    return _compiled((english, own) for english, own in pairs if english and own and english != own)


def _compiled(pairs: Iterable[tuple[str, str]]) -> list[Rule]:
    """The longest first, so that a sentence goes before any phrase within it."""
    ordered = sorted(pairs, key=lambda pair: -len(pair[0]))
    return [(_pattern(english), partial(_filled, own)) for english, own in ordered]


def _pattern(english: str) -> re.Pattern[str]:
    """A sentence with {fields} as a regular expression. A field at its start or end reaches to the text's."""
    pieces, seen = [], set[str]()
    for literal, name, _, _ in Formatter().parse(english):
        pieces.append(re.escape(literal))
        if name:
            pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>.*?)")
            seen.add(name)
    start, end = r"\A" * english.startswith("{"), r"\Z" * english.endswith("}")
    return re.compile(start + "".join(pieces) + end, re.DOTALL)


def _filled(own: str, match: re.Match[str]) -> str:
    found = match.groupdict()
    return re.sub(r"\{(\w+)\}", lambda field: found.get(field[1], ""), own)
