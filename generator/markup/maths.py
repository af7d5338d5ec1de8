"""LaTeX formulas: which are accepted, and their MathML tree."""

import re
import unicodedata
from functools import cache, lru_cache
from xml.etree.ElementTree import Element, fromstring

from math_core import LatexError, LatexToMathML

from generator.errors import suggest
from generator.markup.commands import COMMANDS, ENVIRONMENTS, SYMBOLS
from generator.markup.errors import MarkupError

SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ", "0123456789+-()niT", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₙ", "0123456789+-()ijkn", strict=True))

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_TOKEN = re.compile(r"\\(?:begin|end)\s*\{([^{}]*)\}|\\([A-Za-z]+|.)|([%#$])", re.DOTALL)
_UNICODE = re.compile(
    rf"(\\text[a-z]*\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})"
    rf"|([{''.join(SUPERSCRIPTS)}]+)|([{''.join(SUBSCRIPTS)}]+)|([^\0-\x7f])"
)


def refusal(latex: str, cause: str) -> MarkupError:
    return MarkupError(f"The formula ${latex}$ cannot be set: {cause}")


@cache
def symbol_commands() -> dict[str, str]:
    """LaTeX for the maths characters that people type directly: σ, ≈, ℝ."""
    found = {"−": "-", "·": r"\cdot", "…": r"\ldots", "°": r"^{\circ}", "′": "'", "µ": r"\mu"}
    found |= {"\xa0": "~", "\u2009": r"\,", "\u202f": r"\,", "✔": r"\checkmark", "∆": r"\Delta"}
    found |= {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℂ𝔼ℕℙℚℝℤ", "CENPQRZ", strict=True)}
    for name in SYMBOLS:
        character = "".join(_convert(f"\\{name}", False).itertext())[0]
        if not character.isascii():
            found.setdefault(character, f"\\{name}")
    return found


@lru_cache(maxsize=4096)
def accepted(latex: str) -> str:
    """The formula on one line and in commands that pdflatex knows, or a MarkupError."""
    latex = re.sub(r"[ \t\n]+", " ", unicodedata.normalize("NFC", latex)).lstrip()
    if not latex.endswith("\\ "):
        latex = latex.rstrip()
    for environment, command, special in _TOKEN.findall(latex):
        if special:
            raise refusal(latex, f"write \\{special} for the sign {special}.")
        if environment and environment not in ENVIRONMENTS:
            hint = suggest(environment, ENVIRONMENTS)
            raise refusal(latex, f"the environment {environment} is not supported. {hint}")
        if command and command not in COMMANDS:
            hint = suggest(command, COMMANDS)
            hint = hint if hint.startswith("Did") else "docs/templates.md lists the commands."
            raise refusal(latex, f"the command \\{command} is unknown. {hint}")
    return latex if latex.isascii() else _UNICODE.sub(_spell_out, latex).rstrip()


def _spell_out(match: re.Match[str]) -> str:
    text, raised, lowered, character = match.groups()
    if text:
        return text
    if raised:
        return f"^{{{''.join(SUPERSCRIPTS[c] for c in raised)}}}"
    if lowered:
        return f"_{{{''.join(SUBSCRIPTS[c] for c in lowered)}}}"
    if command := symbol_commands().get(character):
        return f"{command} "
    return rf"\text{{{character}}}"


def tree(latex: str, display: bool) -> Element:
    """A fresh MathML tree, which the caller may change."""
    # math-core takes TeX's decimal comma for punctuation and leaves a gap after it.
    source = re.sub(r"(?<=\d)\{,\}", r"\\text{,}", accepted(latex))
    try:
        root = _convert(source, display)
    except LatexError as error:
        raise refusal(latex, re.sub(r"^\d+: ", "", str(error))) from None
    if source != latex:
        _join_decimals(root)
    return root


def _convert(latex: str, display: bool) -> Element:
    text = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    return fromstring(text.replace("&ApplyFunction;", "\u2061").replace("&nbsp;", "\xa0"))


def _join_decimals(root: Element) -> None:
    for row in list(root.iter()):
        if row.tag in ("math", "mrow", "mtd", "msqrt"):
            for i in range(len(row) - 3, -1, -1):
                if [node.tag for node in row[i : i + 3]] == ["mn", "mtext", "mn"] and row[i + 1].text == ",":
                    row[i].text = f"{row[i].text},{row[i + 2].text}"
                    del row[i + 1 : i + 3]
