"""The one normaliser: LaTeX, Markdown, Unicode and NumPy's print become plain text.

It runs once, on the whole answer, and decides nothing that depends on the kind.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, groupby

from blattwerk.reader.errors import within
from blattwerk.reader.language import pattern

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
    **dict.fromkeys(["Rightarrow", "implies", "rightarrow", "Longrightarrow", "longrightarrow", "to"], "→"),
    "mapsto": "→",
    **dict.fromkeys(["Leftrightarrow", "Longleftrightarrow", "iff"], "⇔"),
    **dict.fromkeys(["setminus", "backslash"], "∖"),
    **dict.fromkeys(["emptyset", "varnothing"], "∅"),
    **dict.fromkeys(["lor", "vee"], "∨"),
    **dict.fromkeys(["land", "wedge"], "∧"),
    **dict.fromkeys(["lnot", "neg"], "¬"),
    **dict.fromkeys(["top", "intercal"], "T"),
    **dict.fromkeys(["qed", "square", "blacksquare", "checkmark"], "✓"),
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **dict.fromkeys(["lt", "ll"], "<"),
    **dict.fromkeys(["gt", "gg"], ">"),
    **dict.fromkeys(["ne", "neq", "not"], "≠"),
    **dict.fromkeys(["circ", "degree"], "°"),
    **dict.fromkeys(["angle", "measuredangle", "phase"], "∠"),
    "therefore": "∴",
    "uparrow": "↑",
    "downarrow": "↓",
    "leftarrow": "←",
    "ohm": "Ω",
    "jmath": "j",
    "in": "∈",
    "imath": "i",
    **dict.fromkeys(["limits", "nolimits"], ""),
    "prime": "′",
    **dict.fromkeys(["left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr"], ""),
    **dict.fromkeys(["bigg", "biggl", "biggr", "Bigg", "Biggl", "Biggr", "middle"], ""),
    **dict.fromkeys(["displaystyle", "textstyle", "quad", "qquad", "thinspace"], " "),
    "pm": "±",
    "mp": "∓",
    "notin": "∉",
    "cup": "∪",
    "cap": "∩",
    "R": "R",
    "langle": "(",
    "rangle": ")",
    "ss": "ß",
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
}
_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑‒", "-"),
        **dict.fromkeys("·⋅∙•×∗✕⨯", "*"),
        **dict.fromkeys("⁄∕", "/"),
        **dict.fromkeys("÷∶", ":"),
        **dict.fromkeys("~∼≃≅≐", "≈"),
        **dict.fromkeys("≡≔≙", "="),
        **dict.fromkeys("⇒⟹⟶➔↦", "→"),
        **dict.fromkeys("⟺↔", "⇔"),
        **dict.fromkeys("⩽≦", "≤"),
        **dict.fromkeys("⩾≧", "≥"),
        **dict.fromkeys("⟨〈", "("),
        **dict.fromkeys("⟩〉", ")"),
        **dict.fromkeys("✔□∎■", "✓"),
        **dict.fromkeys('$`"„“”«»', " "),
        **dict.fromkeys("∡∢⦟", "∠"),
        "⌀": "∅",
        "⊤": "T",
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
    r"|\n(?=eg\b|eq?\b(?! *[\^=(*+/-]|$))|\t(?=o\b)"
)


_MAX_WORD = 400  # letters and digits in a row
_MAX_WRAPPERS = 400
_WRAPPER = re.compile(
    r"\\(?:text(?:rm|bf|it|tt|sf|normal)?|math(?:rm|bf|it|sf|tt|bb|cal)|operatorname|mbox|boldsymbol|bm|emph"
    r"|boxed|f?box|underline|num|si|unit|(?:text)?color(?:box)?\{\w+\})\s*\{"
)
_MATRIX = re.compile(
    r"\\begin\s*\{(?:[pbB]?(?:small)?matrix\*?\}|array\}\s*\{[lcr| ]*\})"
    r"((?:(?!\\begin).)*?)\\end\s*\{[^{}]*\}",
    re.DOTALL,
)
_CASES = re.compile(
    r"(?:\\begin\s*\{d?cases\*?\}|\\left\s*\\\{\s*\\begin\s*\{(?:array\}\s*\{[lcr ]*|matrix)\}(?=[^&]*&))"
    r"((?:(?!\\begin).)*?)\\end\s*\{(?:d?cases\*?\}|\w+\}\s*\\right\s*\.)",
    re.DOTALL,
)
# A notebook's string is taken as it was typed, so its \n has not become a line break yet.
_LINE_BREAK = re.compile(
    r"(?<!\\)(?:\\r)?\\n(?!(?:e(?!\s*\^)|eq|eg|u|ot|otin|abla|icefrac|um|leq|geq|mid|exists|olimits)(?![A-Za-z]))"
    r"(?:ewline|onumber|otag)?"
)
_ROW_END = re.compile(r"\\\\(?:\[[\d.]+\s*[a-z]{2}\])?|\\cr\b")
_HALVED_ROW_END = re.compile(r"\\(?![A-Za-z,;!%])|\\(?=[A-Za-z](?![A-Za-z]))")
_END = r"(?:[^\[\]();,\n]|\([^()]{0,60}\)|(?<=\d),(?=\d)){1,60}?"  # of an interval
_ENDS = rf"(?!\s*[,;])({_END}[,;](?!\s*[\[\])]){_END})"

# Each rule is a pattern for `language.pattern`, and its replacement.
_MARKUP = (
    (r"\r\n?", "\n"),
    (r"\{\\(?:bf|it|rm|color\{\w+\}) ", r"\\mathbf{"),
    (r"```[a-z]*\n|^#{2,6} |\\(?:[lL]arge|huge|small)\b|</?(?:b|i|u|em|strong|code|p)>|~~[^~\n]+~~", ""),
    (r"(?m)^ *(\*{1,3})(?=[^\s*])(.*[^\s*])\1(?=[ .]*$)", r"\2"),
    (r"(?<![\w)\]*])(\*\*|__)(?=[^\s*_])((?:(?!\1).)*[^\s*_])\1(?![\w(*])", r"\2"),
    (r"^\s*(['_])(?=[^\s_])([^']*[^\s_'])\1\s*$", r"\2"),
    (r"‚([^‚‘]*)‘", r"\1"),
    (r"\\\\(?=[A-Za-z]{2}|[,;!%(){}\]])", r"\\"),
    (r"\\(?:begin|end)\{(?:equation|align|aligned|gather)\*?\}|&(?=\s*(?:[=<>≤≥]|\\[a-zA-Z]))", " "),
    (r"(?<=[R)\]\[}])\s*(?:\\+(?=\s+(?:[{(\[\]]|\\\{))|\\(?=\{)(?!.*\\\}))", "∖"),
    (r"(?<=R) ?\\ ?(?=[\[(]|-?\d)(?!.*\\[\])])", "∖"),
    (r"\\\\", "\n"),
    (r"~(?=\s*(?:=|\\approx))(?<!\d~)(?<=\S~)|(?<=[=,;])~|(?<=\\approx)~|(?<=\d)~(?=[^\W\d]|\\)", " "),
    (r"\\[,;: ()\[\]]", " "),
    (r"(?<=,)\\!\s*|\\!", ""),
    (r"\\([%_{}$])", r"\1"),
    (r"\{([,.])\}", r"\1"),
    (r'\\"\{?([aouAOU])\}?', "\\1\u0308"),
    (r"\\(?:SI|qty)\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"\1 \2"),
    (r"\\math(?:bb|rm|bf) +(?=\w)", ""),
)
_PYTHON = (
    (r"\*\*", "^"),
    (r"\b(?:np|numpy)\.(max|min)imum(?=\()", r"\1"),
    (r"\b(?:np|numpy|math|sp|sym|sympy|fractions)\.(?=[A-Za-z])|,\s*dtype=[\w.]+", ""),
    (r"\b(?:(?:float|int)(?:32|64)|array|tensor|(?:Immutable)?[Mm]atrix|Tuple|vector)(?=\()", ""),
    (r"\bfloat\( ?'?(-?inf)(?:inity)?'? ?\)", r"\1"),
    (r"\bEmptySet\b|\bset\(\)|(?<!\w)[Øø](?!\w)", "∅"),
    (r"\b(?:IR|Reals)\b(?!\s*[-+*/^])(?=\s*(?:$|[∖|:}]))", "R"),
)
_SIGNS = (
    (r"<=+>|<-+>", "⇔"),
    (r"^(\s*[^\W\d]\s*)=>(?=\s*-?[\d.,/]+$)", r"\1≥"),
    (r"=+>(?!=)|-+>", "→"),
    (r"<=|=<", "≤"),
    (r">=", "≥"),
    (r"!=|=/=|/=|<>|≠\s*=", "≠"),
    (r"≈\s*=|=\s*≈", "≈"),
    (r"==+|:=", "="),
    (r"<plus_minus>|\(\+/?-\)|\+/-|(?<= )-\+(?= )|\+-(?=\s|sqrt|√)|(?:^|(?<=[={;,]))\s*\+-", "±"),
    # As taught in German schools, ]0; 1[ is the open interval.
    (rf"([\[\](]){_ENDS}\[(?![^\WU]|[(\[\\]|\s*[-+]?\d)", r"\1\2)"),
    (rf"(?<![^\WU])(?:(?<=^\w\))|(?<![)\].]))\]{_ENDS}(?=[\])])", r"(\1"),
)
_FORMULAS = (
    (r"\^\{(′+)\}|\^(′)", r"\1\2"),
    ("′", "'"),
    (r"^([^\n=]+)\n *[-_]{3,} *\n([^\n=]+)$", r"(\1)/(\2)"),  # a fraction bar
    (r"\bIn(?=[(|])", "ln"),
    (r"(?<![\w)\]}])\^\((\w)\)√", r"\\sqrt[\1]"),  # ³√8
    (r"(?<=\d)[,.]-+(?= ?(?:€|$))", ""),  # 1200,- €
    (r"\s*(?:\{\})?\^\s*(?:°|\{\s*°\s*\})", "°"),
    (r"(?<![^\W\d])\\?cis(?![^\W\d])", "∠"),
    (r"((?:^|=) *[0-9][0-9.,]*) ?<(?= ?-?[0-9.,]+°)", r"\1∠"),
    (r"(∠ *\(?-?[0-9.,]+) ?(?:<degree>|deg\b)", r"\1°"),
    (r"∠ *(-?[0-9.,]* ?\*? ?(?:π|pi\b)(?: ?/ ?[0-9]+)?)(?: ?rad\b)?", r"∠(\1)"),
    (r"∠ *(-?[0-9.,]+) ?rad\b", r"∠(1*\1)"),
    (r"e\^(-?[ij] ?[0-9.,]+°)", r"e^(\1)"),
    (r"\\?lim\s*(?:_\{((?:[^{}]|\{[^{}]*\})*)\}|_?\(([^()]*[→>][^()]*)\))", r"Lim_{\1\2} "),
    (r"\\?lim[ _](\w ?→ ?[-+]?(?:∞|[\w.,/]+)[-+]?)(?=[ (])", r"Lim_{\1} "),
    (r"(?:^|(?<=[=≈]))(\s*-?),(?=[0-9]+\s*$)", r"\g<1>0,"),
    (r"\b(max|min)\s*\{([^{}]*)\}", r"\1(\2)"),
    (r"\{([^{}]*)\\choose(?![a-z])([^{}]*)\}", r"\\binom{\1}{\2}"),
    (r"(?<=[0-9])\s*‰", "*10^(-3)"),
    # In TeX an argument without braces is one character.
    (r"\\(frac|binom)\s*(\w)", r"\\\1{\2}"),
    (r"\\(frac|binom)(\{[^{}]*\})\s*(\w)", r"\\\1\2{\3}"),
    (r"\\hat\s*(?:\{\s*(\w)\s*\}|(\w))", "\\1\\2\u0302"),
    (r"\\(?:bar|overline)\s*(?:\{\s*([^\W\d])\s*\}|([^\W\d]))", "\\1\\2\u0304"),
    (r"\\vec\s*(?:\{\s*(\w+)\s*\}|(\w))", r"\1\2"),
    (r"_\{\s*(\w*)\s*\}(?=\w)", r"_\1 "),
    (r"_\{\s*(\w*)\s*\}", r"_\1"),
)
_COUNT = r"[0-9]+|[a-z]|\([^()]{1,20}\)"
_STARTS_A_COUNT = r"(?<![\w.,^/])(?<![a-z][-+])(?<![a-z] [-+] )"  # unlike the 1 of n + 1 choose 2
_WORDS_BESIDE_NUMERALS = (
    # In (n + 1 über k) the whole sum stands on top. In (1 + 5 über 2) it may not.
    (
        r"\(([a-z0-9]*[a-z](?: ?[-+] ?\w{1,3})*|[0-9]+) <choose> (\w{1,3}(?: ?- ?\w{1,3})?)\)",
        r"\\binom{\1}{\2}",
    ),
    (r"(?<=[0-9])(,[0-9]*) ?<period> ?([0-9]+)", r"\1\\overline{\2}"),
    (rf"{_STARTS_A_COUNT}({_COUNT}) \\?<choose> ({_COUNT})(?=\s*(?:$|[-+*/=≈)]))", r"\\binom{\1}{\2}"),
    (r"\(<rounding>\)|<rounding>:?|(?<=[0-9)\]}]),? +(?!cA)<roughly>(?=\W*$)", " "),
    (r"<rounded_to>:?(?=\s+-?[0-9])", "→"),
    (r"(?:= *)?<roughly>(?=[\s:]*(?:[-+(\[{√\\.0-9]|(?:\w+ ?[=(])|π))", "≈"),
    (r"(?<=[0-9)}])\s*<percent>", "%"),
    (r"(?:(?<=\*100)|(?<=\* 100))(?= ?[=≈][^=≈]*%\W*$)", " %"),  # 5/9 * 100 = 55,56 %
    (r"(?<=[^\s,;(\[])\s*\(\s*([=≈][^()]*)\)\s*$", r" \1"),
)


@lru_cache(maxsize=4096)
def normalised(text: str) -> str:
    r"""Raises Unreadable for an endless word, on which patterns would take quadratic time.

    >>> normalised(r"$\boxed{x \leq 2{,}5}$")
    'x ≤ 2,5'
    """
    within(max(map(len, re.findall(r"\w+", text)), default=0), _MAX_WORD)
    text = re.sub("[º˚]", "°", text)  # NFKC would make an o and an accent of them.
    text = re.sub(r"\s{4,}", lambda run: "\n" if "\n" in run[0] else " ", _unescaped(text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _without_small_print(text))
    text = _CASES.sub(_as_cases, text.replace("\\\\", "\\") if r"\\begin" in text else text)
    text, breaks = _LINE_BREAK.subn("\n", _MATRIX.sub(_as_rows, text))
    if breaks:  # Among such lines, one that defines u is likelier than the letter ν.
        text = re.sub(r"(?<!\\)\\n(?=u *['=(])", "\n", text)
    text = _without_wrappers(rewritten(text, _MARKUP))
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _COMMANDS.get(match[1], match[0]), text)
    text = rewritten(text.translate(_CHARACTERS), (*_PYTHON, *_SIGNS, *_FORMULAS, *_WORDS_BESIDE_NUMERALS))
    return unicodedata.normalize("NFC", re.sub(r"(?m)^ +| +$|(?<= ) +", "", text)).strip()


def rewritten(text: str, rules: Iterable[tuple[str, str]]) -> str:
    for template, replacement in rules:
        text = pattern(template).sub(replacement, text)
    return text


def _unescaped(text: str) -> str:
    """Restore TeX commands whose backslash Python has read as an escape, as in "\\frac" without r."""
    return _ESCAPED.sub(lambda match: "\\" + "abfvtrn"["\a\b\f\v\t\r\n".index(match[0])], text)


def _as_rows(matrix: re.Match[str]) -> str:
    """Write a LaTeX matrix as a list of rows."""
    # In a Python string without r, the \\ that ends a row has become one backslash.
    body = re.sub(r"(?<!\\)\\\\(?=d?frac|sqrt)", r"\\\\\\", matrix[1].replace(r"\hline", ""))
    lines = (_ROW_END if _ROW_END.search(body) else _HALVED_ROW_END).split(body)
    rows = ([" ".join(cell.split()) or "?" for cell in line.split("&")] for line in lines if line.strip())
    return f"[{'; '.join('[' + '; '.join(row) + ']' for row in rows)}]"


def _as_cases(cases: re.Match[str]) -> str:
    """Write LaTeX's cases as "value if condition; …"."""
    body = re.sub(r"(?<!\\)\\\\(?=d?frac|sqrt)", r"\\\\\\", cases[1])
    lines = (_ROW_END if _ROW_END.search(body) else _HALVED_ROW_END).split(body)
    return " " + "; ".join(" ".join(line.replace("&", " if ", 1).replace("&", " ").split()) for line in lines)


def _without_wrappers(text: str) -> str:
    """Take off \\boxed{…}, \\text{…} and the like. Their braces stay where they still group a formula."""
    found = list(_WRAPPER.finditer(text))
    within(len(found), _MAX_WRAPPERS)
    for wrapper in reversed(found):
        before, rest = text[: wrapper.start()], text[wrapper.end() :]
        levels = accumulate((each == "{") - (each == "}") for each in rest)
        end = next((at for at, level in enumerate(levels) if level < 0), len(rest))
        inner, after = rest[:end], rest[end + 1 :]
        is_operand = before.endswith(("^", "_", "/", "*")) or after.startswith(("^", "/", "*"))
        if is_operand and re.search(r"[^\s^({][-+]|\w [-+] ", inner):
            inner = f"{{{inner}}}"
        text = (
            before
            + " " * bool(re.search(r"[^\W_]$", before[-1:]))
            + inner
            + " " * after[:1].isalnum()
            + after
        )
    return text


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


def folded(name: str) -> str:
    """Fold a name's spelling, so that P_1, P₁ and p 1 are equal."""
    return re.sub(r"[\s_${}\\]", "", unicodedata.normalize("NFKC", name)).casefold()
