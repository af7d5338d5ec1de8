"""LaTeX formulas: which are accepted, and their MathML tree."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError, fromstring

from math_core import LatexError, LatexToMathML

from blattwerk.errors import suggest
from blattwerk.generator.render.markup.errors import MarkupError
from blattwerk.generator.render.markup.latex_commands import COMMANDS, ENVIRONMENTS, PITFALLS, SYMBOLS

MAX_LENGTH = 10_000
MAX_DEPTH = 16
MAX_COLUMNS = 30  # MaxMatrixCols in sheet.tex.j2

SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀ", "0123456789+-()niT", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₙ", "0123456789+-()ijkn", strict=True))

_CONVERTER = LatexToMathML(fancy_error=False)
_TOKEN = re.compile(r"\\((?:begin|end) ?\{[^{}]*)\}|\\([A-Za-z]+|.)|([%#${}])")
_BEGIN = re.compile(r"\\begin ?\{(\w+)\}(?: ?\{([lcr| ]+)\})?")
_WHITE_SPACE = re.compile(r"[ \t\n]{2,}|[\t\n]")
_DECIMAL_COMMA = re.compile(r"\{(?<=\d\{),\}")
_ROW_GAP = re.compile(r"\\\\\[[^\]]*\]")
_BIG_SIZES = {"1.623em": "1.8em", "2.047em": "2.4em", "2.470em": "3em"}  # math-core's, and TeX's
_PITFALLS = {re.compile(pattern): fix for pattern, fix in PITFALLS.items()}
_UNICODE = re.compile(
    rf"(\\text[a-z]*\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})"
    rf"|([{''.join(SUPERSCRIPTS)}]+)|([{''.join(SUBSCRIPTS)}]+)|([^\0-\x7f])"
)


def refusal(latex: str, cause: str) -> MarkupError:
    return MarkupError(f"The formula ${latex[:300]}$ cannot be set: {cause}")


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
    """Rewrite a formula on one line, in commands that pdflatex knows, or raise MarkupError."""
    latex = _WHITE_SPACE.sub(" ", unicodedata.normalize("NFC", latex)).lstrip()
    if not latex.endswith("\\ "):
        latex = latex.rstrip()
    spelled = latex if latex.isascii() else _UNICODE.sub(_spell_out, latex).rstrip()
    if fault := _fault(spelled):
        raise refusal(latex, fault)
    return spelled


def _fault(latex: str) -> str | None:
    """Say why some format could not set the formula, or return None if all can."""
    if len(latex) > MAX_LENGTH:
        return f"it is longer than {MAX_LENGTH} characters."
    environments = braces = 0
    for environment, command, sign in _TOKEN.findall(latex):
        braces += {"{": 1, "}": -1, "left": 1, "right": -1}.get(sign or command.strip("{}"), 0)
        if braces + environments > MAX_DEPTH:
            return f"it is nested more than {MAX_DEPTH} deep."
        if environment:
            environments += 1 if environment.startswith("begin") else -1
        if fault := _token_fault(environment, command, sign, in_environment=environments != 0):
            return fault
    return next((fix for pattern, fix in _PITFALLS.items() if pattern.search(latex)), None)


def _token_fault(environment: str, command: str, sign: str, in_environment: bool) -> str | None:
    if sign and sign in "%#$":
        return f"write \\{sign} for the sign {sign}."
    if environment and (name := environment.partition("{")[2]) not in ENVIRONMENTS:
        return f"the environment {name} is not supported. Use {', '.join(sorted(ENVIRONMENTS))}."
    if command == "\\" and not in_environment:
        return "\\\\ starts a new row only inside an environment such as aligned."
    if command and command not in COMMANDS:
        hint = suggest(command, COMMANDS)
        return f"the command \\{command} is unknown. {hint if hint.startswith('Did') else ''}".strip()
    return None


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
    """Convert a formula to a new MathML tree, which the caller may change."""
    # math-core takes TeX's decimal comma for punctuation and leaves a gap after it.
    source = _DECIMAL_COMMA.sub(lambda _: r"\text{,}", accepted(latex))
    source = _ROW_GAP.sub(lambda _: r"\\", source)  # it would print the 2mm of \\[2mm]
    source = source.replace(r"\textrm", r"\text")
    try:
        root = _convert(source, display)
    except (LatexError, ParseError) as error:
        raise refusal(latex, re.sub(r"^\d+: ", "", str(error))) from None
    if source != latex:
        _join_decimals(root)
    if "," in source or ";" in source:
        _tighten_signs(root)
    for node in root.iter("mo"):
        if size := _BIG_SIZES.get(node.get("minsize", "")):
            node.attrib.update(minsize=size, maxsize=size)
    for table, (environment, columns) in zip(root.iter("mtable"), _BEGIN.findall(source), strict=False):
        _drop_empty_last_row(table)
        for cell in table.iter("mtd"):  # after the & of aligned, a + continues the line above
            if "padding-left: 0;" in cell.get("style", "") and len(cell) and cell[0].text in ("+", "−"):
                cell[0].attrib.update(lspace="0.2222em", rspace="0.2222em")
        declared = len(columns.replace(" ", "").replace("||", "+").replace("|", ""))
        limit = {"cases": 2, "gathered": 1, "array": declared}.get(environment, MAX_COLUMNS)
        if any(len(row) > limit for row in table):
            raise refusal(latex, f"a row of {environment} has more than {limit} columns.")
    return root


def is_long(root: Element) -> bool:
    """Whether a line may break inside an inline formula. A shorter one fits even on a phone."""
    return len("".join(root.itertext())) > 24


def _convert(latex: str, display: bool) -> Element:
    text = _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    return fromstring(text.replace("&ApplyFunction;", "\u2061").replace("&nbsp;", "\xa0"))


def _join_decimals(root: Element) -> None:
    for row in list(root.iter()):
        if len(row) > 2 and row.tag in ("math", "mrow", "mtd", "msqrt"):
            for i in range(len(row) - 3, -1, -1):
                if row[i + 1].text == "," and [node.tag for node in row[i : i + 3]] == ["mn", "mtext", "mn"]:
                    row[i].text = f"{row[i].text},{row[i + 2].text}"
                    del row[i + 1 : i + 3]


def _tighten_signs(root: Element) -> None:
    """Remove the gap that math-core leaves after the minus in (2,\\ -4). TeX leaves none."""
    for row in (node for node in root.iter() if len(node) > 1):
        visible = [node for node in row if node.tag != "mspace" and node.text != "\xa0"]
        for before, sign in pairwise(visible):
            if sign.tag == before.tag == "mo" and before.text in (",", ";") and sign.text in ("−", "+", "±"):
                sign.attrib.update(lspace="0", rspace="0")


def _drop_empty_last_row(table: Element) -> None:
    """Drop the empty row after a final \\\\, as TeX does, and keep the \\hline that follows it."""
    if len(table) > 1 and not any(len(cell) for cell in table[-1]):
        if "border-top" in table[-1][0].get("style", ""):
            table.set("style", table.get("style", "") + "border-bottom: 0.05em solid currentcolor;")
        del table[-1]
