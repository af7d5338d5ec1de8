"""Find the options that a sentence names: "nur E", "B, C und H sind richtig", "Kurve 2", "Overfitting"."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from blattwerk.kinds.base.lettered_options import lettered
from blattwerk.reader import phrases
from blattwerk.reader.errors import MAX_CHARACTERS

FILLERS = phrases.word_set("und and sowie antwort antworten answer answers option optionen options")
_PLAIN_WORDS = FILLERS | phrases.word_set(
    "der die das den dem ein eine einen es ist sind hier nur auch ich denke glaube wähle nehme meine eher "
    "also richtig richtige richtigen korrekt wahr stimmt stimmen trifft treffen zu passt passen liegt vor "
    "am besten besser bessere lautet aussage aussagen lösung buchstabe nummer nr handelt sich um "
    "wahrscheinlich eindeutig the a an it its is are this that here only just too i we think believe "
    "choose pick would say my rather right correct true apply applies hold holds fits best better "
    "statement statements solution letter number probably clearly case of be"
)
_TOKEN = re.compile(r"[^\W_]+(?:[.,][0-9]+)?(?:'t)?|[-−](?=[0-9])|[=<>≤≥^/?]|(?<=\w)\[|(?<=\w)[-–(](?=\w)")
_SETS_APART = phrases.word_set(
    "als than statt anstatt instead außer except ohne without alle all bis to kaum hardly "
    "false nein quatsch unsinn nonsense"
)
_FIRST_PERSON = ("think", "believe", "choose", "pick", "would", "say", "guess", "d", "m")
_AFTER_ARTICLE = re.compile(r"(?:high|low|larg|small|big|strong|weak|simpl|straight|lin|more|less)[a-z]*")
_INDICES = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SIGNS = frozenset("=<>≤≥^/[-–(")
_AFFIRMS = "richtig|korrekt|wahr|stimmt(?! nicht)|auch|ebenfalls|ebenso|correct|true|too|also|as well"
# What only rules other options out: ", nicht B", "…richtig, D ist falsch", "nicht A, sondern", "~~A~~".
_RULING_OUT = re.compile(
    r"(?i)(?:[,;.(]\s*(?:aber |but |und |and )?|\s(?:aber|but|und|and) )"
    r"(?:nicht|not) (?:(?!sondern|but)[^,;])*$"
    r"|(?:(?<=richtig)|(?<=korrekt)|(?<=correct)|(?<=true))[,;.]"
    rf"(?:(?!\b(?:{_AFFIRMS})\b).)*\b(?:falsch|nicht|false|wrong|not)\W*$"
    r"|^\W*(?:nicht|not) (?!nur|only)[^,;]*?,? (?:sondern|but) |\s(?:statt|anstatt|instead of) \w\W*$"
    r"|~~[^~]*~~"
)
_CROSSED_OUT = re.compile(r"[✗✘❌☐]|\[ \]|\b[A-Z] ?[:=] ?f ?(?:[,;(\n]|$)")
# Where a reason ends and another option is named: "B, weil …, und C", "…, oder doch D".
_RESUMED = re.compile(
    r"(?:[,;.\n]\s*|\s(?=und|and|oder|or))(?:(?:und|and|sowie|auch|außerdem|oder|or|doch|vielleicht|maybe) )*"
    r"[A-Z](?:\W*$|,? (?:auch|too|und|and)\b.*|, [A-Z]\b.*"
    r"|[:)]? (?:ist |is )?(?:wahr|richtig|korrekt|stimmt(?! nicht)|ja|true|correct)\b[\s\S]*)"
)


@dataclass(frozen=True)
class Named:
    """`keys` if the sentence commits to them. Else `candidates` are all that it may mean, if known."""

    keys: frozenset[str] | None = None
    candidates: frozenset[str] | None = None


def in_sentence(text: str, keys: Sequence[str], wording: Callable[[str], str]) -> Named:
    if len(text) > MAX_CHARACTERS or _CROSSED_OUT.search(text):
        return Named()
    labels = {key: [token.casefold() for token in _tokens(wording(key))] for key in keys}
    found, rest = _by_label(_claim(text), {} if _end_in_their_signs(labels) else labels)
    by_sign, rest = _by_sign(rest, keys)
    named = found.union(*by_sign)
    if not _is_consistent([found, *by_sign]) or (len(named) > 1 and _argues_from_an_option(text)):
        return Named()
    own = {word for key in named for word in labels[key]}
    rest = [word for word in rest if word.casefold() not in own]
    return _with_other_words(named, rest, labels) if named else _by_keyword(rest, labels)


def _argues_from_an_option(text: str) -> bool:
    """Whether letters stand on both sides of a conclusion, as in "A wäre Overfitting, daher B"."""
    claim = phrases.REASON.split(text.replace("and also", "and"))[0]
    return sum(bool(re.search(r"\b[A-Z]\b", side)) for side in phrases.CONCLUSION.split(claim)) > 1


def _end_in_their_signs(labels: Mapping[str, list[str]]) -> bool:
    """Whether all are like "Kurve 2" or "Scheibe B", whose last word may stand alone: "Kurve 2 und 3"."""
    signs = {key: (letter.lower(), key if key.isdigit() else "") for letter, key in lettered(labels)}
    return all(len(label) == 2 and label[1] in signs[key] for key, label in labels.items())


def _tokens(text: str) -> list[str]:
    """An index is joined to its letter, so that H_0, H₀ and H0 are one word."""
    text = re.sub(r"(?<=[^\W_])_\{?(?=[0-9])", "", text).translate(_INDICES)
    return _TOKEN.findall(re.sub(r"\\(?:text|math)\w*|\{(?=,\})|(?<=\{,)\}", "", text))


def _claim(text: str) -> list[str]:
    """The words without the reasons given, and without the options that are ruled out."""
    text = re.sub(rf"(?i)\(\s*(?:{phrases.REASON.pattern})[^()]*\)", "", text)
    claim, *reasons = phrases.REASON.split(text)
    if reasons and not claim.strip():  # "Da der Bias hoch ist, gilt B"
        claim = reasons.pop(0).partition(", ")[2]
    claim += " ".join(resumed[0] for reason in reasons if (resumed := _RESUMED.search(reason)))
    claim = re.sub(r"(?<![\w(])([a-z])\)|\(([a-z])\)", lambda match: f" {match[0].upper()} ", claim)
    claim = re.sub(r"[-=]>(?=\s*[^\W\d]{3})", " ", claim)
    claim = re.sub(r"^(\W*[A-Z])\(", r"\1 (", claim)
    return _tokens(_RULING_OUT.sub("", claim))


def _by_label(words: list[str], labels: Mapping[str, list[str]]) -> tuple[frozenset[str], list[str]]:
    """The options whose whole wording occurs, longest first, and the words that are left."""
    found = set()
    for key, label in sorted(labels.items(), key=lambda item: -len(item[1])):
        lower = [word.casefold() for word in words]
        starts = (i for i in range(len(words)) if label and lower[i : i + len(label)] == label)
        if (start := next(starts, None)) is not None:
            found.add(key)
            words = words[:start] + words[start + len(label) :]
    return frozenset(found), words


def _by_sign(words: list[str], keys: Sequence[str]) -> tuple[list[frozenset[str]], list[str]]:
    """The options named by letter, those named by their number in a figure, and the words that are left."""
    options = dict(lettered(keys))
    content = [word for word in words if len(word) > 1 and word.casefold() not in _PLAIN_WORDS]
    letters, numbers, rest = set(), set(), []
    for word, following in pairwise([*words, ""]):
        letter = word if content else word.upper()
        if letter in options and not _is_english(word, following) and following not in ("=", "[", "^", "("):
            letters.add(options[letter])
        elif word in keys and all(key.isdigit() for key in keys):
            numbers.add(word)
        else:
            rest.append(word)
    return [frozenset(letters), frozenset(numbers)], rest


def _is_english(word: str, following: str) -> bool:
    """Whether this is the I of "I think", or the A of "A larger k"."""
    if word in "Aa":
        return bool(_AFTER_ARTICLE.fullmatch(following))
    return word in "Ii" and following in _FIRST_PERSON


def _is_consistent(namings: Sequence[frozenset[str]]) -> bool:
    """Letters, numbers and wordings may repeat each other, as in "A (Kurve 1)", but not differ."""
    return all(a <= b or b <= a for a in namings for b in namings)


def _with_other_words(named: frozenset[str], rest: list[str], labels: Mapping[str, list[str]]) -> Named:
    text = " ".join(rest)
    content = [word for word in rest if word.casefold() not in _PLAIN_WORDS]
    if phrases.NEGATION.search(text) or not _SETS_APART.isdisjoint(text.casefold().split()):
        return Named()
    if any(map(_is_hedge, rest)):
        return Named(candidates=named if all(map(_is_hedge, content)) else None)
    # Another letter or number may be an option that does not exist, or the end of a range.
    if any(len(word) == 1 and (word.isupper() or word.isdigit() or word in _SIGNS) for word in content):
        return Named()
    others = _by_keyword(content, labels).keys or frozenset()
    return Named() if others - named else Named(named)


def _is_hedge(word: str) -> bool:
    return word in "?/" or bool(phrases.ALTERNATIVE.fullmatch(word) or phrases.DOUBT.fullmatch(word))


def _by_keyword(words: list[str], labels: Mapping[str, list[str]]) -> Named:
    """The one option that holds every word that matters, and does not deny it."""
    content = [word.casefold() for word in words if word.casefold() not in _PLAIN_WORDS]
    if all(word.isdigit() for word in content) and not all(map(_has_number, labels.values())):
        return Named()  # A bare 2 may count the options.
    stems = {_stem(word) for word in content}
    holders = [key for key, label in labels.items() if stems <= set(map(_stem, label))]
    holders = [key for key in holders if not _denies(labels[key], stems)]
    if len(holders) != 1 or all(len(word) < 3 and not word[0].isdigit() for word in content):
        return Named()
    return Named(frozenset(holders))


def _denies(label: list[str], stems: set[str]) -> bool:
    """Whether the option's wording has a negation, which was not typed, just before a word that was."""
    for i, word in enumerate(label):
        is_denial = phrases.NEGATION.fullmatch(word) or word in ("ohne", "without", "-", "−")
        if is_denial and _stem(word) not in stems and not stems.isdisjoint(map(_stem, label[i + 1 : i + 4])):
            return True
    return False


def _has_number(label: list[str]) -> bool:
    return any(word[0].isdigit() for word in label)


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{4})(?:e[mnrs]?|s)$", "", word)
