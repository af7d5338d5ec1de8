"""Reading which options an answer names, by their letters or their wording."""

import re
from collections.abc import Callable, Sequence

from blattwerk.kinds.base.lettered_options import lettered
from blattwerk.kinds.base.option_words import FILLERS, in_sentence
from blattwerk.kinds.base.verdict_lists import held_options

_PUNCTUATION = r"[\s,;+&.:()\[\]{}\"'„“”`*$]+"
_JUDGED = re.compile(r"\[ ?\]|\b[A-Z] ?[:=] ?[wfrt]\b")  # In "[ ] A" and "A: f", the letter is not chosen.


def _letters(text: str, count: int = 26) -> list[str] | None:
    words = [word for word in re.split(_PUNCTUATION, text) if word and word.lower() not in FILLERS]
    letters = "".join(words).upper()
    # "AC" is two letters, but "Bad" is a word.
    is_run = all(
        len(w) == 1 or (len(words) == 1 and (w.isupper() or len(w) == 2 or list(w) == sorted(set(w))))
        for w in words
    )
    is_offered = all("A" <= letter < chr(ord("A") + count) for letter in letters)
    return list(letters) if letters and is_run and is_offered else None


def looks_like_letters(source: str) -> bool:
    """Whether unquoted source such as `A, C` names options rather than Python values."""
    return _letters(source) is not None and not re.search(r"\w[(\[.]", source)


def _words(text: str) -> str:
    return " ".join(re.split(_PUNCTUATION, text.casefold())).strip()


def read_choice(text: str, keys: Sequence[str], wording: Callable[[str], str]) -> frozenset[str] | None:
    """The keys that an answer commits to, by letter or by wording. None if it is not clear which."""
    options = dict(lettered(keys))
    letters = None if _JUDGED.search(text) else _letters(text, len(keys))
    by_letter = frozenset(options[letter] for letter in letters or ())
    if len(by_letter) == 1 or (by_letter and not text.isalpha()):
        return by_letter
    found = _by_wording(_words(text), options, wording) or by_letter or held_options(text, keys)
    return found or in_sentence(text, keys, wording).keys


def _by_wording(typed: str, options: dict[str, str], wording: Callable[[str], str]) -> frozenset[str]:
    """The one option whose whole text was typed, with or without its letter."""
    for letter, key in options.items():
        label = _words(wording(key))
        if typed in (label, f"{letter.lower()} {label}") or (typed == key and key in ("true", "false")):
            return frozenset([key])
    return frozenset()
