"""Bringing the LaTeX, NumPy and Unicode spellings of a grid into plain brackets. Entries stay as typed."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from blattwerk.kinds.base.screening import require_paired
from blattwerk.reader.brackets import bracketed, is_enclosed, masked, split
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.normalise import unescaped

_ENVIRONMENT = re.compile(
    r"\\begin\s*\{(?:[pbB]?(?:small)?matrix\*?\}|array\}\s*\{[lcr| ]*\})"
    r"((?:(?!\\begin).)*?)\\end\s*\{[^{}]*\}",
    re.DOTALL,
)
MAX_DIAGONAL = 14  # so that the matrix stays within the limit on entries

_MAX_NAMED = 4
_DIAGONAL = re.compile(
    r"(?:\\(?:operatorname|mathrm)\{diag\}|\b(?:\w+\.)?diag)\s*\(((?:[^()]|\([^()]*\))*)\)"
)
_IDENTITY = re.compile(
    r"(?:(?<![^\W\d])[IE](?:_\{?([1-9]\d?)\}?)?|\b(?:\w+\.)?(?:eye|identity)\(([1-9]\d?)\))(?=\s*(?:$|[-+] ))"
)
_ROW_END = re.compile(r"\\\\(?:\[[\d.]+\s*[a-z]{2}\])?|\\cr\b")
_HALVED_ROW_END = re.compile(r"\\(?![A-Za-z,;!%])|\\(?=[A-Za-z](?![A-Za-z]))")
_WRAPPER = re.compile(r"\\(?:boxed|fbox|mathbf|boldsymbol|underline)\s*(?=\{)")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:left|right|middle|[bB]igg?[lr]?|displaystyle)(?![A-Za-z])|[$`\u200b\ufeff]", ""),
        (r"\\[,;:! ()\[\]]|\\q?quad\b|[~\xa0\u2009\u202f]", " "),
        (r"\\([{}])", r"\1"),
        (r"\\langle|[⟨〈]|^\s*<(?=[^<>]*>\s*$)", "("),
        (r"\\rangle|[⟩〉]|(?<![-=])>\s*$", ")"),
        (r"\\(?:mid|vert)\b|∣", "|"),
        (r"\\(?:cdot|times)(?![A-Za-z])|[·⋅×∙]", "*"),
        (r"\\approx", "≈"),
        (r"[−–]", "-"),
        (r"=>|->|\\(?:Rightarrow|implies)\b|⇒", "→"),
        (
            r"\^\s*\{?\s*(?:\\(?:mathrm|mathsf|text)\s*)?\{?\s*(?:T|t|⊤|\\top|\\intercal)\b(?:\s*\}){0,2}(?<=\})",
            "ᵀ",
        ),
        (
            r"(?<=[)\]])(?:\s?\^?\s?(?:T\b|⊤|\\top\b|\\intercal\b)|\^t\b|\.T\b|'|\s*transpo(?:niert|sed)\b)",
            "ᵀ",
        ),
        (r"\\text(?:rm|bf|it)?\s*\{([^{}]*)\}", r" \1 "),
        (r"\b(?:(?:np|numpy|sp|sympy)\.)?(?:array|[Mm]atrix|ImmutableMatrix|Tuple|vector)(?=\()", ""),
        (r",\s*dtype=[\w.]+", ""),
        (r"\r\n?", "\n"),
        (r"(?<![.\d])\.\s*$|(?<=[)\]])[.!]\s*$", ""),
    )
]


def plain(text: str) -> str:
    text = unescaped(text).strip()
    if r"\\begin" in text or r"\\left" in text:
        text = text.replace("\\\\", "\\")
    text = _ENVIRONMENT.sub(lambda found: _rows(found[1]), text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    require_paired(text)
    return _unwrapped(text.strip())


def with_named_matrices(text: str, size: int, taken: Collection[str]) -> str:
    """Write out diag(1, 2) and the identity matrix. `taken` are the names of the part's symbols."""

    def diagonal(entries: Sequence[str]) -> str:
        if len(entries) > MAX_DIAGONAL:
            raise Unreadable("over_limit")
        rows = (
            "; ".join(e if at == row else "0" for at, e in enumerate(entries)) for row in range(len(entries))
        )
        return f" [{'; '.join(f'[{row};]' for row in rows)}]"

    def listed(found: re.Match[str]) -> str:
        ways = [split(found[1].strip().strip("[]"), re.compile(each)) for each in (";", r",\s", ",")]
        return diagonal(next((way for way in ways if len(way) == size), max(ways, key=len)))

    def identity(found: re.Match[str]) -> str:
        return found[0] if found[0] in taken else diagonal(["1"] * int(found[1] or found[2] or size))

    text = _DIAGONAL.sub(listed, text, count=_MAX_NAMED)
    # Among the entries of a grid, I and E are numbers.
    outside = masked(text)
    for found in reversed(list(islice(_IDENTITY.finditer(text), _MAX_NAMED))):
        if outside[found.start()] != "_":
            text = text[: found.start()] + identity(found) + text[found.end() :]
    return text.strip()


def _rows(body: str) -> str:
    """Write the body of a LaTeX matrix as a list of rows."""
    # In a Python string without r, the \\ that ends a row has become one backslash.
    body = re.sub(r"(?<!\\)\\\\(?=d?frac|sqrt)", r"\\\\\\", body.replace(r"\hline", ""))
    lines = (_ROW_END if _ROW_END.search(body) else _HALVED_ROW_END).split(body)
    rows = ([" ".join(cell.split()) or "?" for cell in line.split("&")] for line in lines if line.strip())
    return f"[{'; '.join('[' + '; '.join(row) + ';]' for row in rows)}]"


def _unwrapped(text: str) -> str:
    """Remove \\boxed{…} and the like from around the answer, and quotation marks."""
    for start, end in reversed(list(bracketed(text))):
        wrapper = next((each for each in _WRAPPER.finditer(text, max(0, start - 15), start + 1)), None)
        if wrapper and wrapper.end() == start:
            text = f"{text[: wrapper.start()]} {text[start + 1 : end - 1]} {text[end:]}"
    text = text.strip().strip('"„“”').strip()
    column = re.fullmatch(r"(.*=)?\s*\\[dt]?binom\s*(\{.*\})\s*(\{.*\})", text)
    if column and is_enclosed(column[2]) and is_enclosed(column[3]):
        return f"{column[1] or ''}[{column[2][1:-1]}; {column[3][1:-1]}]"
    return text
