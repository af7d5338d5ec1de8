"""Reading which options an answer names: by letter, by wording, in a sentence, or in a list of verdicts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import any_of, pattern
from blattwerk.reader.lexer import sentence_tokens
from blattwerk.reader.surrounding_words import Expected
from blattwerk.verdicts import Note

Wordings = Mapping[str, str]  # each option's text by its key, in the order shown
Labels = Mapping[str, list[str]]  # the same as words in lower case

CHOICE = Expected(limit=1000, is_open_list=True, reads_sentences=True)
_PUNCTUATION = r"[\s,;+&.:()\[\]{}'*]+"
_PLAIN = "<option>|<and>|<article>|<affirmation>|<filler>"
_SIGNS = frozenset("=<>≤≥^/[-(?")
_CROSSED_OUT = r"[✗✘❌☐]|\[ ?\]|\b[A-Z] ?[:=] ?(?:<no>|<yes>) ?(?:[,;(\n]|$)"
# What only rules other options out: "B und C sind richtig, D ist falsch".
_RULING_OUT = r"(?P<held><affirmation>)[,;.](?:(?!<affirmation>|<too>).)*(?:<negation>|<no>)\W*$"
_BOX = re.compile(r"\[([ xX✓]?)\] ?\(?([A-Z])\b\)?")
_VERDICT = (
    r"[\s,;.]*(?:<and> )?\(?(?P<letter>[A-Z])\)?(?![^\W\d])(?: ?[:=]| <states>)? ?\(?"
    r"(?:(?P<no><no>|[o✗✘☐❌0-])|(?P<yes><yes>|<affirmation>|[✓☑✅+1])|(?P<cross>[xX☒]))(?!\w)\)?"
)


def read_options(text: str, wordings: Wordings) -> frozenset[str]:
    """The keys that normalised text commits to. Raises Unreadable."""
    options = dict(zip(ascii_uppercase, wordings, strict=False))
    letters = None if pattern(_CROSSED_OUT).search(text) else _letters(text, len(options))
    by_letter = frozenset(options[letter] for letter in letters or ())
    if len(by_letter) == 1 or (by_letter and not text.isalpha()):
        return by_letter
    found = by_wording(text, wordings) or by_letter or _held(text, options) or _in_sentence(text, wordings)
    if not found:
        raise Unreadable(Note("marking", "letters"))
    return found


def _letters(text: str, count: int = len(ascii_uppercase)) -> list[str] | None:
    words = [word for word in re.split(_PUNCTUATION, pattern("<option>|<and>").sub(" ", text)) if word]
    letters = "".join(words).upper()
    # "AC" is two letters, but "Bad" is a word.
    is_run = all(
        len(w) == 1 or (len(words) == 1 and (w.isupper() or len(w) == 2 or list(w) == sorted(set(w))))
        for w in words
    )
    is_offered = all(letter in ascii_uppercase[:count] for letter in letters)
    return list(letters) if letters and is_run and is_offered else None


def looks_like_letters(source: str) -> bool:
    """Whether unquoted source such as `A, C` names options rather than Python values."""
    return _letters(source.replace('"', " ")) is not None and not re.search(r"\w[(\[.]", source)


def by_wording(text: str, wordings: Wordings) -> frozenset[str]:
    """The options whose whole text was typed, with or without their letter. The first, if there are two."""

    def words(each: str) -> str:
        return " ".join(
            re.split(r"[\s,;:()'*]+|\.(?!\d)", re.sub(r"(?<=\d),(?=\d)", ".", each.casefold()))
        ).strip()

    typed = words(text)
    for letter, (key, wording) in zip(ascii_uppercase, wordings.items(), strict=False):
        label = words(wording)
        if typed and (
            typed in (label, f"{letter.lower()} {label}") or (typed == key and key in ("true", "false"))
        ):
            return frozenset([key])
    return frozenset()


def _held(text: str, options: Mapping[str, str]) -> frozenset[str]:
    """The options that a list calls true: "A: wahr, B: falsch", "A ✓ B ✗", "[x] A [ ] B"."""
    text = re.sub(r" \((?:[^\W\dA-Z]|\s){4,}\)", "", text)
    text = _BOX.sub(lambda box: f"{box[2]} {box[1].strip() or '☐'}", text)
    entries = list(pattern(_VERDICT).finditer(text))
    letters = {entry["letter"] for entry in entries}
    if (
        "".join(entry[0] for entry in entries) != text
        or len(letters) < len(entries)
        or letters - options.keys()
    ):
        return frozenset()
    # A cross ticks an option, unless other options have a tick.
    held = [entry for entry in entries if entry["yes"]] or [entry for entry in entries if entry["cross"]]
    return frozenset(options[entry["letter"]] for entry in held)


def _in_sentence(text: str, wordings: Wordings) -> frozenset[str]:
    """The options of "nur E", "B, C und H sind richtig", "Kurve 2" or "Overfitting"."""
    # In "A wäre Overfitting, daher B", one letter is only an argument.
    sides = pattern("<conclusion>").split(pattern("<and> <conclusion>").sub(",", text))
    if pattern(_CROSSED_OUT).search(text) or sum(bool(re.search(r"\b[A-Z]\b", side)) for side in sides) > 1:
        return frozenset()
    text = re.sub(r"(?<![\w(])([a-z])\)|\(([a-z])\)", lambda match: f" {match[0].upper()} ", text)
    text = pattern(_RULING_OUT).sub(r"\g<held>", re.sub(r"^(\W*[A-Z])\(", r"\1 (", text))
    labels = {key: [word.casefold() for word in sentence_tokens(each)] for key, each in wordings.items()}
    found, rest = _by_label(sentence_tokens(text), {} if _end_in_their_signs(labels) else labels)
    by_sign, rest = _by_sign(rest, list(wordings))
    if not _is_consistent([found, *by_sign]):
        return frozenset()
    named = found.union(*by_sign)
    own = {word for key in named for word in labels[key]}
    content = _content(word for word in rest if word.casefold() not in own)
    if not named:
        return _by_keyword(content, labels)
    return frozenset() if _is_changed_by(content) or _by_keyword(content, labels) - named else named


def _content(words: Iterable[str]) -> list[str]:
    return [word for word in words if not pattern(_PLAIN).fullmatch(word)]


def _by_sign(words: list[str], keys: Sequence[str]) -> tuple[list[frozenset[str]], list[str]]:
    """The options named by letter, those named by their number in a figure, and the words that are left."""
    options = dict(zip(ascii_uppercase, keys, strict=False))
    numbered = {key: key for key in keys} if all(key.isdigit() for key in keys) else {}
    has_content = any(len(word) > 1 for word in _content(words))
    letters, numbers, rest = set(), set(), []
    for word, following in pairwise([*words, ""]):
        letter = word if has_content else word.upper()
        is_word = following in ("=", "[", "^", "(") or pattern("<no_option>").fullmatch(f"{word} {following}")
        if letter in options and not is_word:
            letters.add(options[letter])
        elif word in numbered:
            numbers.add(numbered[word])
        else:
            rest.append(word)
    return [frozenset(letters), frozenset(numbers)], rest


def _is_changed_by(words: list[str]) -> bool:
    """Another letter or number may be an option that does not exist, or the end of a range."""
    has_sign = any(len(word) == 1 and (word.isupper() or word.isdigit() or word in _SIGNS) for word in words)
    changes = "<negation>|<sets_apart>|<alternative>|<changes_next>|<changes_last>|<compares>|<at_least>"
    return has_sign or bool(pattern(changes).search(" ".join(words)))


def _by_keyword(words: list[str], labels: Labels) -> frozenset[str]:
    """Find the only option whose wording contains every typed content word, without negating it."""
    if all(word.isdigit() for word in words) and not all(map(_has_number, labels.values())):
        return frozenset()  # A bare 2 may count the options.
    stems = {_stem(word.casefold()) for word in words}
    holders = [
        key for key, label in labels.items() if stems <= set(map(_stem, label)) and not _denies(label, stems)
    ]
    is_telling = any(len(word) > 2 or word[0].isdigit() for word in words)
    return frozenset(holders if len(holders) == 1 and is_telling else ())


def _end_in_their_signs(labels: Labels) -> bool:
    """Whether all options are like "Kurve 2" or "Scheibe B", so that "Kurve 2 und 3" names two."""
    signs = {
        key: (letter.lower(), key if key.isdigit() else "")
        for letter, key in zip(ascii_uppercase, labels, strict=False)
    }
    return all(len(label) == 2 and label[1] in signs[key] for key, label in labels.items())


def _by_label(words: list[str], labels: Labels) -> tuple[frozenset[str], list[str]]:
    """The options whose whole wording occurs, longest first, and the words that are left."""
    found = set()
    for key, label in sorted(labels.items(), key=lambda item: -len(item[1])):
        lower = [word.casefold() for word in words]
        starts = (i for i in range(len(words)) if label and lower[i : i + len(label)] == label)
        if (start := next(starts, None)) is not None:
            found.add(key)
            words = words[:start] + words[start + len(label) :]
    return frozenset(found), words


def _is_consistent(namings: Sequence[frozenset[str]]) -> bool:
    """Letters, numbers and wordings may repeat each other, as in "A (Kurve 1)", but not differ."""
    return all(a <= b or b <= a for a in namings for b in namings)


def _denies(label: list[str], stems: set[str]) -> bool:
    """Whether the option's wording has a negation, which was not typed, just before a word that was."""
    for i, word in enumerate(label):
        is_denial = pattern("<negation>|<without>|-").fullmatch(word)
        if is_denial and _stem(word) not in stems and not stems.isdisjoint(map(_stem, label[i + 1 : i + 4])):
            return True
    return False


def _has_number(label: list[str]) -> bool:
    return any(word[0].isdigit() for word in label)


def _stem(word: str) -> str:
    return re.sub(rf"(?<=\w{{4}}){any_of('ending')}$", "", word)


def read_order(text: str, wordings: Wordings) -> tuple[str, ...]:
    """The keys in the order given, by their letters or their whole texts. Raises Unreadable."""
    pieces = [piece.strip(" '()[]") for piece in re.split(r"[,;\n<>→]", text) if piece.strip()]
    worded = [by_wording(piece, wordings) for piece in pieces]
    if worded and all(worded) and not all(len(piece) == 1 and piece.isalpha() for piece in pieces):
        return tuple(key for (key,) in worded)
    numbering = pattern(r"(?:<step>\s*)?\b(\d+)\s*[.):]")
    if [int(each) for each in numbering.findall(text)] == list(range(1, len(numbering.findall(text)) + 1)):
        text = numbering.sub(" ", text)
    plain = pattern("<first>|<last>|<then>|<and>|<step>").sub(" ", text)
    words = [word for word in sentence_tokens(plain) if word not in tuple("=<>/-([")]
    letters, offered = "".join(words).upper(), dict(zip(ascii_uppercase, wordings, strict=False))
    is_run = len(words) == 1 and (words[0].isupper() or len(set(letters)) == len(letters))
    # In "B, C, zuerst A" and "zuletzt D, A, B", words overrule the order of the letters.
    is_out_of_turn = pattern(r"[,;].*<first>|<last>.*[,;]|[≠∨¬]").search(text)
    if (
        is_out_of_turn
        or not letters
        or not (is_run or len(letters) == len(words))
        or set(letters) - offered.keys()
    ):
        raise Unreadable(Note("kinds", "order_letters"))
    return tuple(offered[letter] for letter in letters)
