"""Reading which options an answer names: by letter, by wording, in a sentence, or in a list of verdicts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from string import ascii_uppercase

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import any_of, pattern
from blattwerk.reader.lexer import sentence_tokens
from blattwerk.reader.shapes.lists import LIST_JOINTS, LookUp, named_in, parse_list, sections
from blattwerk.reader.unlisted_words import CHANGES
from blattwerk.verdicts import Note

Wordings = Mapping[str, str]  # each option's text by its key, in the order shown
Labels = Mapping[str, list[str]]  # the same as words in lower case

_CHOICE_JOINTS = LIST_JOINTS | {"PLUS", "GAP"}
_ORDER_JOINTS = LIST_JOINTS | {"ARROW", "RELATION", "BAR", "SLASH", "DASH", "GAP"}
_ORDER_WORDS = "<first>|<last>|<then>|<step>"
_YES = "<yes>|<affirmation>"
_PLAIN = "<option>|<and>|<article>|<affirmation>|<filler>"
_SIGNS = frozenset("=≠<>≤≥^/[-(?¬↯\\")
_CROSSED_OUT = r"[✗✘❌☐]|\[ ?\]|\b[A-Z] ?[:=] ?(?:<no>|<yes>) ?(?:[,;(\n]|$)"
# What only rules other options out: "B und C sind richtig, D ist falsch".
_RULING_OUT = r"(?P<held><affirmation>)[,;.](?:(?!<affirmation>|<too>).)*(?:<negation>|<no>)\W*$"
_BOX = re.compile(r"\[([ xX✓]?)\] ?\(?([A-Z])\b\)?")
_SIGN_FIRST = re.compile(r"([-+☐☑☒]) ?([A-Z])\b")
_VERDICT = (
    r"[\s,;.]*(?:<and> )?\(?(?P<letter>[A-Z])\)?(?![^\W\d])(?: ?[:=]| <states>)? ?\(?"
    r"(?:(?P<no><no>|[o✗✘☐❌0-])|(?P<yes><yes>|<affirmation>|[✓☑✅+1])|(?P<cross>[xX☒]))(?!\w)\)?"
)


def read_options(text: str, wordings: Wordings) -> frozenset[str]:
    """The keys that normalised text commits to. Raises Unreadable."""
    options = dict(zip(ascii_uppercase, wordings, strict=False))
    found = (
        _held(text, options)
        or _true_or_false(text, wordings)
        or _listed(text, wordings)
        or _in_sentence(text, wordings)
    )
    if not found:
        raise Unreadable(Note("marking", "letters"))
    return found


def _true_or_false(text: str, wordings: Wordings) -> frozenset[str]:
    """Where the only options are "wahr" and "falsch" or the like, read "ja", "f" and "stimmt nicht"."""
    for words in (_YES, "<no>"):
        keys = frozenset(key for key, wording in wordings.items() if pattern(words).fullmatch(wording))
        if len(wordings) == 2 and len(keys) == 1 and pattern(words).fullmatch(text):
            return keys
    return frozenset()


def _listed(text: str, wordings: Wordings) -> frozenset[str]:
    """The options of a plain list, such as "A, C", "a) + c)" or "stetig und monoton"."""
    if pattern(_CROSSED_OUT).search(text):
        return frozenset()
    layout = parse_list(text, _CHOICE_JOINTS)
    keys = named_in(layout, partial(_look_up, wordings=wordings, filler="<option>"))
    # In "A (Overfitting)" the wording describes the letter, and has to agree with it.
    is_plain = not re.search(r"\b[A-Za-z]\b", text) or not re.search(r"\w{3}", pattern(_PLAIN).sub("", text))
    return frozenset(keys or ()) if is_plain else frozenset()


def _look_up(text: str, wordings: Wordings, filler: str) -> list[str] | None:
    """The keys that one member of a list names: by its letter, its wording, or a run of letters."""
    options = dict(zip(ascii_uppercase, wordings, strict=False))
    word = pattern(filler).sub("", text).strip(" .:*!")
    if len(word) > 1 or not word.isalpha():
        for spelling in (text, word):
            if worded := by_wording(spelling, wordings):
                return list(worded)
    # "AC" is two letters, but "Bad" is a word.
    is_run = word.isupper() or (word.islower() and len(set(word)) == len(word))
    letters = word.upper()
    return [options[each] for each in letters] if (is_run or not word) and {*letters} <= {*options} else None


def looks_like_letters(source: str) -> bool:
    """Whether unquoted source such as `A, C` names options rather than Python values."""
    words = re.split(r"[\s,;+&.:()\[\]{}'\"*]+", pattern("<option>|<and>").sub(" ", source))
    first, *others = [word for word in words if word] or ["?"]
    is_run = not others and (first.isupper() or len(first) == 2 or list(first) == sorted(set(first)))
    letters = first + "".join(others)
    are_letters = letters.isascii() and letters.isalpha() and (is_run or len(letters) == 1 + len(others))
    return are_letters and not re.search(r"\w[(\[.]", source)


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
    text = _by_letter(re.sub(r" \((?:[^\W\dA-Z]|\s){4,}\)", "", text), len(options))
    text = _BOX.sub(lambda box: f"{box[2]} {box[1].strip() or '☐'}", text)
    text = _SIGN_FIRST.sub(r"\2 \1", text) if re.match(r"[-+] [A-Z]\n|[☐☑☒]", text) else text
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


def _by_letter(text: str, count: int) -> str:
    """Write "w f w" and "Richtig: A, C; Falsch: B" as one verdict after each letter."""
    is_verdict = pattern(f"{_YES}|<no>").fullmatch
    verdicts = named_in(parse_list(text, _CHOICE_JOINTS), lambda word: [word] if is_verdict(word) else None)
    if verdicts and len(verdicts) == count > 2:
        return ", ".join(map("{}: {}".format, ascii_uppercase, verdicts))
    headed = sections(text, lambda word: len(word) > 1 and is_verdict(word))
    if len(headed) > 1 and all(looks_like_letters(body) for _, body in headed):
        return ", ".join(f"{e}: {word}" for word, body in headed for e in re.findall(r"\b[A-Z]+\b", body))
    return text


def _in_sentence(text: str, wordings: Wordings) -> frozenset[str]:
    """The options of "nur E", "B, C und H sind richtig", "Kurve 2" or "Overfitting"."""
    # In "A wäre Overfitting, daher B" and "erst A, jetzt B", one letter is only an argument.
    sides = pattern("<conclusion>|→|<now>").split(pattern("<and> <conclusion>").sub(",", text))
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
    has_sign = any(word in _SIGNS or re.fullmatch(r"\d|[A-Z]|[A-H]{2,4}", word) for word in words)
    return has_sign or bool(pattern(f"{CHANGES}|<sets_apart>").search(" ".join(words)))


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
    look_up = partial(_look_up, wordings=wordings, filler=_ORDER_WORDS)
    if keys := _by_places(text, look_up) or _in_turn(_without_numbering(text), look_up):
        return tuple(keys)
    raise Unreadable(Note("kinds", "order_letters"))


def _by_places(text: str, look_up: LookUp[str]) -> list[str]:
    """Read "A = 2, B = 1", which gives each option its place."""
    places = {body: look_up(heading) or [] for heading, body in sections(text, look_up)}
    keys = [key for place in range(len(places)) for key in places.get(str(place + 1), ())]
    return keys if len(keys) == len(places) == len(re.findall("[:=]", text)) else []


def _without_numbering(text: str) -> str:
    numbering = pattern(r"(?:<step>\s*)?\b(\d+)(?:\s*[.):]|(?=[A-Z]\b))")
    numbers = [int(each) for each in numbering.findall(text)]
    return numbering.sub(" ", text) if numbers == list(range(1, len(numbers) + 1)) else text


def _in_turn(text: str, look_up: LookUp[str]) -> list[str]:
    layout = parse_list(re.sub(r"(?m)^- | -(?= )", " ", text), _ORDER_JOINTS)
    # In "B, C, zuerst A" and "zuletzt D, A, B", words overrule the order of the letters.
    is_out_of_turn = pattern(r"[,;].*<first>|<last>.*[,;]").search(text)
    if not layout or is_out_of_turn or re.search(r"\b[A-Z] ?[=≈≠≤≥∈∉] ?[A-Z]\b", text):
        return []
    return [] if re.match("[<>=≠]", text) else named_in(layout, look_up) or []
