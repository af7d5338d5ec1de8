"""The words that the reader knows, from languages/*.toml. Students mix languages, so all apply at once."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

LETTER = r"[^\W\d_α-ωΑ-Ω]"  # of an ordinary word; a Greek one is a symbol
LANGUAGES: dict[str, dict[str, Any]] = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
}
_LIST_NAME = re.compile(r"(?<!\?P)<([a-z_]+)>")
# The first test spares trying a list's every word at each space, bracket and sign.
_WORD_START = r"(?=\w)(?<![^\W\d])(?<![^\W\d]{2}-)"
_WORD_END = r"(?![^\W\d]|-[^\W\d]{2})"


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a regular expression in which `<doubt>` stands for any whole word of that list.

    >>> pattern(r"<doubt> (\\d)").match("Vielleicht 5")[1]
    '5'
    """
    return re.compile(_LIST_NAME.sub(lambda name: f"(?:{_WORD_START}{any_of(name[1])}{_WORD_END})", template))


@cache
def any_of(name: str) -> str:
    """One list as a regular expression, which may also match inside a word."""
    words = dict.fromkeys(word for each in LANGUAGES.values() for word in each["words"].get(name, ()))
    if not words:
        raise LookupError(f"no language has the list of words '{name}'")
    joined = "|".join(sorted(words, key=len, reverse=True))
    return f"(?i:{_LIST_NAME.sub(lambda inner: any_of(inner[1]), joined)})"


@cache
def table(name: str) -> dict[str, Any]:
    """What each word of a table stands for, such as 3 for "drei" in `numbers`."""
    return {word: meant for each in LANGUAGES.values() for word, meant in each.get(name, {}).items()}


def decimal_mark(language: str) -> str:
    return str(LANGUAGES[language]["decimal_mark"])


def separator(language: str) -> str:
    """What stands between the members of a list."""
    return str(LANGUAGES[language]["separator"])


def case_words(language: str) -> tuple[str, str]:
    """The words for "for" and "otherwise"."""
    when, otherwise = LANGUAGES[language]["case_words"]
    return when, otherwise
