"""Brings LaTeX, Unicode and Python spellings into one plain form. Decides nothing about meaning."""

import re
import unicodedata
from itertools import groupby

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau "  # noqa: SIM905
        "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega".split(),
        "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΣΦΨΩ",
        strict=True,
    )
)

_COMMANDS = {
    **GREEK,
    **{f"var{name}": letter for name, letter in GREEK.items()},
    **dict.fromkeys(["cdot", "times", "ast", "bullet", "star"], "*"),
    **dict.fromkeys(["approx", "sim", "simeq", "cong", "thickapprox", "doteq"], "≈"),
    **dict.fromkeys(["dots", "ldots", "cdots"], "..."),
    **dict.fromkeys(["vert", "lvert", "rvert", "mid"], "|"),
    **dict.fromkeys(["dfrac", "tfrac", "cfrac", "nicefrac", "sfrac"], r"\frac"),
    **dict.fromkeys(["dbinom", "tbinom"], r"\binom"),
    **dict.fromkeys(["Rightarrow", "implies", "rightarrow", "Longrightarrow", "to"], "→"),
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **dict.fromkeys(["lt", "ll"], "<"),
    **dict.fromkeys(["gt", "gg"], ">"),
    **dict.fromkeys(["ne", "neq", "not"], "≠"),
    **dict.fromkeys(["circ", "degree"], "°"),
    "in": "∈",
    "imath": "i",
    **dict.fromkeys(["left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr"], ""),
    **dict.fromkeys(["bigg", "biggl", "biggr", "Bigg", "Biggl", "Biggr", "middle"], ""),
    **dict.fromkeys(["displaystyle", "textstyle", "quad", "qquad", "thinspace"], " "),
    **dict.fromkeys(["pm", "mp"], "±"),
    "lceil": "⌈",
    "rceil": "⌉",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "widehat": r"\hat",
    "div": ":",
    "pi": "π",
    "infty": "∞",
    "equiv": "=",
    "coloneqq": "=",
    "lor": " or ",
    "vee": " or ",
}
_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑‒", "-"),
        **dict.fromkeys("·⋅∙•×∗✕⨯", "*"),
        **dict.fromkeys("⁄∕", "/"),
        **dict.fromkeys("÷∶", ":"),
        **dict.fromkeys("~∼≃≅≐", "≈"),
        **dict.fromkeys("≡≔≙", "="),
        **dict.fromkeys("⇒⟹", "→"),
        **dict.fromkeys("$`", " "),
        **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad", ""),
        "ς": "σ",
        "ˆ": "^",
        "’": "'",
        "∣": "|",
        "∛": r"\sqrt[3]",
        "∜": r"\sqrt[4]",
        "\u0305": "\u0304",
    }
)
_ESCAPED = re.compile(
    r"[\a\b\f\v](?=[a-z])|\t(?=imes|ext|frac|heta|au|an|op)|\r(?=ight|ho|ceil|floor|vert|angle)"
    r"|\n(?=eq?\b(?! *[\^=]))"
)
_FONT = r"\\(?:text(?:rm|bf|it|normal)?|math(?:rm|bf|it|sf|bb|cal)|operatorname|mbox|boldsymbol|boxed|f?box)"
_ROUGHLY = (
    r"ca\b\.?|circa|zirka|rund|etwa|ungef(?:ä|ae)hr|gerundet|approx\b\.?|approximately|about|roughly|rounded"
)
_PLACES = (
    r"(?:(?:signifikanten? |gültigen? )?(?:(?:nachkomma|dezimal)?stellen?|ziffern)"
    r"|decimals|(?:decimal |significant )?(?:places?|digits?|figures?))\b"
)


def _rules(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


_BEFORE_COMMANDS = _rules(
    (r"\\\\(?=[A-Za-z,;!%()\[\]])", r"\\"),
    (r"\\(?:begin|end)\{(?:equation|align|aligned)\*?\}|&(?=\s*(?:=|\\approx))|\\\\", " "),
    (r"~(?=\s*(?:=|\\approx))|(?<==)~|(?<=\\approx)~", " "),
    (r"\\[,;: ()\[\]]", " "),
    (r"(?<=,)\\!\s*|\\!", ""),
    (r"\\\{", "("),
    (r"\\\}", ")"),
    (r"\\([%_])", r"\1"),
    (r"\{([,.])\}", r"\1"),
    (rf"_{_FONT}\{{(\w+)\}}", r"_{\1}"),
    (rf"{_FONT}\s*\{{((?:[^\W\d]|[\s.:%])*)\}}", r" \1 "),
    (rf"{_FONT}\s*(?=\{{)|\\(?:underline|num)(?=\{{)", " "),
)
_AFTER_COMMANDS = _rules(
    (r"^\s*\*\*([^*]+)\*\*\s*$", r"\1"),
    (r"""^\s*["'„“”]([^"']*)["'“”]\s*$""", r"\1"),
    (r"^\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*$", r"\1"),
    (r"\*\*", "^"),
    (r"\s*\^\s*(?:°|\{\s*°\s*\})", "°"),
    (r"\\?lim\s*(?:_\{[^{}]*\}|\([^()]*[→>][^()]*\))", "Limes "),
    (r"\b(?:np|numpy)\.(max|min)imum(?=\()", r"\1"),
    (r"\b(?:np|numpy|math|sp|sym|sympy|fractions)\.(?=[A-Za-z])", ""),
    (r"\b(?:float64|float32|int64|int32)(?=\()", ""),
    (r"^\s*(?:array|tensor)\(\[*([-0-9.e]+)\]*\)\s*$", r"\1"),
    (r"(?:^|(?<=[=≈]))(\s*-?),(?=[0-9]+\s*$)", r"\g<1>0,"),
    (r"(?i)(?<=[0-9])(,[0-9]*) ?periode ?([0-9]+)", r"\1\\overline{\2}"),
    (r"""\bfloat\(["'](-?inf)(?:inity)?["']\)""", r"\1"),
    (r"\b(max|min)\s*\{([^{}]*)\}", r"\1(\2)"),
    (r"\{([^{}]*)\\choose(?![a-z])([^{}]*)\}", r"\\binom{\1}{\2}"),
    (
        r"(?<![\w.,^/])([0-9]+|[a-z]) (?:über|\\?choose) ([0-9]+|[a-z])(?=\s*(?:$|[-+*/=)]))",
        r"\\binom{\1}{\2}",
    ),
    (r"(?<=[0-9])\s*‰", "*10^(-3)"),
    (r"^\s*\\\s*(?=[0-9])", ""),  # what is left of \$
    # In TeX an argument without braces is one character.
    (r"\\(frac|binom)\s*(\w)", r"\\\1{\2}"),
    (r"\\(frac|binom)(\{[^{}]*\})\s*(\w)", r"\\\1\2{\3}"),
    (r"\\(?:hat)\s*(?:\{\s*(\w)\s*\}|(\w))", "\\1\\2\u0302"),
    (r"\\(?:bar|overline)\s*(?:\{\s*([^\W\d])\s*\}|([^\W\d]))", "\\1\\2\u0304"),
    (r"_\{\s*(\w*)\s*\}", r"_\1 "),
    (r"(?i)\(?\b(?:(?:gerundet|rounded) )?(?:auf|to) \w+ " + _PLACES + r"(?: (?:gerundet|genau))?\)?", " "),
    (r"(?i)\b(?:a(?:uf|b)gerundet|rounded (?:up|down))(?: auf| to)?:?(?=\s+-?[0-9])", "→"),
    (r"(?i)\s*\(\s*(?:gerundet|rounded|exakt|exact)\s*\)|(?<=[0-9])\s+(?:gerundet|rounded)\W*$", ""),
    (rf"(?i)(?<![^\W\d])(?:{_ROUGHLY})(?![^\W\d])", "≈"),
    (r"(?i)\s*(?:prozent|percent|per cent)\b", "%"),
    (r"(?<=\*100)(?= ?[=≈][^=≈]*%\W*$)|(?<=\* 100)(?= ?[=≈][^=≈]*%\W*$)", " %"),  # 5/9 * 100 = 55,56 %
    (r"=>|-+>", "→"),
    (r"^\s*(?:→|[a-h]\))", ""),
    (r"(?<!\.)[.;,]\s*$", ""),
    (r"\(\s*([=≈][^()]*)\)\s*$", r"\1"),
)


def unescaped(text: str) -> str:
    """Restore TeX commands whose backslash Python has read as an escape, as in "\\frac" without r."""
    return _ESCAPED.sub(lambda match: "\\" + "abfvtrn"["\a\b\f\v\t\r\n".index(match[0])], text)


def normalised(text: str) -> str:
    text = unescaped(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _without_small_print(text))
    for pattern, replacement in _BEFORE_COMMANDS:
        text = pattern.sub(replacement, text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _COMMANDS.get(match[1], match[0]), text)
    text = text.translate(_CHARACTERS)
    for pattern, replacement in _AFTER_COMMANDS:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text).strip()


def _without_small_print(text: str) -> str:
    """Spells out ², ₁ and ¼, which NFKC would flatten into ordinary digits."""
    text = re.sub("([⁰¹²³⁴-⁹]+)[⁄/]([₀-₉]+)", lambda match: _fraction(f"{match[1]}⁄{match[2]}"), text)
    pieces = []
    for kind, characters in groupby(text, lambda c: unicodedata.decomposition(c).partition(" ")[0]):
        piece = "".join(characters)
        if kind == "<super>":
            piece = f"^({piece})"
        elif kind == "<sub>":
            piece = f"_{{{piece}}}"
        elif kind == "<fraction>":
            piece = "".join(map(_fraction, piece))
        pieces.append(piece)
    return "".join(pieces)


def _fraction(text: str) -> str:
    above, _, below = unicodedata.normalize("NFKC", text).partition("⁄")
    return rf"\frac{{{above}}}{{{below}}}"
