"""The signs between expressions, in one spelling, and cutting a text at them."""

import re
from itertools import accumulate

from blattwerk.reader.brackets import depths, is_enclosed, separated
from blattwerk.reader.errors import MAX_DEPTH, within
from blattwerk.reader.normalise import unescaped

MAX_CHARACTERS = 2000
MAX_MEMBERS = 60  # the values of a set, or the comparisons of a relation

_WRAPPER = re.compile(r"\\(?:boxed|fbox|text(?:rm|bf)?|mathrm|mbox)\s*\{")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[\d})])\s*\\q?quad\s*(?=[^\W\d][\w{}]*\s*=)", "; "),
        (r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)(?![a-z])|\\[,;:!()\[\]]|[$`]", " "),
        (r"(?<=[,;])\\ |\\ (?!\s*[{\[(\]]|\s*\\\{)|&(?=\s*(?:[=<>≤≥]|\\))", " "),
        (r"\\([{}])", r"\1"),
        (r"(?<=\d)\{,\}(?=\d)", "."),
        (r"[−–]", "-"),
        (r"\\(?:Leftrightarrow|Longleftrightarrow|iff|Rightarrow|Longrightarrow|implies)\b|<=+>|<-+>", "⇔"),
        (r"(?<![\w)])([^\W\d]\s*)=>(?=\s*-?[\d.,/]+$)", r"\1≥"),
        (r",\s+(?:also|somit|daher|d\.h\.|so|thus|hence|therefore)\s+(?:ist\s+)?(?=[^,]*[=<>≤≥])", "⇔"),
        (r"=+>(?!=)|-+>|[⟺⇒⟹→↔]", "⇔"),
        (r"\\(?:leq?|leqslant)(?![a-z])|<=|=<|[⩽≦]", "≤"),
        (r"\\(?:geq?|geqslant)(?![a-z])|>=|[⩾≧]", "≥"),
        (r"\\neq?(?![a-z])|\\not\s*=|!=|=/=|/=|<>", "≠"),
        (r"\\lt(?![a-z])", "<"),
        (r"\\gt(?![a-z])", ">"),
        (r"\\approx(?![a-z])|~=", "≈"),
        (r"==|:=", "="),
        (r"\\pm(?![a-z])|\b(?i:plus[ /-]?minus)\b|\+/-|\+-(?=\s|\s*(?:sqrt|√))|(?:^|(?<=[={]))\s*\+-", "±"),
        (r"\\mp(?![a-z])", "∓"),
        (r"\\infty(?![a-z])|\b(?i:oo|(?:np\.|math\.|sp\.)?inf(?:inity|ty)?|unendlich)\b", "∞"),
        (r"\\(?:emptyset|varnothing)(?![a-z])|[Øø⌀]|\bEmptySet\b|\bset\(\)", "∅"),
        (r"\\mathbb\s*\{?([RL])\}?|\\(R)\b|\bI(R)\b|\b(R)eals\b", r"\1\2\3\4"),
        (r"ℝ", "R"),
        (r"𝕃", "L"),
        (r"\\?\bcup\b|\\cup(?![a-z])|(?<=[)\]\[}])\s*[Uu]\s*(?=[(\[\]{])|\bvereinigt(?: mit)?\b", "∪"),
        (r"\\cap(?![a-z])|\bcap\b|(?<=[)\]}])\s*&\s*(?=[(\[{][^<>≤≥=≠]*$)", "∩"),
        (r"\\(?:setminus|backslash)(?![a-z])|\\+(?=\s+[{(\[\]])|\b(?:ohne|außer|without|except)\b", "∖"),
        (r"(?<=[R)\]])\s*[-/]\s*(?=\{)|^(\{[^{}]*\})\s*-\s*(?=\{)", r"\1∖"),
        (r"\\notin(?![a-z])", "∉"),
        (r"\\in(?![a-z])|\b(?:in|aus)\b(?=\s*[(\[\]{R])", "∈"),
        (r"\\mid(?![a-z])", "|"),
        (r"(\([^()]*[<>≤≥=][^()]*\))\s*\|\s*(?=\()", r"\1∨"),
        (
            r"\\(?:lor|vee)(?![a-z])|\|\||\b(?i:oder|or|bzw)\b\.?|(?<=\s)v(?=\s+[\w(-])(?<![-+*/=<>≤≥]\sv)",
            "∨",
        ),
        (r"\\(?:land|wedge)(?![a-z])|&&?|\b(?i:und|and|sowie)\b", "∧"),
        (r"\\(?:lnot|neg)(?![a-z])|\b(?:not|nicht)\b(?=\s*\()|^not\b(?=.*[<>≤≥])", "¬"),
        (r"(?<![.\d])\.\s*$|(?<=\d)\.\s*$", ""),
    )
]
# As taught in German schools, ]0; 1[ is the open interval.
_OPENS = re.compile(r"(?:^|(?<=[=∪∩∖∈∉∨∧:(])|(?<=[^\W\d]{3}\s))\s*\](?=[^\[\]]*[,;])")
_CLOSES = re.compile(r"(?<=[^\s=∪∩∖∈∉∨∧:(\[,;])\s*\[(?=\s*(?:$|[∪∩∖∨∧),;]))")
_WITHOUT = re.compile(r"(?<=[R)\]\[])\s*\\(?=\{)(?!.*\\\})")  # ℝ\{2}, where no TeX closes the brace


def unified(text: str) -> str:
    """Write relations as = ≠ < ≤ > ≥ ≈, joints as ∧ ∨ ¬ ⇔, and sets with ∈ ∪ ∩ ∖ ∅ ∞ R and plain braces."""
    within(len(text), MAX_CHARACTERS)
    text = _WITHOUT.sub("∖", _without_wrappers(unescaped(text)).replace("ℝ", "R"))
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text).strip()
    text = _CLOSES.sub(")", _OPENS.sub("(", text))
    within(max((depth for _, depth in depths(text)), default=0), MAX_DEPTH)
    return text


def _without_wrappers(text: str) -> str:
    for _ in range(MAX_MEMBERS):
        if not (match := _WRAPPER.search(text)):
            break
        rest = text[match.end() :]
        levels = accumulate((each == "{") - (each == "}") for each in rest)
        end = next((at for at, level in enumerate(levels) if level < 0), len(rest))
        gap = "" if text[: match.start()].endswith("_") else " "
        text = f"{text[: match.start()]}{gap}{rest[:end]}{gap}{rest[end + 1 :]}"
    return text


def cut(text: str, signs: str) -> tuple[list[str], list[str]]:
    """Return the pieces between those of `signs` that stand outside all brackets, and the signs."""
    if not any(sign in text for sign in signs):
        return [text.strip()], []
    pieces, found = separated(text, re.compile(f"[{re.escape(signs)}]"))
    within(len(found), MAX_MEMBERS)
    return pieces, found


def inside(text: str) -> str | None:
    """Return what one pair of brackets around the whole text holds."""
    return text[1:-1].strip() if is_enclosed(text) else None


def with_each_sign(text: str) -> list[str]:
    """Spell out ±, of which all in one text go together."""
    if "±" not in text and "∓" not in text:
        return [text]
    return [text.translate(str.maketrans("±∓", signs)) for signs in ("+-", "-+")]


def comma_spellings(text: str) -> list[str]:
    """Return the ways to take the commas between digits, as decimal points or separators, likeliest first."""
    paired = re.compile(r"(?<![\d.])(\d+),(\d+)(?![\d.]*\.\d)")
    decimal = [paired.sub(r"\1.\2", text), paired.sub(r"\1.\2", text[::-1])[::-1]]
    is_separated = re.search(r"[;∨∧<≤>≥]|,\s", text) and not re.search(r"[(\[]-?\d+,-?\d+[)\]]", text)
    is_decimal = is_separated or (text[:1] not in "([" and re.search(r"\b0,\d|=\s*-?\d+,\d+$", text))
    spellings = [*decimal, text] if is_decimal else [text, *decimal]
    return list(dict.fromkeys(each for each in spellings if each != text or not re.search(r",0\d", text)))
