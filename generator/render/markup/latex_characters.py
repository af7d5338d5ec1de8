"""Plain text in pdflatex, which knows a few hundred characters and stops at any other."""

import re
import unicodedata
from functools import lru_cache

from blattwerk.generator.render.markup.maths import SUBSCRIPTS, SUPERSCRIPTS, symbol_commands

_ESCAPES = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",  # not an optional argument after \item or \\
    "]": "{]}",
    "\n": " ",
}
_TABLE = str.maketrans(_ESCAPES)
_LIGATURE = re.compile(r"([-,'])(?=\1)|[!?‘](?=‘)|[-–](?=-)")

# What LaTeX's T1 and TS1 encodings set without help.
_BUILT_IN = frozenset(map(chr, range(0xA0, 0x100))) | frozenset("ĄąĐđĘęıĲĳŁłŊŋŒœ–—‘’‚“”„†‡•…‰‹›€™←→")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328\u0331",
        [*"`'^~=u.\"rHvd", "textcommabelow", *"ckb"],
        strict=True,
    )
)
# Latin Modern's Vietnamese fonts (encoding T5) have the letters with horns, hooks and two accents.
_VIETNAMESE = dict(zip("ỶỷỴỵ", range(26, 30), strict=True)) | dict(
    zip(
        "ÀÁÃẢẠÂẦẤẪẨẬĂẰẮẴẲẶÈÉẼẺẸÊỀẾỄỂỆÌÍĨỈàáãảạâầấẫẩậăằắẵẳặèéẽẻẹêềếễểệìíĩỉ"
        "ỊÒÓÕỎỌÔỒỐỖỔỘƠỜỚỠỞỢÙÚŨỦỤƯỪỨỮỬỰỲÝỸịòóõỏọôồốỗổộơờớỡởợùúũủụưừứữửựỳýỹ",
        range(128, 256),
        strict=True,
    )
)
_OTHERS = {"\u2009": r"\,", "\u202f": r"\,", "\u200b": "{}", "‐": "-", "‑": r"\mbox{-}", "ʼ": "'", "ʻ": "`"}
_OTHERS |= {"ẞ": "SS", "√": r"\ensuremath{\surd}", "ə": r"\rotatebox[origin=c]{180}{e}"}


@lru_cache(maxsize=2048)
def escape_latex(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(_TABLE))


@lru_cache(maxsize=256)
def escape_verbatim(text: str) -> str:
    """Escape a name or code, in which an apostrophe stays as typed."""
    return escape_latex(unicodedata.normalize("NFC", text)).replace("'", r"\textquotesingle{}")


def unknown_to_latex(text: str) -> list[str]:
    """List the characters that pdflatex cannot set, even with `declarations`."""
    return sorted(c for c in set(unicodedata.normalize("NFC", text)) if _definition(c) is None)


def declarations(text: str) -> str:
    """Preamble lines that teach pdflatex the other characters of a text, so the text stays readable."""
    lines = []
    for character in sorted(set(re.findall(r"[^\0-\x7f]", text)) - _BUILT_IN):
        code = f"{ord(character):04X}"
        lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{{_definition(character) or f'[U+{code}]'}}}")
    if any("{T5}" in line for line in lines):
        lines.insert(0, r"\DeclareFontEncoding{T5}{}{}\DeclareFontSubstitution{T5}{lmr}{m}{n}")
    return "".join(f"{line}\n" for line in lines)


@lru_cache(maxsize=1024)
def _definition(character: str) -> str | None:
    if " " <= character <= "~" or character in "\n\t" or character in _BUILT_IN:
        return character
    if character in _OTHERS:
        return _OTHERS[character]
    if character in _VIETNAMESE:
        return rf"{{\fontencoding{{T5}}\selectfont\symbol{{{_VIETNAMESE[character]}}}}}"
    if character in SUPERSCRIPTS:
        return rf"\textsuperscript{{{SUPERSCRIPTS[character]}}}"
    if character in SUBSCRIPTS:
        return rf"\textsubscript{{{SUBSCRIPTS[character]}}}"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if marks and letter.isascii() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            dotless = letter in ("i", "j") and unicodedata.combining(mark) == 230
            letter = f"\\{_ACCENTS[mark]}{{{chr(92) * dotless}{letter}}}"
        return letter
    command = symbol_commands().get(character)
    return command and rf"\ensuremath{{{command}}}"
